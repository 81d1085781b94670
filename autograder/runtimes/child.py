"""The part of a child that is the same in every runtime: it hands requests to a worker."""

import contextlib
import importlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from types import FrameType, ModuleType
from typing import NoReturn, Protocol

from msgspec import Struct

from autograder.protocol.messages import Reply, Request
from autograder.protocol.problems import Location
from autograder.runtimes.scratch_size import size_and_count
from autograder.runtimes.wire import (
    HEADER_BYTES,
    TO_CHILD,
    Here,
    Imported,
    Ready,
    Reset,
    Start,
    TestGuards,
    ToChild,
    WasReset,
    Where,
)

FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR")


class Worker(Protocol):
    """A language's work in a child. It is made as `Worker(start)`, once the guards are on.

    One whose WorkerSpec has a program is made as `Worker(start, process)`, with a Popen whose
    stdin and stdout are pipes, and raises EOFError if that process ends.

    It may have `reset() -> bool`, which forgets what was loaded, and is true if no code that ran
    can have changed the process. The child then serves on, where a new one would be started.

    The engine's files cannot be read by then, so its module imports all that it needs at the top.
    The module may also have `HEAVY_LIBRARIES`, the names of libraries that are worth importing
    ahead once several students have used them, and `WARMING_MODULE`, the name of a module whose
    `warm_up()` runs once in the process that children are copied from, as its
    `warm_up_library(name)` does after each of those imports.
    """

    # Set once it is made. Sends a question in the middle of a call, and waits for the next request.
    ask: Callable[[Reply], Request]

    def answer(self, request: Request) -> Iterable[Reply]: ...

    def where(self, frame: FrameType) -> Location | None:
        """The student's line that keeps `frame` busy."""


def warm_up(worker_module: ModuleType) -> None:
    """Pay the costs of a worker's first use."""
    if name := getattr(worker_module, "WARMING_MODULE", None):
        importlib.import_module(name).warm_up()


def import_ahead(worker_module: ModuleType, library: str) -> None:
    """The same for one of its heavy libraries. The name comes from a child, so it is checked."""
    if library in getattr(worker_module, "HEAVY_LIBRARIES", ()):
        importlib.import_module(library)
        if name := getattr(worker_module, "WARMING_MODULE", None):
            importlib.import_module(name).warm_up_library(library)


def read_message(read: Callable[[int], bytes]) -> ToChild:
    return TO_CHILD.decode(read(int.from_bytes(read(HEADER_BYTES))))


def move_into(scratch: str) -> None:
    """Make `scratch` the place where any library would keep a file."""
    os.chdir(scratch)
    for name in FOLDER_VARIABLES:
        os.environ[name] = scratch
    tempfile.tempdir = scratch


class Host:
    """Holds one worker, and sends its replies."""

    def __init__(
        self,
        start: Start,
        send: Callable[[Struct], None],
        receive: Callable[[], ToChild],
        open_doors: Callable[[TestGuards], Iterable[str]],
        *program: object,
    ) -> None:
        module = importlib.import_module(start.worker.module)
        self.worker: Worker = module.Worker(start, *program)
        self.worker.ask, self.scratch = self._ask, start.scratch
        self.send, self.receive, self.open_doors = send, receive, open_doors
        # Subtracting sets would touch every module's name, and a fork copies each page touched.
        heavy = getattr(module, "HEAVY_LIBRARIES", ())
        self.not_imported = {name for name in heavy if name not in sys.modules}

    def serve(self) -> NoReturn:
        while True:
            self._obey(self.receive())

    def _ask(self, question: Reply) -> Request:
        self.send(question)
        answer = self.receive()
        assert not isinstance(answer, Start | Where | Reset | TestGuards)
        return answer

    def _obey(self, message: ToChild) -> None:
        if isinstance(message, TestGuards):
            self.send(Ready(tuple(door[:1000] for door in self.open_doors(message))[:100]))
        elif isinstance(message, Reset):
            reset = getattr(self.worker, "reset", None)
            self.send(WasReset(bool(reset and reset()) and size_and_count(self.scratch) == (0, 0)))
        elif not isinstance(message, Start | Where):
            for reply in self.worker.answer(message):
                self._report_imports()
                self.send(reply)

    def tell_where(self, frame: FrameType | None) -> None:
        # This interrupts the student's code, which must never see an exception of ours.
        with contextlib.suppress(Exception):
            self.send(Here(frame and self.worker.where(frame)))

    def _report_imports(self) -> None:
        if imported := tuple(filter(sys.modules.__contains__, self.not_imported)):
            self.not_imported.difference_update(imported)
            self.send(Imported(imported))
