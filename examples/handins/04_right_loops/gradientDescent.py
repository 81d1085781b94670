# A made-up example hand-in: right, with a loop for every sum.
import numpy as np
from computeCost import computeCost


def gradientDescent(X, y, theta, alpha, num_iters):
    m, n = X.shape
    J_history = []
    for step in range(num_iters):
        gradient = np.zeros(n)
        for i in range(m):
            gradient += (np.dot(X[i], theta) - y[i]) * X[i]
        theta = theta - alpha * gradient / m
        J_history.append(computeCost(X, y, theta))
    return theta, J_history
