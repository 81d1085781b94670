"""pytest, nbgrader and otter, given the same calls and expected values as autograder's key.

Each makes every call once. None tries other shapes, names a mistake or confines the code.
"""

import contextlib
import json
import pickle
import shutil
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import starmap, zip_longest
from pathlib import Path
from typing import Any, TypeVar

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from autograder.checking.keys import load_keys
from autograder.course.layout import Course
from autograder.marking.comparison import flat
from autograder.marking.key import Values
from autograder.protocol.values import pack_argument, unpack_argument
from benchmarks.handins import LIGHT_IMPORTS, SIGNATURES, Student, write_modules
from benchmarks.measure import CORES, ROOT, run

T = TypeVar("T")
Case = tuple[list[Any], dict[int, Any]]


@dataclass(frozen=True)
class Check:
    exercise: str
    name: str
    cases: list[Case]


def plain_checks(*, hidden: bool) -> list[Check]:
    assignment = Course(ROOT).assignment("linear_regression")
    checks: list[Check] = []
    for exercise, key in load_keys(assignment, hidden=hidden).exercises.items():
        outputs, made = key.answers.right[0].outputs, set[int]()
        for check in key.checks:
            cases = []
            for call in sorted({each.call for each in check.expectations} - made):
                made.add(call)
                arguments = [unpack_argument(value, "") for value in key.calls[call].arguments]
                parts = [(i, p) for i, p in enumerate(outputs[call] or []) if isinstance(p, Values)]
                cases.append((arguments, {i: flat(p).reshape(p.shape) for i, p in parts}))
            checks.append(Check(exercise, f"test_{len(checks)}", cases))
    return checks


def _supply(checks: list[Check], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).with_name("plain_checks.py"), folder)
    (folder / "cases.pickle").write_bytes(pickle.dumps({c.name: c.cases for c in checks}))


def _notebook(cells: list[Any]) -> Any:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def _on_every_core(job: Callable[[T], object], items: Iterable[T]) -> None:
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(job, items))


def _require_full_marks(peer: str, earned: bool) -> None:
    if not earned:
        raise SystemExit(f"{peer} did not pass a right hand-in, so its time would mean nothing.")


def arithmetic_seconds(checks: list[Check], students: list[Student]) -> float:
    """The students' own functions on the same calls, as if spread evenly over the cores."""
    total = 0.0
    for student in students:
        functions: dict[str, Any] = {}
        exec("\n".join([LIGHT_IMPORTS, *student.functions.values()]), functions)
        for check in checks:
            for arguments, _ in check.cases:
                forms = student.forms if "theta" in SIGNATURES[check.exercise] else ()
                shaped = zip_longest(map(pack_argument, arguments), forms, fillvalue="")
                given = list(starmap(unpack_argument, shaped))
                began = time.perf_counter()
                with contextlib.suppress(ValueError, TypeError):
                    functions[check.exercise](*given)
                total += time.perf_counter() - began
    return total / CORES


class Pytest:
    """One process a student, with plugin autoload and the cache off."""

    def __init__(self, checks: list[Check], students: list[Student], folder: Path) -> None:
        _supply(checks, folder)
        self.tests = folder / "test_plain.py"
        lines = ["from plain_checks import check", *(f"from {n} import {n}" for n in SIGNATURES)]
        lines += [f"def {c.name}(): check({c.exercise}, {c.name!r})" for c in checks]
        self.tests.write_text("\n".join(lines))
        (folder / "pytest.ini").write_text("[pytest]\naddopts = -q --tb=short -p no:cacheprovider")
        self.folders = [write_modules(student, folder / student.id) for student in students]

    def check(self, folder: Path) -> None:
        output = run("python", "-m", "pytest", self.tests, cwd=folder, allowed=(0, 1))
        (folder / "feedback.txt").write_text(output)

    def grade(self) -> None:
        _on_every_core(self.check, self.folders)
        feedback = [(folder / "feedback.txt").read_text() for folder in self.folders]
        _require_full_marks("pytest", any("failed" not in text for text in feedback))


class Nbgrader:
    """One course and one process a core, so that no two wait for the same database."""

    def __init__(self, checks: list[Check], students: list[Student], folder: Path) -> None:
        self.courses = [folder / str(n) for n in range(min(CORES, len(students)))]
        self.notebooks = []
        for number, course in enumerate(self.courses):
            source = course / "source" / "lab"
            _supply(checks, source)
            nbformat.write(self._source_notebook(checks), source / "lab.ipynb")
            (course / "nbgrader_config.py").write_text('c.CourseDirectory.course_id = "course"')
            run("nbgrader", "generate_assignment", "lab", cwd=course)
            for student in students[number :: len(self.courses)]:
                own = course / "submitted" / student.id / "lab"
                shutil.copytree(course / "release" / "lab", own)
                notebook = nbformat.read(own / "lab.ipynb", 4)
                for cell in notebook.cells:
                    if function := student.functions.get(cell.metadata.nbgrader.grade_id):
                        cell.source = student.imports + function
                nbformat.write(notebook, own / "lab.ipynb")
                self.notebooks.append(own / "lab.ipynb")

    @staticmethod
    def _source_notebook(checks: list[Check]) -> Any:
        def cell(source: str, name: str, *, test: bool) -> Any:
            marks = {"grade_id": name, "grade": test, "locked": test, "solution": not test}
            marks |= {"schema_version": 3, **({"points": 1} if test else {})}
            return new_code_cell(source, metadata={"nbgrader": marks})

        cells = [cell("pass", name, test=False) for name in SIGNATURES]
        for check in checks:
            source = f"from plain_checks import check\ncheck({check.exercise}, {check.name!r})"
            cells.append(cell(source, check.name, test=True))
        return _notebook(cells)

    def validate(self, notebook: Path) -> None:
        output = run("nbgrader", "validate", notebook.name, cwd=notebook.parent)
        _require_full_marks("nbgrader", "Success" in output)

    def grade(self) -> None:
        def grade_course(course: Path) -> None:
            run("nbgrader", "autograde", "lab", cwd=course)
            run("nbgrader", "generate_feedback", "lab", cwd=course)

        _on_every_core(grade_course, self.courses)
        graded = [path.read_text() for path in self.courses[0].glob("autograded/*/lab/lab.ipynb")]
        _require_full_marks("nbgrader", any('"traceback"' not in text for text in graded))


class Otter:
    """`otter run`, which needs no container."""

    def __init__(self, checks: list[Check], students: list[Student], folder: Path) -> None:
        _supply(checks, folder)
        (folder / "tests").mkdir()
        for name in SIGNATURES:
            lines = ["from otter.test_files import test_case", "OK_FORMAT = False"]
            lines += [f"name = {name!r}"] + [
                f"@test_case(points=1)\ndef {c.name}({name}):\n"
                f"    from plain_checks import check\n    check({name}, {c.name!r})"
                for c in checks
                if c.exercise == name
            ]
            (folder / "tests" / f"{name}.py").write_text("\n".join(lines))
        run("otter", "generate", "plain_checks.py", "cases.pickle", cwd=folder)
        self.bundle, self.points = folder / "autograder.zip", len(checks)
        self.notebooks = [folder / student.id / "lab.ipynb" for student in students]
        for student, notebook in zip(students, self.notebooks, strict=True):
            notebook.parent.mkdir()
            nbformat.write(_notebook([new_code_cell(student.script)]), notebook)

    def grade(self) -> None:
        def grade_one(notebook: Path) -> None:
            run("otter", "run", "--no-logo", "-a", self.bundle, notebook.name, cwd=notebook.parent)

        _on_every_core(grade_one, self.notebooks)
        results = [json.loads(s.with_name("results.json").read_text()) for s in self.notebooks]
        scores = [sum(test.get("score", 0) for test in each["tests"]) for each in results]
        _require_full_marks("otter", max(scores) == self.points)
