"""What a WebAssembly child and the grader say beyond what every child does."""

import msgspec
from msgspec import Struct

from autograder.protocol.problems import Count, Name
from autograder.runtimes.wire import FromChild

# These agree with loader.mjs.
SUPPLY_BIT = 2**31
PULSE_SIGNAL = 10

# Where a child sees the runtime's folder, the engine while a snapshot is made, and its scratch.
RUNTIME, ENGINE, SCRATCH = "/runtime", "/engine", "/scratch"


class Offer(Struct):
    """The first frame: the files that the child may read, as its paths for them and their sizes."""

    files: list[tuple[str, int]]


class WantsFile(Struct, tag=True):
    """Answered with the content of the file at this position in the Offer."""

    position: Count


class WantsLibrary(Struct, tag=True):
    """Answered with the folders to import it from, of which there may be none."""

    module: Name


class Lacks(Struct, tag=True):
    """The code has used a feature that WebAssembly does not have, named as in Python."""

    feature: Name


class NarrowIntegers(Struct, tag=True):
    """The code may rely on NumPy's own integers having 64 bits."""


class Interpreting(Struct, tag=True):
    """The code has lately spent its time in Python itself, and not in long numerical routines."""


class Wrote(Struct, tag=True):
    """The size of the files that the child keeps in memory, whenever that changes."""

    size: int
    count: int


FromGuest = FromChild | WantsFile | WantsLibrary | Lacks | NarrowIntegers | Interpreting | Wrote
FROM_GUEST: msgspec.msgpack.Decoder[FromGuest] = msgspec.msgpack.Decoder(FromGuest)
