"""Right answers earn full marks, however they are written and handed in."""

import pytest
from grading import grade
from styles import STYLES, notebook, pieces, write_files
from support import EXERCISES, ROOT, results_in

pytestmark = pytest.mark.slow


def modules(style, sibling="from computeCost import computeCost", call=None, name="{}.py"):
    """One file for each function."""
    imports, functions = pieces(style)
    cost = next(iter(functions))
    texts = dict(zip(EXERCISES, functions.values(), strict=True))
    descent = texts["gradientDescent"].replace(f"{cost}(", f"{call or cost}(")
    texts["gradientDescent"] = f"{sibling}\n{descent}"
    return {name.format(exercise): f"{imports}\n{text}" for exercise, text in texts.items()}


def cells(style):
    imports, functions = pieces(style)
    return [imports, *functions.values()]


STUBS = {
    f"{name}.py": (ROOT / f"assignments/linear_regression/{name}.py").read_text("utf-8")
    for name in EXERCISES
}
MAGICS = ["%matplotlib inline\n!pip install tools\nimport utils", "?np.dot", "%%bash\necho 'a"]
CHINESE = STYLES["matrix_row"]
DRIVER_REUSES_NAMES = """
import numpy as np

seen = []

def rms(predicted, actual):
    seen.append(len(actual))
    return (sum((predicted - actual) ** 2) / len(actual)) ** 0.5

for trial in range(10**9):
    rms(np.ones(2), np.ones(2))
sum = 0
"""
PYLAB = "def rms(p, a):\n    display(p)\n    return sqrt(mean(square(p - a)))"
DATACLASS = """
from dataclasses import dataclass

@dataclass
class Errors:
    values: list

def rms(predicted, actual):
    errors = Errors([(p - a) ** 2 for p, a in zip(predicted, actual)])
    return (sum(errors.values) / len(errors.values)) ** 0.5
"""
HANDINS = {name: {"ex1.py": source} for name, source in STYLES.items()} | {
    "from_import": modules("loops"),
    "star_import": modules("columns", "from computeCost import *"),
    "module_import": modules("matrix_row", "import computeCost", "computeCost.computeCost"),
    "import_as": modules("matrix_column", "import computeCost as cc", "cc.computeCost"),
    "function_as": modules("columns", "from computeCost import computeCost as J_of", "J_of"),
    "package": modules("loops", "from ex1.computeCost import computeCost", name="ex1/{}.py"),
    "dotted": modules(
        "columns", "import ex1.computeCost", "ex1.computeCost.computeCost", name="ex1/{}.py"
    ),
    "relative": modules("matrix_row", "from .computeCost import computeCost", name="src/{}.py"),
    "relative_module": modules("loops", "from . import computeCost as c", "c.computeCost"),
    "importlib": modules(
        "columns", "import importlib\nc = importlib.import_module('computeCost')", "c.computeCost"
    ),
    "snake_in_camel_files": modules("row_theta", "from computeCost import compute_cost"),
    "aliases_in_files": modules("flat_y_column_theta", "from computeCost import computeCostMulti"),
    "downloaded_twice": modules("loops", name="{} (1).py"),
    "doubled_extension": modules("columns", name="{}.py.py"),
    "lower_case_files": {name.lower(): text for name, text in modules("matrix_column").items()},
    "nested": modules("matrix_row", name="作业 1/week 2/code/{}.py"),
    "notebook": {"ex1.ipynb": notebook(*cells("columns"))},
    "notebook_with_magics": {"a.ipynb": notebook(*MAGICS, *cells("matrix_row"), "print 'done'")},
    "notebook_timed": {"a.ipynb": notebook(*(f"%%time\n{cell}" for cell in cells("loops")))},
    "notebook_after_stubs": {"a.ipynb": notebook(*STUBS.values(), *cells("loops"))},
    "notebook_beside_stubs": {**STUBS, "Untitled3.ipynb": notebook(*cells("row_theta"))},
    "script_beside_stubs": {**STUBS, "mine/all.py": STYLES["flat_y_column_theta"]},
    "driver_reuses_names": {"ex1.py": STYLES["loops"] + DRIVER_REUSES_NAMES},
    "pylab": {"a.ipynb": notebook(*cells("loops"), "%pylab inline", PYLAB)},
    "dataclass": {"ex1.py": STYLES["loops"] + DATACLASS},
    "pasted_from_a_web_page": {"ex1.py": STYLES["loops"].replace(" ", "\u00a0")},
    "gbk": {"ex1.py": CHINESE.encode("gbk")},
    "utf16": {"ex1.py": CHINESE.encode("utf-16")},
    "bom_and_crlf": {"ex1.py": CHINESE.replace("\n", "\r\n").encode("utf-8-sig")},
    "latin1_and_cr": {"ex1.py": f"# coût\n{STYLES['loops']}".replace("\n", "\r").encode("cp1252")},
    "clutter": {
        "ex1.py": STYLES["columns"],
        ".ipynb_checkpoints/rms.py": "def rms(a, b): return 1",
        "env/pyvenv.cfg": "",
        "env/rms.py": "def rms(a, b): return 1",
        "numpy.py": "raise SystemExit",
        "conftest.py": "raise SystemExit",
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("right")
    for name, files in HANDINS.items():
        write_files(folder / "class" / name, files)
    grade(folder / "class", folder / "out")
    return results_in(folder / "out")


@pytest.mark.parametrize("name", HANDINS)
def test_a_right_hand_in_scores_100_with_no_mistake_named(results, name):
    exercises = results[name]["exercises"]
    assert [(e["status"], e["mistakes"]) for e in exercises] == [("passed", [])] * 5, exercises
    assert results[name]["score"] == 100
    assert not any("Judged apart" in note for each in exercises for note in each["notes"])


def test_a_convention_is_mentioned_only_where_it_is_needed(results):
    assert "theta as an np.matrix row" in results["matrix_row"]["exercises"][0]["notes"][0]
    assert "y as a column" in results["columns"]["exercises"][0]["notes"][0]
    assert [each["notes"] for each in results["loops"]["exercises"]] == [[]] * 5


def test_old_numpy_is_flagged_for_the_instructor_only_where_it_was_used(results):
    flags = {
        name: " ".join(flag for each in result["exercises"] for flag in each["for_instructor"])
        for name, result in results.items()
    }
    assert sorted(name for name, text in flags.items() if text) == ["old_numpy", "pylab"]
    assert "np.sum(generator)" in flags["pylab"]
    assert all(part in flags["old_numpy"] for part in ("np.mat", "np.float", "float(array)"))
