"""The files that a live check passes. Each side has its own copy, and sends what it changes."""

import re
from collections.abc import Iterator
from pathlib import Path

from autograder.protocol.live import MAX_FILES, FileChanges
from autograder.protocol.values import TooLarge

# What some system would read as another place: a parent, a drive, a stream or a device.
UNSAFE_NAME = re.compile(
    r'[. ]*|.*[\\:*?"<>|\x00-\x1f].*|(con|prn|aux|nul|com\d|lpt\d)(\..*)?', re.I | re.S
)


class SharedFolder:
    """Only the paths in `shared`, and what lies under them, are ever read or written."""

    def __init__(self, root: Path, max_bytes: float) -> None:
        self.root, self.max_bytes = root, max_bytes
        self.shared: set[str] = set()
        self.known: dict[str, bytes] = {}

    def changes(self) -> FileChanges:
        """What has changed here since the two sides last agreed."""
        now: dict[str, bytes] = {}
        room = self.max_bytes
        for path in self._paths():
            name = path.relative_to(self.root).as_posix()
            room -= 0 if path.is_dir() else path.stat().st_size
            if room < 0 or len(now) >= MAX_FILES // 2:
                raise TooLarge
            now |= {f"{name}/": b""} if path.is_dir() else {name: path.read_bytes()}
        changed: FileChanges = dict.fromkeys(self.known.keys() - now.keys())
        changed |= {name: data for name, data in now.items() if self.known.get(name) != data}
        self.known = now
        return changed

    def apply(self, changes: FileChanges) -> None:
        """Make the other side's changes here. Raises ValueError for a path that is not shared."""
        for name, content in changes.items():
            path = self.path_of(name)
            if content is None:
                self.known.pop(name, None)
                if path.is_file():
                    path.unlink()
                continue
            self.known[name] = content
            if len(self.known) > MAX_FILES or sum(map(len, self.known.values())) > self.max_bytes:
                raise TooLarge
            if name.endswith("/"):
                path.mkdir(parents=True, exist_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def _paths(self) -> Iterator[Path]:
        for name in sorted(self.shared):
            top = self.root / name
            for path in (top, *top.rglob("*")) if top.is_dir() else (top,):
                is_ordinary = not path.is_symlink() and (path.is_file() or path.is_dir())
                if is_ordinary and self.holds(path.relative_to(self.root).as_posix()):
                    yield path

    def holds(self, name: str) -> bool:
        parts = name.removesuffix("/").split("/")
        is_shared = any("/".join(parts[:end]) in self.shared for end in range(1, len(parts) + 1))
        return is_shared and not any(map(UNSAFE_NAME.fullmatch, parts))

    def path_of(self, name: str) -> Path:
        if not self.holds(name):
            raise ValueError(f"{name!r} is not a shared path")
        return self.root / name
