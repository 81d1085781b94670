# A made-up example hand-in: a syntax error in one file and an exception in another.
import numpy as np


def normalEqn(X, y):
    return np.linalg.inv(X.T @ X @ X.T @ y
