import numpy as np


def computeCost(X: np.ndarray, y: np.ndarray, theta: np.ndarray) -> float:
    """Return the cost of predicting y with the parameters theta.

        J = sum((X theta - y)^2) / (2 m)

    X      shape (m, n): one example a row. Its first column is already ones.
    y      shape (m,): the true values.
    theta  shape (n,): the parameters.

    Return one number, and leave the arguments unchanged.

    Example: theta = [0, 1] predicts 1 and 2 where the truth is 2 and 5. The errors are
    -1 and -3, so J = (1 + 9) / (2 * 2).

    >>> float(computeCost(np.array([[1., 1.], [1., 2.]]), np.array([2., 5.]), np.array([0., 1.])))
    2.5
    """
    ### BEGIN SOLUTION
    m = len(y)
    errors = X @ theta - y
    return float(np.sum(errors**2) / (2 * m))
    ### END SOLUTION
