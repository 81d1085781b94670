# A made-up example hand-in: a syntax error in one file and an exception in another.
import numpy as np


def computeCost(X, y, theta):
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))
