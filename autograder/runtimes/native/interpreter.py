"""Starting a new Python that sees this machine's libraries, and nothing else of the grader's."""

import importlib.util
import os
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import IO

from autograder.course.layout import ENGINE

# The engine's folder leaves the path once it is imported: the course may be beside it.
BOOT = (
    "import sys; sys.path[:] = sys.argv[1:]; from {module} import {function} as main; "
    "del sys.path[0], sys.argv[1:]; sys.dont_write_bytecode = True; main()"
)
ENVIRONMENT = {
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    "VECLIB_MAXIMUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    "MPLBACKEND": "Agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# What Python and its libraries need in order to load.
INHERITED = ("OPENBLAS_", "LD_LIBRARY_PATH", "DYLD_", "SYSTEMROOT", "WINE", "PYTHONHOME")


def library_folders() -> list[str]:
    """The entries of `sys.path` that hold installed libraries, and no one's own files."""
    standard = Path(sysconfig.get_path("stdlib"))
    specs = filter(None, map(importlib.util.find_spec, ("numpy", "msgspec")))
    homes = {Path(spec.origin or "").parents[1] for spec in specs}
    return [
        entry
        for entry, path in zip(sys.path, map(Path, sys.path), strict=True)
        if path.name in ("site-packages", "dist-packages", "DLLs", "lib-dynload")
        or path.is_relative_to(standard)
        or path in homes
    ]


def start_python(
    module: str, function: str, channel: socket.socket, home: Path, log: IO[bytes] | None = None
) -> "subprocess.Popen[bytes]":
    """A Python that calls `function`, which waits for its settings on standard input."""
    windows = sys.platform == "win32"
    inherited = (*INHERITED, "PATH") if windows else INHERITED
    environment = {name: os.environ[name] for name in os.environ if name.startswith(inherited)}
    environment |= dict.fromkeys(("HOME", "MPLCONFIGDIR"), str(home)) | ENVIRONMENT
    # In a Windows virtual environment, sys.executable only launches the real one.
    python = getattr(sys, "_base_executable", sys.executable) if windows else sys.executable
    boot = BOOT.format(module=module, function=function)
    return subprocess.Popen(
        [python, "-S", "-P", "-c", boot, str(ENGINE.parent), *library_folders()],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=log or subprocess.DEVNULL,
        cwd=home,
        env=environment,
        pass_fds=() if windows else (channel.fileno(),),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def give_settings(process: "subprocess.Popen[bytes]", settings: bytes) -> None:
    assert process.stdin
    with process.stdin:
        process.stdin.write(settings)
