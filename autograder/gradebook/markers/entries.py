"""What the markers' entries come to for each student."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from autograder.course.writeup import Question
from autograder.gradebook.markers.history import History, Identities, Subject
from autograder.gradebook.markers.log import Log
from autograder.gradebook.markers.records import Action, Topic
from autograder.gradebook.markers.rubric import Rubric, read_rubric
from autograder.gradebook.markers.standing import AnswerStanding, DecisionStanding, weigh_answer
from autograder.gradebook.markers.work import WorkDigest, files_differ
from autograder.wording import Message, message

MAX_NAMED = 10


class AppliedItem(Struct, frozen=True):
    text: str
    points: float


class QuestionMark(Struct, frozen=True):
    """What a student is shown for one question. With only a comment, `points` is None."""

    points: float | None
    items: tuple[AppliedItem, ...] = ()
    comment: str = ""


class StudentEntries(Struct, frozen=True):
    # Only the marks that are in no doubt.
    questions: dict[str, QuestionMark] = {}
    # The sum of the marks, once every question that carries points has one.
    written: float | None = None
    has_marks: bool = False
    override: float | None = None
    correction: float | None = None
    # As typed, in the grammar of adjustments.csv.
    extension: str = ""
    comment: str = ""
    # Doubts that keep the student's total from being exported.
    holds: tuple[Message, ...] = ()
    # What the instructor should know, though the total stands.
    notes: tuple[Message, ...] = ()


class Entries:
    """The entries in a results folder. Reading them takes no lock, and writes nothing."""

    def __init__(
        self,
        folder: Path,
        assignment: str,
        questions: Sequence[Question],
        identities: Identities,
    ) -> None:
        self.log = Log(folder, assignment)
        self.history = History(identities)
        self.questions = {question.id: question for question in questions}
        self._students = identities.present
        self.rubrics = self._read_rubrics()

    def refresh(self) -> list[Action]:
        """Take in, and return, what has been saved or copied in since."""
        actions = self.log.refresh()
        if actions:
            self.history.add(actions)
            self.rubrics = self._read_rubrics()
        return actions

    def _read_rubrics(self) -> dict[str, Rubric]:
        return {key: read_rubric(each, self.history) for key, each in self.questions.items()}

    def answer(self, student_id: str, question: str, work: WorkDigest) -> AnswerStanding:
        statements = self.history.marks.standing(Subject(student_id, question))
        rubric = self.rubrics[question]
        return weigh_answer(statements, self.questions[question], rubric, work.of(question))

    def decision(self, student_id: str, topic: Topic) -> DecisionStanding:
        return DecisionStanding(self.history.decisions.standing(Subject(student_id, topic)))

    def student(self, student_id: str, work: WorkDigest) -> StudentEntries:
        if not self.history.actions:
            return StudentEntries()
        answers = {key: self.answer(student_id, key, work) for key in self.questions}
        marks = {
            key: self._question_mark(key, answer)
            for key, answer in answers.items()
            if answer.is_for_student
        }
        counted = {key: answers[key] for key, each in self.questions.items() if each.points}
        doubts = [answer.doubt for answer in counted.values() if answer.doubt]
        notes = [each.doubt for key, each in answers.items() if each.doubt and key not in counted]
        override = self.decision(student_id, "override")
        return StudentEntries(
            questions=marks,
            written=_written_total(counted, marks),
            has_marks=any(answer.leading for answer in counted.values()),
            override=None if is_outdated(override, work) else override.number,
            correction=self.decision(student_id, "correction").number,
            extension=self.decision(student_id, "extension").text,
            comment=self.decision(student_id, "comment").text,
            holds=(*doubts, *self._decisions_in_doubt(student_id, work)),
            notes=tuple(notes),
        )

    def _question_mark(self, question: str, answer: AnswerStanding) -> QuestionMark:
        if answer.leading is None:
            return QuestionMark(None, comment=answer.comment)
        items = tuple(
            AppliedItem(item.text, item.points)
            for item in self.rubrics[question].values()
            if item.id in answer.leading.mark.items
        )
        return QuestionMark(answer.leading.points, items, answer.comment)

    def _decisions_in_doubt(self, student_id: str, work: WorkDigest) -> Iterator[Message]:
        override = self.decision(student_id, "override")
        correction = self.decision(student_id, "correction")
        extension = self.decision(student_id, "extension")
        if override.disputed:
            yield message("Markers disagree about the override ({values}).", values=override.listed)
        elif is_outdated(override, work):
            yield message("The hand-in changed after its override was given.")
        if correction.disputed:
            yield message(
                "Markers disagree about the correction ({values}).", values=correction.listed
            )
        elif is_outdated(correction, work):
            yield message("The hand-in changed after its correction was given.")
        if extension.disputed:
            yield message(
                "Markers disagree about the extension ({values}).", values=extension.listed
            )

    @property
    def warnings(self) -> list[Message]:
        """What concerns the class: files and entries that cannot be used."""
        return [*self.log.warnings, *self._unused_entries(), *self._withdrawn_items()]

    def _unused_entries(self) -> Iterator[Message]:
        marks, decisions = self.history.marks, self.history.decisions
        marked = [subject for subject in marks.subjects() if marks.standing(subject)]
        decided = [subject for subject in decisions.subjects() if decisions.standing(subject)]
        if strangers := {subject.owner for subject in (*marked, *decided)} - self._students:
            yield message(
                "The marking page has entries for ids that match nobody, and keeps them: {ids}.",
                ids=_some(strangers),
            )
        if unknown := {subject.part for subject in marked} - set(self.questions):
            yield message(
                "The marking page has marks for questions that the assignment lacks, "
                "and they do not count: {ids}.",
                ids=_some(unknown),
            )

    def _withdrawn_items(self) -> Iterator[Message]:
        for question, rubric in self.rubrics.items():
            for item in rubric.values():
                if item.withdrawn and not item.deleted and self.users(question).get(item.id):
                    yield message(
                        "The rubric item “{item}” of {question} is no longer in assignment.toml, "
                        "and still counts. Save it again or delete it on the marking page.",
                        item=item.text,
                        question=question,
                    )

    def users(self, question: str) -> dict[str, set[str]]:
        """The students who have each of a question's items."""
        users: dict[str, set[str]] = {}
        for student in self._students:
            for statement in self.history.marks.standing(Subject(student, question)):
                for item in statement.value.items:
                    users.setdefault(item, set()).add(student)
        return users


def read_entries(
    folder: Path,
    assignment: str,
    questions: Sequence[Question],
    students: Mapping[str, Sequence[str]],
    former: Mapping[str, Mapping[str, datetime]] | None = None,
) -> Entries:
    """`students` gives each student's other ids, and `former` when they lost each earlier one."""
    entries = Entries(folder, assignment, questions, Identities(students, former or {}))
    entries.refresh()
    return entries


def is_outdated(decision: DecisionStanding, work: WorkDigest) -> bool:
    """Whether points were decided on for a hand-in that another has since replaced."""
    given = [each.value for each in decision.statements if each.value.value is not None]
    return bool(given) and all(files_differ(each.files, work.files) for each in given)


def _written_total(
    counted: dict[str, AnswerStanding], marks: dict[str, QuestionMark]
) -> float | None:
    if not counted or any(answer.state != "marked" for answer in counted.values()):
        return None
    return round(sum(marks[key].points or 0 for key in counted), 6)


def _some(names: set[str]) -> str:
    listed = sorted(names)
    return ", ".join(listed[:MAX_NAMED]) + (", …" if len(listed) > MAX_NAMED else "")
