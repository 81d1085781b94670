"""What a platform's file may say: how it names a download, and how it takes grades back."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from autograder.course.errors import UserError
from autograder.intake.entries import Entry, Packed, Survey
from autograder.intake.names import NameReader
from autograder.intake.people import Columns, Person
from autograder.intake.records import LmsIdentity, Student, Submission
from autograder.intake.sheets import Line, Sheet
from autograder.wording import _, message


class Upload(Struct):
    """An entry that an LMS named, and what that name says."""

    entry: Entry
    identity: LmsIdentity
    person: str = ""  # the name of the student, or of their group
    file: str = ""  # the student's own name for it, where the LMS added a prefix
    attempt: int = 0  # a later one is greater
    time: datetime | None = None
    late: bool = False


class Lms:
    """A platform either names each entry for its student, or lays the whole class out."""

    key: str
    # Its ids are numbers of its own, which may equal somebody's student number by chance.
    numbers_its_users = False
    # Its users see those numbers, so a student may name a file with theirs.
    shows_its_numbers = False
    # A group's hand-in carries the group's number, which may equal a student's.
    numbers_its_groups = False
    # What it adds to a download, besides the hand-ins.
    own_files: tuple[str, ...] = ()

    def read_name(self, entry: Entry) -> Upload | None:
        """What the entry's name says, if this platform may have given it."""
        return None

    def genuine(self, uploads: list[Upload], names: NameReader) -> list[Upload]:
        """Those that do not merely look like this platform's, judged by the class as a whole."""
        return uploads

    def pack(self, uploads: list[Upload], survey: Survey) -> list[Packed]:
        """The class's uploads, gathered into one hand-in a student."""
        return [packed_from(theirs) for theirs in by_student(uploads)]

    def read_class(
        self, entries: dict[str, Entry], parent: str, survey: Survey
    ) -> list[Packed] | None:
        """The hand-ins among these entries, if they are laid out as this platform does it."""
        return None


def by_student(uploads: list[Upload]) -> list[list[Upload]]:
    """Each student's uploads, the latest last. Two names under one id are two students."""
    found = defaultdict(list)
    for upload in sorted(uploads, key=lambda upload: (upload.attempt, upload.entry.holds_work)):
        found[upload.identity.id, upload.person].append(upload)
    return list(found.values())


def packed_from(uploads: list[Upload]) -> Packed:
    """One student's uploads as a hand-in, which takes its time from the last."""
    last = uploads[-1]
    submission = Submission(
        Student(last.identity.id, last.person, lms=last.identity),
        source=last.entry.path,
        time=last.time,
        late=any(upload.late for upload in uploads),
    )
    return Packed(submission, [upload.entry.as_item(upload.file) for upload in uploads])


def latest_attempt(uploads: list[Upload]) -> Packed:
    """For a platform whose download holds every attempt."""
    packed = packed_from([upload for upload in uploads if upload.attempt == uploads[-1].attempt])
    if (count := len({upload.attempt for upload in uploads})) > 1:
        note = message("The latest of {count} attempts was taken.", count=count)
        packed.submission.notes.append(note)
    return packed


class GradeColumn(NamedTuple):
    place: int
    maximum: float | None  # None if the sheet gives none


class SheetLms(Lms, ABC):
    """A platform whose grade sheet serves as a roster, and is filled in and uploaded."""

    title: str
    # Sentences, marked for translation.
    wrong_sheet: str
    out_of_range: str
    # Its import would put the sheet's old grade in place of one that was entered since.
    takes_stale_cells = False

    def is_first_row(self, cells: list[str]) -> bool:
        """Whether a row is a student's. Only a sheet with translated titles needs to say."""
        return False

    @abstractmethod
    def owns(self, columns: Columns) -> bool:
        """Whether this is the platform's sheet."""

    @abstractmethod
    def people(self, columns: Columns) -> list[Person]:
        """The students on its sheet."""

    @abstractmethod
    def grade_column(
        self, sheet: Sheet, lines: list[Line], chosen: str | None, titles: Sequence[str]
    ) -> GradeColumn:
        """The column to fill in: the `chosen` one, else that of the assignment with `titles`."""

    @abstractmethod
    def uploaded_columns(self, sheet: Sheet, grades: int) -> list[int]:
        """The columns that go back to the platform."""

    @abstractmethod
    def is_locked(self, sheet: Sheet, line: Line, grades: int) -> bool:
        """Whether the sheet says that this student's grade must be left as it is."""

    @abstractmethod
    def feedback_name(self, student: Student, person: Person, file: str) -> str | None:
        """What a feedback file must be called in the zip. None if no name would reach them."""

    @abstractmethod
    def advice(self, *, late_penalty: bool, unplaced_pages: int) -> list[str]:
        """What the instructor must know before uploading."""


def checked_maximum(sheet: Sheet, points: float | None) -> float:
    if not points or points < 0:
        raise UserError(
            _(
                "In {path} the assignment is worth no points. Set its points in the LMS, "
                "and download the sheet again.",
                path=sheet.path,
            )
        )
    return points
