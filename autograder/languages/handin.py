"""Reading a hand-in's files. Nothing here parses or runs Python."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.layout import SETTINGS_FILE
from autograder.protocol.messages import Source, sendable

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


@dataclass(frozen=True)
class HandIn:
    root: Path | None
    sources: list[Source]


class Cell(msgspec.Struct):
    cell_type: str = ""
    source: str | list[str] = ""


class Notebook(msgspec.Struct):
    cells: list[Cell]


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER or name.endswith(".egg-info")


def is_code(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".ipynb")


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
        is_engine = folder.name == "autograder" and {"course", "marking"} <= entries.keys()
        if depth and (is_engine or "pyvenv.cfg" in entries or "conda-meta" in entries):
            continue
        seen += len(entries)
        if seen > MAX_ENTRIES or depth > MAX_DEPTH:
            raise UserError(
                f"{path.name} holds more than {MAX_ENTRIES:,} files, or folders more than "
                f"{MAX_DEPTH} deep. Keep only the assignment's files in it."
            )
        is_course = "assignments" in entries and any(folder.glob(f"assignments/*/{SETTINGS_FILE}"))
        for name, entry in entries.items():
            if entry.is_file(follow_symlinks=False):
                files.append(folder / name)
            elif entry.is_dir(follow_symlinks=False) and not (is_course and name in COURSE_FOLDERS):
                folders.append((folder / name, depth + 1))
    return sorted(files)


def read_handin(path: Path) -> HandIn:
    """The code in a folder, a script or a notebook."""
    path = path.resolve()
    base = path if path.is_dir() else path.parent
    sources, code_size, file_size = [], 0, 0
    for file in filter(is_code, walk(path)):
        size = file.stat().st_size
        sources.append(_read(file, sendable(file.relative_to(base).as_posix(), 1000), size))
        code_size += sum(map(len, sources[-1].cells))
        file_size += min(size, MAX_NOTEBOOK_MB << 20)
        if code_size > MAX_ALL_CODE_MB << 20 or file_size > MAX_ALL_FILES_MB << 20:
            raise UserError(
                f"{path.name} holds more than {MAX_ALL_CODE_MB} MB of code or {MAX_ALL_FILES_MB} "
                "MB of notebooks. Keep only the assignment's files in it."
            )
    return HandIn(path, sources)


def _read(file: Path, name: str, size: int) -> Source:
    notebook = file.suffix.lower() == ".ipynb"
    if size > (limit := MAX_NOTEBOOK_MB if notebook else MAX_CODE_MB) << 20:
        return Source(name, [], notebook, f"it is larger than {limit} MB")
    cells = [decode(file.read_bytes())]
    if notebook:
        try:
            parsed = msgspec.json.decode(cells[0], type=Notebook).cells
        except (msgspec.DecodeError, RecursionError) as error:
            return Source(name, [], notebook, f"it is not a valid notebook ({error})"[:300])
        # Text cells stay, empty, so that cells are numbered as the student sees them.
        cells = ["".join(cell.source) if cell.cell_type == "code" else "" for cell in parsed]
    if sum(map(len, cells)) > MAX_CODE_MB << 20:
        return Source(name, [], notebook, f"it holds more than {MAX_CODE_MB} MB of code")
    return Source(name, [c.replace("\r\n", "\n").replace("\r", "\n") for c in cells], notebook)
