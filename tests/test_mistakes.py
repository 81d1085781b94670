"""Every known mistake is named and fairly marked, also when it is written in another way."""

import pytest
from styles import ASSIGNMENT, edited, mark_each, named
from wrong_answers import WRONG_ANSWERS

from autograder.checking.keys import read_key

pytestmark = pytest.mark.slow

CATALOGUE = {
    (exercise, mistake.id): mistake
    for exercise, key in read_key(ASSIGNMENT, hidden=False).exercises.items()
    for mistake in key.mistakes
}
CASES = [(exercise, wrong) for exercise, rows in WRONG_ANSWERS.items() for wrong in rows]
# Right code for columns is a mistake only in work that keeps this line of our notebook.
OUR_LINE = {"expects-columns": "from autograder import student\n"}
each_case = pytest.mark.parametrize(
    "number", range(len(CASES)), ids=[f"{name} {w.mistakes} {w.style}" for name, w in CASES]
)


def marked(*, hidden):
    scripts = [
        (name, OUR_LINE.get(wrong.mistakes, "") + edited(wrong.style, name, wrong.edits))
        for name, wrong in CASES
    ]
    return mark_each(scripts, hidden=hidden)


@pytest.fixture(scope="module")
def checked():
    return marked(hidden=False)


@pytest.fixture(scope="module")
def graded():
    return marked(hidden=True)


def test_every_known_mistake_has_a_case_here():
    covered = {(exercise, id) for exercise, wrong in CASES for id in wrong.mistakes.split()}
    assert covered == CATALOGUE.keys()
    assert len({id for _, id in CATALOGUE}) >= 50


@pytest.mark.parametrize("name", ASSIGNMENT.course.names)
def test_every_mistake_in_the_mathematics_has_a_rung_of_the_ladder(name):
    keys = read_key(ASSIGNMENT.course.assignment(name), hidden=False).exercises.values()
    prices = {each.price for key in keys for each in key.mistakes if each.kind == "wrong"}
    assert prices == {0, 0.25, 0.5}


@each_case
def test_the_public_checks_name_the_mistake_and_no_other(checked, number):
    result, (_, wrong) = checked[number], CASES[number]
    assert sorted(named(result)) == sorted(wrong.mistakes.split())
    assert result.score < result.max_score


@each_case
def test_the_grade_fits_the_kind_and_the_price_of_the_mistake(graded, number):
    result, (exercise, wrong) = graded[number], CASES[number]
    mistakes = [CATALOGUE[exercise, id] for id in wrong.mistakes.split()]
    kinds, share = {each.kind for each in mistakes}, result.score / result.max_score
    assert sorted(named(result)) == sorted(wrong.mistakes.split())
    if kinds == {"slip"}:
        assert 0.6 <= share < 1
    elif kinds == {"placeholder"}:
        assert (share, result.status) == (0, "not_started")
    else:
        price = min(each.price for each in mistakes if each.kind == "wrong")
        assert price <= share <= (0.5 if price else 0)


@pytest.mark.parametrize("value", ["round(exact, 4)", "exact * 1.0001"])
def test_imprecise_code_is_not_blamed_for_what_another_convention_does_to_it(value):
    script = f"def rms(p, a):\n    exact = (((p - a) ** 2).mean()) ** 0.5\n    return {value}\n"
    (result,) = mark_each([("rms", script)], hidden=True)
    assert named(result) == []
    assert 0.6 <= result.score / result.max_score < 1
