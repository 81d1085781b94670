import numpy as np

from autograder.publishing.catalogue import mistake


@mistake(
    "no-half",
    "Your cost is twice too large: it is the mean squared error. J is half of that.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2)


@mistake(
    "cost-not-averaged",
    "You halve the sum of squares, but do not divide by m, the number of examples.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / 2


@mistake(
    "sum-of-squares",
    "You return the sum of the squared errors. J is that sum divided by 2m.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2)


@mistake(
    "times-m",
    "You multiply by m where you should divide. Python reads 1/2*m as (1/2)*m, so put "
    "brackets around the whole denominator.",
    price=0.5,
)
def computeCost(X, y, theta):
    return 1 / 2 * len(y) * np.sum((X @ theta - y) ** 2)


@mistake(
    "doubled-cost",
    "You multiply by 2 where you should divide. The 2 belongs in the denominator, with m.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / len(y) * 2


@mistake(
    "cost-averaged-twice",
    "You divide by m twice. A mean has already divided by m: use it, or a sum and m, not both.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.mean((X @ theta - y) ** 2) / (2 * len(y))


@mistake(
    "square-of-the-sum",
    "You add the errors and then square the total, so errors of opposite sign cancel. Square "
    "each error first.",
    price=0.25,
    each={"MEAN": [False, True]},
)
def computeCost(X, y, theta):
    return np.sum(X @ theta - y) ** 2 / (2 * len(y) ** (1 + MEAN))


@mistake(
    "no-square",
    "You add the errors without squaring them, so they cancel. In Python a square is **2.",
    price=0.25,
    each={"FACTOR": [1, -1, 2, -2]},
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) * FACTOR) / (2 * len(y))


@mistake(
    "absolute-errors",
    "You add the sizes of the errors. Least squares adds their squares.",
    price=0.25,
)
def computeCost(X, y, theta):
    return np.sum(np.abs(X @ theta - y)) / (2 * len(y))


@mistake(
    "norm-not-squared",
    "A norm is the root of the sum of squares. J needs the sum itself, with no root.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.linalg.norm(X @ theta - y) / (2 * len(y))


@mistake(
    "fixed-m",
    "You divide by the size of one dataset, typed in or taken from a variable outside the "
    "function. Get m from the arguments.",
    price=0.5,
    each={"ROWS": [97, 47, 50, 100, 400, 506]},
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * ROWS)


@mistake(
    "m-counts-columns",
    "Your m counts the columns of X. It should count the examples, which are the rows.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * X.shape[1])


@mistake(
    "m-counts-cells",
    "Your m counts every entry of X, as X.size does. It should count only the rows.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * X.size)


@mistake(
    "cost-m-minus-one",
    "You divide by m - 1, as a sample variance does. J divides by 2m.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y) ** 2) / (2 * (len(y) - 1))


@mistake(
    "first-example-skipped",
    "You leave out the first example. The formula counts from 1, but Python counts from 0.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y)[1:] ** 2) / (2 * len(y))


@mistake(
    "last-example-skipped",
    "You leave out the last example. A range already stops one short of its end.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta - y)[:-1] ** 2) / (2 * len(y))


@mistake(
    "one-example-only",
    "Only one example counts. Every example's squared error must be in the total.",
    price=0.25,
    each={"ROW": [0, -1]},
)
def computeCost(X, y, theta):
    return (X @ theta - y)[ROW] ** 2 / (2 * len(y))


@mistake(
    "elementwise-product",
    "On arrays, X * theta multiplies entry by entry, and leaves a table. A prediction adds up "
    "each row's products, which is what the matrix product does.",
    price=0.25,
    each={"MEAN": [False, True]},
)
def computeCost(X, y, theta):
    squares = (np.asarray(X) * np.ravel(theta) - np.reshape(np.asarray(y), (-1, 1))) ** 2
    return squares.mean() / 2 if MEAN else squares.sum() / (2 * len(y))


@mistake(
    "y-added",
    "You add y to the prediction. An error is the prediction minus the true value.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X @ theta + y) ** 2) / (2 * len(y))


@mistake(
    "only-y-squared",
    "You square y alone. Put brackets around the whole error before you square it.",
    price=0.25,
)
def computeCost(X, y, theta):
    return np.sum(X @ theta - y**2) / (2 * len(y))


@mistake(
    "no-intercept",
    "Your predictions leave out theta[0]. The column of ones in X is there to carry it.",
    price=0.5,
)
def computeCost(X, y, theta):
    return np.sum((X[:, 1:] @ theta[1:] - y) ** 2) / (2 * len(y))


@mistake(
    "not-summed",
    "You return one value for each example. J is one number: add them up.",
    price=0.25,
    match="shape",
)
def computeCost(X, y, theta):
    return (X @ theta - y) ** 2 / (2 * len(y))
