"""Moodle: the names in its download, its grading worksheet, and what it takes back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.course.errors import UserError
from autograder.intake.entries import Entry
from autograder.intake.ids import fold, portable
from autograder.intake.lms.base import GradeColumn, SheetLms, Upload, checked_maximum
from autograder.intake.people import Columns, Person
from autograder.intake.records import LmsIdentity, Student
from autograder.intake.sheets import Line, Sheet
from autograder.intake.times import read_time
from autograder.wording import N_, _, message

# A group's folder has the group's name and the group's number.
NAME = re.compile(
    r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<kind>[a-z]+)(?P<tail>_(?P<file>.*))?"
)
# Moodle translates "Participant 123". The first column and the number stay.
PARTICIPANT = re.compile(r"([^\W\d_][\D]*?) ?(\d+)")
PARTICIPANT_WORDS = ("participant", "参与者", "参与人")
CLOCK = re.compile(r"\d[:.]\d\d")
# A year and a time of day, in any language. A status puts " - " between its parts.
TIME = rf"[^:：]*?\d{{4}}[^:：]*?{CLOCK.pattern}(?:(?! - )\D)*"
TIME_CELL = re.compile(rf"-?|{TIME}")
ENGLISH_EXTENSION = re.compile(
    r"Extension granted until:? *(.*?\d:\d\d(?:\s?[AP]M)?|.*)", re.IGNORECASE
)
# The only date in a status is that of an extension.
EXTENSION = re.compile(rf"(?:^| - |(?<!\d)[:：] *)({TIME})")
POINTS = re.compile(r"\d+([.,]\d+)?")
# The identifier, the name and the status come before any column of numbers.
FIRST_NUMBER_COLUMN = 3
MAX_CELL_CHARACTERS = 300


class TimeColumns(NamedTuple):
    handed_in: int | None
    due: int | None
    # Those that may hold the status.
    statuses: list[int]


class Moodle(SheetLms):
    key, title = "moodle", "Moodle"
    numbers_its_users = numbers_its_groups = True
    wrong_sheet = N_(
        "{path} is not Moodle's grading worksheet, whose first column holds Participant 123. "
        "Download that."
    )
    out_of_range = N_("Out of range: {student} has {grade} of {maximum}. Moodle will skip it.")

    def read_name(self, entry: Entry) -> Upload | None:
        if "_assignsubmission_" not in entry.name or not (found := NAME.fullmatch(entry.name)):
            return None
        folder = f"{found['name']}_{found['id']}_assignsubmission_file"
        identity = LmsIdentity(self.key, found["id"], folder + ("_" if found["tail"] else ""))
        person = found["name"].replace("_", " ")
        return Upload(entry, identity, person, found["file"] or found["kind"])

    def is_first_row(self, cells: list[str]) -> bool:
        filled = [cell.strip() for cell in cells if cell.strip()]
        return bool(PARTICIPANT.fullmatch(filled[0])) and len(filled) > 4

    def owns(self, columns: Columns) -> bool:
        sheet, first = columns.sheet, _identifier_column(columns.sheet)
        if first in (columns.number, columns.name, columns.email, *columns.logins):
            return False
        found = [PARTICIPANT.fullmatch(line[first]) for line in sheet.rows]
        words = Counter(fold(match[1]) for match in found if match)
        word, count = words.most_common(1)[0] if words else ("", 0)
        if 2 * count <= len(found):
            return False
        # In any language, a worksheet is wide and repeats the maximum grade on every line.
        is_wide = len(word) > 2 and len(sheet.header) >= 8
        return word in PARTICIPANT_WORDS or (
            is_wide and bool(_constant_numbers(sheet, _students_lines(sheet)))
        )

    def people(self, columns: Columns) -> list[Person]:
        sheet, first = columns.sheet, _identifier_column(columns.sheet)
        is_translated = columns.name is None and sheet.column("Identifier") is None
        if is_translated and _are_names([line[first + 1] for line in _students_lines(sheet)]):
            columns.name = first + 1
        times = _time_columns(sheet)
        people = []
        for line in sheet.rows:
            if found := PARTICIPANT.fullmatch(line[first]):
                people.append(person := columns.person(line, LmsIdentity(self.key, found[2])))
                person.time = _time(line[times.handed_in], person)
                deadlines = [line[times.due], *_extensions(line, times.statuses)]
                person.due = max(filter(None, (_time(d, person) for d in deadlines)), default=None)
        return people

    def grade_column(
        self, sheet: Sheet, lines: list[Line], chosen: str | None, titles: Sequence[str]
    ) -> GradeColumn:
        """The maximum follows the grade, which is how both are found in any language."""
        grades, limit = sheet.column(chosen or "Grade"), sheet.column("Maximum Grade")
        if chosen and grades is None:
            raise UserError(
                _(
                    "{path} has no column {title!r}. Choose from: {choices}.",
                    path=sheet.path,
                    title=chosen,
                    choices="; ".join(cell.strip() for cell in sheet.header),
                )
            )
        if limit is None:
            limit = max(_constant_numbers(sheet, lines), default=None)
        if limit is None:
            raise UserError(
                _(
                    "{path} gives no maximum grade. Set the assignment to be graded in points, "
                    "and download the worksheet again.",
                    path=sheet.path,
                )
            )
        maxima = {sheet.number(line, limit) for line in lines}
        if len(maxima) > 1:
            raise UserError(
                _("{path} gives different maximum grades. Download it again.", path=sheet.path)
            )
        maximum = checked_maximum(sheet, maxima.pop())
        return GradeColumn(limit - 1 if grades is None else grades, maximum)

    def uploaded_columns(self, sheet: Sheet, grades: int) -> list[int]:
        return list(range(len(sheet.header)))

    def is_locked(self, sheet: Sheet, line: Line, grades: int) -> bool:
        return fold(line[sheet.column("Grade can be changed")]) == "no"

    def feedback_name(self, student: Student, person: Person, file: str) -> str:
        if student.lms and student.lms.system == self.key and student.lms.label:
            return f"{student.lms.label}/{file}"
        # Moodle splits the name at underscores, and reads only the participant's number from it.
        name = portable(person.student.name).replace("_", " ")
        return f"{name}_{person.accounts[self.key]}_assignsubmission_file/{file}"

    def advice(self, *, late_penalty: bool, unplaced_pages: int) -> list[str]:
        return [
            _(
                "Upload the worksheet first, and the zip after it. Once the zip is in, Moodle "
                "takes every line of the worksheet for out of date, and skips it."
            )
        ]


def _identifier_column(sheet: Sheet) -> int:
    if (titled := sheet.column("Identifier")) is not None:
        return titled
    return next(place for place, title in enumerate(sheet.header) if title.strip())


def _students_lines(sheet: Sheet) -> list[Line]:
    first = _identifier_column(sheet)
    return [line for line in sheet.rows if PARTICIPANT.fullmatch(line[first])]


def _are_names(cells: list[str]) -> bool:
    """Where names are hidden, the second column has email addresses or a few statuses."""
    return 2 * len(set(cells)) > len(cells) and not any("@" in cell for cell in cells)


def _constant_numbers(sheet: Sheet, lines: list[Line]) -> list[int]:
    """The columns that hold one and the same number on every line."""
    return [
        place
        for place in range(FIRST_NUMBER_COLUMN, len(sheet.header))
        if POINTS.fullmatch(lines[0][place])
        and len({line[place].replace(",", ".") for line in lines}) == 1
    ]


def _time_columns(sheet: Sheet) -> TimeColumns:
    """By their English titles or, in a translated worksheet, by where Moodle puts them."""
    handed_in, due = sheet.column("Last modified (submission)"), sheet.column("Due date")
    lines = _students_lines(sheet)
    maximum = max(_constant_numbers(sheet, lines), default=None) if lines else None
    if handed_in is not None or due is not None or maximum is None:
        return TimeColumns(handed_in, due, list(sheet.columns("Status")))
    of_times = {
        place
        for place in range(maximum)
        if all(TIME_CELL.fullmatch(line[place][:MAX_CELL_CHARACTERS]) for line in lines)
    }
    # Before the grade, three columns may stand together: opens, due and closes.
    due = next((at for at in range(maximum - 2) if {at - 1, at, at + 1} <= of_times), None)
    # After the maximum, the hand-in's time is the first. Moodle writes a dash where there is none.
    later = (
        place
        for place in range(maximum + 1, len(sheet.header))
        if any(line[place] == "-" or CLOCK.search(line[place]) for line in lines)
    )
    return TimeColumns(next(later, None), due, sorted(set(range(maximum)) - of_times))


def _extensions(line: Line, columns: list[int]) -> Iterator[str]:
    for column in columns:
        status = line[column][:MAX_CELL_CHARACTERS]
        yield from ENGLISH_EXTENSION.findall(status) or EXTENSION.findall(status)


def _time(cell: str, person: Person) -> datetime | None:
    if not fold(cell):  # Moodle writes a dash for no time
        return None
    if (time := read_time(cell)) is None:
        person.notes.append(
            message(
                "The worksheet's time {text!r} cannot be read, so it plays no part in lateness. "
                "Download the worksheet in English, and give it unchanged.",
                text=cell[:60],
            )
        )
    return time
