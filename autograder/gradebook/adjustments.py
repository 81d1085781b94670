"""adjustments.csv: the instructor's points, comments, extensions and overrides."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from msgspec import Struct, structs

from autograder.course.errors import UserError
from autograder.course.files import write_atomically
from autograder.gradebook.lateness import Extension, read_extension, read_handin_time
from autograder.gradebook.records import Gradebook, Row
from autograder.intake import sheets
from autograder.intake.ids import IdIndex, fold, id_key
from autograder.wording import Message, _, message

ADJUSTMENTS = "adjustments.csv"
# The file as it was last applied, from which a deleted one is put back.
LAST_APPLIED = Path("instructor", "adjustments-as-last-applied.csv")
SHEET_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".et", ".numbers")
# Each column, and the other titles that it may be given.
COLUMNS = {
    "student_id": ("id", "student", "学号"),
    "points": ("adjustment", "分数", "加分"),
    "comment": ("comments", "评语", "备注"),
    "name": ("姓名",),
    "extension": ("延期",),
    "override": ("总分",),
    "handed_in": ("提交时间",),
}
# Those of a new file. Few courses need `handed_in`.
BLANK_COLUMNS = ("student_id", "points", "comment", "name", "extension", "override")

Columns = dict[str, int | None]


class Adjustment(Struct, frozen=True):
    points: float | None = None
    comment: str | None = None
    extension: Extension | None = None
    override: float | None = None
    handed_in: datetime | None = None
    # Set where the entry may be another student's.
    holds: tuple[Message, ...] = ()

    @property
    def filled(self) -> dict[str, object]:
        cells = structs.asdict(self).items()
        return {title: value for title, value in cells if title in COLUMNS and value is not None}


@dataclass
class Adjustments:
    """What one file says of each student, and what in it could not be used."""

    path: Path
    by_id: dict[str, Adjustment] = field(default_factory=dict)
    warnings: list[Message] = field(default_factory=list)
    # The header and the rows, as they were typed.
    table: list[list[str]] = field(default_factory=list)

    def of(self, row: Row) -> Adjustment:
        return self.by_id.get(row.id) or Adjustment()

    def includes(self, other: "Adjustments") -> bool:
        return all(
            entry.filled.items() <= self.by_id.get(student, Adjustment()).filled.items()
            for student, entry in other.by_id.items()
        )


def adjustment_files(results: Path) -> list[Path]:
    """adjustments.csv, and what it becomes when it is saved as a workbook or downloaded again."""
    names = sorted(path.name for path in results.iterdir()) if results.is_dir() else []
    return [
        results / name
        for name in names
        if "adjustments" in name.casefold()
        and name.casefold().endswith(SHEET_SUFFIXES)
        # Spreadsheets mark an open file with a twin whose name starts so.
        and not name.startswith(("~$", "."))
    ]


def read_adjustments(results: Path, book: Gradebook) -> Adjustments:
    """The instructor's entries, from whichever file holds them. This writes nothing."""
    main, students = results / ADJUSTMENTS, StudentFinder(book.rows)
    found = [_read_file(path, book, students) for path in adjustment_files(results)]
    own = next((each for each in found if each.path == main), None)
    others = [each for each in found if each is not own and each.by_id]
    if others and not (own and all(map(own.includes, others))):
        return _saved_under_another_name(own, others)
    return _deleted_entries(results, book, own, students) or own or Adjustments(main)


def _deleted_entries(
    results: Path, book: Gradebook, own: Adjustments | None, students: "StudentFinder"
) -> Adjustments | None:
    """The entries that were last applied, if their file is gone and none has taken its place."""
    last_file = book.adjustments_file or ADJUSTMENTS
    if own and (own.by_id or own.warnings or (results / last_file).exists()):
        return None
    if not (results / LAST_APPLIED).is_file():
        return None
    last = _read_file(results / LAST_APPLIED, book, students)
    last.warnings.append(
        message(
            "{file} was missing, so the entries that were last applied are put back in "
            "adjustments.csv. To withdraw an entry, empty its cell.",
            file=last_file,
        )
    )
    return last if last.by_id else None


def _saved_under_another_name(own: Adjustments | None, others: list[Adjustments]) -> Adjustments:
    """Beside a filled adjustments.csv, a file with other entries may be newer or a backup."""
    fullest = next((each for each in others if all(map(each.includes, others))), None)
    if fullest is None or (own and own.by_id):
        rivals = [each.path.name for each in (own, *others) if each and each.by_id]
        raise UserError(
            _(
                "In {folder}, these files hold different entries: {files}. Put the right ones in "
                "adjustments.csv, and move the other files out of the folder.",
                folder=others[0].path.parent,
                files=", ".join(rivals),
            )
        )
    fullest.warnings.append(
        message(
            "The entries in {file} are used, since adjustments.csv has none.",
            file=fullest.path.name,
        )
    )
    return fullest


def keep_adjustments(results: Path, adjustments: Adjustments, book: Gradebook) -> None:
    """Make adjustments.csv if there is none, and keep a copy of the entries that were applied."""
    main, copy = results / ADJUSTMENTS, results / LAST_APPLIED
    book.adjustments_file = ADJUSTMENTS if adjustments.path == copy else adjustments.path.name
    if adjustments.path == copy:
        write_atomically(main, copy.read_bytes())
        return
    if not main.exists():
        blanks = ([row.id, None, None, row.student.name, None, None] for row in book.rows)
        sheets.write_sheet(main, [BLANK_COLUMNS, *blanks])
    if not adjustments.table:
        return
    if adjustments.path == main:
        write_atomically(copy, main.read_bytes())
    else:
        write_atomically(copy, sheets.csv_bytes(adjustments.table, verbatim=True))


class StudentFinder:
    """Finds whom a typed id means: by their id, else one that they had, else an alias."""

    def __init__(self, rows: list[Row]) -> None:
        self._by_id = IdIndex((row.id, row) for row in rows)
        self._by_alias = IdIndex((alias, row) for row in rows for alias in row.ids)
        self.unpadded = Counter(row.id.lstrip("0") for row in rows)
        # Several students had one id if their row was a group's.
        self._formerly: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for former in row.former_ids:
                self._formerly[id_key(former)].append(row)

    def knows(self, typed: str) -> bool:
        return self._by_id.find(typed) is not None

    def find(self, typed: str, name: str) -> tuple[list[Row], tuple[Message, ...]]:
        """The students meant, and why they are held if that cannot be told."""
        now, formerly = self._by_id.find(typed), self._formerly.get(id_key(typed), [])
        if now is None:
            alias = self._by_alias.find(typed)
            return formerly or ([alias] if alias else []), ()
        if not formerly or now in formerly:
            return [now], ()
        return _told_by_name(typed, name, now, formerly)


def _told_by_name(
    typed: str, name: str, now: Row, formerly: list[Row]
) -> tuple[list[Row], tuple[Message, ...]]:
    """A roster gave this id to another student, and the entry may be from before or after."""
    for rows in ([now], formerly):
        if name and any(_same_name(row.student.name, name) for row in rows):
            return rows, ()
    hold = message(
        "The id {id} in adjustments.csv is now {now}'s and was {before}'s. Write the name of the "
        "one that you mean beside it.",
        id=typed,
        now=now.student.name or now.id,
        before=formerly[0].student.name or formerly[0].id,
    )
    return [now, *formerly], (hold,)


def _same_name(one: str, other: str) -> bool:
    """The same letters in any order, since an LMS and a roster seldom agree on the order."""
    return sorted(fold(one)) == sorted(fold(other))


def _read_file(path: Path, book: Gradebook, students: StudentFinder) -> Adjustments:
    titles = [*COLUMNS, *(title for others in COLUMNS.values() for title in others)]
    sheet = sheets.read_sheet(path, titles)
    columns = _find_columns(sheet)
    table = [sheet.header, *(line.cells for line in sheet.rows)]
    found = Adjustments(path, warnings=_unused_columns(sheet, columns), table=table)
    ids, most = columns["student_id"], book.max_score
    times_typed = Counter(line[ids] for line in sheet.rows)
    for line in sheet.rows:
        adjustment = _read_line(sheet, line, columns, most)
        typed = line[ids] if students.knows(line[ids]) else sheet.identifier(line, ids)
        rows, holds = students.find(typed, line[columns["name"]])
        if not adjustment.filled:
            continue
        if not rows:
            found.warnings.append(_matches_nobody(sheet, line, typed))
        elif times_typed[typed] > 1 and students.unpadded[typed.lstrip("0")] > 1:
            problem = _("{id} fits two students. Restore its leading zeros.", id=typed)
            raise _fault(sheet, line, problem)
        for row in rows:
            entry = Adjustment(holds=holds) if holds else adjustment
            found.by_id[row.id] = _merged(found.of(row), entry, sheet, line)
    return found


def _find_columns(sheet: sheets.Sheet) -> Columns:
    columns = {name: sheet.column(name, *others) for name, others in COLUMNS.items()}
    for needed in ("student_id", "points"):
        if columns[needed] is None:
            raise UserError(
                _(
                    "{path} has no column titled {title}. Put that title back.",
                    path=sheet.path,
                    title=needed,
                )
            )
    return columns


def _unused_columns(sheet: sheets.Sheet, columns: Columns) -> list[Message]:
    return [
        message(
            "{file}: the column {title!r} is not used. Is its title misspelt?",
            file=sheet.path.name,
            title=title.strip(),
        )
        for index, title in enumerate(sheet.header)
        if index not in columns.values() and any(line[index] for line in sheet.rows)
    ]


def _matches_nobody(sheet: sheets.Sheet, line: sheets.Line, typed: str) -> Message:
    if not typed:
        return message(
            "{file}, row {row}: there is no id, so the row is not used.",
            file=sheet.path.name,
            row=line.number,
        )
    return message(
        "{file}, row {row}: the id {id!r} matches nobody, so the row is not used.",
        file=sheet.path.name,
        row=line.number,
        id=typed,
    )


def _fault(sheet: sheets.Sheet, line: sheets.Line, problem: str) -> UserError:
    return UserError(
        _("{path}, row {row}: {problem}", path=sheet.path, row=line.number, problem=problem)
    )


def _read_line(sheet: sheets.Sheet, line: sheets.Line, columns: Columns, most: float) -> Adjustment:
    if "".join(line.cells[len(sheet.header) :]).strip():
        problem = _("it has more cells than the header. Put text in double quotes.")
        raise _fault(sheet, line, problem)
    points, override = (sheet.number(line, columns[name]) for name in ("points", "override"))
    for title, value, least in (("points", points, -most), ("override", override, 0)):
        if value is not None and not least <= value <= 2 * most:
            problem = _(
                "{value:g} under {title} is far outside 0 to {most}.",
                value=value,
                title=title,
                most=most,
            )
            raise _fault(sheet, line, problem)
    try:
        extension = read_extension(line[columns["extension"]])
    except ValueError as error:
        problem = _(
            "the extension {text!r} is unclear. Write a number of days, a date with the year "
            "first (2027-03-05, or 2027-03-05 18:00), or `excused`.",
            text=line[columns["extension"]],
        )
        raise _fault(sheet, line, problem) from error
    try:
        handed_in = read_handin_time(line[columns["handed_in"]])
    except ValueError as error:
        problem = _(
            "the time {text!r} under handed_in is unclear. Write it as 2027-03-05 18:00.",
            text=line[columns["handed_in"]],
        )
        raise _fault(sheet, line, problem) from error
    comment = line[columns["comment"]].replace("\r\n", "\n")
    return Adjustment(points, comment or None, extension, override, handed_in)


def _merged(
    earlier: Adjustment, later: Adjustment, sheet: sheets.Sheet, line: sheets.Line
) -> Adjustment:
    """Two rows may share a student, but not a column: to add or to replace would be a guess."""
    if twice := earlier.filled.keys() & later.filled.keys():
        problem = _("an earlier row gives this student's {title}. Keep one.", title=min(twice))
        raise _fault(sheet, line, problem)
    return structs.replace(earlier, **later.filled, holds=earlier.holds + later.holds)
