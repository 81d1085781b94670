"""The pane beside an answer: the student's code, reports, notebooks, pictures and other files."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    render_template,
    request,
    send_file,
    url_for,
)

from autograder.course.errors import UserError
from autograder.course.files import decode
from autograder.course.writeup import MANIFEST_FILE
from autograder.feedback.wording import worded
from autograder.gradebook.records import Row
from autograder.languages.handin import walk
from autograder.languages.notebook import Cell, DamagedNotebook, read_notebook
from autograder.marking_page import documents
from autograder.marking_page.desk import Desk, key_of
from autograder.marking_page.view import view
from autograder.wording import _

screens = Blueprint("materials", __name__)

T = TypeVar("T")

PICTURE_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}
MAX_TABS_OF_A_KIND = 4
MAX_LISTED = 500
MAX_TEXT_BYTES = 300_000
MAX_NOTEBOOK_MB = 50
MAX_CELLS = 500
MAX_OUTPUT_CHARACTERS = 5000
TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class File:
    name: str
    path: Path
    # A report, a file of the hand-in, or one of a hand-in that was replaced.
    role: str

    @property
    def key(self) -> str:
        return key_of(f"{self.role}/{self.name}")

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


@dataclass(frozen=True)
class Tab:
    # Tabs of one kind stand for each other from student to student.
    kind: str
    title: str
    file: File | None = None


def files_of(desk: Desk, row: Row) -> list[File]:
    """All that the page may show of a student. No address names a path, only one of these."""
    own = desk.store.student_folder(row)
    files = [File(name, own / name, "report") for name in row.documents]
    if row.report:
        built = Path(row.report).with_suffix(".pdf")
        files.append(File(built.as_posix(), own / built, "built"))
    files = [file for file in files if file.path.is_file() and _lies_in(file.path, own)]
    if folder := desk.store.handin_folder(row.handin):
        files += [File(_name(path, folder), path, "handed in") for path in walk(folder)]
    for number, handin in enumerate(row.replaced, 1):
        if folder := desk.store.handin_folder(handin):
            files += [File(f"{number}/{_name(p, folder)}", p, "replaced") for p in walk(folder)]
    return [file for file in files if file.path.name != MANIFEST_FILE]


def _name(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()


def _lies_in(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _tabs(row: Row, files: list[File], pictures: list[File]) -> list[Tab]:
    def titled(kind: str, found: list[File]) -> list[Tab]:
        return [Tab(kind, view().masked(f.path.name, row), f) for f in found[:MAX_TABS_OF_A_KIND]]

    notebooks = [file for file in files if file.role == "handed in" and file.suffix == ".ipynb"]
    tabs = titled("report", [file for file in files if file.role == "report"])
    tabs += [Tab("code", _("Code"))] if row.auto_score is not None else []
    tabs += titled("notebook", notebooks)
    tabs += [Tab("pictures", _("Pictures"))] if pictures else []
    tabs += [Tab("built", _("Built report"), file) for file in files if file.role == "built"]
    return [*tabs, Tab("files", _("Files"))]


def _own_pictures(desk: Desk, files: list[File]) -> list[File]:
    """A hand-in may hold the figures of the course's handout, which are nobody's answer."""
    given = (desk.assignment.folder / "figures").glob("*") if desk.assignment else ()
    ours = {(path.name, path.stat().st_size) for path in given}
    pictures = [f for f in files if f.role == "handed in" and f.suffix in PICTURE_TYPES]
    return [f for f in pictures if (f.path.name, f.path.stat().st_size) not in ours][:MAX_LISTED]


@screens.get("/materials/<key>")
def pane(key: str) -> str:
    """`file` opens one file, and `tab` the first tab of a kind, if the student has one."""
    desk, row = view().desk, view().row(key)
    files = files_of(desk, row)
    pictures = _own_pictures(desk, files)
    tabs = _tabs(row, files, pictures)
    file = next((each for each in files if each.key == request.args.get("file")), None)
    if file:
        tab = next((tab for tab in tabs if tab.file == file), tabs[-1])
    else:
        tab = next((tab for tab in tabs if tab.kind == request.args.get("tab")), tabs[0])
        file = tab.file
    record = desk.store.read_record(row) if tab.kind == "code" else None
    return render_template(
        "materials.html",
        row=row,
        key=key,
        tabs=tabs,
        tab=tab,
        file=file,
        shown=_shown(key, file) if file else {},
        card=worded(record.scorecard) if record and record.scorecard else None,
        pictures=pictures,
        files=files[:MAX_LISTED],
        more_files=len(files) - MAX_LISTED,
    )


def _shown(key: str, file: File) -> dict[str, Any]:
    """What there is to show of a file. Empty for one that can only be downloaded."""
    try:
        with file.path.open("rb") as opened:
            start = opened.read(MAX_TEXT_BYTES)
        if file.suffix in PICTURE_TYPES:
            return {"picture": url_for(".raw", key=key, file_key=file.key)}
        if start.startswith(b"%PDF") or file.suffix == ".pdf":
            sizes = _converted(documents.pdf_page_sizes, file.path)
            return {"pages": sizes[: documents.MAX_PAGES], "cut": len(sizes) > documents.MAX_PAGES}
        if start.startswith(b"PK"):
            return {"word": _converted(documents.word_html, file.path)}
        if file.suffix == ".ipynb" and (cells := _cells(file.path)):
            return {"cells": cells[:MAX_CELLS], "cut": len(cells) > MAX_CELLS}
    except documents.Unshowable:
        return {}
    text = decode(start)
    return {} if "\0" in text else {"text": text, "cut": len(start) == MAX_TEXT_BYTES}


def _converted(convert: Callable[..., T], path: Path, *arguments: int) -> T:
    """A marker who moves quickly through the class leaves behind requests that nobody awaits."""
    converter: documents.Converter = current_app.extensions["converter"]
    abandoned = request.environ.get("waitress.client_disconnected")
    return converter.run(convert, path, *arguments, abandoned=abandoned)


def _cells(path: Path) -> list[tuple[Cell, list[tuple[str, str]]]]:
    """Each cell with its outputs. None for a damaged notebook, which is then shown as text."""
    if path.stat().st_size > MAX_NOTEBOOK_MB << 20:
        raise documents.Unshowable
    try:
        return [(cell, list(_outputs(cell))) for cell in read_notebook(path.read_bytes())]
    except DamagedNotebook:
        return []


def _outputs(cell: Cell) -> Iterator[tuple[str, str]]:
    """Each is a picture's address or plain text. A notebook's HTML and script are never used."""
    for output in (*cell.outputs, *cell.attachments.values()):
        if not isinstance(output, dict):
            continue
        data = output["data"] if isinstance(output.get("data"), dict) else output
        kind = next((kind for kind in ("image/png", "image/jpeg") if kind in data), None)
        if kind:
            yield "picture", f"data:{kind};base64,{_joined(data[kind])}"
        elif text := _joined(data.get("text/plain") or data.get("text") or data.get("evalue")):
            yield "text", TERMINAL_CODES.sub("", text[:MAX_OUTPUT_CHARACTERS])


def _joined(lines: object) -> str:
    text = "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")
    return text.encode(errors="replace").decode()


def _file(key: str, file_key: str) -> File:
    files = files_of(view().desk, view().row(key))
    return next((file for file in files if file.key == file_key), None) or abort(404)


@screens.get("/materials/<key>/<file_key>")
def raw(key: str, file_key: str) -> Response:
    """A picture, or a download. Nothing of a student's is ever served as a page."""
    file = _file(key, file_key)
    kind = PICTURE_TYPES.get(file.suffix, "application/octet-stream")
    name = view().masked(file.path.name, view().row(key))
    return send_file(
        io.BytesIO(file.path.read_bytes()), kind, as_attachment=True, download_name=name
    )


@screens.get("/materials/<key>/<file_key>/<int:number>")
def page(key: str, file_key: str, number: int) -> Response:
    try:
        picture = _converted(documents.pdf_page, _file(key, file_key).path, number)
    except documents.Unshowable as error:
        raise UserError(_("This page cannot be drawn.")) from error
    return Response(picture, mimetype="image/jpeg")
