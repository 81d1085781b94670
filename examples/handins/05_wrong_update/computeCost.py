# A made-up example hand-in: descent updates the components one after another.
import numpy as np


def computeCost(X, y, theta):
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))
