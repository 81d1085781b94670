import numpy as np


def evaluateModel(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    y_test: np.ndarray,
    alpha: float,
    num_iters: int,
) -> tuple[float, float, np.ndarray]:
    """Fit a model to the training rows alone, and measure it on both sets.

    1. Find each column's mean and standard deviation in X_train. Either ddof is right.
    2. Turn both sets into z-scores with those, and put a column of ones in front of each.
    3. From theta = zeros, take num_iters steps of batch gradient descent on the training set.
    4. Find the RMS error of that theta on each set.

    X_train  shape (m_train, k): unscaled, with no column of ones. No column is constant.
    y_train  shape (m_train,): its true values.
    X_test   shape (m_test, k): unscaled, with no column of ones.
    y_test   shape (m_test,): its true values.

    Return (test_rms, train_rms, theta), and leave the arguments unchanged. theta has shape
    (k + 1,), and the intercept comes first.

    Example, with ddof=0: the training rows scale to -1 and 1, and the test row to 3. One step
    gives theta = [3, 1], which fits the training rows and predicts 6 where the truth is 8.

    >>> X_train, y_train = np.array([[10.], [30.]]), np.array([2., 4.])
    >>> evaluateModel(X_train, y_train, np.array([[50.]]), np.array([8.]), 1.0, 1)
    (2.0, 0.0, array([3., 1.]))
    """
    # YOUR CODE HERE
    raise NotImplementedError
