"""Keeping the paths of the grading machine out of all that a student gets."""

import re
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from autograder.course.layout import ENGINE
from autograder.marking.scorecard import Scorecard

# Windows paths come with one backslash, or with two or four after repr() and JSON.
SEPARATOR = r"[\\/]+"
NAME = r"""[^\s\\/'"<>|:,;()\[\]]+"""
SCRATCH = r"autograder-\w{8}"


class PathScrubber:
    """Cuts a path in any of this machine's folders down to its last name: `…/data.txt`."""

    def __init__(self, folders: Iterable[Path]) -> None:
        roots = {ENGINE.parent, *map(Path, (sys.prefix, sys.base_prefix, tempfile.gettempdir()))}
        with suppress(RuntimeError):
            roots.add(Path.home())
        roots.update(folders)
        roots |= {root.resolve() for root in roots}
        longest_first = sorted((root for root in roots if root.name), key=lambda r: -len(str(r)))
        known = "|".join(map(_pattern, longest_first))
        # A cluster's worker has a temporary folder that this machine does not know.
        elsewhere = rf"(?:[A-Za-z]:)?(?:{SEPARATOR}{NAME}){{0,20}}?{SEPARATOR}{SCRATCH}"
        self._path = re.compile(
            rf"(?<![\w./\\])(?:{elsewhere}|{known})(?![\w-])(?:{SEPARATOR}({NAME}))*"
        )
        self._hints = {b"autograder-", *(hint for root in longest_first for hint in _hints(root))}

    def text(self, text: str) -> str:
        return self._path.sub(lambda found: f"…/{found[1]}" if found[1] else "…", text)

    def scorecard(self, card: Scorecard) -> Scorecard:
        """The student's own code is shown as they wrote it."""
        encoded = msgspec.json.encode(card)
        if not any(hint in encoded for hint in self._hints):
            return card
        clean = msgspec.convert(self._within(msgspec.json.decode(encoded)), Scorecard)
        for exercise, original in zip(clean.exercises, card.exercises, strict=True):
            exercise.listing = original.listing
            for check, before in zip(exercise.checks, original.checks, strict=True):
                check.picture = before.picture
        return clean

    def _within(self, value: object) -> object:
        if isinstance(value, dict):
            return {key: self._within(item) for key, item in value.items() if key != "picture"}
        if isinstance(value, list):
            return list(map(self._within, value))
        return self.text(value) if isinstance(value, str) else value


def _hints(folder: Path) -> list[bytes]:
    """JSON that holds the folder's path holds one of these. Its name alone may be a common word."""
    separators = ("/", "\\") if len(folder.parts) > 1 else ("",)
    return [msgspec.json.encode(each + folder.name)[1:-1] for each in separators]


def _pattern(folder: Path) -> str:
    return SEPARATOR.join(map(re.escape, folder.as_posix().split("/")))
