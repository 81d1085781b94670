"""A scorecard as text: the first thing to fix in each exercise."""

import re
import textwrap
from collections.abc import Iterator

from autograder.marking.scorecard import CheckResult, ExerciseResult, Scorecard

WIDTH = 88
# Each status's sign, its sign in ASCII, and its ANSI colour.
SIGNS = {"passed": ("✔", "+", 32), "not_started": ("·", "-", 2), "missing": ("?", "?", 33)}
FAILED = ("✘", "x", 31)
WORDS = {"not_started": "not started", "missing": "not found", "timeout": "timed out"}
# A student's text must not move the cursor, or start a line of its own in a log.
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def render(scorecard: Scorecard, *, colour: bool = False, plain: bool = False) -> str:
    """`plain` keeps the signs to ASCII."""
    card = scorecard.for_student()
    width = max(len(exercise.name) for exercise in card.exercises)
    lines = []
    for exercise in card.exercises:
        sign, ascii_sign, code = SIGNS.get(exercise.status, FAILED)
        heading = f"{ascii_sign if plain else sign} {exercise.name:<{width}}"
        place = "" if exercise.status == "passed" else str(exercise.location or "")
        tail = "   ".join(filter(None, (WORDS.get(exercise.status), _one_line(place))))
        heading = f"\x1b[{code}m{heading}\x1b[0m" if colour else heading
        lines.append(
            f"{heading}  {f'{exercise.score:g}/{exercise.max_score:g}':>7}   {tail}".rstrip()
        )
        lines += [f"    {line}" for line in details(exercise)]
    return "\n".join([*lines, "", total(card)])


def total(card: Scorecard) -> str:
    score = f"Score: {card.score:g}/{card.max_score:g}"
    if card.public_only:
        return f"{score} on the public checks. Your grade also counts hidden checks."
    return score


def details(exercise: ExerciseResult, check: CheckResult | None = None) -> list[str]:
    """The lines that explain `check`, or else the exercise's first failure."""
    check = check or exercise.first_failed
    lines = list(_failure(exercise, check)) if check else []
    for mistake in exercise.mistakes:
        lines += _wrapped(f"Likely cause: {mistake.advice}")
    for text in (*exercise.observations, *(f"Note: {note}" for note in exercise.notes)):
        lines += _wrapped(text)
    return lines


def _failure(exercise: ExerciseResult, check: CheckResult) -> Iterator[str]:
    failure = check.failure
    if failure is None or (exercise.status == "not_started" and failure.kind != "error"):
        return
    if failure.inputs or not failure.message:
        yield from _wrapped(check.sentence)
    width = max(map(len, failure.inputs), default=0)
    for name, value in failure.inputs.items():
        yield from _wrapped(value, f"  {name:<{width}} = ")
    yield from _wrapped(failure.message or f"({failure.kind})")
    if failure.expected:
        yield from _wrapped(failure.expected, "  expected  ")
        yield from _wrapped(failure.actual, "  you gave  ")
    at, listing = failure.location, exercise.listing
    if at and listing and (at.file, at.cell) == (listing.start.file, listing.start.cell):
        numbered = dict(enumerate(listing.text.split("\n"), listing.start.line))
        if at.line in numbered:
            yield f"  {at.line} | {_one_line(numbered[at.line].strip())[:200]}"
    if failure.printed:
        yield "Your code printed:"
        printed = failure.printed.splitlines()
        yield from (f"  | {_one_line(line)}" for line in printed[:12])
        if len(printed) > 12:
            yield "  | [...]"


def _one_line(text: str) -> str:
    return CONTROL.sub("?", text.replace("\n", " "))


def _wrapped(text: str, lead: str = "") -> list[str]:
    return textwrap.wrap(
        _one_line(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_on_hyphens=False,
    )
