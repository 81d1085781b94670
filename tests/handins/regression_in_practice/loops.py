"""A made-up hand-in, all right: a beginner's loops and lists, and ddof=1."""
import math


def predict(row, theta):
    return sum(row[j] * theta[j] for j in range(len(theta)))


def half_mse(X, y, theta):
    return sum((predict(X[i], theta) - y[i]) ** 2 for i in range(len(y))) / 2 / len(y)


def step(X, y, theta, alpha):
    new = []
    for j in range(len(theta)):
        total = 0
        for i in range(len(y)):
            total += (predict(X[i], theta) - y[i]) * X[i][j]
        new.append(theta[j] - alpha * total / len(y))
    return new


def descend_until(X, y, theta, alpha, tol, goal, limit):
    history, before = [], half_mse(X, y, theta)
    while len(history) < limit:
        theta = step(X, y, theta, alpha)
        now = half_mse(X, y, theta)
        history.append(now)
        if now > before:
            return theta, history, 1
        if before - now < tol or now < goal:
            break
        before = now
    return theta, history, 0


def find_learning_rate(X, y, theta, alpha, steps):
    costs, good = [], 0
    for k in range(100):
        t = list(theta)
        for _ in range(steps):
            t = step(X, y, t, alpha * 3**k)
        costs.append(half_mse(X, y, t))
        if costs[-1] >= half_mse(X, y, theta):
            return good, costs
        good = alpha * 3**k


def sgd(X, y, theta, alpha, order):
    theta, losses = list(theta), []
    for i in order:
        error = predict(X[i], theta) - y[i]
        losses.append(0.5 * error * error)
        for j in range(len(theta)):
            theta[j] -= alpha * error * X[i][j]
    return theta, losses


def shifted(X, centre, width):
    return [[(row[j] - centre[j]) / width[j] for j in range(len(row))] for row in X]


def min_max_scale(X):
    low, span = [min(c) for c in zip(*X)], [max(c) - min(c) for c in zip(*X)]
    return shifted(X, low, span), low, span


def mean_normalise(X):
    mu, span = [sum(c) / len(c) for c in zip(*X)], [max(c) - min(c) for c in zip(*X)]
    return shifted(X, mu, span), mu, span


def poly_features(x, degree):
    return [[math.pow(value, p + 1) for p in range(degree)] for value in x]


def r_squared(predicted, actual):
    mean = sum(actual) / len(actual)
    sst = ssr = sse = 0
    for p, a in zip(predicted, actual):
        sst += (a - mean) ** 2
        ssr += (p - mean) ** 2
        sse += (a - p) ** 2
    return [(sst - sse) / sst, sst, ssr, sse]


def train_test_split(X, y, order, k):
    rows, values = [X[i] for i in order], [y[i] for i in order]
    return rows[:k], values[:k], rows[k:], values[k:]


def evaluate_model(X_train, y_train, X_test, y_test, alpha, steps):
    m = len(y_train)
    mu = [sum(c) / m for c in zip(*X_train)]
    sd = [math.sqrt(sum((v - a) ** 2 for v in c) / (m - 1)) for c, a in zip(zip(*X_train), mu)]
    train = [[1] + row for row in shifted(X_train, mu, sd)]
    test = [[1] + row for row in shifted(X_test, mu, sd)]
    theta = [0] * len(train[0])
    for _ in range(steps):
        theta = step(train, y_train, theta, alpha)
    return (
        math.sqrt(2 * half_mse(test, y_test, theta)),
        math.sqrt(2 * half_mse(train, y_train, theta)),
        theta,
    )
