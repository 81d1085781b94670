"""How one answer or one decision stands, given all that its markers have said."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from autograder.course.writeup import Question
from autograder.gradebook.markers.history import Statement
from autograder.gradebook.markers.records import Decision, Mark
from autograder.gradebook.markers.rubric import Rubric, score
from autograder.gradebook.markers.work import AnswerDigest
from autograder.wording import Message, message

State = Literal["unmarked", "marked", "changed", "disputed", "unsound"]


@dataclass(frozen=True)
class Opinion:
    """One marker's mark, under the rubric as it is now."""

    statement: Statement[Mark]
    points: float | None
    # Whether it was given for an earlier version of the answer.
    outdated: bool

    @property
    def mark(self) -> Mark:
        return self.statement.value


@dataclass(frozen=True)
class AnswerStanding:
    state: State
    opinions: list[Opinion]
    # The opinion that counts, or that would but for `doubt`.
    leading: Opinion | None = None
    doubt: Message | None = None

    @property
    def is_for_student(self) -> bool:
        """Whether there is a sound mark, or a comment with no mark, to show the student."""
        return self.state == "marked" or (self.state == "unmarked" and bool(self.comment))

    @property
    def comment(self) -> str:
        current = [opinion for opinion in self.opinions if not opinion.outdated]
        return joined(opinion.mark.comment for opinion in current or self.opinions)


def joined(comments: Iterable[str]) -> str:
    """Comments never conflict: the student reads them all."""
    return "\n\n".join(dict.fromkeys(filter(None, comments)))


def weigh_answer(
    statements: list[Statement[Mark]], question: Question, rubric: Rubric, answer: AnswerDigest
) -> AnswerStanding:
    opinions = [_opinion(statement, question, rubric, answer) for statement in statements]
    given = [opinion for opinion in opinions if opinion.points is not None]
    if not given:
        return AnswerStanding("unmarked", opinions)
    current = [opinion for opinion in given if not opinion.outdated]
    if not current:
        doubt = message(
            "The answer to {question} changed after it was marked.", question=question.id
        )
        return AnswerStanding("changed", opinions, given[-1], doubt)
    if len({opinion.points for opinion in current}) > 1:
        doubt = message(
            "Markers disagree about {question} ({marks}).",
            question=question.id,
            marks=", ".join(f"{each.statement.marker}: {each.points:g}" for each in current),
        )
        return AnswerStanding("disputed", opinions, current[-1], doubt)
    for opinion in current:
        if fault := _fault(opinion, question, rubric):
            return AnswerStanding("unsound", opinions, opinion, fault)
    return AnswerStanding("marked", opinions, current[-1])


def _opinion(
    statement: Statement[Mark], question: Question, rubric: Rubric, answer: AnswerDigest
) -> Opinion:
    mark = statement.value
    points = score(question, rubric, mark.items, mark.extra)
    # A mark whose items have all gone is still a mark, so that it is not lost in silence.
    if points is None and mark.items:
        points = 0
    return Opinion(statement, points, mark.answer.is_outdated_by(answer))


def _fault(opinion: Opinion, question: Question, rubric: Rubric) -> Message | None:
    """Why a mark that nobody disputes still cannot count."""
    for item in map(rubric.get, opinion.mark.items):
        if item is None:
            return message(
                "The mark for {question} uses a rubric item that is not here. "
                "Copy in every marker's file, or mark the answer again.",
                question=question.id,
            )
        if item.points_disputed:
            return message(
                "Markers disagree about the rubric item “{item}” of {question}.",
                question=question.id,
                item=item.text,
            )
        if item.deleted:
            return message(
                "The mark for {question} uses the rubric item “{item}”, which was deleted.",
                question=question.id,
                item=item.text,
            )
    # Items follow the rubric to new points. A typed number, or a mark out of nothing, cannot.
    is_fixed = opinion.mark.extra is not None or opinion.mark.out_of == 0
    if is_fixed and opinion.mark.out_of != question.points:
        return message(
            "The mark for {question} was given out of {earlier}, and the question now has {most}.",
            question=question.id,
            earlier=f"{opinion.mark.out_of:g}",
            most=f"{question.points:g}",
        )
    if not 0 <= (opinion.points or 0) <= question.points:
        return message(
            "The mark for {question} comes to {points}, which is outside 0 to {most}.",
            question=question.id,
            points=f"{opinion.points:g}",
            most=f"{question.points:g}",
        )
    return None


@dataclass(frozen=True)
class DecisionStanding:
    statements: list[Statement[Decision]]

    @property
    def _values(self) -> list[float | str | None]:
        return list(dict.fromkeys(statement.value.value for statement in self.statements))

    @property
    def disputed(self) -> bool:
        """Only what bears on the total can be in dispute."""
        free = any(each.value.topic in ("comment", "reviewed") for each in self.statements)
        return len(self._values) > 1 and not free

    @property
    def number(self) -> float | None:
        numbers = [value for value in self._values if isinstance(value, int | float)]
        return numbers[0] if numbers and not self.disputed else None

    @property
    def text(self) -> str:
        texts = [value for value in self._values if isinstance(value, str)]
        return "" if self.disputed else joined(texts)

    @property
    def listed(self) -> str:
        """Each marker with their value."""
        return ", ".join(f"{each.marker}: {shown(each.value)}" for each in self.statements)


def shown(decision: Decision) -> str:
    if decision.value is None:
        return "–"
    return decision.value if isinstance(decision.value, str) else f"{decision.value:g}"
