import numpy as np


def trainTestSplit(
    X: np.ndarray, y: np.ndarray, order: np.ndarray, m_train: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Put the examples in the given order. The first m_train are for training, the rest for tests.

    X        shape (m, n): one example a row.
    y        shape (m,): the true values.
    order    shape (m,): the row numbers 0 to m - 1, already shuffled.
    m_train  the number of training examples, from 1 to m - 1.

    Return (X_train, y_train, X_test, y_test), and leave the arguments unchanged. Their shapes
    are (m_train, n), (m_train,), (m - m_train, n) and (m - m_train,).

    Example: rows 2 and 0 are for training, in that order.

    >>> X, y = np.array([[1., 2.], [3., 4.], [5., 6.]]), np.array([10., 20., 30.])
    >>> [part.tolist() for part in trainTestSplit(X, y, np.array([2, 0, 1]), 2)]
    [[[5.0, 6.0], [1.0, 2.0]], [30.0, 10.0], [[3.0, 4.0]], [20.0]]
    """
    # YOUR CODE HERE
    raise NotImplementedError
