"""A right gradientDescent earns full marks, whatever is wrong with the computeCost it calls."""

import json
import shutil

import pytest
from grading import grade, run_here
from styles import STYLES, edited, notebook, pieces, write_files
from support import ROOT, results_in, write_handin

pytestmark = pytest.mark.slow

HEAD = "import numpy as np\ndef computeCost(X, y, theta):\n    "
COSTS = {
    "wrong": HEAD + "return np.sum((X @ theta - y) ** 2)",
    "unwritten": (ROOT / "assignments/linear_regression/computeCost.py").read_text("utf-8"),
    "looping": HEAD + "while True: pass",
    "broken": HEAD + "return np.sum((X @ theta - y) ** 2 / (2 * len(y))",
    "raising": HEAD + "return 1 / 0",
    "exiting": HEAD + "import os; os._exit(0)",
    "spoiling": HEAD + "theta *= 0; return 1",
    "zero": HEAD + "return 0",
    "absent": None,
}


def descent(call, head="from computeCost import computeCost", step="-", guard=""):
    return f"""
        {head}
        def gradientDescent(X, y, theta, alpha, num_iters):
            history = []
            for _ in range(num_iters):
                old, theta = theta, theta {step} alpha * X.T @ (X @ theta - y) / len(y)
                history.append({call})
                {guard}
            return theta, history
    """


RISING = "if history[-1] > history[0]: raise ValueError('diverged')"
REORDERED = "def computeCost(theta, X, y, m): return sum((X @ theta - y) ** 2)"
FOLDERS = {name: {"computeCost": cost} for name, cost in COSTS.items()} | {
    "by_keyword": {
        "computeCost": COSTS["wrong"],
        "gradientDescent": descent("computeCost(theta=theta, y=y, X=X)"),
    },
    "own_signature": {
        "computeCost": REORDERED,
        "gradientDescent": descent("computeCost(theta, X, y, len(y))"),
    },
    "own_name": {
        "computeCost": COSTS["wrong"].replace("computeCost", "loss"),
        "gradientDescent": descent("loss(X, y, theta)", "from computeCost import loss"),
    },
    "guarded": {
        "computeCost": HEAD + "return -np.sum((X @ theta - y) ** 2)",
        "gradientDescent": descent("computeCost(X, y, theta)", guard=RISING),
    },
}
IMPORTS, FUNCTIONS = pieces("columns")
SCRIPTS = {
    "script": {"ex1.py": edited("loops", "computeCost", {"(2 * m)": "m"})},
    "script_broken": {"ex1.py": edited("matrix_row", "computeCost", {"theta):": "theta)"})},
    "method": {"ex1.py": STYLES["methods"].replace(".mean() / 2", ".mean()")},
    "conditional": {"ex1.py": STYLES["conditional"].replace("return HALF *", "return")},
    "cell": {"a.ipynb": notebook(IMPORTS, *list(FUNCTIONS.values())[1:], COSTS["wrong"])},
}
# In these, the helper has one detail wrong.
KEEP_HALF = {"wrong", "by_keyword", "own_signature", "own_name", *SCRIPTS} - {"script_broken"}
OWN_FAULTS = {
    "stale_cost": descent("computeCost(X, y, old)"),
    "uphill": descent("computeCost(X, y, theta)", step="+"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """A course with a short time limit, a class in it, and the class's results."""
    root = tmp_path_factory.mktemp("once")
    for name in ("assignments", "solutions", "data"):
        shutil.copytree(ROOT / name, root / name)
    settings = root / "assignments/linear_regression/assignment.toml"
    text = settings.read_text("utf-8").replace("cpu_seconds = 4", "cpu_seconds = 0.5")
    settings.write_text(text, "utf-8")
    for name, changes in FOLDERS.items():
        write_handin(root / "class" / name, **changes)
    for name, files in SCRIPTS.items():
        write_files(root / "class" / name, files)
    for name, source in OWN_FAULTS.items():
        write_handin(root / "class" / name, computeCost=COSTS["wrong"], gradientDescent=source)
    grade(root / "class", root / "out", cwd=root)
    return root, results_in(root / "out")


@pytest.mark.parametrize("name", FOLDERS | SCRIPTS)
def test_grade_charges_only_the_helper(graded, name):
    exercises = graded[1][name]["exercises"]
    kept = 10 if name in KEEP_HALF else 0
    assert [each["score"] for each in exercises] == [kept, 30, 20, 15, 15]
    assert "one bug is charged once" in " ".join(exercises[1]["notes"])


@pytest.mark.parametrize("name", ["wrong", "unwritten", "looping", "broken"])
def test_check_charges_only_the_helper(graded, name, tmp_path):
    root, _ = graded
    run_here("check", root / "class" / name, "--json", tmp_path / "r.json", cwd=root)
    cost, *others = json.loads((tmp_path / "r.json").read_bytes())["exercises"]
    assert cost["score"] == (5 if name in KEEP_HALF else 0)
    assert [each["status"] for each in others] == ["passed"] * 4


@pytest.mark.parametrize(
    ("name", "mistake"), [("stale_cost", "history-before-update"), ("uphill", "sign-flipped")]
)
def test_a_wrong_helper_hides_no_fault_of_its_caller(graded, name, mistake):
    result = graded[1][name]["exercises"][1]
    assert [each["id"] for each in result["mistakes"]] == [mistake]
    assert result["score"] < 30
