"""What a student is told, and earns, where no known mistake fits."""

import pytest
from styles import edited, write_files
from support import write_handin

from autograder.feedback.terminal import details, render

COST = "np.mean((X @ theta - y) ** 2) / 2"


@pytest.fixture
def mark(grader, tmp_path):
    def mark(source, exercise="computeCost"):
        return grader.mark(write_files(tmp_path, {"work.py": source}), exercise).exercises[0]

    return mark


def cost(body, parameters="X, y, theta"):
    return f"import math, numpy as np\n\ndef computeCost({parameters}):\n    {body}\n"


def text_of(result):
    return " ".join(" ".join(details(result)).split())


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return (X @ theta - y", "SyntaxError"),
        ("return 1 / 0", "ZeroDivisionError: division by zero 4 | return 1 / 0"),
        (f"return str({COST})", "must hold numbers, but it is a str"),
        ("return X * 2", "should be one number, but it is a 5 x 2 array"),
        ("return np.array([])", "should be one number, but it is 0 numbers"),
        ("return np.sqrt(-y).sum()", "NaN or infinity"),
        (f"return 3 * {COST}", "always 3 times the right value"),
        (f"return -{COST}", "always -1 times the right value"),
        (f"return {COST} * len(y) * 3", "always 3 times m (m is the number of rows)"),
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
    result = mark(cost("return np.sum((X @ theta - y) ** 2) / 2 / m", "X, y, theta, m"))
    assert result.score == 0
    assert "by position, as (X, y, theta)" in text_of(result)


def test_parameters_in_another_order_are_a_slip(mark):
    result = mark(cost(f"X, y = inputs, targets; return {COST}", "theta, inputs, targets"))
    assert result.score == 19
    assert "should take (X, y, theta), but it takes (theta, inputs, targets)" in text_of(result)


def test_another_order_hides_no_mistake(mark):
    result = mark(cost(f"return 2 * {COST}", "X, theta, Y").replace("- y", "- Y"))
    assert (result.score, [each.id for each in result.mistakes]) == (0, ["no-half"])
    assert "in your order, (X, theta, y)" in text_of(result)


def test_position_counts_before_names(mark):
    assert mark(cost("return np.mean((theta @ X - y) ** 2) / 2", "theta, y, X")).score == 20


def test_an_imprecise_result_is_a_slip_and_a_wrong_one_is_not(mark):
    imprecise, wrong = (mark(cost(f"return {COST} * {factor}")) for factor in (1.0005, 1.01))
    assert (imprecise.score, wrong.score) == (12, 0)


def test_an_accepted_error_earns_nothing_without_a_right_value(mark):
    source = edited("columns", "gradientDescent", "theta = theta -", "theta +=")
    assert mark(source, "gradientDescent").score == 0


def test_the_first_step_that_differs_is_shown(mark):
    source = edited("columns", "gradientDescent", "alpha / m", "alpha / (k + 1) / m")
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
    assert words in result.for_instructor[0]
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
    ],
)
def test_zeros_and_arguments_given_back_earn_nothing(mark, exercise, value):
    assert mark(f"import numpy as np\ndef {exercise}(*given): return {value}", exercise).score == 0


def test_looking_up_the_handouts_numbers_earns_under_a_third(grader, tmp_path):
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
    assert card.score > 0, "the numbers must be those that the checks expect"
    assert all(each.score < each.max_score / 3 for each in card.exercises)
