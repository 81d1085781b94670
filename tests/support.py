"""What many tests share."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "solutions" / "linear_regression"
EXERCISES = ["computeCost", "gradientDescent", "featureNormalize", "normalEqn", "rms"]

needs_sandbox = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox is Linux's")


def run_autograder(*arguments, cwd=None, env=None):
    return subprocess.run(
        [sys.executable, "-m", "autograder", *map(str, arguments)],
        cwd=cwd or ROOT,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )


def write_handin(folder, **changes):
    """A made-up hand-in: the reference, with some modules replaced, added or (None) left out."""
    folder.mkdir(parents=True, exist_ok=True)
    modules = {name: (REFERENCE / f"{name}.py").read_text("utf-8") for name in EXERCISES}
    for name, source in {**modules, **changes}.items():
        if source is not None:
            (folder / f"{name}.py").write_text(textwrap.dedent(source), "utf-8")
    return folder


def results_in(out):
    """Each student's result.json from a run of `grade`, by id."""
    files = out.glob("students/*/result.json")
    return {file.parent.name: json.loads(file.read_bytes()) for file in files}
