"""`check` and plain `pytest`, as a student runs them."""

import json
import os
import queue
import shutil
import subprocess
import sys
import threading
from xml.etree import ElementTree

import pytest
from grading import run_here
from support import EXERCISES, REFERENCE, ROOT, write_handin

from autograder.platforms import classroom50, nbgrader_marks

NO_HALF = """
    import numpy as np

    def computeCost(X, y, theta):
        print("errors", X @ theta - y, "\\x1b[2J")
        return np.mean((X @ theta - y) ** 2)
"""


def test_the_reference_earns_full_marks(autograder, tmp_path):
    done = autograder("check", write_handin(tmp_path), "--json", tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_bytes())
    assert done.returncode == 0
    assert "public checks" in done.stdout
    assert (result["format"], result["assignment"]) == (1, "linear_regression")
    assert 0 < result["score"] == result["max_score"] <= 50


def test_at_the_root_the_stubs_are_checked_and_not_started(autograder, tmp_path):
    done = autograder("check", "--json", tmp_path / "result.json")
    result = json.loads((tmp_path / "result.json").read_bytes())
    assert (done.returncode, result["score"]) == (1, 0)
    assert [each["status"] for each in result["exercises"]] == ["not_started"] * 5
    assert done.stdout.count("not started") == 5
    assert "not started   rms.py:4" in done.stdout


def test_a_failure_shows_inputs_values_cause_and_prints(autograder, tmp_path):
    work = write_handin(tmp_path / "work", computeCost=NO_HALF)
    done = autograder("check", work, "--junit", tmp_path / "junit.xml")
    assert done.returncode == 1
    for text in ("computeCost.py:4", "theta = [2, 1]", "expected  3.4", "you gave  6.8"):
        assert text in done.stdout
    assert "Likely cause: Your cost is twice" in done.stdout
    assert "| errors [ 0." in done.stdout
    assert "\x1b" not in done.stdout
    failed = ElementTree.parse(tmp_path / "junit.xml").findall(".//testcase[failure]")
    assert {case.get("classname") for case in failed} == {"computeCost"}


def test_only_checks_one_exercise_and_still_spares_its_helper(autograder, tmp_path):
    done = autograder(
        "check", write_handin(tmp_path, computeCost=NO_HALF), "--only", "gradientDescent"
    )
    assert done.returncode == 0
    assert "normalEqn" not in done.stdout


def test_a_narrow_console_gets_ascii_signs(autograder, tmp_path):
    done = autograder("check", write_handin(tmp_path), env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert done.stdout.startswith("+ computeCost")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["--assignment", "calculus"], "no assignment 'calculus'"),
        (["--only", "cost"], "no exercise 'cost'"),
        (["--course", "docs"], "docs is not a course"),
        (["--json", "computeCost.py"], "no place for a result"),
        (["README.md"], "not a folder, a code file or a notebook"),
        (["--wrong"], "unrecognized arguments"),
    ],
)
def test_bad_arguments_get_one_line(autograder, arguments, cause):
    done = autograder("check", *arguments)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("assignments/linear_regression/assignment.toml", "points = 20", "pionts = 20", "pionts"),
        ("assignments/linear_regression/assignment.toml", "title =", "title", "not valid"),
        ("assignments/linear_regression/assignment.toml", '["J"]', '["cost"]', "build"),
        ("assignments/linear_regression/test_public.py", "[2.0, 1.0]", "[2.0, 5.0]", "build"),
        ("assignments/linear_regression/key.json", '"calls"', '"cells"', "build"),
        ("solutions/linear_regression/rms.py", "**2", "**4", "build"),
        ("data/housing.txt", "0.00632", "0.5", "build"),
    ],
)
def test_a_damaged_or_stale_course_never_grades(course, file, old, new, cause):
    (course / file).write_text((course / file).read_text("utf-8").replace(old, new, 1), "utf-8")
    done = run_here("check", cwd=course)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


def test_windows_line_endings_do_not_make_the_key_stale(autograder, course, tmp_path):
    for file in (*course.rglob("*.py"), *course.rglob("*.txt"), *course.rglob("*.toml")):
        file.write_bytes(b"\r\n".join(file.read_bytes().splitlines()) + b"\r\n")
    assert autograder("check", write_handin(tmp_path / "work"), cwd=course).returncode == 0


@pytest.mark.slow
def test_plain_pytest_gives_the_same_verdicts(course, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    folder = course / "assignments/linear_regression"
    for name in EXERCISES:
        shutil.copy(REFERENCE / f"{name}.py", folder)

    def run():
        command = [sys.executable, "-m", "pytest", "-q"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)

    right = run()
    write_handin(folder, computeCost=NO_HALF)
    wrong = run()
    assert (right.returncode, wrong.returncode) == (0, 1)
    assert "Score: 49/100" in right.stdout
    assert "Score: 44/100" in wrong.stdout
    assert "Likely cause: Your cost is twice" in wrong.stdout
    assert "autograder" not in wrong.stdout.replace(str(course), "")


@pytest.mark.slow
def test_watch_checks_again_on_save(tmp_path):
    work = write_handin(tmp_path, computeCost=NO_HALF)
    command = [sys.executable, "-m", "autograder", "check", work, "--watch"]
    environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
    lines = queue.SimpleQueue()
    with subprocess.Popen(
        command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as watcher:
        reader = threading.Thread(target=lambda: [*map(lines.put, watcher.stdout)])
        reader.start()
        scores = (line for line in iter(lambda: lines.get(timeout=60), None) if "Score" in line)
        try:
            assert "44/100" in next(scores)
            shutil.copy(REFERENCE / "computeCost.py", work)
            assert "49/100" in next(scores)
        finally:
            watcher.kill()
            # Leaving the block closes the pipe, which would raise in a thread that still reads it.
            reader.join()


@pytest.mark.parametrize("command", ["", "check", "grade", "report", "export", "release", "build"])
def test_help_imports_no_heavy_library(autograder, command):
    done = autograder(*command.split(), "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "argparse" in imported
    assert not imported & {"numpy", "pandas", "matplotlib", "pytest", "rich", "jinja2", "nbgrader"}


def test_the_score_is_on_the_grades_scale(tmp_path):
    said = run_here("check", write_handin(tmp_path)).stdout
    assert "10/20   10 still to be decided" in said
    assert "49/100 so far, from the public checks. Hidden checks will decide 51 points." in said


def test_a_file_that_cannot_be_read_is_named_beside_the_stubs(tmp_path):
    for name in EXERCISES:
        shutil.copy(ROOT / f"assignments/linear_regression/{name}.py", tmp_path)
    (tmp_path / "mine.ipynb").write_text('{"cells": [{"cell_type": "code", "sou')
    done = run_here("check", tmp_path)
    assert done.returncode == 1
    assert "! mine.ipynb is not a valid notebook" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("platform", [classroom50, nbgrader_marks])
def test_a_platform_records_no_zero_for_work_that_cannot_be_read(platform, tmp_path, capsys):
    (tmp_path / "mine.ipynb").write_text("{")
    with pytest.raises(SystemExit) as stop:
        platform.main(tmp_path)
    assert stop.value.code
    assert "mine.ipynb is not a valid" in f"{capsys.readouterr().out} {stop.value.code}"
    assert not (tmp_path / "result.json").exists()
