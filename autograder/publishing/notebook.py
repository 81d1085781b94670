"""The assignment as a notebook: the handout, with each exercise's cell and its check in place."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment
from autograder.publishing.stubs import stub_of

Cell = dict[str, Any]

# Where an exercise belongs, or a block of Python that becomes a cell to run.
BREAK = re.compile(
    r"^<!--\s*exercise:\s*(\w+)\s*-->[ \t]*$|^```python[ \t]*\n(.*?)^```", re.M | re.S
)
FILES_ONLY = re.compile(r"<!-- files-only -->.*?<!-- /files-only -->", re.S)

SETUP = """\
# Run this cell first. It finds the checker, and installs any library that is missing.
import sys
from pathlib import Path

sys.path.insert(0, str(Path("{root}").resolve()))
from autograder import student

student.prepare()"""

HANDING_IN = """\
## Report and hand in from this notebook

Write your answers to the questions in [answers.md](answers.md). **Save this notebook**, then run
the cells below. The first builds your report. The second packs the zip that you hand in: put your
student id and your name between the quotes."""


def markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip("\n")}


def code(text: str) -> Cell:
    return {**markdown(text), "cell_type": "code", "execution_count": None, "outputs": []}


def read_text(assignment: Assignment, exercise: str | None = None) -> str:
    """An exercise's reference solution, or without one the handout."""
    path = assignment.solutions / f"{exercise}.py" if exercise else assignment.folder / "README.md"
    if not path.is_file():
        raise UserError(f"{path} is missing. Work in the instructor's course, or write that file.")
    return decode(path.read_bytes()).replace("\r\n", "\n")


def without_sibling_imports(assignment: Assignment, source: str) -> str:
    """In a notebook the other exercises are cells above. An import would bring in their stubs."""
    names = "|".join(exercise.name for exercise in assignment.settings.exercises)
    return re.sub(rf"^from ({names}) import .*\n", "", source, flags=re.M)


def handout_cells(
    assignment: Assignment, handout: str, exercise_cells: Callable[[str], Iterable[Cell]]
) -> Iterator[Cell]:
    """The handout as cells. An exercise that it does not place comes at the end."""
    unplaced = [exercise.name for exercise in assignment.settings.exercises]
    handout, position = FILES_ONLY.sub("", handout), 0
    for found in BREAK.finditer(handout):
        yield markdown(handout[position : found.start()])
        position, (name, snippet) = found.end(), found.groups()
        if name is None:
            yield code(without_sibling_imports(assignment, snippet))
        elif name in unplaced:
            unplaced.remove(name)
            yield from exercise_cells(name)
        else:
            raise UserError(
                f"The handout of {assignment.name} places {name} twice, or assignment.toml does "
                "not list it. Keep one `<!-- exercise: NAME -->` line for each exercise."
            )
    yield markdown(handout[position:])
    for name in unplaced:
        yield from exercise_cells(name)


def serialise(cells: Iterable[Cell]) -> str:
    """The file as Jupyter would save it, so that a student's first save changes little."""
    filled = [cell for cell in cells if cell["source"].strip()]
    notebook = {
        "cells": [
            {**cell, "id": f"cell-{number}", "source": cell["source"].splitlines(keepends=True)}
            for number, cell in enumerate(filled, 1)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def notebook_text(assignment: Assignment) -> str:
    """The student's notebook."""

    def exercise_cells(name: str) -> list[Cell]:
        stub = without_sibling_imports(assignment, stub_of(read_text(assignment, name)))
        return [code(stub), code(f'student.check("{name}")')]

    return serialise(
        [
            code(SETUP.format(root="../..")),
            *handout_cells(assignment, read_text(assignment), exercise_cells),
            markdown(HANDING_IN),
            code("student.report()"),
            code('student.submit(student_id="", name="")'),
        ]
    )
