"""Mark the folder that `nbgrader autograde` is running, just as `autograder grade` would."""

import json
import sys
from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.layout import carried_course
from autograder.feedback.wording import hold_reasons
from autograder.platforms.feedback import exercise_text, too_low_for_staff, unjudged


def main(work: Path) -> None:
    course = carried_course()
    course.use_wording(None)
    # The sandbox cannot guard the notebook's own cells, but it keeps the limits the same.
    with Marker(course.assignment(), hidden=True, sandbox="preferred", choice="native") as marker:
        scorecard = marker.mark(work)
    if reasons := hold_reasons(scorecard):
        raise SystemExit(" ".join(map(str, reasons)))
    if names := unjudged(scorecard):
        raise SystemExit(too_low_for_staff(names))
    marks = {
        exercise.name: {"score": exercise.score, "text": exercise_text(scorecard, exercise)}
        for exercise in scorecard.exercises
    }
    print(json.dumps(marks))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
