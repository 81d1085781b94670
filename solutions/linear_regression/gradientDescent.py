import numpy as np
from computeCost import computeCost


def gradientDescent(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, num_iters: int
) -> tuple[np.ndarray, np.ndarray]:
    """Take num_iters steps of batch gradient descent, starting from theta.

        theta := theta - (alpha / m) * X^T (X theta - y)

    X          shape (m, n): one example a row. Its first column is already ones.
    y          shape (m,): the true values.
    theta      shape (n,): where to start. It may hold integers.
    alpha      the learning rate.
    num_iters  the number of steps.

    Return (theta, J_history), and leave the arguments unchanged.

    theta      shape (n,): the parameters after the last step.
    J_history  shape (num_iters,): the cost after each step.

    Example: from theta = [0, 1] the errors are [-1, -3], so X^T times the errors is
    [-4, -7]. One step with alpha = 0.5 and m = 2 adds [1, 1.75].

    >>> X, y = np.array([[1., 1.], [1., 2.]]), np.array([2., 5.])
    >>> gradientDescent(X, y, np.array([0., 1.]), 0.5, 1)
    (array([1.  , 2.75]), array([1.328125]))
    """
    ### BEGIN SOLUTION
    m = len(y)
    J_history = np.zeros(num_iters)
    for step in range(num_iters):
        gradient = X.T @ (X @ theta - y) / m
        # This makes a new array. `theta -= ...` would change the caller's.
        theta = theta - alpha * gradient
        J_history[step] = computeCost(X, y, theta)
    return theta, J_history
    ### END SOLUTION
