"""A made-up hand-in, all right: np.matrix, with theta as a row."""
import numpy as np


def computeCost(X, y, theta):
    return np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))


def step(X, y, theta, alpha):
    return theta - alpha / len(X) * (X * theta.T - y).T * X


def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    costs = [computeCost(X, y, theta)]
    for _ in range(max_iters):
        theta = step(X, y, theta, alpha)
        costs.append(computeCost(X, y, theta))
        if costs[-1] <= target or costs[-2] - costs[-1] <= tolerance:
            break
    return theta, costs[1:], costs[-1] > costs[-2]


def findLearningRate(X, y, theta, alpha, num_iters):
    trial = theta
    for _ in range(num_iters):
        trial = step(X, y, trial, alpha)
    cost = computeCost(X, y, trial)
    if not cost < computeCost(X, y, theta):
        return 0, [cost]
    rate, costs = findLearningRate(X, y, theta, 3 * alpha, num_iters)
    return max(rate, alpha), [cost] + costs


def stochasticDescent(X, y, theta, alpha, order):
    losses = np.zeros(len(order))
    for k in range(len(order)):
        losses[k] = computeCost(X[order[k]], y[order[k]], theta)
        theta = step(X[order[k]], y[order[k]], theta, alpha)
    return theta, losses


def minMaxScale(X):
    X = np.matrix(X)
    return (X - X.min(0)) / (X.max(0) - X.min(0)), X.min(0), X.max(0) - X.min(0)


def meanNormalize(X):
    X = np.matrix(X)
    return (X - X.mean(0)) / (X.max(0) - X.min(0)), X.mean(0), X.max(0) - X.min(0)


def polyFeatures(x, degree):
    return np.power(np.matrix(x, dtype=float).T, np.arange(1, degree + 1))


def rSquared(predicted, actual):
    t, r, e = actual - actual.mean(), predicted - actual.mean(), actual - predicted
    return 1 - (e.T * e) / (t.T * t), t.T * t, r.T * r, e.T * e


def trainTestSplit(X, y, order, m_train):
    X, y = X[order, :], y[order, :]
    return X[:m_train], y[:m_train], X[m_train:], y[m_train:]


def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    A = np.insert((X_train - X_train.mean(0)) / X_train.std(0), 0, 1, axis=1)
    B = np.insert((X_test - X_train.mean(0)) / X_train.std(0), 0, 1, axis=1)
    theta = np.matrix(np.zeros(A.shape[1]))
    for _ in range(num_iters):
        theta = step(A, y_train, theta, alpha)
    return (2 * computeCost(B, y_test, theta)) ** 0.5, (2 * computeCost(A, y_train, theta)) ** 0.5, theta
