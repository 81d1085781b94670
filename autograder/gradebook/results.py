"""The results folder: who may write to it, and every file in it."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import filelock
import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.gradebook import pages
from autograder.gradebook.adjustments import (
    Adjustment,
    create_adjustments,
    late_warnings,
    lateness,
    read_adjustments,
    settle,
)
from autograder.gradebook.records import FORMAT, MARKER, Gradebook, Marked, Row
from autograder.intake.sheets import csv_bytes
from autograder.intake.submission import folder_name

ADJUSTMENTS = "adjustments.csv"
UNFINISHED = ".unfinished"
# What a folder may hold before its first run.
HARMLESS = {ADJUSTMENTS, ".DS_Store", "Thumbs.db", "desktop.ini"}


class Stored(msgspec.Struct):
    format: int


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops this lock with its process, so a killed run leaves none behind."""
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout as error:
        raise UserError(
            f"Another autograder is working in {folder}. Wait for it, or choose another --out."
        ) from error
    with lock:
        yield


def check_claim(folder: Path, assignment: str) -> None:
    """Refuse a folder that holds anything but this assignment's results."""
    if (folder / MARKER).is_file():
        owner = (folder / MARKER).read_text("utf-8").strip()
        if owner not in ("", assignment):
            raise UserError(f"{folder} holds the results of {owner}. Choose another --out.")
    elif folder.exists() and (
        not folder.is_dir() or any(path.name not in HARMLESS for path in folder.iterdir())
    ):
        raise UserError(f"{folder} holds files that `grade` did not write. Choose another --out.")


def claim(folder: Path, assignment: str) -> None:
    check_claim(folder, assignment)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_text(assignment, "utf-8")


def read_gradebook(folder: Path) -> Gradebook | None:
    """The last finished run, if it can be read."""
    try:
        data = (folder / "instructor" / "gradebook.json").read_bytes()
        if msgspec.json.decode(data, type=Stored).format > FORMAT:
            raise UserError(f"A later autograder wrote {folder}. Upgrade this one.")
        return msgspec.json.decode(data, type=Gradebook)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


@contextmanager
def open_results(folder: Path) -> Iterator["Results"]:
    """A finished run, brought up to date with adjustments.csv and locked while in use."""
    if not (folder / MARKER).is_file():
        raise UserError(f"{folder} holds no results. Give the folder that `grade --out` wrote.")
    with locked(folder):
        book = read_gradebook(folder)
        if book is None or (folder / UNFINISHED).exists():
            raise UserError(f"The last `grade` into {folder} did not finish. Run it again.")
        results = Results(folder, book)
        for row in book.rows:
            results.publish(row)
        results.finish()
        yield results


def _load(record: Path) -> Marked | None:
    try:
        return msgspec.json.decode(record.read_bytes(), type=Marked)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def _remove(folder: Path, names: set[str]) -> None:
    """Only files that we wrote, and the folders that this leaves empty."""
    for name in names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()
            folder.rmdir()


class Results:
    """students/ holds only what each student may see. instructor/ holds the rest."""

    def __init__(self, folder: Path, book: Gradebook) -> None:
        self.folder, self.book = folder, book
        self._records = folder / "instructor" / "students"
        self._adjustments, warnings = read_adjustments(folder / ADJUSTMENTS, book)
        book.warnings = [*warnings, *late_warnings(book)]
        # A fault in the late policy should stop the run before any marking.
        for row in book.rows:
            lateness(row, book, self._adjustment(row))

    def _adjustment(self, row: Row) -> Adjustment:
        return self._adjustments.get(row.student_id, Adjustment())

    def student_folder(self, row: Row) -> Path:
        return self.folder / "students" / folder_name(row.student_id)

    def _private(self, row: Row, suffix: str) -> Path:
        return self._records / (folder_name(row.student_id) + suffix)

    def feedback_files(self, row: Row) -> list[Path]:
        """What goes back to the student."""
        return [self.student_folder(row) / "feedback.html"] if row.handed_in else []

    def begin(self) -> None:
        """Clear away the students who have gone, so that nobody sends out a stale page."""
        (self.folder / UNFINISHED).touch()
        create_adjustments(self.folder / ADJUSTMENTS, self.book.rows)
        present = {self._private(row, ".json") for row in self.book.rows if row.handed_in}
        for record in set(self._records.glob("*.json")) - present:
            earlier = _load(record) or Marked()
            names = {"feedback.html", "result.json", *earlier.files}
            _remove(self.folder / "students" / record.stem, names)
            record.with_suffix(".html").unlink(missing_ok=True)
            record.unlink()

    def load(self, row: Row) -> Marked | None:
        """What an earlier run learnt. If one of its files was deleted, it is not reused."""
        marked = _load(self._private(row, ".json"))
        if marked and not all((self.student_folder(row) / name).exists() for name in marked.files):
            marked.stamp = ""
        return marked

    def store(
        self, row: Row, marked: Marked, earlier: Marked | None, files: dict[str, bytes | Path]
    ) -> None:
        """The record goes first and returns last, so it never vouches for files half written."""
        folder = self.student_folder(row)
        if earlier:
            self._private(row, ".json").unlink()
            _remove(folder, {"feedback.html", *(earlier.files - marked.files)})
        for name, content in files.items():
            if isinstance(content, bytes):
                write_atomically(folder / name, content)
            else:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(content, folder / name)
        write_atomically(self._private(row, ".json"), msgspec.json.encode(marked))

    def publish(self, row: Row, marked: Marked | None = None) -> None:
        """Settle a student's total, and write their files unless those are up to date."""
        book, folder = self.book, self.student_folder(row)
        settle(row, book, self._adjustment(row))
        if not row.handed_in:
            return
        shown = msgspec.json.encode([row, book.title, book.max_score, book.late])
        edition = hashlib.sha256(shown).hexdigest()[:32]
        private_page = self._private(row, ".html")
        if (
            pages.has_edition(folder / "feedback.html", edition)
            and (folder / "result.json").exists()
            and private_page.exists() == row.hidden_failures
        ):
            return
        if (marked := marked or self.load(row)) is None:
            raise UserError(f"{self._private(row, '.json')} is lost. Run `grade` again.")
        card = marked.scorecard.for_student() if marked.scorecard else None
        blank = {"format": FORMAT, "assignment": book.assignment, "score": None}
        blank |= {"max_score": sum(book.exercises.values()), "exercises": []}
        result = msgspec.structs.asdict(card) if card else blank
        for field in ("student_id", "name", "status", "adjustment", "late_penalty", "total"):
            result[field] = getattr(row, field)
        write_atomically(folder / "result.json", msgspec.json.format(msgspec.json.encode(result)))
        if row.hidden_failures:
            write_atomically(
                private_page, pages.feedback(book, row, marked.scorecard, private=True)
            )
        else:
            private_page.unlink(missing_ok=True)
        write_atomically(folder / "feedback.html", pages.feedback(book, row, card, edition=edition))

    def finish(self) -> None:
        self._write_grades()
        write_atomically(self.folder / "index.html", pages.index(self.book))
        stored = msgspec.json.encode(self.book)
        write_atomically(self.folder / "instructor" / "gradebook.json", stored)
        (self.folder / UNFINISHED).unlink(missing_ok=True)

    def _write_grades(self) -> None:
        path, content = self.folder / "grades.csv", csv_bytes(self.book.table())
        found = path.read_bytes() if path.exists() else None
        if found != content:
            if found and hashlib.sha256(found).hexdigest() != self.book.grades_digest:
                copies = (self.folder / f"grades-edited-{number}.csv" for number in count(1))
                copy = next(c for c in copies if not c.exists() or c.read_bytes() == found)
                write_atomically(copy, found)
                self.book.warnings.append(
                    f"grades.csv had been edited, and that version is kept as {copy.name}. "
                    "Its edits do not count: enter them in adjustments.csv."
                )
            write_atomically(path, content)
        self.book.grades_digest = hashlib.sha256(content).hexdigest()
