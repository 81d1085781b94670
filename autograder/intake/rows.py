"""One download's hand-ins, turned into one submission a student."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection

from msgspec.structs import replace

from autograder.intake.directory import Directory, Match, accounts_of, bears_name
from autograder.intake.groups import Offers
from autograder.intake.ids import id_key
from autograder.intake.names import DATE, NUMBER
from autograder.intake.people import Person
from autograder.intake.records import Stray, Student, Submission
from autograder.wording import Message, message

# A number that more hand-ins than this carry is the course's, or the lecturer's.
MAX_CLAIMANTS = 3
MAX_NAMED = 5


class Rows:
    """Turns one download's hand-ins into one submission a student."""

    def __init__(self, directory: Directory, submissions: list[Submission]) -> None:
        self._directory = directory
        self._offers = Offers()
        self._own: dict[Person, list[Submission]] = defaultdict(list)
        # Those with a person's id and a reason to doubt it, and those that fit nobody.
        self._disputed: list[tuple[Submission, Person]] = []
        self._unmatched: list[Submission] = []
        # For each person, a hand-in with their name that was not given to them.
        self._maybe: dict[Person, str] = {}
        self._claimants = Counter(claim for each in submissions for claim in each.student.claims)
        self._shared: list[tuple[Submission, list[Person]]] = []
        individuals = [each for each in submissions if not self._share(each)]
        matches = directory.match([submission.student for submission in individuals])
        for submission, match in zip(individuals, matches, strict=True):
            self._place(submission, match)
        self.unused = [
            Stray(shared.source, message("Each member of its group has a hand-in of their own."))
            for shared, members in self._shared
            if all(member in self._own for member in members)
        ]

    def _share(self, submission: Submission) -> bool:
        """Offer a hand-in that is named for a group, and is nobody's own, to the members."""
        student = submission.student
        partners = [] if student.lms else self._partners(submission)
        if not (members := partners or self._directory.group_named(student)):
            return False
        if partners:
            submission.notes.append(_shared_by(submission, partners))
            namesakes = self._directory.named(student.name)
            if namesakes and namesakes.isdisjoint(partners):
                submission.identity_holds.append(_wrong_number(student.name, partners[0]))
        self._offers.add_named(submission, members)
        self._shared.append((submission, members))
        return True

    def _partners(self, submission: Submission) -> list[Person]:
        people = list(
            dict.fromkeys(filter(None, map(self._directory.with_id, submission.partners)))
        )
        return people if len(people) > 1 else []

    def _place(self, submission: Submission, match: Match | None) -> None:
        student, directory = submission.student, self._directory
        doubt = None
        if match is None:
            self._unmatched.append(submission)
        elif doubt := directory.disagreement(student, match.person):
            self._disputed.append((submission, match.person))
            submission.identity_holds.append(doubt)
        else:
            self._give(submission, match)
        is_off_roster = match is None or not match.person.student.on_roster
        if is_off_roster:
            submission.notes += self._off_roster_notes(submission)
        if is_off_roster or doubt:
            namesakes = directory.named(student.name or student.id)
            self._maybe |= dict.fromkeys(namesakes, submission.source)

    def _off_roster_notes(self, submission: Submission) -> list[Message]:
        if self._directory.has_roster:
            return [message("Not on the roster, or not told apart from a namesake on it.")]
        if submission.student.lms or not _has_two_student_numbers(submission.source):
            return []
        return [
            message(
                "{source} has more than one student number in its name. If it is a group's, "
                "give --roster, and each member gets the grade.",
                source=submission.source,
            )
        ]

    def _give(self, submission: Submission, match: Match) -> None:
        student, person = submission.student, match.person
        partners = self._partners(submission)
        if person in partners:
            submission.notes.append(_shared_by(submission, partners))
            self._offers.add_named(submission, partners)
        elif other := self._other_claimed(student, person):
            submission.identity_holds.append(_wrong_number(person.student.name, other))
        if person.student.group:
            self._offers.add_members_own(submission, person)
        submission.notes += _notes_on(submission, match)
        submission.time, submission.due = submission.time or person.time, person.due
        self._own[person].append(submission)

    def _other_claimed(self, student: Student, person: Person) -> Person | None:
        """Somebody outside their group whose number the student typed, in place of their own."""
        claims = [claim for claim in student.claims if self._may_be_a_student_number(claim)]
        claimed = [
            found for found in map(self._directory.with_id, claims) if found and found.number
        ]
        if person in claimed:
            return None
        return next(
            (other for other in claimed if other not in self._directory.group_of(person)), None
        )

    def _may_be_a_student_number(self, claim: str) -> bool:
        """A chapter's number, a year or the course's code may equal an id by chance."""
        is_year = len(claim) == 4 and DATE.fullmatch(claim)
        return len(claim) >= 4 and not is_year and self._claimants[claim] <= MAX_CLAIMANTS

    def finish(self) -> list[Submission]:
        """Every submission under its final id, and one for each listed student who has none."""
        rows: dict[Person, Submission] = {}
        spare = []
        for person, submissions in self._own.items():
            first, *others = sorted(submissions, key=lambda submission: submission.source)
            self._directory.learn(person, first.student)
            for other in others:
                other.student = replace(other.student, id=person.student.id)
            first.student, rows[person] = person.student, first
            _hold_shared_id([first, *others])
            spare += others
        for member in self._directory.people:
            if member not in rows and (copy := self._offers.copy_for(member)):
                rows[member], member.student = copy, copy.student
        for submission, person in self._disputed:
            if rows.setdefault(person, submission) is submission:
                submission.student = person.student
            else:
                submission.student = replace(submission.student, id=person.student.id)
                spare.append(submission)
        absent = [p for p in self._directory.people if p.line and p not in rows]
        everyone = [*rows.values(), *map(self._not_handed_in, absent)]
        return everyone + self._under_free_ids(spare, list(rows.values()))

    def _not_handed_in(self, person: Person) -> Submission:
        submission = Submission(person.student, time=person.time, due=person.due, missing=True)
        if source := self._maybe.get(person):
            submission.notes.append(message("{source} may be theirs.", source=source))
        return submission

    def _under_free_ids(
        self, spare: list[Submission], placed: list[Submission]
    ) -> list[Submission]:
        """The hand-ins that are nobody's row yet. Of two with one id, neither is guessed right."""
        taken = {id_key(person.student.id): person.student for person in self._directory.people}
        holders = {id_key(submission.student.id): [submission] for submission in placed}
        new = {}
        for key, alike in _by_id(self._unmatched, taken).items():
            _hold_shared_id(holders.get(key, []) + alike)
            if key not in taken:
                new[key] = alike.pop(0)
            elif key not in holders:
                alike[0].identity_holds.append(_id_is_taken(alike[0], taken[key]))
            spare += alike
        used = {*taken, *new}
        for submission in spare:
            copies = (f"{submission.student.id}~{number}" for number in itertools.count(2))
            free = next(copy for copy in copies if id_key(copy) not in used)
            used.add(id_key(free))
            submission.student = replace(submission.student, id=free, aliases=())
        return [*spare, *new.values()]


def _by_id(unmatched: list[Submission], taken: Collection[str]) -> dict[str, list[Submission]]:
    """An LMS's number that is somebody's id by chance gets the LMS's name before it."""
    by_id = defaultdict(list)
    for submission in sorted(unmatched, key=lambda submission: submission.source):
        student = submission.student
        if id_key(student.id) in taken and (accounts := accounts_of(student)):
            submission.student = replace(student, id=f"{min(accounts)}-{student.id}")
        by_id[id_key(submission.student.id)].append(submission)
    return by_id


def _notes_on(submission: Submission, match: Match) -> list[Message]:
    """What had to be assumed in giving a hand-in to a person."""
    student, source, notes = submission.student, submission.source, list(match.person.notes)
    if match.by == "claim":
        notes.append(
            message(
                "{source} was matched to the roster by the number that it carries.", source=source
            )
        )
    elif match.by == "name" and student.name and not student.lms:
        notes.append(message("{source} was matched to the roster by name.", source=source))
    elif accounts_of(student) and match.by == "id" and not bears_name(student, match.person):
        notes.append(
            message(
                "It came under the name {name}. If that is a group, give a roster with a column "
                "titled group, and each member gets the grade.",
                name=student.name,
            )
        )
    return notes


def _has_two_student_numbers(name: str) -> bool:
    numbers = {number for number in NUMBER.findall(name) if not DATE.fullmatch(number)}
    return any(count > 1 for count in Counter(map(len, numbers)).values())


def _shared_by(submission: Submission, partners: list[Person]) -> Message:
    return message(
        "{source} names {students}. It counts for each who has no hand-in of their own.",
        source=submission.source,
        students=", ".join(partner.student.id for partner in partners),
    )


def _wrong_number(name: str, other: Person) -> Message:
    return message(
        "The hand-in comes from {name}, but carries the number {id}, which on the roster is "
        "{listed}'s. See whose work it is.",
        name=name,
        id=other.student.id,
        listed=other.student.name or other.student.id,
    )


def _id_is_taken(submission: Submission, holder: Student) -> Message:
    return message(
        "{source} has the id {id}, which in this class is {name}'s. Rename it.",
        source=submission.source,
        id=submission.student.id,
        name=holder.name or holder.id,
    )


def _hold_shared_id(submissions: list[Submission]) -> None:
    if len(submissions) > 1:
        reason = message(
            "These hand-ins share the id {id}: {sources}. Rename or remove all but one.",
            id=submissions[0].student.id,
            sources=", ".join(submission.source for submission in submissions[:MAX_NAMED]),
        )
        for submission in submissions:
            submission.identity_holds.append(reason)
