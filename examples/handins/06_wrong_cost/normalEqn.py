# A made-up example hand-in: the cost lacks its half. Descent, which calls it, is right.
import numpy as np


def normalEqn(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y
