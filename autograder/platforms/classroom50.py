"""Run the public checks on a student's checkout, and write Classroom 50's two files into it."""

import json
import math
import os
import sys
from datetime import UTC, datetime
from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.files import write_atomically
from autograder.course.layout import carried_course
from autograder.feedback.terminal import needs_plain_signs, render
from autograder.marking.scorecard import ExerciseResult
from autograder.platforms.ci import only_text
from autograder.platforms.feedback import as_markdown


def whole_points(exercise: ExerciseResult) -> tuple[int, int]:
    """The score and the maximum as integers. Rounding never turns a failure into full marks."""
    most = math.ceil(exercise.max_score)
    return most if exercise.score == exercise.max_score else math.floor(exercise.score), most


def main(checkout: Path) -> None:
    # A result that the student committed must not outlive a run that fails.
    (checkout / "result.json").unlink(missing_ok=True)
    course = carried_course()
    course.use_wording(None)
    with only_text(), Marker(course.assignment(), sandbox="preferred", choice="native") as marker:
        scorecard = marker.mark(checkout)
        print(render(scorecard, plain=needs_plain_signs()))
    # A run that fails records no score, and the log says why.
    if scorecard.holds:
        raise SystemExit(2)
    points = {exercise.name: whole_points(exercise) for exercise in scorecard.exercises}
    result = {
        "schema": "classroom50/result/v1",
        "classroom": os.environ["CLASSROOM"],
        "assignment": os.environ["ASSIGNMENT"],
        "submission": os.environ["SUBMISSION_TAG"],
        "commit": os.environ["COMMIT_URL"],
        "release": os.environ["RELEASE_URL"],
        "review": os.environ.get("REVIEW_URL") or os.environ["COMMIT_URL"],
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(score for score, _ in points.values()),
        "max-score": sum(most for _, most in points.values()),
        "tests": [
            {"test-name": name, "passed": score == most, "score": score, "max-score": most}
            for name, (score, most) in points.items()
        ],
    }
    write_atomically(checkout / "release-body.md", as_markdown(scorecard))
    write_atomically(checkout / "result.json", json.dumps(result, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
