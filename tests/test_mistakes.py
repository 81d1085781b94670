"""Every known mistake is named and fairly marked, also when it is written in another way."""

import pytest
from styles import ASSIGNMENT, edited, mark_each, named
from wrong_answers import WRONG_ANSWERS

from autograder.checking.keys import read_key

KINDS = {
    (exercise, mistake.id): mistake.kind
    for exercise, key in read_key(ASSIGNMENT, hidden=False).exercises.items()
    for mistake in key.mistakes
}
CASES = [(exercise, *row) for exercise, rows in WRONG_ANSWERS.items() for row in rows]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: " ".join(case[:3]))


def marked(*, hidden):
    scripts = [(name, edited(style, name, *changes)) for name, _, style, *changes in CASES]
    return dict(zip(CASES, mark_each(scripts, hidden=hidden), strict=True))


@pytest.fixture(scope="module")
def checked():
    return marked(hidden=False)


@pytest.fixture(scope="module")
def graded():
    return marked(hidden=True)


def test_every_known_mistake_has_a_case_here():
    assert {(exercise, id) for exercise, ids, *_ in CASES for id in ids.split()} == KINDS.keys()
    assert len({id for _, id in KINDS}) >= 50


@each_case
def test_the_public_checks_name_the_mistake_and_no_other(checked, case):
    assert sorted(named(checked[case])) == sorted(case[1].split())
    assert checked[case].score < checked[case].max_score


@each_case
def test_the_grade_fits_the_kind_of_mistake(graded, case):
    exercise, ids, *_ = case
    result, kinds = graded[case], {KINDS[exercise, id] for id in ids.split()}
    share = result.score / result.max_score
    assert sorted(named(result)) == sorted(ids.split())
    if kinds == {"slip"}:
        assert 0.6 <= share < 1
    elif kinds == {"placeholder"}:
        assert (share, result.status) == (0, "not_started")
    else:
        assert share < 1 / 3 if ids == "fixed-answer" else share <= 0.5


@pytest.mark.parametrize("value", ["round(exact, 4)", "exact * 1.0001"])
def test_imprecise_code_is_not_blamed_for_what_another_convention_does_to_it(value):
    script = f"def rms(p, a):\n    exact = (((p - a) ** 2).mean()) ** 0.5\n    return {value}\n"
    (result,) = mark_each([("rms", script)], hidden=True)
    assert named(result) == []
    assert 0.6 <= result.score / result.max_score < 1
