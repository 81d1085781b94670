"""Why one check failed, as named records. feedback/sentences.py has a sentence for each.

`value` is the documented name of a returned value. Results store each class's name, so it stays.
"""

from msgspec import Struct

from autograder.protocol.problems import Problem
from autograder.wording import Message


class Reason(Struct, frozen=True, tag=True):
    """Why one check failed."""


class Shape(Struct, frozen=True, array_like=True):
    """An array's lengths, without its axes of length one."""

    lengths: tuple[int, ...]


class Raised(Reason, frozen=True):
    problem: Problem


class NotFound(Reason, frozen=True):
    exercise: str


class TooLargeToRead(Reason, frozen=True):
    pass


class ChangedArguments(Reason, frozen=True):
    names: tuple[str, ...]


class OtherParameters(Reason, frozen=True):
    documented: tuple[str, ...]
    given: tuple[str, ...]


class NeedsGlobals(Reason, frozen=True):
    names: tuple[str, ...]


class NeedsTable(Reason, frozen=True):
    pass


class Returns(Struct, frozen=True, array_like=True):
    """Returned values in order, by their documented names. None is any other value."""

    names: tuple[str | None, ...]


class OtherReturns(Reason, frozen=True):
    documented: Returns
    given: Returns


class ReturnsNothing(Reason, frozen=True):
    documented: Returns


class Wrapped(Reason, frozen=True):
    documented: Returns


class PrintingRaises(Reason, frozen=True):
    problem: Problem


class IsNothing(Reason, frozen=True):
    value: str


class NotNumbers(Reason, frozen=True):
    value: str
    type_name: str


class WrongShape(Reason, frozen=True):
    value: str
    expected: Shape
    given: Shape


class NotFinite(Reason, frozen=True):
    value: str


class WrongValue(Reason, frozen=True):
    value: str


class Said(Reason, frozen=True):
    """A sentence from outside the core, such as a live check's."""

    text: Message


AnyReason = (
    Raised
    | Said
    | NotFound
    | TooLargeToRead
    | ChangedArguments
    | OtherParameters
    | NeedsGlobals
    | NeedsTable
    | OtherReturns
    | ReturnsNothing
    | Wrapped
    | PrintingRaises
    | IsNothing
    | NotNumbers
    | WrongShape
    | NotFinite
    | WrongValue
)
