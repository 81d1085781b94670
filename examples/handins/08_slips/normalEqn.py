# A made-up example hand-in: the mathematics is right, and two functions return too little.
import numpy as np


def normalEqn(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y
