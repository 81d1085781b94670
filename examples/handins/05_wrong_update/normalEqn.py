# A made-up example hand-in: descent updates the components one after another.
import numpy as np


def normalEqn(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y
