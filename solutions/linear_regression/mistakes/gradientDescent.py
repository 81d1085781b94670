import numpy as np
from computeCost import computeCost

from autograder.publishing.catalogue import mistake


def gradient(X, y, theta):
    return X.T @ (X @ theta - y) / len(y)


def descend(X, y, theta, steps, step):
    history = []
    for _ in range(steps):
        theta = step(theta)
        history.append(computeCost(X, y, theta))
    return theta, history


def right(X, y, theta, alpha, steps):
    return descend(X, y, theta, steps, lambda t: t - alpha * gradient(X, y, t))


def one_by_one(X, y, theta, alpha, order):
    theta = theta.astype(float)
    for j in order:
        theta[j] -= alpha * gradient(X, y, theta)[j]
    return theta


def masked(X, y, theta, alpha, steps, moving):
    mask = np.zeros(theta.shape)
    mask[moving] = 1
    return descend(X, y, theta, steps, lambda t: t - alpha * mask * gradient(X, y, t))


@mistake(
    "sequential-update",
    "Each component is updated with the new values of those before it. Every component must be "
    "computed from the same old theta. Note that `temp = theta` makes no copy.",
    price=0.5,
    each={"DIRECTION": [1, -1]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    order = range(X.shape[1])[::DIRECTION]
    return descend(X, y, theta, num_iters, lambda t: one_by_one(X, y, t, alpha, order))


@mistake(
    "shared-temp",
    "The first step is right. In the later ones, each component is updated with the new values of "
    "those before it. That happens if two names come to mean one array, as after `theta = temp`.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    theta, first = right(X, y, theta, alpha, 1)
    order = range(X.shape[1])
    theta, rest = descend(X, y, theta, num_iters - 1, lambda t: one_by_one(X, y, t, alpha, order))
    return theta, first + rest


@mistake(
    "intercept-never-moves",
    "theta[0] never changes. If you loop over the components, start at 0.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return masked(X, y, theta, alpha, num_iters, slice(1, None))


@mistake(
    "last-component-never-moves",
    "The last component of theta never changes. A range already stops one short of its end.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return masked(X, y, theta, alpha, num_iters, slice(None, -1))


@mistake(
    "only-last-component-moves",
    "Only the last component of theta changes. If you loop over the components, check that the "
    "update is inside that loop.",
    price=0.25,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return masked(X, y, theta, alpha, num_iters, -1)


@mistake(
    "one-step-too-few",
    "You take one step too few. Check where your count starts and ends: range(1, num_iters) is one short.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, num_iters - 1)


@mistake(
    "one-step-too-many",
    "You take one step too many. range(num_iters) already runs num_iters times.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, num_iters + 1)


@mistake(
    "return-inside-loop",
    "Only one step is taken, and only one cost is recorded. Check that `return` comes after the "
    "loop, not inside it.",
    price=0.5,
    needs_every_value=True,
    each={"PADDED": [False, True]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, 1)
    return final, history + [0] * (num_iters - 1) * PADDED


@mistake(
    "one-step-only",
    "theta ends where one step takes it, however many steps are asked for. Every step must start "
    "from the last one's theta, and must move it.",
    price=0.25,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, 1)
    return final, history * num_iters


@mistake(
    "gradient-summed",
    "You add the whole gradient up into one number, so every component moves alike. The product "
    "with X transposed already sums over the examples, and leaves one number for each component.",
    price=0.25,
    each={"MEAN": [False, True]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    rate = alpha / X.shape[1] if MEAN else alpha
    return descend(X, y, theta, num_iters, lambda t: t - rate * gradient(X, y, t).sum())


@mistake(
    "gradient-not-averaged",
    "Your steps are m times too large. Divide the gradient by the number of examples.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha * len(y), num_iters)


@mistake(
    "gradient-averaged-twice",
    "Your steps are m times too small: you divide by m twice. A mean has already divided by m.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha / len(y), num_iters)


@mistake(
    "gradient-times-m",
    "You multiply the gradient by m where you should divide. Check your brackets.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha * len(y) ** 2, num_iters)


@mistake(
    "gradient-doubled",
    "Your steps are twice too large. The 2 from the square cancels the half in J.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, 2 * alpha, num_iters)


@mistake(
    "gradient-halved",
    "Your steps are half the right size. The cost divides by 2m, but its gradient only by m.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha / 2, num_iters)


@mistake(
    "sign-flipped",
    "You step uphill, so the cost rises. The error is the prediction minus y, and the step is "
    "subtracted from theta.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, -alpha, num_iters)


@mistake(
    "x-factor-missing",
    "Every component moves by the mean error. For component j, each example's error must first "
    "be multiplied by that example's feature j.",
    price=0.25,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return descend(X, y, theta, num_iters, lambda t: t - alpha * np.mean(X @ t - y))


@mistake(
    "stale-gradient",
    "Every step uses the gradient at the starting theta. Compute the errors again inside the "
    "loop, from the current theta.",
    price=0.25,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return descend(X, y, theta, num_iters, lambda t: t - alpha * gradient(X, y, theta))


@mistake(
    "gradient-not-reset",
    "Each step's gradient is added to those before it. Set the sum back to zero at the start of every step.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    past = []
    return descend(
        X, y, theta, num_iters, lambda t: past.append(gradient(X, y, t)) or t - alpha * sum(past)
    )


@mistake(
    "update-per-example",
    "theta moves after each example. Batch descent adds up the terms of all the examples first, "
    "and then moves once. Check the indentation of the update.",
    price=0.25,
    each={"AVERAGED": [True, False]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    def sweep(t):
        for i in range(len(y)):
            t = t - alpha / (len(y) if AVERAGED else 1) * gradient(X[i : i + 1], y[i : i + 1], t)
        return t

    return descend(X, y, theta, num_iters, sweep)


@mistake(
    "given-theta-ignored",
    "You start from a theta of your own. Start from the one that is passed in.",
    price=0.5,
    each={"START": [0.0, 1.0]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, np.full(theta.shape, START), alpha, num_iters)


@mistake(
    "fixed-alpha",
    "You use one learning rate, or none, whatever is passed in. Use the argument alpha.",
    price=0.5,
    each={"RATE": [0.001, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 1]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, RATE, num_iters)


@mistake(
    "fixed-step-count",
    "You take a fixed number of steps, whatever is passed in. Use the argument num_iters.",
    price=0.5,
    each={"STEPS": [10, 50, 100, 400, 1000, 1500]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, STEPS)


@mistake(
    "descent-fixed-m",
    "You divide by the size of one dataset, typed in or taken from a variable outside the "
    "function. Get m from the arguments.",
    price=0.5,
    each={"ROWS": [97, 47, 50]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha * len(y) / ROWS, num_iters)


@mistake(
    "descent-m-counts-columns",
    "Your m counts the columns of X. It should count the examples, which are the rows.",
    price=0.5,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha * len(y) / X.shape[1], num_iters)


@mistake(
    "theta-never-updated",
    "theta comes back as it went in. Assign each step's result to theta, and return that.",
    price=0,
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return descend(X, y, theta, num_iters, lambda t: t)


@mistake(
    "changes-theta",
    "You change the caller's theta, so a second run would start where the first ended. Both "
    "`theta -= ...` and `theta[j] = ...` write into it. Work on a copy.",
    kind="slip",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    theta[:] = final
    return final, history


@mistake(
    "integer-theta",
    "When theta arrives as integers, what you store in it is cut to whole numbers. A copy keeps "
    "that type, so convert it to float first.",
    kind="slip",
    match="cases",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return descend(
        X, y, theta, num_iters, lambda t: (t - alpha * gradient(X, y, t)).astype(t.dtype)
    )


@mistake("theta-alone", "You return theta alone. Return the history of costs too.", kind="slip")
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, num_iters)[0]


@mistake("history-first", "You return the costs first and theta second. Swap them.", kind="slip")
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, num_iters)[::-1]


@mistake(
    "returns-too-much",
    "You return more values than theta and J_history. Return only those two.",
    kind="slip",
    each={"PLACE": [1, 2]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    values = list(right(X, y, theta, alpha, num_iters))
    values.insert(PLACE, num_iters)
    return tuple(values)
