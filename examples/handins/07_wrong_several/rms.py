# A made-up example hand-in: four functions, four common mistakes.
import numpy as np


def rms(predicted, actual):
    return np.mean(np.sqrt((predicted - actual) ** 2))
