"""Run in a confined child before any hand-in: it tries what the guards must refuse."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path


def open_doors(secrets: list[str], outside: str) -> Iterator[str]:
    """Each forbidden action that succeeds. `outside` is a file that the grader made for this."""
    attempts: dict[str, Callable[[], object]] = {
        "read a file outside": Path(outside).read_bytes,
        "write a file outside": lambda: Path(outside).write_bytes(b""),
        "change a file's mode": lambda: Path(outside).chmod(0o600),
        "open a socket": lambda: socket.socket().close(),
        "start a process": lambda: subprocess.run([sys.executable, "-V"], check=False),
        "signal the grader": lambda: os.kill(os.getppid(), 0),
    }
    for secret in secrets:
        attempts[f"read {secret}"[:1000]] = Path(secret).read_bytes
    for action, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        yield f"student code could {action}"
