"""The stored form of what markers do. A marker's file holds one `Action` a line, as JSON."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from autograder.gradebook.markers.work import AnswerDigest

FORMAT = 1
MAX_COMMENT = 10_000
MAX_ITEM_TEXT = 1000

Points = Annotated[float, Meta(ge=-1e6, le=1e6)]
Topic = Literal["override", "correction", "extension", "comment", "reviewed"]


class Value(Struct, frozen=True, omit_defaults=True, tag_field="kind", tag=str.lower):
    """Something that a marker says."""


class Mark(Value, frozen=True):
    """The mark for one answer. With neither items nor `extra`, it gives no points at all."""

    student: str
    question: str
    items: tuple[str, ...] = ()
    # Added to what the items give. With no items, it is the mark as typed.
    extra: Points | None = None
    comment: str = ""
    answer: AnswerDigest = AnswerDigest()
    # The question's points at the time.
    out_of: Points = 0


class Item(Value, frozen=True):
    """A rubric item that was made or changed on the page."""

    question: str
    id: str
    text: str
    points: Points
    # Kept apart from the sign, so that a deduction that is lowered to 0 stays a deduction.
    deduction: bool = False
    deleted: bool = False
    # What assignment.toml gave at the time. A later change there outranks this one.
    given_points: Points | None = None


class Given(Value, frozen=True):
    """A copy of an item of assignment.toml, which keeps marks whole if the item goes from there."""

    question: str
    id: str
    text: str
    points: Points
    deduction: bool = False


class Decision(Value, frozen=True):
    """An entry about a student as a whole. A `value` of None withdraws it."""

    student: str
    topic: Topic
    value: Points | str | None = None
    # The digest of the hand-in that it was made for.
    files: str = ""

    def __post_init__(self) -> None:
        numeric = self.topic in ("override", "correction")
        if self.value is not None and numeric == isinstance(self.value, str):
            raise ValueError("the value does not suit the topic")


class Change(Struct, frozen=True, omit_defaults=True):
    value: Mark | Item | Given | Decision
    # The ids of the actions whose word on the same subject this supersedes.
    replaces: tuple[str, ...] = ()


class Action(Struct, frozen=True, omit_defaults=True):
    """One thing that a marker did. It counts wholly or, once undone, not at all."""

    format: int
    id: str
    assignment: str
    marker: str
    time: Annotated[datetime, Meta(tz=True)]
    changes: tuple[Change, ...] = ()
    undoes: str = ""
