"""What the grader tells its fork server."""

import msgspec
from msgspec import Struct

from autograder.runtimes.wire import Isolation

MAX_COMMAND_BYTES = 4096


class ServerSettings(Struct):
    """Read from standard input. The commands then come over `channel`."""

    channel: int
    base: str
    isolation: Isolation
    readable: list[str]
    secrets: list[str]


class Load(Struct, tag=True):
    module: str


class Fork(Struct, tag=True):
    """Comes with the descriptor of the child's channel, and is answered with the child's id."""

    module: str


class Warm(Struct, tag=True, frozen=True):
    module: str
    library: str


class End(Struct, tag=True):
    pid: int
    wants_status: bool = False


Command = Load | Fork | Warm | End
COMMANDS: msgspec.msgpack.Decoder[Command] = msgspec.msgpack.Decoder(Command)
