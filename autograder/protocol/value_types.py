"""`Value`: all that an argument or a result may be on its way to or from a child."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.protocol.problems import Count, Name

MAX_AXES = 8
Shape = Annotated[tuple[Count, ...], Meta(max_length=MAX_AXES)]
# NumPy's codes for booleans, numbers, text and times. None of them holds a pointer.
ELEMENT_TYPES = r"^[<|]([biufc]\d{1,2}|[US][1-9]\d{0,5}|[Mm]8(\[\w{1,4}\])?)$"


class Tagged(Struct, frozen=True, omit_defaults=True, tag=True):
    """Encoded with its class's name, by which the other side knows it."""


class Numbers(Tagged, frozen=True):
    """An array as little-endian doubles. `kind` and `plain` restore an argument's type."""

    shape: Shape
    data: bytes
    kind: Literal["float", "int", "bool"] = "float"
    plain: bool = False

    def __post_init__(self) -> None:
        if len(self.data) != 8 * math.prod(self.shape):
            raise ValueError("the data does not fill the shape")


class TypedArray(Tagged, frozen=True):
    """A NumPy array or scalar that keeps its exact type."""

    element: Annotated[str, Meta(pattern=ELEMENT_TYPES)]
    shape: Shape
    data: bytes
    scalar: bool = False


class Binary(Tagged, frozen=True):
    data: bytes


class Items(Tagged, frozen=True):
    kind: Literal["list", "tuple", "set", "frozenset"]
    items: "tuple[Value, ...]"
    # Those of a named tuple.
    fields: Annotated[tuple[Name, ...], Meta(max_length=100)] = ()


class Pairs(Tagged, frozen=True):
    """A dictionary."""

    pairs: "tuple[tuple[Value, Value], ...]"


class Composite(Tagged, frozen=True):
    """A value that is made from simpler ones, such as a date, a Series or a DataFrame."""

    kind: Name
    parts: "tuple[Value, ...]"


class Handle(Tagged, frozen=True):
    """An object that stays in the child. One with no `number` is not kept there."""

    type_name: Name
    number: Count | None = None
    # The hand-in defines its class.
    is_own: bool = False
    is_callable: bool = False


class Lent(Tagged, frozen=True):
    """A function or an object that stays in the parent, and that the child may ask about."""

    number: Count
    name: Name
    is_function: bool = True


class File(Tagged, frozen=True):
    """A path in the folder that a check shares with the child, and how it is passed."""

    path: Name
    given_as: Literal["path", "text", "r", "rb", "w", "wb", "a", "ab"]


Value = (
    bool
    | int
    | float
    | str
    | Numbers
    | TypedArray
    | Binary
    | Items
    | Pairs
    | Composite
    | Handle
    | Lent
    | File
    | None
)
