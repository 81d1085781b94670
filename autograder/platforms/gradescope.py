"""Mark Gradescope's submission folder and write its results.json.

If the grader itself fails, or cannot judge the hand-in, no file is written: Gradescope then shows
a failed run, which the staff see with its cause, and not a zero.
"""

import dataclasses
import json
import sys
from pathlib import Path

from msgspec import structs

from autograder.checking.marker import Marker
from autograder.course.files import write_atomically
from autograder.course.layout import Assignment, carried_course
from autograder.feedback.wording import doubts, hold_reasons
from autograder.marking.scorecard import Scorecard, tidy
from autograder.platforms.feedback import exercise_text, too_low_for_staff, unjudged
from autograder.wording import _

# The smallest container has 768 MB in all, and going past that would kill the grader too.
MEMORY_MB = 450


def within_container(assignment: Assignment) -> Assignment:
    settings = assignment.settings
    limits = structs.replace(settings.limits, memory_mb=min(settings.limits.memory_mb, MEMORY_MB))
    return dataclasses.replace(assignment, settings=structs.replace(settings, limits=limits))


def tests_of(scorecard: Scorecard) -> list[dict[str, object]]:
    """One test for each exercise.

    The public result shows at once and carries no points. The score waits until grades are
    published, so that handing in again and again reveals nothing about the hidden checks.
    """
    public = scorecard.public_only
    return [
        {
            "name": _("{name}: public checks", name=exercise.name) if public else exercise.name,
            "score": 0 if public else tidy(exercise.score),
            "max_score": 0 if public else tidy(exercise.max_score),
            "status": "passed" if exercise.status == "passed" else "failed",
            "output": exercise_text(scorecard, exercise),
            "output_format": "text",
            "visibility": "visible" if public else "after_published",
        }
        for exercise in scorecard.exercises
    ]


def staff_tests_of(scorecard: Scorecard) -> list[dict[str, object]]:
    """What `grade` would tell the instructor about this score, as a test that only staff see."""
    lines = list(map(str, doubts(scorecard)))
    if names := unjudged(scorecard):
        lines.insert(0, too_low_for_staff(names))
    test: dict[str, object] = {
        "name": _("Check this score"),
        "score": 0,
        "max_score": 0,
        "status": "failed",
        "output": "\n".join(lines),
        "output_format": "text",
        "visibility": "hidden",
    }
    return [test] if lines else []


def results_of(public: Scorecard, full: Scorecard) -> dict[str, object]:
    summary = [
        _(
            "{score:g}/{most:g} on the public checks. Your grade adds hidden checks, and shows "
            "once grades are published.",
            score=public.score,
            most=public.max_score,
        )
    ]
    # The hidden checks' own doubt would tell a student that one of them failed.
    if names := unjudged(public):
        summary.append(
            _(
                "{names} could not be judged here, since it calls a function that is not right "
                "yet. Fix that one and hand in again, or ask your instructor to grade it.",
                names=", ".join(names),
            )
        )
    return {
        "score": tidy(full.score),
        "output": "\n".join(summary),
        "output_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"isolation": full.isolation, "unjudged": unjudged(full)},
        "tests": staff_tests_of(full) + tests_of(full) + tests_of(public),
    }


def main(submission: Path, results: Path) -> None:
    course = carried_course()
    course.use_wording(None)
    assignment = within_container(course.assignment())

    def mark(*, hidden: bool) -> Scorecard:
        with Marker(assignment, hidden=hidden, sandbox="disposable") as marker:
            return marker.mark(submission)

    public, full = mark(hidden=False), mark(hidden=True)
    if reasons := hold_reasons(full):
        raise SystemExit("\n".join(map(str, reasons)))
    write_atomically(results, json.dumps(results_of(public, full), indent=1))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
