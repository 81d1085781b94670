"""report.toml, as students type it."""

import re

import pytest
from support import ROOT

from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.report import choices
from autograder.report.template import load_experiments
from autograder.wording import worded_in

# The first of them waits for the experiments' libraries.
pytestmark = pytest.mark.slow
ASSIGNMENT = Course(ROOT).assignment("linear_regression")


def read(folder, settings):
    (folder / "report.toml").write_text(settings, "utf-8")
    table = choices.read_table(ASSIGNMENT, folder)
    return choices.author_in(table), choices.study_in(table, load_experiments(ASSIGNMENT).Study)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("name = “学生甲”", "plain quotes"),
        ("id = 007", 'id = "007"'),
        (
            "learning_rate = [0.1]",
            "no setting `learning_rate`. Choose from: format, id, name, language, learning_rates",
        ),
        ("learning_rates = [nan]", "learning_rates"),
        ("iterations = [1_000_000]", "more than 200,000 iterations"),
        ("iterations = [1, 2, 3, 4, 5, 6, 7]", "more than 24 runs"),
        ("training_rows = 506", "cannot be 506. Write it like `training_rows = 400`."),
        ("iterations = [0]", "must be ≥ 1."),
        ("id = 1\nname = Student 01", "line 2: `name = Student 01`"),
        ("name = 2027-01-04", 'like `name = ""`'),
        ("a = " + "[" * 5000, "not valid"),
        ("#" * 9000, "larger than 8 KB"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_settings_name_their_cause(tmp_path, settings, cause):
    with pytest.raises(UserError, match=re.escape(cause)):
        read(tmp_path, settings)


@pytest.mark.parametrize("settings", ["training_rows = 5", "iterations = [300000]", "id = “1”"])
def test_the_cause_is_in_the_students_language(tmp_path, settings):
    with worded_in("zh"), pytest.raises(UserError) as raised:
        read(tmp_path, settings)
    assert not re.search(r"[a-z]+ [a-z]+ [a-z]+", str(raised.value))


def test_one_number_serves_as_a_list_and_as_an_id(tmp_path):
    author, study = read(tmp_path, "id = 7\nlearning_rates = 0.1")
    assert (author.id, study.learning_rates, study.iterations) == ("7", (0.1,), (100, 1000))
