"""An instructor's rulings in assignment.toml take effect with no `build`, in old courses too."""

import shutil
import tarfile

import pytest
from grading import NO_ROOT, grade, run_here
from support import ROOT, results_in, write_handin

from autograder.checking.keys import load_keys, released_key
from autograder.course.layout import Course

SETTINGS = "assignments/linear_regression/assignment.toml"
INTEGERS_CUT = """
    def gradientDescent(X, y, theta, alpha, num_iters):
        theta, costs = theta.copy(), []
        for _ in range(num_iters):
            theta[:] = theta - alpha * (X @ theta - y) @ X / len(y)
            costs.append(((X @ theta - y) ** 2).mean() / 2)
        return theta, costs
"""


def rule(course, text="", points=("", "")):
    settings = course / SETTINGS
    edited = settings.read_text("utf-8").replace(*points, 1)
    settings.write_text(f"{edited}\n[marks]\n{text}\n", "utf-8")


@pytest.fixture(params=["today's", "written by 0.1"])
def any_course(request, tmp_path):
    if request.param == "today's":
        return request.getfixturevalue("course")
    with tarfile.open(ROOT / "tests/fixtures/written_by_0.1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "course"


def assignment_in(course):
    return Course(course).assignment("linear_regression")


def names_of(course, exercise):
    return [
        c.name for c in load_keys(assignment_in(course), hidden=True).exercises[exercise].checks
    ]


@pytest.mark.slow
def test_prices_void_and_points_need_no_build(any_course, tmp_path):
    write_handin(tmp_path / "class/no_root", rms=NO_ROOT)
    write_handin(tmp_path / "class/integers", gradientDescent=INTEGERS_CUT)
    void = [name for name in names_of(any_course, "gradientDescent") if "integer" in name]
    rulings = f'void = {void}\nprices = {{ "rms.no-root" = 0.8 }}'
    rule(any_course, rulings, points=("points = 20", "points = 7"))
    grade(tmp_path / "class", tmp_path / "out", cwd=any_course)
    results = results_in(tmp_path / "out")
    assert [each["score"] for each in results["no_root"]["exercises"]] == [7, 30, 20, 15, 12]
    assert (results["integers"]["score"], results["integers"]["max_score"]) == (87, 87)


def test_a_release_shows_the_same_scale_as_its_course(any_course):
    hidden = names_of(any_course, "rms")[-1]
    rule(any_course, f"void = ['{hidden}']", points=("points = 20", "points = 40"))
    assignment = assignment_in(any_course)
    in_course = load_keys(assignment, hidden=False).exercises
    assignment.key_file(hidden=False).write_bytes(released_key(assignment))
    shutil.rmtree(any_course / "solutions")
    in_release = load_keys(assignment, hidden=False).exercises
    assert in_release == in_course
    worth = [sum(c.points for c in key.checks) + key.hidden_points for key in in_release.values()]
    assert worth == pytest.approx([40, 30, 20, 15, 15])


@pytest.mark.parametrize(
    ("ruling", "words"),
    [
        ('void = ["test_descent_from_integer"]', "The nearest is test_descent_from_integers."),
        ('prices = { "no-half" = 0.5 }', "The nearest is computeCost.no-half."),
        ('prices = { "computeCost.no-half" = 75 }', "prices"),
        ("void = {every_check}", "voids every check of rms"),
    ],
)
def test_a_ruling_that_cannot_be_followed_is_refused(course, ruling, words):
    rule(course, ruling.replace("{every_check}", str(names_of(course, "rms"))))
    done = run_here("check", cwd=course)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr
