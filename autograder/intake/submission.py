"""What intake finds: one record a student, and the files that fit nobody."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from autograder.intake.ids import IdIndex, folder_name, id_key, portable
from autograder.intake.records import LmsIdentity

__all__ = [
    "IdIndex",
    "Intake",
    "LmsIdentity",
    "Stray",
    "Submission",
    "folder_name",
    "id_key",
    "portable",
]


@dataclass
class Submission:
    id: str  # distinct within the class, whatever the letter case
    name: str = ""
    # Holds this student's files alone, unpacked, with no links. None if nothing could be read.
    folder: Path | None = None
    source: str = ""  # its name in the download
    time: datetime | None = None  # without a zone if the download gives none
    late: bool = False  # Canvas's flag
    lms: LmsIdentity | None = None
    # Why a person must look. Such a row gets no score, and is not exported.
    problem: str = ""
    notes: list[str] = field(default_factory=list)
    # On the roster, with no hand-in.
    missing: bool = False
    # Other ids that the download or the roster knows the student by.
    aliases: list[str] = field(default_factory=list)
    # Ids that the student typed inside an LMS's hand-in, which prove nothing alone.
    claims: list[str] = field(default_factory=list)

    def flag(self, problem: str) -> None:
        if problem not in self.problem:
            self.problem = f"{self.problem} {problem}".strip()


class Stray(Struct, frozen=True):
    path: str
    reason: str


@dataclass
class Intake:
    submissions: list[Submission]  # sorted by id
    strays: list[Stray]
