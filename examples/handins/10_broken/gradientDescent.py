# A made-up example hand-in: a syntax error in one file and an exception in another.
import numpy as np
from computeCost import computeCost


def gradientDescent(X, y, theta, alpha, num_iters):
    J_history = []
    for _ in range(num_iters):
        theta = theta - alpha / len(y) * X.T @ (X @ theta - y)
        J_history.append(computeCost(X, y, theta))
    return theta, np.array(J_history)
