"""A class list, the instructor's own or the LMS's sheet, and finding a student in it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from autograder.course.errors import UserError
from autograder.intake.sheets import Row, Sheet, fold, read_sheet
from autograder.intake.submission import IdIndex, LmsIdentity, Submission, id_key

# Each list is in order of preference.
NUMBER_TITLES = (
    *("student_id", "学号", "student number", "student no", "student id number", "SIS User ID"),
    *("ID number", "SID", "matriculation number", "matric no", "registration number", "roll no"),
    *("roll number", "學號", "学生学号", "学号/工号", "学工号", "学籍号", "学生编号", "学生ID"),
)
LOGIN_TITLES = (
    *("SIS Login ID", "username", "login", "login id", "NetID", "user id", "GitHub username"),
    *("GitHub", "用户名", "账号"),
)
EMAIL_TITLES = (
    "email",
    "email address",
    "邮箱",
    "电子邮件",
    "电子邮件地址",
    "电子邮箱",
    "Email地址",
)
NAME_TITLES = ("name", "姓名", "full name", "student name", "student", "学生姓名", "全名", "学生")
GIVEN_TITLES = ("first name", "given name", "forename", "名", "名字")
FAMILY_TITLES = ("last name", "family name", "surname", "姓", "姓氏")
TITLES = (
    *(NUMBER_TITLES[0], NAME_TITLES[0], *NUMBER_TITLES[1:], *NAME_TITLES[1:], "ID", "Identifier"),
    *(*LOGIN_TITLES, *EMAIL_TITLES, *GIVEN_TITLES, *FAMILY_TITLES),
)
# Moodle translates "Participant 123"; the first column and the number stay.
PARTICIPANT = re.compile(r"([^\W\d_][\D]*?) ?(\d+)")
NUMBERING_SYSTEMS = ("canvas", "moodle")
CANVAS_TEST_STUDENT = ("studenttest", "teststudent", "学生测试", "测试学生")
MOODLE_TIMES = ("%A, %d %B %Y, %I:%M %p", "%A, %d %B %Y, %H:%M", "%A, %B %d, %Y, %I:%M %p")


@dataclass(frozen=True, eq=False)
class Person:
    id: str
    name: str
    number: str  # the student number, if the list gives one
    lms_id: str
    aliases: tuple[str, ...]
    time: datetime | None
    row: Row


class Student(Protocol):
    id: str
    name: str
    lms: LmsIdentity | None
    aliases: list[str]
    claims: list[str]


class Match(NamedTuple):
    person: Person
    by: str  # id, name or claim


def spellings(name: str) -> set[str]:
    """A name in either order, as letters alone: Canvas writes Ming Li as liming."""
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    words = re.split(r"[\s,，_]+", bare.strip())[:8]
    return {fold("".join(words[at:] + words[:at])) for at in range(len(words))} - {""}


class Roster:
    def __init__(self, sheet: Sheet, system: str | None, people: list[Person]) -> None:
        self.sheet, self.system, self.people = sheet, system, people
        self._ids = IdIndex((person.id, person) for person in people)
        self._aliases = IdIndex((alias, person) for person in people for alias in person.aliases)
        self._lms_ids = {person.lms_id: person for person in people}
        self._names: dict[str, set[Person]] = defaultdict(set)
        for person in people:
            for spelling in spellings(person.name):
                self._names[spelling].add(person)

    def with_id(self, student_id: str) -> Person | None:
        return self._ids.find(student_id) or self._aliases.find(student_id)

    def named(self, name: str) -> set[Person]:
        """Those who write their name this way or, failing that, in another order."""
        found = set().union(*(self._names.get(spelling, ()) for spelling in spellings(name)))
        written = {person for person in found if fold(person.name) == fold(name)}
        # Canvas's own names have no spaces, so their order is unknown.
        return written if written and " " in name else found

    def match(self, students: Sequence[Student]) -> list[Match | None]:
        """Each student's row: by id, else by a name that only one of each side has."""
        matches = [Match(p, "id") if (p := self._by_id(student)) else None for student in students]
        for by, guess in (("name", self._by_name), ("claim", self._by_claim)):
            taken = {match.person for match in matches if match}
            guesses = {
                index: person
                for index, student in enumerate(students)
                if not matches[index]
                and not self._lists_lms_of(student)
                and (person := guess(student))
            }
            wanted = Counter(guesses.values())
            for index, person in guesses.items():
                if person not in taken and wanted[person] == 1:
                    matches[index] = Match(person, by)
        return matches

    def _lists_lms_of(self, student: Student) -> bool:
        return student.lms is not None and student.lms.system == self.system

    def _by_id(self, student: Student) -> Person | None:
        if student.lms and self._lists_lms_of(student):
            return self._lms_ids.get(student.lms.id)
        ids = (student.id, *student.aliases)
        own = student.lms.id if student.lms and student.lms.system in NUMBERING_SYSTEMS else None
        for student_id in ids:
            person = self.with_id(student_id)
            if person is None and self.system == "canvas":
                person = self._lms_ids.get(student_id)
            if person is None:
                continue
            # An LMS's own numbers may equal somebody's student number by chance.
            by_chance = student_id == own or (
                student_id == person.lms_id != person.number
                and (self.system == "moodle" or student.name)
            )
            if not by_chance or person in self.named(student.name):
                return person
        return None

    def misnames(self, student: Student, person: Person) -> bool:
        """Whether the student typed this person's id with somebody else's name."""
        namesakes = self.named(student.name)
        return not student.lms and bool(namesakes) and person not in namesakes

    def _by_name(self, student: Student) -> Person | None:
        # Moodle puts the group before the name.
        found = self.named(student.name or student.id) or self.named(student.name.partition("-")[2])
        if len(found) > 1:
            found &= set(map(self.with_id, student.claims))
        return found.pop() if len(found) == 1 else None

    def _by_claim(self, student: Student) -> Person | None:
        found = set(map(self.with_id, student.claims)) - {None}
        namesakes = self.named(student.name)
        return found.pop() if len(found) == 1 and (not namesakes or found <= namesakes) else None

    def apply(self, submissions: list[Submission]) -> list[Submission]:
        """Give each hand-in its name and number, and add a record for each student without one."""
        matches = self.match(submissions)
        absent = set(self.people) - {match.person for match in matches if match}
        doubts: dict[Person, str] = {}
        for student, match in zip(submissions, matches, strict=True):
            namesakes = self.named(student.name or student.id)
            if match is None:
                student.notes.append("Not on the roster, or not told apart from a namesake on it.")
                doubts |= dict.fromkeys(namesakes, student.source)
                if student.lms and self._ids.find(student.id):
                    student.id = f"{student.lms.system}-{student.id}"
                continue
            person = match.person
            if self.misnames(student, person):
                student.flag(
                    f"{student.source} gives the name {student.name}, but on the roster "
                    f"{person.id} is {person.name}. Correct the hand-in's name."
                )
                doubts |= dict.fromkeys(namesakes, student.source)
                continue
            if match.by == "claim" or (match.by == "name" and student.name and not student.lms):
                how = "name" if match.by == "name" else "the number that it carries"
                student.notes.append(f"{student.source} was matched to the roster by {how}.")
            known_as = (student.id, *student.aliases, *person.aliases)
            # The hand-in may keep zeros that a spreadsheet dropped.
            padded = student.id.isdigit() and student.id == person.id.zfill(len(student.id))
            student.id = student.id if padded else person.id
            student.name = person.name or student.name
            student.aliases = [alias for alias in dict.fromkeys(known_as) if alias != student.id]
            student.time = student.time or person.time
        return submissions + [
            Submission(
                person.id,
                person.name,
                missing=True,
                aliases=list(person.aliases),
                notes=[f"{doubts[person]} may be theirs."] if person in doubts else [],
            )
            for person in self.people
            if person in absent
        ]


def _is_moodle_row(cells: list[str]) -> bool:
    """Moodle translates its titles, so its header is found by the row below."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    return bool(PARTICIPANT.fullmatch(filled[0])) and len(filled) > 4


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, TITLES, _is_moodle_row)
    number, bare_id = sheet.column(*NUMBER_TITLES), sheet.column("ID")
    name, login, email = (sheet.column(*t) for t in (NAME_TITLES, LOGIN_TITLES, EMAIL_TITLES))
    given, family = sheet.column(*GIVEN_TITLES), sheet.column(*FAMILY_TITLES)
    first = next(index for index, title in enumerate(sheet.header) if title.strip())
    if (titled := sheet.column("Identifier")) is not None:
        first = titled
    system, handed_in = None, None
    if bare_id is not None and None not in (sheet.column("Student"), sheet.column("Section")):
        system = "canvas"
    elif first not in (number, name, login, email) and _lists_participants(sheet, first):
        system = "moodle"
        handed_in = sheet.column("Last modified (submission)")
        if name is None and titled is None and not any("@" in row[first + 1] for row in sheet.rows):
            name = first + 1
    elif number is None:
        number = bare_id if bare_id is not None else titled
    people: dict[str, Person] = {}
    for row in sheet.rows:
        lms_id = sheet.identifier(row, bare_id) if system == "canvas" else ""
        if system == "moodle" and (found := PARTICIPANT.fullmatch(row[first])):
            lms_id = found[2]
        full_name = " ".join((row[name] or _joined(row[given], row[family])).split())
        own_number = sheet.identifier(row, number)
        if system and (not lms_id or (not own_number and fold(full_name) in CANVAS_TEST_STUDENT)):
            continue
        known_as = [own_number, lms_id, sheet.identifier(row, login), row[email]]
        if not (student_id := next(filter(None, known_as), full_name)):
            continue
        if not full_name and _is_remark(student_id):
            continue
        aliases = (*known_as[2:], row[email].partition("@")[0])
        aliases = tuple(alias for alias in dict.fromkeys(aliases) if alias not in ("", student_id))
        time = _moodle_time(row[handed_in])
        person = Person(student_id, full_name, own_number, lms_id, aliases, time, row)
        earlier = people.setdefault(id_key(student_id), person)
        if (fold(earlier.name), earlier.lms_id) != (fold(full_name), lms_id):
            raise UserError(
                f"{path}, rows {earlier.row.number} and {row.number}: {earlier.name} and "
                f"{full_name} have one id, {student_id}. Correct one of them."
            )
    if not people:
        raise UserError(f"{path} lists no students. It needs a column titled student_id or name.")
    if number is None and name is not None and system is None and login is None and email is None:
        _refuse_unknown_number_column(sheet)
    return Roster(sheet, system, list(people.values()))


def _lists_participants(sheet: Sheet, column: int) -> bool:
    found = [PARTICIPANT.fullmatch(row[column]) for row in sheet.rows]
    words = Counter(fold(match[1]) for match in found if match)
    word, count = words.most_common(1)[0] if words else ("", 0)
    # In any language, a worksheet is wide and repeats the maximum grade on every row.
    maxima = [{row[index] for row in sheet.rows} for index in range(3, len(sheet.header))]
    worksheet = len(sheet.header) >= 8 and any(
        len(cells) == 1 and re.fullmatch(r"[\d.,]+", min(cells)) for cells in maxima
    )
    known = word in ("participant", "参与者", "参与人")
    return 2 * count > len(found) and (known or (len(word) > 2 and worksheet))


def _refuse_unknown_number_column(sheet: Sheet) -> None:
    for column, title in enumerate(sheet.header):
        if all(re.fullmatch(r"[A-Za-z]*\d{5,}", row[column]) for row in sheet.rows):
            raise UserError(
                f"{sheet.path} has no column titled student_id or 学号. "
                f"If {title.strip()!r} holds the student numbers, give it one of those titles."
            )


def _joined(given: str, family: str) -> str:
    chinese = re.fullmatch(r"[\u3400-\u9fff]+", family + given)
    return family + given if chinese else f"{given} {family}"


def _is_remark(text: str) -> bool:
    """A total, a date or a line for a signature, below the table."""
    return bool(re.search(r"[\s:：#]|^(\W+|total|sum|[合总共]计?.*)$", text, re.IGNORECASE))


def _moodle_time(text: str) -> datetime | None:
    for spelling in MOODLE_TIMES if text else ():
        with suppress(ValueError):
            return datetime.strptime(text, spelling)
    return None
