"""What to type when this machine has no sandbox: the same run in a container, or in WSL2."""

import importlib.metadata
import json
import os
import re
import shlex
import sys
from pathlib import Path, PurePath
from urllib.parse import urlparse
from urllib.request import url2pathname

from autograder.course.layout import ENGINE
from autograder.gradebook.batch import Request

SOURCE_UNKNOWN = "PATH-TO-A-CLONE-OF-THE-PROJECT"


def remedies(cause: str, request: Request | None = None) -> str:
    if request is None:
        return cause
    source = _source()
    blocks = {
        "In a container, with Docker on any system:": _container(request, source),
        "On Windows, in WSL2 (`wsl --install`, restart, then in Ubuntu):": _wsl(request, source),
    }
    lines = [
        "Nothing was graded: students' code cannot be sandboxed here, and could read the "
        f"solutions or your files. {cause} Use a container, WSL2 or --allow-unsandboxed."
    ]
    for title, commands in blocks.items():
        lines += ["", title, *(f"  {command}" for command in commands)]
    lines += ["", "If you trust every hand-in, add --allow-unsandboxed. The scores are the same."]
    return "\n".join(lines)


def _source() -> Path | str:
    """The folder or git URL that this copy came from."""
    if (ENGINE.parent / "Dockerfile").is_file():
        return ENGINE.parent
    try:
        record = importlib.metadata.distribution("linreg-autograder").read_text("direct_url.json")
    except importlib.metadata.PackageNotFoundError:
        record = None
    origin = json.loads(record or "{}")
    url = urlparse(origin.get("url", ""))
    if url.scheme == "file" and (folder := Path(url2pathname(url.path))).is_dir():
        return folder
    if "vcs_info" in origin:
        return f"{url.geturl().removesuffix('.git')}.git#{origin['vcs_info']['commit_id']}"
    return SOURCE_UNKNOWN


def _arguments(request: Request, handins: str, out: str, course: str, roster: str) -> list[str]:
    words = ["grade", handins, "--out", out, "--course", course]
    words += ["--assignment", request.assignment.name]
    words += ["--roster", roster] if request.roster else []
    words += ["--jobs", str(request.jobs)] if request.jobs else []
    return words + ["--reports"] * request.reports


def _container(request: Request, source: Path | str) -> list[str]:
    handins, out = request.handins.resolve(), request.out.resolve()
    # A name may say whose hand-in it is, or what kind of file, so it is kept.
    inside = f"/handins/{handins.name}"
    roster = f"/roster/{request.roster.name}" if request.roster else ""
    mounts = [f"{request.assignment.course.root}:/course:ro", f"{handins}:{inside}:ro"]
    mounts += [f"{request.roster.resolve()}:{roster}:ro"] if request.roster else []
    run = ["docker", "run", "--rm", "--init", "--network", "none"]
    if sys.platform == "linux":
        # Otherwise the results would belong to root.
        run += ["--user", f"{os.getuid()}:{os.getgid()}"]
    for mount in (*mounts, f"{out}:/results"):
        run += ["-v", mount]
    run += ["autograder", *_arguments(request, inside, "/results", "/course", roster)]
    commands = [["docker", "build", "-t", "autograder", str(source)], run]
    if sys.platform == "linux":
        commands.insert(1, ["mkdir", "-p", str(out)])
    return [_for_windows(words) if os.name == "nt" else shlex.join(words) for words in commands]


def _for_windows(words: list[str]) -> str:
    """Double quotes serve both cmd and PowerShell."""
    return " ".join(word if re.fullmatch(r"[\w:/\\.-]+", word) else f'"{word}"' for word in words)


def in_wsl(path: PurePath) -> str:
    """C:\\Users\\a as WSL2 mounts it."""
    return re.sub(r"^(\w):", lambda drive: f"/mnt/{drive[1].lower()}", path.as_posix())


def _wsl(request: Request, source: Path | str) -> list[str]:
    if isinstance(source, Path):
        source = in_wsl(source)
    elif source != SOURCE_UNKNOWN:
        source = f"git+{source.replace('#', '@')}"
    paths = (request.handins, request.out, request.assignment.course.root, request.roster or Path())
    arguments = _arguments(request, *(in_wsl(path.resolve()) for path in paths))
    return [
        "sudo apt-get update && sudo apt-get install -y python3-venv fonts-noto-cjk",
        "python3 -m venv ~/.autograder",
        f"~/.autograder/bin/pip install {shlex.quote(source)}",
        f"~/.autograder/bin/autograder {shlex.join(arguments)}",
    ]
