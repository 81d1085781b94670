"""Shapes that were not meant, other contracts, and forbidden libraries, in real hand-ins."""

import pytest
from styles import STYLES, listed, named, stub_with, text_of, write_files
from support import write_handin

from autograder.checking.marker import Marker

COST = "((X @ theta - y) ** 2).sum() / (2 * m)"
BY_COLUMNS = "return np.mean((X @ theta - y[:, :1]) ** 2) / 2"


@pytest.fixture(scope="module")
def checker(grader):
    with Marker(grader.assignment) as marker:
        yield marker


@pytest.fixture
def mark(grader, tmp_path):
    def mark(source, exercise="computeCost"):
        return grader.mark(write_files(tmp_path, {f"{exercise}.py": source}), exercise)

    return mark


@pytest.mark.parametrize(
    ("exercise", "body", "mistake"),
    [
        ("computeCost", "return np.square(X * theta - y).mean() / 2", "elementwise-product"),
        (
            "rms",
            "return np.sqrt(np.mean((np.c_[predicted] - actual) ** 2))",
            "column-against-vector",
        ),
        ("normalEqn", "return np.linalg.lstsq(X, y[:, :1])[0]", "expects-columns"),
        ("normalEqn", "return (X.T @ X) ** -1 @ X.T @ y", "elementwise-inverse"),
    ],
)
def test_a_bug_in_our_stub_is_not_rescued_by_other_shapes(
    mark, checker, tmp_path, exercise, body, mistake
):
    card = mark(stub_with(exercise, body), exercise)
    at_home = checker.mark(tmp_path, exercise)
    for each in (card, at_home):
        assert (named(each.exercises[0]), each.score / each.max_score) == ([mistake], 0.25)
    assert "nothing in this work calls it that way" in listed(card)


def test_our_stub_means_columns_if_its_own_code_passes_them(mark):
    driver = "\nprint(computeCost(np.ones((3, 2)), np.ones((3, 1)), np.zeros((2, 1))))\n"
    assert mark(stub_with("computeCost", BY_COLUMNS)).score == 5
    assert mark(stub_with("computeCost", BY_COLUMNS) + driver).score == 20


def test_our_file_name_alone_does_not_make_it_our_stub(mark):
    assert (
        mark(f"import numpy as np\ndef computeCost(X, y, theta):\n    {BY_COLUMNS}\n").score == 20
    )


@pytest.mark.parametrize(
    "source",
    [
        f"def computeCost(X, y, theta, m):\n    return {COST}\n",
        f"def computeCost(m, theta, X, y):\n    return {COST}\n",
        f"def computeCost(X, y, theta, m):\n    return float(np.reshape({COST}, (1, 1)))\n",
        f"m = 97\ndef computeCost(theta, X, y):\n    return float(np.reshape({COST}, (1, 1)))\n",
        f"m = 97\ndef computeCost(X, y, theta):\n    return {COST}\n",
        f"m = len(open('gone.txt').read())\ndef computeCost(X, y, theta):\n    return {COST}\n",
        "def computeCost(X, y, theta):\n"
        "    h = sum(theta[j] * X[:, j] for j in range(n))\n"
        "    return ((h - y) ** 2).sum() / (2 * m)\n",
    ],
)
def test_an_added_or_global_size_is_a_slip(mark, source):
    (result,) = mark(f"import numpy as np\n{source}").exercises
    assert (result.score, named(result)) == (19, [])
    assert "which it should work out from the documented arguments" in text_of(result)


def test_a_size_excuses_no_wrong_formula(mark):
    halved, wrong = (
        mark(f"def computeCost(X, y, theta):\n    return {COST} {more}\n").exercises[0]
        for more in ("* 2", "+ 1")
    )
    assert (halved.score, named(halved)) == (10, ["no-half"])
    assert wrong.score == 0
    assert "wrong too" in text_of(wrong)


def test_a_helpers_global_size_is_charged_once(grader, tmp_path):
    work = write_handin(tmp_path, computeCost=f"def computeCost(X, y, theta):\n    return {COST}\n")
    assert grader.mark(work).score == 99


@pytest.mark.slow
def test_only_code_that_needs_a_table_is_given_one(mark):
    scaled = "def featureNormalize(X):\n    return {0}, X.mean(), X.std()\n"
    by_table = scaled.format("X.apply(lambda column: (column - column.mean()) / column.std())")
    (result,) = mark(by_table, "featureNormalize").exercises
    assert (result.score, named(result)) == (19, [])
    by_frames = "X, y = np.matrix(X.values), np.matrix(y.values); return np.square(X * theta.T - y)"
    source = f"import numpy as np\ndef computeCost(X, y, theta):\n    {by_frames}.mean() / 2\n"
    assert mark(source).score == 19
    (result,) = mark(scaled.format("(X - X.mean()) / X.std()"), "featureNormalize").exercises
    assert named(result) == ["no-axis"]


@pytest.mark.slow
def test_a_forbidden_library_costs_the_function_that_calls_it_and_no_other(
    grader, checker, tmp_path
):
    borrowed = (
        "from sklearn import metrics as scores\n"
        "def computeCost(X, y, theta):\n"
        "    return scores.mean_squared_error(y, X @ theta) / 2\n"
    )
    work = write_files(
        tmp_path, {"lab.py": STYLES["loops"].replace("def computeCost", "def _") + borrowed}
    )
    assert [each.score for each in grader.mark(work).exercises] == [5, 30, 20, 15, 15]
    at_home = checker.mark(work).exercises[0]
    assert (at_home.status, at_home.score) == ("failed", 2.5)
    assert "Write the calculation out yourself" in text_of(at_home)


DESCENT = """import numpy as np
def gradientDescent({parameters}):
    {start}
    for step in range(steps):
        theta = theta - rate * X.T @ (X @ theta - y) / len(y)
        history.append(np.mean((X @ theta - y) ** 2) / 2)
        {report}
    return {result}
"""
PLAIN = {
    "parameters": "X, y, theta, rate, steps",
    "start": "history = []",
    "report": "",
    "result": "theta, history",
}


@pytest.mark.parametrize(
    ("changes", "points", "words"),
    [
        ({"parameters": "X, y, theta, steps, rate"}, 28, "in your order"),
        ({"report": "if step % (steps // 10) == 0: print(step)"}, 28, "without it. 7 | if step %"),
        ({"report": "print(step); 1 / 0"}, 0, "ZeroDivisionError"),
        ({"result": "{'theta': theta, 'costs': history}"}, 28, "not inside a dict"),
        ({"result": "theta, dict(enumerate(history))"}, 28, "not inside a dict"),
        ({"result": "{'theta': theta + 1, 'costs': history}"}, 0, "it is a dict"),
        ({"parameters": "X, y, theta, rate, steps, history=[]", "start": ""}, 23, "earlier calls"),
    ],
)
def test_right_steps_with_a_fault_beside_them_keep_most_points(mark, changes, points, words):
    (result,) = mark(DESCENT.format(**PLAIN | changes), "gradientDescent").exercises
    assert (result.score, words in text_of(result)) == (points, True), text_of(result)


def test_a_model_may_keep_its_history_on_itself(mark):
    method = DESCENT.format(**PLAIN | {"start": "history = self.history"})
    method = method.replace("import numpy as np", "").replace("(X, y,", "(self, X, y,")
    source = "import numpy as np\nclass Model:\n  def __init__(self): self.history = []"
    assert mark(source + method.replace("\n", "\n  "), "gradientDescent").score == 30


def test_an_arrays_ptp_works_as_it_used_to(mark):
    card = mark("def rms(a, b):\n    return ((a - b) ** 2).mean() ** 0.5 + 0 * a.ptp()", "rms")
    assert (card.score, "array.ptp" in listed(card)) == (15, True)
