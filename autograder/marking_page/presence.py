"""Which answers other markers have open, so that two who work at once are not sent to one."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.gradebook.markers.log import JOURNAL_FOLDER

# An open page reports every few seconds, and a browser slows a hidden one to once a minute.
PRESENT_SECONDS = 75
SUFFIX = ".open"


class Place(msgspec.Struct):
    marker: str
    student: str
    question: str
    time: float


class Presence:
    """This is only a courtesy, so a file that cannot be read or written is passed over."""

    def __init__(self, results: Path, name: str) -> None:
        self._own = results / JOURNAL_FOLDER / f"{name}{SUFFIX}"

    def announce(self, marker: str, student: str, question: str) -> None:
        with suppress(OSError):
            self._own.parent.mkdir(exist_ok=True)
            self._own.write_bytes(
                msgspec.json.encode(Place(marker, student, question, time.time()))
            )

    def leave(self) -> None:
        with suppress(OSError):
            self._own.unlink()

    def others(self) -> dict[tuple[str, str], str]:
        """Each other marker's name, by the student and question that they have open."""
        found = {}
        for path in set(self._own.parent.glob(f"*{SUFFIX}")) - {self._own}:
            with suppress(OSError, msgspec.DecodeError):
                place = msgspec.json.decode(path.read_bytes(), type=Place)
                if abs(time.time() - place.time) < PRESENT_SECONDS:
                    found[place.student, place.question] = place.marker
        return found
