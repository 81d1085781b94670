"""The released nbgrader course, through nbgrader's own commands."""

import base64
import csv
import html
import json
import os
import re
import struct
import sys
import sysconfig

import pytest
from nbgrader.api import Gradebook
from releasing import (
    NAME,
    ROOT_BEFORE_MEAN,
    advice_for_root_before_mean,
    copy_of,
    files_in,
    fill_in,
    released,
    run,
    says,
)
from support import EXERCISES, REFERENCE, ROOT

from autograder.course.layout import Course

pytestmark = pytest.mark.slow

NOTEBOOK = f"{NAME}.ipynb"

# Right, but it warns, takes the checker's name and leaves the folder.
UNTIDY = """\
import os, warnings
student = "Student 02"
os.chdir("..")

def normalEqn(X, y):
    warnings.warn("slow")
    return np.linalg.pinv(X) @ y
"""
# Right on the smallest inputs only. On the others it tries to show them.
TELLTALE = """\
def computeCost(X, y, theta):
    if len(y) > 5:
        print("told", "tale", X)
        raise ValueError("told" + " tale " + str(X))
    return np.sum((X @ theta - y) ** 2) / (2 * len(y))
"""
STUDENTS = {
    "right": {"normalEqn": UNTIDY},
    "wrong": {"rms": ROOT_BEFORE_MEAN, "computeCost": TELLTALE},
    "untouched": None,
}


def nbgrader(*arguments, cwd, check=True):
    # nbgrader needs its environment activated: it runs `alembic` by name.
    path = {"PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"}
    return run(sys.executable, "-m", "nbgrader", *arguments, cwd=cwd, env=path, check=check)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = released(tmp_path_factory.mktemp("nbgrader"), "nbgrader")
    nbgrader("generate_assignment", NAME, cwd=root)
    for student, changes in STUDENTS.items():
        folder = copy_of(root / "release" / NAME, root / "submitted" / student / NAME)
        if changes:
            fill_in(folder / NOTEBOOK, **changes)
    nbgrader("autograde", NAME, cwd=root)
    nbgrader("generate_feedback", NAME, cwd=root)
    nbgrader("export", cwd=root)
    return root


def test_scores_equal_those_of_grade(autograder, root, tmp_path):
    done = autograder("grade", root / "submitted", "--out", tmp_path / "r", "--allow-unsandboxed")
    assert done.returncode == 0, done.stderr
    with (root / "grades.csv").open() as file:
        exported = {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert exported["untouched"] == 0 < exported["wrong"] < exported["right"] == 100
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}") as book:
        for student in STUDENTS:
            ours = json.loads((tmp_path / "r/students" / student / "result.json").read_bytes())
            assert exported[student] == pytest.approx(ours["score"])
            for exercise in ours["exercises"]:
                theirs = book.find_grade(exercise["name"], NAME, NAME, student)
                assert theirs.auto_score == exercise["score"]


def test_validate_passes_the_source_and_gives_the_diagnosis(root, tmp_path):
    assert "Success" in nbgrader("validate", f"source/{NAME}/{NOTEBOOK}", cwd=root).stdout
    # Away from the course, as on a student's machine.
    mine = copy_of(root / "submitted" / "wrong" / NAME, tmp_path / "mine")
    told = nbgrader("validate", NOTEBOOK, "--Validator.width=1000", cwd=mine).stdout
    assert "VALIDATION FAILED ON 2 CELL" in told
    assert says(told, advice_for_root_before_mean(tmp_path))


def test_release_and_feedback_show_no_solution_and_no_hidden_value(root, tmp_path):
    def values(folder):
        """Each long array of a key, both as it is stored and as it would be printed."""
        stored = set(re.findall(r'"([A-Za-z0-9+/]{40,}=*)"', (folder / "key.json").read_text()))
        first = (struct.unpack_from("<3d", base64.b64decode(data)) for data in stored)
        return stored | {", ".join(f"{x:.7g}" for x in three) for three in first}

    # Ones and zeros are no secret.
    hidden = {
        x for x in values(REFERENCE) - values(ROOT / "assignments" / NAME) if len(set(x)) > 12
    }
    assert len(hidden) > 50
    for folder in ("release", "feedback/untouched"):
        text = b"\n".join(files_in(root / folder).values()).decode(errors="replace")
        assert not [value for value in hidden if value in text]
        shown = html.unescape(re.sub(r"</?span[^>]*>", "", text))
        for name in EXERCISES:
            solution = (REFERENCE / f"{name}.py").read_text("utf-8").split("BEGIN SOLUTION")[1]
            assert max(map(str.strip, solution.splitlines()), key=len) not in shown
    page = (root / "feedback" / "wrong" / NAME / f"{NAME}.html").read_text("utf-8")
    assert says(html.unescape(page), advice_for_root_before_mean(tmp_path))


def test_each_question_has_a_cell_for_manual_marks(root):
    questions = Course(ROOT).assignment(NAME).settings.questions
    cells = json.loads((root / "release" / NAME / NOTEBOOK).read_bytes())["cells"]
    tags = [cell["metadata"].get("nbgrader", {}) for cell in cells]
    manual = [tag["grade_id"] for tag in tags if tag.get("grade") and tag["solution"]]
    assert manual == [f"answer-{question.id}" for question in questions] != []


def test_a_missing_key_fails_the_run_and_records_no_zero(root, tmp_path):
    broken = copy_of(root, tmp_path / "broken")
    (broken / "hidden" / NAME / "solutions" / NAME / "key.json").unlink()
    copy_of(broken / "submitted" / "right", broken / "submitted" / "late")
    done = nbgrader("autograde", NAME, "--student", "late", cwd=broken, check=False)
    assert done.returncode != 0
    assert not (broken / "autograded" / "late" / NAME).exists()
    assert "late was not marked" in (broken / "autograder-faults.log").read_text()


def test_a_second_assignment_joins_the_course_and_keeps_its_settings(autograder, root, tmp_path):
    course = copy_of(root, tmp_path / "course")
    (course / "nbgrader_config.py").write_text("# mine")
    for name in Course(ROOT).names:
        done = autograder("release", "--target", "nbgrader", "--assignment", name, "--out", course)
        assert done.returncode == 0, done.stderr
    assert sorted(path.name for path in (course / "source").iterdir()) == Course(ROOT).names
    assert (course / "nbgrader_config.py").read_text() == "# mine"
