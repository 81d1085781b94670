"""Run in a confined child before any hand-in: it tries what the guards must refuse."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.runtimes.wire import TestGuards


def open_doors(test: TestGuards) -> Iterator[str]:
    """Each forbidden call that succeeds, as code, which needs no translation."""
    outside = Path(test.outside)
    attempts: dict[str, Callable[[], object]] = {
        f"read({outside})": outside.read_bytes,
        f"write({outside})": lambda: outside.write_bytes(b""),
        f"chmod({outside})": lambda: outside.chmod(0o600),
        "socket()": lambda: socket.socket().close(),
        "subprocess.run()": lambda: subprocess.run([sys.executable, "-V"], check=False),
        "os.kill()": lambda: os.kill(os.getppid(), 0),
    }
    for secret in test.secrets:
        attempts[f"read({secret})"] = Path(secret).read_bytes
    for call, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        yield call
