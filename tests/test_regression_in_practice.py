"""The second assignment: its mathematics, its marks and its report. Hand-ins are made up."""

import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from references import COURSE, problem, reference
from sklearn.linear_model import SGDRegressor
from sklearn.metrics import r2_score
from sklearn.preprocessing import PolynomialFeatures, minmax_scale
from support import ROOT, results_in

from autograder.checking.marker import Marker
from autograder.report.build import build_report
from autograder.report.choices import Author

pytestmark = pytest.mark.slow

NAME = "regression_in_practice"
ASSIGNMENT = COURSE.assignment(NAME)
STYLES = ROOT / "tests" / "handins" / NAME
ours, first = reference(NAME), reference("linear_regression")

# A right hand-in, an edit to it, and what the edit must be called. These are spelt as students
# spell them, and not as the catalogue does.
EDITS = {
    "descendUntil": [
        ("loops", "if now > before:", "if False:", "rise-taken-for-convergence"),
        ("loops", "        before = now\n", "", "compared-with-the-start"),
        ("loops", "< tol or now", "< tol and now", "both-reasons-needed"),
        ("loops", "[], half_mse(X, y, theta)", "[], 1e99", "first-step-not-compared"),
        ("loops", "len(history) < limit", "len(history) <= limit", "limit-off-by-one"),
        ("columns", "history[: k + 1]", "history", "history-padded"),
        ("matrices", "theta, costs[1:]", "theta, costs", "history-too-long"),
        ("libraries", "= theta.copy(), []", "= theta, []", "changes-theta"),
    ],
    "findLearningRate": [
        ("loops", "return good,", "return alpha * 3**k,", "returns-the-failed-rate"),
        ("loops", "return good,", "return alpha * 3**k / 3,", "untried-rate"),
        ("columns", "alpha / 9", "alpha / 3", "returns-the-failed-rate"),
        ("loops", "t = list(theta)", "t = t if k else theta", "trial-continues"),
    ],
    "stochasticDescent": [
        ("loops", "error * X[i][j]", "error * X[i][j] / len(y)", "still-divided-by-m"),
        ("loops", "for i in order:", "for i in range(len(y)):", "order-ignored"),
        ("loops", "for i in order:", "for i in range(len(order)):", "order-ignored"),
        ("libraries", "y[order]):", "y):", "rows-misaligned"),
        ("matrices", "y[order[k]]", "y[k]", "rows-misaligned"),
        ("columns", "descend(X[[i], :], y[[i], :],", "descend(X, y,", "whole-batch"),
        ("loops", "0.5 * error * error", "error * error", "loss-not-half-the-square"),
    ],
    "minMaxScale": [
        (
            "columns",
            "X.min(0, keepdims=True), X.max(0, keepdims=True)",
            "X.min(), X.max()",
            "no-axis",
        )
    ],
    "meanNormalize": [
        (
            "columns",
            "X.mean(0, keepdims=True), np.ptp(X, 0, keepdims=True)",
            "X.mean(1), np.ptp(X, 1)",
            "wrong-axis",
        )
    ],
    "polyFeatures": [
        ("columns", "(1.0 * x)", "x", "integer-overflow"),
        ("loops", "p + 1)", "p)", "powers-from-zero"),
    ],
    "rSquared": [
        ("loops", "sum(actual) / len", "sum(predicted) / len", "mean-of-predictions"),
        ("loops", "(sst - sse) / sst", "ssr / sst", "SSR-over-SST"),
        ("loops", "(sst - sse) / sst", "sse / sst", "unexplained-share"),
        (
            "libraries",
            "sst = ",
            "actual, predicted = predicted, actual; sst = ",
            "arguments-swapped",
        ),
    ],
    "trainTestSplit": [
        ("libraries", "a, c, b, d\n", "a, b, c, d\n", "wrong-returns"),
        ("loops", "[y[i] for i in order]", "list(y)", "y-not-reordered"),
    ],
    "evaluateModel": [
        (
            "libraries",
            "zmap(X, X_train)",
            "zmap(X, X)",
            "test-scaled-by-itself",
        ),
        (
            "columns",
            "(X_test - mu) / sigma",
            "(X_test - X_test.mean(0)) / X_test.std(0)",
            "test-scaled-by-itself",
        ),
        ("libraries", "(X, X_train)", "(X, np.r_[X_train, X_test])", "statistics-of-all-rows"),
        (
            "libraries",
            "(2 * computeCost(test, y_test, theta)) ** 0.5",
            "np.sqrt(np.mean(test @ theta - y_test) ** 2)",
            "square-after-mean",
        ),
        (
            "columns",
            "mu, sigma = X_train.mean(0), X_train.std(0)",
            "from featureNormalize import featureNormalize",
            "earlier-work-missing",
        ),
    ],
}


@pytest.fixture(scope="module")
def marker():
    with Marker(ASSIGNMENT, hidden=True) as it:
        yield it


def edited(folder, style, old="", new=""):
    source = (STYLES / f"{style}.py").read_text("utf-8")
    assert old in source
    (folder / "work").mkdir()
    (folder / "work" / "answer.py").write_text(source.replace(old, new), "utf-8")
    return folder / "work"


def report_of(marker, work, out, **options):
    build_report(marker, work, out, **options)
    return json.loads((out / "report.json").read_bytes())


@pytest.fixture(scope="module")
def report(marker, tmp_path_factory):
    return report_of(marker, ASSIGNMENT.solutions, tmp_path_factory.mktemp("report"))


def test_descent_with_no_reason_to_stop_gives_the_published_theta():
    X, y = problem("ex1data1")
    theta, costs, diverged = ours.descendUntil(X, y, np.zeros(2), 0.01, 0, 0, 1500)
    assert_allclose(theta, [-3.630291, 1.166362], atol=1e-6)
    assert (len(costs), diverged) == (1500, False)


@pytest.mark.parametrize("seed", range(5))
def test_the_references_agree_with_scikit_learn_and_the_first_assignment(seed):
    rng = np.random.RandomState(seed)
    X, y, guess = rng.normal(1, 1, (12, 3)), rng.normal(4, 2, 12), rng.normal(4, 2, 12)
    order, start = rng.permutation(12), np.zeros(3)
    model = SGDRegressor(
        penalty=None, fit_intercept=False, shuffle=False, learning_rate="constant", eta0=0.02
    ).partial_fit(X[order], y[order])
    assert_allclose(ours.stochasticDescent(X, y, start, 0.02, order)[0], model.coef_)
    assert_allclose(ours.minMaxScale(X)[0], minmax_scale(X), atol=1e-12)
    assert_allclose(ours.meanNormalize(X)[0], minmax_scale(X) - minmax_scale(X).mean(axis=0))
    assert_allclose(ours.polyFeatures(y, 4), PolynomialFeatures(4).fit_transform(y[:, None])[:, 1:])
    assert_allclose(ours.rSquared(guess, y)[0], r2_score(y, guess))
    rate, costs = ours.findLearningRate(X, y, start, 0.001, 5)
    last_two = [first.gradientDescent(X, y, start, a, 5)[1][-1] for a in (rate, 3 * rate)]
    assert_allclose(costs[-2:], last_two)
    assert last_two[0] < first.computeCost(X, y, start) < last_two[1]


def test_right_answers_in_every_style_earn_full_marks(autograder, tmp_path):
    handins = shutil.copytree(STYLES, tmp_path / "handins")
    options = "--assignment", NAME, "--out", tmp_path / "out", "--allow-unsandboxed"
    done = autograder("grade", handins, *options)
    assert done.returncode == 0, done.stderr
    scores = {name: result["score"] for name, result in results_in(tmp_path / "out").items()}
    assert scores == dict.fromkeys(["columns", "libraries", "loops", "matrices"], 100)


@pytest.mark.parametrize(
    ("exercise", "style", "old", "new", "mistake"),
    [(exercise, *edit) for exercise, edits in EDITS.items() for edit in edits],
)
def test_a_mistake_loses_points_and_is_named(marker, tmp_path, style, old, new, exercise, mistake):
    (result,) = marker.mark(edited(tmp_path, style, old, new), exercise).exercises
    assert result.score < result.max_score
    assert [each.id for each in result.mistakes] == [mistake]


@pytest.mark.parametrize("y_test", ["y[order[m_train:]] * 2", "y[m_train:]"])
def test_a_wrong_essential_value_is_no_slip(marker, tmp_path, y_test):
    (tmp_path / "trainTestSplit.py").write_text(
        "def trainTestSplit(X, y, order, m_train):\n"
        f"    return X[order[:m_train]], y[order[:m_train]], X[order[m_train:]], {y_test}\n"
    )
    (result,) = marker.mark(tmp_path, "trainTestSplit").exercises
    assert result.score <= result.max_score / 2


def test_the_release_holds_nothing_of_the_first_assignment(autograder, tmp_path):
    done = autograder("release", "--assignment", NAME, "--out", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    files = [path.relative_to(tmp_path) for path in tmp_path.rglob("*") if path.is_file()]
    assert [path for path in files if {"linear_regression", "solutions"} & set(path.parts)] == []
    text = "".join((tmp_path / path).read_text("utf-8", "replace") for path in files)
    assert "def descendUntil(" in text
    assert [name for name in vars(first) if f"def {name}(" in text] == []


def test_the_report_shows_what_each_experiment_teaches(report):
    results = report["results"]
    stops = [(run["fit"]["steps"], run["fit"]["diverged"]) for run in results["stopping"]]
    assert stops == [(2372, False), (281, False), (100, False), (1, True)]
    flat = results["flat_curve"]
    assert flat["fit"]["steps"] < 9999 and flat["fit"]["J"] > 1.15 * flat["optimum"]["J"]
    assert_allclose(results["rate_search"]["rate"], results["stochastic"]["batch_rate"])
    races = results["stochastic"]
    assert races["stochastic"]["means"][1] < races["batch"]["J_history"][1] / 5
    assert [run["steps"] for run in results["scalings"]["runs"].values()] == [507, 108, 16]
    training, test = (
        [fit[k] for fit in results["curves"]["by_degree"]] for k in ("training", "test")
    )
    assert training == sorted(training, reverse=True) and np.argmin(test) + 1 == 2
    fits = results["r_squared"]
    assert_allclose(fits["best_line"]["R2"], fits["correlation_squared"])
    assert_allclose(fits["sums"]["housing"]["sum"], fits["housing"]["SST"])
    assert_allclose(np.sqrt(fits["housing"]["SSE"] / 506), 4.6792, atol=5e-5)
    assert all(4.21 < run["training"] < 5.04 for run in results["splits"]["runs"])
    assert not any(figure["gap"] or figure["failing"] for figure in report["figures"].values())


def leaves(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def test_matrix_style_gives_the_same_report(marker, report, tmp_path):
    other = report_of(
        marker, edited(tmp_path, "matrices"), tmp_path / "out", author=Author(language="zh")
    )
    assert list(leaves(other["results"])) == pytest.approx(list(leaves(report["results"])))
    assert "线性回归的实践" in (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_wrong_function_is_flagged_where_it_is_used(marker, report, tmp_path):
    work = edited(tmp_path, "columns", "(X_test - mu)", "(X_test - X_test.mean(0))")
    other = report_of(marker, work, tmp_path / "out")
    flagged = {name: each["failing"] for name, each in other["figures"].items() if each["failing"]}
    assert flagged == {"splits": ["evaluateModel"]}
    wrong, right = (each["results"]["splits"]["mean"]["test"] for each in (other, report))
    assert wrong != pytest.approx(right)


def test_untouched_stubs_give_a_report_of_gaps(marker, tmp_path):
    figures = report_of(marker, ASSIGNMENT.folder, tmp_path / "out")["figures"]
    # The residuals are scikit-learn's, and say so.
    assert [name for name, figure in figures.items() if not figure["gap"]] == ["residuals"]


def test_the_students_choices_are_used_and_a_diverging_run_is_marked(marker, tmp_path):
    work = edited(tmp_path, "columns")
    choices = "stochastic_rate = 5\nepochs = 1\ncurve_points = 5\nhighest_degree = 3\n"
    (work / "report.toml").write_text(choices + "training_rows = 100", "utf-8")
    results = report_of(marker, work, tmp_path / "out")["results"]
    assert results["stochastic"]["stochastic"]["diverged"]
    assert (len(results["curves"]["by_degree"]), results["splits"]["test_rows"]) == (3, 406)
    assert None not in [run["test"] for run in results["splits"]["runs"]]
