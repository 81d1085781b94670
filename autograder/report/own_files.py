"""Find and read the files that a student writes for the report. In a batch they are untrusted."""

import re
import unicodedata
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import Assignment
from autograder.languages.handin import walk


def work_files(assignment: Assignment, work: Path) -> list[Path]:
    """The files in a folder, or beside a file, without those of other assignments."""
    if not work.is_dir():
        return sorted(p for p in work.parent.iterdir() if p.is_file() and not p.is_symlink())
    others = set(assignment.course.names) - {assignment.name}
    files = walk(work)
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
        raise UserError(f"{path.name} is larger than {max_kb} KB. Shorten it.")
    return printable(decode(data))


def printable(text: str) -> str:
    """Text without the control and private characters that PDF and HTML forbid."""

    def allowed(character: str) -> bool:
        # The two joiners are part of the spelling of some scripts.
        kind = unicodedata.category(character)
        return character in "\t\n\u200c\u200d" or kind not in ("Cc", "Cf", "Co", "Cs")

    lines = "\n".join(text.splitlines())
    return "".join(c for c in lines if allowed(c) and not _is_noncharacter(ord(c)))


def _is_noncharacter(code: int) -> bool:
    return 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE
