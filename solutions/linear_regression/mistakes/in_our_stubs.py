"""Code that is a mistake only in our stubs or notebook, where the shapes are the documented ones."""

# Our notebook has this line, so the grader takes each function here for work done in it.
import autograder.student
import numpy as np

from autograder.publishing.catalogue import mistake

expects_columns = mistake(
    "expects-columns",
    "This is right only when the vectors are columns. The exercise passes flat vectors, such as "
    "one of shape (m,). Print the shape of each argument, and write for those shapes.",
    price=0.25,
    match="symptom",
    right_as="column",
)


@expects_columns
def computeCost(X, y, theta):
    return np.mean((X @ theta[:, 0] - y[:, 0]) ** 2) / 2


@expects_columns
def gradientDescent(X, y, theta, alpha, num_iters):
    y, history = y.reshape(-1, 1), []
    for _ in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        history.append(np.mean((X @ theta - y) ** 2) / 2)
    return theta, history


@expects_columns
def normalEqn(X, y):
    return np.linalg.pinv(X) @ y[:, 0]


@expects_columns
def rms(predicted, actual):
    return np.sqrt(np.mean((predicted[:, 0] - actual[:, 0]) ** 2))
