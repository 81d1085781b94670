# A made-up example hand-in: right, as one script in np.matrix style, saved on Chinese Windows.
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

data = pd.read_csv("D:/homework/ex1data1.txt", header=None, names=["Population", "Profit"])
data.plot(kind="scatter", x="Population", y="Profit")
plt.show()


def computeCost(X, y, theta):
    # 代价函数：theta 是行向量
    squares = np.power(X * theta.T - y, 2)
    return np.sum(squares) / (2 * len(X))


def gradientDescent(X, y, theta, alpha, iters):
    costs = np.zeros(iters)
    for i in range(iters):
        theta = theta - alpha / len(X) * (X * theta.T - y).T * X
        costs[i] = computeCost(X, y, theta)
    return theta, costs


def featureNormalize(X):
    mu, sigma = X.mean(axis=0), X.std(axis=0, ddof=1)
    return (X - mu) / sigma, mu, sigma


def normalEqn(X, y):
    return (X.T * X).I * X.T * y


def rmse(h, y):
    return np.sqrt(np.power(h - y, 2).mean())


data.insert(0, "Ones", 1)
X, y = np.matrix(data.values[:, :2]), np.matrix(data.values[:, 2:])
print(gradientDescent(X, y, np.matrix([0.0, 0.0]), 0.01, 1500)[0])
