# A made-up example hand-in: a syntax error in one file and an exception in another.
import numpy as np


def rms(predicted, actual):
    squares = (predicted - actual) ** 2
    return np.sqrt(np.sum(squares) / count)
