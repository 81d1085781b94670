# A made-up example hand-in: the cost lacks its half. Descent, which calls it, is right.
import numpy as np


def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))
