"""The temporary folders in which children may write."""

import contextlib
import itertools
import os
import shutil
import tempfile
from pathlib import Path

from autograder.course.settings import Limits
from autograder.protocol.errors import GraderFault
from autograder.protocol.problems import Problem
from autograder.runtimes.scratch_size import MAX_SCRATCH_FILES, size_and_count
from autograder.wording import Message, _, message

# One file that reaches the limit is refused by the kernel, with an ordinary exception.
MARGIN_BYTES = 1 << 20


class ScratchSpace:
    """One folder for a runtime, which holds a folder for each of its children."""

    def __init__(self) -> None:
        try:
            self.folder = tempfile.TemporaryDirectory(
                prefix="autograder-", ignore_cleanup_errors=True
            )
        except OSError as error:
            raise no_room(error) from error
        self.path = Path(self.folder.name).resolve()
        # A child under its own user id must be able to reach its scratch folder.
        self.path.chmod(0o711)
        self.numbers = itertools.count()

    def new(self, limits: Limits) -> "Scratch":
        return Scratch(f"{self.path}{os.sep}{next(self.numbers)}", limits)

    def close(self) -> None:
        with contextlib.suppress(RecursionError):
            self.folder.cleanup()


class Scratch:
    """Its path is text, since making Path objects would cost more than the calls made on it."""

    def __init__(self, path: str, limits: Limits) -> None:
        self.path, self.limits, self.max_bytes = path, limits, limits.scratch_mb * 2**20
        try:
            os.mkdir(path, 0o700)  # noqa: PTH102
        except OSError as error:
            raise no_room(error) from error

    def excess(self) -> Problem | None:
        return excess(*size_and_count(self.path), self.limits)

    def shortage(self) -> Message | None:
        """Says so if the disk has less room than the folder's limit promises to the code."""
        with contextlib.suppress(OSError):
            free_bytes, has_free_files = _room(self.path)
            if has_free_files and free_bytes >= self.max_bytes:
                return None
            if has_free_files and free_bytes + size_and_count(self.path)[0] >= self.max_bytes:
                return None
        return message(
            "The disk that holds temporary files is full, so the code may have failed to write "
            "one. Free some space, or set TMPDIR to a folder on another disk, and grade again."
        )

    def remove(self) -> None:
        try:
            os.rmdir(self.path)  # noqa: PTH106
        except OSError:
            with contextlib.suppress(RecursionError):
                shutil.rmtree(self.path, ignore_errors=True)


def excess(size: int, count: int, limits: Limits) -> Problem | None:
    """The limit that a scratch folder with these bytes and entries has passed, if any."""
    if count > MAX_SCRATCH_FILES:
        return Problem(kind="file_count_limit", limit=MAX_SCRATCH_FILES)
    if size > limits.scratch_mb * 2**20 + MARGIN_BYTES:
        return Problem(kind="scratch_limit", limit=limits.scratch_mb)
    return None


def _room(path: str) -> tuple[int, bool]:
    """The free bytes on a path's disk, and whether it can take all the files of a child."""
    if not hasattr(os, "statvfs"):
        return shutil.disk_usage(path).free, True
    disk = os.statvfs(path)
    # A file system with no fixed number of files reports none.
    return disk.f_bavail * disk.f_frsize, not disk.f_files or disk.f_favail > MAX_SCRATCH_FILES


def no_room(error: OSError) -> GraderFault:
    return GraderFault(
        _(
            "Cannot make a temporary folder ({reason}). Free some space, or set TMPDIR to a "
            "folder on another disk.",
            reason=error.strerror,
        )
    )
