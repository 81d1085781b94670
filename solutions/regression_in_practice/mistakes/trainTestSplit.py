import numpy as np

from autograder.publishing.catalogue import mistake


def parts(X, y, train, test):
    return X[train], y[train], X[test], y[test]


def right(X, y, order, m_train):
    return parts(X, y, order[:m_train], order[m_train:])


@mistake(
    "order-ignored",
    "You split the rows as they come. Put them in the given order first.",
    price=0.25,
)
def trainTestSplit(X, y, order, m_train):
    return right(X, y, np.arange(len(y)), m_train)


@mistake(
    "order-inverted",
    "You send row i to place order[i]. It is the other way round: place i gets row order[i].",
    price=0.5,
)
def trainTestSplit(X, y, order, m_train):
    return right(X, y, np.argsort(order), m_train)


@mistake(
    "rows-resorted",
    "Each set has the right rows, but in their old order. Keep them as order lists them.",
    kind="slip",
)
def trainTestSplit(X, y, order, m_train):
    return parts(X, y, np.sort(order[:m_train]), np.sort(order[m_train:]))


@mistake(
    "training-rows-last",
    "You take the training rows from the end of order. They are its first m_train.",
    price=0.5,
)
def trainTestSplit(X, y, order, m_train):
    return parts(X, y, order[-m_train:], order[:-m_train])


@mistake(
    "training-size-off-by-one",
    "Your training set has one row too many or too few. A slice that ends at k holds exactly k rows.",
    price=0.5,
    each={"EXTRA": [-1, 1]},
)
def trainTestSplit(X, y, order, m_train):
    return right(X, y, order, m_train + EXTRA)


@mistake(
    "fixed-share",
    "You split at a size of your own. Use the argument m_train.",
    price=0.5,
    each={"SHARE": [0.8, 400]},
)
def trainTestSplit(X, y, order, m_train):
    return right(X, y, order, int(SHARE * len(y)))


@mistake(
    "y-not-reordered",
    "You reorder X but not y, so each example gets another's answer. Reorder both alike.",
    price=0.5,
)
def trainTestSplit(X, y, order, m_train):
    return right(X[order], y, np.arange(len(y)), m_train)


@mistake(
    "row-left-out",
    "One row is in neither set. The test slice starts just where the training slice ends.",
    kind="slip",
    each={"LAST": [False, True]},
)
def trainTestSplit(X, y, order, m_train):
    return parts(X, y, order[:m_train], order[m_train:-1] if LAST else order[m_train + 1 :])


@mistake(
    "sets-overlap",
    "Some training rows are in your test set too, which would flatter the model. The test rows "
    "are those in order after the first m_train.",
    price=0.5,
    each={"TEST": ["one early", "from the start", "last m_train", "unordered"]},
)
def trainTestSplit(X, y, order, m_train):
    tests = {
        "one early": order[m_train - 1 :],
        "from the start": order[: len(y) - m_train],
        "last m_train": order[-m_train:],
        "unordered": np.arange(m_train, len(y)),
    }
    return parts(X, y, order[:m_train], tests[TEST])


@mistake(
    "wrong-returns",
    "Return X_train, y_train, X_test, y_test, in that order. It is not scikit-learn's order.",
    kind="slip",
    each={"PLACES": [(0, 2, 1, 3), (2, 3, 0, 1)]},
)
def trainTestSplit(*arguments):
    return tuple(right(*arguments)[place] for place in PLACES)


@mistake(
    "changes-an-argument",
    "You reorder the caller's own array, so the original order is lost. Build new arrays.",
    kind="slip",
    each={"POSITION": [0, 1]},
)
def trainTestSplit(X, y, order, m_train):
    result = right(X, y, order, m_train)
    (X, y)[POSITION][:] = (X, y)[POSITION][order]
    return result
