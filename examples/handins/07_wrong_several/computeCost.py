# A made-up example hand-in: four functions, four common mistakes.
import numpy as np


def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2)
