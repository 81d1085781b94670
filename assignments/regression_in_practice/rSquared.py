import numpy as np


def rSquared(predicted: np.ndarray, actual: np.ndarray) -> tuple[float, float, float, float]:
    """Return the share of the variation in actual that the predictions explain, and its parts.

        SST = sum((actual - mean(actual))^2)       total
        SSR = sum((predicted - mean(actual))^2)    of the regression
        SSE = sum((actual - predicted)^2)          of the errors
        R2  = 1 - SSE / SST

    predicted  shape (m,): what a model says. It need not be a good model.
    actual     shape (m,): the true values. They are not all equal.

    Return the four numbers (R2, SST, SSR, SSE), and leave the arguments unchanged.

    Example: the mean is 3, so SST = 4 + 4, SSR = 1 + 9 and SSE = 1 + 1.

    >>> [float(part) for part in rSquared(np.array([2., 6.]), np.array([1., 5.]))]
    [0.75, 8.0, 10.0, 2.0]
    """
    # YOUR CODE HERE
    raise NotImplementedError
