import numpy as np


def computeCostMulti(X, y, theta):
    return sum((X @ theta - y[:, np.newaxis]) ** 2) / (2 * y.size)


def gradientDescentMulti(X, y, theta, alpha, num_iters):
    history = []
    for _ in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y[:, np.newaxis]) / y.size
        history.append(computeCostMulti(X, y, theta))
    return theta, np.array(history)


def normalizeFeatures(X):
    pairs = [(column.mean(), column.std()) for column in X.T]
    mu, sigma = zip(*pairs)
    return (X - mu) / sigma, mu, sigma


def normalEquations(X, y):
    q, r = np.linalg.qr(X)
    return np.linalg.solve(r, q.T @ y)


def rmse(predicted, actual):
    return np.average((predicted.ravel() - actual) ** 2) ** 0.5
