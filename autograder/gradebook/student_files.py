"""A student's feedback page and result.json, and the instructor's copy of that page."""

from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.written import digest
from autograder.feedback.wording import worded
from autograder.gradebook.machine_paths import PathScrubber
from autograder.gradebook.records import Gradebook, Record, Row
from autograder.gradebook.store import FEEDBACK_PAGE, RESULT_FILE, Store
from autograder.marking.scorecard import Scorecard
from autograder.wording import _, language

RESULT_FORMAT = 1
# The page's edition is an attribute of its first tag.
EDITION_WITHIN_BYTES = 200


class StudentFiles:
    def __init__(self, store: Store, book: Gradebook) -> None:
        self._store, self._book = store, book
        shared = (book.title, book.exercises, book.questions, book.max_score, book.late, language())
        self._shared = msgspec.json.encode(shared)

    def _edition(self, row: Row) -> str:
        """A digest of all that the student's files show, so that current ones are left be."""
        who = (row.id, row.student.name, row.marked_from, row.isolation, row.handin_holds)
        sums = (row.auto_score, row.points, row.entries, row.overridden, row.total, row.comment)
        late = (row.time, row.days_late, row.late_penalty, row.extension)
        private = (row.status, row.holds, row.listed, row.documents)
        return digest(self._shared + msgspec.json.encode((who, sums, late, private)))

    def are_current(self, row: Row) -> bool:
        folder = self._store.student_folder(row)
        try:
            with (folder / FEEDBACK_PAGE).open("rb", buffering=0) as page:
                opening = page.read(EDITION_WITHIN_BYTES)
        except FileNotFoundError:
            return False
        return (
            self._edition(row).encode() in opening
            and (folder / RESULT_FILE).exists()
            and (not row.has_private_page or self._store.private_page(row).exists())
        )

    def refresh(self, row: Row) -> None:
        """Write a settled student's files, unless they are current."""
        if not row.handed_in or self.are_current(row):
            return
        if (record := self._store.read_record(row)) is None:
            raise UserError(
                _("{path} is lost. Run `grade` again.", path=self._store.record_file(row))
            )
        self.write(row, record)

    def write(self, row: Row, record: Record) -> None:
        """The feedback page goes last, since it vouches for the others."""
        from autograder.gradebook import feedback_page

        book, folder = self._book, self._store.student_folder(row)
        card = None
        if record.scorecard and row.auto_score is not None and not row.roster_holds:
            card = self._scrubber.scorecard(worded(record.scorecard.for_student()))
        holds = [self._scrubber.text(str(hold)) for hold in row.handin_holds]
        result = msgspec.json.encode(self._result(row, card, holds))
        write_atomically(folder / RESULT_FILE, msgspec.json.format(result))
        if row.has_private_page and record.scorecard:
            page = feedback_page.for_instructor(book, row, record.scorecard)
            write_atomically(self._store.private_page(row), page)
        else:
            self._store.private_page(row).unlink(missing_ok=True)
        page = feedback_page.for_student(book, row, card, holds, self._edition(row))
        write_atomically(folder / FEEDBACK_PAGE, page)

    @cached_property
    def _scrubber(self) -> PathScrubber:
        course = [Path(self._book.course.path)] if self._book.course else []
        return PathScrubber([self._store.folder.absolute(), *course])

    def _result(self, row: Row, card: Scorecard | None, holds: list[str]) -> dict[str, Any]:
        unscored = {
            "format": RESULT_FORMAT,
            "assignment": self._book.assignment,
            "score": None,
            "max_score": self._book.code_points,
            "exercises": [],
        }
        return (msgspec.structs.asdict(card) if card else unscored) | {
            "holds": holds,
            "student_id": row.id,
            "name": row.student.name,
            "status": row.status,
            "questions": row.entries.questions if row.entries else {},
            "adjustment": row.adjustment,
            "days_late": row.days_late,
            "late_penalty": row.late_penalty,
            "total": row.total,
        }
