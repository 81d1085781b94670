"""Tables as people save them: CSV in any encoding and separator, or a workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autograder.course.errors import UserError
from autograder.course.files import decode, write_atomically
from autograder.intake.ids import fold
from autograder.wording import N_, _

MAX_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_TITLE_ROWS = 50
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
TEXT_MARK = re.compile(r"'([=+\-@\s]|\d+$)")
ROUNDED_ID = re.compile(r"\d([.,]\d+)?[Ee]\+\d+")
ID_WITH_DECIMALS = re.compile(r"(\d+)[.,]0+")

Rows = list[list[str]]


def plain(cell: str) -> str:
    """A cell without its padding, or the marks that keep it text in a spreadsheet."""
    cell = cell.strip().strip("\u200b\ufeff")
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:].strip() if cell.startswith("'") and TEXT_MARK.match(cell) else cell


@dataclass(frozen=True)
class Line:
    """One row of a table."""

    number: int  # as a spreadsheet shows it
    cells: list[str]  # as they were saved

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else plain(self.cells[column])


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Line]  # those below the header that hold anything

    @cached_property
    def titles(self) -> list[str]:
        """The header, folded."""
        return [fold(cell) for cell in self.header]

    def column(self, *titles: str) -> int | None:
        """The column under the first of `titles` that the header has, however it is typed."""
        return next(self.columns(*titles), None)

    def columns(self, *titles: str) -> Iterator[int]:
        """The column under each of `titles` that the header has."""
        for title in map(fold, titles):
            found = [index for index, cell in enumerate(self.titles) if cell == title]
            if any(row[found[0]] != row[other] for other in found[1:] for row in self.rows):
                raise UserError(
                    _(
                        "{path} has two columns titled {title!r}. Rename one.",
                        path=self.path,
                        title=self.header[found[0]].strip(),
                    )
                )
            yield from found[:1]

    def number(self, row: Line, column: int | None) -> float | None:
        """The number in a cell, or None for a blank."""
        text = unicodedata.normalize("NFKC", row[column]).replace("−", "-").replace("–", "-")
        if column is None or not text:
            return None
        digits = re.sub(r"^([+-]) +", r"\1", text)
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
            fault = N_(
                "{path}, row {row}: {cell!r} under {title!r} may hold a decimal comma or a "
                "thousands separator. Write it without the comma."
            )
        elif re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([Ee][+-]0?\d)?", digits):
            return float(digits.replace(",", "."))
        else:
            fault = N_(
                "{path}, row {row}: {cell!r} under {title!r} is not a number. "
                "Write one such as 2.5."
            )
        title = self.header[column].strip()
        raise UserError(_(fault, path=self.path, row=row.number, cell=row[column], title=title))

    def identifier(self, row: Line, column: int | None) -> str:
        """The id in a cell. Ids are text, which spreadsheets tend to forget."""
        text = unicodedata.normalize("NFKC", row[column])
        if ROUNDED_ID.fullmatch(text):
            raise UserError(
                _(
                    "{path}, row {row}: a spreadsheet rounded an id to {cell}. "
                    "Format the column as text, enter the ids again and save.",
                    path=self.path,
                    row=row.number,
                    cell=text,
                )
            )
        whole = ID_WITH_DECIMALS.fullmatch(text)
        return whole[1] if whole else text


class Reading(NamedTuple):
    """One table that a file may hold: a worksheet, or its text split at one separator."""

    rows: Rows
    fault: str = ""  # what cut it short


class Header(NamedTuple):
    """A row that may be the header. Of two, the greater is the likelier."""

    known_titles: int
    filled_cells: int


def read_sheet(
    path: Path, titles: Sequence[str], is_first_row: Callable[[list[str]], bool] | None = None
) -> Sheet:
    """The table whose header holds the most of `titles`, with anything above it left out.

    Where titles may be translated, the header is the row above the first `is_first_row`.
    """
    known = set(map(fold, titles))
    candidates = [
        (header, index, reading)
        for reading in _readings(path)
        for index, header in _possible_headers(reading.rows, known, is_first_row)
    ]
    if not candidates:
        raise UserError(
            _(
                "{path} has no header row that names its columns. "
                "Add one, with titles such as {titles}.",
                path=path,
                titles=", ".join(titles[:3]),
            )
        )
    index, (rows, fault) = max(candidates, key=lambda candidate: candidate[0])[1:]
    if fault:
        raise UserError(
            _(
                "{path}, row {row}: {cause}. Check its quotation marks.",
                path=path,
                row=len(rows) + 1,
                cause=fault,
            )
        )
    body = [
        Line(number, cells)
        for number, cells in enumerate(rows[index + 1 :], index + 2)
        if "".join(cells).strip() and cells != rows[index]
    ]
    return Sheet(path, rows[index], body)


def _possible_headers(
    rows: Rows, titles: set[str], is_first_row: Callable[[list[str]], bool] | None
) -> Iterator[tuple[int, Header]]:
    filled = [index for index, cells in enumerate(rows) if "".join(cells).strip()]
    for index, below in zip(filled[:MAX_TITLE_ROWS], [*filled[1:], None], strict=False):
        above_first = bool(is_first_row and below and is_first_row(rows[below]))
        if known := len(titles.intersection(map(fold, rows[index]))) + above_first:
            yield index, Header(known, sum(map(bool, rows[index])))
        if above_first:
            return


def _readings(path: Path) -> Iterator[Reading]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(
            _("Cannot read {path}: {cause}.", path=path, cause=error.strerror)
        ) from error
    if len(data) > MAX_BYTES:
        raise UserError(
            _(
                "{path} is over {limit} MB. Save only the class's table.",
                path=path,
                limit=MAX_BYTES >> 20,
            )
        )
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from map(Reading, _worksheets(path, data))
        return
    text = decode(data).lstrip("\ufeff").rstrip("\x1a\0")
    for separator in [mark for mark in ",;\t|，" if mark in text] or [","]:
        rows: Rows = []
        lines = io.StringIO(text, newline="")
        padded = f'{separator} "' in text
        try:
            rows.extend(
                csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
            )
            yield Reading(rows)
        except csv.Error as error:
            yield Reading(rows, str(error))


def _worksheets(path: Path, data: bytes) -> list[Rows]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def text(cell: object) -> str:
        return f"{cell:.15G}" if isinstance(cell, float) else str(cell)

    try:
        if data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise UserError(
                    _("{path} is too large a workbook. Save the class's table as CSV.", path=path)
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            [
                [text(cell) for cell in cells]
                for cells in book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                    False
                )
            ]
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(
            _(
                "{path} is damaged, has a password or is no workbook ({cause}). Save it as CSV.",
                path=path,
                cause=error,
            )
        ) from error


def as_text(cell: str) -> str:
    """A cell that no spreadsheet runs as a formula. Reading takes the mark off again."""
    return f"'{cell}" if cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def csv_bytes(rows: Iterable[Sequence[str | float | None]], *, verbatim: bool = False) -> bytes:
    """CSV that Excel opens with Chinese intact. Pass numbers as numbers, and None for a blank."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [as_text(cell) if isinstance(cell, str) and not verbatim else cell for cell in cells]
        for cells in rows
    )
    return out.getvalue().encode("utf-8-sig", errors="replace")


def write_sheet(path: Path, rows: Iterable[Sequence[str | float | None]]) -> None:
    write_atomically(path, csv_bytes(rows))
