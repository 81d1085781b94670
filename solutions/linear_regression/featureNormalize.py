import numpy as np


def featureNormalize(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scale each column of X to mean 0 and standard deviation 1.

        X_norm = (X - mu) / sigma

    X  shape (m, n): one example a row, with no column of ones. It may hold integers.

    Return (X_norm, mu, sigma), and leave X unchanged.

    X_norm  shape (m, n): the scaled features.
    mu      shape (n,): the mean of each column.
    sigma   shape (n,): the standard deviation of each column. Dividing by m (ddof=0) and
            by m - 1 (ddof=1) are both right. Return the one that you scaled with.

    Example, with ddof=0:

    >>> X_norm, mu, sigma = featureNormalize(np.array([[1., 10.], [3., 30.]]))
    >>> X_norm.tolist(), mu.tolist(), sigma.tolist()
    ([[-1.0, -1.0], [1.0, 1.0]], [2.0, 20.0], [1.0, 10.0])
    """
    ### BEGIN SOLUTION
    # axis=0 runs down the rows, and so gives one number for each column.
    mu = X.mean(axis=0)
    sigma = X.std(axis=0)
    return (X - mu) / sigma, mu, sigma
    ### END SOLUTION
