# A made-up example hand-in: the mathematics is right, and two functions return too little.
import numpy as np


def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2))
