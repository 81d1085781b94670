# A made-up example hand-in: right, with a loop for every sum.
import numpy as np


def computeCost(X, y, theta):
    total = 0
    for i in range(len(y)):
        total += (np.dot(X[i], theta) - y[i]) ** 2
    return total / (2 * len(y))
