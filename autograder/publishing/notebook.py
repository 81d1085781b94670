"""The assignment as a notebook: the handout, with each exercise's cell and its check in place."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.writeup import Question
from autograder.publishing.contents import template
from autograder.publishing.texts import EXERCISE_MARK, FILES_ONLY, python_handout, python_stub
from autograder.publishing.translation import translated_prose
from autograder.report.answer_cells import END_MARK, PROMPT, QUESTION_MARK
from autograder.report.answers import quoted
from autograder.report.template import has_report
from autograder.wording import SOURCE_LANGUAGE, _, language, worded_in

Cell = dict[str, Any]

# Where an exercise belongs, or a block of Python that becomes a cell to run.
BREAK = re.compile(rf"{EXERCISE_MARK.pattern}|^```python[ \t]*\n(.*?)^```", re.M | re.S)


def markdown(text: str) -> Cell:
    return {"cell_type": "markdown", "metadata": {}, "source": text.strip("\n")}


def code(text: str) -> Cell:
    return {**markdown(text), "cell_type": "code", "execution_count": None, "outputs": []}


def set_up_cell(assignment: Assignment) -> Cell:
    text = template(
        "set_up_cell.txt",
        name=assignment.name,
        purpose=_("Run this cell first. It finds the checker, and installs any missing library."),
        on_zip=_("Opened alone, as on Colab, it unpacks the assignment's zip from beside it."),
        not_found=_literal(_("This notebook needs the rest of the assignment.")),
        remedy=_literal(
            _("Put the zip that your instructor gave you beside it, and run this cell again.")
        ),
        on_colab=_literal(_("On Colab, drag the zip into Files.")),
    )
    return code(text.decode())


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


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
                _(
                    "The handout of {assignment} places {name} twice, or assignment.toml does "
                    "not list it. Keep one `<!-- exercise: NAME -->` line for each exercise.",
                    assignment=assignment.name,
                    name=name,
                )
            )
    yield markdown(handout[position:])
    for name in unplaced:
        yield from exercise_cells(name)


def question_cell(number: int, question: Question) -> Cell:
    """Its lines are quoted, which tells them from any that the student adds to this cell."""
    lines = quoted(f"**{number}.** {question.worded()}")
    if question.text_zh and language() == SOURCE_LANGUAGE:
        lines += "\n>\n" + quoted(question.text_zh)
    return markdown(f"{QUESTION_MARK.format(id=question.id)}\n{lines}")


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


def notebook_text(assignment: Assignment, lang: str = SOURCE_LANGUAGE) -> str:
    """The student's notebook."""

    def exercise_cells(name: str) -> list[Cell]:
        stub = without_sibling_imports(assignment, python_stub(assignment, name))
        return [code(stub), code(f'student.check("{name}")')]

    with worded_in(lang):
        handout = translated_prose(python_handout(assignment))
        return serialise(
            [
                set_up_cell(assignment),
                *handout_cells(assignment, handout, exercise_cells),
                *_answer_cells(assignment),
                *_closing_cells(assignment),
            ]
        )


def _answer_cells(assignment: Assignment) -> Iterator[Cell]:
    if not assignment.settings.questions:
        return
    heading = _("Your answers")
    how = _(
        "Write each answer in the cell below its question. You may add more cells there, and "
        "paste pictures into them."
    )
    yield markdown(f"## {heading}\n\n{how}")
    for number, question in enumerate(assignment.settings.questions, 1):
        yield question_cell(number, question)
        yield markdown(PROMPT.format(words=_("Double-click here, and type your answer.")))


def _closing_cells(assignment: Assignment) -> Iterator[Cell]:
    heading = _("Hand in")
    who = _("Put your student id and your name between the quotes, and run the cell.")
    yield markdown(f"{END_MARK}\n## {heading}\n\n{who}")
    yield code('student.identify(student_id="", name="")')
    if has_report(assignment):
        yield markdown(_("**Save this notebook**, then build your report and read it."))
        yield code("student.report()")
    yield markdown(_("**Save this notebook**, then pack the zip that you hand in."))
    yield code("student.submit()")
