import numpy as np


def stochasticDescent(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Take one step for each row number i in order, looking at that example alone.

        error = theta^T x_i - y_i
        theta := theta - alpha * error * x_i

    X      shape (m, n): one example a row. Its first column is already ones.
    y      shape (m,): the true values.
    theta  shape (n,): where to start.
    alpha  the learning rate.
    order  shape (steps,): row numbers, from 0. A row may come many times, or never.

    Return (theta, losses), and leave the arguments unchanged.

    theta   shape (n,): the parameters after the last step.
    losses  shape (steps,): error^2 / 2 for each step's example, from just before that step.

    Example: row 1 has the error -4, which moves theta to [1, 2]. Row 0 then has the error 1.

    >>> X, y = np.array([[1., 1.], [1., 2.]]), np.array([2., 4.])
    >>> stochasticDescent(X, y, np.zeros(2), 0.25, np.array([1, 0]))
    (array([0.75, 1.75]), array([8. , 0.5]))
    """
    # YOUR CODE HERE
    raise NotImplementedError
