"""The part of a key that live checks and failed helpers need. It holds no solution."""

from typing import Literal

from msgspec import Struct

Kind = Literal[
    "number",
    "array",
    "empty",  # an empty array, or a collection that holds one
    "items",
    "no items",
    "nothing",
    "argument",  # one of the call's own arguments
    "object",
    "raised",
    "other",
]


class Sketch(Struct, frozen=True, array_like=True):
    """Enough of a value to tell whether another equals it."""

    # A digest of all but its numbers: shapes, text and labels.
    outline: str
    # Its numbers as little-endian doubles. Many numbers are kept as a sample and totals.
    numbers: bytes
    kind: Kind


class Transcript(Struct, array_like=True):
    """What one implementation gave to one check, call by call, and whether the check passed."""

    passed: bool
    results: list[Sketch]


class LiveCheck(Struct, omit_defaults=True):
    # For the check's `rng`. It is derived from the course's seed, and does not reveal it.
    seed: bytes
    reference: Transcript
    # One for each of `ExerciseKey.mistakes`. None where it equals the reference's.
    mistaken: list[Transcript | None] = []
    # The reference draws a figure, so the student's drawing is real too.
    draws: bool = False
    # The exercise's helpers that the check calls itself.
    helpers: tuple[str, ...] = ()


class HelperAnswers(Struct, omit_defaults=True):
    """What a right helper returned, each time that a right dependant called it."""

    arguments: list[Sketch] = []
    # Each is a `Value` in MessagePack, since JSON has no NaN.
    results: list[bytes] = []
    # Of a helper that maps each number by itself: its inputs in rising order, and their outputs.
    inputs: bytes = b""
    outputs: bytes = b""


class LiveKey(Struct, omit_defaults=True):
    # The file of checks, by its path in the course, and its text.
    path: str = ""
    source: str = ""
    # The other files that it names, by their paths in the course.
    files: dict[str, bytes] = {}
    checks: dict[str, LiveCheck] = {}
    helpers: dict[str, HelperAnswers] = {}
