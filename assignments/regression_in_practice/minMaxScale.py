import numpy as np


def minMaxScale(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scale each column of X to run from 0 to 1.

        X_scaled = (X - low) / span

    X  shape (m, n): one example a row. No column is constant. It may hold integers.

    Return (X_scaled, low, span), and leave X unchanged.

    X_scaled  shape (m, n): the scaled features.
    low       shape (n,): the smallest value of each column.
    span      shape (n,): the range of each column: its largest value minus its smallest.

    Example:

    >>> X_scaled, low, span = minMaxScale(np.array([[1., 30.], [2., 10.], [5., 20.]]))
    >>> X_scaled.tolist(), low.tolist(), span.tolist()
    ([[0.0, 1.0], [0.25, 0.0], [1.0, 0.5]], [1.0, 10.0], [4.0, 20.0])
    """
    # YOUR CODE HERE
    raise NotImplementedError
