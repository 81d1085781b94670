import numpy as np
from sigmoid import sigmoid


def logisticCost(X, y, theta):
    """Return the mean of -y log(h) - (1 - y) log(1 - h), where h = sigmoid(X theta)."""
    ### BEGIN SOLUTION
    h = sigmoid(X @ theta)
    return float(np.mean(-y * np.log(h) - (1 - y) * np.log(1 - h)))
    ### END SOLUTION
