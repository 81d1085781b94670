"""The result of marking one hand-in. Every page, file and message is drawn from this record.

Marking fills in what it found, and no sentence. `feedback.wording.worded` turns that into the
fields marked "in words", which are all that the results of earlier versions hold.
"""

from functools import lru_cache
from typing import Literal

from msgspec import Struct, structs

from autograder.course.writeup import CheckedDefinition
from autograder.marking.findings import AnyHold, Doubt, Finding
from autograder.marking.reasons import AnyReason
from autograder.protocol.problems import Location as Location
from autograder.protocol.problems import Problem
from autograder.protocol.value_types import Numbers

# A whole number stays whole when it is stored and read back.
Points = int | float
Status = Literal["passed", "failed", "not_started", "missing", "error", "timeout"]
FailureKind = Literal[
    "wrong value",
    "wrong shape",
    "not a number",
    "wrong form",
    "changed its arguments",
    "assertion",
    "error",
    "timeout",
    "not run",
]


class Listing(Struct):
    """The code that was graded. `start` is the place of its first line."""

    start: Location
    text: str


class Excerpt(Struct, frozen=True, array_like=True):
    """An array to show: its shape, and all of its numbers or the first few."""

    shape: tuple[int, ...]
    numbers: tuple[str, ...]
    is_of_integers: bool = False


class Entry(Struct, frozen=True, array_like=True):
    """One number that differs. Its index counts from 0."""

    index: tuple[int, ...]
    expected: str
    given: str


class Failure(Struct, omit_defaults=True):
    """Why a check failed. Apart from `kind`, all is the student's or may show the inputs."""

    kind: FailureKind
    # In words.
    message: str = ""
    inputs: dict[str, str] = {}
    expected: str = ""
    actual: str = ""
    # What was found.
    printed: str = ""
    location: Location | None = None
    reason: AnyReason | None = None
    arguments: dict[str, Excerpt] = {}
    right: Excerpt | None = None
    given: Excerpt | None = None
    # The first few that differ, where the arrays are too long to show whole.
    entries: tuple[Entry, ...] = ()


class Dispute(Struct, omit_defaults=True):
    """All that an instructor needs to repeat one failed call."""

    check: str
    # As they were passed: in the function's own order, with any sizes that it was given.
    arguments: dict[str, Numbers]
    forms: tuple[str, ...] = ()
    globals: tuple[str, ...] = ()
    # The returned value that is wrong, its differing entries, and how many more there are.
    value: str = ""
    entries: tuple[Entry, ...] = ()
    more: int = 0
    problem: Problem | None = None
    # The text of the line that raised.
    line: str = ""


class CheckResult(Struct):
    name: str
    sentence: str
    hidden: bool
    max_score: Points
    score: Points = 0
    passed: bool = False
    failure: Failure | None = None
    # A PNG of the figure that a live check drew.
    picture: bytes = b""


class NamedMistake(Struct, frozen=True):
    id: str
    advice: str
    # The share of the exercise that it keeps, by the instructor's ruling or the catalogue.
    price: float | None = None


class ExerciseResult(Struct):
    name: str
    max_score: Points
    score: Points = 0
    status: Status = "failed"
    mistakes: list[NamedMistake] = []
    # In words: what the numbers show, how it was graded, and what the instructor should know.
    observations: list[str] = []
    notes: list[str] = []
    for_instructor: list[str] = []
    # The line to look at: where it raised or looped, else the function's first line.
    location: Location | None = None
    listing: Listing | None = None
    checks: list[CheckResult] = []
    findings: list[Finding] = []
    language: str = "python"
    definition: CheckedDefinition | None = None
    # The points of the public checks that passed, and those of hidden checks that did not run.
    public_score: Points = 0
    hidden_points: Points = 0
    # Equal for students whose wrong outputs are equal, where no known mistake explains them.
    unexplained: str = ""
    disputes: list[Dispute] = []

    @property
    def first_failed(self) -> CheckResult | None:
        """The first thing to fix. Public checks come first, smallest first."""
        return next((check for check in self.checks if not check.passed), None)

    def for_student(self) -> "ExerciseResult":
        return structs.replace(
            self,
            checks=list(map(_redacted, self.checks)),
            findings=[each for each in self.findings if not isinstance(each, Doubt)],
            unexplained="",
            disputes=[],
        )


class Scorecard(Struct, kw_only=True):
    format: int = 1
    assignment: str
    score: Points
    max_score: Points
    public_only: bool
    isolation: str
    exercises: list[ExerciseResult]
    holds: list[AnyHold] = []

    @property
    def hidden_points(self) -> Points:
        return tidy(sum(exercise.hidden_points for exercise in self.exercises))

    def for_student(self) -> "Scorecard":
        """A copy with nothing of a hidden check's failure but its kind, and no doubt or dispute."""
        return structs.replace(self, exercises=[each.for_student() for each in self.exercises])


def _redacted(check: CheckResult) -> CheckResult:
    if not check.hidden:
        return check
    failure = check.failure and Failure(check.failure.kind)
    return structs.replace(check, failure=failure, picture=b"")


@lru_cache(maxsize=1024, typed=True)
def tidy(points: float) -> float:
    """Points to two decimals, and whole ones as an integer."""
    points = round(points, 2)
    return int(points) if points == int(points) else points
