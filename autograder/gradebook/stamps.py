"""Digests of all that a score depends on. A student is graded again when theirs changes."""

import hashlib
import site
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from autograder.course.late import LatePolicy
from autograder.course.layout import ENGINE, Assignment
from autograder.languages.handin import walk

MAX_HASHED_BYTES = 256 * 2**20


def stamp(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def files_under(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sorted(path for path in found if path.is_file())


def files_stamp(root: Path, files: Iterable[Path]) -> str:
    digest, skipped = hashlib.sha256(), len(root.parts)
    for path in files:
        with path.open("rb") as file:
            size = file.seek(0, 2)
            digest.update(ascii((path.parts[skipped:], size)).encode())
            # Nothing that large is ever read as code or data, and it may be a hollow terabyte.
            if size <= MAX_HASHED_BYTES:
                file.seek(0)
                while block := file.read(2**16):
                    digest.update(block)
    return digest.hexdigest()


def handin_stamp(folder: Path) -> tuple[str, list[Path]]:
    files = walk(folder)
    return files_stamp(folder, files), files


@cache
def engine_stamp() -> str:
    parts = (path for path in ENGINE.iterdir() if path.name != "_course")
    files = (path for part in parts for path in files_under(part))
    code = (path for path in files if path.suffix in (".py", ".html", ".css", ".js"))
    return files_stamp(ENGINE, sorted(code, key=Path.as_posix))


def marking_stamp(assignment: Assignment) -> str:
    """The keys stand for the checks and the data, or else they are refused as stale."""
    settings = msgspec.structs.replace(assignment.settings, late=LatePolicy())
    keys = [assignment.key_file(hidden=hidden) for hidden in (False, True)]
    # Installing a library that a student imports may change their score.
    libraries = [Path(folder).glob("*.dist-info") for folder in site.getsitepackages()]
    installed = sorted(path.name for paths in libraries for path in paths)
    keyed = files_stamp(assignment.course.root, keys)
    return stamp(settings, keyed, engine_stamp(), sys.version, installed)


def template_stamp(assignment: Assignment) -> str:
    folder = assignment.course.report_template
    return files_stamp(folder, files_under(folder))
