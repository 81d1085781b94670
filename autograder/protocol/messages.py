"""What the grader and a child say to each other: plain data, in size-capped frames."""

import math
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

Isolation = Literal["landlock", "user", "none"]
Count = Annotated[int, Meta(ge=0, lt=2**31)]
Name = Annotated[str, Meta(max_length=1000)]
Names = Annotated[tuple[Name, ...], Meta(max_length=100)]
MAX_MESSAGE = 2000
MAX_PARTS = 6
MAX_CANDIDATES = 8
HEADER_BYTES = 4


class Location(Struct, frozen=True):
    """A line of a hand-in. In a notebook, lines count from the top of the cell."""

    file: Name
    line: Count
    cell: Count | None = None

    def __str__(self) -> str:
        if self.cell is None:
            return f"{self.file}:{self.line}"
        return f"{self.file}, cell {self.cell}, line {self.line}"


class Source(Struct, frozen=True):
    """A script (one cell) or a notebook. `problem` says why it could not be read."""

    file: str
    cells: list[str]
    notebook: bool = False
    problem: str = ""


class Numbers(Struct, frozen=True, omit_defaults=True):
    """An array as little-endian doubles. `kind` and `plain` restore an argument's type."""

    shape: Annotated[tuple[Count, ...], Meta(max_length=8)]
    data: bytes
    kind: Literal["float", "int", "bool"] = "float"
    plain: bool = False

    def __post_init__(self) -> None:
        if len(self.data) != 8 * math.prod(self.shape):
            raise ValueError("the data does not fill the shape")


class Problem(Struct, frozen=True):
    message: Annotated[str, Meta(max_length=MAX_MESSAGE)]
    location: Location | None = None


class Candidate(Struct, frozen=True):
    """A definition that may be the student's answer."""

    name: Name
    start: Location
    last_line: Count
    statement: Count = 0
    state: Literal["written", "broken", "stub"] = "written"
    parameters: Names = ()
    problem: Problem | None = None
    # How many of the parameters have no default, where its definition shows that.
    required: Count | None = None
    # A method, or a function imported under this name.
    indirect: bool = False

    def accepts(self, count: int) -> bool:
        return self.required is None or self.required <= count <= len(self.parameters)


class Setup(Struct, frozen=True):
    """One way to load and call a candidate."""

    candidate: Candidate
    forms: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    whole_file: bool = False
    old_numpy: bool = False
    # The documented position of each of its parameters, where they stand in another order.
    order: tuple[int, ...] = ()


class Start(Struct, tag=True):
    """The first message. The child is confined before it reads another."""

    isolation: Isolation
    scratch: str
    root: str | None
    memory_mb: float
    scratch_mb: float
    returned_mb: float
    output_characters: int


class Open(Struct, tag=True):
    sources: list[Source]


class Find(Struct, tag=True):
    names: tuple[str, ...]


class Run(Struct, tag=True):
    """Answered by one Loaded and, unless that holds a problem, one Returned for each call."""

    setup: Setup
    several_parts: bool
    calls: list[list[Numbers]]


class Where(Struct, tag=True):
    """Asks a busy child which line it is on."""


class TestGuards(Struct, tag=True):
    secrets: list[str]
    outside: str


class Ready(Struct, tag=True):
    faults: Names = ()


class Found(Struct, tag=True):
    candidates: Annotated[list[Candidate], Meta(max_length=MAX_CANDIDATES)]
    hint: Name = ""


class Loaded(Struct, tag=True):
    problem: Problem | None = None
    is_function: bool = True
    # Variables outside the function that it reads.
    variables: Names = ()
    skipped: Annotated[tuple[Problem, ...], Meta(max_length=100)] = ()
    libraries: Names = ()


class Returned(Struct, tag=True, omit_defaults=True):
    """One call's outcome. A part that holds no numbers is given by the name of its type."""

    parts: Annotated[list[Numbers | Name], Meta(max_length=MAX_PARTS)] = []
    problem: Problem | None = None
    changed: Annotated[tuple[Count, ...], Meta(max_length=100)] = ()
    printed: Annotated[str, Meta(max_length=101_000)] = ""
    # The parts that hold values from a stand-in, and whether one was called at all.
    stood_in: Annotated[tuple[Count, ...], Meta(max_length=MAX_PARTS)] | None = None
    old_names: Names = ()


class Here(Struct, tag=True):
    location: Location | None


Request = Start | Open | Find | Run | Where | TestGuards
Reply = Ready | Found | Loaded | Returned | Here
REQUESTS: msgspec.msgpack.Decoder[Request] = msgspec.msgpack.Decoder(Request)
REPLIES: msgspec.msgpack.Decoder[Reply] = msgspec.msgpack.Decoder(Reply)


def frame(message: Request | Reply) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body


def sendable(text: str, limit: int) -> str:
    """Student's text, cut to `limit` and free of halves of characters."""
    return text[:limit].encode(errors="replace").decode()
