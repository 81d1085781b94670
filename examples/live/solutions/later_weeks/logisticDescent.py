from sigmoid import sigmoid


def logisticDescent(X, y, theta, alpha, steps):
    """Return theta after that many steps of gradient descent on the logistic cost."""
    ### BEGIN SOLUTION
    for _ in range(steps):
        theta = theta - alpha * X.T @ (sigmoid(X @ theta) - y) / len(y)
    return theta
    ### END SOLUTION
