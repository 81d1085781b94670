"""The columns that any class list may have, and the person on one line of it."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from autograder.intake.ids import fold
from autograder.intake.records import LmsIdentity, Student
from autograder.intake.sheets import Line, Sheet
from autograder.wording import Message

# Each list is in order of preference.
NUMBER_TITLES = (
    *("student_id", "学号", "student number", "student no", "student id number", "SIS User ID"),
    *("ID number", "SID", "matriculation number", "matric no", "registration number", "roll no"),
    *("roll number", "學號", "学生学号", "学号/工号", "学工号", "学籍号", "学生编号", "学生ID"),
    "OrgDefinedId",
)
LOGIN_TITLES = (
    *("SIS Login ID", "username", "login", "login id", "NetID", "user id", "GitHub username"),
    *("GitHub", "用户名", "账号"),
)
EMAIL_TITLES = (
    *("email", "email address", "邮箱", "电子邮件", "电子邮件地址", "电子邮箱"),
    "Email地址",
)
NAME_TITLES = ("name", "姓名", "full name", "student name", "student", "学生姓名", "全名", "学生")
GIVEN_TITLES = ("first name", "given name", "forename", "名", "名字")
FAMILY_TITLES = ("last name", "family name", "surname", "姓", "姓氏")
SECTION_TITLES = ("section", "sections", "lab section", "班级", "教学班", "行政班")
GROUP_TITLES = (
    *("group", "group name", "team", "team name", "小组", "组别", "组号", "分组", "组"),
    *("Gruppe", "Groupe", "Grupo", "Gruppo", "Groep"),
)
# Those by which a header is known. An error message quotes the first three.
TITLES = (
    *(NUMBER_TITLES[0], NAME_TITLES[0], *NUMBER_TITLES[1:], *NAME_TITLES[1:], "ID", "Identifier"),
    *(*LOGIN_TITLES, *EMAIL_TITLES, *GIVEN_TITLES, *FAMILY_TITLES),
)
NO_GROUP = {"", "na", "no", "none", "nogroup", "individual", "solo", "tbd", "无", "未分组"}


@dataclass(eq=False)
class Person:
    """Somebody whom a hand-in may belong to: from a roster, from an earlier run, or both."""

    student: Student
    number: str = ""  # the student number, if it is known
    # The number that each LMS has given them, by system.
    accounts: dict[str, str] = field(default_factory=dict)
    line: Line | None = None  # on this run's roster
    # What an LMS's sheet says of their hand-in.
    time: datetime | None = None
    due: datetime | None = None
    notes: list[Message] = field(default_factory=list)


class Columns:
    """Where a sheet keeps each thing. An LMS may correct these before people are read."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.number = sheet.column(*NUMBER_TITLES)
        self.name = sheet.column(*NAME_TITLES)
        self.given = sheet.column(*GIVEN_TITLES)
        self.family = sheet.column(*FAMILY_TITLES)
        self.logins = list(sheet.columns(*LOGIN_TITLES))
        self.email = sheet.column(*EMAIL_TITLES)
        self.section = sheet.column(*SECTION_TITLES)
        self.group = sheet.column(*GROUP_TITLES)

    def person(self, line: Line, account: LmsIdentity | None = None) -> Person:
        """Who is on a line. Their id is blank if nothing there identifies anybody."""
        name = " ".join((line[self.name] or _joined(line[self.given], line[self.family])).split())
        number, email = self._id(line, self.number), line[self.email]
        logins = [self._id(line, column) for column in self.logins]
        own_id = account.id if account else ""
        student_id = next(filter(None, [number, own_id, *logins, email]), name)
        others = dict.fromkeys([*logins, email, email.partition("@")[0]])
        student = Student(
            student_id,
            name,
            aliases=tuple(alias for alias in others if alias not in ("", student_id)),
            section=line[self.section],
            group="" if fold(line[self.group]) in NO_GROUP else line[self.group],
            lms=account,
            on_roster=True,
        )
        return Person(student, number, {account.system: account.id} if account else {}, line)

    def _id(self, line: Line, column: int | None) -> str:
        text = "" if column is None else self.sheet.identifier(line, column)
        # Brightspace keeps an id text by a # before it. Excel's errors, such as #N/A, are no ids.
        return text[1:] if re.fullmatch(r"#[\w.@-]+", text) else text


def _joined(given: str, family: str) -> str:
    chinese = re.fullmatch(r"[\u3400-\u9fff]+", family + given)
    return family + given if chinese else f"{given} {family}"
