"""The earlier way to start children, until its last callers have moved to sandbox.py."""

from collections.abc import Sequence
from pathlib import Path

from autograder.runtimes import sandbox as new
from autograder.runtimes.runtime import WorkerSpec
from autograder.runtimes.wire import Isolation

Sandbox = new.Guarding
PYTHON = WorkerSpec("autograder.languages.python.worker")


class Launcher:
    def __init__(
        self, *, guarded: bool, readable: Sequence[Path] = (), secrets: Sequence[Path] = ()
    ) -> None:
        self.readable, self.secrets = readable, secrets
        self.sandbox = new.Sandbox()

    def close(self) -> None:
        self.sandbox.close()


def proven_isolation(launcher: Launcher, sandbox: Sandbox, secrets: Sequence[Path]) -> Isolation:
    launcher.sandbox = new.Sandbox(
        sandbox, readable=launcher.readable, secrets=launcher.secrets, secret_files=secrets
    )
    return launcher.sandbox.runtime_for(PYTHON).isolation
