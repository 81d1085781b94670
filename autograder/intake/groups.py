"""Giving a group's hand-in to each member who has none of their own."""

import dataclasses
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from autograder.intake.directory import accounts_of
from autograder.intake.names import is_code
from autograder.intake.people import Person
from autograder.intake.records import LmsIdentity, Student, Submission
from autograder.wording import message


class Offer(NamedTuple):
    """A hand-in that may count for a member."""

    submission: Submission
    # It bears the group's name, or the member's number. Otherwise it is just a groupmate's.
    is_named: bool


class Offers:
    def __init__(self) -> None:
        self._by_member: dict[Person, list[Offer]] = defaultdict(list)

    def add(self, submission: Submission, members: list[Person], *, is_named: bool) -> None:
        for member in members:
            self._by_member[member].append(Offer(submission, is_named))

    def members(self) -> list[Person]:
        return list(self._by_member)

    def copy_for(self, member: Person) -> Submission:
        """The member's row. It is held if the group has several hand-ins that differ."""
        offers = self._by_member[member]
        best = max(_rank(offer, member) for offer in offers)
        shared, *rivals = (offer.submission for offer in offers if _rank(offer, member) == best)
        copy = dataclasses.replace(
            shared,
            student=as_member(member, shared.student),
            time=shared.time or member.time,
            due=member.due,
            from_group=True,
            holds=list(shared.holds),
            identity_holds=list(shared.identity_holds),
            notes=[*shared.notes, *member.notes],
        )
        code = _code(shared) if rivals else set()
        if rival := next((other for other in rivals if _code(other) != code), None):
            copy.identity_holds.append(
                message(
                    "They handed in nothing alone, and their group has hand-ins that differ: "
                    "{first} and {second}. Copy the one that counts, and name it with their id.",
                    first=shared.source,
                    second=rival.source,
                )
            )
        elif not best.is_named:
            copy.notes.append(
                message(
                    "They handed in nothing alone, so {source} counts for them: it is from their "
                    "group, {group}.",
                    source=shared.source,
                    group=member.student.group,
                )
            )
        return copy


class Rank(NamedTuple):
    """Which offers come first. An earlier field outweighs the later."""

    is_named: bool
    # Each section may have a "Group 1" of its own.
    from_same_section: bool
    can_be_graded: bool


def _rank(offer: Offer, member: Person) -> Rank:
    shared = offer.submission
    same_section = not offer.is_named and shared.student.section == member.student.section
    return Rank(offer.is_named, same_section, not shared.is_held)


def as_member(member: Person, group: Student) -> Student:
    """The member, with the name under which the LMS takes back the group's feedback."""
    if not accounts_of(group) or group.lms is None:
        return member.student
    system = group.lms.system
    identity = LmsIdentity(system, member.accounts.get(system, ""), group.lms.label)
    return replace(member.student, lms=identity)


def _code(submission: Submission) -> set[bytes]:
    paths = submission.folder.rglob("*") if submission.folder else ()
    return {path.read_bytes() for path in paths if is_code(path.name) and path.is_file()}
