"""What to say, and what to type, when no sandbox can be used on this machine."""

import importlib.util
import os
import re
import shlex
import sys

from autograder.runtimes.wasm import deno
from autograder.wording import _

# These agree with pyproject.toml.
WASM_REQUIREMENTS = ("deno>=2.9,<3", "pip")


def remedies(cause: str) -> str:
    lines = [
        _(
            "Nothing was graded, since students' code cannot be sandboxed here, and could read "
            "the solutions or your files. {cause}",
            cause=cause,
        )
    ]
    try:
        deno.executable()
    except deno.DenoMissing:
        lines += ["", _("To add the WebAssembly sandbox, run:"), f"  {install_command()}"]
    lines += ["", _("If you trust every hand-in, you can add --allow-unsandboxed instead.")]
    return "\n".join(lines)


def install_command() -> str:
    """Installs into this very environment. One that has no pip was made by uv or by pipx."""
    if importlib.util.find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", *WASM_REQUIREMENTS]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, *WASM_REQUIREMENTS]
    return _for_windows(words) if os.name == "nt" else shlex.join(words)


def _for_windows(words: list[str]) -> str:
    """Double quotes serve both cmd and PowerShell."""
    return " ".join(word if re.fullmatch(r"[\w:/\\.-]+", word) else f'"{word}"' for word in words)
