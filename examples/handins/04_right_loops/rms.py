# A made-up example hand-in: right, with a loop for every sum.
import numpy as np


def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))
