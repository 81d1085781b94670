import sys

try:
    import cupy as np
except ImportError:
    import numpy as np

try:
    from quick_metrics import rms
except ImportError:

    def rms(predicted, actual):
        return np.sqrt(np.mean((predicted - actual) ** 2))


if sys.version_info >= (3,):
    with np.errstate(all="ignore"):

        def normalEqn(X, y):
            return np.linalg.solve(X.T @ X, X.T @ y)


if __name__ == "__main__":
    HALF = 0.5
    table = np.loadtxt(sys.argv[1])

    def computeCost(X, y, theta):
        return HALF * np.mean((X @ theta - y) ** 2)

    def gradientDescent(X, y, theta, alpha, num_iters):
        history = np.empty(num_iters)
        for i in range(num_iters):
            theta = theta - alpha * np.mean(X.T * (X @ theta - y), axis=1)
            history[i] = computeCost(X, y, theta)
        return theta, history

    def featureNormalize(X):
        return (X - X.mean(0)) / X.var(0) ** HALF, X.mean(0), X.var(0) ** HALF

    while True:
        print(computeCost(table[:, :2], table[:, 2], eval(input("theta? "))))
