"""One run of `grade`, as its coordinating process sees it: plan, hand out jobs, and gather."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from autograder.course.files import write_atomically
from autograder.gradebook.assessing import Freshness, grader_failed
from autograder.gradebook.changes import changes_between
from autograder.gradebook.courses import record_course
from autograder.gradebook.digests import digest_of
from autograder.gradebook.jobs import Done, Job, Plan, hold_student
from autograder.gradebook.keeping import rearrange
from autograder.gradebook.merging import Merger
from autograder.gradebook.records import Gradebook, Row
from autograder.gradebook.request import Progress, Request
from autograder.gradebook.results import Results
from autograder.gradebook.similarity import Compared, write_similar
from autograder.gradebook.store import Store
from autograder.gradebook.unpacked import UnpackedFolders
from autograder.gradebook.workers import Pool
from autograder.intake.records import Intake
from autograder.wording import language, message


@dataclass
class Outcome:
    book: Gradebook
    # How many scores this run worked out, and did not reuse.
    graded_now: int
    similar_groups: int


def earlier_rows(store: Store, book: Gradebook | None) -> list[Row]:
    """The class so far, with what an interrupted run added to it."""
    rows = {row.id: row for row in book.rows} if book else {}
    if book is None or store.unfinished.exists():
        for found in store.rows_in_records():
            row = rows.setdefault(found.id, found)
            if row.handin and found.handin and row.handin.digest != found.handin.digest:
                others = [each for each in row.replaced if each.digest != found.handin.digest]
                row.replaced = [*others, row.handin] if row.handin.digest else others
            row.handin = found.handin or row.handin
    return list(rows.values())


class Run:
    """Making one decides what there is to do, and writes nothing."""

    def __init__(
        self,
        request: Request,
        before: Gradebook | None,
        earlier: list[Row],
        intake: Intake,
        scratch: Path,
    ) -> None:
        self._request, self._before, self._earlier = request, before, earlier
        self._store = store = Store(request.out)
        download = digest_of(str(request.handins.resolve()))
        merger = Merger(
            download,
            request.assignment.settings.late,
            is_kept=lambda handin: store.handin_folder(handin) is not None,
        )
        self._merged = merger.merge(earlier, intake, replace=request.replace)
        heading = _new_book(request)
        self._plan = Plan(
            request.out, scratch, heading, Freshness.of(request.options, reports=request.reports)
        )
        self._book = book = structs.replace(heading, rows=self._merged.rows, mistakes={}, checks={})
        if before:
            book.mistakes, book.checks = before.mistakes, before.checks
            book.grades_digest = before.grades_digest
            book.adjustments_file = before.adjustments_file
        strays = before.strays if before and not request.replace else {}
        # Those of version 0.1 have no download to their name, and this one is taken for it.
        book.strays = {key: found for key, found in strays.items() if key}
        book.strays[download] = intake.strays
        self._results = Results(store, book)
        self._results.settle_all()
        self.jobs = [self._job(row) for row in book.rows if self._needs_a_job(row)]

    def _job(self, row: Row) -> Job:
        arrival = self._merged.arrivals.get(row.id)
        return Job(row, arrival, self._results.adjustments.of(row), self._results.entries_of(row))

    def _needs_a_job(self, row: Row) -> bool:
        if row.handin is None:
            return False
        origin, arrival = self._merged.origins.get(row.id), self._merged.arrivals.get(row.id)
        if origin is None or (origin.student, origin.handin) != (row.student, row.handin):
            return True
        if arrival and not self._store.handin_folder(arrival.handin):
            return True
        record = self._store.read_summary(row)
        return not (
            record
            and self._plan.is_assessed(row, record, self._store.student_folder(row))
            and self._results.student_files.are_current(row)
        )

    def carry_out(self, pool: Pool, progress: Progress) -> Outcome:
        book = self._book
        self._begin()
        places = {row.id: index for index, row in enumerate(book.rows)}
        graded_now = 0
        unpacked = UnpackedFolders(self._plan.scratch, self.jobs)
        progress(0, len(self.jobs))
        for count, outcome in enumerate(pool.run(self._plan, self.jobs), 1):
            done = outcome if isinstance(outcome, Done) else self._held(outcome)
            book.rows[places[done.row.id]] = done.row
            unpacked.release(done.row.id)
            for exercise, mistakes in done.mistakes.items():
                book.mistakes.setdefault(exercise, {}).update(mistakes)
            book.checks |= done.checks
            graded_now += done.graded and done.row.auto_score is not None
            progress(count, len(self.jobs))
        similar_groups = self._compare_work()
        self._results.settle_all()
        if self._before and self._before.rows:
            known = {row.id for row in self._before.rows}
            origins = {id: old for id, old in self._merged.origins.items() if old.id in known}
            book.changes = list(changes_between(self._before.rows, book.rows, origins))
        self._results.publish()
        return Outcome(book, graded_now, similar_groups)

    def _begin(self) -> None:
        """From here on, a run that is stopped leaves a gradebook that agrees with the folder."""
        store, origins = self._store, self._merged.origins
        rearrange(store, self._earlier, self._merged)
        store.unfinished.touch()
        self._results.keep_adjustments()
        carried = [
            structs.replace(
                origins[row.id] if row.handed_in else row,
                student=row.student,
                former_ids=row.former_ids,
            )
            for row in self._book.rows
            if row.id in origins
        ]
        heading = self._before or self._plan.book
        store.write_book(structs.replace(heading, rows=carried, course=self._book.course))

    def _held(self, job: Job) -> Done:
        """A student whose worker process ended, as when the system ran out of memory."""
        return hold_student(self._store, job, grader_failed(message("a worker process ended")))

    def _compare_work(self) -> int:
        """Write what needs the whole class's work. Returns the number of groups that are alike."""
        book, store = self._book, self._store
        answers: dict[str, dict[str, str]] = {}
        owners: dict[str, list[str]] = {}
        fingerprints: dict[str, bytes] = {}
        for row in book.rows:
            if row.handed_in and (record := store.read_summary(row)):
                answers[row.id] = record.answers
                if record.fingerprint:
                    owners.setdefault(row.shared_key, []).append(row.id)
                    fingerprints[row.shared_key] = record.fingerprint
        if book.questions:
            from autograder.gradebook.class_page import answers_page

            write_atomically(store.folder / "answers.html", answers_page(book, answers))
        compared = [Compared(tuple(ids), fingerprints[key]) for key, ids in owners.items()]
        return len(write_similar(store.folder, self._request.assignment, compared))


def _new_book(request: Request) -> Gradebook:
    assignment, settings = request.assignment, request.assignment.settings
    return Gradebook(
        assignment=assignment.name,
        title=settings.title,
        course=record_course(assignment, request.out),
        language=language(),
        exercises={exercise.name: exercise.points for exercise in settings.exercises},
        questions=settings.questions,
        written_points=settings.written_points,
        late=settings.late,
        void=settings.marks.void,
    )
