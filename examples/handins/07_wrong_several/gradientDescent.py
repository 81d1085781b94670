# A made-up example hand-in: four functions, four common mistakes.
import numpy as np
from computeCost import computeCost


def gradientDescent(X, y, theta, alpha, num_iters):
    theta = np.array(theta, dtype=float)
    J_history = np.zeros(num_iters)
    for step in range(num_iters):
        for j in range(len(theta)):
            theta[j] -= alpha * np.mean((X @ theta - y) * X[:, j])
        J_history[step] = computeCost(X, y, theta)
    return theta, J_history
