import shutil

import pytest
from support import ROOT, run_autograder


@pytest.fixture(scope="session")
def autograder():
    """Runs the command as a user does."""
    return run_autograder


@pytest.fixture
def course(tmp_path):
    """A scratch copy of the course."""
    for name in ("assignments", "solutions", "data", "report_template"):
        shutil.copytree(
            ROOT / name, tmp_path / "course" / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    return tmp_path / "course"
