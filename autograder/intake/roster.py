"""A class list: the instructor's own, or the grade sheet of an LMS."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.intake.ids import fold, id_key
from autograder.intake.lms import SHEET_SYSTEMS
from autograder.intake.lms.base import SheetLms
from autograder.intake.people import TITLES, Columns, Person
from autograder.intake.records import LmsIdentity
from autograder.intake.sheets import Line, Sheet, read_sheet
from autograder.wording import _

# A total, a date or a line for a signature, below the table.
REMARK = re.compile(r"[\s:：#]|^(\W+|total|sum|[合总共]计?.*)$", re.IGNORECASE)


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    lms: SheetLms | None  # whose grade sheet it is
    people: list[Person]


def read_roster(path: Path) -> Roster:
    systems = SHEET_SYSTEMS.values()
    sheet = read_sheet(path, TITLES, lambda cells: any(lms.is_first_row(cells) for lms in systems))
    columns = Columns(sheet)
    lms = next((lms for lms in systems if lms.owns(columns)), None)
    people = lms.people(columns) if lms else _people_of_own_list(columns)
    if not people:
        raise UserError(
            _("{path} lists no students. It needs a column titled student_id or name.", path=path)
        )
    return Roster(sheet, lms, _each_once(people, path))


def _people_of_own_list(columns: Columns) -> list[Person]:
    sheet = columns.sheet
    if columns.number is None:
        columns.number = sheet.column("ID", "Identifier")
    # Canvas's list of groups, for one, has a column canvas_user_id.
    accounts = {
        system: column
        for system in SHEET_SYSTEMS
        if (column := sheet.column(f"{system} user id", f"{system} id")) is not None
    }
    if not accounts:
        _refuse_unknown_number_column(columns)
    people = [columns.person(line, _account(sheet, line, accounts)) for line in sheet.rows]
    return [person for person in people if _is_student(person)]


def _account(sheet: Sheet, line: Line, columns: dict[str, int]) -> LmsIdentity | None:
    for system, column in columns.items():
        if number := sheet.identifier(line, column):
            return LmsIdentity(system, number)
    return None


def _is_student(person: Person) -> bool:
    student = person.student
    return bool(student.name or (student.id and not REMARK.search(student.id)))


def _refuse_unknown_number_column(columns: Columns) -> None:
    """A list of names alone is fine, unless its numbers stand under a title that we do not know."""
    sheet = columns.sheet
    has_ids = columns.logins or columns.number is not None or columns.email is not None
    if has_ids or columns.name is None or not sheet.rows:
        return
    for column, title in enumerate(sheet.header):
        if all(re.fullmatch(r"[A-Za-z]*\d{5,}", line[column]) for line in sheet.rows):
            raise UserError(
                _(
                    "{path} has no column titled student_id or 学号. "
                    "If {title!r} holds the student numbers, give it one of those titles.",
                    path=sheet.path,
                    title=title.strip(),
                )
            )


def _each_once(people: list[Person], path: Path) -> list[Person]:
    """A student may be listed twice, but two students may not share an id."""
    by_id: dict[str, Person] = {}
    for person in people:
        earlier = by_id.setdefault(id_key(person.student.id), person)
        if earlier is person:
            continue
        assert earlier.line and person.line
        first, second = earlier.student, person.student
        if (fold(first.name), first.lms) != (fold(second.name), second.lms):
            raise UserError(
                _(
                    "{path}, rows {first_row} and {second_row}: {first} and {second} have one id, "
                    "{id}. Correct one of them.",
                    path=path,
                    first_row=earlier.line.number,
                    second_row=person.line.number,
                    first=first.name,
                    second=second.name,
                    id=second.id,
                )
            )
    return list(by_id.values())
