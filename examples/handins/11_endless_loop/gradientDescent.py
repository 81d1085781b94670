# A made-up example hand-in: descent never counts its steps.
import numpy as np
from computeCost import computeCost


def gradientDescent(X, y, theta, alpha, num_iters):
    step, cost = 0, None
    while step < num_iters:
        theta = theta - alpha / len(y) * X.T @ (X @ theta - y)
        cost = computeCost(X, y, theta)
    return theta, [cost]
