"""What assignment.toml may say."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.course.late import LatePolicy
from autograder.course.writeup import Question, SubmitRules

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Identifier = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]
Form = Literal["column", "row", "matrix", "matrix-column", "matrix-row"]


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table in which a misspelt key is an error."""


class Limits(Table, frozen=True):
    cpu_seconds: Positive = 4
    wall_seconds: Positive = 10
    report_cpu_seconds: Positive = 60
    memory_mb: Positive = 1024
    scratch_mb: Positive = 32
    returned_mb: Positive = 8
    output_characters: Annotated[int, Meta(ge=0, le=100_000)] = 1000


class Marks(Table, frozen=True):
    slip_keeps_at_least: Share = 0.6
    wrong_keeps_at_most: Share = 0.5


class Convention(Table, frozen=True):
    """One accepted way to shape the arguments, by parameter name."""

    forms: dict[str, Form]


class Exercise(Table, frozen=True):
    name: Identifier
    points: Positive
    parameters: tuple[str, ...]
    returns: Annotated[tuple[str, ...], Meta(min_length=1, max_length=5)]
    aliases: tuple[Identifier, ...] = ()
    helpers: tuple[str, ...] = ()
    # Returned values that are the exercise's mathematics as much as the first one is.
    essential: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if unknown := set(self.essential) - set(self.returns):
            raise ValueError(f"{min(unknown)} is essential, but {self.name} does not return it")

    @property
    def main(self) -> str:
        """The returned value that shows whether the mathematics is right."""
        return self.returns[0]


class Settings(Table, frozen=True):
    title: str
    exercises: Annotated[tuple[Exercise, ...], Meta(min_length=1)]
    format: Literal[1] = 1
    conventions: tuple[Convention, ...] = ()
    limits: Limits = Limits()
    marks: Marks = Marks()
    late: LatePolicy = LatePolicy()
    questions: tuple[Question, ...] = ()
    submit: SubmitRules = SubmitRules()

    def __post_init__(self) -> None:
        earlier: set[str] = set()
        for exercise in self.exercises:
            if exercise.name in earlier:
                raise ValueError(f"the exercise {exercise.name} is listed twice")
            if unknown := set(exercise.helpers) - earlier:
                raise ValueError(
                    f"{exercise.name} has the helper {min(unknown)}, which is no earlier exercise"
                )
            earlier.add(exercise.name)
        parameters = {name for exercise in self.exercises for name in exercise.parameters}
        for convention in self.conventions:
            if unknown := set(convention.forms) - parameters:
                raise ValueError(f"a convention shapes {min(unknown)}, which is no parameter")

    @property
    def written_points(self) -> float:
        return sum(question.points for question in self.questions)
