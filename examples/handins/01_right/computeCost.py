# A made-up example hand-in: right, in the documented shapes.
import numpy as np


def computeCost(X, y, theta):
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))
