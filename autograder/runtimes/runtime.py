"""What every runtime offers. Nothing here or above assumes a pid, a socket or a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from msgspec import Struct

from autograder.course.settings import Limits
from autograder.protocol.problems import Problem
from autograder.runtimes.wire import FromChild, Isolation, Program, ToChild, WorkerSpec
from autograder.wording import Message

__all__ = ["Access", "Child", "Ended", "Garbled", "Program", "Runtime", "Usage", "WorkerSpec"]

# How long `Child.receive` waits, and so how often a busy child is measured.
POLL_SECONDS = 0.05
MAX_THREADS = 64


@dataclass(frozen=True)
class Access:
    """What guarded code may read, beside libraries and its own hand-in, and what it must not."""

    readable: Sequence[Path] = ()
    secrets: Sequence[Path] = ()


class Usage(Struct, frozen=True):
    """What a child has used since it started."""

    cpu_seconds: float
    threads: int = 1
    # True while it waits for the machine or for the grader, which is not its code's doing.
    is_held_up: bool = False
    # Set where the system does not refuse the allocation itself.
    is_over_memory: bool = False
    # How many of its CPU seconds count as one, since the limits are set for a native Python.
    handicap: float = 1


class Ended(Exception):
    """A child has gone. `signal` names the one that crashed it."""

    def __init__(
        self, how: Literal["exited", "crashed", "killed"] = "exited", signal: str = ""
    ) -> None:
        self.how, self.signal = how, signal


class Garbled(Exception):
    """A child sent what is no message, or one that is too large."""


class Child(Protocol):
    """The grader's handle on one worker. It serves one hand-in, and is never used again."""

    # Its working folder and its hand-in, as its code sees them.
    scratch: str
    root: str | None

    def send(self, *messages: ToChild) -> None:
        """A child that has gone, or no longer listens, is noticed when its reply is awaited."""

    def receive(self) -> FromChild | None:
        """Its next message, or None after a short wait. Raises Ended or Garbled."""

    def usage(self) -> Usage | None:
        """None if it cannot be measured any more."""

    def scratch_excess(self) -> Problem | None:
        """The limit on its files that it has passed, if any."""

    def lacks(self) -> list[Message]:
        """What its code may have needed and did not get, which is never the student's fault."""

    def ask_where(self) -> None:
        """Prompt it to send a Here, although its code is busy."""

    def end(self) -> None:
        """End it, whatever it is doing, and remove all that it wrote."""


class Runtime(Protocol):
    """A place where children run. Any number of threads may use one at once."""

    isolation: Isolation

    def prepare(self, worker: WorkerSpec) -> None:
        """Begin whatever makes this worker's children quick to start, without waiting for it."""

    def start(self, worker: WorkerSpec, limits: Limits, root: Path | None) -> Child:
        """A child that waits for its Start. It may read the hand-in at `root`."""

    def close(self) -> None: ...
