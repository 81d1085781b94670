"""One student's share of a run: keep the hand-in, grade it, and write the student's files.

A worker process does all of this, so that the coordinating process stays nearly idle.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.feedback.wording import doubts, hold_reasons
from autograder.gradebook.adjustments import Adjustment
from autograder.gradebook.assessing import Assessor, Freshness, explain, files_are_there
from autograder.gradebook.keeping import keep_handin, working_copy
from autograder.gradebook.markers import StudentEntries
from autograder.gradebook.merging import Arrival
from autograder.gradebook.records import (
    ExerciseScore,
    Gradebook,
    KeptHandIn,
    KnownMistake,
    Record,
    RecordSummary,
    Row,
)
from autograder.gradebook.runners import Runner
from autograder.gradebook.store import Store
from autograder.gradebook.student_files import StudentFiles
from autograder.gradebook.totals import settle
from autograder.marking.scorecard import Scorecard
from autograder.wording import Message, message

UNATTEMPTED = ("missing", "not_started")


@dataclass(frozen=True)
class Plan:
    """What all the jobs of one run share."""

    results: Path
    # The coordinator removes this folder at the end, also after Ctrl-C.
    scratch: Path
    # Without its rows.
    book: Gradebook
    freshness: Freshness

    def is_assessed(self, row: Row, record: RecordSummary, folder: Path) -> bool:
        """Whether `record` has all that this run wants, so that the hand-in need not be opened."""
        assert row.handin
        return (
            self.freshness.is_marked(row.handin, record, row.isolation)
            and record.marked_from == row.marked_from
            and files_are_there(folder, record.documents)
            and files_are_there(folder, record.report)
            and not (row.isolation and self.freshness.needs_report(row, record))
        )


@dataclass
class Job:
    row: Row
    arrival: Arrival | None
    adjustment: Adjustment
    entries: StudentEntries


@dataclass
class Done:
    row: Row
    # Whether the student's code was run.
    graded: bool = False
    # What the class page says about this student's mistakes and failed checks.
    mistakes: dict[str, dict[str, KnownMistake]] = field(default_factory=dict)
    checks: dict[str, str] = field(default_factory=dict)


class JobDoer:
    def __init__(self, plan: Plan, runner: Runner) -> None:
        self._plan, self._store = plan, Store(plan.results)
        self._assessor = Assessor(plan.freshness, runner)
        self._files = StudentFiles(self._store, plan.book)

    def __call__(self, job: Job) -> Done:
        try:
            return self._do(job)
        except (UserError, OSError):
            raise
        except Exception as error:
            # A fault of ours that one hand-in brings out must not stop the rest of the class.
            return hold_student(self._store, job, explain(error))

    def _do(self, job: Job) -> Done:
        """The record is written after the files that it lists, so it never vouches for half."""
        row = job.row
        not_kept = keep_handin(self._store, job.arrival) if job.arrival else []
        earlier = self._store.read_record(row)
        record, not_regraded = self._record(job, earlier)
        record = structs.replace(record, student=row.student, handin=row.handin)
        if record != earlier:
            self._store.write_record(row, record)
        done = Done(row, graded=bool(record.scorecard) and not _is_reused(record, earlier))
        enter(row, record)
        row.marking_notes += not_kept
        if not_regraded:
            self._mention_not_regraded(row, record)
        if record.scorecard:
            _collect(done, record.scorecard)
        settle(row, self._plan.book, job.adjustment, job.entries)
        if done.graded or not self._files.are_current(row):
            self._files.write(row, record)
        return done

    def _record(self, job: Job, earlier: Record | None) -> tuple[Record, bool]:
        """The record, and whether it is out of date for want of the hand-in's files."""
        row, folder = job.row, self._store.student_folder(job.row)
        handin = row.handin
        assert handin
        if earlier and self._plan.is_assessed(row, earlier, folder):
            return earlier, False
        with self._files_of(handin, job.arrival) as work:
            never_had_files = handin.digest and not handin.folder
            if work or never_had_files:
                return self._assessor.renewed(earlier or Record(), row, work, folder), False
        if earlier is None or (earlier.handin and earlier.handin.digest != handin.digest):
            lost = message("Its results and its files are both lost. Give its hand-in again.")
            return structs.replace(earlier or Record(), scorecard=None, holds=[lost]), False
        return earlier, earlier.marked_from != self._plan.freshness.marked_from(handin)

    @contextmanager
    def _files_of(self, handin: KeptHandIn, arrival: Arrival | None) -> Iterator[Path | None]:
        if arrival and arrival.handin.digest == handin.digest:
            yield arrival.folder
        else:
            with working_copy(self._store, handin, self._plan.scratch) as work:
                yield work

    def _mention_not_regraded(self, row: Row, record: Record) -> None:
        assert row.handin
        if row.handin.folder:
            note = message(
                "Not regraded: its files in instructor/handins/{folder} have been changed or "
                "removed. Give its hand-in to `grade` again.",
                folder=row.handin.folder,
            )
        else:
            note = message(
                "Not regraded: these results come from a version that kept no code. Give its "
                "hand-in to `grade` again."
            )
        card = record.scorecard
        points = {exercise.name: exercise.max_score for exercise in card.exercises} if card else {}
        if card and points != self._plan.book.exercises:
            # Its score is out of other points, so a total would be wrong.
            row.marking_holds.append(note)
            row.auto_score, row.exercises = None, {}
        else:
            row.marking_notes.append(note)


def hold_student(store: Store, job: Job, reason: Message) -> Done:
    """The outcome of a job that could not be done. The next run tries it again."""
    row = job.row
    if job.arrival:
        keep_handin(store, job.arrival)
    earlier = store.read_record(row) or Record()
    record = Record(
        student=row.student,
        handin=row.handin,
        documents=earlier.documents,
        report=earlier.report,
        holds=[reason],
    )
    store.write_record(row, record)
    enter(row, record)
    return Done(row)


def _is_reused(record: Record, earlier: Record | None) -> bool:
    return earlier is not None and record.scorecard is earlier.scorecard


def enter(row: Row, record: Record) -> None:
    """Copy into a row the little of a record that the class's pages need."""
    row.marked_from, row.work = record.marked_from, record.work
    row.marking_holds = list(record.holds)
    row.marking_notes = [*record.notes, *record.report_notes, *_edited_files(record)]
    row.documents = [*record.documents.current, *record.documents.outdated]
    row.report = next((name for name in record.report.current if name.endswith(".html")), "")
    row.auto_score, row.exercises, row.isolation, row.has_private_page = None, {}, "", False
    if card := record.scorecard:
        _enter_scorecard(row, card)


def _enter_scorecard(row: Row, card: Scorecard) -> None:
    assert row.handin
    row.isolation = card.isolation
    row.marking_holds += hold_reasons(card)
    row.marking_notes += doubts(card)
    if any(exercise.status in UNATTEMPTED for exercise in card.exercises):
        row.marking_holds += row.handin.unread
    else:
        row.marking_notes += row.handin.unread
    row.has_private_page = bool(row.marking_holds) or any(
        exercise.status not in ("passed", *UNATTEMPTED) for exercise in card.exercises
    )
    if row.marking_holds:
        return
    row.auto_score = card.score
    for exercise in card.exercises:
        failed = [check.name for check in exercise.checks if not check.passed]
        row.exercises[exercise.name] = ExerciseScore(
            exercise.score,
            exercise.status,
            [mistake.id for mistake in exercise.mistakes],
            [] if exercise.status in UNATTEMPTED else failed,
            exercise.unexplained,
        )


def _edited_files(record: Record) -> list[Message]:
    return [
        message("Your edited {file} belongs to an earlier hand-in or run, and is kept.", file=name)
        for files in (record.documents, record.report)
        for name in files.outdated
        if files.digests[name]
    ]


def _collect(done: Done, card: Scorecard) -> None:
    if card.score == card.max_score:
        return
    for exercise in card.exercises:
        if exercise.mistakes:
            done.mistakes[exercise.name] = {
                mistake.id: KnownMistake(mistake.advice, mistake.price)
                for mistake in exercise.mistakes
            }
        done.checks |= {each.name: each.sentence for each in exercise.checks if not each.passed}
