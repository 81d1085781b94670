"""A made-up hand-in, all right: SciPy, pandas and the first lab's functions, reused."""
import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyvander
from scipy.stats import zmap


def computeCost(X, y, theta):
    return ((X @ theta - y) ** 2).sum() / (2 * len(y))


def gradientDescent(X, y, theta, alpha, num_iters):
    history = []
    for _ in range(num_iters):
        theta -= alpha / len(y) * (X @ theta - y) @ X
        history.append(computeCost(X, y, theta))
    return theta, history


def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    theta, history, old = theta.copy(), [], computeCost(X, y, theta)
    while True:
        theta, (new,) = gradientDescent(X, y, theta, alpha, 1)
        history.append(new)
        if new > old or not np.isfinite(new):
            return theta, history, True
        if abs(old - new) < tolerance or new < target or len(history) == max_iters:
            return theta, history, False
        old = new


def findLearningRate(X, y, theta, alpha, num_iters):
    rates, costs = [0], []
    while True:
        costs.append(gradientDescent(X, y, theta.copy(), alpha, num_iters)[1][-1])
        if np.isnan(costs[-1]) or costs[-1] > computeCost(X, y, theta):
            return rates[-1], costs
        rates.append(alpha)
        alpha = round(alpha * 3, 10)


def stochasticDescent(X, y, theta, alpha, order):
    theta, losses = np.array(theta), np.array([])
    for row, value in zip(X[order], y[order]):
        losses = np.append(losses, computeCost(row[None], np.array([value]), theta))
        gradientDescent(row[None], np.array([value]), theta, alpha, 1)
    return theta, losses


def minMaxScale(X):
    summary = pd.DataFrame(X).describe()
    low, span = summary.loc["min"], summary.loc["max"] - summary.loc["min"]
    return (pd.DataFrame(X) - low) / span, low, span


def meanNormalize(X):
    table = pd.DataFrame(X)
    span = table.max() - table.min()
    return (table - table.mean()) / span, table.mean(), span


def polyFeatures(x, degree):
    return polyvander(x, degree)[:, 1:]


def rSquared(predicted, actual):
    sst = np.var(actual) * len(actual)
    ssr = np.linalg.norm(predicted - actual.mean()) ** 2
    sse = np.linalg.norm(actual - predicted) ** 2
    return np.array([1 - sse / sst, sst, ssr, sse])


def trainTestSplit(X, y, order, m_train):
    (a, b), (c, d) = np.split(X[order], [m_train]), np.split(y[order], [m_train])
    return a, c, b, d


def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    train, test = (np.insert(zmap(X, X_train), 0, 1, axis=1) for X in (X_train, X_test))
    theta, history = gradientDescent(train, y_train, np.zeros(train.shape[1]), alpha, num_iters)
    return (2 * computeCost(test, y_test, theta)) ** 0.5, (2 * history[-1]) ** 0.5, theta
