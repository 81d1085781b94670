# A made-up example hand-in: the mathematics is right, and two functions return too little.
import numpy as np


def gradientDescent(X, y, theta, alpha, num_iters):
    for _ in range(num_iters):
        theta = theta - alpha / len(y) * X.T @ (X @ theta - y)
    return theta
