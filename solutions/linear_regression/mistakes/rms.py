import numpy as np

from autograder.publishing.catalogue import mistake


@mistake(
    "no-root",
    "You return the mean squared error. Take its square root, to get back to the units of y.",
    price=0.5,
)
def rms(predicted, actual):
    return np.mean((predicted - actual) ** 2)


@mistake(
    "root-before-mean",
    "You average the sizes of the errors. Square, average, and only then take the root.",
    price=0.25,
)
def rms(predicted, actual):
    return np.mean(np.abs(predicted - actual))


@mistake(
    "square-after-mean",
    "You average the errors before you square them, so high and low predictions cancel and the "
    "result looks far too good. Square each error first.",
    price=0.25,
    each={"POWER": [1, 0.5]},
)
def rms(predicted, actual):
    return np.sqrt(np.sum(predicted - actual) ** 2) / len(actual) ** POWER


@mistake(
    "sum-for-mean",
    "You take the root of the sum of squares. Divide by the number of values before the root.",
    price=0.5,
)
def rms(predicted, actual):
    return np.sqrt(np.sum((predicted - actual) ** 2))


@mistake(
    "rms-m-minus-one",
    "You divide by m - 1, as a sample deviation does. RMS divides by m.",
    price=0.5,
)
def rms(predicted, actual):
    return np.sqrt(np.sum((predicted - actual) ** 2) / (len(actual) - 1))


@mistake("rms-with-half", "You divide by 2m, as the cost does. RMS has no half.", price=0.5)
def rms(predicted, actual):
    return np.sqrt(np.mean((predicted - actual) ** 2) / 2)


@mistake(
    "root-twice",
    "You take the root twice. A norm, and **0.5, each take one already.",
    price=0.5,
    each={"POWER": [0.25, 0.5]},
)
def rms(predicted, actual):
    return np.sum((predicted - actual) ** 2) ** 0.25 / len(actual) ** POWER


@mistake(
    "m-outside-root",
    "You divide by m after the root, or twice under it. Divide once, before the root.",
    price=0.5,
)
def rms(predicted, actual):
    return np.sqrt(np.sum((predicted - actual) ** 2)) / len(actual)


@mistake(
    "halved-for-root",
    "You halve the mean where you should take its root. Python reads x**1/2 as (x**1)/2.",
    price=0.5,
)
def rms(predicted, actual):
    return np.mean((predicted - actual) ** 2) ** 1 / 2


@mistake(
    "rms-no-square",
    "You take the root of the mean error without squaring the errors first.",
    price=0.25,
    each={"SIGN": [1, -1]},
)
def rms(predicted, actual):
    return np.sqrt(np.mean(SIGN * (predicted - actual)))


@mistake(
    "deviation-of-errors",
    "You return the standard deviation of the errors, which ignores their mean. Predictions "
    "that are all too high must count as wrong.",
    price=0.25,
)
def rms(predicted, actual):
    return np.std(predicted - actual)


@mistake(
    "rms-fixed-m",
    "You divide by the size of one dataset, typed in or taken from a variable outside the "
    "function. Get m from the arguments.",
    price=0.5,
    each={"ROWS": [106, 400, 506]},
)
def rms(predicted, actual):
    return np.sqrt(np.sum((predicted - actual) ** 2) / ROWS)


@mistake(
    "not-averaged",
    "You return one value for each prediction. RMS is one number: average before the root.",
    price=0.25,
    match="shape",
)
def rms(predicted, actual):
    return np.sqrt((predicted - actual) ** 2 / len(actual))
