"""Each known mistake of the first assignment as a MATLAB student would write it."""

# Arguments are passed by value and every number is a double, so MATLAB cannot make these.
PYTHON_ONLY = {
    "changes-an-argument",
    "changes-theta",
    "changes-X",
    "expects-columns",
    "integer-theta",
    "integer-X",
    "whole-lstsq-result",
}


def cost(value):
    return f"m = length(y); e = X * theta - y;\nJ = {value};"


def descent(step, record="J(k) = computeCost(X, y, theta);", before="", steps="1:num_iters"):
    return f"[m, n] = size(X); {before}\nfor k = {steps}\ne = X * theta - y;\n{step}\n{record}\nend"


def scaling(value, mu="mean(X)", sigma="std(X)", after=""):
    return f"mu = {mu}; sigma = {sigma};\nZ = {value};\n{after}"


def error(value):
    return f"m = length(a); e = p - a;\nr = {value};"


def returning(outputs, call, body):
    return f"function {outputs} = {call}\n{body}"


STEP = "theta = theta - alpha * X' * e / m;"
SCALED = "(X - mu) ./ sigma"
DESCENT = "gradientDescent(X, y, theta, alpha, num_iters)"
EACH_COMPONENT = "for j = {}\ntheta(j) = theta(j) - alpha * X(:, j)' * e / m;\nend"

COST = [
    ("nothing-returned", "disp(mean((X * theta - y) .^ 2) / 2)"),
    ("nothing-returned", "function computeCost(X, y, theta)\nJ = mean((X * theta - y) .^ 2) / 2"),
    ("fixed-answer", "J = 32.07;"),
    ("placeholder", cost("0 * sum(e)")),
    ("reads-a-global", "J = mean((X * theta - data(:, 2)) .^ 2) / 2;"),
    ("adds-its-own-ones", "X = [ones(size(y)), X];\n" + cost("mean(e .^ 2) / 2")),
    ("two-parameters-only", "J = mean((theta(1) + theta(2) * X(:, 2) - y) .^ 2) / 2;"),
    ("rounded", cost("round(100 * mean(e .^ 2) / 2) / 100")),
    ("column-against-vector", cost("sum(sum((theta' * X' - y) .^ 2)) / (2 * m)")),
    ("row-against-column", cost("sum((theta' * X' - y) .^ 2) / (2 * m)")),
    ("no-half", cost("mean(e .^ 2)")),
    ("cost-not-averaged", cost("e' * e / 2")),
    ("sum-of-squares", cost("e' * e")),
    ("times-m", cost("1 / 2 * m * sum(e .^ 2)")),
    ("doubled-cost", cost("sum(e .^ 2) / m * 2")),
    ("cost-averaged-twice", cost("mean(e .^ 2) / (2 * m)")),
    ("square-of-the-sum", cost("sum(e) ^ 2 / (2 * m)")),
    ("no-square", cost("sum(e) / (2 * m)")),
    ("absolute-errors", cost("sum(abs(e)) / (2 * m)")),
    ("norm-not-squared", cost("norm(e) / (2 * m)")),
    ("fixed-m", cost("sum(e .^ 2) / (2 * 97)")),
    ("m-counts-columns", cost("sum(e .^ 2) / (2 * size(X, 2))")),
    ("m-counts-cells", cost("sum(e .^ 2) / (2 * numel(X))")),
    ("m-is-longest-side", cost("sum(e .^ 2) / (2 * length(X))")),
    ("cost-m-minus-one", cost("sum(e .^ 2) / (2 * (m - 1))")),
    ("first-example-skipped", cost("sum(e(2:end) .^ 2) / (2 * m)")),
    ("last-example-skipped", cost("sum(e(1:m - 1) .^ 2) / (2 * m)")),
    ("one-example-only", cost("0") + "\nfor i = m\nJ = J + e(i) ^ 2 / (2 * m);\nend"),
    ("elementwise-product", cost("sum(sum((X .* theta' - y) .^ 2)) / (2 * m)")),
    ("y-added", cost("sum((X * theta + y) .^ 2) / (2 * m)")),
    ("only-y-squared", cost("sum(X * theta - y .^ 2) / (2 * m)")),
    ("no-intercept", cost("sum((X(:, 2:end) * theta(2:end) - y) .^ 2) / (2 * m)")),
    ("not-summed", cost("e .^ 2 / (2 * m)")),
    ("index-from-zero", cost("mean((theta(0) + theta(1) * X(:, 2) - y) .^ 2) / 2")),
    ("matrix-power", cost("sum(e ^ 2) / (2 * m)")),
    ("star-for-dot-star", cost("sum(e * e) / (2 * m)")),
    ("dot-star-for-star", "J = mean((X .* theta - y) .^ 2) / 2;"),
    ("slash-for-dot-slash", "m = size(y);\nJ = 1 / (2 * m) * sum((X * theta - y) .^ 2);"),
]
GRADIENT_DESCENT = [
    (
        "sequential-update",
        descent("for j = 1:n\ntheta(j) = theta(j) - alpha * X(:, j)' * (X * theta - y) / m;\nend"),
    ),
    (
        "shared-temp",
        descent(
            "for j = 1:n\nif k > 1, e = X * theta - y; end\n"
            "theta(j) = theta(j) - alpha * X(:, j)' * e / m;\nend"
        ),
    ),
    ("two-parameters-only", descent(EACH_COMPONENT.format("1:2"))),
    ("intercept-never-moves", descent(EACH_COMPONENT.format("2:n"))),
    ("last-component-never-moves", descent(EACH_COMPONENT.format("1:n - 1"))),
    ("only-last-component-moves", descent(EACH_COMPONENT.format("n"))),
    ("index-from-zero", descent(EACH_COMPONENT.format("0:n - 1"))),
    ("one-step-too-few", descent(STEP, before="J = [];", steps="1:num_iters - 1")),
    ("one-step-too-many", descent(STEP, steps="1:num_iters + 1")),
    ("return-inside-loop", descent(STEP, record="J(k) = computeCost(X, y, theta); return")),
    ("one-step-only", descent(STEP, steps="num_iters")),
    ("theta-becomes-a-table", descent("theta = theta - alpha * e' * X / m;")),
    ("gradient-summed", descent("theta = theta - alpha * sum(X' * e) / m;")),
    ("gradient-not-averaged", descent("theta = theta - alpha * X' * e;")),
    ("gradient-averaged-twice", descent("theta = theta - alpha * mean(e .* X)' / m;")),
    ("gradient-times-m", descent("theta = theta - alpha / 1 * m * X' * e;")),
    ("gradient-doubled", descent("theta = theta - 2 * alpha * X' * e / m;")),
    ("gradient-halved", descent("theta = theta - alpha * X' * e / (2 * m);")),
    ("sign-flipped", descent("theta = theta + alpha * X' * e / m;")),
    ("x-factor-missing", descent("theta = theta - alpha * sum(e) / m;")),
    ("stale-gradient", descent("theta = theta - g;", before="g = alpha*X'*(X*theta - y)/m;")),
    ("gradient-not-reset", descent("g = g + X'*e; theta = theta - alpha*g/m;", before="g = 0;")),
    (
        "update-per-example",
        descent("for i = 1:m\ntheta = theta - alpha * X(i,:)' * (X(i,:) * theta - y(i)) / m;\nend"),
    ),
    ("given-theta-ignored", descent(STEP, before="theta = zeros(n, 1);")),
    ("fixed-alpha", descent(STEP, before="alpha = 0.01;")),
    ("fixed-step-count", descent(STEP, steps="1:100")),
    ("descent-fixed-m", descent(STEP, before="m = 97;")),
    ("descent-m-counts-columns", descent(STEP, before="m = n;")),
    ("theta-never-updated", descent("next = theta - alpha * X' * e / m;")),
    ("theta-becomes-a-table", descent("theta = theta - alpha * sum(e .* X) / m;", "J(k) = 0;")),
    ("theta-alone", returning("theta", DESCENT, descent(STEP))),
    ("theta-alone", descent(STEP, record="")),
    ("history-first", returning("[J, theta]", DESCENT, descent(STEP))),
    (
        "returns-too-much",
        returning("[theta, k, J_history]", DESCENT, descent(STEP) + "\nJ_history = J;"),
    ),
    ("history-before-update", descent("J(k) = computeCost(X, y, theta);", record=STEP)),
    ("history-too-long", descent(STEP, before="J = zeros(num_iters + 1, 1);")),
    ("history-is-square", descent(STEP, before="J = zeros(num_iters);")),
    ("history-never-filled", descent(STEP, record="", before="J = zeros(num_iters, 1);")),
    ("history-never-filled", descent(STEP, record="", before="J = [];")),
    ("history-overwritten", descent(STEP, "J = computeCost(X, y, theta);")),
    (
        "history-appended-twice",
        descent(STEP, "J = [J; computeCost(X, y, theta)];", "J = zeros(num_iters, 1);"),
    ),
    ("history-is-not-J", descent(STEP, "J(k) = sum((X * theta - y) .^ 2);")),
    ("history-of-thetas", descent(STEP, "J(k, :) = theta';")),
    ("history-without-half", descent(STEP, "J(k) = mean((X * theta - y) .^ 2);")),
    ("history-of-starting-theta", descent(STEP, "J(k) = computeCost(X, y, t);", "t = theta;")),
]
FEATURE_NORMALIZE = [
    ("no-axis", scaling(SCALED, "mean(X(:))", "std(X(:))")),
    ("no-axis", scaling(SCALED, "mean(X, 'all')", "std(X, 0, 'all')")),
    ("wrong-axis", scaling(SCALED, "mean(X, 2)", "std(X, 0, 2)")),
    ("matrix-division", scaling("(X - mu) / sigma")),
    ("divides-by-variance", scaling(SCALED, sigma="var(X)")),
    ("missing-brackets", scaling("X - mu ./ sigma")),
    ("mean-not-subtracted", scaling("X ./ sigma")),
    ("not-divided", scaling("X - mu")),
    ("subtracted-backwards", scaling("(mu - X) ./ sigma")),
    ("untouched-copy", scaling("X")),
    ("first-column-skipped", scaling(SCALED, after="Z(:, 1) = X(:, 1);")),
    ("scales-by-range", scaling(SCALED, sigma="max(X) - min(X)")),
    ("range-of-whole-table", scaling(SCALED, "min(X(:))", "max(X(:)) - min(X(:))")),
    ("column-of-ones-added", scaling(f"[ones(size(X, 1), 1), {SCALED}]")),
    ("X_norm-alone", returning("Z", "featureNormalize(X)", scaling(SCALED))),
    (
        "statistics-out-of-order",
        returning("[mu, sigma, Z]", "featureNormalize(X)", scaling(SCALED)),
    ),
    ("statistics-left-at-zero", scaling("zscore(X)", *["zeros(1, size(X, 2))"] * 2)),
    ("statistics-after-scaling", scaling(SCALED, after="mu = mean(Z); sigma = std(Z);")),
    ("mu-holds-centred-data", scaling("mu ./ sigma", mu="X - mean(X)")),
    ("statistics-of-last-column", scaling(SCALED, after="mu = mu(end); sigma = sigma(end);")),
    ("other-sigma", scaling(SCALED, after="sigma = std(X, 1);")),
]
NORMAL_EQUATION = [
    ("elementwise-inverse", "theta = (X' * X) .^ -1 * X' * y;"),
    ("one-over-a-matrix", "theta = 1 / (X' * X) * X' * y;"),
    ("no-inverse", "theta = (X' * X) * X' * y;"),
    ("right-hand-side-only", "theta = X' * y;"),
    ("transpose-missing", "theta = inv(X' * X) * X * y;"),
    ("inverts-X", "theta = inv(X) * y;"),
    ("second-column-of-ones", "X = [ones(length(y), 1), X];\ntheta = pinv(X' * X) * X' * y;"),
    ("divided-by-m", "theta = X \\ y / length(y);"),
]
RMS = [
    ("no-root", error("mean(e .^ 2)")),
    ("root-before-mean", error("mean(sqrt(e .^ 2))")),
    ("square-after-mean", error("sqrt(mean(e) ^ 2)")),
    ("sum-for-mean", error("sqrt(sum(e .^ 2))")),
    ("rms-m-minus-one", error("sqrt(sum(e .^ 2) / (m - 1))")),
    ("rms-with-half", error("sqrt(sum(e .^ 2) / (2 * m))")),
    ("root-twice", error("sqrt(norm(e) / m)")),
    ("m-outside-root", error("norm(e) / m")),
    ("halved-for-root", error("mean(e .^ 2) ^ 1/2")),
    ("rms-no-square", error("sqrt(mean(e))")),
    ("deviation-of-errors", error("std(e, 1)")),
    ("rms-fixed-m", error("sqrt(sum(e .^ 2) / 106)")),
    ("not-averaged", error("sqrt(e .^ 2 / m)")),
    ("row-against-column", error("sqrt(mean((p' - a) .^ 2))")),
]
MISTAKES = [
    (exercise, *case)
    for exercise, cases in {
        "computeCost": COST,
        "gradientDescent": GRADIENT_DESCENT,
        "featureNormalize": FEATURE_NORMALIZE,
        "normalEqn": NORMAL_EQUATION,
        "rms": RMS,
    }.items()
    for case in cases
]
