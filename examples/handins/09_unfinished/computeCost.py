# A made-up example hand-in: two functions done, two not started and one file left out.
import numpy as np


def computeCost(X, y, theta):
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))
