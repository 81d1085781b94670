"""The source notebook of an nbgrader assignment."""

import re
from collections.abc import Callable

from autograder.course.layout import Assignment
from autograder.publishing.notebook import (
    SETUP,
    Cell,
    code,
    handout_cells,
    markdown,
    read_text,
    serialise,
    without_sibling_imports,
)

# The import is repeated because a student's own variable may have taken the name.
TEST = """\
from autograder import student

student.check("{name}")
### BEGIN HIDDEN TESTS
student.score("{name}")
### END HIDDEN TESTS"""


def tagged(
    cell: Cell, grade_id: str, *, solution: bool = False, points: float | None = None
) -> Cell:
    tags = {
        "schema_version": 3,
        "grade_id": grade_id,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
    }
    return {
        **cell,
        "metadata": {"nbgrader": tags if points is None else {**tags, "points": points}},
    }


def source_notebook(assignment: Assignment, shown: Callable[[str], str]) -> bytes:
    """The notebook, with each reference solution passed through `shown`."""
    points = {exercise.name: exercise.points for exercise in assignment.settings.exercises}

    def exercise_cells(name: str) -> list[Cell]:
        solution = without_sibling_imports(assignment, shown(read_text(assignment, name)))
        return [
            tagged(code(solution), f"solution-{cell_id(name)}", solution=True),
            tagged(code(TEST.format(name=name)), cell_id(name), points=points[name]),
        ]

    # Here the data lies beside the notebook.
    handout = read_text(assignment).replace("../../data", "data")
    cells = [
        tagged(code(SETUP.format(root=".")), "set-up"),
        *handout_cells(assignment, handout, exercise_cells),
    ]
    if assignment.settings.questions:
        cells.append(markdown("## Written answers"))
    for question in assignment.settings.questions:
        name, answer = cell_id(question.id), markdown("YOUR ANSWER HERE")
        cells += [
            tagged(markdown(f"{question.text}\n\n{question.text_zh}"), f"question-{name}"),
            tagged(answer, f"answer-{name}", solution=True, points=question.points),
        ]
    return serialise(cells).encode()


def cell_id(name: str) -> str:
    """nbgrader allows only ASCII letters, digits, - and _ in an id."""
    return re.sub(r"[^A-Za-z0-9_-]", lambda found: f"_{ord(found[0]):x}", name)
