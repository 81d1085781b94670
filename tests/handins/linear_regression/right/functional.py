import functools
import itertools

import numpy as np
from absent_compiler import jit


def logged(function):
    def wrapper(*arguments):
        print("calling", function.__name__)
        return function(*arguments)

    return wrapper


def power_mean(a, b, power):
    return np.mean(np.abs(a - b) ** power) ** (1 / power)


computeCost = lambda X, y, theta: power_mean(X @ theta, y, 2) ** 2 / 2


@logged
def gradientDescent(X, y, theta, alpha, num_iters):
    def step(t, _):
        return t - alpha * X.T @ (X @ t - y) / len(y)

    path = list(itertools.accumulate(range(num_iters), step, initial=theta))
    return path[-1], tuple(computeCost(X, y, t) for t in path[1:])


@jit(nopython=True)
def featureNormalize(X):
    return np.apply_along_axis(lambda c: (c - c.mean()) / c.std(), 0, X), X.mean(0), X.std(0)


def least_squares(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]


normalEqn = least_squares
rms = functools.partial(power_mean, power=2)
