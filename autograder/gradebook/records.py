"""The stored grades of a class. Pages, grades.csv and every export are drawn from this record."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.course.late import LatePolicy
from autograder.intake.submission import LmsIdentity, Stray
from autograder.marking.scorecard import Points, Scorecard, Status, tidy

FORMAT = 1
# A results folder holds this file from its first moment. Its text is the assignment's name.
MARKER = ".autograder-results"

Standing = Literal["graded", "unmarked", "needs_attention", "not_handed_in"]


class Marked(Struct, kw_only=True):
    """All that was learnt from one hand-in, hidden inputs included: the instructor's alone."""

    format: int = FORMAT
    # A digest of the files, the assignment and the grader. Blank means "try again next time".
    stamp: str = ""
    report_stamp: str = ""
    scorecard: Scorecard | None = None
    problem: str = ""
    notes: list[str] = []
    report_notes: list[str] = []
    answers: dict[str, str] = {}
    # Paths within the student's results folder.
    documents: list[str] = []
    report_files: list[str] = []

    @property
    def files(self) -> set[str]:
        return {*self.documents, *self.report_files}


class Mark(Struct):
    score: Points
    status: Status
    mistakes: list[str] = []


class Row(Struct, kw_only=True, omit_defaults=True):
    student_id: str
    name: str = ""
    aliases: list[str] = []
    lms: LmsIdentity | None = None
    handed_in: bool = True
    time: datetime | None = None
    late_flag: bool = False

    # From marking.
    stamp: str = ""
    problem: str = ""
    notes: list[str] = []
    auto_score: Points | None = None
    exercises: dict[str, Mark] = {}
    hidden_failures: bool = False
    documents: list[str] = []
    report: str = ""

    # From adjustments.csv and the late policy, worked out afresh each time.
    status: Standing = "needs_attention"
    adjustment: float | None = None
    days_late: int = 0
    late_penalty: float = 0
    overridden: bool = False
    comment: str = ""
    remarks: list[str] = []
    # None is never a zero, and is never exported. `reason` says why there is no total.
    total: float | None = None
    reason: str = ""


class Gradebook(Struct, kw_only=True):
    format: int = FORMAT
    assignment: str
    title: str
    exercises: dict[str, float]
    written_points: float = 0
    has_questions: bool = False
    late: LatePolicy = LatePolicy()
    isolation: list[str] = []
    rows: list[Row] = []
    strays: list[Stray] = []
    # By exercise, then by the mistake's id.
    advice: dict[str, dict[str, str]] = {}
    warnings: list[str] = []
    grades_digest: str = ""

    @property
    def max_score(self) -> float:
        return tidy(sum(self.exercises.values()) + self.written_points)

    def table(self) -> list[list[str | float | None]]:
        """What grades.csv holds."""
        header: list[str | float | None] = ["student_id", "name", "status", *self.exercises]
        header += ["auto_score", "adjustment", "late_penalty", "total", "max_score"]
        header += ["days_late", "comment", "notes"]
        lines = [header]
        for row in self.rows:
            marks = [row.exercises.get(name) for name in self.exercises]
            adjustment = row.adjustment if self.written_points else row.adjustment or 0
            points = [mark.score if mark else None for mark in marks]
            points += [row.auto_score, adjustment, row.late_penalty, row.total, self.max_score]
            notes = " ".join(filter(None, [row.reason, *row.remarks, *row.notes]))
            numbers = [None if value is None else tidy(value) for value in points]
            lines.append(
                [row.student_id, row.name, row.status, *numbers, row.days_late, row.comment, notes]
            )
        return lines


def changes(before: list[Row], after: list[Row]) -> list[str]:
    """Whose scores differ between two runs, from what to what."""

    def shown(row: Row) -> str:
        return row.status.replace("_", " ") if row.total is None else str(tidy(row.total))

    earlier = {row.student_id: row for row in before}
    lines = []
    for row in after:
        known = next((id for id in (row.student_id, *row.aliases) if id in earlier), None)
        if known is None:
            lines.append(f"{row.student_id}: new, {shown(row)}")
            continue
        old = earlier.pop(known)
        moved = [
            f"{name} {tidy(old.exercises[name].score)} -> {tidy(mark.score)}"
            for name, mark in row.exercises.items()
            if name in old.exercises and old.exercises[name].score != mark.score
        ]
        if moved or shown(old) != shown(row):
            detail = f" ({', '.join(moved)})" if moved else ""
            lines.append(f"{row.student_id}: {shown(old)} -> {shown(row)}{detail}")
    return lines + [f"{id}: {shown(old)} -> not in the hand-ins" for id, old in earlier.items()]
