"""Who said what about each subject, and which of those statements still stand."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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

    def made(self, subject: Subject) -> list[Statement[V]]:
        """Those that were not undone, oldest first."""
        return [each for each in self._about.get(subject, ()) if each.id not in self._undone]

    def standing(self, subject: Subject) -> list[Statement[V]]:
        """Those that nothing has replaced, oldest first."""
        made = self.made(subject)
        replaced = {earlier for each in made for earlier in each.replaces}
        return [each for each in made if each.id not in replaced]


class History:
    """Actions may be added in any order and more than once, with the same result."""

    def __init__(self, students: Mapping[str, Sequence[str]]) -> None:
        """`students` gives each student's other ids, under which entries may have been made."""
        self.actions: dict[str, Action] = {}
        self.undone: set[str] = set()
        self.marks = Statements[Mark](self.undone)
        self.items = Statements[Item](self.undone)
        self.given = Statements[Given](self.undone)
        self.decisions = Statements[Decision](self.undone)
        uses = Counter(alias for aliases in students.values() for alias in set(aliases))
        self._student_ids = {
            alias: student
            for student, aliases in students.items()
            for alias in aliases
            if uses[alias] == 1 and alias not in students
        }

    def student_id(self, known_as: str) -> str:
        return self._student_ids.get(known_as, known_as)

    def add(self, actions: Iterable[Action]) -> None:
        for action in actions:
            if action.id not in self.actions:
                self.actions[action.id] = action
                self._index(action)

    def _index(self, action: Action) -> None:
        if action.undoes:
            self.undone.add(action.undoes)
        for change in action.changes:
            value, subject = change.value, self.subject(change.value)
            if isinstance(value, Mark):
                self.marks.add(subject, Statement(action, value, change.replaces))
            elif isinstance(value, Decision):
                self.decisions.add(subject, Statement(action, value, change.replaces))
            elif isinstance(value, Item):
                self.items.add(subject, Statement(action, value, change.replaces))
            else:
                self.given.add(subject, Statement(action, value, change.replaces))

    def subject(self, value: Mark | Item | Given | Decision) -> Subject:
        if isinstance(value, Mark):
            return Subject(self.student_id(value.student), value.question)
        if isinstance(value, Decision):
            return Subject(self.student_id(value.student), value.topic)
        return Subject(value.question, value.id)
