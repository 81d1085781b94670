"""What a live check and a child say to each other, and how a child asks the parent in mid-call."""

from typing import Annotated

from msgspec import Meta, Struct

from autograder.protocol.problems import MAX_MESSAGE, Count, Name, Problem
from autograder.protocol.value_types import Value

MAX_FILES = 200
# The content of each file that changed, or None if it is gone. A folder's name ends in a slash.
FileChanges = Annotated[dict[Name, bytes | None], Meta(max_length=MAX_FILES)]


class Raised(Struct, frozen=True):
    """An exception, as far as `except` and `pytest.raises` look at one."""

    # Its class and that class's bases, each as "module:name".
    classes: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=20)]
    text: Annotated[str, Meta(max_length=MAX_MESSAGE)]


class Definition(Struct, frozen=True):
    """Where a worker finds a candidate again."""

    name: Name
    file: Name
    statement: Count


class Begin(Struct, tag=True):
    """Starts a check, after a Run has loaded its exercise. It is not answered.

    Handle 0 is then the exercise, and the handles after it are `helpers`.
    """

    helpers: tuple[Definition, ...] = ()


class Act(Struct, tag=True, omit_defaults=True):
    """Apply an operation, such as "call" or "getattr", to the first argument. Answered by Acted."""

    operation: str
    arguments: tuple[Value, ...]
    keywords: dict[str, Value] = {}
    # None lets the random generators go on from where they are.
    seed: int | None = None
    files: FileChanges = {}
    # The paths, in the shared folder, whose changes are to be sent back.
    shared: tuple[str, ...] = ()


class Acted(Struct, tag=True, omit_defaults=True):
    value: Value = None
    raised: Raised | None = None
    problem: Problem | None = None
    # Arguments are numbered in order, with those given by keyword last.
    returned_argument: Count | None = None
    changed: Annotated[dict[Count, Value], Meta(max_length=100)] = {}
    figures: Annotated[tuple[Value, ...], Meta(max_length=100)] = ()
    files: FileChanges = {}
    printed: Annotated[str, Meta(max_length=101_000)] = ""
    forbidden: Annotated[tuple[Name, ...], Meta(max_length=100)] = ()


class Question(Struct, tag=True, omit_defaults=True):
    """The child uses something that the parent lent it, or calls a helper by its folded name."""

    subject: Count | Name
    operation: Name
    arguments: tuple[Value, ...] = ()
    keywords: dict[Name, Value] = {}


class Answer(Struct, tag=True, omit_defaults=True):
    value: Value = None
    raised: Raised | None = None
    # The arguments that the call changed, numbered as in `Acted`.
    changed: dict[Count, Value] = {}
