"""The markers' files: reading all of them, and appending to one's own."""

import codecs
import hashlib
import os
import platform
import re
from collections.abc import Container, Iterator
from pathlib import Path

import filelock
import msgspec

from autograder.course.errors import UserError
from autograder.gradebook.markers.records import FORMAT, Action
from autograder.wording import Message, _, message

MARKS_FOLDER = "marks"
# Each action is also kept here, so that an older copy pasted over marks/ loses nothing.
JOURNAL_FOLDER = "instructor/marks"
SUFFIX = ".jsonl"
MAX_FILE_MB = 200
SYSTEM_FILES = {"thumbs.db", "desktop.ini"}

_decoder = msgspec.json.Decoder(Action)


class Versioned(msgspec.Struct):
    format: int


class Parsed(msgspec.Struct):
    """What one file holds."""

    # By the line that holds each.
    actions: dict[bytes, Action] = {}
    damaged: int = 0
    # The other assignment that some of its lines belong to.
    foreign: str = ""


def parse(content: bytes, assignment: str, skip: Container[bytes] = ()) -> Parsed:
    """The actions on the lines that are not in `skip`."""
    parsed = Parsed()
    for line in _lines(content):
        if line in skip:
            continue
        action = _read_action(line)
        if action is None:
            parsed.damaged += 1
        elif action.assignment != assignment:
            parsed.foreign = action.assignment
        else:
            parsed.actions[line] = action
    return parsed


def encode(actions: list[Action]) -> bytes:
    return b"".join(msgspec.json.encode(action) + b"\n" for action in actions)


def _lines(content: bytes) -> list[bytes]:
    return list(filter(bytes.strip, content.removeprefix(codecs.BOM_UTF8).splitlines()))


def _read_action(line: bytes) -> Action | None:
    try:
        if msgspec.json.decode(line, type=Versioned).format > FORMAT:
            raise UserError(_("A later autograder wrote some of these marks. Upgrade this one."))
        return _decoder.decode(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


class Log:
    """All the actions in a results folder. `refresh` reads the files that have changed."""

    def __init__(self, folder: Path, assignment: str) -> None:
        self.folder, self.assignment = folder, assignment
        self._states: dict[Path, tuple[int, int]] = {}
        self._lines: set[bytes] = set()
        self._unreturned: list[Action] = []
        self._warnings: dict[Path, list[Message]] = {}
        # For each sound file, how far it has been read, and the line that ends there.
        self._ends: dict[Path, tuple[int, bytes]] = {}

    @property
    def warnings(self) -> list[Message]:
        return [warning for warnings in self._warnings.values() for warning in warnings]

    def refresh(self) -> list[Action]:
        """The actions that no earlier call has returned. A call that fails loses none."""
        present = dict(self._files())
        for path, state in present.items():
            if self._states.get(path) != state:
                self._read(path, size=state[0])
        self._states = present
        self._warnings = {path: self._warnings[path] for path in present}
        found, self._unreturned = self._unreturned, []
        return found

    def _files(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        """A file counts under any name in marks/, and also if it was dropped beside that folder."""
        paths = [*(self.folder / MARKS_FOLDER).rglob("*"), *self.folder.glob(f"*{SUFFIX}")]
        paths += (self.folder / JOURNAL_FOLDER).glob(f"*{SUFFIX}")
        for path in sorted(paths):
            is_clutter = path.name.startswith(".") or path.name.lower() in SYSTEM_FILES
            if not is_clutter and path.is_file():
                status = path.stat()
                yield path, (status.st_size, status.st_mtime_ns)

    def _read(self, path: Path, size: int) -> None:
        name = path.relative_to(self.folder).as_posix()
        if size > MAX_FILE_MB << 20:
            raise UserError(
                _(
                    "{path} is over {limit} MB, so it is no marker's file. Move it elsewhere.",
                    path=path,
                    limit=MAX_FILE_MB,
                )
            )
        content, end = self._unread(path)
        parsed = parse(content, self.assignment, self._lines)
        self._lines.update(parsed.actions)
        self._unreturned += parsed.actions.values()
        warnings = self._warnings[path] = []
        if parsed.damaged:
            warnings.append(
                message(
                    "{file} has lines that cannot be read as marks ({count}), so marks may be "
                    "missing. Copy it again from its marker, or move it elsewhere.",
                    file=name,
                    count=parsed.damaged,
                )
            )
        if parsed.foreign:
            warnings.append(
                message(
                    "{file} holds marks for the assignment {assignment}, which are not used.",
                    file=name,
                    assignment=parsed.foreign,
                )
            )
        if warnings:
            self._ends.pop(path, None)
        elif content:
            self._ends[path] = (end, content[content.rfind(b"\n", 0, -1) + 1 :])

    def _unread(self, path: Path) -> tuple[bytes, int]:
        """What was appended to a file since it was read, or else all of it, and where it ends."""
        position, last_line = self._ends.get(path, (0, b""))
        with path.open("rb") as file:
            file.seek(position - len(last_line))
            if file.read(len(last_line)) != last_line:
                file.seek(0)
            return file.read(), file.tell()

    def file_of(self, marker: str) -> Path:
        """A copy of the results gets files of its own, so copying them back overwrites nothing."""
        place = f"{platform.node()}\n{self.folder.resolve()}\n{marker}"
        tag = hashlib.sha256(place.encode(errors="replace")).hexdigest()[:6]
        name = re.sub(r"\W+", "-", marker).strip("-")[:30] or "marker"
        return self.folder / MARKS_FOLDER / f"{name}-{tag}{SUFFIX}"

    def append(self, marker: str, actions: list[Action]) -> None:
        """When this returns, the actions are on the disk."""
        shared = self.file_of(marker)
        journal = self.folder / JOURNAL_FOLDER / shared.name
        content = encode(actions)
        journal.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(journal.with_suffix(".lock")):
            in_step = shared.exists() and journal.exists()
            in_step = in_step and shared.stat().st_size == journal.stat().st_size
            _append_lines(journal, content)
            if in_step:
                _append_lines(shared, content)
            else:
                _reconcile(shared, journal)


def _append_lines(path: Path, content: bytes) -> None:
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            # A line that a power cut left unfinished must not swallow this one.
            if file.read(1) != b"\n":
                content = b"\n" + content
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _reconcile(shared: Path, journal: Path) -> None:
    """Give each copy the lines that only the other holds."""
    shared.parent.mkdir(exist_ok=True)
    in_shared = _lines(shared.read_bytes()) if shared.exists() else []
    in_journal = _lines(journal.read_bytes())
    for path, own, other in ((shared, in_shared, in_journal), (journal, in_journal, in_shared)):
        known = set(own)
        if missing := [line + b"\n" for line in other if line not in known]:
            _append_lines(path, b"".join(missing))
