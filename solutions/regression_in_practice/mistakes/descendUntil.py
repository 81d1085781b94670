import numpy as np

from autograder.publishing.catalogue import mistake


def cost(X, y, theta):
    return np.mean(np.square(X @ theta - y)) / 2


def gradient(X, y, theta):
    return X.T @ (X @ theta - y) / len(y)


def one_by_one(X, y, theta, alpha):
    theta = theta.copy()
    for j in range(X.shape[1]):
        theta[j] -= alpha * gradient(X, y, theta)[j]
    return theta


def run(
    X, y, theta, alpha, tolerance, target, max_iters, stops=None, first=None, J=cost, step=None
):
    """The right descent, but for the parts that are given. `stops` sees the last two costs."""
    stops = stops or (lambda old, new: old - new <= tolerance or new <= target)
    costs = [J(X, y, theta) if first is None else first]
    for _ in range(max_iters):
        theta = step(X, y, theta, alpha) if step else theta - alpha * gradient(X, y, theta)
        costs.append(J(X, y, theta))
        if stops(*costs[-2:]):
            break
    return theta, costs[1:], bool(costs[-1] > costs[-2])


@mistake(
    "rise-not-noticed",
    "You go on after the cost has risen. The size of the change is not enough: look at its sign, "
    "and stop at the first rise.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return run(
        X,
        y,
        theta,
        alpha,
        tolerance,
        target,
        max_iters,
        lambda a, b: abs(a - b) <= tolerance or b <= target,
    )


@mistake(
    "first-step-not-compared",
    "You never stop after the first step, since you have nothing to compare it with. Work out "
    "the cost of the starting theta before the loop.",
    price=0.5,
)
def descendUntil(*arguments):
    return run(*arguments, first=np.inf)


@mistake(
    "stops-at-once",
    "You always stop after one step. The fall is the old cost minus the new, and the first old "
    "cost is that of the starting theta, not 0.",
    price=0.25,
    each={"FIRST": [0.0, None]},
)
def descendUntil(*arguments):
    return run(*arguments, stops=lambda a, b: True, first=FIRST)


@mistake(
    "compared-with-the-start",
    "You compare every cost with the starting one. After each step, the new cost must become the old.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    start = cost(X, y, theta)
    final, costs, _ = run(
        X,
        y,
        theta,
        alpha,
        tolerance,
        target,
        max_iters,
        lambda a, b: start - b <= tolerance or b <= target,
    )
    return final, costs, costs[-1] > start


@mistake(
    "target-ignored",
    "You go on after the cost has reached the target. That alone is a reason to stop.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return run(X, y, theta, alpha, tolerance, -1, max_iters)


@mistake(
    "tolerance-ignored",
    "You go on when the cost falls by less than the tolerance. Compare the tolerance with the "
    "fall in one step, not with the cost itself.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return run(X, y, theta, alpha, 0, target, max_iters)


@mistake(
    "both-reasons-needed",
    "You wait for a small fall and the target together. Either is enough: `or`, not `and`.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return run(
        X,
        y,
        theta,
        alpha,
        tolerance,
        target,
        max_iters,
        lambda a, b: b > a or (a - b <= tolerance and b <= target),
    )


@mistake(
    "never-stops-early",
    "You always take max_iters steps. Leave the loop as soon as there is a reason to stop.",
    price=0.25,
)
def descendUntil(*arguments):
    return run(*arguments, stops=lambda a, b: False)


@mistake(
    "limit-ignored",
    "You go on past max_iters steps. Count the steps, and stop at that limit.",
    price=0.5,
)
def descendUntil(*arguments):
    return run(*arguments[:-1], 1000)


@mistake(
    "limit-off-by-one",
    "When nothing else stops it, your descent takes one step more or less than max_iters. Check "
    "where your count starts and ends.",
    price=0.5,
    each={"EXTRA": [-1, 1]},
)
def descendUntil(*arguments):
    return run(*arguments[:-1], arguments[-1] + EXTRA)


@mistake(
    "relative-tolerance",
    "You divide the fall by the cost. That is a valid rule, but here the tolerance is for the fall itself.",
    kind="slip",
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    return run(
        X,
        y,
        theta,
        alpha,
        tolerance,
        target,
        max_iters,
        lambda a, b: (a - b) / a <= tolerance or b <= target,
    )


@mistake(
    "last-step-undone",
    "You return the theta from before the last step. Return the one after it, even if the cost rose.",
    kind="slip",
    each={"ALWAYS": [False, True], "KEPT": [None, -1]},
)
def descendUntil(X, y, theta, alpha, tolerance, target, max_iters):
    final, costs, rose = run(X, y, theta, alpha, tolerance, target, max_iters)
    if rose or (ALWAYS and len(costs) < max_iters):
        for _ in costs[1:]:
            theta = theta - alpha * gradient(X, y, theta)
        return theta, costs[:KEPT], rose
    return final, costs, rose


@mistake(
    "cost-is-not-J",
    "The cost that you record and test is not J. J divides the sum of the squared errors by 2m.",
    price=0.5,
    each={"FACTOR": ["2", "m", "2m"]},
)
def descendUntil(X, y, *rest):
    factor = {"2": 2, "m": len(y), "2m": 2 * len(y)}[FACTOR]
    return run(X, y, *rest, J=lambda *given: factor * cost(*given))


@mistake(
    "gradient-not-averaged",
    "Your steps are m times too large. Divide the gradient by the number of examples.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, *rule):
    return run(X, y, theta, alpha * len(y), *rule)


@mistake(
    "gradient-off-by-two",
    "Your steps are twice or half the right size. The cost divides by 2m, and its gradient by m.",
    price=0.5,
    each={"FACTOR": [2, 0.5]},
)
def descendUntil(X, y, theta, alpha, *rule):
    return run(X, y, theta, alpha * FACTOR, *rule)


@mistake(
    "sign-flipped",
    "You step uphill. The error is the prediction minus y, and the step is subtracted from theta.",
    price=0.5,
)
def descendUntil(X, y, theta, alpha, *rule):
    return run(X, y, theta, -alpha, *rule)


@mistake(
    "sequential-update",
    "Each component is updated with the new values of those before it. Every component must be "
    "computed from the same old theta.",
    price=0.5,
)
def descendUntil(*arguments):
    return run(*arguments, step=one_by_one)


@mistake(
    "given-theta-ignored",
    "You start from zeros. Start from the theta that is passed in.",
    price=0.5,
)
def descendUntil(X, y, theta, *rest):
    return run(X, y, 0 * theta, *rest)


@mistake(
    "rise-taken-for-convergence",
    "diverged is never True. A rise is also a fall of less than the tolerance, so test for the rise first.",
    kind="slip",
)
def descendUntil(*arguments):
    return *run(*arguments)[:2], False


@mistake(
    "flag-means-something-else",
    "Your third value is not `diverged`. It is True only when the last step raised the cost, and "
    "False for every other stop, the limit included.",
    kind="slip",
    each={"MEANING": ["opposite", "not converged"]},
)
def descendUntil(*arguments):
    theta, costs, rose = run(*arguments)
    return theta, costs, not rose if MEANING == "opposite" else rose or len(costs) == arguments[-1]


@mistake(
    "history-too-long",
    "J_history begins with the starting cost. Use that to compare with, but do not return it.",
    kind="slip",
)
def descendUntil(X, y, theta, *rest):
    final, costs, rose = run(X, y, theta, *rest)
    return final, [cost(X, y, theta), *costs], rose


@mistake(
    "history-padded",
    "J_history still has max_iters entries, with zeros for the steps never taken. Cut it to the "
    "steps taken, or append to a list.",
    kind="slip",
)
def descendUntil(*arguments):
    theta, costs, rose = run(*arguments)
    return theta, costs + [0] * (arguments[-1] - len(costs)), rose


@mistake(
    "history-lacks-last-step",
    "J_history lacks the cost of the step that stopped the run. Record the cost before you test it.",
    kind="slip",
    each={"ALWAYS": [False, True]},
)
def descendUntil(*arguments):
    theta, costs, rose = run(*arguments)
    return theta, costs[:-1] if ALWAYS or len(costs) < arguments[-1] else costs, rose


@mistake(
    "history-before-update",
    "You record each cost before the step. Record it after theta has moved.",
    kind="slip",
)
def descendUntil(X, y, theta, *rest):
    final, costs, rose = run(X, y, theta, *rest)
    return final, [cost(X, y, theta), *costs[:-1]], rose


@mistake(
    "history-never-filled",
    "J_history is made but never filled. Store the cost in it after each step.",
    kind="slip",
    each={"LENGTH": ["none", "steps", "limit"]},
)
def descendUntil(*arguments):
    theta, costs, rose = run(*arguments)
    return theta, np.zeros({"none": 0, "steps": len(costs), "limit": arguments[-1]}[LENGTH]), rose


@mistake(
    "wrong-returns",
    "theta is right, but return exactly three values: theta, then J_history, then diverged.",
    kind="slip",
    each={"PLACES": [(0,), (0, 1), (1, 0, 2), (0, 2, 1)]},
)
def descendUntil(*arguments):
    values = run(*arguments)
    return tuple(values[place] for place in PLACES) if PLACES[1:] else values[0]


@mistake(
    "changes-theta",
    "You change the caller's theta, so a second run would start where the first ended. Both "
    "`theta -= ...` and `theta[j] = ...` write into it. Work on a copy.",
    kind="slip",
)
def descendUntil(X, y, theta, *rest):
    result = run(X, y, theta, *rest)
    theta[:] = result[0]
    return result
