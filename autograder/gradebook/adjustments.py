"""adjustments.csv: the instructor's marks, comments and extensions, and the totals they give."""

import re
import unicodedata
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from msgspec import Struct, structs

from autograder.course.errors import UserError
from autograder.gradebook.records import Gradebook, Row
from autograder.intake import sheets
from autograder.intake.submission import IdIndex
from autograder.marking.scorecard import tidy

# Each column, and the other titles that it may be given.
COLUMNS = {
    "student_id": ("id", "student", "学号"),
    "points": ("adjustment", "分数", "加分"),
    "comment": ("comments", "评语", "备注"),
    "name": ("姓名",),
    "extension": ("延期",),
    "override": ("总分",),
}
FOR_EVER = timedelta(days=36500)


class Adjustment(Struct, frozen=True):
    points: float | None = None
    comment: str | None = None
    extension: timedelta | datetime | None = None
    override: float | None = None


def create_adjustments(path: Path, rows: list[Row]) -> None:
    if not path.exists():
        blanks = ([row.student_id, None, None, row.name, None, None] for row in rows)
        sheets.write_sheet(path, [list(COLUMNS), *blanks])


def read_adjustments(path: Path, book: Gradebook) -> tuple[dict[str, Adjustment], list[str]]:
    """What the file says of each student, and warnings about what could not be used."""
    if not path.exists():
        return {}, []
    titles = [*COLUMNS, *(title for others in COLUMNS.values() for title in others)]
    sheet = sheets.read_sheet(path, titles)
    columns = {name: sheet.column(name, *others) for name, others in COLUMNS.items()}
    for needed in ("student_id", "points"):
        if columns[needed] is None:
            raise UserError(f"{path} has no column titled {needed}. Put that title back.")
    by_id = IdIndex((row.student_id, row) for row in book.rows)
    by_alias = IdIndex((alias, row) for row in book.rows for alias in row.aliases)
    unpadded = Counter(row.student_id.lstrip("0") for row in book.rows)
    listed = Counter(line[columns["student_id"]] for line in sheet.rows)
    found: dict[str, Adjustment] = {}
    warnings = [
        f"{path.name}: the column {title.strip()!r} is not used. Is its title misspelt?"
        for index, title in enumerate(sheet.header)
        if index not in columns.values() and any(line[index] for line in sheet.rows)
    ]
    for line in sheet.rows:
        place = f"{path}, row {line.number}"
        if "".join(line.cells[len(sheet.header) :]).strip():
            raise UserError(f"{place} has more cells than the header. Put text in double quotes.")
        adjustment = _read_line(sheet, line, columns, book.max_score)
        typed = line[columns["student_id"]]
        row = by_id.find(typed)
        if row is None:
            typed = sheet.identifier(line, columns["student_id"])
            row = by_id.find(typed) or by_alias.find(typed)
        if row is None:
            who = f"the id {typed!r} matches nobody" if typed else "there is no id"
            warnings.append(f"{path.name}, row {line.number}: {who}, so the row is not used.")
        elif adjustment != Adjustment():
            if listed[typed] > 1 and unpadded[typed.lstrip("0")] > 1:
                raise UserError(f"{place}: {typed} fits two students. Restore its leading zeros.")
            found[row.student_id] = _merged(found.get(row.student_id), adjustment, place)
    return found, warnings


def _read_line(
    sheet: sheets.Sheet, line: sheets.Row, columns: dict[str, int | None], most: float
) -> Adjustment:
    place = f"{sheet.path}, row {line.number}"
    points, override = (sheet.number(line, columns[name]) for name in ("points", "override"))
    for title, value, least in (("points", points, -most), ("override", override, 0)):
        if value is not None and not least <= value <= 2 * most:
            raise UserError(f"{place}: {value:g} under {title} is far outside 0 to {most}.")
    try:
        extension = _read_extension(line[columns["extension"]])
    except (ValueError, OverflowError) as error:
        raise UserError(
            f"{place}: the extension {line[columns['extension']]!r} is unclear. Write a number "
            "of days, a date with the year first (2027-03-05, or 2027-03-05 18:00), or `excused`."
        ) from error
    comment = line[columns["comment"]].replace("\r\n", "\n")
    return Adjustment(points, comment or None, extension, override)


def _read_extension(cell: str) -> timedelta | datetime | None:
    text = unicodedata.normalize("NFKC", cell).strip()
    if not text:
        return None
    if text.casefold() in ("excused", "免"):
        return FOR_EVER
    if days := re.fullmatch(r"\+?(\d{1,3}(?:[.,]\d{1,2})?) *(d|days?|天)?", text, re.IGNORECASE):
        return timedelta(days=float(days[1].replace(",", ".")))

    from dateutil.parser import parse

    text = re.sub("[年月]", "-", text).replace("日", " ")
    # A part left out, or a day that could be the month, makes the two readings differ.
    year_first = bool(re.match(r"\d{4}", text))
    one = parse(text, default=datetime(2000, 1, 1, 23, 59, 59))
    other = parse(text, default=datetime(2004, 3, 3, 23, 59, 59), dayfirst=not year_first)
    if one != other or not re.search(r"\d{4}|[A-Za-z]{3}", text):
        raise ValueError(text)
    # "6 pm" is on the hour.
    return one.replace(minute=0) if ":" not in text and one.hour != 23 else one


def _merged(earlier: Adjustment | None, later: Adjustment, place: str) -> Adjustment:
    """Two rows may share a student, but not a column: to add or to replace would be a guess."""
    values = structs.asdict(earlier or Adjustment())
    for title, value in structs.asdict(later).items():
        if value is not None:
            if values[title] is not None:
                raise UserError(f"{place}: an earlier row gives this student's {title}. Keep one.")
            values[title] = value
    return Adjustment(**values)


def lateness(row: Row, book: Gradebook, adjustment: Adjustment) -> tuple[int, list[str]]:
    """The days late, and what had to be assumed."""
    policy, extension = book.late, adjustment.extension
    if row.time and policy.due:
        if not isinstance(extension, datetime):
            extension = policy.due + (extension or timedelta())
        return policy.days_late(row.time, extension), []
    if not row.late_flag:
        return 0, []
    if extension:
        return 0, ["Flagged late with no time, so the extension is taken to cover it."]
    if policy.percent_per_day:
        return 1, ["Flagged late with no time, so one day is counted."]
    return 1, []


def settle(row: Row, book: Gradebook, adjustment: Adjustment) -> None:
    """Work out a row's total, or the reason that it has none."""
    row.adjustment, row.comment = adjustment.points, adjustment.comment or ""
    row.days_late, row.remarks = lateness(row, book, adjustment)
    row.overridden = adjustment.override is not None
    row.status, row.total, row.late_penalty, row.reason = "graded", None, 0, ""
    if row.overridden:
        row.total = adjustment.override
        row.remarks.append("The total is set under override in adjustments.csv.")
    elif not row.handed_in and adjustment.points is None:
        row.status, row.reason = "not_handed_in", "Nothing was handed in."
    elif row.handed_in and row.auto_score is None:
        row.status, row.reason = "needs_attention", row.problem
        if adjustment.points is not None:
            row.remarks.append("Its points have no score to add to: give a total under override.")
    elif book.written_points and adjustment.points is None:
        row.status, row.reason = "unmarked", "The written work has no points in adjustments.csv."
    else:
        earned = max(0, (row.auto_score or 0) + (adjustment.points or 0))
        row.late_penalty = tidy(earned * book.late.share_lost(row.days_late))
        row.total = tidy(earned - row.late_penalty)
    if row.total is not None and row.total > book.max_score:
        row.remarks.append(f"The total is above the maximum of {book.max_score}.")


def late_warnings(book: Gradebook) -> list[str]:
    """Says so where a penalty is set and cannot be applied."""
    if not book.late.has_penalty:
        return []
    handed_in = [row for row in book.rows if row.handed_in]
    if book.late.due is None and any(row.time for row in handed_in):
        return ["[late] in assignment.toml has a penalty and no due date, so no time is judged."]
    # Canvas flags the late ones, so there no flag means on time.
    untimed = [r for r in handed_in if not r.time and not (r.lms and r.lms.system == "canvas")]
    if untimed:
        return [f"{len(untimed)} of the hand-ins carry no time or late flag, and count as on time."]
    return []
