"""Did we write this file? No command replaces or removes a file unless the answer is yes."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from autograder.course.files import write_atomically

__all__ = ["RESULTS_MARKER", "Ledger", "digest", "is_as_written"]

# A results folder holds this file from its first moment.
RESULTS_MARKER = ".autograder-results"
DIGEST_LENGTH = 32


def digest(content: bytes) -> str:
    """What to remember of a file that is being written, to know it again."""
    # Git on Windows changes line endings, and that is nobody's edit.
    return _hash(content.replace(b"\r\n", b"\n"))


def is_as_written(path: Path, digests: Iterable[str | None]) -> bool:
    """Whether `path` is a file whose content has one of `digests`."""
    if not path.is_file():
        return False
    content = path.read_bytes()
    # Version 0.1 stored longer digests, and some of them kept the line endings.
    spellings = {digest(content), _hash(content)}
    return any(known[:DIGEST_LENGTH] in spellings for known in digests if known)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]


class Ledger:
    """A text file with the digest of each file that a command wrote, one a line."""

    def __init__(self, path: Path) -> None:
        self._path = path
        listed = path.read_text("ascii", errors="replace") if path.is_file() else ""
        self._digests = set(listed.split())

    def wrote(self, path: Path) -> bool:
        """Whether `path` is still as the command left it."""
        return is_as_written(path, self._digests)

    def in_the_way(self, files: Mapping[Path, bytes]) -> Path | None:
        """The first of `files` whose writing would destroy something that a person made."""
        for path, content in files.items():
            harmless = (*self._digests, digest(content), digest(b""))
            if path.exists() and not is_as_written(path, harmless):
                return path
        return None

    def write(self, files: Mapping[Path, bytes], *, forget_others: bool = False) -> None:
        """Write `files`. They are listed first, so that an interrupted run can be repeated."""
        digests = set(map(digest, files.values()))
        self._save(self._digests | digests)
        for path, content in files.items():
            write_atomically(path, content)
        if forget_others:
            self._save(digests)

    def _save(self, digests: set[str]) -> None:
        self._digests = digests
        write_atomically(self._path, "\n".join(sorted(digests)))
