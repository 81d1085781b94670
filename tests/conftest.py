import gc
import os
import shutil
import signal
import socket

import pytest
from styles import ASSIGNMENT
from support import ROOT, run_autograder

from autograder.checking.marker import Marker


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell's background job ignores Ctrl-C, and so would each command that a test interrupts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="module", autouse=True)
def earlier_objects_frozen():
    """`build` runs pytest, which collects garbage often. It need not walk the whole suite's."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def no_real_pyodide_site():
    """No test reaches Pyodide's site. Its address is a port of ours that refuses every call."""
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        os.environ["AUTOGRADER_PYODIDE_SITE"] = f"http://127.0.0.1:{refusing.getsockname()[1]}"
        yield


@pytest.fixture(scope="session")
def autograder():
    """Runs the command as a user does."""
    return run_autograder


@pytest.fixture(scope="module")
def grader():
    """Marks the first assignment with its hidden checks, in this process."""
    with Marker(ASSIGNMENT, hidden=True) as marker:
        yield marker


@pytest.fixture
def course(tmp_path):
    """A scratch copy of the course."""
    for name in ("assignments", "solutions", "data", "report_template"):
        shutil.copytree(
            ROOT / name, tmp_path / "course" / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    return tmp_path / "course"
