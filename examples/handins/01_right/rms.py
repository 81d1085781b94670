# A made-up example hand-in: right, in the documented shapes.
import numpy as np


def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))
