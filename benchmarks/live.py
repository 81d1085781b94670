"""A class on live checks, beside one pytest process a student that runs the very same checks."""

import ast
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.grading import RUNS, numbers, require_full_marks_for
from benchmarks.measure import CORES, ROOT, run, seconds, show

EXAMPLE, NAME = ROOT / "examples" / "live", "later_weeks"
NUMPY_ONLY = ["kMeans", "Scaler", "numericalGradient", "accuracy"]
ASSIGNMENTS = {
    "numpy only": NUMPY_ONLY,
    "with a table and a plot": [*NUMPY_ONLY, "readSales", "plotCosts"],
}
# For each exercise, an edit that makes its reference wrong.
SLIPS = {
    "kMeans": ("return labels", "return labels[::2]"),
    "Scaler": (" / self.deviation", ""),
    "numericalGradient": ("(2 * step)", "step"),
    "accuracy": ("p == a", "p != a"),
    "readSales": (".dropna()", ""),
    "plotCosts": ("range(1, len(costs) + 1), ", ""),
}
SHARE_WRONG = 0.3
# Gives plain pytest the two fixtures that the checks use. It draws no picture for feedback.
CONFTEST = """\
from types import SimpleNamespace
import numpy as np
import pytest
import work

def plotCosts(costs):
    work.plotCosts(costs)
    axes = work.plt.gca()
    work.plt.close("all")
    lines = [SimpleNamespace(x=line.get_xdata(), y=line.get_ydata()) for line in axes.lines]
    return SimpleNamespace(lines=lines, xlabel=axes.get_xlabel(), ylabel=axes.get_ylabel())

@pytest.fixture
def student():
    return SimpleNamespace(**{**vars(work), "plotCosts": plotCosts})

@pytest.fixture
def rng():
    return np.random.RandomState(0)
"""


def live_class(scratch: Path, size: int, seed: int) -> None:
    """A class on live checks"""
    for label, exercises in ASSIGNMENTS.items():
        _compare(scratch / str(len(exercises)), label, exercises, size, seed)


def _compare(folder: Path, label: str, exercises: list[str], size: int, seed: int) -> None:
    course = _course_of(exercises, folder / "course")
    right = _write_class(exercises, folder / "class", size, random.Random(seed))

    def grade() -> None:
        out = folder / f"results-{next(numbers)}"
        run("autograder", "grade", folder / "class", "--out", out, cwd=course)
        require_full_marks_for(right, out, 10 * len(exercises))

    ours = seconds(grade, RUNS)
    show(f"autograder grade, {size} students, {label}", ours, "s")
    theirs = _pytest_seconds(course, folder, right)
    show("one pytest process a student", theirs, "s")
    show("  one pytest process a student over autograder", theirs / ours, "x", least=5)


def _course_of(exercises: list[str], root: Path) -> Path:
    """The example course, with only these exercises, built."""
    shutil.copytree(EXAMPLE, root)
    settings = root / "assignments" / NAME / "assignment.toml"
    head, *blocks = settings.read_text("utf-8").split("[[exercises]]")
    blocks = [block for block in blocks if block.split('"')[1] in exercises]
    settings.write_text("[[exercises]]".join([head, *blocks]), "utf-8")
    unused = [] if "readSales" in exercises else ["pandas", "matplotlib"]
    for path in (*root.glob(f"*/{NAME}/test_*.py"), *root.glob(f"*/{NAME}/mistakes/*.py")):
        statements = ast.parse(path.read_text("utf-8")).body
        kept = [each for each in statements if _is_needed(each, exercises, ["sigmoid", *unused])]
        path.write_text("\n".join(map(ast.unparse, kept)), "utf-8")
    run("autograder", "build", cwd=root)
    return root


def _is_needed(statement: ast.stmt, exercises: list[str], unused: list[str]) -> bool:
    text = ast.unparse(statement)
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return statement.name in exercises or any(f"student.{name}" in text for name in exercises)
    return not any(library in text for library in unused)


def _write_class(exercises: list[str], folder: Path, size: int, rng: random.Random) -> set[str]:
    """Made-up hand-ins, each one script. Returns the ids of those that are right."""
    right = set()
    for number in range(size):
        student = f"s{number:04}"
        code = {n: (EXAMPLE / "solutions" / NAME / f"{n}.py").read_text("utf-8") for n in exercises}
        if rng.random() < SHARE_WRONG:
            name = rng.choice(exercises)
            code[name] = code[name].replace(*SLIPS[name])
        else:
            right.add(student)
        # No two students name their variables alike, so no grader can reuse a result.
        script = re.sub(r"\b(centres|nudges|table)\b", rf"\1_{number}", "\n".join(code.values()))
        (folder / student).mkdir(parents=True)
        (folder / student / "work.py").write_text(script, "utf-8")
    return right


def _pytest_seconds(course: Path, folder: Path, right: set[str]) -> float:
    checks = folder / "checks"
    checks.mkdir()
    for path in course.glob(f"*/{NAME}/test_*.py"):
        shutil.copy(path, checks)
    (checks / "conftest.py").write_text(CONFTEST)
    options = "addopts = -q --tb=short -p no:cacheprovider\nmarkers =\n live\n points"
    (checks / "pytest.ini").write_text(f"[pytest]\n{options}")
    students = sorted((folder / "class").iterdir())
    for student in students:
        shutil.copy(course / "assignments" / NAME / "sales.csv", student)
    passed = set()

    def check(student: Path) -> None:
        if "failed" not in run("python", "-m", "pytest", checks, cwd=student, allowed=(0, 1)):
            passed.add(student.name)

    with ThreadPoolExecutor(CORES) as pool:
        taken = seconds(lambda: list(pool.map(check, students)))
    if passed != right:
        raise SystemExit("pytest passed other hand-ins, so its time would mean nothing.")
    return taken
