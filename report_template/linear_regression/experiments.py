"""The five experiments. Every theta, cost and RMS comes from the student's own functions."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from msgspec import Meta
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression

from autograder.course.settings import Table
from autograder.report.lab import Lab, Result
from autograder.wording import language

from . import figures

Array = NDArray[np.float64]
Values = dict[str, Any]

SEED = 0
MAX_RUNS = 24
MAX_STEPS = 200_000


class Study(Table, frozen=True):
    """What a student may choose in report.toml, with the defaults."""

    learning_rates: Annotated[
        tuple[Annotated[float, Meta(gt=0, le=1e6)], ...], Meta(min_length=1, max_length=12)
    ] = (0.001, 0.01, 0.1, 0.35)
    iterations: Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(min_length=1)] = (100, 1000)
    training_rows: Annotated[int, Meta(ge=30, le=500)] = 400

    def __post_init__(self) -> None:
        in_chinese = language() == "zh"
        if len(self.learning_rates) * len(self.iterations) > MAX_RUNS:
            raise ValueError(
                f"learning_rates 与 iterations 的组合超过了 {MAX_RUNS} 次运行"
                if in_chinese
                else f"learning_rates and iterations make more than {MAX_RUNS} runs"
            )
        if len(self.learning_rates) * sum(self.iterations) > MAX_STEPS:
            raise ValueError(
                f"各次运行的迭代次数合计超过了 {MAX_STEPS:,} 次"
                if in_chinese
                else f"the runs add up to more than {MAX_STEPS:,} iterations"
            )


def run(lab: Lab) -> Values:
    return {
        "food_trucks": food_trucks(lab),
        "heights": heights(lab),
        "houses": houses(lab),
        "housing": housing(lab),
        "parameter_study": parameter_study(lab),
    }


def food_trucks(lab: Lab) -> Values:
    table = pd.read_csv(lab.data.paths("ex1data1")[0], names=["population", "profit"])
    X, y = with_ones(table["population"].to_numpy()), table["profit"].to_numpy()
    alpha, steps, populations = 0.01, 1500, np.array([35_000, 70_000])
    stops = [1, 2, 5, 20, *range(100, steps, 200), steps]
    stages = descents(lab, X, y, [alpha], stops)

    def profits(fit: Result) -> Values:
        return {"dollars": with_ones(populations / 10_000) @ fit["theta"] * 10_000}

    def path() -> Values:
        thetas = [stages[alpha, stop]["theta"] for stop in stops]
        return {"steps": [0, *stops], "theta": np.array([np.zeros(2), *thetas])}

    fits = {
        "descent": lab.attempt(judged, stages[alpha, steps], X, y, alpha, np.zeros(2)),
        "normal_equation": solve(lab, X, y),
        "scikit_learn": scikit_learn(lab, X, y),
    }
    descent_path = lab.attempt(path)
    surface = cost_surface(lab, X, y, (-10, 10), (-1, 4))
    lab.figure("trucks_data", figures.trucks_data, X[:, 1], y)
    lab.figure("trucks_lines", figures.trucks_lines, X[:, 1], y, *map(line_of, fits.values()))
    lab.figure("trucks_history", figures.history, fits["descent"], "($10,000)²", "（万美元²）")
    lab.figure("trucks_surface", figures.trucks_surface, surface, descent_path)
    return {
        "first_rows": table.head().to_numpy(),
        "summary": table.describe().T.to_dict("list"),
        "alpha": alpha,
        "iterations": steps,
        "cost_at_zero": lab.call("computeCost", X, y, np.zeros(2), J=()),
        **fits,
        "costs": {name: cost_of(lab, X, y, fit) for name, fit in fits.items()},
        "populations": populations,
        "profits": {name: lab.attempt(profits, fit) for name, fit in fits.items()},
        "path": descent_path,
        "surface": surface,
    }


def heights(lab: Lab) -> Values:
    age, y = lab.data["ex2"].T
    X, alpha, steps, ages = with_ones(age), 0.07, 1500, np.array([3.5, 7])
    random_start = np.random.RandomState(SEED).uniform(-1, 1, 2)

    def predict(fit: Result) -> Values:
        return {"metres": with_ones(ages) @ fit["theta"]}

    fits = {
        "one_step": descend(lab, X, y, alpha, 1),
        "from_zeros": descend(lab, X, y, alpha, steps),
        "from_random": descend(lab, X, y, alpha, steps, random_start),
        "lab_rate": descend(lab, X, y, 0.05, steps),
    }
    surface = cost_surface(lab, X, y, (-3, 3), (-1, 1))
    lines = line_of(fits["from_zeros"]), line_of(fits["from_random"])
    lab.figure("heights_line", figures.heights_line, age, y, *lines)
    lab.figure("heights_surface", figures.heights_surface, surface, fits["from_zeros"])
    return {
        "alpha": alpha,
        "iterations": steps,
        "random_start": random_start,
        **fits,
        "ages": ages,
        "predictions": {name: lab.attempt(predict, fit) for name, fit in fits.items()},
        "surface": surface,
    }


def houses(lab: Lab) -> Values:
    rows = lab.data["ex1data2"]
    features, y = rows[:, :2], rows[:, 2]
    house, alpha, steps = np.array([1650, 3]), 0.3, 400
    scaling = normalize(lab, features)

    def descend_scaled(rate: float, count: int) -> Values:
        return descent(lab, with_ones(scaling["X_norm"]), y, rate, count)

    def in_original_units(fit: Result) -> Values:
        slopes = fit["theta"][1:] / scaling["sigma"]
        theta = np.array([fit["theta"][0] - slopes @ scaling["mu"], *slopes])
        return {"theta": theta, "diverged": fit["diverged"]}

    def price(fit: Result) -> Values:
        return {"dollars": fit["theta"] @ np.array([1, *house])}

    scaled = lab.attempt(descend_scaled, alpha, steps)
    fits = {
        "descent": lab.attempt(in_original_units, scaled),
        "normal_equation": solve(lab, with_ones(features), y),
        "scikit_learn": scikit_learn(lab, with_ones(features), y),
    }
    rates = [0.001, 0.03, 0.1, 0.3, 1.4]
    curves = [lab.attempt(descend_scaled, rate, 50) for rate in rates]
    lab.figure("houses_rates", figures.houses_rates, rates, curves)
    return {
        "scaling": lab.attempt(lambda: {key: scaling.part(key) for key in ("mu", "sigma")}),
        "alpha": alpha,
        "iterations": steps,
        "scaled_descent": scaled,
        **fits,
        "house": house,
        "prices": {name: lab.attempt(price, fit) for name, fit in fits.items()},
        "learning_rates": [{"alpha": a, "fit": fit} for a, fit in zip(rates, curves, strict=True)],
    }


def housing(lab: Lab) -> Values:
    split = Split(lab, 400)
    (trial,) = split.trials([0.05], [100])
    optimum = lab.attempt(lambda: {"theta": solve(lab, split.X_train(), split.y_train)["theta"]})
    lab.figure("housing_history", figures.history, trial["fit"], "($1000)²", "（千美元²）")
    lab.figure("housing_prices", figures.housing_prices, split.y_test, trial["predicted"])
    return {
        "features": lab.data.listed["housing"].columns[:-1],
        "training_rows": len(split.y_train),
        "test_rows": len(split.y_test),
        "test_prices": split.y_test,
        **trial,
        "optimum": {"fit": optimum, "rms": lab.attempt(split.errors, optimum)},
    }


def parameter_study(lab: Lab) -> Values:
    study: Study = lab.study
    split = Split(lab, study.training_rows)
    rates, counts = sorted(set(study.learning_rates)), sorted(set(study.iterations))
    runs = split.trials(rates, counts)
    longest = [trial["fit"] for trial in runs if trial["iterations"] == counts[-1]]
    lab.figure("study_history", figures.study_history, rates, longest)
    panels = [{key: run[key] for key in ("alpha", "iterations", "predicted")} for run in runs]
    lab.figure("study_prices", figures.study_prices, split.y_test, panels)
    return {"training_rows": len(split.y_train), "test_rows": len(split.y_test), "runs": runs}


class Split:
    """The housing rows in a fixed shuffle, both parts scaled with the training statistics."""

    def __init__(self, lab: Lab, training_rows: int) -> None:
        # Unlike the newer generators, RandomState promises the same shuffle in every NumPy.
        rows = np.random.RandomState(SEED).permutation(lab.data["housing"])
        train, self.test = rows[:training_rows], rows[training_rows:]
        self.lab, self.y_train, self.y_test = lab, train[:, -1], self.test[:, -1]
        self.scaling = normalize(lab, train[:, :-1])

    def X_train(self) -> Array:
        return with_ones(self.scaling["X_norm"])

    def X_test(self) -> Array:
        return with_ones((self.test[:, :-1] - self.scaling["mu"]) / self.scaling["sigma"])

    def errors(self, fit: Result) -> Values:
        def rms(X: Array, y: Array) -> Any:
            predicted = X @ fit["theta"]
            if not np.isfinite(predicted).all():
                return np.nan
            return self.lab.call("rms", predicted, y, RMS=())["RMS"]

        training, test = rms(self.X_train(), self.y_train), rms(self.X_test(), self.y_test)
        return {"training": training, "test": test}

    def trials(self, rates: list[float], counts: list[int]) -> list[Values]:
        """One for each learning rate with each number of steps."""
        lab, y = self.lab, self.y_train
        runs = lab.attempt(lambda: {"fits": descents(lab, self.X_train(), y, rates, counts)})

        def judge(alpha: float, steps: int) -> Values:
            X = self.X_train()
            return judged(runs["fits"][alpha, steps], X, y, alpha, np.zeros(X.shape[1]))

        def predict(fit: Result) -> Values:
            return {"prices": self.X_test() @ fit["theta"], "diverged": fit["diverged"]}

        def trial(alpha: float, steps: int) -> Values:
            fit = lab.attempt(judge, alpha, steps)
            return {
                "alpha": alpha,
                "iterations": steps,
                "fit": fit,
                "rms": lab.attempt(self.errors, fit),
                "predicted": lab.attempt(predict, fit),
            }

        return [trial(alpha, steps) for alpha in rates for steps in counts]


def with_ones(features: Array) -> Array:
    return np.column_stack([np.ones(len(features)), features])


def descent(
    lab: Lab, X: Array, y: Array, alpha: float, steps: int, start: Array | None = None
) -> Values:
    start = np.zeros(X.shape[1]) if start is None else start
    fit = lab.call(
        "gradientDescent", X, y, start, alpha, steps, theta=start.shape, J_history=(None,)
    )
    return judged(fit, X, y, alpha, start)


def descents(
    lab: Lab, X: Array, y: Array, rates: list[float], counts: list[int]
) -> dict[tuple[float, int], Result]:
    """Descent from zeros, by learning rate and number of steps. `counts` must rise.

    A longer run goes on from where the shorter one ended, so that no step is taken twice.
    """
    zeros, steps_taken = np.zeros(X.shape[1]), 0
    fits: dict[tuple[float, int], Result] = {}
    for steps in counts:
        shorter = {
            alpha: fits[alpha, steps_taken]
            for alpha in rates
            if steps_taken and can_go_on(fits[alpha, steps_taken], steps_taken)
        }
        rows = [
            (X, y, shorter[alpha].values["theta"], alpha, steps - steps_taken)
            if alpha in shorter
            else (X, y, zeros, alpha, steps)
            for alpha in rates
        ]
        legs = lab.call_each("gradientDescent", rows, theta=zeros.shape, J_history=(None,))
        for alpha, leg in zip(rates, legs, strict=True):
            is_whole = alpha not in shorter or not leg.has("J_history")
            fits[alpha, steps] = leg if is_whole else lab.attempt(joined, shorter[alpha], leg)
        steps_taken = steps
    return fits


def can_go_on(fit: Result, steps: int) -> bool:
    """A wrong descent may ignore its start, and one that stopped early would stop there again."""
    if fit.lab.status["gradientDescent"] != "passed" or not fit.has("J_history"):
        return False
    return len(fit.values["J_history"]) == steps and bool(np.isfinite(fit.values["theta"]).all())


def joined(first: Result, second: Result) -> Values:
    history = np.concatenate([first["J_history"], second["J_history"]])
    return {"theta": second["theta"], "J_history": history}


def judged(fit: Result, X: Array, y: Array, alpha: float, start: Array) -> Values:
    """A descent's values, and whether it diverged."""
    # Judged from theta, since J_history may be wrong: the error must not have risen, nor be about
    # to with the next step. NaN fails both comparisons.
    error = X @ fit["theta"] - y
    following = error - alpha / len(y) * X @ (X.T @ error)
    sizes = [np.linalg.norm(each) for each in (X @ start - y, error, following)]
    converging = sizes[1] <= sizes[0] * (1 + 1e-9) and sizes[2] <= sizes[1] * (1 + 1e-9)
    return {"theta": fit["theta"], "diverged": not converging, "J_history": fit.part("J_history")}


def descend(lab: Lab, *arguments: Any) -> Result:
    return lab.attempt(descent, lab, *arguments)


def line_of(fit: Result) -> Result:
    """Only what a line shows, so that students whose costs alone differ share its drawing."""
    lab, names = fit.lab, {"theta", "diverged"}.intersection(fit.values)
    return lab.attempt(lambda: {name: fit[name] for name in sorted(names)}) if fit else fit


def solve(lab: Lab, X: Array, y: Array) -> Result:
    return lab.call("normalEqn", X, y, theta=(X.shape[1],))


def normalize(lab: Lab, features: Array) -> Result:
    columns = features.shape[1:]
    return lab.call("featureNormalize", features, X_norm=features.shape, mu=columns, sigma=columns)


def scikit_learn(lab: Lab, X: Array, y: Array) -> Result:
    model = LinearRegression().fit(X[:, 1:], y)
    return lab.attempt(lambda: {"theta": np.array([model.intercept_, *model.coef_])})


def cost_of(lab: Lab, X: Array, y: Array, fit: Result) -> Result:
    return lab.attempt(lambda: {"J": lab.call("computeCost", X, y, fit["theta"], J=())["J"]})


def cost_surface(
    lab: Lab, X: Array, y: Array, intercepts: tuple[int, int], slopes: tuple[int, int]
) -> Result:
    theta0, theta1 = np.linspace(*intercepts, 21), np.linspace(*slopes, 21)

    def costs() -> Values:
        grid = [(X, y, np.array([a, b])) for b in theta1 for a in theta0]
        J = [result["J"] for result in lab.call_each("computeCost", grid, J=())]
        return {"theta0": theta0, "theta1": theta1, "J": np.reshape(J, (len(theta1), len(theta0)))}

    return lab.attempt(costs)
