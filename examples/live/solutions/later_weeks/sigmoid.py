import numpy as np


def sigmoid(z):
    """Return 1 / (1 + e^-z), for a number or for each entry of an array."""
    ### BEGIN SOLUTION
    return 1 / (1 + np.exp(-np.asarray(z)))
    ### END SOLUTION
