import numpy as np


def findLearningRate(
    X: np.ndarray, y: np.ndarray, theta: np.ndarray, alpha: float, num_iters: int
) -> tuple[float, np.ndarray]:
    """Try the rates alpha, 3 alpha, 9 alpha, ... until one fails, and return the one before it.

    A trial is num_iters steps of batch gradient descent, always from the given theta. It fails
    unless the cost J after its last step is below the cost of the given theta.

    X          shape (m, n): one example a row. Its first column is already ones.
    y          shape (m,): the true values.
    theta      shape (n,): where every trial starts.
    alpha      the first rate to try.
    num_iters  the number of steps in a trial.

    Return (rate, costs), and leave the arguments unchanged.

    rate   the last rate that did not fail, or 0 if the very first did.
    costs  shape (trials,): the cost at the end of each trial, the failed one included.

    Example: J starts at 8. Two steps at 0.5, 1.5 and 4.5 leave it at 0.5, 0.5 and 1200.5.

    >>> rate, costs = findLearningRate(np.ones((2, 1)), np.array([4., 4.]), np.zeros(1), 0.5, 2)
    >>> rate, costs.tolist()
    (1.5, [0.5, 0.5, 1200.5])
    """

    # YOUR CODE HERE
    raise NotImplementedError
