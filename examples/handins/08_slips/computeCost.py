# A made-up example hand-in: the mathematics is right, and two functions return too little.
import numpy as np


def computeCost(X, y, theta):
    errors = X @ theta - y
    return errors @ errors / (2 * len(y))
