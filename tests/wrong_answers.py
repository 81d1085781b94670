"""Each known mistake as a learner might make it. None is taken from the catalogue."""

from typing import NamedTuple


class Wrong(NamedTuple):
    # The ids that must be named, with spaces between them.
    mistakes: str
    # The right hand-in that it starts from, in handins/linear_regression/right/.
    style: str
    # Within the exercise's function, each old text and the new text that replaces it.
    edits: dict[str, str]


COMPUTE_COST = [
    Wrong("no-half", "loops", {"total / (2 * m)": "total / m"}),
    Wrong("no-half", "columns", {"(2 * m)": "m"}),
    Wrong("no-half", "matrix_row", {"(2 * len(X))": "len(X)"}),
    Wrong("cost-not-averaged", "loops", {"total / (2 * m)": "0.5 * total"}),
    Wrong("cost-not-averaged", "matrix_column", {" / size(y)": ""}),
    Wrong("sum-of-squares", "loops", {"total / (2 * m)": "total"}),
    Wrong("times-m", "loops", {"total / (2 * m)": "total / 2 * m"}),
    Wrong("times-m", "matrix_row", {"(2 * len(X))": "2 * len(X)"}),
    Wrong("doubled-cost", "loops", {"total / (2 * m)": "2 / m * total"}),
    Wrong("cost-averaged-twice", "matrix_row", {".sum()": ".mean()"}),
    Wrong(
        "square-of-the-sum",
        "loops",
        {"(h - y[i]) ** 2": "h - y[i]", "total / (2 * m)": "total * total / 2 / m"},
    ),
    Wrong("square-of-the-sum", "matrix_row", {"np.power(gap, 2).sum()": "np.power(gap.sum(), 2)"}),
    Wrong("no-square", "loops", {"(h - y[i]) ** 2": "(h - y[i]) * 2"}),
    Wrong("no-square", "columns", {"e.dot(e)": "e.sum()"}),
    Wrong("absolute-errors", "loops", {"(h - y[i]) ** 2": "abs(y[i] - h)"}),
    Wrong("norm-not-squared", "matrix_row", {"np.power(gap, 2).sum()": "np.linalg.norm(gap)"}),
    Wrong("fixed-m", "columns", {"X.shape[0]": "97"}),
    Wrong("m-counts-columns", "loops", {"total / (2 * m)": "total / (2 * len(theta))"}),
    Wrong("m-counts-cells", "matrix_column", {"size(y)": "size(X)"}),
    Wrong("cost-m-minus-one", "loops", {"(2 * m)": "(2 * m - 2)"}),
    Wrong("first-example-skipped", "loops", {"range(m)": "range(1, m)"}),
    Wrong("last-example-skipped", "loops", {"range(m)": "range(0, m - 1)"}),
    Wrong("one-example-only", "loops", {"total +=": "total ="}),
    Wrong("one-example-only", "loops", {"    return": "        return"}),
    Wrong("elementwise-product", "matrix_column", {"r.T * r": "sum(r**2)"}),
    Wrong("y-added", "matrix_row", {"- y": "+ y"}),
    Wrong("only-y-squared", "loops", {"(h - y[i]) ** 2": "h - y[i] ** 2"}),
    Wrong("no-intercept", "loops", {"range(len(theta))": "range(1, len(theta))"}),
    Wrong("not-summed", "columns", {"e.dot(e)": "e * e"}),
    Wrong("not-summed", "matrix_row", {".sum()": ""}),
    Wrong(
        "column-against-vector",
        "columns",
        {"[:, 0] - y[:, 0]": ".flatten() - y.reshape(m, 1)", "e.dot(e)": "(e * e).sum()"},
    ),
    Wrong("two-parameters-only", "loops", {"range(len(theta))": "(0, 1)"}),
    Wrong("two-parameters-only no-half", "loops", {"range(len(theta))": "(0, 1)", "(2 * m)": "m"}),
    Wrong("reads-a-global", "loops", {"y[i]": "Y[i]"}),
    Wrong("nothing-returned", "matrix_row", {"return ": "J = "}),
    Wrong("fixed-answer", "loops", {"total / (2 * m)": "32.07"}),
    Wrong("placeholder", "loops", {"total / (2 * m)": "0.0"}),
    Wrong("rounded", "loops", {"total / (2 * m)": "float('%.2f' % (total / (2 * m)))"}),
    Wrong(
        "changes-an-argument",
        "loops",
        {"total += (h - y[i]) ** 2": "y[i] -= h; total += y[i] ** 2"},
    ),
    Wrong("returns-too-much", "columns", {"(2 * m)": "(2 * m), e"}),
    Wrong(
        "adds-its-own-ones", "columns", {"    m = ": "    X = np.insert(X, 0, 1, axis=1)\n    m = "}
    ),
    Wrong("m-is-longest-side", "columns", {"X.shape[0]": "max(X.shape)"}),
    Wrong(
        "row-against-column",
        "columns",
        {"[:, 0] - y[:, 0]": ".reshape(m, 1) - y.ravel()", "e.dot(e)": "(e * e).sum(axis=0)"},
    ),
    Wrong(
        "elementwise-product",
        "columns",
        {"X.dot(theta)[:, 0] - y[:, 0]": "np.ravel(X * theta - y)"},
    ),
    Wrong("expects-columns", "loops", {"y[i]": "y[i, 0]"}),
]

GRADIENT_DESCENT = [
    Wrong("sequential-update", "loops", {"new = list(w)": "new = w"}),
    Wrong(
        "sequential-update",
        "matrix_row",
        {"np.matrix(np.zeros(theta.shape))": "theta = theta * 1.0"},
    ),
    Wrong(
        "shared-temp", "loops", {"new = list(w)": "pass", "costs = []": "costs, new = [], [0] * n"}
    ),
    Wrong("shared-temp", "matrix_row", {"following = np": "following = theta if epoch else np"}),
    Wrong("intercept-never-moves", "loops", {"for j in range(n):": "for j in range(1, n):"}),
    Wrong("last-component-never-moves", "loops", {"for j in range(n):": "for j in range(n - 1):"}),
    Wrong("only-last-component-moves", "loops", {"    new[j] =": "new[j] ="}),
    Wrong("one-step-too-few", "loops", {"range(num_iters)": "range(1, num_iters)"}),
    Wrong("one-step-too-few", "columns", {"range(num_iters)": "range(1, num_iters)"}),
    Wrong("one-step-too-many", "matrix_column", {"< num_iters": "<= num_iters"}),
    Wrong("return-inside-loop", "loops", {"return w, costs": "    return w, costs"}),
    Wrong("return-inside-loop", "matrix_row", {"return": "    return"}),
    Wrong("gradient-summed", "columns", {".sum(axis=0).reshape(-1, 1)": ".sum()"}),
    Wrong("gradient-not-averaged", "loops", {"alpha * slope / m": "alpha * slope"}),
    Wrong("gradient-not-averaged", "matrix_row", {".mean()": ".sum()"}),
    Wrong("gradient-averaged-twice", "columns", {".sum(": ".mean("}),
    Wrong("gradient-times-m", "matrix_column", {"alpha / size(y)": "alpha * size(y)"}),
    Wrong("gradient-doubled", "loops", {"slope += ": "slope += 2 * "}),
    Wrong("gradient-halved", "columns", {"alpha / m": "alpha / (2 * m)"}),
    Wrong("sign-flipped", "loops", {"(h - y[i])": "(y[i] - h)"}),
    Wrong("sign-flipped", "matrix_column", {"theta - alpha": "theta + alpha"}),
    Wrong("x-factor-missing", "loops", {" * X[i][j]": ""}),
    Wrong("x-factor-missing", "matrix_row", {"np.multiply(gap, X[:, j])": "gap"}),
    Wrong("stale-gradient", "loops", {"w[k]": "theta[k]"}),
    Wrong("gradient-not-reset", "columns", {"slope = ": "slope += ", "m = X": "slope = 0; m = X"}),
    Wrong(
        "update-per-example",
        "columns",
        {
            "e = X.dot(theta) - y\n": "for x, t in zip(X, y):\n",
            "slope = (e * X).sum(axis=0)": "    slope = ((x @ theta - t) * x)",
            "theta = ": "    theta = ",
        },
    ),
    Wrong("given-theta-ignored", "loops", {"[float(t) for t in theta]": "[0] * n"}),
    Wrong("fixed-alpha", "columns", {"alpha / m": "0.01 / m"}),
    Wrong("fixed-alpha", "loops", {"alpha * slope / m": "slope / m"}),
    Wrong("fixed-step-count", "loops", {"range(num_iters)": "range(10)"}),
    Wrong("descent-fixed-m", "matrix_column", {"size(y)": "97"}),
    Wrong("descent-m-counts-columns", "loops", {"alpha * slope / m": "alpha * slope / n"}),
    Wrong("theta-never-updated", "loops", {"w = new": "pass"}),
    Wrong("changes-theta", "columns", {"theta = theta -": "theta -="}),
    Wrong("integer-theta", "loops", {"[float(t) for t in theta]": "theta", "list(w)": "w.copy()"}),
    Wrong("theta-alone", "loops", {"return w, costs": "return np.array(w)"}),
    Wrong("theta-alone", "loops", {"return w, costs": "return w"}),
    Wrong("theta-alone", "matrix_row", {"theta, record": "theta"}),
    Wrong(
        "theta-alone changes-theta", "columns", {"theta = theta -": "theta -=", "theta, J": "theta"}
    ),
    Wrong(
        "theta-alone sign-flipped",
        "columns",
        {"theta - alpha": "theta + alpha", "theta, J": "theta"},
    ),
    Wrong("history-first", "matrix_column", {"[theta, costs]": "costs, theta"}),
    Wrong("returns-too-much", "loops", {"return w, costs": "return w, costs, new"}),
    Wrong(
        "history-before-update",
        "loops",
        {
            "costs.append(computeCost(X, y, w))": "pass",
            "new = list": "costs.append(computeCost(X, y, w)); new = list",
        },
    ),
    Wrong("history-before-update", "columns", {"computeCost(X, y, theta)": "(e * e).mean() / 2"}),
    Wrong("history-too-long", "loops", {"costs = []": "costs = [computeCost(X, y, w)]"}),
    Wrong("history-too-long", "matrix_row", {"np.zeros(epochs)": "np.zeros(epochs + 1)"}),
    Wrong(
        "history-never-filled",
        "loops",
        {"costs.append(computeCost(X, y, w))": "computeCost(X, y, w)"},
    ),
    Wrong("history-never-filled", "columns", {"J[k, 0] =": "cost ="}),
    Wrong("history-overwritten", "matrix_row", {"record[epoch]": "record"}),
    Wrong(
        "history-overwritten",
        "loops",
        {"costs.append(computeCost(X, y, w))": "costs = [computeCost(X, y, w)]"},
    ),
    Wrong(
        "history-appended-twice",
        "loops",
        {"costs.append(computeCost(X, y, w))": "costs += [computeCost(X, y, w)] * 2"},
    ),
    Wrong(
        "history-is-not-J", "columns", {"computeCost(X, y, theta)": "((X @ theta - y) ** 2).sum()"}
    ),
    Wrong(
        "history-without-half",
        "columns",
        {"computeCost(X, y, theta)": "np.mean((X @ theta - y)**2)"},
    ),
    Wrong("history-of-thetas", "loops", {"computeCost(X, y, w)": "w"}),
    Wrong("history-of-starting-theta", "loops", {"(X, y, w)": "(X, y, theta)"}),
    Wrong("two-parameters-only", "loops", {"for j in range(n):": "for j in (0, 1):"}),
    Wrong("two-parameters-only sequential-update", "loops", {"len(theta)": "2", "list(w)": "w"}),
    Wrong("reads-a-global", "columns", {"range(num_iters)": "range(iterations)"}),
    Wrong("nothing-returned", "loops", {"return w, costs": "print(w, costs)"}),
    Wrong("fixed-answer", "loops", {"return w, costs": "return [-3.6303, 1.1664], costs"}),
    Wrong("placeholder", "loops", {"range(num_iters)": "range(0)"}),
    Wrong(
        "adds-its-own-ones", "columns", {"    m = ": "    X = np.c_[np.ones(len(X)), X]\n    m = "}
    ),
    Wrong(
        "one-step-only",
        "loops",
        {"new = list(w)": "w = new = list(map(float, theta)); new = list(w)"},
    ),
    Wrong(
        "elementwise-product",
        "columns",
        {
            "X.dot(theta)": "X * theta",
            "(e * X).sum(axis=0).reshape(-1, 1)": "X.T * e",
            "computeCost(X, y, theta)": "0",
        },
    ),
    Wrong(
        "theta-becomes-a-table", "columns", {".reshape(-1, 1)": "", "computeCost(X, y, theta)": "0"}
    ),
    Wrong("history-is-square", "columns", {"(num_iters, 1)": "(num_iters, num_iters)"}),
    Wrong("expects-columns", "columns", {}),
]

FEATURE_NORMALIZE = [
    Wrong("no-axis", "loops", {"[row[j] for row in X]": "[v for row in X for v in row]"}),
    Wrong("no-axis", "matrix_row", {"(0)": "()"}),
    Wrong("wrong-axis", "matrix_row", {"(0)": "(1)"}),
    Wrong("wrong-axis", "columns", {"axis=0": "axis=1", ", keepdims=True": ""}),
    Wrong("divides-by-variance", "loops", {"math.sqrt": ""}),
    Wrong("divides-by-variance", "columns", {"np.std": "np.var"}),
    Wrong("missing-brackets", "loops", {"(X[i][j] - mean) / spread": "X[i][j] - mean / spread"}),
    Wrong("mean-not-subtracted", "columns", {"(X - mu)": "X"}),
    Wrong("not-divided", "matrix_row", {" / width": ""}),
    Wrong("subtracted-backwards", "loops", {"(X[i][j] - mean)": "(mean - X[i][j])"}),
    Wrong("untouched-copy", "loops", {"scaled[i][j] =": "value ="}),
    Wrong("first-column-skipped", "loops", {"range(n)": "range(1, n)"}),
    Wrong("scales-by-range", "matrix_row", {"X.std(0)": "X.max(0) - X.min(0)"}),
    Wrong("changes-X integer-X", "loops", {"[[float(value) for value in row] for row in X]": "X"}),
    Wrong(
        "changes-X",
        "columns",
        {"Z = (X - mu) / sigma": "Z = np.asarray(X, float); Z -= mu; Z /= sigma"},
    ),
    Wrong("column-of-ones-added", "columns", {"return Z": "return np.insert(Z, 0, 1, axis=1)"}),
    Wrong(
        "integer-X", "columns", {"Z = (X - mu) / sigma": "Z = X.copy(); Z[:] = (X - mu) / sigma"}
    ),
    Wrong("X_norm-alone", "loops", {"return scaled, means, spreads": "return np.array(scaled)"}),
    Wrong("X_norm-alone", "loops", {"return scaled, means, spreads": "return scaled"}),
    Wrong("X_norm-alone no-axis", "matrix_row", {"(0)": "()", "width, centre, width": "width"}),
    Wrong("statistics-out-of-order", "columns", {"Z, mu, sigma": "mu, sigma, Z"}),
    Wrong("statistics-left-at-zero", "loops", {"(mean)": "(0)", "(spread)": "(0)"}),
    Wrong(
        "statistics-after-scaling", "columns", {"Z, mu, sigma": "Z, Z.mean(0), Z.std(0, ddof=1)"}
    ),
    Wrong(
        "mu-holds-centred-data", "columns", {"Z = (X - mu) / sigma": "mu = X - mu; Z = mu / sigma"}
    ),
    Wrong(
        "statistics-of-last-column",
        "loops",
        {"return scaled, means, spreads": "return scaled, mean, spread"},
    ),
    Wrong("other-sigma", "columns", {"Z, mu, sigma": "Z, mu, X.std(0)"}),
    Wrong("two-parameters-only", "loops", {"len(X[0])": "2"}),
    Wrong("reads-a-global", "loops", {"m = len(X)": "m = len(data)"}),
    Wrong("nothing-returned", "columns", {"return Z, mu, sigma": "print(Z)"}),
    Wrong(
        "fixed-answer",
        "loops",
        {"return scaled, means, spreads": "return [[-1, -1], [1, 1]], [2, 20], [1, 10]"},
    ),
    Wrong("placeholder", "columns", {"Z, mu, sigma": "X, 0, 0"}),
    Wrong(
        "range-of-whole-table", "matrix_row", {"X.std(0)": "X.max() - X.min()", "mean(0)": "mean()"}
    ),
    Wrong("matrix-division", "columns", {"(X - mu) / sigma": "(X - mu) @ np.linalg.pinv(sigma)"}),
]

NORMAL_EQN = [
    Wrong("elementwise-inverse", "columns", {"inv(X.T.dot(X))": "np.power(X.T.dot(X), -1)"}),
    Wrong("elementwise-inverse", "matrix_row", {"(X.T * X).I": "(1 / (X.T * X))"}),
    Wrong("no-inverse", "matrix_row", {".I": ""}),
    Wrong(
        "right-hand-side-only", "columns", {"inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])": "y.T.dot(X)"}
    ),
    Wrong("transpose-missing", "columns", {".dot(X.T)": ".dot(X)"}),
    Wrong("transpose-missing", "matrix_row", {"(X.T * X)": "(X * X)"}),
    Wrong(
        "inverts-X", "columns", {"inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])": "np.linalg.solve(X, y)"}
    ),
    Wrong("second-column-of-ones", "columns", {"return": "X = np.insert(X, 0, 1, axis=1); return"}),
    Wrong(
        "whole-lstsq-result",
        "columns",
        {"inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])": "np.linalg.lstsq(X.T @ X, X.T @ y)"},
    ),
    Wrong("divided-by-m", "loops", {"[row[n] for": "[row[n] / len(y) for"}),
    Wrong("two-parameters-only", "loops", {"len(X[0])": "2"}),
    Wrong("rounded", "loops", {"[row[n] for": "[round(row[n], 2) for"}),
    Wrong("reads-a-global", "columns", {"y[:, :1]": "Y"}),
    Wrong(
        "changes-an-argument",
        "columns",
        {"return": "t =", "(y[:, :1])": "(y[:, :1]); y -= X @ t; return t"},
    ),
    Wrong(
        "returns-too-much",
        "columns",
        {"(y[:, :1])": "(y[:, :1]), len(y)"},
    ),
    Wrong("nothing-returned", "matrix_row", {"return": "theta ="}),
    Wrong(
        "fixed-answer",
        "columns",
        {"inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])": "[89597.9, 139.2, -8738.0]"},
    ),
    Wrong(
        "placeholder",
        "columns",
        {"inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])": "np.zeros((X.shape[1], 1))"},
    ),
    Wrong(
        "elementwise-product",
        "columns",
        {"inv(X.T.dot(X)).dot(X.T).dot(y[:, :1])": "inv(X.T * X) * X.T * y"},
    ),
    Wrong("expects-columns", "columns", {}),
]

RMS = [
    Wrong("no-root", "loops", {"math.sqrt(total / count)": "total / count"}),
    Wrong("no-root", "matrix_row", {"np.sqrt": ""}),
    Wrong(
        "root-before-mean",
        "loops",
        {
            "(predicted[i] - actual[i]) ** 2": "math.sqrt((predicted[i] - actual[i]) ** 2)",
            "math.sqrt(total / count)": "total / count",
        },
    ),
    Wrong("square-after-mean", "columns", {"d.dot(d) / d.size": "d.mean() ** 2"}),
    Wrong("sum-for-mean", "matrix_row", {" / len(t)": ""}),
    Wrong("rms-m-minus-one", "loops", {"/ count": "/ (count - 1)"}),
    Wrong("rms-with-half", "columns", {"/ d.size": "/ (2 * d.size)"}),
    Wrong("root-twice", "loops", {"math.sqrt(total / count)": "math.sqrt(total / count) ** 0.5"}),
    Wrong("m-outside-root", "loops", {"math.sqrt(total / count)": "math.sqrt(total) / count"}),
    Wrong("halved-for-root", "loops", {"math.sqrt(total / count)": "(total / count) ** 1 / 2"}),
    Wrong("rms-no-square", "columns", {"d.dot(d)": "d.sum()"}),
    Wrong("deviation-of-errors", "matrix_row", {"p - t": "p - t - (p - t).mean()"}),
    Wrong("rms-fixed-m", "loops", {"/ count": "/ 106"}),
    Wrong("not-averaged", "columns", {"d.dot(d)": "d * d"}),
    Wrong(
        "column-against-vector",
        "loops",
        {"(predicted[i] - actual[i]) ** 2": "sum((predicted[i] - actual) ** 2)"},
    ),
    Wrong("rounded", "loops", {"math.sqrt(total / count)": "round(math.sqrt(total / count), 3)"}),
    Wrong("changes-an-argument", "matrix_row", {"gap = p - t": "gap = p; gap -= t"}),
    Wrong(
        "returns-too-much", "loops", {"math.sqrt(total / count)": "math.sqrt(total / count), total"}
    ),
    Wrong("reads-a-global", "loops", {"actual[i]": "y[i]"}),
    Wrong(
        "nothing-returned",
        "loops",
        {"return math.sqrt(total / count)": "print(math.sqrt(total / count))"},
    ),
    Wrong("fixed-answer", "loops", {"math.sqrt(total / count)": "5.0"}),
    Wrong("placeholder", "loops", {"total +=": "square ="}),
    Wrong(
        "row-against-column",
        "loops",
        {
            "math.sqrt": "np.sqrt",
            "total / count": "((np.c_[predicted] - actual.ravel()) ** 2).mean(0)",
        },
    ),
    Wrong("expects-columns", "columns", {}),
]

WRONG_ANSWERS = {
    "computeCost": COMPUTE_COST,
    "gradientDescent": GRADIENT_DESCENT,
    "featureNormalize": FEATURE_NORMALIZE,
    "normalEqn": NORMAL_EQN,
    "rms": RMS,
}
