import numpy as np


class Model:
    def __init__(self):
        self.costs = []

    def computeCost(self, X, y, theta):
        return np.square(X @ theta - y).mean() / 2

    def gradientDescent(self, X, y, theta, alpha, num_iters):
        self.costs = []
        for _ in range(num_iters):
            theta = theta + alpha * (y - X @ theta) @ X / len(y)
            self.costs.append(self.computeCost(X, y, theta))
        return theta, self.costs

    @staticmethod
    def featureNormalize(X):
        return (X - X.mean(0)) / X.std(0), X.mean(0), X.std(0)


class Solver:
    def __init__(self, path):
        self.table = np.loadtxt(path)

    def normalEqn(self, X, y):
        return np.linalg.pinv(X.T @ X) @ X.T @ y

    @classmethod
    def rms(cls, predicted, actual):
        return np.sqrt(np.square(predicted - actual).mean())
