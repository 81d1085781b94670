"""What intake finds: who each student is, what they handed in, and the files that fit nobody."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from autograder.wording import Message

__all__ = ["Intake", "LmsIdentity", "Stray", "Student", "Submission"]


class LmsIdentity(Struct, frozen=True):
    """Who the LMS says handed in. `export` finds the student's line of its sheet by this."""

    system: str  # a key of `autograder.intake.lms.SYSTEMS`
    id: str
    # What the LMS wants a feedback file to be called. Canvas: a file's name up to the attachment
    # id. Moodle: the folder's name.
    label: str = ""


class Student(Struct, frozen=True, omit_defaults=True):
    """One person. The gradebook stores this record as it is."""

    id: str  # distinct within the class, whatever the letter case
    name: str = ""
    # Other ids that a download or a roster has known them by.
    aliases: tuple[str, ...] = ()
    section: str = ""
    group: str = ""
    lms: LmsIdentity | None = None
    # Ids that they typed in a file's name or inside a hand-in, which prove nothing alone.
    claims: tuple[str, ...] = ()
    # A roster listed them, so a later run may know them by their name alone.
    on_roster: bool = False


@dataclass
class Submission:
    """What one download holds for one student."""

    student: Student
    # Holds this student's files alone, unpacked, with no links. None if nothing could be read.
    # The members of a group share one folder.
    folder: Path | None = None
    source: str = ""  # its name in the download
    time: datetime | None = None  # without a zone if the download gives none
    late: bool = False  # the LMS's own flag, where it gives no time
    # Where there is no time, the later of two hand-ins from one LMS has the greater number.
    attempt: int = 0
    # The LMS's own due date or extension for this student, whichever is later.
    due: datetime | None = None
    # When a cloned repository's code was last committed. Its owner can set that to anything.
    committed: datetime | None = None
    # It is their group's, so a hand-in of the student's own outranks it.
    from_group: bool = False
    # The roster's ids that stand together in one of its file names.
    partners: tuple[str, ...] = ()
    # They are on the roster, and this download holds nothing of theirs.
    missing: bool = False
    # Why a person must look. Such a hand-in gets no score, and is not exported.
    holds: list[Message] = field(default_factory=list)
    # Holds that name other students, which only the instructor may read.
    identity_holds: list[Message] = field(default_factory=list)
    # Archives beside its code that could not be unpacked. They hold the hand-in if an exercise
    # turns out to be missing or not started, since the answer may be in there.
    unread: list[Message] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    @property
    def is_held(self) -> bool:
        return bool(self.holds or self.identity_holds)

    def hold(self, reason: Message) -> None:
        if reason not in self.holds:
            self.holds.append(reason)


class Stray(Struct, frozen=True):
    """A file in the download that fits no student."""

    path: str
    reason: Message


@dataclass
class Intake:
    submissions: list[Submission]  # sorted by id, one a student
    strays: list[Stray]
    # By the id that each had until now: who the students of earlier runs are now. That is one
    # student, whose id may be new, or each member where a roster shows that the row was a group.
    known: dict[str, list[Student]] = field(default_factory=dict)
    # By the same ids: why the roster puts the owner of an earlier hand-in in doubt.
    known_holds: dict[str, list[Message]] = field(default_factory=dict)
