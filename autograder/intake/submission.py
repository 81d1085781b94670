"""What intake finds: one record a student, and the files that fit nobody."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")

UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]|[. ]\Z')
DEVICE = re.compile(r" *(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
MAX_NAME_BYTES = 120


class LmsIdentity(Struct, frozen=True):
    """Who the LMS says handed in. Store it with the result: `export` matches on it."""

    system: str  # canvas, moodle, blackboard, gradescope or nbgrader
    id: str
    # Canvas: a file's name up to the attachment id. Moodle: the folder's name.
    label: str = ""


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


def portable(name: str) -> str:
    """`name` as every system can store it, with its extension kept."""
    safe = UNPORTABLE.sub("_", name)
    if len(encoded := safe.encode()) > MAX_NAME_BYTES:
        half = MAX_NAME_BYTES // 2 - 1
        safe = (encoded[:half] + b"~" + encoded[-half:]).decode(errors="ignore")
    return f"_{safe}" if not safe or DEVICE.match(safe) else safe


def folder_name(student_id: str) -> str:
    """The id itself where that is a safe name; different ids never share one."""
    safe = portable(re.sub(r"^\.", "_", student_id))
    if safe == student_id:
        return safe
    return f"{safe}-{hashlib.sha256(student_id.encode(errors='replace')).hexdigest()[:8]}"


def id_key(student_id: str) -> str:
    """What two spellings of an id share."""
    return unicodedata.normalize("NFKC", student_id).strip().upper().casefold()


class IdIndex(Generic[T]):
    """Looks an id up in any letter case and, failing that, without its leading zeros."""

    def __init__(self, pairs: Iterable[tuple[str, T]]) -> None:
        self._exact: dict[str, dict[int, T]] = defaultdict(dict)
        self._unpadded: dict[str, dict[int, T]] = defaultdict(dict)
        for student_id, value in pairs:
            if key := id_key(student_id):
                self._exact[key][id(value)] = value
                if key.isdigit():
                    self._unpadded[key.lstrip("0")][id(value)] = value

    def find(self, student_id: str) -> T | None:
        """The one value with this id. None if there is none, or more than one."""
        key = id_key(student_id)
        found = self._exact.get(key) or (key and self._unpadded.get(key.lstrip("0"))) or {}
        return next(iter(found.values())) if len(found) == 1 else None
