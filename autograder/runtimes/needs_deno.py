"""For `make demo`: exits with 1 if this machine has neither the native sandbox nor Deno."""

import contextlib
import importlib.util
import sys

from autograder.protocol.errors import SandboxUnavailable
from autograder.runtimes.sandbox import IDLE, Sandbox


def has_a_sandbox() -> bool:
    if importlib.util.find_spec("deno"):
        return True
    with contextlib.closing(Sandbox("required", "native")) as sandbox:
        try:
            sandbox.runtime_for(IDLE)
        except SandboxUnavailable:
            return False
    return True


if __name__ == "__main__":
    sys.exit(0 if has_a_sandbox() else 1)
