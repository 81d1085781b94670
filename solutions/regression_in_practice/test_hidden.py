"""The hidden checks. `rng` is seeded from seed.txt, so each course has its own inputs."""

import numpy as np
import pytest

points = pytest.mark.points


def problem(rng, m, n):
    """X with uncentred features, a noisy y, and a theta that is far from the best."""
    X = np.column_stack([np.ones(m), rng.uniform(-1, 3, (m, n - 1))])
    y = X @ rng.uniform(1, 3, n) + rng.normal(0, 1, m)
    return X, y, rng.uniform(-2, -0.5, n)


def curvatures(X):
    """J's curvatures in rising order, and their directions. Rates over 2 / the last diverge."""
    return np.linalg.eigh(X.T @ X / len(X))


def steady_run(student, rng, m, n):
    """Arguments and 12 falling costs, between which a check sets its threshold for any seed."""
    X, y, theta = problem(rng, m, n)
    arguments = X, y, theta, 0.15 / curvatures(X)[0][-1]
    _, costs, _ = student.descendUntil(*arguments, 0.001, 0.0, 12).matches_key("theta")
    return arguments, costs


def features(rng, m, n):
    return rng.normal(rng.uniform(-20, 50, n), rng.uniform(2, 30, n), (m, n))


def two_sets(rng, m_train, m_test, k):
    """The test rows lie apart from the training rows, so statistics taken from them show."""
    rows = features(rng, m_train + m_test, k)
    rows[m_train:] += rows.std(axis=0)
    y = 20 + rows @ rng.uniform(0.1, 0.5, k) + rng.normal(0, 2, len(rows))
    return rows[:m_train], y[:m_train], rows[m_train:], y[m_train:]


@points(2)
def test_other_tolerances(student, rng):
    """Descent stops at its limit, or when the fall is within the tolerance, on other inputs."""
    arguments, costs = steady_run(student, rng, 9, 2)
    tolerance = (costs[5] - costs[7]) / 2
    student.descendUntil(*arguments, tolerance, 0.0, 40).matches_key("theta")


@points(2)
def test_other_targets(student, rng):
    """Descent stops at its limit, or at the target, with many features."""
    arguments, costs = steady_run(student, rng, 14, 5)
    student.descendUntil(*arguments, 0.001, costs[4:6].mean(), 40).matches_key("theta")


@points(2)
def test_other_rises(student, rng):
    """Descent stops and reports divergence when J rises, at once or after falling."""
    X, y, theta = problem(rng, 11, 3)
    sizes, directions = curvatures(X)
    student.descendUntil(X, y, theta, 2.9 / sizes[-1], 0.001, 0.0, 8).matches_key()
    # Far from the optimum along a direction that converges, and near it along one that does not.
    start = np.linalg.lstsq(X, y, rcond=None)[0] + directions @ [0, 9, 0.05]
    student.descendUntil(X, y, start, 2.5 / sizes[-1], 0.0001, 0.0, 20).matches_key()


@points(2)
def test_other_histories(student, rng):
    """J_history and diverged on other inputs."""
    arguments, costs = steady_run(student, rng, 7, 3)
    call = student.descendUntil(*arguments, (costs[2] - costs[4]) / 2, 0.0, 25)
    call.matches_key("J_history", "diverged")


@points(2)
def test_other_searches(student, rng):
    """The rate for other lines, from other first rates."""
    for m, first in (6, 0.0007), (9, 0.013):
        student.findLearningRate(*problem(rng, m, 2), first, 3).matches_key("rate")


@points(2)
def test_search_with_many_features(student, rng):
    """The rate with many features."""
    student.findLearningRate(*problem(rng, 12, 5), 0.0025, 4).matches_key("rate")


@points(2)
def test_other_search_costs(student, rng):
    """The cost at the end of every trial, on other inputs."""
    student.findLearningRate(*problem(rng, 8, 3), 0.0015, 2).matches_key()


@points(3)
def test_stochastic_on_other_lines(student, rng):
    """Two epochs for a line, each in its own order."""
    order = np.concatenate([rng.permutation(7), rng.permutation(7)])
    student.stochasticDescent(*problem(rng, 7, 2), 0.03, order).matches_key("theta")


@points(3)
def test_stochastic_with_many_features(student, rng):
    """Fewer steps than rows, with many features."""
    order = rng.permutation(16)[:9]
    student.stochasticDescent(*problem(rng, 16, 5), 0.015, order).matches_key("theta")


@points(2)
def test_other_losses(student, rng):
    """losses on other inputs."""
    order = rng.randint(0, 6, 11)
    student.stochasticDescent(*problem(rng, 6, 3), 0.025, order).matches_key("losses")


@points(2)
def test_min_max_of_many_columns(student, rng):
    """X_scaled for many features of different scales."""
    student.minMaxScale(features(rng, 12, 5) * [1, 1000, 1, 0.01, 1]).matches_key("X_scaled")


@points(1)
def test_min_max_of_other_shapes(student, rng):
    """X_scaled for a single feature that is always negative, and for a square table."""
    student.minMaxScale(-rng.uniform(2, 9, (8, 1))).matches_key("X_scaled")
    student.minMaxScale(features(rng, 4, 4)).matches_key("X_scaled")


@points(1)
def test_other_min_max_statistics(student, rng):
    """low and span on other inputs."""
    student.minMaxScale(features(rng, 9, 2)).matches_key("low", "span")


@points(2)
def test_mean_normalize_many_columns(student, rng):
    """X_scaled for many features of different scales."""
    student.meanNormalize(features(rng, 11, 5) * [100, 1, 0.01, 1, 1]).matches_key("X_scaled")


@points(1)
def test_mean_normalize_other_shapes(student, rng):
    """X_scaled for a single feature that is always negative, and for a square table."""
    student.meanNormalize(-rng.uniform(2, 9, (7, 1))).matches_key("X_scaled")
    student.meanNormalize(features(rng, 4, 4)).matches_key("X_scaled")


@points(1)
def test_other_mean_statistics(student, rng):
    """mu and span on other inputs."""
    student.meanNormalize(features(rng, 9, 2)).matches_key("mu", "span")


@points(2)
def test_high_powers(student, rng):
    """A high degree, with values of both signs."""
    student.polyFeatures(rng.uniform(0.5, 1.6, 10) * np.tile([1, -1], 5), 8).matches_key()


@points(1)
def test_as_many_powers_as_values(student, rng):
    """As many columns as rows."""
    student.polyFeatures(rng.uniform(0.3, 2.5, 4), 4).matches_key()


@points(1)
def test_first_power(student, rng):
    """The lowest degree, and a middling one."""
    student.polyFeatures(rng.uniform(-3, 3, 6), 1).matches_key()
    student.polyFeatures(rng.uniform(-3, 3, 6), 3).matches_key()


@points(2)
def test_r_squared_of_many_predictions(student, rng):
    """R2 of many predictions that are too high on average."""
    actual = rng.normal(20, 8, 31)
    student.rSquared(actual + rng.normal(2, 2, 31), actual).matches_key("R2")


@points(2)
def test_r_squared_of_other_bad_models(student, rng):
    """R2 of predictions that fall as the true values rise."""
    actual = rng.normal(0, 3, 9)
    student.rSquared(rng.normal(1, 0.5, 9) - 0.6 * actual, actual).matches_key("R2")


@points(2)
def test_other_sums_of_squares(student, rng):
    """SST, SSR and SSE on other inputs."""
    actual = rng.uniform(200, 500, 13)
    predicted = 0.7 * actual + rng.normal(60, 15, 13)
    student.rSquared(predicted, actual).matches_key("SST", "SSR", "SSE")


@points(1)
def test_other_training_rows(student, rng):
    """X_train of a larger table."""
    X, y, _ = problem(rng, 17, 4)
    student.trainTestSplit(X, y, rng.permutation(17), 11).matches_key("X_train")


@points(3)
def test_other_splits(student, rng):
    """All four parts, for other sizes."""
    for m, n, m_train in (13, 5, 9), (10, 2, 3):
        arguments = features(rng, m, n), rng.normal(0, 9, m), rng.permutation(m), m_train
        student.trainTestSplit(*arguments).matches_key()


@points(2)
def test_evaluate_many_features(student, rng):
    """The test RMS with many features."""
    student.evaluateModel(*two_sets(rng, 15, 6, 5), 0.08, 7).matches_key("test_rms")


@points(2)
def test_evaluate_on_two_test_rows(student, rng):
    """The test RMS on very few test rows."""
    student.evaluateModel(*two_sets(rng, 9, 2, 3), 0.15, 5).matches_key("test_rms")


@points(2)
def test_other_training_results(student, rng):
    """train_rms and theta on other inputs."""
    student.evaluateModel(*two_sets(rng, 8, 11, 2), 0.12, 6).matches_key("train_rms", "theta")
