import numpy as np


def rms(predicted: np.ndarray, actual: np.ndarray) -> float:
    """Return the root mean square error of some predictions.

        RMS = sqrt(sum((predicted - actual)^2) / m)

    predicted  shape (m,): what the model says.
    actual     shape (m,): the true values.

    Return one number, in the units of the values, and leave the arguments unchanged.

    Example: the errors are 1 and -7, so RMS = sqrt((1 + 49) / 2).

    >>> float(rms(np.array([3., 2.]), np.array([2., 9.])))
    5.0
    """
    ### BEGIN SOLUTION
    errors = predicted - actual
    return float(np.sqrt(np.mean(errors**2)))
    ### END SOLUTION
