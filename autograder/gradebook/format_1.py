"""Reading the results that version 0.1 wrote. They hold no hand-ins, questions or course."""

from datetime import datetime

import msgspec
from msgspec import Struct

from autograder.course.late import LatePolicy
from autograder.gradebook.records import (
    ExerciseScore,
    Files,
    Gradebook,
    KeptHandIn,
    KnownMistake,
    Record,
    Row,
    Standing,
)
from autograder.intake.records import LmsIdentity, Stray, Student
from autograder.marking.scorecard import Points, Scorecard
from autograder.wording import Message


class OldRow(Struct, kw_only=True):
    student_id: str
    name: str = ""
    aliases: tuple[str, ...] = ()
    lms: LmsIdentity | None = None
    handed_in: bool = True
    time: datetime | None = None
    late_flag: bool = False
    stamp: str = ""
    problem: str = ""
    notes: list[str] = []
    auto_score: Points | None = None
    exercises: dict[str, ExerciseScore] = {}
    hidden_failures: bool = False
    documents: list[str] = []
    report: str = ""
    status: Standing = "needs_attention"
    total: float | None = None


class OldStray(Struct):
    path: str
    reason: str


class OldBook(Struct, kw_only=True):
    assignment: str
    title: str
    exercises: dict[str, float]
    written_points: float = 0
    late: LatePolicy = LatePolicy()
    isolation: list[str] = []
    rows: list[OldRow] = []
    strays: list[OldStray] = []
    advice: dict[str, dict[str, str]] = {}
    grades_digest: str = ""


class OldRecord(Struct, kw_only=True):
    stamp: str = ""
    scorecard: Scorecard | None = None
    answers: dict[str, str] = {}
    documents: tuple[str, ...] = ()
    report_files: tuple[str, ...] = ()


def read_book(data: bytes) -> Gradebook:
    old = msgspec.json.decode(data, type=OldBook)
    # Only the class's isolations were stored, so each row gets the weakest.
    isolation = next((name for name in old.isolation if name != "landlock"), "landlock")
    return Gradebook(
        assignment=old.assignment,
        title=old.title,
        exercises=old.exercises,
        written_points=old.written_points,
        late=old.late,
        rows=[_row(row, isolation) for row in old.rows],
        strays={"": [Stray(stray.path, Message(stray.reason)) for stray in old.strays]},
        mistakes={
            exercise: {mistake: KnownMistake(text) for mistake, text in advice.items()}
            for exercise, advice in old.advice.items()
        },
        grades_digest=old.grades_digest,
    )


def _row(old: OldRow, isolation: str) -> Row:
    notes = list(map(Message, old.notes))
    handin = KeptHandIn(
        time=old.time,
        late=old.late_flag,
        # The sentence may name another student, so it is not shown to this one.
        identity_holds=(Message(old.problem),) if old.problem else (),
        notes=tuple(notes),
    )
    return Row(
        student=Student(
            old.student_id, old.name, old.aliases, lms=old.lms, on_roster=not old.handed_in
        ),
        handin=handin if old.handed_in else None,
        roster_notes=[] if old.handed_in else notes,
        marked_from=old.stamp,
        isolation="" if old.auto_score is None else isolation,
        auto_score=old.auto_score,
        exercises=old.exercises,
        has_private_page=old.hidden_failures,
        documents=old.documents,
        report=old.report,
        status=old.status,
        total=old.total,
    )


def read_record(data: bytes) -> Record:
    """Its notes and its problem are left out, since the student's row has them too."""
    old = msgspec.json.decode(data, type=OldRecord)
    return Record(
        marked_from=old.stamp,
        scorecard=old.scorecard,
        answers=old.answers,
        documents=_files(old.documents),
        report=_files(old.report_files),
    )


def _files(names: tuple[str, ...]) -> Files:
    # No digests were stored, so any of these may have been edited since.
    return Files(names, dict.fromkeys(names, ""))
