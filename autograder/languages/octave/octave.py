"""The worker's end of the talk with Octave. The other end is driver/autograder_serve.m.

A request is one statement for the driver to run, after its length in eight digits. Arguments go in
a file. The reply is some lines of `@ word details`, and then `@ done`. Text is sent in hexadecimal
and numbers in base 64, so that no locale or line ending can change them.
"""

import base64
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Protocol

import numpy as np

from autograder.protocol.value_types import MAX_AXES, Handle, Numbers
from autograder.protocol.values import Array, numbers_of

# Every bundle has this name, since a new one would make Octave read all its folders again.
BUNDLE = "autograder_bundle"
ARGUMENTS_FILE = "arguments.bin"


class Process(Protocol):
    stdin: IO[bytes]
    stdout: IO[bytes]


@dataclass
class Failure:
    """An error, as Octave gives it."""

    identifier: str = ""
    message: str = ""
    # The name of the file and the line of each call that led to it, the innermost first.
    frames: list[tuple[str, int]] = field(default_factory=list)


@dataclass
class Outcome:
    values: list[Numbers | Handle] = field(default_factory=list)
    failure: Failure | None = None
    printed: str = ""
    # What the stand-in logged, and the forbidden functions that ran.
    log: list[float] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    is_too_large: bool = False
    # The answer to a question.
    is_yes: bool = False


class Octave:
    def __init__(self, process: Process, scratch: Path, most_numbers: int, most_text: int) -> None:
        self.process, self.scratch = process, scratch
        self.most_numbers, self.most_text = most_numbers, most_text
        self.has_whole_library = False
        # Its start is no part of the time that any exercise is allowed.
        self._outcome()

    def load(self, text: str) -> Failure | None:
        """Make a bundle's function the one that `call_each` calls."""
        (self.scratch / f"{BUNDLE}.m").write_bytes(text.encode(errors="replace"))
        return self._ask(f'graded = load_bundle(home, "{BUNDLE}");').failure

    def call_each(
        self, calls: list[list[Array]], shared: tuple[str, ...], wanted: int
    ) -> Iterator[Outcome]:
        """The outcome of each call as it ends, up to the first that fails. Take them all.

        Each argument has at least two axes. The last ones become the globals `shared`.
        """
        data = b"".join(argument.tobytes(order="F") for call in calls for argument in call)
        (self.scratch / ARGUMENTS_FILE).write_bytes(data)
        sizes = _cell(_cell(str(list(each.shape)) for each in call) for call in calls)
        names = _cell(f'"{name}"' for name in shared)
        self._send(
            f'reply = call_each(graded, read_calls([home "/{ARGUMENTS_FILE}"], {sizes}), '
            f"{names}, {wanted}, {self.most_numbers}, {self.most_text});"
        )
        for _call in calls:
            yield (outcome := self._outcome())
            if outcome.failure:
                return
        self._outcome()

    def add_whole_library(self) -> None:
        """Octave starts with the folders that most code needs, which halves its start."""
        if not self.has_whole_library:
            self.has_whole_library = True
            self._ask("add_library();")

    def look_again(self) -> None:
        """Octave does not notice a file that is newer than its last look at the folder."""
        self._ask("rehash();")

    def is_known_to_matlab(self, name: str) -> bool:
        return self._ask(f'reply = yes_if(is_known_to_matlab("{name}"));').is_yes

    def tidy_up(self) -> bool:
        """Remove our files. True if no global variable, open file or change of folder is left."""
        for name in (f"{BUNDLE}.m", ARGUMENTS_FILE):
            (self.scratch / name).unlink(missing_ok=True)
        return self._ask("reply = yes_if(is_as_it_began(home));").is_yes

    def _ask(self, statement: str) -> Outcome:
        self._send(statement)
        return self._outcome()

    def _send(self, statement: str) -> None:
        request = statement.encode()
        try:
            self.process.stdin.write(b"%08d%b" % (len(request), request))
            self.process.stdin.flush()
        except OSError as error:
            raise EOFError from error

    def _outcome(self) -> Outcome:
        outcome, failure = Outcome(), Failure()
        # A number takes under eleven characters in base 64, and a byte of text takes two.
        longest = 11 * self.most_numbers + 2 * self.most_text + 20_000
        while line := self.process.stdout.readline(longest):
            match line.decode("ascii", "replace").split():
                case ["@", "done"]:
                    return outcome
                case ["@", "frame", number, *file]:
                    failure.frames.append((Path(_text(file)).stem, int(number)))
                case ["@", "identifier", *text]:
                    failure.identifier = _text(text)
                case ["@", "message", *text]:
                    failure.message, outcome.failure = _text(text), failure
                case ["@", word, *details]:
                    _note(outcome, word, details)
        raise EOFError


def _cell(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def _note(outcome: Outcome, word: str, details: list[str]) -> None:
    match word:
        case "numbers":
            outcome.values.append(_numbers(details[0], details[1:]))
        case "other":
            outcome.values.append(Handle(details[0][:100]))
        case "too-large":
            outcome.is_too_large = True
        case "printed":
            outcome.printed = _text(details)
        case "log":
            outcome.log = _doubles(details).tolist()
        case "forbidden":
            outcome.forbidden += details
        case "yes":
            outcome.is_yes = True


def _text(details: list[str]) -> str:
    return bytes.fromhex("".join(details)).decode(errors="replace")


def _doubles(details: list[str]) -> Array:
    return np.frombuffer(base64.b64decode("".join(details)), float)


def _numbers(size: str, details: list[str]) -> Numbers | Handle:
    shape = [int(length) for length in size.split(",")[:-1]]
    numbers = _doubles(details)
    if len(shape) > MAX_AXES:
        return Handle("array")
    # MATLAB's empty list has two axes, and NumPy's has one.
    return numbers_of(numbers.reshape(shape, order="F") if numbers.size else numbers)
