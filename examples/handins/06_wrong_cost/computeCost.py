# A made-up example hand-in: the cost lacks its half. Descent, which calls it, is right.
import numpy as np


def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2)
