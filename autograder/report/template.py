"""Load an assignment's experiments from report_template/."""

import functools
import importlib.util
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.written import digest
from autograder.wording import _


def has_report(assignment: Assignment) -> bool:
    return (assignment.course.report_template / assignment.name / "experiments.py").is_file()


def typst_source(assignment: Assignment, language: str) -> Path:
    """report.typ speaks English and Chinese. Any language may have a file of its own."""
    folder = assignment.course.report_template / assignment.name
    own = folder / f"report.{language}.typ"
    return own if own.is_file() else folder / "report.typ"


def load_experiments(assignment: Assignment) -> ModuleType:
    folder = assignment.course.report_template / assignment.name
    if not has_report(assignment):
        raise UserError(
            _(
                "{name} has no report: {folder} holds no experiments.py.",
                name=assignment.name,
                folder=folder,
            )
        )
    return _load(folder, tuple(path.stat().st_mtime_ns for path in sorted(folder.glob("*.py"))))


@functools.cache
def _load(folder: Path, edited: tuple[int, ...]) -> ModuleType:
    # The name is part of a figure's fingerprint, so every process must choose the same one.
    name = "experiments_" + digest(repr((folder, edited)).encode())
    # As a package, so that it can import its neighbours with nothing added to sys.path.
    spec = importlib.util.spec_from_file_location(
        name,
        folder / "experiments.py",
        submodule_search_locations=[str(folder)],
    )
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def faults_explained(assignment: Assignment) -> Iterator[None]:
    """Turn a missing library, or a fault in the template's own code, into one line."""
    try:
        yield
    except UserError:
        raise
    except ImportError as error:
        raise UserError(
            _(
                "The report needs a library that does not load ({error}). "
                "Install the course's requirements again with `pip install -e .` in its folder.",
                error=error,
            )
        ) from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [(frame.filename, frame.lineno) for frame in frames]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        root = assignment.course.report_template
        ours = [f"{file}:{line}" for file, line in places if Path(file).is_relative_to(root)]
        if not ours:
            raise
        raise UserError(
            _(
                "The report template failed at {place}: {error}. "
                "The fault is not in the student's code; the instructor can correct it.",
                place=ours[-1],
                error=f"{type(error).__name__}: {error}",
            )
        ) from error
