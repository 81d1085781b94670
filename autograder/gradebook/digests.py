"""Digests of all that a score depends on. A student is graded again when theirs changes."""

import hashlib
import os
import site
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import msgspec

from autograder.course.late import LatePolicy
from autograder.course.layout import ENGINE, Assignment
from autograder.languages.handin import walk

ENGINE_SUFFIXES = (".py", ".m", ".html", ".css", ".js", ".mjs")
BLOCK_BYTES = 2**16


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def files_under(folder: Path, *, without: tuple[str, ...] = ()) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - {"__pycache__", *without})
        found += (Path(parent, name) for name in sorted(names))
    return found


def files_digest(root: Path, files: Iterable[Path]) -> str:
    """Of the files' contents and their paths below `root`, alike on every system."""
    digest, depth = hashlib.sha256(), len(root.parts)
    for parts, path in sorted((path.parts[depth:], path) for path in files):
        with path.open("rb", buffering=0) as file:
            digest.update(ascii((parts, os.fstat(file.fileno()).st_size)).encode())
            while block := file.read(BLOCK_BYTES):
                digest.update(block)
    return digest.hexdigest()[:32]


def handin_digest(folder: Path) -> str:
    return files_digest(folder, walk(folder))


@cache
def engine_digest() -> str:
    files = files_under(ENGINE, without=("_course",))
    return files_digest(ENGINE, (path for path in files if path.suffix in ENGINE_SUFFIXES))


def marking_digest(assignment: Assignment) -> str:
    """The keys stand for the data and the references, or else they are refused as stale."""
    settings = msgspec.structs.replace(assignment.settings, late=LatePolicy())
    files = [assignment.key_file(hidden=hidden) for hidden in (False, True)]
    files += [assignment.checks_file(hidden=hidden) for hidden in (False, True)]
    checks = files_digest(assignment.course.root, filter(Path.is_file, files))
    # Installing a library that a student imports may change their score.
    folders = map(Path, site.getsitepackages())
    installed = [path.name for folder in folders for path in folder.glob("*.dist-info")]
    return digest_of(settings, checks, engine_digest(), sys.version, sorted(installed))


def template_digest(assignment: Assignment) -> str:
    folder = assignment.course.report_template
    return files_digest(folder, files_under(folder))
