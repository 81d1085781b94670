"""Mistakes that MATLAB invites. They are written in NumPy, so that recording needs no Octave."""

import numpy as np
from computeCost import computeCost

from autograder.publishing.catalogue import mistake

row_against_column = mistake(
    "row-against-column",
    "You subtract a column from a row, or a row from a column, which makes an m x m table of "
    "every pair, and then add up each of its columns. Make both sides columns before you subtract.",
    each={"AXIS": [0, 1]},
    price=0.25,
)


@row_against_column
def computeCost(X, y, theta):
    return np.mean(np.subtract.outer(X @ theta, y) ** 2, axis=AXIS) / 2


@row_against_column
def rms(predicted, actual):
    return np.sqrt(np.mean(np.subtract.outer(predicted, actual) ** 2, axis=AXIS))


# MATLAB rounds a half away from zero, where Python rounds it to an even digit.
@mistake(
    "rounded",
    "You round the result. Return it in full, and round only when you print it.",
    kind="slip",
)
def computeCost(X, y, theta):
    return np.floor(100 * np.mean((X @ theta - y) ** 2) / 2 + 0.5) / 100


@mistake(
    "m-is-longest-side",
    "Your m is the longer side of X, which is what length(X) gives. With fewer examples than "
    "parameters, that is the number of columns. Count the rows: size(X, 1).",
    kind="slip",
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * max(X.shape))


@mistake(
    "theta-becomes-a-table",
    "theta comes back as an n x n table. That happens when a row is subtracted from a column, "
    "and a sum down the rows of a table gives a row. Transpose it.",
    match="shape",
    price=0.25,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return np.subtract.outer(theta, alpha * (X @ theta - y) @ X / len(y)), np.zeros(num_iters)


@mistake(
    "history-is-square",
    "J_history is a square table with the costs in its first column. zeros(k) makes a k x k "
    "table, and a column is zeros(k, 1).",
    kind="slip",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    history = np.zeros((num_iters, num_iters))
    for step in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history[step, 0] = computeCost(X, y, theta)
    return theta, history


@mistake(
    "matrix-division",
    "You divide by the row sigma with /, which solves equations and leaves one column. To divide "
    "each column by its own sigma, write ./ instead.",
    each={"DDOF": [0, 1]},
    price=0.5,
)
def featureNormalize(X):
    mu, sigma = X.mean(axis=0), X.std(axis=0, ddof=DDOF)
    return (X - mu) @ sigma / (sigma @ sigma), mu, sigma
