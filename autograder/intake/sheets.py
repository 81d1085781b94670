"""Tables as people save them: CSV in any encoding and separator, or a workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import decode, write_atomically

MAX_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20
MAX_TITLE_ROWS = 50
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")

Rows = list[list[str]]


def fold(text: str) -> str:
    """Letters and digits alone, in one width and case: what two spellings of a title share."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def plain(cell: str) -> str:
    """A cell without its padding, or the marks that keep it text in a spreadsheet."""
    cell = cell.strip().strip("\u200b\ufeff")
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1]
    return cell[1:].strip() if re.match(r"'([=+\-@\s]|\d+$)", cell) else cell


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]  # as they were saved

    def __getitem__(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else plain(self.cells[column])


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]  # those below the header that hold anything

    def column(self, *titles: str) -> int | None:
        """The column under the first of `titles` that the header has, however it is typed."""
        header = [fold(cell) for cell in self.header]
        for title in map(fold, titles):
            found = [index for index, cell in enumerate(header) if cell == title]
            if any(row[found[0]] != row[other] for other in found[1:] for row in self.rows):
                raise UserError(
                    f"{self.path} has two columns titled {self.header[found[0]].strip()!r}. "
                    "Rename one."
                )
            if found:
                return found[0]
        return None

    def number(self, row: Row, column: int | None) -> float | None:
        """The number in a cell, or None for a blank."""
        text = unicodedata.normalize("NFKC", row[column]).replace("−", "-").replace("–", "-")
        if column is None or not text:
            return None
        digits = re.sub(r"^([+-]) +", r"\1", text)
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
            cause = "may hold a decimal comma or a thousands separator. Write it without the comma"
        elif re.fullmatch(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)([Ee][+-]0?\d)?", digits):
            return float(digits.replace(",", "."))
        else:
            cause = "is not a number. Write one such as 2.5"
        title = self.header[column].strip()
        raise UserError(f"{self.path}, row {row.number}: {row[column]!r} under {title!r} {cause}.")

    def identifier(self, row: Row, column: int | None) -> str:
        """The id in a cell. Ids are text, which spreadsheets tend to forget."""
        text = unicodedata.normalize("NFKC", row[column])
        if re.fullmatch(r"\d([.,]\d+)?[Ee]\+\d+", text):
            raise UserError(
                f"{self.path}, row {row.number}: a spreadsheet rounded an id to {text}. "
                "Format the column as text, enter the ids again and save."
            )
        return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def read_sheet(
    path: Path, titles: Sequence[str], is_first_row: Callable[[list[str]], bool] | None = None
) -> Sheet:
    """The table whose header holds the most of `titles`, with anything above it left out.

    Where titles may be translated, the header is the row above the first `is_first_row`.
    """
    known = set(map(fold, titles))
    best: tuple[tuple[int, int], int, Rows, str] | None = None
    for rows, fault in _readings(path):
        filled = [index for index, cells in enumerate(rows) if "".join(cells).strip()]
        for index, below in zip(filled[:MAX_TITLE_ROWS], [*filled[1:], None], strict=False):
            found = len(known.intersection(map(fold, rows[index])))
            above_first = bool(is_first_row and below and is_first_row(rows[below]))
            rank = (found + above_first, sum(map(bool, rows[index])))
            if rank[0] and (best is None or rank > best[0]):
                best = rank, index, rows, fault
            if above_first:
                break
    if best is None:
        raise UserError(
            f"{path} has no header row that names its columns. "
            f"Add one, with titles such as {', '.join(titles[:3])}."
        )
    _, index, rows, fault = best
    if fault:
        raise UserError(f"{path}, row {len(rows) + 1}: {fault}. Check its quotation marks.")
    body = [
        Row(number, cells)
        for number, cells in enumerate(rows[index + 1 :], index + 2)
        if "".join(cells).strip() and cells != rows[index]
    ]
    return Sheet(path, rows[index], body)


def _readings(path: Path) -> Iterator[tuple[Rows, str]]:
    """Each table that the file may hold, and what cut it short: one a worksheet or separator."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES >> 20} MB. Save only the class's table.")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield from ((rows, "") for rows in _worksheets(path, data))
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
            yield rows, ""
        except csv.Error as error:
            yield rows, str(error)


def _worksheets(path: Path, data: bytes) -> list[Rows]:
    import zipfile

    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def text(cell: object) -> str:
        return f"{cell:.15G}" if isinstance(cell, float) else str(cell)

    try:
        if data.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(data)).infolist()
            if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
                raise UserError(f"{path} is too large a workbook. Save the class's table as CSV.")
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
            f"{path} is damaged, has a password or is no workbook ({error}). Save it as CSV."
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
