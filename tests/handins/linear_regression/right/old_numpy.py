import math

import numpy as np
from numpy import *


def computeCost(X, y, theta):
    r = np.mat(X) * np.mat(theta).T - np.mat(y).T
    return float(r.T * r) / (2 * len(y))


def gradientDescent(X, y, theta, alpha, num_iters):
    theta = theta.astype(np.float)
    J = np.zeros(num_iters)
    for i in range(num_iters):
        theta -= alpha * X.T.dot(X.dot(theta) - y) / len(y)
        J[i] = np.array([computeCost(X, y, theta)])
    return theta, J


def featureNormalize(X):
    X = np.asfarray(X)
    return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)


def normalEqn(X, y):
    return mat(X).I * mat(y).T


def rms(predicted, actual):
    d = (predicted - actual).reshape(-1, 1)
    return math.sqrt(d.T @ d / len(d))
