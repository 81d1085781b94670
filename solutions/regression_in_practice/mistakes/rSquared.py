import numpy as np

from autograder.publishing.catalogue import mistake


def squares(values):
    return np.sum(np.square(values))


def sums(predicted, actual, mean=None):
    mean = actual.mean() if mean is None else mean
    return squares(actual - mean), squares(predicted - mean), squares(actual - predicted)


def with_r2(sst, ssr, sse):
    return 1 - sse / sst, sst, ssr, sse


def correlation(predicted, actual):
    return np.corrcoef(np.ravel(predicted), np.ravel(actual))[0, 1]


@mistake(
    "mean-of-predictions",
    "You measure SST from the mean of the predictions. Use the mean of the actual values.",
    price=0.5,
)
def rSquared(predicted, actual):
    return with_r2(*sums(predicted, actual, predicted.mean()))


@mistake(
    "arguments-swapped",
    "You treat the predictions as the truth. The first argument is predicted, and the second "
    "actual; scikit-learn has them the other way round.",
    price=0.5,
)
def rSquared(predicted, actual):
    return with_r2(*sums(actual, predicted))


@mistake(
    "divides-by-SSR",
    "You divide SSE by the spread of the predictions. Divide by that of the actual values, SST.",
    price=0.5,
)
def rSquared(predicted, actual):
    sst, ssr, sse = sums(predicted, actual)
    return 1 - sse / ssr, sst, ssr, sse


@mistake(
    "SSR-over-SST",
    "SSR / SST equals R2 only at the least-squares optimum. For any other model, R2 must come from SSE.",
    price=0.25,
)
def rSquared(predicted, actual):
    sst, ssr, sse = sums(predicted, actual)
    return ssr / sst, sst, ssr, sse


@mistake(
    "correlation-not-squared",
    "You return the correlation r. R2 is another number, and comes from SSE and SST.",
    price=0.25,
)
def rSquared(predicted, actual):
    return correlation(predicted, actual), *sums(predicted, actual)


@mistake(
    "squared-correlation",
    "The squared correlation equals R2 only at the least-squares optimum: it forgives predictions "
    "that are all too high. Work from SSE and SST.",
    price=0.25,
)
def rSquared(predicted, actual):
    return correlation(predicted, actual) ** 2, *sums(predicted, actual)


@mistake(
    "unexplained-share",
    "SSE / SST is the share that the model fails to explain. R2 is the rest.",
    price=0.5,
)
def rSquared(predicted, actual):
    sst, ssr, sse = sums(predicted, actual)
    return sse / sst, sst, ssr, sse


@mistake(
    "SSR-for-SSE",
    "You put SSR where SSE belongs. Here the R stands for regression, and the errors are in SSE.",
    price=0.5,
)
def rSquared(predicted, actual):
    sst, ssr, sse = sums(predicted, actual)
    return 1 - ssr / sst, sst, ssr, sse


@mistake(
    "never-negative",
    "You keep R2 from going below 0. A model that is worse than the mean has a negative R2.",
    kind="slip",
    each={"ABSOLUTE": [False, True]},
)
def rSquared(predicted, actual):
    r2, *rest = with_r2(*sums(predicted, actual))
    return abs(r2) if ABSOLUTE else max(r2, 0), *rest


@mistake(
    "not-squared", "You add up the sizes of the differences. Square each one first.", price=0.25
)
def rSquared(predicted, actual):
    mean = actual.mean()
    return with_r2(
        *(np.abs(d).sum() for d in (actual - mean, predicted - mean, actual - predicted))
    )


@mistake(
    "column-against-vector",
    "You subtract a flat vector from a column, so numpy makes an m x m table of every pair. Give "
    "both sides the same shape before you subtract.",
    price=0.25,
)
def rSquared(predicted, actual):
    return with_r2(*sums(predicted.reshape(-1, 1), np.ravel(actual)))


@mistake(
    "sum-by-subtraction",
    "You get SSR from SST and SSE. They add up only at the optimum, so compute SSR from its own formula.",
    kind="slip",
)
def rSquared(predicted, actual):
    sst, _, sse = sums(predicted, actual)
    return with_r2(sst, sst - sse, sse)


@mistake(
    "total-by-addition",
    "You add SSR and SSE to get SST. They add up only at the optimum, so compute SST from its own formula.",
    price=0.5,
)
def rSquared(predicted, actual):
    _, ssr, sse = sums(predicted, actual)
    return with_r2(ssr + sse, ssr, sse)


@mistake(
    "SSR-about-own-mean",
    "You measure SSR from the mean of the predictions. Use the mean of the actual values.",
    kind="slip",
)
def rSquared(predicted, actual):
    sst, _, sse = sums(predicted, actual)
    return with_r2(sst, squares(predicted - predicted.mean()), sse)


@mistake(
    "means-for-sums",
    "R2 is right, but SST, SSR and SSE are sums. Do not divide them by m.",
    kind="slip",
)
def rSquared(predicted, actual):
    return with_r2(*(each / len(actual) for each in sums(predicted, actual)))


@mistake(
    "wrong-returns",
    "R2 is right, but return exactly four values, in this order: R2, SST, SSR (of the regression), SSE (of the errors).",
    kind="slip",
    each={"PLACES": [(0,), (0, 1, 3, 2), (1, 2, 3, 0), (0, 3, 2, 1)]},
)
def rSquared(predicted, actual):
    values = with_r2(*sums(predicted, actual))
    return tuple(values[place] for place in PLACES) if PLACES[1:] else values[0]
