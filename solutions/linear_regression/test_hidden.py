"""The hidden checks. `rng` is seeded from seed.txt, so each course has its own inputs."""

import numpy as np
import pytest

points = pytest.mark.points


def problem(rng, m, n):
    """X with uncentred features, a noisy y, and a theta that is far from the best."""
    X = np.column_stack([np.ones(m), rng.uniform(-1, 3, (m, n - 1))])
    y = X @ rng.uniform(1, 3, n) + rng.normal(0, 1, m)
    return X, y, rng.uniform(-2, -0.5, n)


def features(rng, m, n):
    return rng.normal(rng.uniform(-20, 50, n), rng.uniform(2, 30, n), (m, n))


@points(3)
def test_cost_of_other_lines(student, rng):
    """The cost of a line on other examples."""
    student.computeCost(*problem(rng, 11, 2)).matches_key()


@points(4)
def test_cost_with_many_features(student, rng):
    """The cost with many features."""
    student.computeCost(*problem(rng, 23, 6)).matches_key()


@points(3)
def test_cost_with_few_examples(student, rng):
    """The cost with fewer examples than parameters."""
    student.computeCost(*problem(rng, 3, 5)).matches_key()


@points(3)
def test_descent_on_other_lines(student, rng):
    """A few steps for a line, from another start."""
    student.gradientDescent(*problem(rng, 9, 2), 0.04, 5).matches_key("theta")


@points(4)
def test_descent_with_many_features(student, rng):
    """A few steps with many features."""
    student.gradientDescent(*problem(rng, 17, 5), 0.015, 7).matches_key("theta")


@points(3)
def test_long_descent(student, rng):
    """Many small steps."""
    student.gradientDescent(*problem(rng, 6, 3), 0.0007, 150).matches_key("theta")


@points(4)
def test_other_histories(student, rng):
    """J_history holds the cost after each step, on other inputs."""
    student.gradientDescent(*problem(rng, 13, 4), 0.025, 6).matches_key("J_history")


@points(1)
def test_descent_contract(student, rng):
    """The result has the documented form, and the arguments are unchanged."""
    call = student.gradientDescent(*problem(rng, 7, 2), 0.06, 4)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(3)
def test_normalize_many_columns(student, rng):
    """X_norm for many features of different scales."""
    student.featureNormalize(features(rng, 12, 5) * [1, 1000, 1, 0.01, 1]).matches_key("X_norm")


@points(2)
def test_normalize_one_column(student, rng):
    """X_norm for a single feature."""
    student.featureNormalize(features(rng, 8, 1)).matches_key("X_norm")


@points(2)
def test_normalize_a_square_table(student, rng):
    """X_norm for as many examples as features."""
    student.featureNormalize(features(rng, 4, 4)).matches_key("X_norm")


@points(2)
def test_other_statistics(student, rng):
    """mu and sigma on other inputs."""
    student.featureNormalize(features(rng, 9, 2)).matches_key("mu", "sigma")


@points(1)
def test_normalize_other_integers(student, rng):
    """Another X of integer type, which stays unchanged."""
    call = student.featureNormalize(rng.permutation(500)[:14].reshape(7, 2))
    call.matches_key("X_norm")
    call.keeps_its_arguments()


@points(2)
def test_normal_equation_for_other_lines(student, rng):
    """The best line through other examples."""
    student.normalEqn(*problem(rng, 14, 2)[:2]).matches_key()


@points(3)
def test_normal_equation_with_many_features(student, rng):
    """The best theta for many features."""
    student.normalEqn(*problem(rng, 31, 7)[:2]).matches_key()


@points(3)
def test_normal_equation_on_unscaled_features(student, rng):
    """The best theta for features of different scales."""
    X, y, _ = problem(rng, 19, 4)
    student.normalEqn(X * [1, 100, 1, 0.1], y).matches_key()


@points(3)
def test_rms_of_many_errors(student, rng):
    """The RMS of many predictions."""
    actual = rng.normal(20, 8, 37)
    student.rms(actual + rng.normal(2, 4, 37), actual).matches_key()


@points(3)
def test_rms_of_low_predictions(student, rng):
    """The RMS of predictions that are all too low, some of them negative."""
    actual = rng.normal(0, 3, 10)
    student.rms(actual - rng.uniform(0.1, 5, 10), actual).matches_key()


@points(2)
def test_rms_of_large_values(student, rng):
    """The RMS of two predictions of house prices."""
    actual = rng.uniform(2e5, 3e5, 2) * [1, 2]
    student.rms(actual + rng.uniform(1e4, 2e4, 2) * [3, -1], actual).matches_key()
