"""What a marker may enter, and whose earlier word each entry replaces.

An entry replaces what its marker had seen, if that was their own or amounts to the same. Another
marker's different entry stays beside it, until somebody settles between the two.
"""

import secrets
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from msgspec import structs

from autograder.course.errors import UserError
from autograder.course.writeup import Question
from autograder.gradebook.markers.entries import Entries
from autograder.gradebook.markers.history import Subject
from autograder.gradebook.markers.records import (
    FORMAT,
    MAX_COMMENT,
    MAX_ITEM_TEXT,
    Action,
    Change,
    Decision,
    Given,
    Item,
    Mark,
)
from autograder.gradebook.markers.rubric import Rubric, RubricEntry, last_copy, score
from autograder.gradebook.markers.work import WorkDigest
from autograder.wording import _

MAX_ITEMS = 100


@dataclass(frozen=True)
class Draft:
    """A mark as its marker wants it."""

    items: tuple[str, ...] = ()
    extra: float | None = None
    comment: str = ""
    # The statements that the marker started from.
    seen: Collection[str] = ()
    # Whether it is chosen over all of those, whoever made them.
    settles: bool = False


class Pen:
    """Writes one marker's actions. Each is on the disk when its method returns."""

    def __init__(self, entries: Entries, marker: str) -> None:
        self.entries, self.marker = entries, marker

    def mark(
        self,
        works: Mapping[str, WorkDigest],
        question_id: str,
        draft: Draft,
        new_item: RubricEntry | None = None,
    ) -> None:
        """`works` holds one student, or all who share a hand-in. `new_item` is made as well."""
        question, rubric = self.entries.questions[question_id], self.entries.rubrics[question_id]
        changes = list(self._copies(question_id, draft.items))
        if new_item:
            changes.append(self._item_change(question, new_item, ()))
            rubric = {**rubric, new_item.id: new_item}
        _check_comment(draft.comment)
        points = checked_score(question, rubric, draft)
        for student, work in works.items():
            replaced = [
                opinion.statement.id
                for opinion in self.entries.answer(student, question_id, work).opinions
                if opinion.statement.id in draft.seen
                and (
                    draft.settles
                    or opinion.statement.marker == self.marker
                    or opinion.outdated
                    or opinion.points in (None, points)
                )
            ]
            mark = Mark(student, question_id, draft.items, draft.extra, draft.comment)
            mark = structs.replace(mark, answer=work.of(question_id), out_of=question.points)
            changes.append(Change(mark, tuple(replaced)))
        self._save(changes)

    def comment(self, works: Mapping[str, WorkDigest], question_id: str, draft: Draft) -> None:
        """Change only the comment, so that a mark which is in doubt stays in doubt."""
        _check_comment(draft.comment)
        changes = []
        for student, work in works.items():
            standing = self.entries.answer(student, question_id, work)
            seen = [each for each in standing.opinions if each.statement.id in draft.seen]
            given = [each for each in seen if each.points is not None]
            if standing.leading and standing.leading in given:
                mark = standing.leading.mark
            elif given:
                mark = given[-1].mark
            else:
                mark = Mark(student, question_id, answer=work.of(question_id))
            mark = structs.replace(mark, student=student, comment=draft.comment)
            changes.append(Change(mark, tuple(each.statement.id for each in seen)))
        self._save(changes)

    def save_item(self, question_id: str, item: RubricEntry, seen: Collection[str]) -> None:
        self._save([self._item_change(self.entries.questions[question_id], item, seen)])

    def _item_change(self, question: Question, item: RubricEntry, seen: Collection[str]) -> Change:
        rubric = self.entries.rubrics[question.id]
        if not item.deleted:
            _check_item(question, rubric, item)
            self._check_users(question, {**rubric, item.id: item}, item)
        edits = rubric[item.id].edits if item.id in rubric else ()
        value = Item(
            question.id,
            item.id,
            item.text,
            item.points,
            item.deduction,
            item.deleted,
            item.given_points,
        )
        return Change(value, tuple(edit.id for edit in edits if edit.id in seen))

    def _check_users(self, question: Question, changed: Rubric, item: RubricEntry) -> None:
        """A change to an item may take no mark out of range that is in range now."""
        rubric, pushed_out = self.entries.rubrics[question.id], set()
        for student in self.entries.users(question.id).get(item.id, ()):
            for statement in self.entries.history.marks.standing(Subject(student, question.id)):
                mark = statement.value
                if fits(question, rubric, mark) and not fits(question, changed, mark):
                    pushed_out.add(student)
        if pushed_out:
            raise UserError(
                _(
                    "That would take marks outside 0 to {most:g} (students: {count}). "
                    "Nothing was changed.",
                    most=question.points,
                    count=len(pushed_out),
                )
            )

    def _copies(self, question_id: str, item_ids: tuple[str, ...]) -> Iterator[Change]:
        for item in map(self.entries.rubrics[question_id].get, item_ids):
            if item and item.given_points is not None:
                copy = Given(question_id, item.id, item.text, item.points, item.deduction)
                if copy != last_copy(self.entries.history, Subject(question_id, item.id)):
                    yield Change(copy)

    def decide(self, decision: Decision, seen: Collection[str], *, settles: bool = False) -> None:
        if isinstance(decision.value, str):
            _check_comment(decision.value)
        settles = settles or decision.topic in ("comment", "reviewed")
        replaced = [
            each.id
            for each in self.entries.decision(decision.student, decision.topic).statements
            if each.id in seen
            and (
                settles or each.marker == self.marker or each.value.value in (None, decision.value)
            )
        ]
        self._save([Change(decision, tuple(replaced))])

    def undo(self) -> Action:
        """Take back this marker's latest action that still counts, and return it."""
        history = self.entries.history
        live = [a for a in history.actions.values() if a.changes and a.id not in history.undone]
        own = [action for action in live if action.marker == self.marker]
        if not own:
            raise UserError(_("You have nothing to undo."))
        last = max(own, key=lambda action: action.time)
        for other in live:
            if other.marker != self.marker and _builds_on(other, last):
                raise UserError(
                    _(
                        "{marker} has since built on your last change, so it cannot be undone.",
                        marker=other.marker,
                    )
                )
        self._save([], undoes=last.id)
        return last

    def _save(self, changes: list[Change], undoes: str = "") -> None:
        log, time = self.entries.log, datetime.now(UTC)
        # Undo goes by these times, and a clock may be coarse or be set back.
        if latest := self.entries.history.latest_times.get(self.marker):
            time = max(time, latest + timedelta(microseconds=1))
        action_id = secrets.token_hex(8)
        action = Action(
            FORMAT, action_id, log.assignment, self.marker, time, tuple(changes), undoes
        )
        log.append(self.marker, [action])


def blank_item() -> RubricEntry:
    return RubricEntry(secrets.token_hex(6), text="", points=0, deduction=False)


def fits(question: Question, rubric: Rubric, mark: Draft | Mark) -> bool:
    return 0 <= (score(question, rubric, mark.items, mark.extra) or 0) <= question.points


def checked_score(question: Question, rubric: Rubric, draft: Draft) -> float | None:
    if any(item not in rubric or rubric[item].deleted for item in draft.items):
        raise UserError(_("That rubric item has just been deleted. Nothing was changed."))
    points = score(question, rubric, draft.items, draft.extra)
    if not fits(question, rubric, draft):
        raise UserError(
            _(
                "That would make {points:g}, and this question is marked from 0 to {most:g}. "
                "Nothing was changed.",
                points=points,
                most=question.points,
            )
        )
    return points


def _check_comment(text: str) -> None:
    if len(text) > MAX_COMMENT:
        raise UserError(_("A comment may have up to {most:,} characters.", most=MAX_COMMENT))


def _check_item(question: Question, rubric: Rubric, item: RubricEntry) -> None:
    if not 0 < len(item.text) <= MAX_ITEM_TEXT:
        raise UserError(
            _("Describe the rubric item, in up to {most:,} characters.", most=MAX_ITEM_TEXT)
        )
    if abs(item.points) > question.points:
        raise UserError(
            _("An item of this question may add or take off up to {most:g}.", most=question.points)
        )
    if item.id not in rubric and sum(not each.deleted for each in rubric.values()) >= MAX_ITEMS:
        raise UserError(_("A question may have up to {most} rubric items.", most=MAX_ITEMS))


def _builds_on(later: Action, action: Action) -> bool:
    """Whether `later` replaces the action, or uses an item that the action made."""
    made = {
        change.value.id
        for change in action.changes
        if isinstance(change.value, Item)
        and not change.replaces
        and change.value.given_points is None
    }
    return any(
        action.id in change.replaces
        or (isinstance(change.value, Mark) and not made.isdisjoint(change.value.items))
        for change in later.changes
    )
