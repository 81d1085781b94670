"""A made-up hand-in, all right: every vector is a column, as in Octave."""
import numpy as np


def J(X, y, theta):
    e = X.dot(theta) - y
    return e.T.dot(e)[0, 0] / (2 * y.shape[0])


def descend(X, y, theta, alpha, steps):
    for _ in range(steps):
        theta = theta - alpha * np.mean((X.dot(theta) - y) * X, axis=0).reshape(-1, 1)
    return theta


def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    history = np.zeros((max_iters, 1))
    for k in range(max_iters):
        before = J(X, y, theta)
        theta = descend(X, y, theta, alpha, 1)
        history[k] = J(X, y, theta)
        if before - history[k, 0] <= tolerance or history[k, 0] <= target:
            break
    return theta, history[: k + 1], history[k] > before


def findLearningRate(X, y, theta, alpha, num_iters):
    costs = []
    while not costs or costs[-1] < J(X, y, theta):
        costs.append(J(X, y, descend(X, y, theta, alpha, num_iters)))
        alpha *= 3
    return alpha / 9 if len(costs) > 1 else 0, np.array(costs).reshape(-1, 1)


def stochasticDescent(X, y, theta, alpha, order):
    losses = []
    for i in order:
        losses.append(J(X[[i], :], y[[i], :], theta))
        theta = descend(X[[i], :], y[[i], :], theta, alpha, 1)
    return theta, losses


def minMaxScale(X):
    low, high = X.min(0, keepdims=True), X.max(0, keepdims=True)
    return 1 - (high - X) / (high - low), low, high - low


def meanNormalize(X):
    mu, span = X.mean(0, keepdims=True), np.ptp(X, 0, keepdims=True)
    return X / span - mu / span, mu, span


def polyFeatures(x, degree):
    return np.hstack([(1.0 * x) ** p for p in range(1, degree + 1)])


def rSquared(predicted, actual):
    t, r, e = actual - actual.mean(), predicted - actual.mean(), actual - predicted
    return 1 - (e.T @ e)[0, 0] / (t.T @ t)[0, 0], t.T @ t, r.T @ r, e.T @ e


def trainTestSplit(X, y, order, m_train):
    table = np.hstack([X, y])[order]
    return table[:m_train, :-1], table[:m_train, -1:], table[m_train:, :-1], table[m_train:, -1:]


def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    mu, sigma = X_train.mean(0), X_train.std(0)
    A = np.c_[np.ones(len(X_train)), (X_train - mu) / sigma]
    B = np.c_[np.ones(len(X_test)), (X_test - mu) / sigma]
    theta = descend(A, y_train, np.zeros((A.shape[1], 1)), alpha, num_iters)
    return np.sqrt(2 * J(B, y_test, theta)), np.sqrt(2 * J(A, y_train, theta)), theta
