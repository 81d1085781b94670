import numpy as np


def descendUntil(
    X: np.ndarray,
    y: np.ndarray,
    theta: np.ndarray,
    alpha: float,
    tolerance: float,
    target: float,
    max_iters: int,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Take steps of batch gradient descent from theta, until there is a reason to stop.

    After each step, record the cost J, and compare it with the cost just before that step:

        it rose                           stop: the run has diverged
        it fell by tolerance or less      stop: it no longer improves
        it is now target or less          stop: it is low enough
        that was step number max_iters    stop

    X      shape (m, n): one example a row. Its first column is already ones.
    y      shape (m,): the true values.
    theta  shape (n,): where to start.
    alpha  the learning rate.

    Return (theta, J_history, diverged), and leave the arguments unchanged.

    theta      shape (n,): the parameters after the last step, even if it raised the cost.
    J_history  shape (steps taken,): the cost after each step. There is always at least one.
    diverged   True if the last step raised the cost, else False.

    Example: J starts at 8 and falls by 6, 1.5 and 0.375. The third fall is within the tolerance.

    >>> descendUntil(np.ones((2, 1)), np.array([4., 4.]), np.zeros(1), 0.5, 1.0, 0.0, 100)
    (array([3.5]), array([2.   , 0.5  , 0.125]), False)
    """
    # YOUR CODE HERE
    raise NotImplementedError
