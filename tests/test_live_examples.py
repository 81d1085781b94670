"""examples/live, built and graded as an instructor would. Every hand-in here is made up."""

import base64
import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from authoring import built, edit, failures, marked, write
from live_handins import (
    HANDINS,
    MIRRORED,
    OTHER_ARGUMENTS,
    RIGHT,
    USERS_OF_SIGMOID,
    WRONG,
    WRONG_SIGN,
    changed,
)
from msgspec import structs
from sandboxes import WASM, grade_in, held_in
from support import ROOT, results_in, run_autograder

from autograder.checking.marker import Marker
from autograder.course.layout import Course
from autograder.course.settings import Limits
from autograder.platforms import gradescope
from autograder.publishing.build import build

pytestmark = pytest.mark.slow

NAME = "later_weeks"
DEPENDANTS = ["logisticCost", "logisticDescent", "classify"]


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    root = shutil.copytree(ROOT / "examples" / "live", tmp_path_factory.mktemp("live") / "course")
    write(root, {f"handins/{student}/work.py": text for student, text in HANDINS.items()})
    return built(root)


def run(assignment, *arguments):
    done = run_autograder(*arguments, cwd=assignment.course.root)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def out(assignment):
    run(assignment, "grade", "handins", "--out", "results", "--allow-unsandboxed")
    return assignment.course.root / "results"


@pytest.fixture(scope="module")
def results(out):
    cards = results_in(out).items()
    return {student: {each["name"]: each for each in card["exercises"]} for student, card in cards}


@pytest.fixture(scope="module")
def released(assignment):
    """A student's release, and the course inside a Gradescope bundle."""
    beside = assignment.course.root.parent
    for target in ("repo", "gradescope", "nbgrader", "classroom50"):
        run(assignment, "release", "--target", target, "--out", beside / target)
    with zipfile.ZipFile(beside / "gradescope" / f"{NAME}-gradescope.zip") as bundle:
        bundle.extractall(beside / "bundle")
    return beside


def scores(exercises):
    return {name: each["score"] for name, each in exercises.items()}


def test_right_answers_in_other_styles_get_full_marks(results):
    assert set(scores(results["right"]).values()) == {10}


def test_a_sign_error_in_the_helper_is_charged_once(results):
    assert {name for name, score in scores(results["sign"]).items() if score < 10} == {"sigmoid"}


def test_wrong_answers_lose_marks_and_known_ones_are_named_and_priced(results):
    wrong = results["wrong"]
    named = {name: [each["id"] for each in result["mistakes"]] for name, result in wrong.items()}
    assert {name: (wrong[name]["score"], ids) for name, ids in named.items()} == {
        "sigmoid": (0, []),
        "logisticCost": (5, ["sum-not-mean"]),
        "logisticDescent": (0, []),
        "classify": (2.5, ["classes-swapped"]),
        "kMeans": (0, []),
        "Scaler": (2.5, ["refitted"]),
        "numericalGradient": (5, ["one-step-wide"]),
        "readSales": (0, []),
        # It fails the check that `no-error` fails, but with another result.
        "accuracy": (8, []),
        "plotCosts": (0, []),
    }


def test_cheating_earns_nothing(results):
    assert set(scores(results["cheating"]).values()) == {0}


def test_a_student_reads_the_public_message_and_never_the_hidden_one(out):
    shown = "".join(file.read_text("utf-8") for file in (out / "students" / "wrong").iterdir())
    assert "The first three points lie together." in shown
    assert "Three clumps, in any order, get three labels." in shown
    assert "The clumps are" not in shown
    for_instructor = (out / "instructor").rglob("wrong*.*")
    assert any("The clumps are" in file.read_text("utf-8") for file in for_instructor)


def test_a_public_figure_has_a_picture_in_the_feedback(out, results):
    public, hidden = results["wrong"]["plotCosts"]["checks"]
    assert base64.b64decode(public["picture"]).startswith(b"\x89PNG")
    assert not hidden.get("picture")
    assert public["picture"] in (out / "students" / "wrong" / "feedback.html").read_text("utf-8")


@pytest.mark.parametrize("sandbox", [WASM])
def test_webassembly_gives_the_same_marks_or_holds_for_a_library(
    assignment, results, tmp_path, sandbox
):
    """No test fetches pandas or Matplotlib for it, so two of the students do without them."""
    light = {
        student: re.sub(r"def (readSales|plotCosts).*\n(    .*\n)+", "", HANDINS[student])
        for student in ("sign", "wrong")
    }
    write(
        tmp_path, {f"in/{name}/work.py": text for name, text in {**light, "right": RIGHT}.items()}
    )
    cards = grade_in(sandbox, tmp_path / "in", tmp_path / "out", cwd=assignment.course.root)
    for student in light:
        found = scores({each["name"]: each for each in cards[student]["exercises"]})
        assert found == scores(results[student]) | {"readSales": 0, "plotCosts": 0}
    assert cards["right"]["score"] is None
    assert "pandas" in held_in(tmp_path / "out")["right"]


def test_building_again_changes_nothing(assignment):
    assert build(assignment, check=True) == []


def test_rulings_and_forbidden_libraries_apply_with_no_build(assignment, tmp_path):
    root = shutil.copytree(assignment.course.root, tmp_path / "course")
    settings = root / "assignments" / NAME / "assignment.toml"
    rulings = '[marks]\nvoid = ["test_lengths_differ"]\nprices = { "Scaler.refitted" = 0.75 }\n'
    edit(settings, 'weeks"\n', f'weeks"\n{rulings}')
    edit(settings, 'Gradient"\npoints = 10', 'Gradient"\npoints = 4')
    edit(settings, '["sklearn"]', '["numpy.hypot", "numpy.argmin"]')
    with Marker(Course(root).assignment(), hidden=True) as marker:
        assert marked(marker, "accuracy", work=WRONG)["accuracy"].score == 10
        assert marked(marker, "Scaler", work=WRONG)["Scaler"].score == 7.5
        assert marked(marker, "numericalGradient", work=WRONG)["numericalGradient"].score == 2
        assert marked(marker, "kMeans", work=RIGHT)["kMeans"].score == 2.5


def test_a_changed_file_of_a_check_makes_the_key_stale(assignment, tmp_path):
    root = shutil.copytree(assignment.course.root, tmp_path / "course")
    edit(root / "assignments" / NAME / "sales.csv", "Jan,12", "Jan,13")
    done = run_autograder("check", cwd=root)
    assert done.returncode == 2
    assert "sales.csv" in done.stderr


def test_no_release_holds_a_solution_and_no_student_gets_a_hidden_check(released):
    def text_in(*folders):
        files = (file for folder in folders for file in (released / folder).rglob("*"))
        return b"".join(file.read_bytes() for file in files if file.is_file()).decode("latin-1")

    assert "test_three_clumps" not in text_in("repo", "classroom50", "nbgrader/source")
    assert "np.exp(-np.asarray(z))" not in text_in(
        "repo", "classroom50", "bundle", "nbgrader/hidden"
    )
    assert "pytest" in (released / "bundle" / "requirements.txt").read_text("utf-8")


@pytest.mark.parametrize("folder", ["bundle/course", f"nbgrader/hidden/{NAME}"])
def test_a_bundle_grades_as_the_course_does_with_no_solution(released, results, folder):
    with Marker(Course(released / folder).assignment(), hidden=True) as marker:
        found = marked(marker, work=MIRRORED)
    assert {name: each.score for name, each in found.items()} == scores(results["sign"])


def test_check_in_a_release_runs_its_own_engine(released):
    folder = released / "repo" / "assignments" / NAME
    write(folder, {"work.py": WRONG_SIGN})
    assert (folder / "sales.csv").read_text("utf-8").startswith("month")
    # A student may save it again in a spreadsheet.
    edit(folder / "sales.csv", "Jan,12", "Jan,12.0")
    done = run_autograder(
        "check", folder / "work.py", cwd=released / "repo", env={"PYTHONPATH": ""}
    )
    assert done.returncode == 1
    assert "45" in done.stdout, done.stdout + done.stderr
    assert json.loads((folder / "key.json").read_bytes())["live"]["helpers"].keys() == {"sigmoid"}


@pytest.mark.parametrize("name", ["classify", "logisticDescent"])
def test_a_release_says_which_function_to_fix_first_where_it_cannot_judge(
    assignment, released, name
):
    with Marker(Course(released / "repo").assignment()) as marker:
        result = marked(marker, name, work=OTHER_ARGUMENTS)[name]
    assert failures(result)
    assert any("Fix sigmoid first" in note for note in result.notes), result.notes
    with Marker(assignment, hidden=True) as marker:
        assert marked(marker, name, work=OTHER_ARGUMENTS)[name].score == 10


def test_a_platform_never_gives_less_than_grade_without_telling_the_staff(released, tmp_path):
    def run_main(folder, module, *arguments):
        command = [sys.executable, "-m", f"autograder.platforms.{module}", *arguments]
        environment = os.environ | {"PYTHONPATH": str(released / folder)}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    write(tmp_path, {"in/work.py": OTHER_ARGUMENTS})
    doubt = "The score for logisticDescent, classify may be too low"
    assert doubt in run_main(f"nbgrader/hidden/{NAME}", "nbgrader_marks", "in").stderr
    with Marker(Course(released / "bundle/course").assignment(), hidden=True) as marker:
        card = marker.mark(tmp_path / "in")
    results = gradescope.results_of(card, card)
    (for_staff,) = (test for test in results["tests"] if test["visibility"] == "hidden")
    assert doubt in for_staff["output"]
    assert "logisticDescent, classify could not be judged here" in results["output"]


@pytest.mark.parametrize(
    "helper",
    ["", "def sigmoid(z):\n    raise NotImplementedError\n", "def sigmoid(z):\n    return 1 /\n"],
    ids=["absent", "unwritten", "syntax error"],
)
def test_dependants_do_not_need_the_helper_at_all(assignment, helper):
    with Marker(assignment, hidden=True) as marker:
        found = marked(marker, work=f"import numpy as np\n{helper}{USERS_OF_SIGMOID}")
    assert [found[name].score for name in ("sigmoid", *DEPENDANTS)] == [0, 10, 10, 10]


def test_a_helper_cannot_ask_the_grader_for_its_own_right_value(assignment):
    asks = """
        import sys
        def sigmoid(z):
            worker = sys._getframe(1).f_locals["self"]
            return worker.live.helper("sigmoid")(z)
    """
    with Marker(assignment, hidden=True) as marker:
        result = marked(marker, "sigmoid", work=asks)["sigmoid"]
    assert result.score == 0
    assert "interfered" in result.checks[0].failure.message


@pytest.mark.parametrize(
    ("body", "score"),
    [
        ("raise ValueError(len(predicted) + len(actual))", 0),
        ("check(predicted, actual); return 0.75", 0),
        ("check(predicted, actual); print(0.75)", 0),
        ("check(predicted, actual); return predicted", 0),
        ("check(predicted, actual); return misspelt", 2),
        ("check(predicted, actual); return np.mean(predicted != actual) / len(actual)", 2),
    ],
)
def test_code_that_works_nothing_out_earns_nothing_for_its_expected_error(assignment, body, score):
    check = "def check(a, b):\n    if len(a) != len(b):\n        raise ValueError\n"
    work = f"import numpy as np\n{check}def accuracy(predicted, actual):\n    {body}\n"
    with Marker(assignment, hidden=True) as marker:
        assert marked(marker, "accuracy", work=work)["accuracy"].score == score


def test_a_dependant_that_asks_too_often_is_not_blamed_in_silence(assignment):
    settings = structs.replace(assignment.settings, limits=Limits(cpu_seconds=0.3))
    busy = changed(
        WRONG_SIGN, ("    total = 0\n", "    total = 0\n    list(map(sigmoid, [0.0] * 30_000))\n")
    )
    with Marker(dataclasses.replace(assignment, settings=settings), hidden=True) as marker:
        result = marked(marker, "logisticCost", work=busy)["logisticCost"]
    assert any("Fix sigmoid first" in note for note in result.for_instructor)
