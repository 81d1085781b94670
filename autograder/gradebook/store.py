"""The results folder: where each thing lies, who may write there, and reading it.

Reading takes no lock. Every file is replaced in one step, so a reader sees the old or the new.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.course.written import RESULTS_MARKER
from autograder.gradebook import format_1
from autograder.gradebook.adjustments import adjustment_files
from autograder.gradebook.markers import MARKS_FOLDER, digest_work
from autograder.gradebook.records import FORMAT, Gradebook, KeptHandIn, Record, RecordSummary, Row
from autograder.intake.ids import folder_name
from autograder.wording import _

FEEDBACK_PAGE = "feedback.html"
RESULT_FILE = "result.json"
# What a folder may hold before its first run, besides adjustments.
HARMLESS = {MARKS_FOLDER, ".DS_Store", "Thumbs.db", "desktop.ini"}


class AnyFormat(msgspec.Struct):
    format: int


class Store:
    """students/ holds only what each student may see. instructor/ holds the rest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.book_file = folder / "instructor" / "gradebook.json"
        self.records = folder / "instructor" / "students"
        self.handins = folder / "instructor" / "handins"
        self.students = folder / "students"
        # Present while the gradebook may lag behind the students' own files.
        self.unfinished = folder / ".unfinished"

    def student_folder(self, row: Row) -> Path:
        return self.students / folder_name(row.id)

    def record_file(self, row: Row) -> Path:
        return self.records / f"{folder_name(row.id)}.json"

    def private_page(self, row: Row) -> Path:
        return self.records / f"{folder_name(row.id)}.html"

    def feedback_files(self, row: Row) -> list[Path]:
        """What goes back to the student."""
        return [self.student_folder(row) / FEEDBACK_PAGE] if row.handed_in else []

    def handin_folder(self, handin: KeptHandIn | None) -> Path | None:
        """Where a hand-in's files are kept, if they are."""
        if handin is None or not handin.folder:
            return None
        folder = self.handins / Path(handin.folder).name
        return folder if folder.is_dir() else None

    @property
    def is_claimed(self) -> bool:
        return (self.folder / RESULTS_MARKER).is_file()

    def require_results(self) -> None:
        if not self.is_claimed:
            raise UserError(
                _(
                    "{folder} holds no results. Give the folder that `grade --out` wrote.",
                    folder=self.folder,
                )
            )

    def check_claim(self, assignment: str) -> None:
        """Refuse a folder that holds anything but this assignment's results."""
        if self.is_claimed:
            owner = (self.folder / RESULTS_MARKER).read_text("utf-8").strip()
            if owner not in ("", assignment):
                raise UserError(
                    _(
                        "{folder} holds the results of {owner}, not of {assignment}. "
                        "Add --assignment {owner}, or choose another --out.",
                        folder=self.folder,
                        owner=owner,
                        assignment=assignment,
                    )
                )
        elif self.folder.exists() and not self._is_vacant():
            raise UserError(
                _(
                    "{folder} holds files that `grade` did not write. Choose another --out.",
                    folder=self.folder,
                )
            )

    def _is_vacant(self) -> bool:
        if not self.folder.is_dir():
            return False
        adjustments = {path.name for path in adjustment_files(self.folder)}
        return {path.name for path in self.folder.iterdir()} <= HARMLESS | adjustments

    def claim(self, assignment: str) -> None:
        self.check_claim(assignment)
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / RESULTS_MARKER).write_text(assignment, "utf-8")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system drops this lock with its process, so a killed run leaves none behind."""
        import filelock

        try:
            lock = filelock.FileLock(self.folder / ".lock").acquire(blocking=False)
        except filelock.Timeout as error:
            raise self.busy() from error
        with lock:
            yield

    def busy(self) -> UserError:
        return UserError(
            _(
                "Another autograder is working in {folder}. Wait for it, or choose another --out.",
                folder=self.folder,
            )
        )

    def not_finished(self) -> UserError:
        return UserError(
            _("The last `grade` into {folder} did not finish. Run it again.", folder=self.folder)
        )

    def version(self) -> tuple[object, ...]:
        """Changes whenever the gradebook or a file of adjustments does."""
        seen = []
        for path in (self.book_file, *adjustment_files(self.folder)):
            try:
                status = path.stat()
            except FileNotFoundError:
                continue
            seen.append((path.name, status.st_mtime_ns, status.st_size))
        return tuple(seen)

    def read_book(self) -> Gradebook:
        self.require_results()
        if (book := self.find_book()) is None:
            raise self.not_finished()
        return book

    def find_book(self) -> Gradebook | None:
        """The gradebook, unless there is none or it is damaged."""
        try:
            data = self.book_file.read_bytes()
            stored = msgspec.json.decode(data, type=AnyFormat).format
            if stored > FORMAT:
                raise UserError(
                    _("A later autograder wrote {folder}. Upgrade this one.", folder=self.folder)
                )
            if stored == FORMAT:
                return msgspec.json.decode(data, type=Gradebook)
            book = format_1.read_book(data)
        except (FileNotFoundError, NotADirectoryError, msgspec.DecodeError):
            return None
        for row in book.rows:
            if record := self.read_record(row):
                row.work = record.work
        return book

    def write_book(self, book: Gradebook) -> None:
        write_atomically(self.book_file, msgspec.json.encode(book))

    def read_record(self, row: Row) -> Record | None:
        try:
            data = self.record_file(row).read_bytes()
            if msgspec.json.decode(data, type=AnyFormat).format == FORMAT:
                return msgspec.json.decode(data, type=Record)
            record = format_1.read_record(data)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        documents = (self.student_folder(row) / name for name in record.documents.current)
        record.work = digest_work(record.answers, list(filter(Path.is_file, documents)), "")
        return record

    def read_summary(self, row: Row) -> RecordSummary | None:
        try:
            return msgspec.json.decode(self.record_file(row).read_bytes(), type=RecordSummary)
        except (FileNotFoundError, msgspec.DecodeError):
            return self.read_record(row)

    def write_record(self, row: Row, record: Record) -> None:
        write_atomically(self.record_file(row), msgspec.json.encode(record))

    def rows_in_records(self) -> Iterator[Row]:
        """The students as their own records know them, for when the gradebook lags or is lost."""
        for path in sorted(self.records.glob("*.json")):
            try:
                record = msgspec.json.decode(path.read_bytes(), type=Record)
            except msgspec.DecodeError:
                continue
            if record.student and path.stem == folder_name(record.student.id):
                yield Row(student=record.student, handin=record.handin)
