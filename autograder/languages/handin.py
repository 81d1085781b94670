"""Reading a hand-in's files. Nothing here parses or runs their code."""

import os
import re
from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.course.layout import SETTINGS_FILE
from autograder.languages.names import fold
from autograder.languages.notebook import DamagedNotebook, read_notebook
from autograder.languages.table import LANGUAGES, language_of
from autograder.protocol.messages import Source, sendable
from autograder.protocol.problems import Location, Problem
from autograder.wording import _

__all__ = ["HandIn", "Source", "is_clutter", "is_code", "read_handin", "walk"]

MAX_ENTRIES = 20_000
MAX_DEPTH = 40
MAX_NOTEBOOK_MB = 200
MAX_CODE_MB = 2
MAX_ALL_CODE_MB = 30
MAX_ALL_FILES_MB = 500
CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "venv"}
# In a copy of a whole course, these hold the course's code and not the student's.
COURSE_FOLDERS = {"autograder", "examples", "report_template", "solutions", "tests"}
LFS_POINTER = "version https://git-lfs."
CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
NOTEBOOK_START = re.compile(r'\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:')
DEFINITION = re.compile(r"^def \w+ *\(", re.MULTILINE)


@dataclass(frozen=True)
class Unreadable:
    """A file that cannot be read, or not all of it."""

    problem: Problem
    # Its folded text, if all of that is there to search. Otherwise it may hold anything.
    text: str | None = None


@dataclass(frozen=True)
class HandIn:
    root: Path | None
    sources: list[Source]
    unreadable: tuple[Unreadable, ...] = ()

    @property
    def languages(self) -> list[str]:
        """Those that it has code in, in the order of the table of languages."""
        used = {source.language for source in self.sources}
        return [name for name in LANGUAGES if name in used]

    def unreadable_for(self, names: Iterable[str]) -> list[Problem]:
        """Why each file that may hold a function of one of these names cannot be read."""
        folded = [fold(name) for name in names]
        return [
            file.problem
            for file in self.unreadable
            if file.text is None or any(name in file.text for name in folded)
        ]


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER or name.endswith(".egg-info")


def is_code(path: Path) -> bool:
    return language_of(path) is not None


def walk(path: Path) -> list[Path]:
    """A hand-in's own files. Links are never followed."""
    if not path.is_dir():
        return [path]
    files: list[Path] = []
    folders, seen = [(path, 0)], 0
    while folders:
        folder, depth = folders.pop()
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing if not is_clutter(entry.name)}
        if depth and _is_installed_software(folder, entries.keys()):
            continue
        seen += len(entries)
        if seen > MAX_ENTRIES or depth > MAX_DEPTH:
            raise UserError(
                _(
                    "{name} holds more than {count:,} files, or folders more than {depth} deep. "
                    "Keep only the assignment's files in it.",
                    name=path.name,
                    count=MAX_ENTRIES,
                    depth=MAX_DEPTH,
                )
            )
        is_course = "assignments" in entries and any(folder.glob(f"assignments/*/{SETTINGS_FILE}"))
        for name, entry in entries.items():
            if entry.is_file(follow_symlinks=False):
                files.append(folder / name)
            elif entry.is_dir(follow_symlinks=False) and not (is_course and name in COURSE_FOLDERS):
                folders.append((folder / name, depth + 1))
    return sorted(files)


def _is_installed_software(folder: Path, names: Set[str]) -> bool:
    """True of a virtual environment, and of the copy of the engine that a release holds."""
    is_engine = folder.name == "autograder" and {"course", "marking"} <= names
    return is_engine or "pyvenv.cfg" in names or "conda-meta" in names


def read_handin(path: Path) -> HandIn:
    """The code in a folder, a script or a notebook."""
    path = path.resolve()
    base = path if path.is_dir() else path.parent
    sources, unreadable = [], []
    code_size = file_size = 0
    for file in walk(path):
        language = language_of(file)
        if language is None:
            continue
        size = file.stat().st_size
        name = sendable(file.relative_to(base).as_posix(), 1000)
        source, fault = _read(file, Source(name, [], language=language.name), size)
        sources.append(source)
        if fault:
            unreadable.append(fault)
        code_size += sum(map(len, [*source.cells, *source.text_cells.values()]))
        file_size += min(size, MAX_NOTEBOOK_MB << 20)
        if code_size > MAX_ALL_CODE_MB << 20 or file_size > MAX_ALL_FILES_MB << 20:
            raise UserError(
                _(
                    "{name} holds more than {code} MB of code or {notebooks} MB of notebooks. "
                    "Keep only the assignment's files in it.",
                    name=path.name,
                    code=MAX_ALL_CODE_MB,
                    notebooks=MAX_ALL_FILES_MB,
                )
            )
    return HandIn(path, sources, tuple(unreadable))


def _read(file: Path, blank: Source, size: int) -> tuple[Source, Unreadable | None]:
    """`blank` with the file's code in it, and why some or all of that is missing."""
    top = Location(blank.file, 1)

    def refused(problem: Problem, text: str | None = None) -> tuple[Source, Unreadable]:
        return structs.replace(blank, problem=problem), Unreadable(problem, text)

    is_notebook = file.suffix.lower() == ".ipynb"
    blank = structs.replace(blank, notebook=is_notebook)
    if size > MAX_NOTEBOOK_MB << 20:
        return refused(Problem(location=top, kind="file_too_large", limit=MAX_NOTEBOOK_MB))
    try:
        text = LANGUAGES[blank.language].text_of(file.suffix.lower(), file.read_bytes())
    except PermissionError as error:
        return refused(Problem(error.strerror or "", top, "unopenable"))
    except ValueError:
        return refused(Problem(location=top, kind="damaged_file"))
    if text.startswith(LFS_POINTER):
        return refused(Problem(location=top, kind="lfs_pointer"))
    conflict = None
    if "<<<<<<<" in text and CONFLICT.search(text):
        conflict = Problem(location=top, kind="conflicted")
    try:
        source = _source(blank, text)
    except DamagedNotebook:
        if conflict:
            return refused(conflict, fold(blank.file + text))
        # An editor leaves an empty file when a new notebook is never used.
        is_unused = not text.strip() and file.stem.lower().startswith("untitled")
        return refused(Problem(location=top, kind="damaged_notebook"), "" if is_unused else None)
    if sum(map(len, source.cells)) > MAX_CODE_MB << 20:
        too_large = Problem(location=top, kind="file_too_large", limit=MAX_CODE_MB)
        return refused(too_large, fold(blank.file + text))
    # A script's other functions can still be graded around a conflict.
    return source, Unreadable(conflict, fold(blank.file + text)) if conflict else None


def _source(blank: Source, text: str) -> Source:
    """Content outranks the suffix, since people rename a script or a notebook to convert it."""
    if not NOTEBOOK_START.match(text) and (not blank.notebook or DEFINITION.search(text)):
        return structs.replace(blank, notebook=False, cells=[_with_newlines(text)])
    cells = read_notebook(text)
    return structs.replace(
        blank,
        notebook=True,
        cells=[_with_newlines(cell.text) if cell.kind == "code" else "" for cell in cells],
        text_cells={
            number: _with_newlines(cell.text)
            for number, cell in enumerate(cells, 1)
            if cell.kind != "code" and DEFINITION.search(cell.text)
        },
    )


def _with_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
