"""The result of marking one hand-in. Every page, file and message is drawn from this record."""

from typing import Literal

from msgspec import Struct, structs

from autograder.protocol.messages import Location as Location

# A whole number stays whole when it is stored and read back.
Points = int | float
Status = Literal["passed", "failed", "not_started", "missing", "error", "timeout"]
FailureKind = Literal[
    "wrong value",
    "wrong shape",
    "not a number",
    "wrong form",
    "changed its arguments",
    "error",
    "timeout",
    "not run",
]


class Listing(Struct):
    """The code that was graded. `start` is the place of its first line."""

    start: Location
    text: str


class Failure(Struct, omit_defaults=True):
    """Why a check failed. Apart from `kind`, all is the student's or may show the inputs."""

    kind: FailureKind
    message: str = ""
    inputs: dict[str, str] = {}
    expected: str = ""
    actual: str = ""
    printed: str = ""
    location: Location | None = None


class CheckResult(Struct):
    name: str
    sentence: str
    hidden: bool
    max_score: Points
    score: Points = 0
    passed: bool = False
    failure: Failure | None = None


class NamedMistake(Struct, frozen=True):
    id: str
    advice: str


class ExerciseResult(Struct):
    name: str
    max_score: Points
    score: Points = 0
    status: Status = "failed"
    mistakes: list[NamedMistake] = []
    # What the numbers show, where no known mistake explains them.
    observations: list[str] = []
    # Which file and convention were used, and why the score is not the sum of the checks.
    notes: list[str] = []
    # Those of the notes that the instructor should see too.
    for_instructor: list[str] = []
    # The line to look at: where it raised or looped, else the function's first line.
    location: Location | None = None
    listing: Listing | None = None
    checks: list[CheckResult] = []

    @property
    def first_failed(self) -> CheckResult | None:
        """The first thing to fix. Public checks come first, smallest first."""
        return next((check for check in self.checks if not check.passed), None)


class Scorecard(Struct, kw_only=True):
    format: int = 1
    assignment: str
    score: Points
    max_score: Points
    public_only: bool
    isolation: str
    exercises: list[ExerciseResult]

    def for_student(self) -> "Scorecard":
        """A copy that keeps only the kind of each hidden check's failure."""

        def redact(check: CheckResult) -> CheckResult:
            if check.hidden and check.failure:
                return structs.replace(check, failure=Failure(check.failure.kind))
            return check

        exercises = [
            structs.replace(exercise, checks=[redact(check) for check in exercise.checks])
            for exercise in self.exercises
        ]
        return structs.replace(self, exercises=exercises)


def tidy(points: float) -> float:
    """Points to two decimals, and whole ones as an integer."""
    points = round(points, 2)
    return int(points) if points == int(points) else points
