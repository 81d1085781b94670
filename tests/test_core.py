"""The marking core's own rules. No test here starts a process."""

import random
import tomllib

import numpy as np
import pytest
from msgspec import structs
from pretend import PretendRunner, defined, marked, shipped_keys
from styles import named

from autograder.course.writeup import CheckedDefinition, Manifest
from autograder.marking import findings as found
from autograder.marking.file_names import draft_marks, weeks_of
from autograder.marking.runner import Replies
from autograder.protocol.messages import Loaded
from autograder.protocol.problems import Problem

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")


def right(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2


def no_half(X, y, theta):
    return 2 * right(X, y, theta)


def no_square(X, y, theta):
    return np.mean(X @ theta - y) / 2


def off_by(amount):
    """A wrong answer that is no known mistake."""
    return lambda X, y, theta: right(X, y, theta) + amount


def spoiling_y(function):
    def spoils(X, y, theta):
        cost = function(X, y, theta)
        y[...] = 0
        return cost

    return spoils


def only_on_small_inputs(X, y, theta):
    return right(X, y, theta) + (
        len(y) == shipped_keys()["computeCost"].calls[-1].arguments[1].shape[0]
    )


def score(function, **settings):
    return marked(defined(function), **settings)[0].score


def kinds(result):
    return [type(finding) for finding in result.findings]


# The ladder.


@pytest.mark.parametrize(
    ("function", "points"),
    [
        (right, 20),
        (spoiling_y(right), 19),
        (lambda X, y, theta: right(X, y, theta) * 1.0005, 12),
        (no_half, 10),
        (no_square, 5),
        (spoiling_y(no_square), 5),
        (off_by(3), 0),
        (lambda X, y, theta: 3.4, 0),
        (lambda X, y, theta: None, 0),
    ],
)
def test_each_rung(function, points):
    assert score(function) == points


def test_a_price_is_under_the_cap():
    assert score(no_half, wrong_keeps_at_most=0.3) == 6


@pytest.mark.parametrize("price", [0, 0.1, 0.75, 1])
def test_a_ruling_outranks_both_bounds(price):
    prices = {"computeCost.no-half": price, "computeCost.changes-an-argument": price}
    assert score(no_half, prices=prices) == 20 * price
    assert score(spoiling_y(right), prices=prices) == 20 * price


def test_a_price_may_be_typed_without_quotes():
    assert score(no_half, **tomllib.loads("prices = { computeCost.no-half = 0.75 }")) == 15


def test_a_ruling_on_a_slip_does_not_lift_wrong_mathematics():
    prices = {"computeCost.changes-an-argument": 0.9}
    assert score(spoiling_y(no_square), prices=prices) == 5
    assert score(spoiling_y(off_by(3)), prices=prices) == 0


def test_unpriced_mistakes_earn_only_their_checks():
    key = shipped_keys()["computeCost"]
    unpriced = [structs.replace(mistake, price=None) for mistake in key.mistakes]
    keys = {**shipped_keys(), "computeCost": structs.replace(key, mistakes=unpriced)}
    assert score(no_half, keys=keys) == 0
    assert score(lambda X, y, theta: 3.4, keys=keys) == 4


def needs_data(X, y, theta):
    raise NameError("name 'data' is not defined")


@pytest.mark.parametrize(
    ("function", "ignores", "points", "is_listed"),
    [
        (lambda X, y, theta: (X @ theta - y) ** 2 / 2, (), 5, False),
        (lambda X, y, theta: y + X[0, 0] + theta[0], (), 5, True),
        (lambda X, y, theta: y + 1, (0, 2), 0, False),
        (needs_data, (0,), 5, True),
        (needs_data, (0, 1, 2), 0, False),
    ],
)
def test_a_price_that_no_numbers_bear_out_is_listed_or_not_paid(
    function, ignores, points, is_listed
):
    result, _ = marked(defined(function, ignores=ignores))
    assert (result.score, found.PricedBySymptom in kinds(result)) == (points, is_listed)


def test_a_table_of_the_public_answers_is_listed():
    key = shipped_keys()["computeCost"]
    public = {call.arguments[1].shape[0] for call in key.calls[: key.public_calls]}
    result, _ = marked(defined(lambda X, y, theta: right(X, y, theta) + (len(y) not in public)))
    assert found.RightOnlyInPublic() in result.findings
    assert found.RightOnlyInPublic() not in marked(defined(only_on_small_inputs))[0].findings


@pytest.mark.parametrize("narrow", [True, False])
def test_a_time_out_is_listed_where_an_overflow_may_have_caused_it(narrow, monkeypatch):
    endless = Replies(stopped=Problem(kind="cpu_limit", limit=4))
    monkeypatch.setattr(PretendRunner, "run", lambda *given, **named: endless)
    result, _ = marked(defined(right, narrow_integers=narrow))
    assert result.status == "timeout"
    assert (found.TimedOutWithNarrowIntegers in kinds(result)) == narrow


def test_a_fixed_answer_earns_nothing_with_no_catalogue():
    key = shipped_keys()["computeCost"]
    keys = {**shipped_keys(), "computeCost": structs.replace(key, mistakes=[])}
    result, _ = marked(defined(lambda X, y, theta: 3.4), keys=keys)
    assert (result.score, result.public_score) == (0, 4)
    assert found.EarnsNothing("fixed answer") in result.findings


def test_a_void_check_neither_costs_points_nor_caps_them():
    failing = [c.name for c in marked(defined(only_on_small_inputs))[0].checks if not c.passed]
    assert score(only_on_small_inputs) == 10
    result, _ = marked(defined(only_on_small_inputs), void=tuple(failing))
    assert (result.score, result.max_score, result.status) == (20, 20, "passed")
    assert not {check.name for check in result.checks} & set(failing)


@pytest.mark.parametrize("seed", range(10))
def test_no_void_checks_change_what_right_and_halved_answers_earn(seed):
    names = [check.name for check in shipped_keys()["computeCost"].checks]
    void = tuple(random.Random(seed).sample(names, len(names) - 3))
    assert (score(right, void=void), score(no_half, void=void)) == (20, 10)


def test_with_every_public_check_void_the_hidden_ones_decide():
    void = tuple(check.name for check in shipped_keys()["computeCost"].checks if not check.hidden)
    assert [score(each, void=void) for each in (right, no_half, off_by(1))] == [20, 10, 0]


def test_a_forbidden_call_caps_but_never_lifts():
    def calling(function):
        def borrowed(X, y, theta):
            return function(X, y, theta)

        borrowed.calls = ("sklearn",)
        return borrowed

    assert [score(calling(each)) for each in (right, no_half, off_by(1))] == [5, 5, 0]
    assert marked(defined(calling(right)))[0].status == "failed"


# The search.


def test_a_right_function_is_run_once_in_public_and_once_in_secret():
    _, runner = marked(defined(right))
    assert [secret for _, secret in runner.runs] == [False, True]


def test_retries_build_on_one_another():
    class OldError(TypeError):
        kind = "old_library"

    def reordered_and_old(theta, X, y, setup):
        if not setup.old_library:
            raise OldError
        return right(X, y, theta)

    result, _ = marked(defined(reordered_and_old))
    assert result.score == 19
    assert found.CalledInOwnOrder(("theta", "X", "y")) in result.findings


def test_a_function_is_run_as_defined_only_after_it_fails_as_python_runs_it():
    def spoilt_later(X, y, theta, setup):
        return right(X, y, theta) * (1 if setup.as_defined else 2)

    later = Loaded(redefined_later=True)
    assert score(spoilt_later) == 10
    assert score(spoilt_later, loaded=later) == 20
    assert not any(setup.as_defined for setup, _ in marked(defined(right), loaded=later)[1].runs)


def test_each_meaning_of_an_added_size_is_tried():
    def with_sizes(n, X, y, theta, m):
        return (
            sum((X[i, : n + 1] @ theta[: n + 1] - y[i]) ** 2 for i in range(m))
            / 2
            / m
            * (n + 1)
            / len(theta)
        )

    result, _ = marked(defined(with_sizes))
    assert (result.score, named(result)) == (19, [])
    assert found.GivenSizes(("n", "m")) in result.findings


def by_columns(X, y, theta):
    return np.mean((X @ theta - y.reshape(-1, 1)) ** 2) / 2


def by_matrices(X, y, theta):
    return np.mean(np.square(X * theta - y)) / 2


@pytest.mark.parametrize(
    ("function", "facts", "is_meant"),
    [
        (by_columns, {}, True),
        (by_columns, {"keeps_ours": True}, False),
        (by_columns, {"keeps_ours": True, "called_with": ("column",)}, True),
        (by_matrices, {}, False),
        (by_matrices, {"makes_matrix": True}, True),
        (by_matrices, {"makes_matrix": True, "keeps_ours": True}, False),
    ],
)
def test_a_convention_counts_only_where_it_is_meant(function, facts, is_meant):
    result, _ = marked(defined(function, **facts))
    assert result.score == (20 if is_meant else 5)
    assert (found.UnmeantConvention in kinds(result)) != is_meant


# The choice.


def test_no_more_than_five_equals_are_tried_and_the_instructor_hears_of_the_rest():
    drafts = [defined(off_by(line), line=line) for line in range(2, 9)]
    result, runner = marked(defined(right, line=1), *drafts)
    assert {setup.candidate.start.line for setup, _ in runner.runs} == {4, 5, 6, 7, 8}
    assert (result.score, result.location.line) == (0, 8)
    assert found.RivalsUntried(3) in result.findings


def test_hidden_checks_never_choose_but_the_instructor_hears_when_they_would():
    result, _ = marked(defined(right, line=1), defined(only_on_small_inputs, line=2))
    assert (result.score, result.location.line) == (10, 2)
    assert found.RivalDiffersWhenHidden in kinds(result)
    assert found.RivalDiffersWhenHidden not in kinds(result.for_student())


def manifest(line, **fields):
    definitions = {"computeCost": CheckedDefinition("computeCost", "work.py", line)}
    return Manifest(assignment="a", id="1", name="n", definitions=definitions, **fields)


def test_what_submit_recorded_outranks_a_better_definition():
    definitions = defined(no_half, line=1), defined(right, line=2)
    result, _ = marked(*definitions, manifest=manifest(1))
    assert (result.score, found.RivalDiffers in kinds(result)) == (10, True)
    assert marked(*definitions, manifest=manifest(9))[0].score == 20


def test_a_student_who_had_more_at_home_is_listed_and_earns_no_more():
    home = manifest(1, public_scores={"computeCost": 99})
    result, _ = marked(defined(off_by(1)), manifest=home)
    assert (result.score, result.findings[-1]) == (0, found.MoreAtHome(0, 99))
    assert found.MoreAtHome not in kinds(marked(defined(right), manifest=home)[0])


@pytest.mark.parametrize("seed", range(10))
def test_neither_paths_nor_their_order_decide_among_equals(seed):
    rng = random.Random(seed)
    files = rng.sample(["a.py", "b.py", "m.py", "z.py"], 3)
    pairs = zip("123", files, strict=True)
    definitions = [defined(off_by(int(n)), file=file, digest=n) for n, file in pairs]
    rng.shuffle(definitions)
    assert marked(*definitions)[0].location.file == files[0]


@pytest.mark.parametrize(
    ("file", "marks"),
    [
        ("lab-Copy1.ipynb", 1),
        ("old/rms (1).py", 2),
        ("实验三 - 副本.py", 1),
        ("costOld.py", 1),
        ("folder/threshold.py", 0),
        ("latest/temperature.py", 0),
    ],
)
def test_names_that_mark_a_draft(file, marks):
    assert draft_marks(file) == marks


@pytest.mark.parametrize(
    ("one", "other", "are_weeks"),
    [
        ("week1/a.py", "Week 5 - variance/a.py", True),
        ("ml/ex1.ipynb", "ml/ex5.ipynb", True),
        ("01_lines/a.py", "06_curves/a.py", True),
        ("实验一/a.py", "实验五/a.py", True),
        ("part1/a.py", "part2/a.py", False),
        ("lab_v1.py", "lab_v2.py", False),
        ("week1/a.py", "week1_done/a.py", False),
        ("week1/a.py", "lab2/a.py", False),
    ],
)
def test_names_that_count_weeks(one, other, are_weeks):
    assert bool(weeks_of(one, other)) == are_weeks
