"""Whose each hand-in is, in the light of the roster and of the students of earlier runs."""

import dataclasses
import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from autograder.intake.directory import Directory, Match, accounts_of
from autograder.intake.groups import as_member
from autograder.intake.ids import id_key
from autograder.intake.people import Person
from autograder.intake.records import Intake, Stray, Student, Submission
from autograder.intake.roster import Roster
from autograder.intake.rows import Rows
from autograder.wording import Message

# Ends the id of a row that was made up for a second hand-in with one id.
SPARE_ROW = re.compile(r"~\d+$")


class Enrolment:
    """The people of the class: the roster's, joined with those whom earlier runs have met."""

    def __init__(self, roster: Roster | None, known: Sequence[Student]) -> None:
        people = roster.people if roster else []
        listed = [dataclasses.replace(person, accounts=dict(person.accounts)) for person in people]
        self._spare = [student for student in known if SPARE_ROW.search(student.id)]
        self._successors: dict[str, list[Person]] = {}
        self._known_holds: dict[str, list[Message]] = {}
        self.directory = Directory(listed)
        if known:
            real = [student for student in known if not SPARE_ROW.search(student.id)]
            self.directory = Directory(listed + self._join(real))

    def _join(self, known: list[Student]) -> list[Person]:
        """Find the known students on this run's roster. Returns those who are not on it."""
        individuals = []
        for student in known:
            if not student.on_roster and (members := self.directory.group_named(student)):
                self._successors[student.id] = members
                for member in members:
                    member.student = as_member(member, student)
            else:
                individuals.append(student)
        taken = {id_key(person.student.id) for person in self.directory.people}
        others = []
        for student, match in zip(individuals, self.directory.match(individuals), strict=True):
            if match is None or _is_namesake(student, match):
                others.append(person := _as_person(student, taken))
            elif doubt := self.directory.disagreement(student, person := match.person):
                self._known_holds[student.id] = [doubt]
            else:
                self.directory.learn(person, student)
            self._successors[student.id] = [person]
        return others

    def enrol(self, submissions: list[Submission], strays: list[Stray]) -> Intake:
        rows = Rows(self.directory, submissions)
        everyone = sorted(rows.finish(), key=lambda submission: submission.student.id)
        known = {old: [p.student for p in people] for old, people in self._successors.items()}
        known |= self._spare_rows_now([row.student for row in everyone if not row.missing])
        strays = sorted([*strays, *rows.unused], key=lambda stray: stray.path)
        return Intake(everyone, strays, known, self._known_holds)

    def _spare_rows_now(self, students: list[Student]) -> dict[str, list[Student]]:
        """Once a clash of ids is mended, its made-up row goes to the student of that name or id."""
        by_id = {id_key(student.id): student for student in students}
        names = Counter(student.name for student in students)
        by_name = {each.name: each for each in students if each.name and names[each.name] == 1}
        return {
            spare.id: [
                by_id.get(id_key(spare.id))
                or by_name.get(spare.name)
                or by_id.get(id_key(SPARE_ROW.sub("", spare.id)), spare)
            ]
            for spare in self._spare
        }


def _number_of(student: Student) -> str:
    """A known student's id, unless it is only their name or an LMS's number."""
    return "" if student.id in (student.name, *accounts_of(student).values()) else student.id


def _is_namesake(student: Student, match: Match) -> bool:
    """Two rosters that give one name two numbers list two people."""
    return (
        student.on_roster and match.by != "id" and bool(_number_of(student) and match.person.number)
    )


def _as_person(student: Student, taken: set[str]) -> Person:
    """A known student whom this run's roster does not list, under an id that it does not use."""
    number = _number_of(student)
    if id_key(student.id) in taken:
        system = student.lms.system if student.lms else "earlier"
        student = replace(student, id=f"{system}-{student.id}")
    return Person(student, number, accounts_of(student))
