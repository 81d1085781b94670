# A made-up example hand-in: four functions, four common mistakes.
import numpy as np


def normalEqn(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y
