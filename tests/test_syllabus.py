"""The reference solutions reproduce the published numbers, and agree with scikit-learn."""

import doctest
import importlib

import numpy as np
import pytest
from numpy.testing import assert_allclose
from references import COURSE, DATA, importable, problem, reference, with_ones
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import StandardScaler

ours = reference("linear_regression")
DATASETS = ["ex1data1", "ex1data2", "ex2", "housing"]


def assert_prints_as(values, published):
    """Each value rounds to its published figure, at that figure's number of decimals."""
    figures = published.split()
    pairs = zip(np.atleast_1d(values), figures, strict=True)
    assert [f"{value:.{len(figure.split('.')[1])}f}" for value, figure in pairs] == figures


def descend(name, alpha, steps):
    return ours.gradientDescent(*problem(name), np.zeros(2), alpha, steps)


@pytest.mark.parametrize(("theta", "cost"), [([0, 0], "32.072734"), ([-1, 2], "54.242455")])
def test_food_truck_cost(theta, cost):
    assert_prints_as(ours.computeCost(*problem("ex1data1"), np.array(theta)), cost)


@pytest.mark.parametrize(
    ("name", "alpha", "steps", "theta"),
    [
        ("ex1data1", 0.01, 1500, "-3.630291 1.166362"),
        ("ex1data1", 0.01, 1000, "-3.241402 1.127294"),
        ("ex2", 0.07, 1, "0.074528 0.380022"),
        ("ex2", 0.07, 1500, "0.750150 0.063883"),
        ("ex2", 0.05, 1500, "0.749880 0.063933"),
    ],
)
def test_descent(name, alpha, steps, theta):
    assert_prints_as(descend(name, alpha, steps)[0], theta)


def test_food_truck_cost_after_1000_steps():
    assert_prints_as(descend("ex1data1", 0.01, 1000)[1][-1], "4.515956")


def test_predicted_profits():
    theta, _ = descend("ex1data1", 0.01, 1500)
    assert_prints_as(with_ones([3.5, 7]) @ theta * 10_000, "4519.77 45342.45")


def test_predicted_heights():
    theta, _ = descend("ex2", 0.07, 1500)
    assert_prints_as(with_ones([3.5, 7]) @ theta, "0.973742 1.197334")


def test_food_truck_optimum():
    assert_prints_as(ours.normalEqn(*problem("ex1data1")), "-3.895781 1.193034")


def test_house_prices_by_the_normal_equation():
    theta = ours.normalEqn(*problem("ex1data2"))
    assert_prints_as(theta, "89597.91 139.2107 -8738.02")
    assert_prints_as(theta @ [1, 1650, 3], "293081.46")


def test_house_cost_with_every_column_scaled():
    table = DATA["ex1data2"]
    scaled = ours.featureNormalize(table)[0] * np.sqrt(46 / 47)  # published with ddof=1
    X, y = with_ones(scaled[:, :2]), scaled[:, 2]
    assert_prints_as(ours.gradientDescent(X, y, np.zeros(3), 0.01, 1000)[1][-1], "0.130703")


def test_housing_optimum():
    X, y = problem("housing")
    assert_prints_as(ours.rms(X @ ours.normalEqn(X, y), y), "4.6792")


@pytest.mark.slow
def test_housing_errors_over_2000_shuffles():
    table, random, errors = DATA["housing"], np.random.default_rng(0), []
    for _ in range(2000):
        rows = random.permutation(table)
        _, mu, sigma = ours.featureNormalize(rows[:400, :-1])
        X, y = with_ones((rows[:, :-1] - mu) / sigma), rows[:, -1]
        predicted = X @ ours.gradientDescent(X[:400], y[:400], np.zeros(14), 0.05, 100)[0]
        errors.append([ours.rms(predicted[:400], y[:400]), ours.rms(predicted[400:], y[400:])])
    training, test = np.percentile(errors, [0.5, 99.5], axis=0).T
    # The ends of a sampled range move a little from one set of shuffles to another.
    assert_allclose(training, [4.21, 5.04], atol=0.04)
    assert_allclose(test, [3.47, 6.78], atol=0.12)


@pytest.mark.parametrize(
    ("x", "y", "theta"),
    [
        (range(6), [5, 25, 50, 78, 88, 110], "6.333333 21.200000"),
        ([123, 150, 87, 102], [250, 320, 160, 220], "-40.040161 2.402945"),
    ],
)
def test_small_examples(x, y, theta):
    assert_prints_as(ours.normalEqn(with_ones(x), np.array(y)), theta)


@pytest.mark.parametrize("name", DATASETS)
def test_fit_cost_and_error_agree_with_scikit_learn(name):
    X, y = problem(name)
    model = LinearRegression().fit(X[:, 1:], y)
    theta = ours.normalEqn(X, y)
    squared_error = mean_squared_error(y, model.predict(X[:, 1:]))
    assert_allclose(theta, [model.intercept_, *model.coef_], rtol=1e-7)
    assert_allclose(ours.computeCost(X, y, theta), squared_error / 2)
    assert_allclose(ours.rms(X @ theta, y), np.sqrt(squared_error))


@pytest.mark.parametrize("name", DATASETS)
def test_scaling_and_long_descent_agree_with_scikit_learn(name):
    features, y = DATA[name][:, :-1], DATA[name][:, -1]
    scaler = StandardScaler().fit(features)
    scaled, mu, sigma = ours.featureNormalize(features)
    assert_allclose(scaled, scaler.transform(features), atol=1e-12)
    assert_allclose([mu, sigma], [scaler.mean_, scaler.scale_])
    model, X = LinearRegression().fit(scaled, y), with_ones(scaled)
    theta, _ = ours.gradientDescent(X, y, np.zeros(X.shape[1]), 0.3, 2000)
    assert_allclose(theta, [model.intercept_, *model.coef_], rtol=1e-6)


@pytest.mark.parametrize("assignment", COURSE.names)
def test_the_example_in_every_docstring_is_true(assignment):
    with importable(assignment) as names:
        for name in names:
            failed, attempted = doctest.testmod(importlib.import_module(name), verbose=False)
            assert attempted and not failed, name
