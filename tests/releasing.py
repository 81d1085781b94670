"""What the tests of releases share: new environments, and made-up students' work."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import EXERCISES, REFERENCE, ROOT, run_autograder, write_handin

NAME = "linear_regression"
WORK = Path("assignments", NAME)

ROOT_BEFORE_MEAN = """\
import numpy as np


def rms(predicted, actual):
    return np.mean(np.abs(predicted - actual))
"""
ENDLESS = "def rms(predicted, actual):\n    while True:\n        pass\n"


def run(*command, cwd=None, env=None, check=True):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GITHUB_", "PYTEST_"))}
    inherited.pop("PYTHONPATH", None)
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**inherited, "PYTHONIOENCODING": "utf-8", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=900,
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def git(*arguments, cwd):
    identity = ["-c", "user.name=Student 01", "-c", "user.email=student01@example.invalid"]
    return run("git", *identity, "-c", "commit.gpgsign=false", *arguments, cwd=cwd)


def new_environment(folder, *packages):
    """The scripts folder of a new virtual environment with pip and `packages` in it."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    # uv links the large libraries from its cache, where pip would take a minute to unpack them.
    run(sys.executable, "-m", "uv", "pip", "install", "--python", folder, "pip", *packages)
    return scripts


def released(out, target="repo", course=ROOT):
    done = run_autograder("release", "--out", out, "--target", target, "--course", course)
    assert done.returncode == 0, done.stderr
    return out


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def instructors_check(work, scratch):
    """The result record of the instructor's own `check`."""
    run_autograder("check", work, "--course", ROOT, "--json", scratch / "instructor.json")
    return json.loads((scratch / "instructor.json").read_text("utf-8"))


def advice_for_root_before_mean(scratch):
    result = instructors_check(write_handin(scratch / "wrong", rms=ROOT_BEFORE_MEAN), scratch)
    (mistake,) = result["exercises"][-1]["mistakes"]
    return mistake["advice"]


def says(text, sentence):
    """Whether `text` holds `sentence`, however it was wrapped."""
    return " ".join(sentence.split()) in " ".join(text.split())


def fill_in(notebook, **changes):
    """Replace each exercise's cell with the reference, or with its entry in `changes`."""
    content = json.loads(notebook.read_text("utf-8"))
    for name in EXERCISES:
        source = changes.get(name) or (REFERENCE / f"{name}.py").read_text("utf-8")
        lines = source.splitlines(keepends=True)
        (cell,) = [c for c in content["cells"] if f"\ndef {name}(" in "\n" + "".join(c["source"])]
        cell["source"] = [x for x in lines if not x.startswith("from ") and "SOLUTION" not in x]
    notebook.write_text(json.dumps(content, indent=1), "utf-8")


def copy_of(folder, to):
    return Path(shutil.copytree(folder, to, ignore=shutil.ignore_patterns("__pycache__")))
