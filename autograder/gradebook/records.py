"""The stored grades of a class. Pages, grades.csv and every export are drawn from these records."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from autograder.course.late import LatePolicy
from autograder.course.writeup import Question
from autograder.gradebook.markers import StudentEntries, WorkDigest
from autograder.intake.records import Stray, Student
from autograder.marking.scorecard import Points, Scorecard, Status, tidy
from autograder.wording import N_, SOURCE_LANGUAGE, Message, _

FORMAT = 2
# Under these, a student's code cannot read the solutions or touch another student's work.
GUARDED = ("landlock", "wasm")

Standing = Literal["graded", "unmarked", "needs_attention", "not_handed_in"]
STANDINGS: dict[Standing, str] = {
    "graded": N_("Graded"),
    "unmarked": N_("Unmarked"),
    "needs_attention": N_("Needs attention"),
    "not_handed_in": N_("Not handed in"),
}


class KeptHandIn(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One thing that a student handed in, and what its download said about it."""

    # Of its files. Blank in the results of version 0.1, which kept none.
    digest: str = ""
    # Within instructor/handins/. Blank if nothing of it could be read.
    folder: str = ""
    source: str = ""
    # A digest of the path of the download that last held it.
    download: str = ""
    time: datetime | None = None
    late: bool = False
    attempt: int = 0
    # Its time or its late flag is that of the hand-in that it replaced.
    lateness_inherited: bool = False
    committed: datetime | None = None
    from_group: bool = False
    # The student may read `holds`. `identity_holds` may name other students.
    holds: tuple[Message, ...] = ()
    identity_holds: tuple[Message, ...] = ()
    notes: tuple[Message, ...] = ()
    # Archives beside the code that could not be unpacked. They matter if an exercise is not found.
    unread: tuple[Message, ...] = ()

    @property
    def is_held(self) -> bool:
        return bool(self.holds or self.identity_holds)


class Files(Struct, frozen=True, omit_defaults=True):
    """Some of the files in a student's results folder, by their paths within it."""

    # Those that stand for the hand-in as it is now.
    current: tuple[str, ...] = ()
    # What each file was when we wrote it. One that is not current was edited, and so is left be.
    digests: dict[str, str] = {}

    @property
    def outdated(self) -> list[str]:
        return [name for name in self.digests if name not in self.current]


class RecordSummary(Struct, kw_only=True):
    """The part of a `Record` that is read for the whole class, which is quick to decode."""

    format: Literal[2] = 2
    # Of the hand-in, the assignment and the grader. Blank means "try again next time".
    marked_from: str = ""
    report_from: str = ""
    answers: dict[str, str] = {}
    fingerprint: bytes = b""
    documents: Files = Files()
    report: Files = Files()


class Record(RecordSummary, kw_only=True):
    """All that was learnt from one hand-in, hidden inputs included: the instructor's alone."""

    # These two rebuild the student's row if the gradebook is lost.
    student: Student | None = None
    handin: KeptHandIn | None = None
    scorecard: Scorecard | None = None
    work: WorkDigest = WorkDigest()
    # Why there is no scorecard.
    holds: list[Message] = []
    notes: list[Message] = []
    report_notes: list[Message] = []


class ExerciseScore(Struct, omit_defaults=True):
    score: Points
    status: Status
    mistakes: list[str] = []
    failed_checks: list[str] = []
    # Equal for wrong answers with equal outputs that no known mistake explains.
    unexplained: str = ""


class Row(Struct, kw_only=True, omit_defaults=True):
    """One student of the class."""

    student: Student
    # Each id that they had, and when they lost it. Another student may have it now.
    former_ids: dict[str, datetime] = {}
    handin: KeptHandIn | None = None
    replaced: list[KeptHandIn] = []
    # They had a hand-in until --replace dropped it.
    dropped: bool = False
    # The LMS's own due date or extension for this student.
    due: datetime | None = None
    # What the last roster showed about a student whose hand-in was not in that download.
    roster_holds: list[Message] = []
    roster_notes: list[Message] = []

    # Copied from the student's record, so that the class's pages need not read every scorecard.
    marked_from: str = ""
    isolation: str = ""
    auto_score: Points | None = None
    exercises: dict[str, ExerciseScore] = {}
    marking_holds: list[Message] = []
    marking_notes: list[Message] = []
    work: WorkDigest = WorkDigest()
    has_private_page: bool = False
    documents: list[str] = []
    report: str = ""

    # From adjustments.csv, the marking page and the late policy, worked out afresh each time.
    status: Standing = "needs_attention"
    entries: StudentEntries | None = None
    # `points` in adjustments.csv, and the marking page's correction.
    points: float | None = None
    correction: float | None = None
    # All that people added to the code's score: those two, and the questions' marks.
    adjustment: float | None = None
    # `handed_in` in adjustments.csv.
    entered_time: datetime | None = None
    days_late: int = 0
    late_penalty: float = 0
    extension: Message | None = None
    overridden: bool = False
    comment: str = ""
    # None is never a zero, and is never exported. `holds` then says why there is no total.
    total: float | None = None
    holds: list[Message] = []
    # Doubts that could change the total, which the class page and grades.csv list.
    listed: list[Message] = []
    # What is worth a place in grades.csv, and not a line on the class page.
    remarks: list[Message] = []

    @property
    def id(self) -> str:
        return self.student.id

    @property
    def ids(self) -> tuple[str, ...]:
        """Every other id that an entry may know the student by."""
        return tuple(dict.fromkeys((*self.former_ids, *self.student.aliases)))

    @property
    def handed_in(self) -> bool:
        return self.handin is not None

    @property
    def time(self) -> datetime | None:
        return (self.entered_time or self.handin.time) if self.handin else None

    @property
    def shared_key(self) -> str:
        """Equal for the members of a group who handed in one piece of work, and for nobody else."""
        return self.handin.folder if self.handin and self.handin.folder else f"/{self.id}"

    @property
    def marks(self) -> dict[str, float]:
        """The marking page's marks, by question."""
        marks = self.entries.questions if self.entries else {}
        return {key: mark.points for key, mark in marks.items() if mark.points is not None}

    @property
    def handin_holds(self) -> list[Message]:
        """What was wrong with the hand-in itself. The student may read these."""
        return [*self.handin.holds, *self.marking_holds] if self.handin else []

    @property
    def reason(self) -> str:
        return " ".join(map(str, self.holds))

    @property
    def outcome(self) -> Points | Standing:
        """The total, or else what stands in its place."""
        return self.status if self.total is None else tidy(self.total)


class ScoreChange(Struct, frozen=True):
    exercise: str
    before: Points
    after: Points


class Change(Struct, frozen=True):
    """What one run did to one student. None stands for "not in the class"."""

    id: str
    before: Points | Standing | None
    after: Points | Standing | None
    exercises: tuple[ScoreChange, ...] = ()


class CourseRecord(Struct, frozen=True):
    """Which course graded a class, and how to find it again."""

    path: str
    # From the results folder, for when the two are moved together. Blank across drives.
    relative_path: str
    # Of the assignment's seed, which `init` draws anew for each course.
    seed_digest: str
    # It is the course that comes inside this package, and nobody's own.
    carried: bool = False


class KnownMistake(Struct, frozen=True):
    advice: str
    # The share of the exercise that it keeps, if it has a price.
    price: float | None = None


class Gradebook(Struct, kw_only=True):
    format: Literal[2] = 2
    assignment: str
    title: str
    course: CourseRecord | None = None
    language: str = SOURCE_LANGUAGE
    exercises: dict[str, float]
    questions: tuple[Question, ...] = ()
    written_points: float = 0
    late: LatePolicy = LatePolicy()
    void: tuple[str, ...] = ()
    rows: list[Row] = []
    # By the digest of the download's path, so that grading a late student does not hide them.
    strays: dict[str, list[Stray]] = {}
    # By exercise, then by the mistake's id.
    mistakes: dict[str, dict[str, KnownMistake]] = {}
    # The sentence of each check that somebody failed, by the check's name.
    checks: dict[str, str] = {}
    # What the last `grade` changed. None after the first.
    changes: list[Change] | None = None
    warnings: list[Message] = []
    grades_digest: str = ""
    # The name of the file whose adjustments were last applied.
    adjustments_file: str = ""

    @property
    def code_points(self) -> float:
        return tidy(sum(self.exercises.values()))

    @property
    def max_score(self) -> float:
        return tidy(sum(self.exercises.values()) + self.written_points)

    @property
    def all_strays(self) -> list[Stray]:
        return list(dict.fromkeys(stray for found in self.strays.values() for stray in found))

    def standing(self, status: Standing) -> list[Row]:
        return [row for row in self.rows if row.status == status]


def standing_word(status: Standing) -> str:
    return _(STANDINGS[status])
