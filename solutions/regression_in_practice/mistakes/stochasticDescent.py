import numpy as np

from autograder.publishing.catalogue import mistake


def error(X, y, theta, i):
    return X[i] @ theta - y[i]


def cost(X, y, theta):
    return np.mean(np.square(X @ theta - y)) / 2


def walk(X, y, theta, alpha, order, slope=None):
    """Every theta from the start onwards. `slope` replaces the right gradient of one example."""
    slope = slope or (lambda t, i: error(X, y, t, i) * X[i])
    path = [theta]
    for i in order:
        path.append(path[-1] - alpha * slope(path[-1], i))
    return path


def run(X, y, theta, alpha, order, slope=None):
    path = walk(X, y, theta, alpha, order, slope)
    return path[-1], [error(X, y, t, i) ** 2 / 2 for t, i in zip(path, order)]


@mistake(
    "still-divided-by-m",
    "You still divide the step by m, or by the number of steps. A step looks at one example, so "
    "there is nothing to average.",
    price=0.5,
    each={"BY_ROWS": [True, False]},
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, alpha / len(y if BY_ROWS else order), order)


@mistake(
    "whole-batch",
    "Every step of yours looks at all the examples, which is batch descent. Use only the row that order names.",
    price=0.25,
    each={"MEAN": [True, False]},
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, alpha / len(y) ** MEAN, order, lambda t, i: X.T @ (X @ t - y))


@mistake(
    "rows-misaligned",
    "You pair one example's features with another's y. Index X and y with the same row number from order.",
    price=0.5,
    each={"ORDERED": ["X", "y"]},
)
def stochasticDescent(X, y, theta, alpha, order):
    X, y = (X[order], y) if ORDERED == "X" else (X, y[order])
    return run(X, y, theta, alpha, range(len(order)))


@mistake(
    "order-ignored",
    "You go through the rows from the top. Visit the rows that order lists, as it lists them: "
    "its entries are the row numbers, not its positions.",
    price=0.25,
    each={"ROWS": ["all", "positions", "wrapped", "sorted"]},
)
def stochasticDescent(X, y, theta, alpha, order):
    steps = np.arange(len(order))
    rows = {
        "all": range(len(y)),
        "positions": steps,
        "wrapped": steps % len(y),
        "sorted": np.sort(order),
    }
    return run(X, y, theta, alpha, rows[ROWS])


@mistake(
    "one-step-for-each-row",
    "You take m steps. Take one for each entry of order, however long it is.",
    price=0.5,
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, alpha, [order[step] for step in range(len(y))])


@mistake(
    "rows-counted-from-one",
    "You take 1 from each row number. The numbers in order already count from 0.",
    price=0.5,
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, alpha, order - 1)


@mistake(
    "sequential-update",
    "You work out the error again for each component, after others have moved. Find it once a "
    "step, and use it for every component.",
    price=0.5,
)
def stochasticDescent(X, y, theta, alpha, order):
    def slope(start, i):
        moved = start.copy()
        for j in range(X.shape[1]):
            moved[j] -= alpha * error(X, y, moved, i) * X[i][j]
        return (start - moved) / alpha

    return run(X, y, theta, alpha, order, slope)


@mistake(
    "stale-error",
    "Every error is that of the starting theta. Each step must use the theta that the last one left.",
    price=0.25,
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, alpha, order, lambda t, i: error(X, y, theta, i) * X[i])


@mistake(
    "x-factor-missing",
    "Every component moves alike. Multiply the error by the example's features.",
    price=0.25,
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, alpha, order, lambda t, i: error(X, y, t, i))


@mistake(
    "sign-flipped",
    "You step uphill. The error is the prediction minus y, and the step is subtracted from theta.",
    price=0.5,
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, -alpha, order)


@mistake(
    "gradient-off-by-two",
    "Your steps are twice or half the right size. The 2 from the square cancels the half in the loss.",
    price=0.5,
    each={"FACTOR": [2, 0.5]},
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, theta, FACTOR * alpha, order)


@mistake(
    "return-inside-loop",
    "Only one step is taken, and only one loss is recorded. Check that `return` comes after the loop.",
    price=0.5,
    needs_every_value=True,
    each={"PADDED": [False, True]},
)
def stochasticDescent(X, y, theta, alpha, order):
    final, losses = run(X, y, theta, alpha, order[:1])
    return final, losses + [0] * (len(order) - 1) * PADDED


@mistake(
    "one-step-only",
    "theta ends where the first step takes it. Every entry of order must move it once more.",
    price=0.25,
)
def stochasticDescent(X, y, theta, alpha, order):
    final, _ = run(X, y, theta, alpha, order[:1])
    return final, [error(X, y, theta if k == 0 else final, i) ** 2 / 2 for k, i in enumerate(order)]


@mistake(
    "given-theta-ignored",
    "You start from zeros. Start from the theta that is passed in.",
    price=0.5,
)
def stochasticDescent(X, y, theta, alpha, order):
    return run(X, y, 0 * theta, alpha, order)


@mistake(
    "loss-after-step",
    "You record each loss after the step. Use the error that the step itself used.",
    kind="slip",
)
def stochasticDescent(X, y, theta, alpha, order):
    path = walk(X, y, theta, alpha, order)
    return path[-1], [error(X, y, t, i) ** 2 / 2 for t, i in zip(path[1:], order)]


@mistake(
    "loss-of-all-rows",
    "You record the cost J of all the rows, which is the work that this method avoids. A step's "
    "loss comes from its one example.",
    kind="slip",
    each={"AFTER": [0, 1]},
)
def stochasticDescent(X, y, theta, alpha, order):
    path = walk(X, y, theta, alpha, order)
    return path[-1], [cost(X, y, t) for t in path[AFTER:][: len(order)]]


@mistake(
    "loss-not-half-the-square",
    "A loss is half the squared error. Check the half and the square, and do not divide by m.",
    kind="slip",
    each={"LOSS": ["square", "error", "over m"]},
)
def stochasticDescent(X, y, theta, alpha, order):
    path = walk(X, y, theta, alpha, order)
    errors = np.array([error(X, y, t, i) for t, i in zip(path, order)])
    return path[-1], {"square": errors**2, "error": errors, "over m": errors**2 / 2 / len(y)}[LOSS]


@mistake(
    "losses-by-row",
    "You store each loss at its row's number. Store it at the step's number: a row may come twice, or never.",
    kind="slip",
)
def stochasticDescent(X, y, theta, alpha, order):
    final, losses = run(X, y, theta, alpha, order)
    kept = np.zeros(len(y))
    kept[order] = losses
    return final, kept


@mistake(
    "losses-never-filled",
    "losses is made but never filled. Store a loss in it at each step.",
    kind="slip",
    each={"LENGTH": [0, 1]},
)
def stochasticDescent(*arguments):
    return run(*arguments)[0], np.zeros(LENGTH * len(arguments[-1]))


@mistake(
    "wrong-returns",
    "theta is right, but return exactly two values: theta, then losses.",
    kind="slip",
    each={"ALONE": [True, False]},
)
def stochasticDescent(*arguments):
    theta, losses = run(*arguments)
    return theta if ALONE else (losses, theta)


@mistake(
    "changes-theta",
    "You change the caller's theta, so a second run would start where the first ended. Both "
    "`theta -= ...` and `theta[j] = ...` write into it. Work on a copy.",
    kind="slip",
)
def stochasticDescent(X, y, theta, alpha, order):
    result = run(X, y, theta, alpha, order)
    theta[:] = result[0]
    return result
