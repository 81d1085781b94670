"""The source notebook of an nbgrader assignment."""

from collections.abc import Callable

from autograder.course.layout import Assignment
from autograder.publishing.notebook import (
    Cell,
    code,
    handout_cells,
    markdown,
    question_cell,
    serialise,
    set_up_cell,
    without_sibling_imports,
)
from autograder.publishing.texts import python_handout, python_reference
from autograder.publishing.translation import translated_docstrings, translated_prose
from autograder.report.answer_cells import nbgrader_id
from autograder.wording import _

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
        reference = translated_docstrings(python_reference(assignment, name))
        solution = without_sibling_imports(assignment, shown(reference))
        return [
            tagged(code(solution), f"solution-{nbgrader_id(name)}", solution=True),
            tagged(code(TEST.format(name=name)), nbgrader_id(name), points=points[name]),
        ]

    # Here the data lies beside the notebook.
    handout = translated_prose(python_handout(assignment)).replace("../../data", "data")
    cells = [
        tagged(set_up_cell(assignment), "set-up"),
        *handout_cells(assignment, handout, exercise_cells),
    ]
    if assignment.settings.questions:
        cells.append(markdown("## " + _("Your answers")))
    for number, question in enumerate(assignment.settings.questions, 1):
        name, answer = nbgrader_id(question.id), markdown("YOUR ANSWER HERE")
        cells += [
            tagged(question_cell(number, question), f"question-{name}"),
            tagged(answer, f"answer-{name}", solution=True, points=question.points),
        ]
    return serialise(cells).encode()
