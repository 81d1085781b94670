import numpy as np


def meanNormalize(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scale each column of X to mean 0 and range 1.

        X_scaled = (X - mu) / span

    X  shape (m, n): one example a row. No column is constant. It may hold integers.

    Return (X_scaled, mu, span), and leave X unchanged.

    X_scaled  shape (m, n): the scaled features.
    mu        shape (n,): the mean of each column.
    span      shape (n,): the range of each column: its largest value minus its smallest.

    Example:

    >>> X_scaled, mu, span = meanNormalize(np.array([[1., 30.], [1., 10.], [4., 20.]]))
    >>> X_scaled.round(2).tolist(), mu.tolist(), span.tolist()
    ([[-0.33, 0.5], [-0.33, -0.5], [0.67, 0.0]], [2.0, 20.0], [3.0, 20.0])
    """
    # YOUR CODE HERE
    raise NotImplementedError
