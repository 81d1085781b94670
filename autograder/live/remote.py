"""What a check holds in place of an object that stays in the child: a handle, or a figure."""

from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from autograder.protocol.proxy import Operate, Proxy
from autograder.protocol.value_types import Handle
from autograder.wording import Message, message

Array = NDArray[np.float64]


class Refused(AssertionError):
    """The grader itself fails the check, for a reason that it can word."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason)
        self.reason = reason


class Remote(Proxy):
    """An object of the student's. It has no value to compare: only what it returns has."""

    __slots__ = ("_handle",)
    _handle: Handle

    def __init__(self, operate: Operate, handle: Handle) -> None:
        super().__init__(operate)
        object.__setattr__(self, "_handle", handle)

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> bool:
        return self is other or self._refuse()

    def __ne__(self, other: object) -> bool:
        return self is not other and self._refuse()

    def _refuse(self, *others: object, **keywords: object) -> NoReturn:
        raise Refused(
            message(
                "The check needs a plain value here, such as a number, text or an array, but it "
                "got an object of type {type}.",
                type=self._handle.type_name,
            )
        )

    __lt__ = __le__ = __gt__ = __ge__ = __bool__ = _refuse


def method(thing: Remote, name: str) -> Any:
    """A special method of a student's object, such as `__eq__`, for a check that tests it."""
    return thing._operate("getattr", (thing, name), {})


@dataclass(frozen=True, eq=False)
class Drawn:
    """Whatever has no field here is asked of Matplotlib's own object, in the child."""

    handle: Remote

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.handle, name)


@dataclass(frozen=True, eq=False)
class Line(Drawn):
    x: Array
    y: Array
    label: str


@dataclass(frozen=True, eq=False)
class Axes(Drawn):
    title: str
    xlabel: str
    ylabel: str
    legend: list[str]
    lines: list[Line]
    # A row of x and y for each marker, and of left, bottom, width and height for each bar.
    points: Array
    bars: Array


@dataclass(frozen=True, eq=False)
class Figure(Drawn):
    """It answers for its first axes too, so `figure.xlabel` is `figure.axes[0].xlabel`."""

    heading: str
    axes: list[Axes]

    @property
    def title(self) -> str:
        return (self.axes[0].title if self.axes else "") or self.heading

    def __getattr__(self, name: str) -> Any:
        if name not in Axes.__dataclass_fields__:
            return super().__getattr__(name)
        if not self.axes:
            raise Refused(message("The figure is empty."))
        return getattr(self.axes[0], name)


def figure_of(fields: dict[str, Any]) -> Figure:
    """From what the child says of a figure. Raises an exception if that is not in order."""

    def axes_of(fields: dict[str, Any]) -> Axes:
        return Axes(**{**fields, "lines": [Line(**line) for line in fields["lines"]]})

    figure = Figure(**{**fields, "axes": list(map(axes_of, fields["axes"]))})
    if not isinstance(figure.handle, Remote):
        raise TypeError("the figure has no handle")
    return figure
