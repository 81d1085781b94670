# A made-up example hand-in: right, with a loop for every sum.
import numpy as np


def normalEqn(X, y):
    return np.linalg.lstsq(X, y, rcond=None)[0]
