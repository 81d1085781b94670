"""A scorecard in the forms that several platforms show."""

import re

from msgspec import structs

from autograder.feedback.terminal import render
from autograder.marking.scorecard import ExerciseResult, Scorecard, tidy

# GitHub takes 1 MiB of summary, and 125,000 characters in a release's text.
MAX_DETAIL = 100_000


def as_text(scorecard: Scorecard) -> str:
    """What `check` prints, with no control character that a log could act on."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", render(scorecard.for_student()))


def exercise_text(scorecard: Scorecard, exercise: ExerciseResult) -> str:
    alone = structs.replace(
        scorecard, exercises=[exercise], score=exercise.score, max_score=exercise.max_score
    )
    return as_text(alone).strip()


def likely_cause(exercise: ExerciseResult) -> str:
    """One paragraph on what to fix. It may quote the student's own text."""
    if exercise.mistakes:
        return " ".join(mistake.advice for mistake in exercise.mistakes)
    if exercise.status == "not_started" or not (check := exercise.first_failed):
        return exercise.status.replace("_", " ").capitalize() + "."
    message = check.failure.message if check.failure else ""
    return " ".join([message or f"Failed: {check.sentence}", *exercise.observations])[:1000]


def as_markdown(scorecard: Scorecard) -> str:
    """A page for GitHub. The student's own text appears only inside a code block."""
    rows = []
    for exercise in scorecard.exercises:
        advice = " ".join(mistake.advice for mistake in exercise.mistakes)
        cause = re.sub(r"([\\|*_<\[$])", r"\\\1", " ".join(advice.split()).replace("`", ""))
        points = f"{tidy(exercise.score)}/{tidy(exercise.max_score)}"
        status = exercise.status.replace("_", " ")
        rows.append(f"| `{exercise.name}` | {points} | {status} | {cause} |")
    return "\n".join(
        [
            f"## {tidy(scorecard.score)}/{tidy(scorecard.max_score)} on the public checks\n",
            "| Exercise | Points | Status | Likely cause |\n|---|---|---|---|",
            *rows,
            "",
            code_block(as_text(scorecard)),
            "This score is feedback. Your instructor's own run, with hidden checks too, "
            "decides your grade.\n",
        ]
    )


def code_block(text: str) -> str:
    # An indented block has no closing line that the text could imitate.
    return "".join(f"    {line}\n" for line in text[:MAX_DETAIL].splitlines())
