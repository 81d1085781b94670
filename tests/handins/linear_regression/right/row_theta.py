import numpy


def compute_cost(inputs, targets, weights):
    return numpy.mean((inputs @ weights[0][:, None] - targets) ** 2) / 2


def gradient_descent(inputs, targets, weights, rate, rounds):
    trace = []
    for _ in range(rounds):
        weights = weights - rate * numpy.mean((inputs @ weights.T - targets) * inputs, axis=0)
        trace += [compute_cost(inputs, targets, weights)]
    return weights, trace


def feature_normalization(table):
    centred = table - table.mean(0)
    return centred / centred.std(0), table.mean(0), centred.std(0)


def normal_equation(inputs, targets):
    return (numpy.linalg.pinv(inputs) @ targets).T


def RMSE(truth, guess):
    return numpy.linalg.norm(truth - guess) / len(truth) ** 0.5
