"""Bringing a class's totals and pages up to date with what people have entered."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.layout import Assignment
from autograder.gradebook.adjustments import keep_adjustments, read_adjustments
from autograder.gradebook.courses import course_of
from autograder.gradebook.grades_file import write_grades
from autograder.gradebook.lateness import late_warnings
from autograder.gradebook.markers import StudentEntries, read_entries
from autograder.gradebook.records import GUARDED, Gradebook, Row
from autograder.gradebook.store import Store
from autograder.gradebook.student_files import StudentFiles
from autograder.gradebook.totals import settle
from autograder.wording import language as current_language
from autograder.wording import message, worded_in


class Results:
    """A class, with its adjustments and its markers' entries. Making one writes nothing."""

    def __init__(self, store: Store, book: Gradebook) -> None:
        self.store, self.folder, self.book = store, store.folder, book
        self.adjustments = read_adjustments(store.folder, book)
        ids = {row.id: row.ids for row in book.rows}
        former = {row.id: row.former_ids for row in book.rows}
        self._entries = read_entries(
            store.folder, book.assignment, book.questions, ids, former=former
        )
        self.student_files = StudentFiles(store, book)

    def feedback_files(self, row: Row) -> list[Path]:
        """What goes back to the student."""
        return self.store.feedback_files(row)

    def entries_of(self, row: Row) -> StudentEntries:
        return self._entries.student(row.id, row.work)

    def settle_all(self) -> None:
        """Work out every total, with any marks that were saved meanwhile."""
        self._entries.refresh()
        for row in self.book.rows:
            settle(row, self.book, self.adjustments.of(row), self.entries_of(row))

    def keep_adjustments(self) -> None:
        keep_adjustments(self.folder, self.adjustments, self.book)

    def publish(self) -> None:
        """Write every file of a settled class that is out of date."""
        from autograder.gradebook.class_page import class_page

        book = self.book
        for row in book.rows:
            self.student_files.refresh(row)
        book.warnings = [*self.adjustments.warnings, *self._entries.warnings, *late_warnings(book)]
        if any(row.isolation and row.isolation not in GUARDED for row in book.rows):
            book.warnings.append(message("Students' code ran without the full sandbox."))
        write_grades(self.folder, book)
        self.store.write_book(book)
        write_atomically(self.folder / "index.html", class_page(book, self.folder))
        self.store.unfinished.unlink(missing_ok=True)


@contextmanager
def open_results(
    folder: Path, language: str | None = None, assignment: Assignment | None = None
) -> Iterator[Results]:
    """A finished run, brought up to date and locked while in use.

    The pages stay in the language of the last run unless `language` is given. Results that hold no
    questions, as those of version 0.1, take them from `assignment`.
    """
    store = Store(folder)
    store.require_results()
    with store.locked():
        book = store.read_book()
        if store.unfinished.exists():
            raise store.not_finished()
        if assignment and not book.questions:
            book.questions = assignment.settings.questions
            book.written_points = assignment.settings.written_points
        book.language = language or book.language
        # Without the course, only the assignment's own sentences go untranslated.
        with suppress(UserError):
            course = assignment.course if assignment else course_of(folder, book, None)
            course.use_wording(current_language())
        with worded_in(book.language):
            results = Results(store, book)
            results.settle_all()
            results.keep_adjustments()
            results.publish()
        yield results
