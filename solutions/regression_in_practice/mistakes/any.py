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
    "The function still returns its starting value, or zeros. Compute the result, and return it.",
    kind="placeholder",
)
outside_name = mistake(
    "reads-a-global",
    "You use a name that is neither an argument nor set inside the function. A "
    "variable from your script fits one dataset only. Work it out from the arguments.",
    price=0.25,
    raises=r"^NameError: name '(m|n|N|X|x|y|Y|theta|alpha|num_iters|mu|sigma|data)'",
    reads="m|n|N|X|x|y|Y|theta|alpha|num_iters|mu|sigma|data",
)
left_behind = mistake(
    "earlier-work-missing",
    "You call a function from the first lab, but it is not in this hand-in. Copy its file into "
    "this folder and import it, or paste the function above yours.",
    price=0.25,
    raises=r"^(NameError|ModuleNotFoundError|ImportError).*'(computeCost|gradientDescent|featureNormalize|rms)'",
)
two_columns = mistake(
    "two-columns-only",
    "This is right when X has two columns, but not otherwise. Do not write out index 0 and index "
    "1: use all the columns of X, however many there are.",
    price=0.5,
    match="cases",
)


@nothing_returned
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    print(X, y, theta, alpha, tolerance, target, max_iters)


@nothing_returned
def findLearningRate(X, y, theta, alpha, num_iters):
    print(X, y, theta, alpha, num_iters)


@nothing_returned
def stochasticDescent(X, y, theta, alpha, order):
    print(X, y, theta, alpha, order)


@nothing_returned
def minMaxScale(X):
    print(X)


@nothing_returned
def meanNormalize(X):
    print(X)


@nothing_returned
def polyFeatures(x, degree):
    print(x, degree)


@nothing_returned
def rSquared(predicted, actual):
    print(predicted, actual)


@nothing_returned
def trainTestSplit(X, y, order, m_train):
    print(X, y, order, m_train)


@nothing_returned
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    print(X_train, y_train, X_test, y_test, alpha, num_iters)


@fixed_answer
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return np.array([3.5]), np.array([2, 0.5, 0.125]), False


@fixed_answer
def findLearningRate(X, y, theta, alpha, num_iters):
    return 0.243, np.array([2.0, 2.0, 98.0])


@fixed_answer
def stochasticDescent(X, y, theta, alpha, order):
    return np.array([0.75, 1.75]), np.array([8, 0.5])


@fixed_answer
def rSquared(predicted, actual):
    return 0.75, 8.0, 10.0, 2.0


@fixed_answer
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    return 4.03, 4.96, np.array([3.0, 1.0])


@placeholder
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return theta, [], False


@placeholder
def findLearningRate(X, y, theta, alpha, num_iters):
    return 0, []


@placeholder
def findLearningRate(X, y, theta, alpha, num_iters):
    return alpha, []


@placeholder
def stochasticDescent(X, y, theta, alpha, order):
    return theta, np.zeros(len(order))


@placeholder
def minMaxScale(X):
    return X, 0, 0


@placeholder
def meanNormalize(X):
    return X, 0, 0


@placeholder
def polyFeatures(x, degree):
    return np.zeros((len(x), degree))


@placeholder
def rSquared(predicted, actual):
    return 0, 0, 0, 0


@placeholder
def trainTestSplit(X, y, order, m_train):
    return X, y, X, y


@placeholder
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    return 0, 0, np.zeros(X_train.shape[1] + 1)


@outside_name
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return X / data


@outside_name
def findLearningRate(X, y, theta, alpha, num_iters):
    return X / data


@outside_name
def stochasticDescent(X, y, theta, alpha, order):
    return X / data


@outside_name
def minMaxScale(X):
    return X / data


@outside_name
def meanNormalize(X):
    return X / data


@outside_name
def polyFeatures(x, degree):
    return x / data


@outside_name
def rSquared(predicted, actual):
    return predicted / data


@outside_name
def trainTestSplit(X, y, order, m_train):
    return X / data


@outside_name
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    return X_train / data


@left_behind
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return computeCost(X, y, theta)


@left_behind
def findLearningRate(X, y, theta, alpha, num_iters):
    return gradientDescent(X, y, theta, alpha, num_iters)


@left_behind
def stochasticDescent(X, y, theta, alpha, order):
    return computeCost(X[order], y[order], theta)


@left_behind
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    return featureNormalize(X_train)


@two_columns
def stochasticDescent(X, y, theta, alpha, order):
    a, b, losses = theta[0], theta[1], []
    for i in order:
        error = a + b * X[i, 1] - y[i]
        a, b, losses = a - alpha * error, b - alpha * error * X[i, 1], [*losses, error**2 / 2]
    return np.array([a, b]), losses


@two_columns
def minMaxScale(X):
    X = np.column_stack([X[:, 0], X[:, 1]])
    return (X - X.min(axis=0)) / np.ptp(X, axis=0), X.min(axis=0), np.ptp(X, axis=0)


@two_columns
def meanNormalize(X):
    X = np.column_stack([X[:, 0], X[:, 1]])
    return (X - X.mean(axis=0)) / np.ptp(X, axis=0), X.mean(axis=0), np.ptp(X, axis=0)
