"""Giving a group's hand-in to each member who has none of their own."""

import dataclasses
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from autograder.intake.directory import accounts_of
from autograder.intake.ids import fold
from autograder.intake.names import is_code
from autograder.intake.people import Person
from autograder.intake.records import LmsIdentity, Student, Submission
from autograder.wording import message


class Offers:
    """The hand-ins that may count for somebody other than who handed them in."""

    def __init__(self) -> None:
        # Those that bear a group's name, or several students' numbers.
        self._named: dict[Person, list[Submission]] = defaultdict(list)
        # Members' own hand-ins, by group.
        self._own: dict[str, list[Submission]] = defaultdict(list)
        self._code: dict[Path | None, set[int]] = {}

    def add_named(self, submission: Submission, members: list[Person]) -> None:
        for member in members:
            self._named[member].append(submission)

    def add_members_own(self, submission: Submission, member: Person) -> None:
        self._own[fold(member.student.group)].append(submission)

    def copy_for(self, member: Person) -> Submission | None:
        """The row of a member who handed in nothing. It is held if the offers differ."""
        offers = self._named.get(member) or self._from_groupmates(member)
        if not offers:
            return None
        shared, *rivals = [offer for offer in offers if not offer.is_held] or offers
        copy = dataclasses.replace(
            shared,
            student=as_member(member, shared.student),
            time=shared.time or member.time,
            due=member.due,
            from_group=True,
            holds=list(shared.holds),
            identity_holds=list(shared.identity_holds),
            notes=list(dict.fromkeys([*shared.notes, *member.notes])),
        )
        if rival := next((r for r in rivals if self._code_of(r) != self._code_of(shared)), None):
            copy.identity_holds.append(
                message(
                    "They handed in nothing alone, and their group has hand-ins that differ: "
                    "{first} and {second}. Copy the one that counts, and name it with their id.",
                    first=shared.source,
                    second=rival.source,
                )
            )
        elif member not in self._named:
            copy.notes.append(
                message(
                    "They handed in nothing alone, so {source} counts for them: it is from their "
                    "group, {group}.",
                    source=shared.source,
                    group=member.student.group,
                )
            )
        return copy

    def _from_groupmates(self, member: Person) -> list[Submission]:
        offers = self._own.get(fold(member.student.group), [])
        # Each section may have a "Group 1" of its own.
        return [each for each in offers if each.student.section == member.student.section] or offers

    def _code_of(self, submission: Submission) -> set[int]:
        """A hash of each file of code."""
        folder = submission.folder
        if folder not in self._code:
            files = (path for path in folder.rglob("*") if path.is_file()) if folder else ()
            self._code[folder] = {hash(file.read_bytes()) for file in files if is_code(file.name)}
        return self._code[folder]


def as_member(member: Person, group: Student) -> Student:
    """The member, with the name under which the LMS takes back the group's feedback."""
    if not accounts_of(group) or group.lms is None:
        return member.student
    system = group.lms.system
    identity = LmsIdentity(system, member.accounts.get(system, ""), group.lms.label)
    return replace(member.student, lms=identity)
