"""Grade a class, from the download to the results folder."""

import os
import tempfile
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import Assignment
from autograder.gradebook import pages
from autograder.gradebook.bench import Bench, LocalBench, Setup
from autograder.gradebook.cluster import connect
from autograder.gradebook.examine import Examiner, Finding
from autograder.gradebook.records import Gradebook, Mark, Marked, Row, changes
from autograder.gradebook.results import Results, check_claim, claim, locked, read_gradebook
from autograder.intake.download import take_in
from autograder.intake.roster import read_roster
from autograder.intake.submission import Intake, Submission


@dataclass(frozen=True)
class Request:
    assignment: Assignment
    handins: Path
    out: Path
    roster: Path | None = None
    jobs: int | None = None
    reports: bool = False
    scheduler: str | None = None
    allow_unsandboxed: bool = False


@dataclass
class Outcome:
    book: Gradebook
    graded_now: int
    # None on a first run.
    changes: list[str] | None


def grade(request: Request, progress: Callable[[int, int], None]) -> Outcome:
    assignment, out = request.assignment, request.out
    if not request.handins.exists():
        raise UserError(f"{request.handins} does not exist. Give a folder or archive of hand-ins.")
    check_claim(out, assignment.name)
    setup = Setup(assignment, request.allow_unsandboxed, (request.handins.resolve(), out.resolve()))
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        staging = Path(stack.enter_context(scratch))
        # With a cluster, no student's code runs here: this marker only proves the keys current.
        marker = Marker(assignment, hidden=True) if request.scheduler else setup.marker(hidden=True)
        stack.callback(marker.close)
        # Its server warms up meanwhile.
        roster = read_roster(request.roster) if request.roster else None
        ignore = [out, *filter(None, [request.roster])]
        intake = take_in(request.handins, staging, assignment, roster=roster, ignore=ignore)
        bench = _open_bench(request, setup, marker, stack)
        claim(out, assignment.name)
        stack.enter_context(locked(out))
        return _run(
            request, intake, Examiner(setup, bench, reports=request.reports), bench, progress
        )


def _open_bench(request: Request, setup: Setup, marker: Marker, stack: ExitStack) -> Bench:
    if request.scheduler:
        with marker:
            pass
        return stack.enter_context(connect(request.scheduler, setup, request.jobs))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    bench = LocalBench(setup, stack.enter_context(marker), request.jobs or cores or 1)
    if request.reports:
        stack.enter_context(bench.reporting())
    return bench


def _run(
    request: Request,
    intake: Intake,
    examiner: Examiner,
    bench: Bench,
    progress: Callable[[int, int], None],
) -> Outcome:
    before = read_gradebook(request.out)
    book = _new_gradebook(request.assignment, intake)
    book.grades_digest = before.grades_digest if before else ""
    results = Results(request.out, book)
    results.begin()
    work = []
    for submission, row in zip(intake.submissions, book.rows, strict=True):
        if row.handed_in:
            work.append((row, partial(examiner.examine, submission, partial(results.load, row))))
        else:
            results.publish(row)
    graded_now, written = 0, {}
    progress(0, len(work))
    with closing(_as_finished(work, bench.width)) as findings:
        for done, (row, finding) in enumerate(findings, 1):
            if finding.marked != finding.earlier or finding.files:
                results.store(row, finding.marked, finding.earlier, finding.files)
            _enter(book, row, finding.marked)
            results.publish(row, finding.marked)
            written[row.student_id] = finding.marked.answers
            graded_now += finding.graded_now
            progress(done, len(work))
    if questions := request.assignment.settings.questions:
        write_atomically(request.out / "answers.html", pages.answers(book, questions, written))
    results.finish()
    return Outcome(book, graded_now, changes(before.rows, book.rows) if before else None)


def _as_finished(
    work: list[tuple[Row, "partial[Finding]"]], width: int
) -> Generator[tuple[Row, Finding]]:
    """Few findings are held at once, so memory does not grow with the class."""
    waiting, pool = iter(work), ThreadPoolExecutor(width)
    running: dict[Future[Finding], Row] = {}
    try:
        while True:
            for row, job in islice(waiting, 2 * width + 2 - len(running)):
                running[pool.submit(job)] = row
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        # Jobs still running end when the bench is closed.
        pool.shutdown(wait=False, cancel_futures=True)


def _new_gradebook(assignment: Assignment, intake: Intake) -> Gradebook:
    settings = assignment.settings
    return Gradebook(
        assignment=assignment.name,
        title=settings.title,
        exercises={exercise.name: exercise.points for exercise in settings.exercises},
        written_points=settings.written_points,
        has_questions=bool(settings.questions),
        late=settings.late,
        rows=[_new_row(submission) for submission in intake.submissions],
        strays=intake.strays,
    )


def _new_row(submission: Submission) -> Row:
    return Row(
        student_id=submission.id,
        name=submission.name,
        aliases=submission.aliases,
        lms=submission.lms,
        handed_in=not submission.missing,
        time=submission.time,
        late_flag=submission.late,
        notes=list(submission.notes),
    )


def _enter(book: Gradebook, row: Row, marked: Marked) -> None:
    """Copy into the gradebook the little of a scorecard that the class's pages need."""
    row.stamp, row.problem, row.documents = marked.stamp, marked.problem, marked.documents
    row.notes += [*marked.notes, *marked.report_notes]
    row.report = next((name for name in marked.report_files if name.endswith(".html")), "")
    if (card := marked.scorecard) is None:
        return
    row.auto_score = card.score
    if card.isolation not in book.isolation:
        book.isolation.append(card.isolation)
    if all(exercise.status == "missing" for exercise in card.exercises):
        row.notes.append("None of the functions was found. Is this the right assignment?")
    for exercise in card.exercises:
        mistakes = {mistake.id: mistake.advice for mistake in exercise.mistakes}
        row.exercises[exercise.name] = Mark(exercise.score, exercise.status, list(mistakes))
        book.advice.setdefault(exercise.name, {}).update(mistakes)
        row.notes += [f"{exercise.name}: {note}" for note in exercise.for_instructor]
        row.hidden_failures |= any(check.hidden and check.failure for check in exercise.checks)
