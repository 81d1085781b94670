"""Slips in gradientDescent's J_history, beside a theta that is right."""

import numpy as np
from computeCost import computeCost

from autograder.publishing.catalogue import mistake


def right(X, y, theta, alpha, steps):
    history = []
    for _ in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history.append(computeCost(X, y, theta))
    return theta, history


@mistake(
    "history-before-update",
    "You record each cost before the step. Record it after theta has moved.",
    kind="slip",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    return final, [computeCost(X, y, theta), *history[:-1]]


@mistake(
    "history-too-long",
    "J_history has one entry too many. It holds one cost for each step, and none for the start.",
    kind="slip",
    each={"EXTRA": ["start", "leading zero", "trailing zero"]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    if EXTRA == "trailing zero":
        return final, [*history, 0]
    return final, [computeCost(X, y, theta) if EXTRA == "start" else 0, *history]


@mistake(
    "history-never-filled",
    "J_history is made but never filled. Store the cost in it after each step.",
    kind="slip",
    each={"LENGTH": [0, 1]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, num_iters)[0], np.zeros(LENGTH * num_iters)


@mistake(
    "history-overwritten",
    "Only the last cost survives in J_history. Inside the loop, put each cost in a place of its own.",
    kind="slip",
    each={"PLACE": ["alone", "first", "last", "all"]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    kept = np.zeros(1 if PLACE == "alone" else num_iters)
    kept[{"first": 0, "last": -1}.get(PLACE, ...)] = history[-1]
    return final, kept


@mistake(
    "history-appended-twice",
    "J_history gets two entries for each step. Record the cost once, and do not append to a "
    "list that was made full of zeros.",
    kind="slip",
    each={"OTHER": ["same", "before", "zeros"]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    if OTHER == "zeros":
        return final, [0] * num_iters + history
    others = history if OTHER == "same" else [computeCost(X, y, theta), *history[:-1]]
    return final, [cost for pair in zip(others, history) for cost in pair]


@mistake(
    "history-is-not-J",
    "J_history holds the sum of the squared errors, or half of it. J divides that sum by 2m: "
    "your computeCost gives it.",
    kind="slip",
    each={"TWO": [1, 2]},
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    return final, [float(cost) * TWO * len(y) for cost in history]


@mistake(
    "history-of-thetas",
    "J_history holds each step's theta. It should hold that theta's cost.",
    kind="slip",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    path = [theta]
    for _ in range(num_iters):
        path.append(right(X, y, path[-1], alpha, 1)[0])
    return path[-1], path[1:]


@mistake(
    "history-without-half",
    "J_history holds the mean squared error. J is half of that.",
    kind="slip",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    final, history = right(X, y, theta, alpha, num_iters)
    return final, [2 * float(cost) for cost in history]


@mistake(
    "history-of-starting-theta",
    "Every entry of J_history is the cost of the starting theta. Use the current one.",
    kind="slip",
)
def gradientDescent(X, y, theta, alpha, num_iters):
    return right(X, y, theta, alpha, num_iters)[0], [computeCost(X, y, theta)] * num_iters
