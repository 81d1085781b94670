"""Which of the files in a student's folder are theirs to hand in."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.writeup import MANIFEST_FILE
from autograder.languages.handin import is_code, read_handin, walk
from autograder.report import output
from autograder.report.answers import ANSWERS_FILE, written_answers
from autograder.report.archive import manifest_of
from autograder.report.choices import CHOICES_FILE
from autograder.report.own_files import copies_of, of_this_assignment, work_files
from autograder.wording import _

MAX_MB = 100
DOCUMENTS = {".pdf", ".doc", ".docx", ".odt", ".rtf", ".wps", ".pages", ".md", ".tex", ".html"}
PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg", ".tif", ".tiff", ".heic"}
MATLAB_WORK = {".m", ".mlx", ".fig"}
ALWAYS_PACKED = DOCUMENTS | PICTURES | MATLAB_WORK
# What a release puts in the assignment's folder, apart from the files that the student fills in.
SUPPLIED = {"README.md", "handout.html", "assignment.toml", "key.json", "test_public.py"}
SUPPLIED_FOLDERS = {"translations", "matlab"}


class NotAsChecked(UserError):
    """The packed files would not give the result that the student has seen."""


@dataclass(frozen=True)
class Packing:
    # By path within the archive.
    files: dict[str, bytes]
    left_out: list[str]


@dataclass(frozen=True)
class OwnFiles:
    """What the student made."""

    root: Path
    code: list[Path]
    # The files in their folder, or beside their one file.
    nearby: list[Path]
    # With the course's and our programs' files too. An answer may show a handout's picture.
    all_nearby: list[Path]

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def read(self, paths: set[Path]) -> dict[str, bytes]:
        _refuse_too_much(paths)
        return {self.name(path): path.read_bytes() for path in sorted(paths)}


def packing_list(assignment: Assignment, work: Path) -> Packing:
    """A folder gives its code, documents and pictures. One file gives itself and what it names."""
    own = _own_files(assignment, work)
    if not own.code:
        raise UserError(
            _("{work} holds no code file or notebook. Give the folder with your work.", work=work)
        )
    chosen = _needed_to_run(own) | _shown_in_answers(assignment, work, own.all_nearby)
    chosen |= {*copies_of(ANSWERS_FILE, own.nearby), *copies_of(CHOICES_FILE, own.nearby)}
    if work.is_dir():
        chosen |= {path for path in own.nearby if path.suffix.lower() in ALWAYS_PACKED}
    return Packing(own.read(chosen), [own.name(path) for path in own.nearby if path not in chosen])


def files_to_check(assignment: Assignment, work: Path) -> dict[str, bytes]:
    """The part of the packing list that a check needs: the code, and the files that it names."""
    own = _own_files(assignment, work)
    return own.read(_needed_to_run(own))


def unpack(files: dict[str, bytes], folder: Path) -> Path:
    """Lay `files` out in `folder` as the instructor's grader will find them."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def _own_files(assignment: Assignment, work: Path) -> OwnFiles:
    root, files = work if work.is_dir() else work.parent, walk(work)
    if work.is_dir():
        nearby = of_this_assignment(assignment, work, files)
    else:
        nearby = work_files(assignment, work)
    found = {*nearby, *filter(is_code, files)}
    folders = {folder for path in found for folder in path.parents[:2]}
    reports = {path for folder in folders for path in output.written_before(folder)}
    own = {
        path
        for path in found - reports
        if not (_is_left_by_a_program(path) or _is_supplied(assignment, path, root))
    }
    code = [path for path in files if path in own and is_code(path)]
    return OwnFiles(root, code, [path for path in nearby if path in own], nearby)


def _needed_to_run(own: OwnFiles) -> set[Path]:
    """The code, with the data and the modules that it names."""
    _refuse_too_much(set(own.code))
    sources = [source for path in own.code for source in read_handin(path).sources]
    text = "\n".join(cell for source in sources for cell in source.cells)
    imported = set(re.findall(r"^[ \t]*(?:from|import)\s+(\w+)", text, re.MULTILINE))
    named = [path for path in own.nearby if path.suffix and path.name in text]
    modules = [path for path in own.nearby if path.suffix == ".py" and path.stem in imported]
    return {*own.code, *named, *modules}


def _shown_in_answers(assignment: Assignment, work: Path, nearby: list[Path]) -> set[Path]:
    try:
        answers = written_answers(assignment.settings.questions, work, nearby).values()
    except UserError:
        # The report says what is wrong with the answers.
        return set()
    shown = {picture.name.casefold() for answer in answers for picture in answer.pictures}
    return {path for path in nearby if path.name.casefold() in shown}


def _is_left_by_a_program(path: Path) -> bool:
    if path.name == MANIFEST_FILE or path.name.startswith((".", "~$")):
        return True
    return path.suffix == ".zip" and manifest_of(path) is not None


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
