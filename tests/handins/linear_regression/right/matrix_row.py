import numpy as np


def computeCost(X, y, theta):
    # 代价函数
    gap = X * theta.T - y
    return np.power(gap, 2).sum() / (2 * len(X))


def gradientDescent(X, y, theta, alpha, epochs):
    # 批量梯度下降
    record = np.zeros(epochs)
    for epoch in range(epochs):
        following = np.matrix(np.zeros(theta.shape))
        for j in range(theta.shape[1]):
            gap = X * theta.T - y
            following[0, j] = theta[0, j] - alpha * np.multiply(gap, X[:, j]).mean()
        theta = following
        record[epoch] = computeCost(X, y, theta)
    return theta, record


def featureNormalize(X):
    # 特征缩放
    X = np.matrix(X)
    centre, width = X.mean(0), X.std(0)
    return (X - centre) / width, centre, width


def normalEqn(X, y):
    # 正规方程
    return ((X.T * X).I * X.T * y).T


def rms(p, t):
    # 均方根误差
    gap = p - t
    return np.sqrt(gap.T * gap / len(t))
