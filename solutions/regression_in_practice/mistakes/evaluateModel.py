import numpy as np

from autograder.publishing.catalogue import also_right, mistake

# Each mistake runs with both deviations, since a student may have chosen either.
BOTH = {"DDOF": [0, 1]}


def scaled(rows, by):
    return (rows - by.mean(axis=0)) / by.std(axis=0, ddof=DDOF)


def ones(rows):
    return np.column_stack([np.ones(len(rows)), rows])


def descend(X, y, alpha, steps):
    theta = np.zeros(X.shape[1])
    for _ in range(steps):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta


def root_mean_square(errors):
    return np.sqrt(np.mean(errors**2))


def fitted(train, y_train, test, y_test, alpha, steps, measure=root_mean_square, fit=descend):
    theta = fit(train, y_train, alpha, steps)
    return measure(test @ theta - y_test), measure(train @ theta - y_train), theta


def run(X_train, y_train, X_test, y_test, alpha, steps, **changes):
    train, test = ones(scaled(X_train, X_train)), ones(scaled(X_test, X_train))
    return fitted(train, y_train, test, y_test, alpha, steps, **changes)


@also_right(each={"DDOF": [1]})
def evaluateModel(*arguments):
    return run(*arguments)


@mistake(
    "test-scaled-by-itself",
    "You scale the test rows with their own mean and deviation. theta was learned on the "
    "training rows' scale, so use the training rows' statistics for both sets.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, *rest):
    return fitted(ones(scaled(X_train, X_train)), y_train, ones(scaled(X_test, X_test)), *rest)


@mistake(
    "statistics-of-all-rows",
    "You take the mean and deviation of both sets together, so the test rows shape the model. "
    "Take them from the training rows alone.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, *rest):
    both = np.vstack([X_train, X_test])
    return fitted(ones(scaled(X_train, both)), y_train, ones(scaled(X_test, both)), *rest)


@mistake(
    "test-not-scaled",
    "You scale the training rows but not the test rows. theta fits scaled rows only.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, *rest):
    return fitted(ones(scaled(X_train, X_train)), y_train, ones(X_test), *rest)


@mistake(
    "nothing-scaled",
    "You descend on the features as they come. Turn them into z-scores first.",
    price=0.25,
)
def evaluateModel(X_train, y_train, X_test, *rest):
    return fitted(ones(X_train), y_train, ones(X_test), *rest)


@mistake(
    "scales-by-range",
    "You scale by the range. This exercise asks for z-scores.",
    kind="slip",
    each={"CENTRE": ["min", "mean"]},
)
def evaluateModel(X_train, y_train, X_test, *rest):
    centre, span = getattr(X_train, CENTRE)(axis=0), np.ptp(X_train, axis=0)
    return fitted(ones((X_train - centre) / span), y_train, ones((X_test - centre) / span), *rest)


@mistake(
    "no-axis",
    "You take one mean and deviation over the whole table. Each column needs its own.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, *rest):
    return fitted(
        ones(scaled(X_train, X_train.ravel())),
        y_train,
        ones(scaled(X_test, X_train.ravel())),
        *rest,
    )


@mistake(
    "no-intercept",
    "Your model has no intercept. After scaling, put a column of ones in front of each set.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, *rest):
    return fitted(scaled(X_train, X_train), y_train, scaled(X_test, X_train), *rest)


@mistake(
    "fitted-to-test-rows",
    "You fit a second theta to the test rows. Measure them with the theta from the training rows.",
    price=0.25,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    test = ones(scaled(X_test, X_train))
    return fitted(test, y_test, test, y_test, alpha, num_iters)[0], *run(
        X_train, y_train, X_test, y_test, alpha, num_iters
    )[1:]


@mistake(
    "tested-on-training-rows",
    "Your test RMS is the training RMS. Predict the test rows for it.",
    price=0.25,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, y_test, *rest):
    return run(X_train, y_train, X_train, y_train, *rest)


@mistake(
    "exact-fit",
    "You solve for the optimum. Take num_iters steps of descent from zeros, even if they fall short of it.",
    price=0.25,
    each=BOTH,
)
def evaluateModel(*arguments):
    return run(*arguments, fit=lambda X, y, *_: np.linalg.pinv(X) @ y)


@mistake(
    "gradient-not-averaged",
    "Your steps are m times too large. Divide the gradient by the number of training rows.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, X_test, y_test, alpha, num_iters):
    return run(X_train, y_train, X_test, y_test, alpha * len(y_train), num_iters)


@mistake(
    "one-step-too-few",
    "You take one step too few. Check where your count starts and ends: range(1, num_iters) is one short.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(*arguments):
    return run(*arguments[:-1], arguments[-1] - 1)


@mistake(
    "square-after-mean",
    "You average the errors before you square them, so they cancel. Square, average, and only then take the root.",
    price=0.25,
    each=BOTH,
)
def evaluateModel(*arguments):
    return run(*arguments, measure=lambda errors: abs(errors.mean()))


@mistake(
    "root-before-mean",
    "You average the sizes of the errors. Square, average, and only then take the root.",
    price=0.25,
    each=BOTH,
)
def evaluateModel(*arguments):
    return run(*arguments, measure=lambda errors: np.abs(errors).mean())


@mistake(
    "cost-for-rms",
    "You return J, its root, or the mean squared error. The RMS is the root of the mean squared error, with no half.",
    price=0.5,
    each={**BOTH, "FORM": [(1, 1), (2, 1), (2, 0.5)]},
)
def evaluateModel(*arguments):
    return run(*arguments, measure=lambda errors: (np.mean(errors**2) / FORM[0]) ** FORM[1])


@mistake(
    "test-divided-by-training-size",
    "You divide the test rows' squared errors by the number of training rows. Each set has its own m.",
    price=0.5,
    each=BOTH,
)
def evaluateModel(X_train, y_train, *rest):
    return run(
        X_train, y_train, *rest, measure=lambda errors: np.sqrt(np.sum(errors**2) / len(y_train))
    )


@mistake(
    "intercept-last",
    "Your intercept is the last entry of theta. Put the column of ones in front.",
    kind="slip",
    each=BOTH,
)
def evaluateModel(*arguments):
    *errors, theta = run(*arguments)
    return *errors, np.roll(theta, -1)


@mistake(
    "wrong-returns",
    "Return exactly three values, in this order: the test RMS, the training RMS, theta.",
    kind="slip",
    each={"DDOF": [0], "PLACES": [(0,), (0, 1), (1, 0), (1, 0, 2), (2, 1, 0), (2, 0, 1)]},
)
def evaluateModel(*arguments):
    values = run(*arguments)
    return tuple(values[place] for place in PLACES) if PLACES[1:] else values[0]


@mistake(
    "changes-an-argument",
    "You scale the caller's own array, so the original data is lost. Operators such as -= work in "
    "place. Put the result in a new variable.",
    kind="slip",
    each={"DDOF": [0], "POSITION": [0, 2]},
)
def evaluateModel(*arguments):
    result = run(*arguments)
    arguments[POSITION][:] = scaled(arguments[POSITION], arguments[0])
    return result
