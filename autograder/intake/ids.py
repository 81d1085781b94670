"""Ids and names as text: comparing two spellings, and making one safe as a file's name."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse, permutations
from typing import Generic, TypeVar

from autograder.course.files import NAME_ENCODINGS

T = TypeVar("T")

UNPORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\ud800-\udfff]|[. ]\Z')
DEVICE = re.compile(r" *(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)", re.IGNORECASE)
MAX_NAME_BYTES = 120
MAX_NAME_WORDS = 8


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


def fold(text: str) -> str:
    """Letters and digits alone, in one width and case: what two spellings of a title share."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def name_words(name: str) -> list[str]:
    """The words of a person's name, folded and without accents."""
    letters = unicodedata.normalize("NFKD", name)
    bare = letters if letters.isascii() else "".join(filterfalse(unicodedata.combining, letters))
    return [word for word in map(fold, re.split(r"[\s,，_]+", bare)[:MAX_NAME_WORDS]) if word]


def spellings(name: str) -> set[str]:
    """A name in either order, as letters alone: Canvas writes "Given Family" as familygiven."""
    words = name_words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def other_readings(name: str) -> Iterator[str]:
    """What a name in a zip may have been, if its encoding was misjudged."""
    if not name.isascii():
        for assumed, real in permutations(NAME_ENCODINGS, 2):
            with suppress(UnicodeError):
                yield name.encode(assumed).decode(real)


def may_be_one_name(first: str, second: str) -> bool:
    """Whether one name is the other, cut short or in another order. A blank may be anybody's."""
    shorter, longer = sorted((name_words(first), name_words(second)), key=len)
    return longer[: len(shorter)] == shorter or not spellings(first).isdisjoint(spellings(second))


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
