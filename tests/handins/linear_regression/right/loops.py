import math


def computeCost(X, y, theta):
    m = len(y)
    total = 0
    for i in range(m):
        h = 0
        for j in range(len(theta)):
            h += X[i][j] * theta[j]
        total += (h - y[i]) ** 2
    return total / (2 * m)


def gradientDescent(X, y, theta, alpha, num_iters):
    m = len(y)
    n = len(theta)
    w = [float(t) for t in theta]
    costs = []
    for step in range(num_iters):
        new = list(w)
        for j in range(n):
            slope = 0
            for i in range(m):
                h = sum(X[i][k] * w[k] for k in range(n))
                slope += (h - y[i]) * X[i][j]
            new[j] = w[j] - alpha * slope / m
        w = new
        costs.append(computeCost(X, y, w))
    return w, costs


def featureNormalize(X):
    m = len(X)
    n = len(X[0])
    scaled = [[float(value) for value in row] for row in X]
    means, spreads = [], []
    for j in range(n):
        values = [row[j] for row in X]
        mean = sum(values) / len(values)
        spread = math.sqrt(sum((v - mean) ** 2 for v in values) / len(values))
        for i in range(m):
            scaled[i][j] = (X[i][j] - mean) / spread
        means.append(mean)
        spreads.append(spread)
    return scaled, means, spreads


def normalEqn(X, y):
    n = len(X[0])
    columns = [[row[j] for row in X] for j in range(n)]
    rows = [[sum(p * q for p, q in zip(a, b)) for b in [*columns, y]] for a in columns]
    for j in range(n):
        rows[j] = [value / rows[j][j] for value in rows[j]]
        for i in range(n):
            if i != j:
                rows[i] = [a - rows[i][j] * b for a, b in zip(rows[i], rows[j])]
    return [row[n] for row in rows]


def rms(predicted, actual):
    count = len(actual)
    total = 0
    for i in range(count):
        total += (predicted[i] - actual[i]) ** 2
    return math.sqrt(total / count)
