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

FEATURES = np.array([[1.0, 30.0], [2.0, 10.0], [4.0, 60.0], [9.0, 20.0]])


def split(table):
    """X, with its column of ones, and y, which is the table's last column."""
    return np.column_stack([np.ones(len(table)), table[:, :-1]]), table[:, -1]


@points(3)
def test_cost_of_a_line(student):
    """The cost of theta = [2, 1] on 5 examples."""
    student.computeCost(X, Y, THETA).matches_key()


@points(3)
def test_cost_with_two_features(student):
    """The cost with two features, and so three parameters, on 4 examples and on 2."""
    student.computeCost(WIDE_X, WIDE_Y, WIDE_THETA).matches_key()
    student.computeCost(WIDE_X[:2], WIDE_Y[:2], WIDE_THETA).matches_key()


@points(1)
def test_cost_on_food_trucks(student, data):
    """On the food-truck data, the cost is 32.07 at theta = [0, 0] and 54.24 at [-1, 2]."""
    student.computeCost(*split(data["ex1data1"]), np.zeros(2)).matches_key()
    student.computeCost(*split(data["ex1data1"]), np.array([-1.0, 2.0])).matches_key()


@points(1)
def test_cost_on_heights(student, data):
    """The cost of theta = [0.5, 0.1] on the heights."""
    student.computeCost(*split(data["ex2"]), np.array([0.5, 0.1])).matches_key()


@points(1)
def test_cost_on_housing(student, data):
    """The cost on the housing data, with all 14 parameters at 0.01."""
    student.computeCost(*split(data["housing"]), np.full(14, 0.01)).matches_key()


@points(1)
def test_cost_contract(student):
    """computeCost returns one number, and leaves its arguments unchanged."""
    call = student.computeCost(X, Y, THETA)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(3)
def test_descent_three_steps(student):
    """Three steps from theta = [2, 1] on 5 examples."""
    student.gradientDescent(X, Y, THETA, 0.02, 3).matches_key("theta")


@points(3)
def test_descent_with_two_features(student):
    """Two steps with two features, and so three parameters."""
    student.gradientDescent(WIDE_X, WIDE_Y, WIDE_THETA, 0.1, 2).matches_key("theta")


@points(1)
def test_descent_form(student):
    """gradientDescent returns (theta, J_history), in that order."""
    student.gradientDescent(X, Y, THETA, 0.02, 3).has_documented_form()


@points(3)
def test_descent_history(student):
    """J_history holds the cost after each step."""
    student.gradientDescent(X, Y, THETA, 0.02, 3).matches_key("J_history")
    student.gradientDescent(WIDE_X, WIDE_Y, WIDE_THETA, 0.1, 2).matches_key("J_history")


@points(1)
def test_descent_keeps_its_arguments(student):
    """gradientDescent leaves the caller's X, y and theta unchanged."""
    student.gradientDescent(X, Y, THETA, 0.02, 3).keeps_its_arguments()


@points(1)
def test_descent_from_integers(student):
    """A starting theta of integer type is not cut back to whole numbers."""
    call = student.gradientDescent(X, Y, np.array([1, 3]), 0.03, 4)
    call.matches_key("theta", or_raises="Cannot cast ufunc")


@points(1)
def test_descent_on_food_trucks(student, data):
    """50 steps from zeros on the food-truck data, with alpha = 0.01."""
    student.gradientDescent(*split(data["ex1data1"]), np.zeros(2), 0.01, 50).matches_key("theta")


@points(1)
def test_descent_on_heights(student, data):
    """One step from zeros on the heights, with alpha = 0.07, gives [0.0745, 0.3800]."""
    student.gradientDescent(*split(data["ex2"]), np.zeros(2), 0.07, 1).matches_key("theta")


@points(1)
def test_descent_on_housing(student, data):
    """Five steps on the housing data, with each column divided by its largest value."""
    housing = data["housing"]
    X, y = split(housing / housing.max(axis=0))
    student.gradientDescent(X, y, np.zeros(14), 0.05, 5).matches_key("theta")


@points(2)
def test_normalize_two_columns(student):
    """X_norm for 4 examples of two features."""
    student.featureNormalize(FEATURES).matches_key("X_norm")


@points(2)
def test_normalize_three_columns(student):
    """X_norm for 5 examples of three features."""
    features = np.array([[2, -1, 100], [4, 0, 300], [4, 3, 200], [7, -6, 700], [8, 1, 400]])
    student.featureNormalize(features.astype(float)).matches_key("X_norm")


@points(1)
def test_normalize_contract(student):
    """featureNormalize returns (X_norm, mu, sigma), and leaves the caller's X unchanged."""
    call = student.featureNormalize(FEATURES)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_normalize_statistics(student):
    """mu and sigma are the mean and the deviation that scaled each column."""
    student.featureNormalize(FEATURES).matches_key("mu", "sigma")


@points(1)
def test_normalize_integers(student):
    """An X of integer type is not cut back to whole numbers."""
    student.featureNormalize(np.array([[3, 100], [5, 400], [10, 250]])).matches_key("X_norm")


@points(1)
def test_normalize_portland(student, data):
    """The sizes and bedrooms of the Portland houses."""
    student.featureNormalize(data["ex1data2"][:, :-1]).matches_key()


@points(1)
def test_normalize_housing(student, data):
    """The 13 features of every tenth row of the housing data."""
    student.featureNormalize(data["housing"][2::10, :-1]).matches_key()


@points(2)
def test_normal_equation_for_a_line(student):
    """The best line through 5 examples."""
    student.normalEqn(X, Y).matches_key()


@points(2)
def test_normal_equation_with_two_features(student):
    """The best theta for two features, from 4 examples and from 3."""
    student.normalEqn(WIDE_X, WIDE_Y).matches_key()
    student.normalEqn(WIDE_X[:3], WIDE_Y[:3]).matches_key()


@points(1)
def test_normal_equation_on_portland(student, data):
    """On the Portland houses, theta is [89597.91, 139.21, -8738.02]."""
    student.normalEqn(*split(data["ex1data2"])).matches_key()


@points(1)
def test_normal_equation_on_heights_and_housing(student, data):
    """The best theta for the heights, and all 14 parameters for the housing data."""
    student.normalEqn(*split(data["ex2"])).matches_key()
    student.normalEqn(*split(data["housing"])).matches_key()


@points(1)
def test_normal_equation_contract(student):
    """normalEqn returns theta alone, and leaves its arguments unchanged."""
    call = student.normalEqn(X, Y)
    call.has_documented_form()
    call.keeps_its_arguments()


@points(2)
def test_rms_of_three_errors(student):
    """The RMS of 3 predictions, whose errors are 2, -1 and 4."""
    student.rms(np.array([5.0, 3.0, 10.0]), np.array([3.0, 4.0, 6.0])).matches_key()


@points(2)
def test_rms_of_small_errors(student):
    """The RMS of 5 predictions, whose errors are all under 1."""
    student.rms(np.array([3.25, 3.5, 8.0, 8.25, 12.5]), Y).matches_key()


@points(1)
def test_rms_on_food_trucks_and_heights(student, data):
    """The RMS of a rough line on the food-truck data, and of one on the heights."""
    population, profit = data["ex1data1"].T
    student.rms(population - 2, profit).matches_key()
    age, height = data["ex2"].T
    student.rms(0.7 + 0.08 * age, height).matches_key()


@points(1)
def test_rms_on_housing(student, data):
    """The RMS of predicting a home's price as 4 times its number of rooms."""
    housing = data["housing"]
    student.rms(4 * housing[:, 5], housing[:, -1]).matches_key()


@points(1)
def test_rms_contract(student):
    """rms returns one number, and leaves its arguments unchanged."""
    call = student.rms(np.array([5.0, 3.0, 10.0]), np.array([3.0, 4.0, 6.0]))
    call.has_documented_form()
    call.keeps_its_arguments()
