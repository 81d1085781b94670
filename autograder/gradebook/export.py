"""Grades on their way out: the LMS's own sheet filled in, and the feedback pages zipped."""

import hashlib
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.gradebook.records import Row
from autograder.gradebook.results import Results
from autograder.intake.roster import Person, Roster, read_roster
from autograder.intake.sheets import Sheet, csv_bytes, fold
from autograder.intake.submission import Submission, folder_name, portable
from autograder.marking.scorecard import tidy

DOWNLOADS = {
    "canvas": "the gradebook that Canvas exports, with the columns Student, ID and Section",
    "moodle": "Moodle's grading worksheet, whose first column holds Participant 123",
}
CANVAS_OWN_COLUMNS = re.compile(r"student|id|sis\w*id|integrationid|rootaccount|section|notes|")
POINTS = re.compile(r"\d+([.,]\d+)?")


def who(row: Row) -> str:
    return f"{row.id} ({row.student.name})" if row.student.name else row.id


def left_out(rows: Iterable[Row]) -> list[str]:
    return [f"Not exported: {who(row)}. {row.reason}" for row in rows]


def export_sheet(
    system: str, results: Results, sheet_path: Path, title: str | None, out: Path
) -> list[str]:
    """Fill in one column and zip the feedback. Returns what to tell the instructor."""
    book, roster = results.book, read_roster(sheet_path)
    sheet = roster.sheet
    if roster.system != system:
        raise UserError(f"{sheet_path} is not {DOWNLOADS[system]}. Download that.")
    if out.is_dir():
        out /= f"{system}.csv"
    if out.suffix.lower() in (".xlsx", ".xls", ".ods", ".zip"):
        raise UserError(f"The LMS takes its sheet back as CSV. Give --out {out.stem}.csv.")
    if system == "canvas":
        column, maximum = _canvas_column(
            roster, [title] if title else [book.assignment, book.title]
        )
    else:
        column, maximum = _moodle_column(roster, title)
    pairs, remarks = _pair(book.rows, roster)
    if maximum is None:
        remarks.append(f"The sheet gives no maximum, so grades stay out of {book.max_score}.")
    maximum = maximum or book.max_score
    locked = sheet.column("Grade can be changed")
    grades: dict[int, str] = {}
    pages: dict[str, Path] = {}
    for row, person, total in pairs:
        grade, before = tidy(total * maximum / book.max_score), person.row[column]
        if fold(before) in ("ex", "excused") or fold(person.row[locked]) == "no":
            remarks.append(f"Not exported: {who(row)}. The sheet has the grade excused or locked.")
            continue
        if not 0 <= grade <= maximum:
            effect = "Moodle will skip it" if system == "moodle" else "Canvas will take it as it is"
            remarks.append(f"Out of range: {who(row)} has {grade} of {tidy(maximum)}. {effect}.")
        if before and not (POINTS.fullmatch(before) and float(before.replace(",", ".")) == grade):
            remarks.append(f"Replaced: {who(row)} had {before}, and now has {grade}.")
        grades[person.row.number] = str(grade)
        for page in results.feedback_files(row):
            pages[_upload_name(system, row, person, page.name)] = page
    table = [sheet.header]
    for line in sheet.rows:
        cells = line.cells + [""] * (len(sheet.header) - len(line.cells))
        cells[column] = grades.get(line.number, cells[column])
        table.append(cells)
    archive = out.with_name(f"{out.stem}-feedback.zip")
    _write(results, {out: csv_bytes(table, verbatim=True), archive: _zip(pages)}, sheet_path)
    by_id = sum(row.handed_in and not _canvas_label(row) for row, _, _ in pairs)
    if system == "canvas" and by_id:
        remarks.append(
            f"Feedback pages named by id: {by_id}. Canvas takes back only those whose hand-in "
            "came in its own download."
        )
    return [
        f"Wrote {out}: {len(grades)} of {len(roster.people)} students have a new grade under "
        f"{sheet.header[column].strip()!r}, out of {tidy(maximum)}.",
        f"Wrote {archive}, with feedback pages: {len(pages)}.",
        *remarks,
    ]


def export_feedback(results: Results, out: Path) -> list[str]:
    """The feedback pages named by id, for a course that has no LMS to take them back."""
    rows = results.book.rows
    pages = {
        _named_by_id(row, page.name): page
        for row in rows
        if row.total is not None
        for page in results.feedback_files(row)
    }
    out = out / "feedback.zip" if out.is_dir() else out
    _write(results, {out: _zip(pages)})
    remarks = left_out(row for row in rows if row.total is None)
    return [f"Wrote {out}, with feedback pages: {len(pages)}.", *remarks]


def _pair(rows: list[Row], roster: Roster) -> tuple[list[tuple[Row, Person, float]], list[str]]:
    """Each total, with its line of the sheet."""
    students = [
        Submission(r.id, r.student.name, lms=r.student.lms, aliases=list(r.ids)) for r in rows
    ]
    matches = roster.match(students)
    if not any(matches):
        raise UserError(
            f"No student in {roster.sheet.path} is in the results. Download this assignment's "
            "sheet, or run `grade` again with it as --roster."
        )
    claims = Counter(match.person for match in matches if match)
    pairs, remarks = [], left_out(row for row in rows if row.total is None)
    for row, student, match in zip(rows, students, matches, strict=True):
        if row.total is None:
            continue
        # A namesake from another class is told apart by the student number.
        numbered = not row.student.lms and re.search(r"\d{4}", row.id)
        if match is None or (match.by != "id" and match.person.number and numbered):
            remarks.append(f"Not exported: {who(row)}. No one line of the sheet is theirs.")
        elif roster.misnames(student, match.person):
            remarks.append(f"Not exported: {who(row)}. That id is {match.person.name}'s.")
        elif claims[match.person] > 1:
            remarks.append(f"Not exported: {who(row)}. Another hand-in fits the same line.")
        else:
            pairs.append((row, match.person, row.total))
            if match.by != "id":
                remarks.append(f"Matched by name alone: {who(row)} is {match.person.name}.")
    remarks += [
        f"Left as it was: {person.id} ({person.name}) has no hand-in in the results."
        for person in roster.people
        if person not in claims
    ]
    return pairs, remarks


def _canvas_column(roster: Roster, titles: list[str]) -> tuple[int, float | None]:
    sheet = roster.sheet
    columns = {
        index: title.strip()
        for index, title in enumerate(sheet.header)
        if not CANVAS_OWN_COLUMNS.fullmatch(fold(title))
    }
    wanted = set(map(fold, titles))
    found = [index for index, title in columns.items() if title in titles] or [
        index
        for index, title in columns.items()
        if wanted & {fold(title), fold(re.sub(r"[(（]\d+[)）]$", "", title))}
    ]
    if len(found) != 1:
        choices = "; ".join(columns[index] for index in (found or list(columns))[:20])
        raise UserError(
            f"{sheet.path} has {'several columns' if found else 'no column'} titled {titles[0]!r}. "
            f"Give --column with one of: {choices or 'none; make the assignment in Canvas first'}."
        )
    # Points Possible is the row of numbers that belongs to no student.
    column, ids = found[0], sheet.column("ID")
    rows = [row for row in sheet.rows if not row[ids]]
    if any("readonly" in fold(row[column]) for row in rows):
        raise UserError(f"Canvas works out {columns[column]!r} itself. Give another --column.")
    titled = (row for row in rows if "pointspossible" in map(fold, row.cells) and row[column])
    points = next(titled, None) or next((r for r in rows if r[column][:1].isdigit()), None)
    return column, _maximum(sheet, sheet.number(points, column)) if points else None


def _moodle_column(roster: Roster, title: str | None) -> tuple[int, float]:
    """The maximum follows the grade, which is how both are found in any language."""
    sheet = roster.sheet
    constant = [
        index
        for index in range(3, len(sheet.header))
        if len({person.row[index].replace(",", ".") for person in roster.people}) == 1
        and POINTS.fullmatch(roster.people[0].row[index])
    ]
    column, limit = sheet.column(title or "Grade"), sheet.column("Maximum Grade")
    if title and column is None:
        choices = "; ".join(cell.strip() for cell in sheet.header)
        raise UserError(f"{sheet.path} has no column {title!r}. Choose from: {choices}.")
    if limit is None and constant:
        limit = constant[-1]
    if limit is None:
        raise UserError(
            f"{sheet.path} gives no maximum grade. Set the assignment to be graded in points, "
            "and download the worksheet again."
        )
    maxima = {sheet.number(person.row, limit) for person in roster.people}
    if len(maxima) > 1:
        raise UserError(f"{sheet.path} gives different maximum grades. Download it again.")
    return limit - 1 if column is None else column, _maximum(sheet, maxima.pop())


def _maximum(sheet: Sheet, points: float | None) -> float:
    if not points or points < 0:
        raise UserError(
            f"In {sheet.path} the assignment is worth no points. Set its points in the LMS, "
            "and download the sheet again."
        )
    return points


def _canvas_label(row: Row) -> str:
    return row.student.lms.label if row.student.lms and row.student.lms.system == "canvas" else ""


def _upload_name(system: str, row: Row, person: Person, file: str) -> str:
    if system == "canvas":
        return f"{label}_{file}" if (label := _canvas_label(row)) else _named_by_id(row, file)
    if row.student.lms and row.student.lms.system == "moodle":
        return f"{row.student.lms.label}/{file}"
    # Moodle splits the name at underscores, and reads only the participant's number from it.
    return f"{portable(person.name).replace('_', ' ')}_{person.lms_id}_assignsubmission_file/{file}"


def _named_by_id(row: Row, file: str) -> str:
    return folder_name(row.id) + Path(file).suffix


def _zip(pages: dict[str, Path]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, page in pages.items():
            info = zipfile.ZipInfo(name)  # with no date, the same pages give the same bytes
            info.external_attr = 0o644 << 16
            archive.writestr(info, page.read_bytes(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _write(results: Results, files: dict[Path, bytes], *inputs: Path) -> None:
    """Replace only what an earlier export wrote and nobody has changed since."""
    ledger = results.folder / "instructor" / "exported.txt"
    ours = set(ledger.read_text("ascii", "replace").split()) if ledger.exists() else set()
    ours |= {hashlib.sha256(content).hexdigest() for content in files.values()}
    for path in files:
        if path.is_file() and any(map(path.samefile, inputs)):
            raise UserError(f"{path} is the downloaded sheet. Choose another --out.")
        found = path.read_bytes() if path.exists() else b""
        if found and hashlib.sha256(found).hexdigest() not in ours:
            raise UserError(
                f"{path} exists, and is not as `export` left it. Remove it or choose another --out."
            )
    write_atomically(ledger, "\n".join(sorted(ours)))
    for path, content in files.items():
        write_atomically(path, content)
