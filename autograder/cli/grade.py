"""`autograder grade`: mark a class with the public and the hidden checks."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.options import add_assignment_options, chosen_assignment
from autograder.course.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook.batch import Outcome

MAX_JOBS = 256
MAX_LISTED = 20
LOG_EVERY_SECONDS = 10


def job_count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_JOBS):
        raise ArgumentTypeError(f"give a whole number from 1 to {MAX_JOBS}")
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("handins", type=Path, metavar="HANDINS", help="the LMS's download, or a folder of hand-ins")
    add("--out", type=Path, metavar="DIR", required=True, help="the results folder")
    add("--roster", type=Path, metavar="FILE", help="the class list, as CSV or xlsx")
    add("--jobs", type=job_count, metavar="N", help="students at a time (default: one a core)")
    add("--reports", action="store_true", help="also build each lab report from the code")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    add("--allow-unsandboxed", action="store_true", help="go on if this machine has no sandbox")
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.gradebook.batch import Request, grade
    from autograder.protocol.errors import SandboxUnavailable

    started = time.monotonic()
    request = Request(
        chosen_assignment(options, options.handins),
        options.handins,
        options.out,
        options.roster,
        options.jobs,
        options.reports,
        options.scheduler,
        options.allow_unsandboxed,
    )
    try:
        with progress_bar() as progress:
            outcome = grade(request, progress)
    except SandboxUnavailable as error:
        from autograder.gradebook.remedies import remedies

        raise UserError(remedies(str(error), request)) from error
    except KeyboardInterrupt:
        print("Stopped. Run the same command to go on from here.", file=sys.stderr)
        raise
    for line in summary(outcome, options.out, time.monotonic() - started):
        # Ids and file names are the students' text: no escape code reaches the terminal.
        print("".join(char if char.isprintable() else " " for char in line))
    return 0


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal. A log gets a line now and then."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def log(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > LOG_EVERY_SECONDS:
                last = time.monotonic()
                print(f"Grading: {done} of {total}", file=sys.stderr, flush=True)

        yield log
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading the hand-ins", total=None)
        yield lambda done, total: bar.update(
            task, description="Grading", completed=done, total=total
        )


def summary(outcome: "Outcome", out: Path, seconds: float) -> Iterator[str]:
    from autograder.marking.scorecard import tidy

    book = outcome.book
    scores = [row.auto_score for row in book.rows if row.auto_score is not None]
    line = f"Graded {len(scores)} of {len(book.rows)} students in {seconds:.1f} s"
    if unchanged := len(scores) - outcome.graded_now:
        line += f" ({unchanged} unchanged since the last run)"
    if scores:
        mean, most = round(sum(scores) / len(scores), 1), sum(book.exercises.values())
        line += f". The code's mean score is {tidy(mean)} of {tidy(most)}"
    yield f"{line}."
    if outcome.changes == []:
        yield "No score changed."
    yield from _listed("Scores that changed", outcome.changes or [], most=None)
    attention = [row for row in book.rows if row.status == "needs_attention"]
    yield from _listed("Need your attention", [f"{r.student_id}: {r.reason}" for r in attention])
    absent = [row for row in book.rows if row.status == "not_handed_in"]
    yield from _listed("Not handed in", [f"{row.student_id} {row.name}".strip() for row in absent])
    yield from _listed("Files that fit nobody", [f"{s.path}: {s.reason}" for s in book.strays])
    notes = [f"{r.student_id}: {note}" for r in book.rows for note in (*r.remarks, *r.notes)]
    yield from _listed("Worth a look", notes)
    warnings = list(book.warnings)
    if unmarked := Counter(row.status for row in book.rows)["unmarked"]:
        warnings.append(f"Written work is unmarked for {unmarked}: fill in adjustments.csv.")
    if set(book.isolation) - {"landlock"}:
        warnings.append("Students' code ran without the full sandbox.")
    yield from _listed("Warnings", warnings)
    yield ""
    yield f"Open {out / 'index.html'}. The grades are in {out / 'grades.csv'}."


def _listed(title: str, lines: list[str], most: int | None = MAX_LISTED) -> Iterator[str]:
    if lines:
        yield ""
        yield f"{title} ({len(lines)}):"
        yield from (f"  - {line}" for line in lines[:most])
        if most and len(lines) > most:
            yield f"  and {len(lines) - most} more, in index.html"
