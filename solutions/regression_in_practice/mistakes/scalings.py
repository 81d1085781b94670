"""minMaxScale and meanNormalize go wrong in the same ways."""

import numpy as np

from autograder.publishing.catalogue import mistake


def scaled(X, centre, span=None):
    span = np.ptp(X, axis=0) if span is None else span
    return (X - centre) / span, centre, span


def by_minimum(X):
    return scaled(X, X.min(axis=0))


def by_mean(X):
    return scaled(X, X.mean(axis=0))


def in_place(X, result):
    X[:] = result[0]
    return result


def rearranged(result, places):
    return tuple(result[place] for place in places) if places[1:] else result[0]


no_axis = mistake(
    "no-axis",
    "You take one statistic over the whole table, but each column needs its own. A pandas "
    "DataFrame works column by column unasked. A numpy array must be told the axis.",
    price=0.5,
    each={"AXES": [(None, None), (0, None), (None, 0)]},
)
ROW_ADVICE = "You take the statistics of each row. A feature is a column, so work down the rows, along the other axis."
wrong_axis = mistake("wrong-axis", ROW_ADVICE, price=0.25)
axis_error = mistake(
    "wrong-axis",
    ROW_ADVICE,
    price=0.25,
    raises=r"could not be broadcast together with shapes \((\d+),(\d+)\) \(\1,\)",
)
by_maximum = mistake(
    "divides-by-maximum",
    "You divide by the largest value. The range is the largest minus the smallest.",
    price=0.5,
)
by_deviation = mistake(
    "divides-by-deviation",
    "You divide by the standard deviation, as z-scores do. This exercise divides by the range.",
    price=0.25,
    each={"DDOF": [0, 1]},
)
no_brackets = mistake(
    "missing-brackets",
    "Division comes before subtraction, so you divide only what you subtract. Use brackets.",
    price=0.5,
)
not_shifted = mistake(
    "not-shifted", "You divide by the range, but subtract nothing first.", price=0.5
)
not_divided = mistake(
    "not-divided", "You shift each column, but do not divide by its range afterwards.", price=0.5
)
other_centre = mistake(
    "other-scaling",
    "You have the two scalings mixed up. minMaxScale subtracts each column's smallest value, and "
    "meanNormalize its mean.",
    price=0.25,
)
untouched = mistake(
    "untouched-copy",
    "X comes back as it went in. Store the scaled values in the array that you return.",
    price=0,
)
integers = mistake(
    "integer-X",
    "An array of integers cannot hold the scaled values, and a copy of X keeps its type. Convert X to float first.",
    kind="slip",
    match="cases",
)
changes_x = mistake(
    "changes-X",
    "You change the caller's X, so the original data is lost. `X_scaled = X` makes no copy, and "
    "-= works in place. Build a new array.",
    kind="slip",
)
maximum_returned = mistake(
    "maximum-for-span",
    "Your third value is each column's largest value. Return the range that you divided by.",
    kind="slip",
)
wrong_returns = mistake(
    "wrong-returns",
    "X_scaled is right, but return exactly three values: X_scaled, then what you subtracted, then "
    "span. New examples must be scaled with the last two.",
    kind="slip",
    each={"PLACES": [(0,), (0, 2, 1), (1, 2, 0)]},
)


@no_axis
def minMaxScale(X):
    return scaled(X, X.min(axis=AXES[0]), np.ptp(X, axis=AXES[1]))


@no_axis
def meanNormalize(X):
    return scaled(X, X.mean(axis=AXES[0]), np.ptp(X, axis=AXES[1]))


@wrong_axis
def minMaxScale(X):
    return scaled(X, X.min(axis=1, keepdims=True), np.ptp(X, axis=1, keepdims=True))


@wrong_axis
def meanNormalize(X):
    return scaled(X, X.mean(axis=1, keepdims=True), np.ptp(X, axis=1, keepdims=True))


# On a square table these raise nothing, so they are known by their values too.
@wrong_axis
def minMaxScale(X):
    return scaled(X, X.min(axis=1), np.ptp(X, axis=1))


@wrong_axis
def meanNormalize(X):
    return scaled(X, X.mean(axis=1), np.ptp(X, axis=1))


@axis_error
def minMaxScale(X):
    return scaled(X, X.min(axis=1), np.ptp(X, axis=1))


@axis_error
def meanNormalize(X):
    return scaled(X, X.mean(axis=1), np.ptp(X, axis=1))


@by_maximum
def minMaxScale(X):
    return scaled(X, X.min(axis=0), X.max(axis=0))


@by_maximum
def meanNormalize(X):
    return scaled(X, X.mean(axis=0), X.max(axis=0))


@by_deviation
def minMaxScale(X):
    return scaled(X, X.min(axis=0), X.std(axis=0, ddof=DDOF))


@by_deviation
def meanNormalize(X):
    return scaled(X, X.mean(axis=0), X.std(axis=0, ddof=DDOF))


@no_brackets
def minMaxScale(X):
    _, centre, span = by_minimum(X)
    return X - centre / span, centre, span


@no_brackets
def meanNormalize(X):
    _, centre, span = by_mean(X)
    return X - centre / span, centre, span


@not_shifted
def minMaxScale(X):
    _, centre, span = by_minimum(X)
    return X / span, centre, span


@not_shifted
def meanNormalize(X):
    _, centre, span = by_mean(X)
    return X / span, centre, span


@not_divided
def minMaxScale(X):
    _, centre, span = by_minimum(X)
    return X - centre, centre, span


@not_divided
def meanNormalize(X):
    _, centre, span = by_mean(X)
    return X - centre, centre, span


@other_centre
def minMaxScale(X):
    return by_mean(X)


@other_centre
def meanNormalize(X):
    return by_minimum(X)


@untouched
def minMaxScale(X):
    return X.copy(), *by_minimum(X)[1:]


@untouched
def meanNormalize(X):
    return X.copy(), *by_mean(X)[1:]


@integers
def minMaxScale(X):
    return by_minimum(X)[0].astype(X.dtype), *by_minimum(X)[1:]


@integers
def meanNormalize(X):
    return by_mean(X)[0].astype(X.dtype), *by_mean(X)[1:]


@changes_x
def minMaxScale(X):
    return in_place(X, by_minimum(X))


@changes_x
def meanNormalize(X):
    return in_place(X, by_mean(X))


@maximum_returned
def minMaxScale(X):
    return *by_minimum(X)[:2], X.max(axis=0)


@maximum_returned
def meanNormalize(X):
    return *by_mean(X)[:2], X.max(axis=0)


@wrong_returns
def minMaxScale(X):
    return rearranged(by_minimum(X), PLACES)


@wrong_returns
def meanNormalize(X):
    return rearranged(by_mean(X), PLACES)
