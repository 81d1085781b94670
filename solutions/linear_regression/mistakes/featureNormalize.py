import numpy as np

from autograder.publishing.catalogue import also_right, mistake


def statistics(X, ddof):
    return X.mean(axis=0), X.std(axis=0, ddof=ddof)


def right(X, ddof):
    mu, sigma = statistics(X, ddof)
    return (X - mu) / sigma, mu, sigma


@also_right()
def featureNormalize(X):
    return right(X, 1)


@mistake(
    "no-axis",
    "You take one mean or deviation over the whole table, but each column needs its own. A "
    "pandas DataFrame works column by column unasked. A numpy array must be told the axis.",
    price=0.5,
    each={"DDOF": [0, 1], "AXES": [(None, None), (0, None), (None, 0)]},
)
def featureNormalize(X):
    mu, sigma = X.mean(axis=AXES[0]), X.std(axis=AXES[1], ddof=DDOF)
    return (X - mu) / sigma, mu, sigma


@mistake(
    "wrong-axis",
    "You take the mean and deviation of each row. A feature is a column, so work down the rows, "
    "along the other axis.",
    price=0.25,
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    mu, sigma = X.mean(axis=1, keepdims=True), X.std(axis=1, ddof=DDOF, keepdims=True)
    return (X - mu) / sigma, mu, sigma


@mistake(
    "wrong-axis",
    "You take the mean and deviation of each row, so they do not fit the columns. A feature is "
    "a column, so work down the rows, along the other axis.",
    price=0.25,
    raises=r"could not be broadcast together with shapes \((\d+),(\d+)\) \(\1,\)",
)
def featureNormalize(X):
    mu, sigma = X.mean(axis=1), X.std(axis=1)
    return (X - mu) / sigma, mu, sigma


@mistake(
    "divides-by-variance",
    "You divide by the variance. The standard deviation is its square root.",
    price=0.5,
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    mu, sigma = statistics(X, DDOF)
    return (X - mu) / sigma**2, mu, sigma**2


@mistake(
    "missing-brackets",
    "You divide only mu by sigma, since division comes before subtraction. Use brackets.",
    price=0.5,
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    mu, sigma = statistics(X, DDOF)
    return X - mu / sigma, mu, sigma


@mistake(
    "mean-not-subtracted",
    "You divide by sigma, but do not subtract mu first.",
    price=0.5,
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    mu, sigma = statistics(X, DDOF)
    return X / sigma, mu, sigma


@mistake("not-divided", "You subtract mu, but do not divide by sigma afterwards.", price=0.5)
def featureNormalize(X):
    mu, sigma = statistics(X, 0)
    return X - mu, mu, sigma


@mistake(
    "subtracted-backwards",
    "Your values have the wrong sign. Subtract mu from X, not X from mu.",
    price=0.5,
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    mu, sigma = statistics(X, DDOF)
    return (mu - X) / sigma, mu, sigma


@mistake(
    "untouched-copy",
    "X comes back as it went in. Store the scaled values in the array that you return.",
    price=0,
)
def featureNormalize(X):
    return X.copy(), *statistics(X, 0)


@mistake(
    "first-column-skipped",
    "You leave the first column unscaled. Here X has no column of ones, so scale every column.",
    price=0.5,
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    X_norm, mu, sigma = right(X, DDOF)
    X_norm[:, 0] = X[:, 0]
    return X_norm, mu, sigma


@mistake(
    "scales-by-range",
    "You scale by the range, max minus min. That is a valid scaling, but this exercise asks for "
    "z-scores: subtract the mean, and divide by the standard deviation.",
    kind="slip",
    each={"CENTRE": ["mean", "min"]},
)
def featureNormalize(X):
    centre, spread = getattr(X, CENTRE)(axis=0), np.ptp(X, axis=0)
    return (X - centre) / spread, centre, spread


@mistake(
    "range-of-whole-table",
    "You scale the whole table by one range, max minus min. Each column needs its own scale, and "
    "this exercise asks for z-scores: the column's mean, and its standard deviation.",
    price=0.25,
    each={"CENTRE": ["mean", "min"]},
)
def featureNormalize(X):
    centre, spread = getattr(X, CENTRE)(), np.ptp(X)
    return (X - centre) / spread, centre, spread


@mistake(
    "column-of-ones-added",
    "You put a column of ones in front of the scaled features. That is the caller's job: X_norm "
    "has the shape of X.",
    kind="slip",
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    X_norm, mu, sigma = right(X, DDOF)
    return np.column_stack([np.ones(len(X)), X_norm]), mu, sigma


@mistake(
    "changes-X",
    "You change the caller's X, so the original data is lost. `X_norm = X` makes no copy, and -= "
    "works in place. Build a new array.",
    kind="slip",
)
def featureNormalize(X):
    result = right(X, 0)
    X[:] = result[0]
    return result


@mistake(
    "integer-X",
    "An array of integers cannot hold the scaled values, and a copy of X keeps its type. "
    "Convert X to float first.",
    kind="slip",
    match="cases",
)
def featureNormalize(X):
    X_norm, mu, sigma = right(X, 0)
    return X_norm.astype(X.dtype), mu, sigma


@mistake(
    "X_norm-alone",
    "You return X_norm alone. Return mu and sigma too: new examples must be scaled with them.",
    kind="slip",
)
def featureNormalize(X):
    return right(X, 0)[0]


@mistake(
    "statistics-out-of-order",
    "The three values are in another order. Return X_norm, then mu, then sigma.",
    kind="slip",
    each={"ORDER": [(0, 2, 1), (1, 2, 0), (2, 1, 0), (1, 0, 2), (2, 0, 1)]},
)
def featureNormalize(X):
    return tuple(right(X, 0)[place] for place in ORDER)


@mistake(
    "statistics-left-at-zero",
    "X_norm is right, but mu or sigma still holds its starting zeros. Store the values that you scaled with.",
    kind="slip",
    each={"DDOF": [0, 1], "SCALAR": [False, True]},
)
def featureNormalize(X):
    zeros = 0 if SCALAR else np.zeros(X.shape[1])
    return right(X, DDOF)[0], zeros, zeros


@mistake(
    "statistics-after-scaling",
    "You take mu and sigma from the scaled values, so they are always 0 and 1. Return those of "
    "the original X.",
    kind="slip",
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    X_norm = right(X, DDOF)[0]
    return X_norm, np.zeros(X.shape[1]), np.ones(X.shape[1])


@mistake(
    "mu-holds-centred-data",
    "Your mu is X minus its mean, a whole table. mu is the mean itself: one number for each column.",
    kind="slip",
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    X_norm, mu, sigma = right(X, DDOF)
    return X_norm, X - mu, sigma


@mistake(
    "statistics-of-last-column",
    "mu and sigma hold only the last column's values. Keep one of each for every column.",
    kind="slip",
    each={"DDOF": [0, 1]},
)
def featureNormalize(X):
    X_norm, mu, sigma = right(X, DDOF)
    return X_norm, mu.flat[-1], sigma.flat[-1]


@mistake(
    "other-sigma",
    "The sigma that you return is not the one that you divided by. Either ddof is right, but "
    "compute sigma once, from X, and use that same value for both.",
    kind="slip",
    each={"DDOF": [0, 1], "RETURNED": ["other ddof", "variance", "after scaling", "range"]},
)
def featureNormalize(X):
    X_norm, mu, sigma = right(X, DDOF)
    others = {
        "other ddof": X.std(axis=0, ddof=1 - DDOF),
        "variance": sigma**2,
        "after scaling": X_norm.std(axis=0, ddof=DDOF),
        "range": np.ptp(X, axis=0),
    }
    return X_norm, mu, others[RETURNED]
