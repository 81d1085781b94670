"""The Classroom 50 entry point, run as its runner does: from a bundle, in a student's checkout."""

import json
import re
import shutil

import pytest
from releasing import (
    ENDLESS,
    ROOT_BEFORE_MEAN,
    WORK,
    advice_for_root_before_mean,
    copy_of,
    files_in,
    new_environment,
    released,
    run,
    says,
)
from support import EXERCISES, write_handin

pytestmark = pytest.mark.slow

VARIABLES = {
    "CLASSROOM": "ml",
    "ASSIGNMENT": "lab-3",
    "SUBMISSION_TAG": "submit/2027-01-01T00-00-00Z-a1b2c3d",
    "COMMIT_URL": "https://example.invalid/commit",
    "RELEASE_URL": "https://example.invalid/release",
    "REVIEW_URL": "https://example.invalid/review",
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runner")
    released(folder / "bundle", "classroom50")
    released(folder / "template")
    # The entry point has to install the rest itself.
    scripts = new_environment(folder / "venv", "matplotlib", "pandas", "scikit-learn")
    return folder, scripts / "python"


@pytest.fixture
def checkout(runner, tmp_path):
    return copy_of(runner[0] / "template", tmp_path / "checkout")


def result_of(runner, checkout):
    folder, python = runner
    run(python, folder / "bundle" / "autograder.py", cwd=checkout, env=VARIABLES)
    result = json.loads((checkout / "result.json").read_bytes())
    tests, score, most = result.pop("tests"), result.pop("score"), result.pop("max-score")
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result.pop("datetime"))
    fields = ["schema", "classroom", "assignment", "submission", "commit", "release", "review"]
    assert result == dict(zip(fields, ["classroom50/result/v1", *VARIABLES.values()], strict=True))
    assert [test["test-name"] for test in tests] == EXERCISES
    assert {type(test[field]) for test in tests for field in ("score", "max-score")} == {int}
    assert score == sum(test["score"] for test in tests)
    assert most == sum(test["max-score"] for test in tests) <= 50
    return score / most, [test["test-name"] for test in tests if not test["passed"]]


def test_the_public_bundle_holds_nothing_hidden(runner):
    assert not [
        name for name in files_in(runner[0] / "bundle") if re.search("solutions|hidden", name)
    ]


def test_right_work_passes_whatever_became_of_the_students_engine(runner, checkout):
    write_handin(checkout / WORK)
    (checkout / "autograder" / "__init__.py").write_text("raise SystemExit('edited')")
    assert result_of(runner, checkout) == (1, [])


def test_wrong_work_is_told_why(runner, checkout, tmp_path):
    write_handin(checkout / WORK, rms=ROOT_BEFORE_MEAN)
    assert result_of(runner, checkout)[1] == ["rms"]
    body = (checkout / "release-body.md").read_text("utf-8")
    assert says(body, advice_for_root_before_mean(tmp_path))


def test_an_empty_checkout_scores_nothing_whatever_result_it_brings(runner, checkout):
    shutil.rmtree(checkout / "assignments")
    (checkout / "result.json").write_text('{"score": 100}')
    assert result_of(runner, checkout) == (0, EXERCISES)


def test_a_loop_costs_only_its_exercise(runner, checkout):
    write_handin(checkout / WORK, rms=ENDLESS)
    assert result_of(runner, checkout)[1] == ["rms"]
