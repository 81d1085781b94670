"""`Value`: all that an argument or a result may be on its way to or from a child."""

import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.protocol.problems import Count, Name

MAX_AXES = 8


class Tagged(Struct, frozen=True, omit_defaults=True, tag=True):
    """Encoded with its class's name, by which the other side knows it."""


class Numbers(Tagged, frozen=True):
    """An array as little-endian doubles. `kind` and `plain` restore an argument's type."""

    shape: Annotated[tuple[Count, ...], Meta(max_length=MAX_AXES)]
    data: bytes
    kind: Literal["float", "int", "bool"] = "float"
    plain: bool = False

    def __post_init__(self) -> None:
        if len(self.data) != 8 * math.prod(self.shape):
            raise ValueError("the data does not fill the shape")


class Items(Tagged, frozen=True):
    kind: Literal["list", "tuple", "set"]
    items: "tuple[Value, ...]"


class Pairs(Tagged, frozen=True):
    """A dictionary."""

    pairs: "tuple[tuple[Value, Value], ...]"


class Series(Tagged, frozen=True):
    values: "Value"
    index: "Value"
    name: "Value" = None


class Table(Tagged, frozen=True):
    """A DataFrame, as one value for each column."""

    columns: "tuple[Value, ...]"
    names: "Value"
    index: "Value"


class Handle(Tagged, frozen=True):
    """An object that stays in the child. One with no `number` is not kept there."""

    type_name: Name
    number: Count | None = None


class Figure(Tagged, frozen=True):
    """The lines, points and labels of each of a figure's axes, and a picture of it."""

    axes: "tuple[Value, ...]"
    png: bytes = b""


Value = bool | int | float | str | Numbers | Items | Pairs | Series | Table | Handle | Figure | None
