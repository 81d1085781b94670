from numpy import *

data = asmatrix(loadtxt("ex1data1.txt", delimiter=","))


def computeCost(X, y, theta):
    r = X * theta - y
    return r.T * r / 2 / size(y)


def gradientDescent(X, y, theta, alpha, num_iters):
    costs = []
    while len(costs) < num_iters:
        theta = theta - alpha / size(y) * X.T * (X * theta - y)
        costs.append(computeCost(X, y, theta))
    return [theta, costs]


def featureNormalize(X):
    mu, sigma = mean(X, 0), std(X, 0, ddof=1)
    return [divide(X - tile(mu, (len(X), 1)), sigma), mu, sigma]


def normalEqn(X, y):
    return (X.T * X) ** -1 * X.T * y


def rms(predicted, actual):
    return sqrt(mean(square(predicted - actual)))
