"""Starting Deno on the loader."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from autograder.protocol.errors import SandboxUnavailable
from autograder.runtimes.wasm.messages import RUNTIME
from autograder.wording import _

LOADER = Path(__file__).with_name("loader.mjs")
# Deno denies whatever no flag allows, and these keep it from asking, or from looking around.
CLOSED = ("--no-prompt", "--no-remote", "--no-npm", "--no-config", "--no-lock", "--no-code-cache")
# Most children end before optimised code would repay its compiling, so only hot loops get it.
TIERING = "--wasm-tiering-budget=200000000"
QUIET = {
    "NO_COLOR": "1",
    "DENO_NO_UPDATE_CHECK": "1",
    "DENO_NO_PACKAGE_JSON": "1",
    # On Windows the shim is a copy of Deno itself, which would overfill a scratch folder.
    "DENO_DISABLE_NODE_SHIM": "1",
}
# What Deno needs in order to start on Windows.
INHERITED = ("SYSTEMROOT", "WINE")
JOB_SECONDS = 1800
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)


class Job(Struct):
    """What loader.mjs does: it runs `code`, which is ours, or else it serves as a child.

    After `code` it writes a snapshot if it is to make one, and else the address of Pyodide's site.
    """

    mounts: dict[str, str] = msgspec.field(default_factory=lambda: {RUNTIME: "."})
    extensions: list[str] = []
    code: str = ""
    makes_snapshot: bool = False
    snapshot: str = ""


class DenoMissing(SandboxUnavailable):
    """Deno is no dependency on Linux, where most machines have no need of it."""


def executable() -> str:
    try:
        import deno

        return str(deno.find_deno_bin())
    except (ImportError, FileNotFoundError) as error:
        raise DenoMissing(_("The WebAssembly sandbox needs Deno, which is missing.")) from error


def command(job: Job, permissions: Sequence[str], v8_flags: Sequence[str] = ()) -> list[str]:
    options = [*CLOSED, *permissions, f"--v8-flags={','.join((TIERING, *v8_flags))}"]
    return [executable(), "run", *options, str(LOADER), msgspec.json.encode(job).decode()]


def environment(scratch: str) -> dict[str, str]:
    """`localStorage` and `caches` need no permission, so all of Deno's files go to `scratch`."""
    inherited = INHERITED if sys.platform == "win32" else ()
    kept = {name: os.environ[name] for name in os.environ if name.startswith(inherited)}
    folders = dict.fromkeys(("DENO_DIR", "HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), scratch)
    return kept | folders | QUIET


def run_own(job: Job, folder: Path, *permissions: str) -> bytes:
    """Run a job that involves no student's code, and return what it writes."""
    with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        return run_tool(command(job, permissions), folder, environment(scratch))


def run_tool(words: list[str], folder: Path, variables: dict[str, str]) -> bytes:
    """Raises OSError with the tool's own account of a failure."""
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=JOB_SECONDS,
            creationflags=NO_WINDOW,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise TimeoutError(_("It did not finish in {seconds} s", seconds=JOB_SECONDS)) from error
    if done.returncode:
        lines = [line.strip() for line in done.stderr.decode(errors="replace").splitlines()]
        errors = [line for line in lines if "error" in line.lower() and not line.startswith("at ")]
        raise OSError((errors or lines or [f"exit {done.returncode}"])[-1][:300])
    return done.stdout
