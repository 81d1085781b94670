import pandas as pd
import scipy.linalg
from scipy.spatial.distance import euclidean


def computeCost(X, y, theta):
    return (pd.DataFrame(X).dot(theta) - y).pow(2).mean() / 2


def gradientDescent(X, y, theta, alpha, num_iters):
    costs = {}
    for step in range(num_iters):
        theta = theta - alpha * (X @ theta - y) @ X / len(y)
        costs[step] = ((X @ theta - y) ** 2).mean() / 2
    return pd.Series(theta), pd.Series(costs)


def featureNormalize(X):
    frame = pd.DataFrame(X)
    return (frame - frame.mean()) / frame.std(), frame.mean(), frame.std()


def normalEqn(X, y):
    return scipy.linalg.lstsq(X, y)[0]


def rms(predicted, actual):
    return euclidean(actual, predicted) / len(actual) ** 0.5
