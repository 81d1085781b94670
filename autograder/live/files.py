"""The files of one run of a check, and which of its arguments name one of them."""

import contextlib
import functools
import io
import os
import posixpath
import secrets
import shutil
import tempfile
from pathlib import Path

from autograder.course.datasets import Datasets
from autograder.course.layout import Course
from autograder.live.remote import Array, Refused
from autograder.marking.live_key import LiveKey
from autograder.wording import message

FOLDER_PREFIX = "autograder-check-"
MAX_PATH_CHARACTERS = 500
FILE_MODES = ("r", "rb", "w", "wb", "a", "ab")


class SharedPath(str):
    """The path of a shared file, as text. Its folder is another on every run."""


class WatchedDatasets(Datasets):
    """The `data` fixture. The key goes stale when a file that it used changes."""

    def __init__(self, course: Course) -> None:
        super().__init__(course)
        self.used: set[str] = set()
        self.loaded: dict[str, Array] = {}

    def paths(self, name: str) -> list[Path]:
        paths = super().paths(name)
        self.used.update(path.name for path in paths)
        return paths

    def __getitem__(self, name: str) -> Array:
        if name not in self.loaded:
            self.loaded[name] = super().__getitem__(name)
        return self.loaded[name].copy()


class CheckFiles:
    """A private folder with the check's `tmp_path`, and a copy of the files that its key holds.

    Nothing outside it, but for the course's datasets, is ever passed: a path may have been put
    together from text that a student returned.
    """

    def __init__(self, key: LiveKey, data: Path) -> None:
        self.key, self.data = key, data
        # Most checks use no file, so the folder is made only when one does.
        name = f"{FOLDER_PREFIX}{os.getpid()}-{secrets.token_hex(12)}"
        self.root = _resolved(tempfile.gettempdir()) / name
        self.is_made = False
        for name, content in key.files.items():
            self._write(name, content)

    @property
    def checks_file(self) -> Path:
        return self.root / self.key.path

    def tmp_path(self) -> Path:
        self._make()
        (self.root / "tmp").mkdir(exist_ok=True)
        return self.root / "tmp"

    def as_working_folder(self) -> contextlib.AbstractContextManager[None]:
        """Lets a body open a file beside the checks by its bare name, as it passes one."""
        folder = self.checks_file.parent if self.key.files else None
        return contextlib.chdir(folder) if folder and folder.is_dir() else contextlib.nullcontext()

    def close(self) -> None:
        if self.is_made:
            shutil.rmtree(self.root, ignore_errors=True)

    def name_of(self, path: str | Path) -> str | None:
        """The path's place in this folder, or None if it leads to no file that may be passed."""
        text = str(path)
        if len(text) > MAX_PATH_CHARACTERS or "\0" in text:
            return None
        relative = text.replace("\\", "/")
        for name in (f"{posixpath.dirname(self.key.path)}/{relative}", relative):
            if name in self.key.files:
                return name
        if not text.startswith((str(self.root), str(self.data))):
            return None
        place = Path(text).resolve()
        if place.is_relative_to(self.data.resolve()) and place.is_file():
            name = f"data/{place.relative_to(self.data.resolve()).as_posix()}"
            self._write(name, place.read_bytes())
            return name
        return place.relative_to(self.root).as_posix() if self.root in place.parents else None

    def required_name_of(self, path: str | Path) -> str:
        if name := self.name_of(path):
            return name
        raise Refused(
            message(
                "A check may pass only a file in its tmp_path, a dataset, or a file beside it "
                "whose name it spells out. {path} is none of those.",
                path=path,
            )
        )

    def _write(self, name: str, content: bytes) -> None:
        self._make()
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(content)

    def _make(self) -> None:
        if not self.is_made:
            self.root.mkdir(0o700)
            self.is_made = True


def remove_files_left_by(pid: int | None) -> None:
    """Clear up after a process that was ended in the middle of a check."""
    for folder in Path(tempfile.gettempdir()).glob(f"{FOLDER_PREFIX}{pid}-*"):
        shutil.rmtree(folder, ignore_errors=True)


@functools.cache
def _resolved(folder: str) -> Path:
    return Path(folder).resolve()


def mode_of(thing: object) -> str | None:
    """The mode of a file that is open on a path."""
    if isinstance(thing, io.IOBase) and isinstance(getattr(thing, "name", None), str):
        mode = str(getattr(thing, "mode", "")).replace("t", "").replace("+", "")
        return mode if mode in FILE_MODES else None
    return None
