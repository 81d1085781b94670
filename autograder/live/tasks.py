"""What the grader and the runner of a check's body say to each other."""

import abc
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from autograder.course.settings import Limits
from autograder.marking.live_key import LiveKey, Sketch, Transcript
from autograder.marking.scorecard import Failure
from autograder.protocol.live import Act, Acted, Answer, Question
from autograder.protocol.problems import Problem
from autograder.runtimes.connection import Answerer

# The child that runs the student's code, or the one that runs the reference helpers.
Side = Literal["student", "references"]
WhenToDraw = Literal["always", "if it fails", "never"]
# The status of a check process that had too little memory left even to say so.
OUT_OF_MEMORY = 3


class Remember(Struct, tag=True):
    """A key is sent once. Tasks then name it by its place among those sent."""

    key: LiveKey
    course: str


class Helpers(Struct, omit_defaults=True):
    """How the calls of a failed helper are answered."""

    # Each folded name that the child may ask for, and the exercise that it means.
    answerable: dict[str, str] = {}
    # The helpers in the references' child. With none, the keys' recorded answers are used.
    references: tuple[str, ...] = ()
    keys: tuple[int, ...] = ()
    are_logged: bool = False


class Target(Struct, omit_defaults=True):
    """What `student` offers. The exercise is loaded in the child already."""

    exercise: str
    parameters: tuple[str, ...]
    # The helpers that the check calls itself: the hand-in's own, and right ones in their place.
    own_helpers: tuple[str, ...] = ()
    right_helpers: tuple[str, ...] = ()


class Task(Struct, tag=True):
    """Run one check. Answered by a Verdict or a Fault."""

    key: int
    name: str
    hidden: bool
    seed: bytes
    target: Target
    helpers: Helpers
    limits: Limits
    language: str
    picture: WhenToDraw
    # None while `build` records it.
    reference: Transcript | None


class Pass(Struct, tag=True):
    """Pass this on to a child. Answered by its Acted, after any Questions, or by a Halt."""

    to: Side
    act: Act


class Halt(Struct, tag=True):
    """The exchange with a child is over, with no reply."""

    problem: Problem


class BeginReferences(Struct, tag=True):
    """Load the reference helpers afresh. Answered by an empty Acted, or by a Halt."""


class Importing(Struct, tag=True):
    """The first student's check imports the libraries for all, and must not pay for that."""


class HelperCall(Struct, array_like=True):
    arguments: Sketch
    # A `Value` in MessagePack. None if the result is not plain data.
    result: bytes | None
    # Doubles, if it was given one array or number and returned another of the same shape.
    inputs: bytes | None = None
    outputs: bytes = b""


class BodyError(Struct):
    """What a body raised, for its author."""

    type_name: str
    text: str
    line: int
    # The grader raised it, and the failure's reason words it.
    is_refusal: bool


class Verdict(Struct, tag=True, omit_defaults=True):
    transcript: Transcript
    failure: Failure | None = None
    # What went wrong in the student's code, if that is why the check failed.
    problem: Problem | None = None
    # The problem ended the child or the body.
    was_stopped: bool = False
    picture: bytes = b""
    forbidden: frozenset[str] = frozenset()
    # The helpers whose right value was asked for, and not known.
    unanswered: frozenset[str] = frozenset()

    # Only `build` reads the rest.
    error: BodyError | None = None
    # The exercises that the body called.
    used: frozenset[str] = frozenset()
    draws: bool = False
    data_files: frozenset[str] = frozenset()
    helper_calls: dict[str, list[HelperCall]] = {}


class Fault(Struct, tag=True):
    """The check could not be run, through no doing of the student's."""

    text: str


ToChecks = Remember | Task | Acted | Question | Halt
FromChecks = Pass | Answer | Halt | BeginReferences | Importing | Verdict | Fault


class Children(Protocol):
    """The children that one check talks to. Both methods raise Stopped."""

    def ask(self, request: Pass, answer: Answerer) -> Acted: ...

    def begin_references(self) -> None: ...


class BodyRunner(abc.ABC):
    """It runs one task at a time."""

    def __init__(self) -> None:
        self.keys: list[LiveKey] = []

    def number_of(self, key: LiveKey, course: Path) -> int:
        for number, known in enumerate(self.keys):
            if known is key:
                return number
        self.remember(Remember(key, str(course)))
        self.keys.append(key)
        return len(self.keys) - 1

    @abc.abstractmethod
    def remember(self, request: Remember) -> None: ...

    @abc.abstractmethod
    def run(self, task: Task, children: Children) -> Verdict: ...


class BodyRunners(Protocol):
    """What all of a marker's hand-ins share."""

    def lent(self) -> AbstractContextManager[BodyRunner]: ...

    def close(self) -> None: ...
