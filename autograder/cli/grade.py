"""`autograder grade`: mark a class with the public and the hidden checks."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.cli.options import add_assignment_options
from autograder.course.errors import UserError
from autograder.wording import _

if TYPE_CHECKING:
    from autograder.gradebook.request import Progress, Request

MAX_JOBS = 256
LOG_EVERY_SECONDS = 10
DRAW_EVERY_SECONDS = 0.25


def job_count(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= MAX_JOBS):
        raise ArgumentTypeError(_("give a whole number from 1 to {most}", most=MAX_JOBS))
    return int(text)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "handins",
        type=Path,
        metavar="HANDINS",
        help=_("the LMS's download, or a folder of hand-ins"),
    )
    add("--out", type=Path, metavar="DIR", required=True, help=_("the results folder to add to"))
    add("--roster", type=Path, metavar="FILE", help=_("the class list, as CSV or xlsx"))
    add("--replace", action="store_true", help=_("drop the students who are not in these hand-ins"))
    add("--jobs", type=job_count, metavar="N", help=_("students at a time (default: one a core)"))
    add("--reports", action="store_true", help=_("also build each lab report from the code"))
    add("--scheduler", metavar="ADDRESS", help=_("run on this Dask cluster"))
    add(
        "--sandbox",
        choices=("auto", "native", "wasm"),
        type=str.lower,
        default="auto",
        help=_("Linux's own, or WebAssembly (default: the first that holds here)"),
    )
    add("--allow-unsandboxed", action="store_true", help=_("go on if this machine has no sandbox"))
    add_assignment_options(parser)


def run(options: Namespace) -> int:
    from autograder.gradebook.batch import grade
    from autograder.protocol.errors import SandboxUnavailable
    from autograder.runtimes.sandbox import fetch_if_needed

    started = time.monotonic()
    request = request_for(options)
    try:
        if not request.scheduler:
            fetch_if_needed(request.options.guarding, request.sandbox)
        with progress_bar() if sys.stderr.isatty() else progress_log() as progress:
            outcome = grade(request, progress)
    except SandboxUnavailable as error:
        from autograder.gradebook.remedies import remedies

        raise UserError(remedies(str(error))) from error
    except KeyboardInterrupt:
        print(_("Stopped. Run the same command to go on from here."), file=sys.stderr)
        raise

    from autograder.course.text import one_line
    from autograder.gradebook.summary import summary

    # Ids and file names are the students' text: no escape code reaches the terminal.
    print("\n".join(map(one_line, summary(outcome, options.out, time.monotonic() - started))))
    return 0


def request_for(options: Namespace) -> "Request":
    from autograder.gradebook.courses import course_of
    from autograder.gradebook.request import Request
    from autograder.gradebook.store import Store

    book = Store(options.out).find_book()
    course = course_of(options.out, book, options.course)
    course.use_wording(options.lang)
    return Request(
        course.assignment(options.assignment, options.handins),
        options.handins,
        options.out,
        roster=options.roster,
        jobs=options.jobs,
        reports=options.reports,
        scheduler=options.scheduler,
        allow_unsandboxed=options.allow_unsandboxed,
        sandbox=options.sandbox,
        replace=options.replace,
    )


@contextmanager
def progress_log() -> Iterator["Progress"]:
    """A line now and then, where there is no terminal."""
    last = time.monotonic()

    def log(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > LOG_EVERY_SECONDS:
            last = time.monotonic()
            line = _("Grading: {done} of {total}", done=done, total=total)
            print(line, file=sys.stderr, flush=True)

    yield log


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """It is drawn by hand, since a drawing thread would keep the workers from being forked."""
    import rich.progress
    from rich.console import Console

    columns = (*rich.progress.Progress.get_default_columns(), rich.progress.MofNCompleteColumn())
    console, last = Console(stderr=True), 0.0
    with rich.progress.Progress(
        *columns, console=console, transient=True, auto_refresh=False
    ) as bar:
        task = bar.add_task(_("Reading the hand-ins"), total=None)

        def draw(done: int, total: int) -> None:
            nonlocal last
            if time.monotonic() - last > DRAW_EVERY_SECONDS:
                last = time.monotonic()
                bar.update(
                    task, description=_("Grading"), completed=done, total=total, refresh=True
                )

        yield draw
