import numpy as np


def normalEqn(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the theta of least cost, in one step, by the normal equation.

        theta = (X^T X)^-1 X^T y

    X  shape (m, n): one example a row. Its first column is already ones.
    y  shape (m,): the true values.

    Return theta, of shape (n,), and leave the arguments unchanged.

    Example: the points (1, 2), (2, 5) and (3, 8) lie on the line y = -1 + 3 x.

    >>> normalEqn(np.array([[1., 1.], [1., 2.], [1., 3.]]), np.array([2., 5., 8.])).round(6)
    array([-1.,  3.])
    """
    ### BEGIN SOLUTION
    # Solving (X^T X) theta = X^T y is quicker and more exact than forming the inverse.
    return np.linalg.solve(X.T @ X, X.T @ y)
    ### END SOLUTION
