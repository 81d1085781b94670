import numpy as np

from autograder.publishing.catalogue import mistake


def cost(X, y, theta):
    return np.mean(np.square(X @ theta - y)) / 2


def trial(X, y, theta, rate, steps):
    """The last theta, and the costs from the start onwards."""
    path = [cost(X, y, theta)]
    for _ in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
        path.append(cost(X, y, theta))
    return theta, path


def search(
    X, y, theta, alpha, steps, grow=lambda rate: 3 * rate, bar=lambda path, costs: path[0], gain=1
):
    """The right search, but for the parts that are given. A trial must end below `bar`."""
    best, costs = 0, []
    while True:
        path = trial(X, y, theta, gain * alpha, steps)[1]
        if not path[-1] < bar(path, costs):
            return best, [*costs, path[-1]]
        best, alpha, costs = alpha, grow(alpha), [*costs, path[-1]]


@mistake(
    "returns-the-failed-rate",
    "You return the rate that failed. Keep the last one that worked, and return that.",
    price=0.5,
    each={"EVEN_THE_FIRST": [True, False]},
)
def findLearningRate(X, y, theta, alpha, num_iters):
    rate, costs = search(X, y, theta, alpha, num_iters)
    return 3 * rate or EVEN_THE_FIRST * alpha, costs


@mistake(
    "untried-rate",
    "When the very first trial fails, you return a rate that never worked. Return 0 then.",
    kind="slip",
    each={"SHARE": [1, 1 / 3]},
)
def findLearningRate(X, y, theta, alpha, num_iters):
    rate, costs = search(X, y, theta, alpha, num_iters)
    return rate or SHARE * alpha, costs


@mistake(
    "not-tripled",
    "Your rates do not go alpha, 3 alpha, 9 alpha. Multiply the last rate by 3 each time.",
    price=0.5,
    each={"FACTOR": [2, 10]},
)
def findLearningRate(*arguments):
    return search(*arguments, grow=lambda rate: FACTOR * rate)


@mistake(
    "first-rate-skipped",
    "You triple alpha before you try it. The first trial uses alpha itself.",
    kind="slip",
)
def findLearningRate(X, y, theta, alpha, num_iters):
    return search(X, y, theta, 3 * alpha, num_iters)


@mistake(
    "given-alpha-ignored",
    "You start the search from a rate of your own. Start from the alpha that is passed in.",
    price=0.5,
    each={"FIRST": [0.001, 0.01]},
)
def findLearningRate(X, y, theta, alpha, num_iters):
    return search(X, y, theta, FIRST, num_iters)


@mistake(
    "trial-continues",
    "Each trial starts where the one before it ended. Start each from the given theta. If your "
    "descent changes its theta in place, hand it a copy.",
    price=0.5,
    each={"BAR": ["given", "current"]},
)
def findLearningRate(X, y, theta, alpha, num_iters):
    best, costs, start = 0, [], cost(X, y, theta)
    while True:
        theta, path = trial(X, y, theta, alpha, num_iters)
        costs.append(path[-1])
        if not path[-1] < (start if BAR == "given" else path[0]):
            return best, costs
        best, alpha = alpha, 3 * alpha


@mistake(
    "compared-with-last-trial",
    "You compare each trial with the one before it. Compare every trial with the cost of the given theta.",
    price=0.25,
)
def findLearningRate(*arguments):
    return search(*arguments, bar=lambda path, costs: costs[-1] if costs else path[0])


@mistake(
    "compared-within-the-trial",
    "You compare a trial's last cost with another of its own. A history begins after the first "
    "step, so it lacks the cost that you need: that of the given theta.",
    kind="slip",
    each={"PLACE": [1, -2]},
)
def findLearningRate(*arguments):
    return search(*arguments, bar=lambda path, costs: path[PLACE])


@mistake(
    "trial-cut-short",
    "You end a trial at its first rise, as descendUntil does. A trial takes all num_iters "
    "steps, and only its last cost decides.",
    kind="slip",
    each={"RISE_FAILS": [False, True]},
)
def findLearningRate(X, y, theta, alpha, num_iters):
    best, costs = 0, []
    while True:
        path = trial(X, y, theta, alpha, num_iters)[1]
        costs.append(next((new for old, new in zip(path, path[1:]) if new > old), path[-1]))
        if not costs[-1] < path[0] or (RISE_FAILS and path[-1] > path[-2]):
            return best, costs
        best, alpha = alpha, 3 * alpha


@mistake(
    "gradient-not-averaged",
    "Your steps are m times too large. Divide the gradient by the number of examples.",
    price=0.5,
)
def findLearningRate(X, y, *rest):
    return search(X, y, *rest, gain=len(y))


@mistake(
    "sign-flipped",
    "You step uphill, so even the first trial fails. Subtract the step from theta.",
    price=0.5,
)
def findLearningRate(*arguments):
    return search(*arguments, gain=-1)


@mistake(
    "failed-cost-left-out",
    "costs lacks the trial that failed. Record each cost before you test it.",
    kind="slip",
)
def findLearningRate(*arguments):
    rate, costs = search(*arguments)
    return rate, costs[:-1]


@mistake(
    "starting-cost-included",
    "costs begins with the starting cost. It holds one cost for each trial only.",
    kind="slip",
)
def findLearningRate(X, y, theta, *rest):
    rate, costs = search(X, y, theta, *rest)
    return rate, [cost(X, y, theta), *costs]


@mistake(
    "cost-is-not-J",
    "The costs that you return are not J. J divides the sum of the squared errors by 2m.",
    kind="slip",
    each={"FACTOR": ["2", "m", "2m"]},
)
def findLearningRate(X, y, *rest):
    rate, costs = search(X, y, *rest)
    return rate, np.array(costs) * {"2": 2, "m": len(y), "2m": 2 * len(y)}[FACTOR]


@mistake(
    "wrong-returns",
    "The rate is right, but return exactly two values: rate, then costs.",
    kind="slip",
    each={"ALONE": [True, False]},
)
def findLearningRate(*arguments):
    rate, costs = search(*arguments)
    return rate if ALONE else (costs, rate)


@mistake(
    "changes-theta",
    "You change the caller's theta. Both `theta -= ...` and `theta[j] = ...` write into it. Work on a copy.",
    kind="slip",
)
def findLearningRate(X, y, theta, *rest):
    result = search(X, y, theta, *rest)
    theta[:] = 0
    return result
