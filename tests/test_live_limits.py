"""A student's value can make a check's body do any amount of work. All code here is made up."""

import pytest
from authoring import CHECKS_HEAD, built, failures, marked, write
from support import results_in, run_autograder

from autograder.checking.marker import Marker

pytestmark = pytest.mark.slow

SIZES = {"matrix": 3, "power": 2, "steps": 3, "nap": 0}
PUBLIC = '''
import time

def test_matrix(student, tmp_path):
    """One call that takes memory."""
    assert np.eye(student.size("matrix")).sum() == 3

def test_power(student, tmp_path):
    """One call that takes time, and that no signal interrupts."""
    assert sum(range(10 ** student.size("power"))) == 4950

def test_steps(student):
    """A loop that catches everything."""
    steps, taken = student.size("steps"), 0
    while taken != steps:
        try:
            taken += 1
        except BaseException:
            pass

def test_nap(student):
    """A sleep."""
    time.sleep(student.size("nap"))
'''
HIDDEN = '''
@pytest.mark.points(4)
def test_again(student):
    """The steps again."""
    assert student.size("steps") == 3
'''
SETTINGS = """
title = "T"
exercises = [{name = "size", points = 8}]
limits = {cpu_seconds = 0.3, wall_seconds = 0.3}
"""


def work(**changed):
    body = f"return {SIZES | changed}[name]"
    return f"def size(name):\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION\n"


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    root = tmp_path_factory.mktemp("limits")
    files = {
        "assignments/t/assignment.toml": SETTINGS,
        "assignments/t/README.md": "# T\n",
        "assignments/t/test_public.py": CHECKS_HEAD + PUBLIC,
        "solutions/t/test_hidden.py": CHECKS_HEAD + HIDDEN,
        "solutions/t/size.py": work(),
        "solutions/t/seed.txt": "made up",
    }
    write(root, files)
    return built(root)


def test_a_body_that_passes_a_limit_fails_and_says_why(assignment):
    with Marker(assignment) as marker:
        for name, value in {"steps": -1, "nap": 60}.items():
            failure = failures(marked(marker, size=work(**{name: value}))["size"])[f"test_{name}"]
            assert (failure.kind, failure.actual) == ("timeout", str(value))
            assert "The check was stopped after 0.3 s" in failure.message
        assert failures(marked(marker, size=work())["size"]) == {}


def test_such_a_hand_in_holds_nobody_and_costs_no_other_student_a_mark(assignment, tmp_path):
    root = assignment.course.root
    handins = {"a": work(), "b": work(matrix=10**6, power=11), "c": work(matrix=4), "d": work()}
    write(root, {f"in/{student}/size.py": text for student, text in handins.items()})
    terms = "--out", "out", "--jobs", "1", "--allow-unsandboxed"
    done = run_autograder("grade", "in", *terms, cwd=root, env={"TMPDIR": str(tmp_path)})
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.glob("**/autograder-check-*")) == []
    cards = results_in(root / "out")
    assert {name: card["score"] for name, card in cards.items()} == {"a": 8, "b": 0, "c": 7, "d": 8}
    matrix, power, *_others = cards["b"]["exercises"][0]["checks"]
    assert "The check needed more than 1024 MB" in matrix["failure"]["message"]
    assert "The check was stopped after 0.3 s" in power["failure"]["message"]
