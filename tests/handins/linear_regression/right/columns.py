import numpy as np
from numpy.linalg import inv


def computeCost(X, y, theta):
    m = X.shape[0]
    e = X.dot(theta)[:, 0] - y[:, 0]
    return e.dot(e) / (2 * m)


def gradientDescent(X, y, theta, alpha, num_iters):
    m = X.shape[0]
    J = np.zeros((num_iters, 1))
    for k in range(num_iters):
        e = X.dot(theta) - y
        slope = (e * X).sum(axis=0).reshape(-1, 1)
        theta = theta - alpha / m * slope
        J[k, 0] = computeCost(X, y, theta)
    return theta, J


def featureNormalize(X):
    mu = np.mean(X, axis=0, keepdims=True)
    sigma = np.std(X, axis=0, ddof=1, keepdims=True)
    Z = (X - mu) / sigma
    return Z, mu, sigma


def normalEqn(X, y):
    return inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])


def rms(predicted, actual):
    d = predicted[:, 0] - actual[:, 0]
    return np.sqrt(d.dot(d) / d.size)
