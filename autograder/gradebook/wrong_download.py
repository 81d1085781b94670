"""Keeping another assignment's download out of a class that has been graded."""

import re
from pathlib import Path

from autograder.course.errors import UserError
from autograder.gradebook.request import Request
from autograder.intake.entries import MAX_PEEKED_BYTES
from autograder.intake.ids import fold
from autograder.intake.names import is_code
from autograder.intake.records import Intake
from autograder.languages.handin import walk
from autograder.wording import _

# Fewer students than this may each have sent the wrong file.
FEWEST_HANDINS = 3
# A name that is defined or called.
NAME = re.compile(r"\b\w++(?=\s*[(=:])")


def refuse_other_work(intake: Intake, request: Request) -> None:
    """Its hand-ins would take the place of the right ones, since they came later."""
    folders = dict.fromkeys(each.folder for each in intake.submissions if each.folder)
    exercises = request.assignment.settings.exercises
    wanted = {fold(name) for exercise in exercises for name in (exercise.name, *exercise.aliases)}
    code = ([path for path in walk(folder) if is_code(path.name)] for folder in folders)
    unrelated = 0
    for files in filter(None, code):
        if any(_mentions(file, wanted) for file in files):
            return
        unrelated += 1
    if unrelated >= FEWEST_HANDINS:
        raise UserError(
            _(
                "No hand-in in {path} mentions an exercise of {assignment}, so nothing was "
                "changed. Give this assignment's download, or choose another --out.",
                path=request.handins,
                assignment=request.assignment.name,
            )
        )


def _mentions(file: Path, exercises: set[str]) -> bool:
    with file.open(encoding="utf-8", errors="replace") as opened:
        # Without its zero bytes, the ASCII in UTF-16 reads as it does in any other encoding.
        text = opened.read(MAX_PEEKED_BYTES).replace("\0", "")
    return any(fold(name) in exercises for name in {file.stem, *NAME.findall(text)})
