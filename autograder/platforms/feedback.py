"""A scorecard in the forms that several platforms show."""

import re

from msgspec import structs

from autograder.feedback.terminal import render
from autograder.feedback.wording import status_name, worded, worded_exercise
from autograder.marking.findings import FixHelperFirst
from autograder.marking.scorecard import ExerciseResult, Scorecard, tidy
from autograder.wording import _

# GitHub takes 1 MiB of summary, and 125,000 characters in a release's text.
MAX_DETAIL = 100_000
MAX_CAUSE = 1000


def exercise_text(scorecard: Scorecard, exercise: ExerciseResult) -> str:
    alone = structs.replace(
        scorecard, exercises=[exercise], score=exercise.score, max_score=exercise.max_score
    )
    return render(alone).strip()


def unjudged(scorecard: Scorecard) -> list[str]:
    """The exercises that called a failed helper with arguments whose right value no key holds.

    `grade` has the reference helper, and may give them more.
    """
    return [
        exercise.name
        for exercise in scorecard.exercises
        if any(isinstance(finding, FixHelperFirst) for finding in exercise.findings)
    ]


def too_low_for_staff(names: list[str]) -> str:
    return _(
        "The score for {names} may be too low: a helper is wrong, and only your course has the "
        "right one. Run `autograder grade` on this hand-in there.",
        names=", ".join(names),
    )


def likely_cause(exercise: ExerciseResult) -> str:
    """One paragraph on what to fix. It may quote the student's own text."""
    exercise = worded_exercise(exercise.for_student())
    if exercise.mistakes:
        return " ".join(mistake.advice for mistake in exercise.mistakes)
    check = exercise.first_failed
    if check is None:
        return " ".join(exercise.notes)[:MAX_CAUSE]
    reason = check.failure.message if check.failure else ""
    first = reason or _("Failed: {check}", check=check.sentence)
    return " ".join([first, *exercise.observations])[:MAX_CAUSE]


def as_markdown(scorecard: Scorecard) -> str:
    """A page for GitHub. The student's own text appears only inside a code block."""
    headings = _("Exercise"), _("Points"), _("Status"), _("Likely cause")
    rows = [headings, ("---",) * len(headings), *map(_row, worded(scorecard).exercises)]
    title = _(
        "{score:g}/{most:g} on the public checks", score=scorecard.score, most=scorecard.max_score
    )
    caution = _(
        "This score is feedback. Your instructor's own run, with hidden checks too, decides your "
        "grade."
    )
    table = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([f"## {title}\n", *table, "", code_block(render(scorecard)), f"{caution}\n"])


def code_block(text: str) -> str:
    # An indented block has no closing line that the text could imitate.
    return "".join(f"    {line}\n" for line in text[:MAX_DETAIL].splitlines())


def _row(exercise: ExerciseResult) -> tuple[str, ...]:
    advice = " ".join(mistake.advice for mistake in exercise.mistakes)
    cause = re.sub(r"([\\|*_<\[$])", r"\\\1", " ".join(advice.split()).replace("`", ""))
    points = f"{tidy(exercise.score)}/{tidy(exercise.max_score)}"
    return f"`{exercise.name}`", points, status_name(exercise.status), cause
