"""The two steps of a student's CI, `check` and `report`, on GitHub Actions and on GitLab."""

import contextlib
import json
import os
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.files import decode, write_atomically
from autograder.course.layout import Assignment, find_course
from autograder.feedback.junit import junit_xml
from autograder.feedback.terminal import needs_plain_signs, render
from autograder.feedback.wording import hold_reasons
from autograder.marking.scorecard import Location, Scorecard
from autograder.platforms.feedback import as_markdown, code_block, likely_cause
from autograder.wording import _

RESULTS = Path("ci-results")
ON_GITHUB = os.environ.get("GITHUB_ACTIONS") == "true"


@contextlib.contextmanager
def only_text() -> Iterator[None]:
    """Within this, GitHub takes no line of the log for a command, whoever printed it."""
    token = secrets.token_hex(16)
    if ON_GITHUB:
        print(f"::stop-commands::{token}", flush=True)
    try:
        with contextlib.redirect_stderr(sys.stdout):
            yield
    finally:
        if ON_GITHUB:
            print(f"\n::{token}::", flush=True)


def annotate(level: str, message: str, **properties: object) -> None:
    def escaped(value: object, special: str) -> str:
        return "".join(f"%{ord(c):02X}" if c in special else c for c in str(value))

    fields = ",".join(f"{key}=" + escaped(value, "%\r\n:,") for key, value in properties.items())
    if ON_GITHUB:
        print(f"::{level} {fields}::" + escaped(message, "%\r\n"))


def summarise(markdown: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(markdown)


def line_in_file(path: Path, location: Location) -> int:
    """Jupyter saves each line of a cell on a line of its own, after the cell's "source"."""
    if location.cell is None:
        return location.line
    lines = decode(path.read_bytes()).split("\n")
    starts = [number for number, line in enumerate(lines, 1) if line.startswith('   "source": ')]
    return starts[location.cell - 1] + location.line if location.cell <= len(starts) else 1


def point_at_lines(assignment: Assignment, scorecard: Scorecard) -> None:
    """Mark the line to look at: as an annotation for GitHub, as Code Quality for GitLab."""
    findings = []
    for exercise in scorecard.exercises:
        if exercise.status in ("passed", "not_started"):
            continue
        cause, place = likely_cause(exercise), exercise.location
        if place is None:
            annotate("error", cause, title=exercise.name)
            continue
        path = assignment.folder / place.file
        file, line = path.relative_to(assignment.course.root).as_posix(), line_in_file(path, place)
        annotate("error", cause, file=file, line=line, title=exercise.name)
        findings.append(
            {
                "description": f"{exercise.name}: {cause}",
                "check_name": exercise.name,
                "fingerprint": exercise.name,
                "severity": "major",
                "location": {"path": file, "lines": {"begin": line}},
            }
        )
    write_atomically(RESULTS / "code-quality.json", json.dumps(findings))


def check(assignment: Assignment) -> int:
    with only_text(), Marker(assignment) as marker:
        scorecard = marker.mark(assignment.folder)
        print(render(scorecard, plain=needs_plain_signs()))
    summarise(as_markdown(scorecard))
    for reason in hold_reasons(scorecard):
        annotate("error", str(reason), title=_("Not all of your work could be checked"))
    point_at_lines(assignment, scorecard)
    write_atomically(RESULTS / "junit.xml", junit_xml(scorecard))
    return 0 if all(exercise.status == "passed" for exercise in scorecard.exercises) else 1


def report(assignment: Assignment) -> int:
    """A report that cannot be built is a warning: the checks alone decide the job's status."""
    from autograder.report import commands

    try:
        with only_text():
            commands.report(assignment, assignment.folder, RESULTS / "report")
    except UserError as error:
        explain("warning", _("The report is not complete"), error)
    return 0


def explain(level: str, title: str, error: UserError) -> None:
    with only_text():
        print(f"{title}: {error}")
    annotate(level, str(error), title=title)
    summarise(f"## {title}\n\n{code_block(str(error))}")


def main(step: str) -> int:
    try:
        course = find_course()
        course.use_wording(None)
        return {"check": check, "report": report}[step](course.assignment())
    except UserError as error:
        explain("error", _("The checks could not run"), error)
        return 2


if __name__ == "__main__":
    raise SystemExit(main(sys.argv[1]))
