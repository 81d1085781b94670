"""Finding each student's line in an LMS's sheet, so that no grade goes to somebody else."""

import re
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from autograder.course.errors import UserError
from autograder.gradebook.records import Row
from autograder.intake.directory import Directory, Match
from autograder.intake.people import Person
from autograder.intake.records import Student
from autograder.intake.roster import Roster
from autograder.intake.sheets import Line
from autograder.wording import _


class Pair(NamedTuple):
    row: Row
    total: float
    person: Person
    line: Line


def who(student: Student) -> str:
    return f"{student.id} ({student.name})" if student.name else student.id


def not_exported(row: Row, reason: str) -> str:
    return _("Not exported: {student}. {reason}", student=who(row.student), reason=reason)


def pair_with_sheet(rows: list[Row], roster: Roster) -> tuple[list[Pair], list[str]]:
    """Each total with its line, and what to tell the instructor of the rest."""
    pairing = Pairing(Directory(roster.people), rows)
    if not pairing.claims:
        raise UserError(
            _(
                "No student in {path} is in the results. Download this assignment's sheet, "
                "or run `grade` again with it as --roster.",
                path=roster.sheet.path,
            )
        )
    return pairing.pairs, pairing.remarks


class Pairing:
    def __init__(self, directory: Directory, rows: list[Row]) -> None:
        self._directory = directory
        self.pairs: list[Pair] = []
        self.remarks = [not_exported(row, row.reason) for row in rows if row.total is None]
        # The rows that may be each person's.
        self.claims: dict[Person, list[Row]] = defaultdict(list)
        # A class that was graded without its roster has one row for each group.
        groups = [(row, self._members(row)) for row in rows]
        self._pair_students([row for row, members in groups if not members])
        for row, members in groups:
            self._pair_members(row, members)
        self.remarks += [
            _("Left as it was: {student} has no hand-in in the results.", student=who(p.student))
            for p in directory.people
            if p not in self.claims
        ]

    def _members(self, row: Row) -> list[Person]:
        return [] if row.student.on_roster else self._directory.group_named(row.student)

    def _pair_students(self, rows: list[Row]) -> None:
        # What a student merely typed may name a row, but sends no grade anywhere.
        matches = self._directory.match([replace(row.student, claims=()) for row in rows])
        for row, match in zip(rows, matches, strict=True):
            # A row that only a roster made does not stand in the way of a hand-in.
            if match and (row.handed_in or row.total is not None):
                self.claims[match.person].append(row)
            elif match:
                self.claims.setdefault(match.person, [])
        for row, match in zip(rows, matches, strict=True):
            if row.total is None:
                continue
            if match is None or _may_be_namesake(row.student, match):
                self.remarks.append(not_exported(row, _("No one line of the sheet is theirs.")))
            elif doubt := self._directory.disagreement(row.student, match.person):
                self.remarks.append(not_exported(row, str(doubt)))
            elif len(self.claims[match.person]) > 1:
                self.remarks.append(not_exported(row, _("Another hand-in fits the same line.")))
            else:
                self._add(row, match)

    def _pair_members(self, row: Row, members: list[Person]) -> None:
        for member in members:
            if not self.claims[member]:
                self.claims[member].append(row)
                self._add(row, Match(member, "group"))

    def _add(self, row: Row, match: Match) -> None:
        if row.total is None or match.person.line is None:
            return
        self.pairs.append(Pair(row, row.total, match.person, match.person.line))
        student, listed = who(row.student), match.person.student.name
        if match.by == "group":
            remark = _(
                "Matched by group: {listed} is in {student}.", student=student, listed=listed
            )
            self.remarks.append(remark)
        elif match.by != "id":
            remark = _(
                "Matched by name alone: {student} is {listed}.", student=student, listed=listed
            )
            self.remarks.append(remark)


def _may_be_namesake(student: Student, match: Match) -> bool:
    """A namesake from another class is told apart by the student number."""
    is_numbered = not student.lms and re.search(r"\d{4}", student.id)
    return match.by != "id" and bool(match.person.number and is_numbered)
