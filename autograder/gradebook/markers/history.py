"""Who said what about each subject, and which of those statements still stand."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from autograder.gradebook.markers.records import Action, Decision, Given, Item, Mark, Value

V = TypeVar("V", bound=Value, covariant=True)


class Subject(NamedTuple):
    """What a statement is about: a student's question or topic, or a question's item."""

    owner: str
    part: str


@dataclass(frozen=True)
class Statement(Generic[V]):
    action: Action
    value: V
    replaces: tuple[str, ...]

    @property
    def id(self) -> str:
        return self.action.id

    @property
    def marker(self) -> str:
        return self.action.marker


class Statements(Generic[V]):
    """All the statements of one kind."""

    def __init__(self, undone: set[str]) -> None:
        self._undone = undone
        self._about: dict[Subject, list[Statement[V]]] = defaultdict(list)

    def add(self, subject: Subject, statement: Statement[V]) -> None:
        self._about[subject].append(statement)
        self._about[subject].sort(key=lambda each: (each.action.time, each.id))

    def subjects(self) -> list[Subject]:
        return list(self._about)

    def all(self, subject: Subject) -> list[Statement[V]]:
        return self._about.get(subject, [])

    def made(self, subject: Subject) -> list[Statement[V]]:
        """Those that were not undone, oldest first."""
        return [each for each in self.all(subject) if each.id not in self._undone]

    def standing(self, subject: Subject) -> list[Statement[V]]:
        """Those that nothing has replaced, oldest first."""
        made = self.made(subject)
        replaced = {earlier for each in made for earlier in each.replaces}
        return [each for each in made if each.id not in replaced]


class Identities:
    """Whom an entry is for. A roster can rename a row, split a group's, and reuse an id."""

    def __init__(
        self, students: Mapping[str, Sequence[str]], former: Mapping[str, Mapping[str, datetime]]
    ) -> None:
        """For each student: their other ids, and when they lost each earlier one."""
        self.present = set(students)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._losses: dict[str, dict[datetime, list[str]]] = defaultdict(dict)
        for student, aliases in students.items():
            for alias in aliases:
                self._aliases[alias].add(student)
            for old_id, lost in former.get(student, {}).items():
                self._losses[old_id].setdefault(lost, []).append(student)

    def holders(self, student_id: str, time: datetime) -> list[str]:
        """Those who had the id at that time. If nobody did, it stands for itself."""
        losses = self._losses.get(student_id, {})
        if later := [lost for lost in losses if lost > time]:
            return losses[min(later)]
        if student_id in self.present:
            return [student_id]
        if losses:
            return losses[max(losses)]
        known = self._aliases.get(student_id, set())
        return list(known) if len(known) == 1 else [student_id]


class History:
    """Actions may be added in any order and more than once, with the same result."""

    def __init__(self, identities: Identities) -> None:
        self.identities = identities
        self.actions: dict[str, Action] = {}
        self.undone: set[str] = set()
        self.latest_times: dict[str, datetime] = {}
        self.marks = Statements[Mark](self.undone)
        self.items = Statements[Item](self.undone)
        self.given = Statements[Given](self.undone)
        self.decisions = Statements[Decision](self.undone)

    def add(self, actions: Iterable[Action]) -> None:
        for action in actions:
            if action.id not in self.actions:
                self.actions[action.id] = action
                self._index(action)

    def students_of(self, action: Action) -> list[str]:
        """Those whom the action marks or decides on, by their present ids."""
        values = (change.value for change in action.changes)
        named = [value.student for value in values if isinstance(value, Mark | Decision)]
        return [each for name in named for each in self.identities.holders(name, action.time)]

    def _index(self, action: Action) -> None:
        latest = self.latest_times.get(action.marker, action.time)
        self.latest_times[action.marker] = max(latest, action.time)
        if action.undoes:
            self.undone.add(action.undoes)
        for change in action.changes:
            value, replaces = change.value, change.replaces
            if isinstance(value, Item):
                self.items.add(
                    Subject(value.question, value.id), Statement(action, value, replaces)
                )
            elif isinstance(value, Given):
                self.given.add(
                    Subject(value.question, value.id), Statement(action, value, replaces)
                )
            else:
                self._index_for_students(action, value, replaces)

    def _index_for_students(
        self, action: Action, value: Mark | Decision, replaces: tuple[str, ...]
    ) -> None:
        for student in self.identities.holders(value.student, action.time):
            if isinstance(value, Mark):
                self.marks.add(Subject(student, value.question), Statement(action, value, replaces))
            else:
                self.decisions.add(
                    Subject(student, value.topic), Statement(action, value, replaces)
                )
