"""The public checks. Run them with `autograder check`, or with `pytest`.

Each check says what your function is given. The right answers are in key.json. Editing either
file changes no grade, since your instructor grades with their own copy.
"""

import numpy as np
import pytest

points = pytest.mark.points

# Small enough to work by hand.
X = np.array([[1.0, 1.0], [1.0, 2.0], [1.0, 3.0], [1.0, 4.0], [1.0, 6.0]])
Y = np.array([3.0, 4.0, 8.0, 9.0, 12.0])
THETA = np.array([2.0, 1.0])

WIDE_X = np.array([[1.0, 2.0, 1.0], [1.0, 0.0, 3.0], [1.0, 1.0, -1.0], [1.0, 4.0, 2.0]])
WIDE_Y = np.array([7.0, 1.0, 2.0, 10.0])
WIDE_THETA = np.array([-1.0, 3.0, 2.0])
# From this theta, alpha = 0.3 takes J through 11.5, 3.07, 2.23, 2.64 and 3.61.
FALLS_THEN_RISES = np.array([-2.0, 1.0, 3.0])

FEATURES = np.array([[1.0, 30.0], [2.0, 10.0], [4.0, 60.0], [9.0, 20.0]])
WIDE_FEATURES = np.array([[2.0, -1, 100], [4, 0, 300], [4, 3, 200], [7, -6, 700], [8, 1, 400]])
WHOLE_FEATURES = np.array([[3, 100], [5, 400], [10, 130]])
NEW_FEATURES, NEW_Y = np.array([[3.0, 50.0], [12.0, 15.0], [6.0, 5.0]]), np.array([4.0, 13.0, 6.0])

PREDICTED = np.array([4.0, 5.0, 7.0, 11.0, 12.0])
# Row i is [i, 10 i, 100 i], and its y is i + 0.5, so you can see where each one went.
ROWS, ROW_Y = np.outer(np.arange(6.0), [1, 10, 100]), np.arange(6) + 0.5


@points(2)
def test_stop_when_the_fall_is_small(student):
    """Descent stops at the first step that lowers J by the tolerance, 0.1, or less."""
    student.descendUntil(X, Y, THETA, 0.02, 0.1, 0.0, 30).matches_key("theta")


@points(1)
def test_stop_at_the_target(student):
    """Descent stops once J is at or below the target, 1. There are two features."""
    student.descendUntil(WIDE_X, WIDE_Y, WIDE_THETA, 0.03, 0.001, 1.0, 30).matches_key("theta")


@points(1)
def test_stop_at_the_limit(student):
    """Descent stops after max_iters = 3 steps, though J is still falling."""
    student.descendUntil(X, Y, THETA, 0.01, 0.05, 0.0, 3).matches_key("theta")


@points(1)
def test_stop_when_the_cost_rises(student):
    """With alpha = 0.3, J falls for two steps and then rises. Descent stops there."""
    student.descendUntil(WIDE_X, WIDE_Y, FALLS_THEN_RISES, 0.3, 0.001, 0.0, 12).matches_key()


@points(1)
def test_stop_after_one_step(student):
    """The first step is compared with the starting cost: it may raise J, or hardly lower it."""
    student.descendUntil(X, Y, THETA, 0.2, 0.001, 0.0, 6).matches_key()
    student.descendUntil(X, Y, THETA, 0.001, 0.5, 0.0, 6).matches_key()


@points(1)
def test_stopping_history(student):
    """J_history holds one cost for each step taken, and diverged is False if J never rose."""
    student.descendUntil(X, Y, THETA, 0.02, 0.1, 0.0, 30).matches_key("J_history", "diverged")
    student.descendUntil(X, Y, THETA, 0.01, 0.05, 0.0, 3).matches_key("J_history", "diverged")


@points(1)
def test_stopping_contract(student):
    """descendUntil returns (theta, J_history, diverged), and leaves its arguments unchanged."""
    call = student.descendUntil(X, Y, THETA, 0.02, 0.1, 0.0, 30)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(1)
def test_search_with_two_features(student):
    """The rate that trials of 3 steps find, from alpha = 0.02. There are two features."""
    student.findLearningRate(WIDE_X, WIDE_Y, WIDE_THETA, 0.02, 3).matches_key("rate")


@points(2)
def test_search_compares_with_the_start(student):
    """A trial passes if it ends below the starting cost, whatever came before its last step."""
    student.findLearningRate(X, Y, THETA, 0.004, 2).matches_key("rate")
    student.findLearningRate(X, Y, THETA, 0.045, 3).matches_key("rate")
    student.findLearningRate(WIDE_X, WIDE_Y, FALLS_THEN_RISES, 0.1, 4).matches_key("rate")


@points(1)
def test_search_that_fails_at_once(student):
    """If the first trial fails, the rate is 0, and costs holds that trial's cost."""
    student.findLearningRate(X, Y, THETA, 0.2, 2).matches_key()


@points(1)
def test_search_costs(student):
    """costs holds J at the end of every trial, the failed one included."""
    student.findLearningRate(X, Y, THETA, 0.004, 2).matches_key("costs")
    student.findLearningRate(WIDE_X, WIDE_Y, WIDE_THETA, 0.02, 3).matches_key("costs")


@points(1)
def test_search_contract(student):
    """findLearningRate returns (rate, costs), and leaves its arguments unchanged."""
    call = student.findLearningRate(X, Y, THETA, 0.004, 2)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_stochastic_three_steps(student):
    """Three steps from theta = [2, 1], on rows 3, 0 and 4."""
    student.stochasticDescent(X, Y, THETA, 0.02, np.array([3, 0, 4])).matches_key("theta")


@points(2)
def test_stochastic_one_epoch(student):
    """One step for each of 4 rows, with two features."""
    order = np.array([2, 0, 3, 1])
    student.stochasticDescent(WIDE_X, WIDE_Y, WIDE_THETA, 0.1, order).matches_key("theta")


@points(1)
def test_stochastic_repeated_rows(student):
    """More steps than rows, so that some rows come again."""
    order = np.array([4, 2, 2, 0, 3, 1, 4])
    student.stochasticDescent(X, Y, np.array([-1.0, 0.5]), 0.01, order).matches_key("theta")


@points(2)
def test_stochastic_losses(student):
    """losses holds half the squared error of each step's example, from before that step."""
    student.stochasticDescent(X, Y, THETA, 0.02, np.array([3, 0, 4])).matches_key("losses")


@points(1)
def test_stochastic_contract(student):
    """stochasticDescent returns (theta, losses), and leaves its arguments unchanged."""
    call = student.stochasticDescent(X, Y, THETA, 0.02, np.array([3, 0, 4]))
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_min_max(student):
    """X_scaled for two features, and for three."""
    student.minMaxScale(FEATURES).matches_key("X_scaled")
    student.minMaxScale(WIDE_FEATURES).matches_key("X_scaled")


@points(0.5)
def test_min_max_of_integers(student):
    """An X of integer type is not cut back to whole numbers."""
    student.minMaxScale(WHOLE_FEATURES).matches_key("X_scaled")


@points(1)
def test_min_max_statistics(student):
    """low and span are each column's smallest value and its range."""
    student.minMaxScale(FEATURES).matches_key("low", "span")


@points(0.5)
def test_min_max_contract(student):
    """minMaxScale returns (X_scaled, low, span), and leaves the caller's X unchanged."""
    call = student.minMaxScale(FEATURES)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_mean_normalize(student):
    """X_scaled for two features, and for three."""
    student.meanNormalize(FEATURES).matches_key("X_scaled")
    student.meanNormalize(WIDE_FEATURES).matches_key("X_scaled")


@points(0.5)
def test_mean_normalize_integers(student):
    """An X of integer type is not cut back to whole numbers."""
    student.meanNormalize(WHOLE_FEATURES).matches_key("X_scaled")


@points(1)
def test_mean_normalize_statistics(student):
    """mu and span are each column's mean and its range."""
    student.meanNormalize(FEATURES).matches_key("mu", "span")


@points(0.5)
def test_mean_normalize_contract(student):
    """meanNormalize returns (X_scaled, mu, span), and leaves the caller's X unchanged."""
    call = student.meanNormalize(FEATURES)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_powers(student):
    """The powers of 4 values up to the third, and of 3 values up to the fifth."""
    student.polyFeatures(np.array([2.0, -1.0, 0.5, 3.0]), 3).matches_key()
    student.polyFeatures(np.array([1.5, -2.0, 1.0]), 5).matches_key()


@points(1)
def test_powers_up_to_the_square(student):
    """With degree = 2 there are two columns."""
    student.polyFeatures(Y, 2).matches_key()


@points(0.5)
def test_powers_of_integers(student):
    """The sixth power of the integer 2500 is too large for NumPy's integers, but not for floats."""
    student.polyFeatures(np.array([1800, 2100, 2500]), 6).matches_key()


@points(0.5)
def test_powers_contract(student):
    """polyFeatures returns one table, and leaves the caller's x unchanged."""
    call = student.polyFeatures(Y, 2)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_r_squared_of_a_rough_model(student):
    """R2 of 5 predictions, whose errors are 1, 1, -1, 2 and 0."""
    student.rSquared(PREDICTED, Y).matches_key("R2")


@points(1)
def test_r_squared_of_a_bad_model(student):
    """R2 is negative for predictions that are worse than the mean."""
    student.rSquared(np.array([2.0, 6.0, 5.0, 3.0]), WIDE_Y).matches_key("R2")


@points(0.5)
def test_r_squared_on_housing(student, data):
    """R2 of predicting a home's price as 4 times its number of rooms."""
    housing = data["housing"][::5]
    student.rSquared(4 * housing[:, 5], housing[:, -1]).matches_key("R2")


@points(2)
def test_sums_of_squares(student):
    """SST, SSR and SSE, for a model that is not the optimum."""
    student.rSquared(PREDICTED, Y).matches_key("SST", "SSR", "SSE")


@points(0.5)
def test_r_squared_contract(student):
    """rSquared returns (R2, SST, SSR, SSE), and leaves its arguments unchanged."""
    call = student.rSquared(PREDICTED, Y)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(1)
def test_split_training_rows(student):
    """X_train is rows 3, 0, 5 and 4, in that order."""
    student.trainTestSplit(ROWS, ROW_Y, np.array([3, 0, 5, 4, 2, 1]), 4).matches_key("X_train")


@points(1.5)
def test_split_all_parts(student):
    """The other rows are for tests, and each y stays with its row."""
    student.trainTestSplit(ROWS, ROW_Y, np.array([3, 0, 5, 4, 2, 1]), 4).matches_key()


@points(1)
def test_split_other_sizes(student):
    """A split with a single test row, and one with fewer training rows than test rows."""
    student.trainTestSplit(ROWS, ROW_Y, np.array([2, 3, 1, 5, 0, 4]), 5).matches_key()
    student.trainTestSplit(ROWS, ROW_Y, np.array([4, 2, 5, 0, 1, 3]), 2).matches_key()


@points(0.5)
def test_split_contract(student):
    """trainTestSplit returns (X_train, y_train, X_test, y_test), and changes no argument."""
    call = student.trainTestSplit(ROWS, ROW_Y, np.array([3, 0, 5, 4, 2, 1]), 4)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_evaluate_two_features(student):
    """The test RMS after 3 steps, with 4 training rows and 3 test rows."""
    student.evaluateModel(FEATURES, WIDE_Y, NEW_FEATURES, NEW_Y, 0.3, 3).matches_key("test_rms")


@points(1)
def test_evaluate_one_feature(student):
    """The test RMS after 4 steps, with a single feature."""
    x_test, y_test = np.array([[3.0], [12.0], [6.0]]), np.array([8.0, 20.0, 9.0])
    student.evaluateModel(X[:, 1:], Y, x_test, y_test, 0.4, 4).matches_key("test_rms")


@points(1)
def test_evaluate_on_housing(student, data):
    """Five steps on 34 of the housing districts, tested on 17 others."""
    train, test = data["housing"][7::15], data["housing"][3::30]
    sets = train[:, :-1], train[:, -1], test[:, :-1], test[:, -1]
    student.evaluateModel(*sets, 0.05, 5).matches_key("test_rms")


@points(1)
def test_evaluate_training_results(student):
    """train_rms, and theta with its intercept first."""
    call = student.evaluateModel(FEATURES, WIDE_Y, NEW_FEATURES, NEW_Y, 0.3, 3)
    call.matches_key("train_rms", "theta")


@points(1)
def test_evaluate_contract(student):
    """evaluateModel returns (test_rms, train_rms, theta), and leaves its arguments unchanged."""
    call = student.evaluateModel(FEATURES, WIDE_Y, NEW_FEATURES, NEW_Y, 0.3, 3)
    call.has_documented_form()
    call.keeps_its_arguments()
