"""A scorecard as text: the first thing to fix in each exercise."""

import os
import sys
from collections.abc import Container, Iterator

from autograder.course.text import one_line
from autograder.feedback.columns import padded, width, wrapped
from autograder.feedback.dispute import worded_entries
from autograder.feedback.wording import (
    failure_name,
    hold_reasons,
    place,
    status_name,
    worded_exercise,
)
from autograder.marking.scorecard import CheckResult, ExerciseResult, Failure, Scorecard, tidy
from autograder.wording import _

WIDTH = 88
MAX_PRINTED_LINES = 12
MAX_CODE_LINE = 200
# Each status's sign, its sign in ASCII, and its ANSI colour.
SIGNS = {"passed": ("✔", "+", 32), "not_started": ("·", "-", 2), "missing": ("?", "?", 33)}
FAILED = ("✘", "x", 31)
# The sign alone does not tell these apart.
SPELT_OUT = ("not_started", "missing", "timeout")


def render(
    scorecard: Scorecard, *, colour: bool = False, plain: bool = False, not_run: Container[str] = ()
) -> str:
    """`plain` keeps the signs to ASCII. `not_run` names exercises whose cell has not been run."""
    card = scorecard.for_student()
    name_width = max(width(exercise.name) for exercise in card.exercises)
    points_width = max(len(_points(exercise)) for exercise in card.exercises)
    lines = []
    for exercise in card.exercises:
        is_run = exercise.name not in not_run
        sign, ascii_sign, code = SIGNS.get(exercise.status if is_run else "not_started", FAILED)
        heading = f"{ascii_sign if plain else sign} {padded(exercise.name, name_width)}"
        heading = f"\x1b[{code}m{heading}\x1b[0m" if colour else heading
        remarks = _remarks(exercise) if is_run else [_("not run yet: run its cell")]
        lines.append("   ".join([heading, _points(exercise).rjust(points_width), *remarks]))
        if is_run:
            lines += [f"    {line}" for line in details(exercise)]
    for reason in hold_reasons(card):
        lines += ["", *_wrapped(str(reason), "! ")]
    return "\n".join([*lines, "", *_wrapped(total(card))])


def is_modern_console() -> bool:
    """Windows' older consoles have neither the signs nor the colours."""
    return sys.platform != "win32" or (sys.stdout.isatty() and "WT_SESSION" in os.environ)


def needs_plain_signs() -> bool:
    return not (is_modern_console() and (sys.stdout.encoding or "").lower().startswith("utf"))


def total(card: Scorecard) -> str:
    """A public run is shown on the grade's scale."""
    if not card.hidden_points:
        return _("Score: {score:g}/{most:g}", score=card.score, most=card.max_score)
    return _(
        "Score: {score:g}/{most:g} so far, from the public checks. Hidden checks will decide "
        "{hidden:g} points.",
        score=card.score,
        most=tidy(card.max_score + card.hidden_points),
        hidden=card.hidden_points,
    )


def details(exercise: ExerciseResult, check: CheckResult | None = None) -> list[str]:
    """The lines that explain `check`, or else the exercise's first failure."""
    position = exercise.checks.index(check) if check else None
    exercise = worded_exercise(exercise)
    check = exercise.first_failed if position is None else exercise.checks[position]
    lines = list(_failure(exercise, check, check.failure)) if check and check.failure else []
    for mistake in exercise.mistakes:
        lines += _wrapped(_("Likely cause: {advice}", advice=mistake.advice))
    for observation in exercise.observations:
        lines += _wrapped(observation)
    for note in exercise.notes:
        lines += _wrapped(_("Note: {note}", note=note))
    return lines


def _points(exercise: ExerciseResult) -> str:
    return f"{exercise.score:g}/{tidy(exercise.max_score + exercise.hidden_points):g}"


def _remarks(exercise: ExerciseResult) -> list[str]:
    if exercise.status == "passed":
        undecided = exercise.hidden_points
        return [_("{points:g} still to be decided", points=undecided)] if undecided else []
    status = status_name(exercise.status) if exercise.status in SPELT_OUT else ""
    return list(filter(None, (status, one_line(place(exercise.location)))))


def _failure(exercise: ExerciseResult, check: CheckResult, failure: Failure) -> Iterator[str]:
    if exercise.status == "not_started" and failure.kind != "error":
        return
    if failure.inputs or not failure.message or failure.kind == "assertion":
        yield from _wrapped(check.sentence)
    yield from _table(failure.inputs, " = ")
    yield from _wrapped(failure.message or f"({failure_name(failure.kind)})")
    values = {_("expected"): failure.expected, _("you gave"): failure.actual}
    yield from _table({label: text for label, text in values.items() if text}, "  ")
    for index, right, given in worded_entries(failure.entries, exercise.language):
        entry = _(
            "At {index}: expected {right}, you gave {given}", index=index, right=right, given=given
        )
        yield f"  {entry}"
    yield from _line_that_raised(exercise, failure)
    yield from _printed(failure.printed.splitlines())


def _table(rows: dict[str, str], between: str) -> Iterator[str]:
    widest = max(map(width, rows), default=0)
    for label, text in rows.items():
        yield from _wrapped(text, f"  {padded(label, widest)}{between}")


def _line_that_raised(exercise: ExerciseResult, failure: Failure) -> Iterator[str]:
    at, listing = failure.location, exercise.listing
    if at and listing and (at.file, at.cell) == (listing.start.file, listing.start.cell):
        numbered = dict(enumerate(listing.text.split("\n"), listing.start.line))
        if at.line in numbered:
            yield f"  {at.line} | {one_line(numbered[at.line].strip())[:MAX_CODE_LINE]}"


def _printed(lines: list[str]) -> Iterator[str]:
    if lines:
        yield _("Your code printed:")
    yield from (f"  | {one_line(line)}" for line in lines[:MAX_PRINTED_LINES])
    if len(lines) > MAX_PRINTED_LINES:
        yield "  | [...]"


def _wrapped(text: str, lead: str = "") -> list[str]:
    return wrapped(text, WIDTH, lead)
