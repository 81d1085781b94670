"""Find and read the files that a student writes for the report. In a batch they are untrusted."""

import re
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment
from autograder.course.text import printable
from autograder.languages.handin import walk
from autograder.wording import _


def work_files(assignment: Assignment, work: Path) -> list[Path]:
    """The files in a folder, or beside a file, without those of other assignments."""
    if not work.is_dir():
        return sorted(p for p in work.parent.iterdir() if p.is_file() and not p.is_symlink())
    return of_this_assignment(assignment, work, walk(work))


def of_this_assignment(assignment: Assignment, work: Path, files: list[Path]) -> list[Path]:
    others = set(assignment.course.names) - {assignment.name}
    return [path for path in files if others.isdisjoint(path.relative_to(work).parts)] or files


def copies_of(name: str, files: list[Path]) -> list[Path]:
    """The files called `name`, as editors, browsers and an LMS rename it. The nearest is first."""
    stem, suffix = name.split(".")
    renamed = re.compile(rf"{stem}([-_ ]?\(?\d+\)?)?\.({suffix}|txt|{suffix}\.txt)", re.IGNORECASE)
    found = [path for path in files if renamed.fullmatch(path.name)]
    # A report.txt is someone's report, not their settings.
    found = [path for path in found if suffix == "md" or f".{suffix}" in path.name.lower()]
    return sorted(found, key=lambda path: (len(path.parts), path.name.lower() != name, path))


def read_text(path: Path, max_kb: int) -> str:
    with path.open("rb") as file:
        data = file.read(max_kb * 1000 + 1)
    if len(data) > max_kb * 1000:
        raise UserError(
            _("{file} is larger than {size} KB. Shorten it.", file=path.name, size=max_kb)
        )
    return printable("\n".join(decode(data).splitlines()), "")
