"""The files that a child may read. It asks for each, since Deno itself may not open them."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from autograder.runtimes.runtime import Access

MAX_FILES = 2000
MAX_FILE_BYTES = 256 * 2**20


class OfferedFile(NamedTuple):
    path: Path
    size: int

    def content(self) -> bytes:
        """Exactly `size` bytes, which the child has been promised."""
        with self.path.open("rb") as file:
            return file.read(self.size).ljust(self.size, b"\0")


def in_guest(path: PurePath) -> str:
    """A path as the child sees it: unchanged, but that C:\\data becomes /C:/data."""
    return "/" + path.as_posix().lstrip("/").encode(errors="replace").decode()


def offered_files(root: Path, access: Access) -> tuple[list[OfferedFile], bool]:
    """The files at or under `root`, the nearest first, and whether the limits left any out."""
    files: list[OfferedFile] = []
    is_partial = False
    for path in _walk(root, {secret.resolve() for secret in access.secrets}):
        if len(files) == MAX_FILES:
            return files, True
        if (size := path.stat().st_size) <= MAX_FILE_BYTES:
            files.append(OfferedFile(path, size))
        else:
            is_partial = True
    return files, is_partial


def _walk(root: Path, secrets: set[Path]) -> Iterator[Path]:
    """No link is followed."""
    if root.is_file():
        yield root
    folders = [root] if root.is_dir() else []
    for folder in folders:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            path = Path(entry.path)
            if entry.is_file(follow_symlinks=False) and path not in secrets:
                yield path
            elif _is_plain_folder(path) and path not in secrets:
                folders.append(path)


def _is_plain_folder(path: Path) -> bool:
    # Resolving also reveals a junction, which Windows does not call a link.
    return not path.name.startswith(".") and path.is_dir() and path.resolve() == path
