# A made-up example hand-in: descent updates the components one after another.
import numpy as np


def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))
