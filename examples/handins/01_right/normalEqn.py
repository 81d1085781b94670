# A made-up example hand-in: right, in the documented shapes.
import numpy as np


def normalEqn(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y
