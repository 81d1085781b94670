import numpy as np


def polyFeatures(x: np.ndarray, degree: int) -> np.ndarray:
    """Turn one feature into its powers: the columns x, x^2, ..., x^degree.

    x       shape (m,): one value for each example. It may hold integers.
    degree  the highest power, 1 or more.

    Return floats of shape (m, degree), with no column of ones, and leave x unchanged.

    Example:

    >>> polyFeatures(np.array([2., -3.]), 3).tolist()
    [[2.0, 4.0, 8.0], [-3.0, 9.0, -27.0]]
    """
    # YOUR CODE HERE
    raise NotImplementedError
