"""A question's rubric: the items of assignment.toml, with what markers have added and changed."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from autograder.course.writeup import Question
from autograder.gradebook.markers.history import History, Statement, Subject
from autograder.gradebook.markers.records import Given, Item


@dataclass(frozen=True)
class RubricEntry:
    """An item as it stands now."""

    id: str
    text: str
    points: float
    deduction: bool
    deleted: bool = False
    # Its points in assignment.toml, if it is there.
    given_points: float | None = None
    # Whether it came from assignment.toml, and is there no longer.
    withdrawn: bool = False
    edits: tuple[Statement[Item], ...] = ()

    @property
    def points_disputed(self) -> bool:
        return len({(e.value.points, e.value.deduction, e.value.deleted) for e in self.edits}) > 1

    @property
    def disputed(self) -> bool:
        return self.points_disputed or len({edit.value.text for edit in self.edits}) > 1


Rubric = dict[str, RubricEntry]


def read_rubric(question: Question, history: History) -> Rubric:
    """The items in the order of their keys. Deleted ones are among them."""
    rubric = {entry.id: entry for entry in _given_entries(question, history)}
    for subject in history.given.subjects():
        copy = last_copy(history, subject)
        if copy and subject.owner == question.id and copy.id not in rubric:
            rubric[copy.id] = RubricEntry(
                copy.id, copy.text, copy.points, copy.deduction, withdrawn=True
            )
    edited = [s for s in history.items.subjects() if s.owner == question.id]
    edited = [subject for subject in edited if history.items.made(subject)]
    edited.sort(key=lambda subject: (history.items.made(subject)[0].action.time, subject))
    for subject in edited:
        entry = rubric.get(subject.part, RubricEntry(subject.part, "", 0, deduction=False))
        rubric[subject.part] = _edited(entry, history.items.standing(subject))
    return rubric


def last_copy(history: History, subject: Subject) -> Given | None:
    """A copy outlives the undoing of the mark that made it, since later marks rely on it."""
    copies = history.given.all(subject)
    return copies[-1].value if copies else None


def _given_entries(question: Question, history: History) -> Iterable[RubricEntry]:
    """An item is known by its text, so its points and its place in the list may change."""
    counts_down = max((item.points for item in question.rubric), default=0) <= 0
    counts_down = counts_down and any(item.points for item in question.rubric)
    repeats = Counter[str]()
    for item in question.rubric:
        text = " ".join(item.text.split())
        repeats[text] += 1
        item_id = hashlib.sha256(f"{text}\n{repeats[text]}".encode()).hexdigest()[:12]
        deduction = item.points < 0
        if item.points == 0:
            copy = last_copy(history, Subject(question.id, item_id))
            deduction = copy.deduction if copy else counts_down
        yield RubricEntry(item_id, item.text, item.points, deduction, given_points=item.points)


def _edited(entry: RubricEntry, edits: list[Statement[Item]]) -> RubricEntry:
    if not edits:
        return entry
    last = edits[-1].value
    entry = replace(entry, text=last.text, deleted=last.deleted, edits=tuple(edits))
    entry = replace(entry, withdrawn=entry.withdrawn and last.given_points is not None)
    if entry.given_points not in (None, last.given_points):
        return entry
    return replace(entry, points=last.points, deduction=last.deduction)


def score(
    question: Question, rubric: Rubric, item_ids: Iterable[str], extra: float | None
) -> float | None:
    """Items add up from zero. Where all are deductions, they come off the full marks."""
    items = [rubric[item] for item in item_ids if item in rubric and not rubric[item].deleted]
    if not items:
        return extra
    start = question.points if all(item.deduction for item in items) else 0
    return round(start + sum(item.points for item in items) + (extra or 0), 6)
