import numpy as np
from numpy.linalg import inv, pinv

from autograder.publishing.catalogue import mistake


@mistake(
    "elementwise-inverse",
    "You take 1 over each entry, which is what 1/A and A**-1 do to an array. The inverse of a "
    "matrix is another thing: look in np.linalg.",
    price=0.25,
)
def normalEqn(X, y):
    return (1 / (X.T @ X)) @ X.T @ y


@mistake("no-inverse", "You multiply by X^T X itself. The formula needs its inverse.", price=0.25)
def normalEqn(X, y):
    return (X.T @ X) @ X.T @ y


@mistake(
    "right-hand-side-only",
    "You return X^T y, which is only one side of the equation. Solve for theta.",
    price=0.25,
)
def normalEqn(X, y):
    return X.T @ y


transpose_missing = mistake(
    "transpose-missing",
    "A transpose is missing or misplaced, so the shapes fit only when X is square. Write the "
    "shape under each factor: X is m x n, the matrix to invert is n x n, and y has m entries.",
    price=0.25,
)


@transpose_missing
def normalEqn(X, y):
    return inv(X.T @ X) @ X @ y


@transpose_missing
def normalEqn(X, y):
    return inv(X @ X) @ X.T @ y


@transpose_missing
def normalEqn(X, y):
    return pinv(X @ X.T) @ X.T @ y


@transpose_missing
def normalEqn(X, y):
    return inv(X.T @ X) @ y


@mistake(
    "inverts-X",
    "You invert X itself, which works only when X is square. X^T X is always square: multiply "
    "both sides of the equation by X^T first.",
    price=0.25,
    match="cases",
)
def normalEqn(X, y):
    return inv(X) @ y


@mistake(
    "second-column-of-ones",
    "You add a column of ones, but X already has one. That gives one parameter too many, and a "
    "matrix with no inverse.",
    price=0.5,
    match="shape",
    raises="Singular matrix",
)
def normalEqn(X, y):
    return pinv(np.column_stack([np.ones(len(X)), X])) @ y


@mistake(
    "whole-lstsq-result",
    "lstsq returns four things, and theta is the first. Return only that.",
    kind="slip",
)
def normalEqn(X, y):
    return np.linalg.lstsq(X, y, rcond=None)


@mistake(
    "divided-by-m",
    "Your theta is m times too small. The 1/m of the cost cancels out of the normal equation.",
    price=0.5,
)
def normalEqn(X, y):
    return pinv(X) @ y / len(y)
