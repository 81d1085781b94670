"""Mistakes that can be made in any exercise."""

import numpy as np

from autograder.publishing.catalogue import mistake

nothing_returned = mistake(
    "nothing-returned",
    "Your function returns None. Printing only shows a value on the screen: hand the result to "
    "the caller with `return`, on every path through the function.",
    price=0,
)
fixed_answer = mistake(
    "fixed-answer",
    "You return the same answer whatever the arguments are. The handout's numbers are only "
    "there to compare with: compute the result from the arguments.",
    price=0,
    match="constant",
)
placeholder = mistake(
    "placeholder",
    "The function still returns its starting value, or zeros. Compute the result, and return it. "
    "If you did, look for // where you meant /.",
    kind="placeholder",
)
outside_name = mistake(
    "reads-a-global",
    "You use a name that is neither an argument nor set inside the function. A "
    "variable from your script fits one dataset only. Work it out from the arguments.",
    price=0.25,
    raises=r"^NameError: name '(m|n|N|X|x|y|Y|theta|alpha|num_iters|iterations|iters|data)'",
    reads="m|n|N|X|x|y|Y|theta|alpha|num_iters|iterations|iters|data",
)
two_parameters = mistake(
    "two-parameters-only",
    "This is right for a straight line, but not for more features. Do not write out index 0 and "
    "index 1: use all the columns of X, however many there are.",
    price=0.5,
    match="cases",
)
rounded = mistake(
    "rounded",
    "You round the result. Return it in full, and round only when you print it.",
    kind="slip",
    each={"DIGITS": [2, 3]},
)
all_pairs = mistake(
    "column-against-vector",
    "You subtract a flat vector from a column, so numpy makes an m x m table of every pair. "
    "Print the shape of your errors: give both sides the same shape before you subtract.",
    price=0.25,
    each={"MEAN": [False, True]},
)
changes_an_argument = mistake(
    "changes-an-argument",
    "You change an array that the caller passed in, so the caller's data is spoilt. Operators "
    "such as -= work in place. Put the result in a new variable.",
    kind="slip",
    each={"POSITION": [0, 1]},
)
extra_values = mistake(
    "returns-too-much",
    "You return more values than the one asked for. Return only what the docstring lists.",
    kind="slip",
)
adds_ones = mistake(
    "adds-its-own-ones",
    "This is right only for an X with no column of ones. X already has its column of ones, in "
    "front of the features: use it as it comes.",
    price=0.5,
    match="symptom",
    right_without_first_column="X",
)
needs_matrix = mistake(
    "elementwise-product",
    "This is right only for np.matrix, where * is the matrix product. The arguments are plain "
    "arrays, on which * multiplies entry by entry, and the matrix product is @.",
    price=0.25,
    match="symptom",
    right_as="matrix",
)


@nothing_returned
def computeCost(X, y, theta):
    print(np.mean((X @ theta - y) ** 2) / 2)


@nothing_returned
def gradientDescent(X, y, theta, alpha, num_iters):
    print(theta)


@nothing_returned
def featureNormalize(X):
    print((X - X.mean(axis=0)) / X.std(axis=0))


@nothing_returned
def normalEqn(X, y):
    print(np.linalg.pinv(X) @ y)


@nothing_returned
def rms(predicted, actual):
    print(np.sqrt(np.mean((predicted - actual) ** 2)))


@fixed_answer
def computeCost(X, y, theta):
    return 32.072734


@fixed_answer
def gradientDescent(X, y, theta, alpha, num_iters):
    return np.array([-3.630291, 1.166362]), np.zeros(num_iters)


@fixed_answer
def featureNormalize(X):
    return np.array([[-1.0, -1.0], [1.0, 1.0]]), np.array([2.0, 20.0]), np.array([1.0, 10.0])


@fixed_answer
def normalEqn(X, y):
    return np.array([89597.91, 139.2107, -8738.02])


@fixed_answer
def rms(predicted, actual):
    return 4.6792


@placeholder
def computeCost(X, y, theta):
    return 0


@placeholder
def gradientDescent(X, y, theta, alpha, num_iters):
    return theta, np.zeros(num_iters)


@placeholder
def gradientDescent(X, y, theta, alpha, num_iters):
    return np.zeros_like(theta), np.zeros(num_iters)


@placeholder
def gradientDescent(X, y, theta, alpha, num_iters):
    return 0, 0


@placeholder
def featureNormalize(X):
    return X, np.zeros(X.shape[1]), np.ones(X.shape[1])


@placeholder
def featureNormalize(X):
    return np.zeros_like(X), 0, 0


@placeholder
def featureNormalize(X):
    return 0, 0, 0


@placeholder
def normalEqn(X, y):
    return np.zeros(X.shape[1])


@placeholder
def normalEqn(X, y):
    return 0


@placeholder
def rms(predicted, actual):
    return 0


@outside_name
def computeCost(X, y, theta):
    return np.mean((X @ theta - Y) ** 2) / 2


@outside_name
def gradientDescent(X, y, theta, alpha, num_iters):
    return theta - alpha / len(y) * X.T @ (X @ theta - Y), []


@outside_name
def featureNormalize(X):
    return X - data.mean(axis=0), 0, 0


@outside_name
def normalEqn(features, y):
    return np.linalg.pinv(X) @ y


@outside_name
def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - y) ** 2))


@two_parameters
def computeCost(X, y, theta):
    return np.mean((theta[0] + theta[1] * X[:, 1] - y) ** 2) / 2


@two_parameters
def gradientDescent(X, y, theta, alpha, num_iters):
    a, b, history = theta[0], theta[1], []
    for _ in range(num_iters):
        errors = a + b * X[:, 1] - y
        a, b = a - alpha * errors.mean(), b - alpha * (errors * X[:, 1]).mean()
        history.append(np.mean((a + b * X[:, 1] - y) ** 2) / 2)
    return np.array([a, b]), history


@two_parameters
def featureNormalize(X):
    X = np.column_stack([X[:, 0], X[:, 1]])
    return (X - X.mean(axis=0)) / X.std(axis=0), X.mean(axis=0), X.std(axis=0)


@two_parameters
def normalEqn(X, y):
    return np.polyfit(X[:, 1], y, 1)[::-1]


@rounded
def computeCost(X, y, theta):
    return round(np.mean((X @ theta - y) ** 2) / 2, DIGITS)


@rounded
def normalEqn(X, y):
    return np.round(np.linalg.pinv(X) @ y, DIGITS)


@rounded
def rms(predicted, actual):
    return round(np.sqrt(np.mean((predicted - actual) ** 2)), DIGITS)


@all_pairs
def computeCost(X, y, theta):
    squares = np.square((X @ theta).reshape(-1, 1) - np.ravel(y))
    return squares.mean() / 2 if MEAN else squares.sum() / (2 * len(y))


@all_pairs
def rms(predicted, actual):
    squares = np.square(predicted.reshape(-1, 1) - np.ravel(actual))
    return np.sqrt(squares.mean() if MEAN else squares.sum() / len(actual))


@changes_an_argument
def computeCost(X, y, theta):
    cost = np.mean((X @ theta - y) ** 2) / 2
    (X, y)[POSITION][...] = 0
    return cost


@changes_an_argument
def normalEqn(X, y):
    theta = np.linalg.pinv(X) @ y
    (X, y)[POSITION][...] = 0
    return theta


@changes_an_argument
def rms(predicted, actual):
    error = np.sqrt(np.mean((predicted - actual) ** 2))
    (predicted, actual)[POSITION][...] = 0
    return error


@extra_values
def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / 2, X.T @ (X @ theta - y) / len(y)


@extra_values
def normalEqn(X, y):
    return np.linalg.pinv(X) @ y, X.T @ X


@extra_values
def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2)), predicted - actual


@adds_ones
def computeCost(X, y, theta):
    return np.mean((np.column_stack([np.ones(len(X)), X]) @ theta - y) ** 2) / 2


@adds_ones
def gradientDescent(X, y, theta, alpha, num_iters):
    X, history = np.column_stack([np.ones(len(X)), X]), []
    for _ in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history.append(np.mean((X @ theta - y) ** 2) / 2)
    return theta, history


@needs_matrix
def computeCost(X, y, theta):
    return np.mean(np.square(X * theta - y)) / 2


@needs_matrix
def gradientDescent(X, y, theta, alpha, num_iters):
    history = []
    for _ in range(num_iters):
        theta = theta - alpha * X.T * (X * theta - y) / len(y)
        history.append(np.mean(np.square(X * theta - y)) / 2)
    return theta, history


@needs_matrix
def normalEqn(X, y):
    return np.linalg.inv(X.T * X) * X.T * y
