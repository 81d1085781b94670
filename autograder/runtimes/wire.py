"""What a runtime and its child say around a worker's requests and replies, and how it is framed."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from autograder.protocol.messages import Reply, Request
from autograder.protocol.problems import Location

Isolation = Literal["landlock", "user", "wasm", "none"]
Text = Annotated[str, Meta(max_length=1000)]
Texts = Annotated[tuple[Text, ...], Meta(max_length=100)]

HEADER_BYTES = 4
# A child whose program was ended by a signal exits with this plus the signal, as a shell does.
PROGRAM_SIGNALLED = 128


class Program(Struct, frozen=True):
    """An interpreter that runs beside a worker, under the same guards and limits."""

    command: tuple[str, ...]
    readable: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    # Whether it gets SIGINT at a time-out, before its worker is asked where the code is.
    interrupt: bool = False
    # How many times slower than Python's its loops are. The time limits stretch by this.
    handicap: float = 1


class WorkerSpec(Struct, frozen=True):
    """Names the module whose `Worker` does a language's work in a child. See `child.Worker`."""

    module: str
    program: Program | None = None


class Start(Struct, tag=True):
    """The first message. The child is confined before it reads another."""

    worker: WorkerSpec
    scratch: str
    root: str | None
    memory_mb: float
    scratch_mb: float
    returned_mb: float
    output_characters: int


class Where(Struct, tag=True):
    """Asks a busy child which line it is on, where no signal can."""


class Reset(Struct, tag=True):
    """Asks whether the child is as good as a new one, once it has forgotten what it loaded."""


class WasReset(Struct, tag=True):
    is_as_new: bool


class TestGuards(Struct, tag=True):
    """Answered by a Ready that lists each forbidden action that succeeded."""

    secrets: list[str]
    outside: str


class Ready(Struct, tag=True):
    faults: Texts = ()
    program_id: int | None = None


class Here(Struct, tag=True):
    location: Location | None


class Imported(Struct, tag=True):
    """The code has loaded these of its worker's `HEAVY_LIBRARIES`."""

    libraries: Texts


ToChild = Request | Start | Where | Reset | TestGuards
FromChild = Reply | Ready | Here | Imported | WasReset
TO_CHILD: msgspec.msgpack.Decoder[ToChild] = msgspec.msgpack.Decoder(ToChild)
FROM_CHILD: msgspec.msgpack.Decoder[FromChild] = msgspec.msgpack.Decoder(FromChild)


def frame(message: Struct) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body
