"""The seven experiments. scikit-learn gives z-scores and exact fits; the student, all the rest."""

from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.random import RandomState
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, root_mean_squared_error
from sklearn.preprocessing import add_dummy_feature, scale

from autograder.course.settings import Table
from autograder.report.lab import Lab, Result

from . import figures

Array = NDArray[np.float64]
Values = dict[str, Any]

FIRST_RATE = 0.001
# What the search finds for the housing z-scores, so that batch descent races at its best.
BATCH_RATE = 0.243
TARGET_COST = 11.5
SHUFFLES = 10


class Study(Table, frozen=True):
    """The choices in report.toml, beside the student's name."""

    stochastic_rate: Annotated[float, Meta(gt=0, le=1e6)] = 0.003
    epochs: Annotated[int, Meta(ge=1, le=30)] = 10
    curve_points: Annotated[int, Meta(ge=5, le=500)] = 15
    highest_degree: Annotated[int, Meta(ge=3, le=12)] = 12
    training_rows: Annotated[int, Meta(ge=100, le=500)] = 400


def run(lab: Lab) -> Values:
    districts, prices = columns(lab, "housing")
    X = add_dummy_feature(scale(districts))
    return {
        "stopping": stopping(lab),
        "flat_curve": flat_curve(lab),
        "rate_search": rate_search(lab, X, prices),
        "stochastic": stochastic(lab, X, prices),
        "scalings": scalings(lab, districts, prices),
        "curves": curves(lab),
        "r_squared": r_squared(lab, districts, prices),
        "splits": splits(lab, districts, prices),
    }


def stopping(lab: Lab) -> list[Values]:
    population, y = columns(lab, "ex1data1")
    X = add_dummy_feature(population)
    settings = [
        (0.01, 1e-6, 0, 9999),
        (0.01, 1e-6, 5, 9999),
        (0.01, 1e-6, 0, 100),
        (0.03, 1e-6, 0, 9999),
    ]
    names = "alpha", "tolerance", "target", "max_iters"
    return [
        dict(zip(names, rule, strict=True), fit=lab.attempt(descend, lab, X, y, *rule))
        for rule in settings
    ]


def flat_curve(lab: Lab) -> Values:
    features, y = columns(lab, "ex1data2")
    fit = lab.attempt(descend, lab, add_dummy_feature(features), y, 1e-8, 100, 0, 9999)
    model = LinearRegression().fit(features, y)
    least = mean_squared_error(y, model.predict(features)) / 2
    lab.figure("flat_curve", figures.flat_curve, fit, least)
    return {"fit": fit, "optimum": {"theta": [model.intercept_, *model.coef_], "J": least}}


def rate_search(lab: Lab, X: Array, y: Array) -> Result:
    def trials() -> Values:
        found = search(lab, X, y, 10)
        costs = found.part("costs")
        # A search that never ends is drawn no further than any sane one goes.
        rates = FIRST_RATE * 3.0 ** np.arange(min(np.size(costs), 30))
        return {"rate": found["rate"], "rates": rates, "costs": costs}

    result = lab.attempt(trials)
    lab.figure("rate_search", figures.rate_search, result)
    return result


def stochastic(lab: Lab, X: Array, y: Array) -> Values:
    epochs, alpha, shuffler = lab.study.epochs, lab.study.stochastic_rate, RandomState(0)
    order = np.concatenate([shuffler.permutation(len(y)) for _ in range(epochs)])

    def by_epoch() -> Values:
        start = np.zeros(X.shape[1])
        fit = lab.call(
            "stochasticDescent", X, y, start, alpha, order, theta=start.shape, losses=order.shape
        )
        means = fit["losses"].reshape(epochs, -1).mean(axis=1)
        return {
            "theta": fit["theta"],
            "losses": fit["losses"],
            "means": means,
            # Worse than the start, whose errors are the prices themselves. True of NaN too.
            "diverged": not means[-1] < y @ y / len(y) / 2,
        }

    single, batch = (
        lab.attempt(by_epoch),
        lab.attempt(descend, lab, X, y, BATCH_RATE, 1e-6, 0, epochs),
    )
    lab.figure("stochastic", figures.stochastic, single, batch)
    return {"stochastic": single, "batch": batch, "batch_rate": BATCH_RATE}


def scalings(lab: Lab, districts: Array, y: Array) -> Values:
    def race(function: str) -> Values:
        if function == "z_scores":
            scaled = scale(districts)
        else:
            scaled = lab.call(function, districts, X_scaled=districts.shape)["X_scaled"]
        X = add_dummy_feature(scaled)
        rate = search(lab, X, y, 50)["rate"]
        return {"rate": rate, **descend(lab, X, y, rate, 1e-9, TARGET_COST, 2000)}

    runs = {name: lab.attempt(race, name) for name in ("minMaxScale", "meanNormalize", "z_scores")}
    lab.figure("scalings", figures.scalings, *runs.values())
    return {"target": TARGET_COST, "runs": runs}


def curves(lab: Lab) -> Values:
    noise = RandomState(1)
    seen, new = np.linspace(500, 2500, lab.study.curve_points), noise.uniform(500, 2500, 200)
    y_seen, y_new = (3000 * x - x**2 + noise.normal(0, 100_000, len(x)) for x in (seen, new))
    along = np.linspace(500, 2500, 200)
    x = np.concatenate([seen, new, along])

    def fit(features: Array) -> Values:
        model = LinearRegression().fit(features[: len(seen)], y_seen)
        on_seen, on_new, line = np.split(model.predict(features), [len(seen), -len(along)])
        return {
            "training": root_mean_squared_error(y_seen, on_seen),
            "test": root_mean_squared_error(y_new, on_new),
            "line": line,
        }

    def polynomial(degree: int) -> Values:
        powers = lab.call("polyFeatures", (x - 1500) / 1000, degree, X_poly=(len(x), degree))
        return fit(powers["X_poly"])

    fits = [lab.attempt(polynomial, d) for d in range(1, lab.study.highest_degree + 1)]
    lab.figure("curves", figures.curves, seen, y_seen, along, fits)
    return {"by_degree": fits, "square_root": lab.attempt(fit, np.column_stack([x, np.sqrt(x)]))}


def r_squared(lab: Lab, districts: Array, prices: Array) -> Values:
    def judge(predicted: Array, actual: Array) -> Result:
        return lab.call("rSquared", predicted, actual, R2=(), SST=(), SSR=(), SSE=())

    population, profit = columns(lab, "ex1data1")
    line = LinearRegression().fit(population, profit).predict(population)
    predicted = LinearRegression().fit(districts, prices).predict(districts)
    lab.figure("residuals", figures.residuals, predicted, prices - predicted)
    fits = {
        "best_line": judge(line, profit),
        "guess": judge(population[:, 0] - 1, profit),
        "housing": judge(predicted, prices),
    }
    return {
        **fits,
        "sums": {
            name: lab.attempt(lambda parts: {"sum": parts["SSR"] + parts["SSE"]}, parts)
            for name, parts in fits.items()
        },
        "correlation_squared": np.corrcoef(population[:, 0], profit)[0, 1] ** 2,
    }


def splits(lab: Lab, districts: Array, y: Array) -> Values:
    rows, width = lab.study.training_rows, districts.shape[1]
    rest = len(y) - rows
    shapes = {
        "X_train": (rows, width),
        "y_train": (rows,),
        "X_test": (rest, width),
        "y_test": (rest,),
    }

    def evaluate(order: NDArray[Any]) -> Values:
        split = lab.call("trainTestSplit", districts, y, order, rows, **shapes)
        parts = [split[name] for name in shapes]
        errors = lab.call("evaluateModel", *parts, 0.05, 100, test_rms=(), train_rms=())
        return {"test": errors["test_rms"], "training": errors.part("train_rms")}

    shuffler = RandomState(0)
    runs = [lab.attempt(evaluate, shuffler.permutation(len(y))) for _ in range(SHUFFLES)]
    mean = lab.attempt(lambda: {k: np.mean([run[k] for run in runs]) for k in ("training", "test")})
    lab.figure("splits", figures.splits, runs)
    return {"test_rows": rest, "runs": runs, "mean": mean}


def columns(lab: Lab, dataset: str) -> tuple[Array, Array]:
    rows = lab.data[dataset]
    return rows[:, :-1], rows[:, -1]


def descend(lab: Lab, X: Array, y: Array, *rule: float) -> Values:
    start = np.zeros(X.shape[1])
    fit = lab.call(
        "descendUntil", X, y, start, *rule, theta=start.shape, J_history=(None,), diverged=()
    )
    values = {name: fit.part(name) for name in ("J_history", "diverged")}
    # Without a history, its gap stands for the values that are read from it.
    history, known = values["J_history"], fit.has("J_history")
    steps, last = (len(history), history[-1]) if known else (history, history)
    return {"theta": fit["theta"], **values, "steps": steps, "J": last}


def search(lab: Lab, X: Array, y: Array, steps: int) -> Result:
    start = np.zeros(X.shape[1])
    return lab.call("findLearningRate", X, y, start, FIRST_RATE, steps, rate=(), costs=(None,))
