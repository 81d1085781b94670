"""Looking a student up in a class: by an LMS's number, an id, a name or a group."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from autograder.intake.ids import IdIndex, fold, id_key, name_words, other_readings, spellings
from autograder.intake.lms import SYSTEMS
from autograder.intake.people import Person
from autograder.intake.records import Student
from autograder.wording import Message, message

GROUP_WORD = re.compile(r"^(group|team|第)|小?组$")
# What Moodle calls everybody while their names are hidden from the marker.
ANONYMOUS = re.compile(r"(participant|参与[者人])\d*")

Evidence = Literal["id", "name", "claim", "group"]


class Match(NamedTuple):
    person: Person
    by: Evidence


def accounts_of(student: Student) -> dict[str, str]:
    """The number that an LMS has given the student, by system. An anonymous id is none."""
    lms = student.lms
    if lms and SYSTEMS[lms.system].numbers_its_users and lms.id.isdigit():
        return {lms.system: lms.id}
    return {}


def _group_key(name: str) -> str:
    """What "Group 3", "group3" and "3" share."""
    return GROUP_WORD.sub("", fold(name)) or fold(name)


class Directory:
    """Only those whom a roster has listed are found by a name, an alias or a claim.

    Of anybody else nothing is known but an earlier hand-in, and a namesake must not replace it.
    """

    def __init__(self, people: list[Person]) -> None:
        self.people = people
        self._listed = [person for person in people if person.student.on_roster]
        self._unlisted = {id_key(p.student.id): p for p in people if not p.student.on_roster}
        self._ids = IdIndex((person.student.id, person) for person in self._listed)
        self._aliases = IdIndex((alias, p) for p in self._listed for alias in p.student.aliases)
        self._accounts = {account: p for p in people for account in p.accounts.items()}
        self._names: dict[str, set[Person]] = defaultdict(set)
        self._groups: dict[str, list[Person]] = defaultdict(list)
        self._named: dict[str, set[Person]] = {}
        for person in self._listed:
            for spelling in spellings(person.student.name):
                self._names[spelling].add(person)
            if person.student.group:
                self._groups[fold(person.student.group)].append(person)
        keys = Counter(map(_group_key, self._groups))
        self._group_titles = {_group_key(g): g for g in self._groups if keys[_group_key(g)] == 1}

    @property
    def has_roster(self) -> bool:
        return bool(self._listed)

    def roster_ids(self) -> Iterator[str]:
        for person in self._listed:
            yield person.student.id
            yield from person.student.aliases

    def has(self, text: str) -> bool:
        """Whether this is the id or the name of somebody on the roster."""
        return bool(self.with_id(text) or self.named(text))

    def with_id(self, student_id: str) -> Person | None:
        return self._ids.find(student_id) or self._aliases.find(student_id)

    def named(self, name: str) -> set[Person]:
        """Those who write their name this way or, failing that, in another order."""
        if not self._names or not name:
            return set()
        if name not in self._named:
            found = set().union(*(self._names.get(spelling, ()) for spelling in spellings(name)))
            # Canvas's own names have no spaces, so their order is unknown.
            is_ordered = len(found) > 1 and " " in name
            written = {p for p in found if is_ordered and fold(p.student.name) == fold(name)}
            self._named[name] = written or found
        return self._named[name]

    def group_of(self, person: Person) -> list[Person]:
        return self._groups.get(fold(person.student.group), [])

    def group_named(self, student: Student) -> list[Person]:
        """The members, if a hand-in bears a group's name where a student's would be."""
        if not self._groups or self.named(student.name):
            return []
        if not student.lms and self.with_id(student.id):
            return []
        name = student.name if student.lms else student.id
        title = (
            fold(name) if fold(name) in self._groups else self._group_titles.get(_group_key(name))
        )
        return self._groups[title] if title else []

    def match(self, students: Sequence[Student]) -> list[Match | None]:
        """Who each student is: by id, else by a name or a claim that only one of them has."""
        matches = [Match(p, "id") if (p := self._by_id(student)) else None for student in students]
        self._guess(students, matches, "name", self._by_name)
        self._guess(students, matches, "claim", self._by_claim)
        return matches

    def _guess(
        self,
        students: Sequence[Student],
        matches: list[Match | None],
        by: Evidence,
        candidates: Callable[[Student], set[Person]],
    ) -> None:
        taken = {match.person for match in matches if match}
        guesses = {}
        for index, student in enumerate(students):
            found = set() if matches[index] else candidates(student)
            if len(possible := [p for p in found if not _has_other_account(student, p)]) == 1:
                guesses[index] = possible[0]
        wanted = Counter(guesses.values())
        for index, person in guesses.items():
            if person not in taken and wanted[person] == 1:
                matches[index] = Match(person, by)

    def _by_id(self, student: Student) -> Person | None:
        for account in accounts_of(student).items():
            person = self._accounts.get(account)
            if person and (person.student.on_roster or not _may_be_group(student, person)):
                return person
        for student_id in (student.id, *student.aliases):
            person = self.with_id(student_id) or self._with_shown_number(student_id)
            if person is None or _has_other_account(student, person):
                continue
            if not _is_chance(student_id, student, person) or person in self.named(student.name):
                return person
        return self._unlisted_with_id(student)

    def _unlisted_with_id(self, student: Student) -> Person | None:
        earlier = self._unlisted.get(id_key(student.id))
        if earlier is None or _has_other_account(student, earlier):
            return None
        if not earlier.student.name:
            return None if self.named(student.name) else earlier
        return earlier if _names_overlap(student.name, earlier.student.name) else None

    def _with_shown_number(self, number: str) -> Person | None:
        shown = (key for key, lms in SYSTEMS.items() if lms.shows_its_numbers)
        person = next(filter(None, (self._accounts.get((key, number)) for key in shown)), None)
        return person if person and person.student.on_roster else None

    def _by_name(self, student: Student) -> set[Person]:
        # Moodle may put the student's group before their name.
        found = self.named(student.name or student.id) or self.named(student.name.partition("-")[2])
        if not found and self._names:
            found = set().union(*map(self.named, other_readings(student.name or student.id)))
        # A number in the names of their files tells namesakes apart.
        return found & self.claimed(student) or found

    def _by_claim(self, student: Student) -> set[Person]:
        found, namesakes = self.claimed(student), self.named(student.name)
        return found if not namesakes or found <= namesakes else set()

    def claimed(self, student: Student) -> set[Person]:
        """Those whose ids the student typed."""
        return set(filter(None, map(self.with_id, student.claims)))

    def disagreement(self, student: Student, person: Person) -> Message | None:
        """Why the student may not be the person whose id they carry."""
        namesakes, listed = self.named(student.name), person.student
        if person in namesakes or not listed.on_roster:
            return None
        if namesakes:
            return message(
                "The hand-in gives the name {name}, but on the roster {id} is {listed}. "
                "Correct the hand-in's name.",
                name=student.name,
                id=student.id,
                listed=listed.name,
            )
        if _may_be_group(student, person):
            return message(
                "The hand-in has the number of {listed}, but the name {name}. If that is a group, "
                "give a roster with a column titled group.",
                name=student.name,
                listed=listed.name,
            )
        return None

    def learn(self, person: Person, found: Student) -> None:
        """Add what a hand-in or an earlier run says of a person. The roster outranks it."""
        own = person.student
        # A hand-in may keep the zeros that a spreadsheet dropped.
        is_padded = found.id.isdigit() and found.id == own.id.zfill(len(found.id))
        student_id = found.id if is_padded else own.id
        # A mistyped number must not become an alias: it may yet turn out to be somebody's.
        is_mistyped = person.number and found.id.isdigit() and not accounts_of(found)
        others = dict.fromkeys((*([] if is_mistyped else [found.id]), *found.aliases, *own.aliases))
        aliases = [
            alias
            for alias in others
            if alias != student_id
            and (alias in own.aliases or self.with_id(alias) in (None, person))
        ]
        person.accounts |= accounts_of(found)
        person.student = replace(
            own,
            id=student_id,
            name=own.name or found.name,
            aliases=tuple(aliases),
            section=own.section or found.section,
            lms=found.lms or own.lms,
            claims=found.claims,
        )


def bears_name(student: Student, person: Person) -> bool:
    """Whether the name that an LMS gave a hand-in is the person's, or hides who they are."""
    given = "".join(name_words(student.name))
    listed = person.student.name
    # Excel saves a question mark for each letter that its encoding lacks.
    if not given or not listed or "?" in listed or ANONYMOUS.fullmatch(given):
        return True
    return any(spelling in given for spelling in spellings(listed))


def _may_be_group(student: Student, person: Person) -> bool:
    """Whether the hand-in's number may be a group's, and the person's only by chance."""
    numbers_groups = student.lms is not None and SYSTEMS[student.lms.system].numbers_its_groups
    return numbers_groups and not bears_name(student, person)


def _has_other_account(student: Student, person: Person) -> bool:
    """Whether one LMS knows them by two numbers, and so as two people."""
    accounts = accounts_of(student).items()
    return any(person.accounts.get(system, number) != number for system, number in accounts)


def _is_chance(student_id: str, student: Student, person: Person) -> bool:
    """An LMS's own number may equal somebody's student number, which proves nothing."""
    if student_id in accounts_of(student).values():
        return True
    return student_id != person.number and any(
        number == student_id and (bool(student.name) or not SYSTEMS[system].shows_its_numbers)
        for system, number in person.accounts.items()
    )


def _names_overlap(first: str, second: str) -> bool:
    """Whether two hand-ins with one id may be one student's. A blank name may be anybody's."""
    if not fold(first) or not fold(second):
        return True
    return any(
        one in other or other in one for one in spellings(first) for other in spellings(second)
    )
