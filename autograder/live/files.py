"""The files of one run of a check, and which of its arguments name one of them."""

import io
import secrets
import shutil
import tempfile
from pathlib import Path, PurePosixPath

from autograder.live.remote import Refused
from autograder.marking.live_key import LiveKey
from autograder.wording import message

MAX_PATH_CHARACTERS = 500
FILE_MODES = ("r", "rb", "w", "wb", "a", "ab")


class SharedPath(str):
    """The path of a shared file, as text. Its folder is another on every run."""


class CheckFiles:
    """A private folder with the check's `tmp_path`, and a copy of the files that its key holds.

    Nothing outside it, but for the course's datasets, is ever passed: a path may have been put
    together from text that a student returned.
    """

    def __init__(self, key: LiveKey, data: Path) -> None:
        self.key, self.data = key, data
        # Most checks use no file, so the folder is made only when one does.
        self.root = Path(tempfile.gettempdir()).resolve() / f"autograder-{secrets.token_hex(12)}"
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

    def close(self) -> None:
        if self.is_made:
            shutil.rmtree(self.root, ignore_errors=True)

    def name_of(self, path: str | Path) -> str | None:
        """The path's place in this folder, or None if it leads to no file that may be passed."""
        text = str(path)
        if len(text) > MAX_PATH_CHARACTERS or "\0" in text:
            return None
        relative = text.replace("\\", "/")
        for name in (f"{PurePosixPath(self.key.path).parent}/{relative}", relative):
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


def mode_of(thing: object) -> str | None:
    """The mode of a file that is open on a path."""
    if isinstance(thing, io.IOBase) and isinstance(getattr(thing, "name", None), str):
        mode = str(getattr(thing, "mode", "")).replace("t", "").replace("+", "")
        return mode if mode in FILE_MODES else None
    return None
