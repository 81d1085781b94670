"""What assignment.toml may say."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.course.late import LatePolicy
from autograder.course.writeup import Question, SubmitRules
from autograder.wording import _

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Identifier = Annotated[str, Meta(pattern=r"^[^\W\d]\w*$")]
DottedName = Annotated[str, Meta(pattern=r"^[^\W\d]\w*(\.[^\W\d]\w*)*$")]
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
    forbidden_keeps_at_most: Share = 0.25
    # Checks that count for nobody. The exercise's other checks share their points.
    void: tuple[str, ...] = ()
    # The share that a known mistake keeps, by "exercise.mistake". It outranks the bounds above.
    prices: dict[str, Share | dict[str, Share]] = {}

    @property
    def price_by_id(self) -> dict[str, float]:
        """TOML reads an id that has no quotes around it as a table for the exercise."""
        flat = {}
        for name, ruling in self.prices.items():
            if isinstance(ruling, dict):
                flat.update({f"{name}.{mistake}": price for mistake, price in ruling.items()})
            else:
                flat[name] = ruling
        return flat


class Convention(Table, frozen=True):
    """One accepted way to shape the arguments, by parameter name."""

    forms: dict[str, Form]


class Size(Table, frozen=True):
    """A count that code may take as an added parameter or a global, in place of working it out."""

    names: Annotated[tuple[Identifier, ...], Meta(min_length=1)]
    counts: Literal["rows", "columns"]
    # The first of these parameters that an exercise has is the one that is measured.
    of: Annotated[tuple[str, ...], Meta(min_length=1)]
    less: Annotated[int, Meta(ge=0, le=1000)] = 0


class Exercise(Table, frozen=True):
    """A function or a class. One that has only live checks needs no parameters or returns."""

    name: Identifier
    points: Positive
    parameters: tuple[str, ...] = ()
    returns: Annotated[tuple[str, ...], Meta(max_length=5)] = ()
    aliases: tuple[Identifier, ...] = ()
    helpers: tuple[str, ...] = ()
    # Returned values that are the exercise's mathematics as much as the first one is.
    essential: tuple[str, ...] = ()
    # Libraries, or names in them, that the graded function may not call.
    forbid: tuple[DottedName, ...] = ()

    def __post_init__(self) -> None:
        if unknown := set(self.essential) - set(self.returns):
            raise ValueError(
                _(
                    "{value} is essential, but {exercise} does not return it",
                    value=min(unknown),
                    exercise=self.name,
                )
            )

    @property
    def main(self) -> str:
        """The returned value that shows whether the mathematics is right."""
        return self.returns[0] if self.returns else self.name

    @property
    def names(self) -> tuple[str, ...]:
        """The documented name, then the aliases."""
        return (self.name, *self.aliases)


class Settings(Table, frozen=True):
    title: str
    exercises: Annotated[tuple[Exercise, ...], Meta(min_length=1)]
    format: Literal[1] = 1
    conventions: tuple[Convention, ...] = ()
    sizes: Annotated[tuple[Size, ...], Meta(max_length=10)] = ()
    limits: Limits = Limits()
    marks: Marks = Marks()
    late: LatePolicy = LatePolicy()
    questions: tuple[Question, ...] = ()
    submit: SubmitRules = SubmitRules()

    def __post_init__(self) -> None:
        self._check_order_of_exercises()
        parameters = {name for exercise in self.exercises for name in exercise.parameters}
        for convention in self.conventions:
            if unknown := set(convention.forms) - parameters:
                raise ValueError(
                    _("a convention shapes {name}, which is no parameter", name=min(unknown))
                )
        for size in self.sizes:
            if unknown := set(size.of) - parameters:
                raise ValueError(
                    _("a size measures {name}, which is no parameter", name=min(unknown))
                )

    def _check_order_of_exercises(self) -> None:
        earlier: set[str] = set()
        for exercise in self.exercises:
            if exercise.name in earlier:
                raise ValueError(_("the exercise {name} is listed twice", name=exercise.name))
            if unknown := set(exercise.helpers) - earlier:
                raise ValueError(
                    _(
                        "{exercise} has the helper {helper}, which is no earlier exercise",
                        exercise=exercise.name,
                        helper=min(unknown),
                    )
                )
            earlier.add(exercise.name)

    def exercise(self, name: str) -> Exercise:
        return next(each for each in self.exercises if each.name == name)

    @property
    def written_points(self) -> float:
        return sum(question.points for question in self.questions)
