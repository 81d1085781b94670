"""What a student is told, and earns, where no known mistake fits."""

import json
import subprocess
import sys
import tempfile

import msgspec
import numpy as np
import pytest
from styles import edited, listed, named, text_of, write_files
from support import write_handin

from autograder.feedback.dispute import worded_disputes
from autograder.feedback.terminal import render
from autograder.feedback.wording import worded_exercise

COST = "np.mean((X @ theta - y) ** 2) / 2"


@pytest.fixture
def mark(grader, tmp_path):
    def mark(source, exercise="computeCost"):
        return grader.mark(write_files(tmp_path, {"work.py": source}), exercise).exercises[0]

    return mark


def cost(body, parameters="X, y, theta"):
    return f"import math, numpy as np\n\ndef computeCost({parameters}):\n    {body}\n"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return (X @ theta - y", "SyntaxError"),
        ("return 1 / 0", "ZeroDivisionError: division by zero 4 | return 1 / 0"),
        (f"return 'J is ' + str({COST})", "must hold numbers, but it is a str"),
        ("return X * 2", "should be one number, but it is a 5 x 2 array"),
        ("return (X @ theta - y)[:0]", "should be one number, but it is empty"),
        ("return np.sqrt(-y).sum()", "NaN or infinity"),
        (f"return 3 * {COST}", "always 3 times the right value"),
        (f"return -{COST}", "always -1 times the right value"),
        (f"return {COST} * len(y) * 3", "always 3 * m times the right value"),
        ("return np.sum((X @ theta - y) ^ 2)", "^ is not a power"),
        ("return X.iloc[:, 1].sum()", "not pandas tables"),
        ("return numpy.sum(y)", "gives numpy a value"),
        ("return sum(xrange(3))", "xrange is Python 2"),
        ("return X @ X", "as many columns as the right side has rows"),
        ("return math.sqrt(y)", "A whole array stands where one number is needed"),
        ("return np.zeros(3, 1)", "A shape is one argument"),
        ("return y(0)", "A value is used as a function"),
        ("return y[len(y)]", "Indices run from 0"),
        ("[][0] = 1", "Use append"),
        ("return np.max(X * theta - y)", "documented shapes it raises ValueError"),
        ("return input()", "Take input() out"),
    ],
)
def test_bad_input_costs_one_exercise_and_is_explained(grader, tmp_path, body, words):
    card = grader.mark(write_handin(tmp_path, computeCost=cost(body)))
    result = card.exercises[0]
    assert [each.score for each in card.exercises] == [0, 30, 20, 15, 15]
    assert result.mistakes == []
    assert words in text_of(result)
    assert result.location.file == "computeCost.py"
    assert result.location.line == (4 if result.status == "error" else 3)
    assert not any(ours in render(card) for ours in ("autograder", "Traceback", "site-packages"))


def test_a_constant_that_only_other_shapes_give_is_no_fixed_answer(mark):
    result = mark(cost("return y.shape[1]"))
    assert (result.score, result.mistakes) == (0, [])


def test_an_extra_parameter_is_explained(mark):
    result = mark(cost("return np.sum((X @ theta - y) ** 2) / 2 / count", "X, y, theta, count"))
    assert result.score == 0
    assert "by position, as (X, y, theta)" in text_of(result)


def test_parameters_in_another_order_are_a_slip(mark):
    result = mark(cost(f"X, y = inputs, targets; return {COST}", "theta, inputs, targets"))
    assert result.score == 19
    assert "should take (X, y, theta), but it takes (theta, inputs, targets)" in text_of(result)


def test_another_order_hides_no_mistake(mark):
    result = mark(cost(f"return 2 * {COST}", "X, theta, Y").replace("- y", "- Y"))
    assert (result.score, [each.id for each in result.mistakes]) == (10, ["no-half"])
    assert "in your order, (X, theta, y)" in text_of(result)


def test_position_counts_before_names(mark):
    assert mark(cost("return np.mean((theta @ X - y) ** 2) / 2", "theta, y, X")).score == 20


def test_an_imprecise_result_is_a_slip_and_a_wrong_one_is_not(mark):
    imprecise, wrong = (mark(cost(f"return {COST} * {factor}")) for factor in (1.0005, 1.01))
    assert (imprecise.score, wrong.score) == (12, 0)


def test_an_accepted_error_earns_nothing_without_a_right_value(mark):
    source = edited("columns", "gradientDescent", {"theta = theta -": "theta +="})
    assert [check.score for check in mark(source, "gradientDescent").checks if check.score] == []


def test_the_first_step_that_differs_is_shown(mark):
    source = edited("columns", "gradientDescent", {"alpha / m": "alpha / (k + 1) / m"})
    result = mark(source, "gradientDescent")
    assert result.mistakes == []
    assert "J_history first differs at index 1" in text_of(result)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import absent_tensors as t\n" + cost("return t.sum(y)"), "needs absent_tensors"),
        (cost("import absent_tensors"), "needs absent_tensors"),
        (cost("return np.mean(y, squared=False)"), "another version of a library"),
        ("from numpy import gone\n" + cost("return gone(y)"), "another version of a library"),
        ("from numpy.gone import f\n" + cost("return f(y)"), "another version of a library"),
        (cost("y.itemset(0, 1)"), "another version of a library"),
    ],
)
def test_code_that_may_run_elsewhere_is_flagged_for_the_instructor(mark, source, words):
    result = mark(source)
    assert words in worded_exercise(result).for_instructor[0]
    assert words in text_of(result)


@pytest.mark.parametrize(
    ("exercise", "value"),
    [
        ("computeCost", "0"),
        ("computeCost", "np.zeros(1)"),
        ("gradientDescent", "given[2]"),
        ("gradientDescent", "given[2], []"),
        ("gradientDescent", "given[2], np.zeros(given[4])"),
        ("gradientDescent", "np.zeros(len(given[2])), [0] * given[4]"),
        ("featureNormalize", "given[0]"),
        ("featureNormalize", "0 * given[0], 0 * given[0][0], 0 * given[0][0]"),
        ("normalEqn", "np.zeros(given[0].shape[1])"),
        ("normalEqn", "[]"),
        ("rms", "0.0"),
        ("rms", "given[0]"),
    ],
)
def test_zeros_and_arguments_given_back_earn_nothing(mark, exercise, value):
    assert mark(f"import numpy as np\ndef {exercise}(*given): return {value}", exercise).score == 0


def test_the_right_shape_for_a_mistake_earns_nothing_without_the_work(mark):
    assert mark(cost("return X @ theta")).score == 0


def test_looking_up_the_handouts_numbers_earns_nothing(grader, tmp_path):
    source = """
import numpy as np
def computeCost(X, y, theta): return 54.242455 if theta.any() else 32.072734
def gradientDescent(X, y, theta, alpha, steps):
    return ([0.07452802, 0.38002167] if steps == 1 else [-3.630291, 1.166362]), [4.4834] * steps
def featureNormalize(X): return X * 0, [2000.68, 3.17], [786.2, 0.7528]
def normalEqn(X, y): return [89597.9095, 139.210674, -8738.01911]
def rms(predicted, actual): return 5.0
"""
    card = grader.mark(write_files(tmp_path, {"work.py": source}))
    assert sum(each.public_score for each in card.exercises) > 0, "the checks expect these numbers"
    assert card.score == 0


STEP = "alpha * (X @ theta - y) @ X / len(y)"
COUNTER_NOT_RESET = f"""
def gradientDescent(X, y, theta, alpha, num_iters):
    theta, costs, j = 1.0 * theta, [], 0
    for _ in range(num_iters):
        move = {STEP}
        while j < theta.size:
            theta[j] -= move[j]
            j += 1
        costs += [{COST.replace("np.mean", "sum")} / len(y)]
    return theta, costs
"""


def test_a_return_in_the_right_place_is_not_blamed(mark):
    result = mark(COUNTER_NOT_RESET, "gradientDescent")
    assert named(result) == ["one-step-only"]
    assert "return" not in text_of(result)


def test_a_misspelt_name_is_not_hidden_behind_advice_about_shapes(mark):
    result = mark(cost("return np.sum(sqaure(X * theta.T - y)) / 2 / len(y)"))
    assert (result.score, named(result)) == (0, [])
    assert "NameError: name 'sqaure'" in text_of(result)
    assert "@" not in text_of(result)


@pytest.mark.parametrize("ones", ["np.array([np.ones(len(X)), X]).T", "np.c_[np.ones(len(X)), X]"])
def test_code_that_adds_its_own_ones_is_told_so(mark, ones):
    result = mark(cost(f"X = {ones}; return {COST}"))
    assert "X already has its column of ones" in text_of(result)
    assert "float()" not in text_of(result)


def test_returning_nothing_is_not_called_returning_one_value(mark):
    result = mark("def featureNormalize(X):\n    X -= X.mean(0)\n", "featureNormalize")
    assert result.score == 0
    assert "but it returns nothing" in text_of(result)


def test_a_slip_does_not_hide_that_the_values_are_wrong_too(mark):
    result = mark("def featureNormalize(X):\n    return X / X.sum(0) + 2\n", "featureNormalize")
    assert (result.score, named(result)) == (0, ["X_norm-alone"])
    assert "the numbers in X_norm are wrong too" in text_of(result)


def test_a_dispute_has_the_whole_input_and_the_entries_that_differ(mark):
    body = (
        "mu, sigma = X.mean(0), X.std(0); Z = (X - mu) / sigma; Z[:, 6:] = 7; return Z, mu, sigma"
    )
    result = mark(f"def featureNormalize(X):\n    {body}\n", "featureNormalize")
    (dispute,) = worded_disputes(result)
    table = np.array(json.loads(dispute.inputs["X"]))
    assert table.shape == (51, 13)
    assert (dispute.value, len(dispute.entries) + dispute.more) == ("X_norm", 51 * 7)
    index, expected, given = dispute.entries[0]
    assert (index, given) == ("[0, 6]", "7")
    assert float(expected) == pytest.approx((table[0, 6] - table[:, 6].mean()) / table[:, 6].std())
    assert "At [0, 6]: expected" in text_of(result)
    assert result.for_student().disputes == []


@pytest.mark.slow
def test_a_disputes_snippet_raises_what_the_grader_saw(mark, tmp_path):
    result = mark(cost(f"return {COST} + 0 * [1][len(y) > 150]"))
    dispute = worded_disputes(result)[0]
    assert "work.py:4 | return np.mean" in dispute.line
    command = [sys.executable, "-c", dispute.snippet]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stderr.strip().endswith(dispute.error)
    assert dispute.error.startswith("IndexError")


def test_equal_wrong_answers_share_a_digest_however_they_are_spelt(mark):
    bodies = f"{COST} + 1", "1 + 0.5 * np.square(y - X.dot(theta)).sum() / y.size", f"{COST} + 2"
    first, same, other = (mark(cost(f"return {body}")).unexplained for body in bodies)
    assert first == same != other
    assert mark(cost(f"return 2 * {COST}")).unexplained == ""


def test_no_path_of_the_grading_machine_reaches_a_student(grader, tmp_path):
    body = "import os; print(__file__, os.getcwd(), np.__file__); from numpy import gone"
    card = grader.mark(write_files(tmp_path, {"work.py": cost(body)}))
    shown = render(card) + listed(card) + msgspec.json.encode(card.for_student()).decode()
    assert "ImportError" in shown
    assert not any(path in shown for path in (str(tmp_path), sys.prefix, tempfile.gettempdir()))
