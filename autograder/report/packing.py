"""Which of the files in a student's folder are theirs to hand in."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.writeup import MANIFEST_FILE
from autograder.languages.handin import is_code, read_handin, walk
from autograder.report import output
from autograder.report.answers import ANSWERS_FILE, read_written
from autograder.report.archive import manifest_of
from autograder.report.choices import CHOICES_FILE
from autograder.report.own_files import copies_of, work_files
from autograder.wording import _

MAX_MB = 100
DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".wps", ".pages", ".md", ".tex", ".html"}
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg", ".tif", ".tiff", ".heic"}
MATLAB_WORK = {".m", ".mlx", ".fig"}
# What a release puts in the assignment's folder, apart from the files that the student fills in.
SUPPLIED = {"README.md", "handout.html", "assignment.toml", "key.json", "test_public.py"}
SUPPLIED_FOLDERS = {"translations", "matlab"}


class NothingToPack(UserError):
    """There is no code."""


class NotAsChecked(UserError):
    """The packed files would not give the result that the student has seen."""


@dataclass(frozen=True)
class Packing:
    # By path within the archive.
    files: dict[str, bytes]
    left_out: list[str]


def packing_list(assignment: Assignment, work: Path) -> Packing:
    """A folder gives its code, documents and pictures. One file gives itself and what it names."""
    root = work if work.is_dir() else work.parent
    nearby = [path for path in work_files(assignment, work) if not _is_ours(assignment, path, root)]
    code = [path for path in walk(work) if is_code(path) and not _is_ours(assignment, path, root)]
    if not code:
        raise NothingToPack(
            _("{work} holds no code file or notebook. Give the folder with your work.", work=work)
        )
    chosen = {*code, *copies_of(ANSWERS_FILE, nearby), *copies_of(CHOICES_FILE, nearby)}
    chosen |= _named_by_the_work(assignment, work, nearby)
    if work.is_dir():
        chosen |= {p for p in nearby if p.suffix.lower() in DOCUMENTS | PICTURES | MATLAB_WORK}
    _refuse_too_much(chosen)
    return Packing(
        {path.relative_to(root).as_posix(): path.read_bytes() for path in sorted(chosen)},
        [path.relative_to(root).as_posix() for path in nearby if path not in chosen],
    )


def unpack(files: dict[str, bytes], folder: Path) -> Path:
    """Lay `files` out in `folder` as the instructor's grader will find them."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def _named_by_the_work(assignment: Assignment, work: Path, nearby: list[Path]) -> set[Path]:
    """The data and the modules that the code names, and the pictures that the answers show."""
    code = "\n".join(cell for source in read_handin(work).sources for cell in source.cells)
    imported = set(re.findall(r"^\s*(?:from|import)\s+(\w+)", code, re.MULTILINE))
    try:
        answers = list(read_written(assignment, work).values())
    except UserError:
        # The report says what is wrong with the answers.
        answers = []
    shown = {picture.name.casefold() for answer in answers for picture in answer.pictures}
    return {
        path
        for path in nearby
        if (path.suffix and path.name in code)
        or (path.suffix == ".py" and path.stem in imported)
        or path.name.casefold() in shown
    }


def _is_ours(assignment: Assignment, path: Path, root: Path) -> bool:
    """True of what the course supplied, and of what our commands and editors leave behind."""
    if path.name == MANIFEST_FILE or path.name.startswith((".", "~$")):
        return True
    if path.suffix == ".zip":
        return manifest_of(path) is not None
    if any(path in output.written_before(out) for out in path.parents[:2] if _holds_report(out)):
        return True
    return _is_supplied(assignment, path, root)


def _holds_report(folder: Path) -> bool:
    return (folder / output.LEDGER).is_file()


def _is_supplied(assignment: Assignment, path: Path, root: Path) -> bool:
    """True if the assignment's folder has the same file, and students do not fill that one in."""
    whole = path.resolve()
    base = assignment.folder if whole.is_relative_to(assignment.folder) else root.resolve()
    name = whole.relative_to(base)
    original = assignment.folder / name
    if not original.is_file() or original.read_bytes() != path.read_bytes():
        return False
    if name.as_posix() in SUPPLIED or (name.parts[0] in SUPPLIED_FOLDERS and not is_code(path)):
        return True
    handout = assignment.folder / "README.md"
    is_linked = handout.is_file() and f"]({name.as_posix()})".encode() in handout.read_bytes()
    return is_linked and path.suffix.lower() in PICTURES


def _refuse_too_much(paths: set[Path]) -> None:
    sizes = {path: path.stat().st_size for path in paths}
    if sum(sizes.values()) > MAX_MB * 1e6:
        raise UserError(
            _(
                "The work is over {size} MB, and its largest file is {largest}. Move large files "
                "out of the folder, or clear the notebooks' outputs, and try again.",
                size=MAX_MB,
                largest=max(sizes, key=sizes.__getitem__).name,
            )
        )
