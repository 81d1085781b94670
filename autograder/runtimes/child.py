"""The process that runs a student's code. It is given inputs and sends back plain data."""

import contextlib
import io
import os
import queue
import site
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from msgspec import structs

from autograder.languages.python import old_numpy
from autograder.languages.python.finding import find
from autograder.languages.python.importing import SiblingFinder, Workspace
from autograder.languages.python.parsing import Program
from autograder.protocol import messages
from autograder.protocol.messages import Loaded, Numbers, Problem, Returned, Setup, Start
from autograder.protocol.values import TooLarge, pack_result, unpack_argument
from autograder.runtimes.self_test import open_doors

# Slow to import, so the server loads one for all later children once students use it.
HEAVY_LIBRARIES = ("pandas", "matplotlib.pyplot", "scipy.linalg", "scipy.stats", "sklearn.metrics")


class Printed(io.TextIOBase):
    """Keeps the first characters of what is printed."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self.limit, self.text = limit, ""

    def write(self, text: str) -> int:
        if len(self.text) <= self.limit:
            self.text += text[: self.limit + 1]
        return len(text)

    def close(self) -> None:
        """The next exercise prints here too."""

    def reconfigure(self, **_: object) -> None:
        """Scripts call this to choose their console's encoding."""

    def take(self) -> str:
        text, self.text = self.text, ""
        return messages.sendable(text, self.limit) + ("\n[...]" if len(text) > self.limit else "")


class Child:
    def __init__(self, channel: socket.socket) -> None:
        self.channel, self.incoming = channel, channel.makefile("rb")
        self.sending = threading.Lock()
        self.requests: queue.SimpleQueue[messages.Request] = queue.SimpleQueue()
        self.programs: list[Program] = []
        self.workspace: Workspace | None = None
        self.finder = SiblingFinder()

    def serve(self, confine: Callable[[Start], None]) -> NoReturn:
        try:
            start = self._receive()
            assert isinstance(start, Start)
            self._settle_in(start, confine)
            while True:
                self._answer(self.requests.get())
        finally:
            os._exit(1)

    def _settle_in(self, start: Start, confine: Callable[[Start], None]) -> None:
        self.start, self.printed = start, Printed(start.output_characters)
        try:
            os.chdir(start.scratch)
            for name in ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR"):
                os.environ[name] = start.scratch
            tempfile.tempdir = start.scratch
            confine(start)
        except Exception as error:
            self._send(messages.Ready((f"{type(error).__name__}: {error}"[:1000],)))
            raise
        warnings.simplefilter("ignore")
        site.setquit()
        old_numpy.restore_names()
        sys.meta_path.append(self.finder)
        # A thread that starts before the guards would stay outside them.
        threading.Thread(target=self._listen, daemon=True).start()
        self._send(messages.Ready())

    def _receive(self) -> messages.Request:
        size = int.from_bytes(self.incoming.read(messages.HEADER_BYTES))
        return messages.REQUESTS.decode(self.incoming.read(size))

    def _send(self, reply: messages.Reply) -> None:
        with self.sending:
            self.channel.sendall(messages.frame(reply))

    def _listen(self) -> None:
        """Answers while the student's code is busy, and ends the process with the grader."""
        try:
            while True:
                request = self._receive()
                if isinstance(request, messages.Where):
                    frame = sys._current_frames()[threading.main_thread().ident or 0]
                    place = self.workspace.busy_loop(frame) if self.workspace else None
                    self._send(messages.Here(place))
                else:
                    self.requests.put(request)
        finally:
            os._exit(1)

    def _answer(self, request: messages.Request) -> None:
        match request:
            case messages.Open(sources):
                self.programs = [Program(source) for source in sources]
            case messages.Find(names):
                self._send(find(self.programs, names))
            case messages.TestGuards(secrets, outside):
                self._send(messages.Ready(tuple(open_doors(secrets, outside))[:100]))
            case messages.Run(setup, several_parts, calls):
                sys.stdin, sys.stdout, sys.stderr = io.StringIO(), self.printed, self.printed
                if self.workspace is None or self.workspace.setup != setup:
                    self.loaded = self._load(setup)
                libraries = tuple(name for name in HEAVY_LIBRARIES if name in sys.modules)
                self._send(structs.replace(self.loaded, libraries=libraries))
                for arguments in calls if self.loaded.problem is None else ():
                    self._send(self._call(arguments, setup.forms, several_parts))

    def _load(self, setup: Setup) -> Loaded:
        candidate = setup.candidate
        root = Path(self.start.root or self.start.scratch)
        folder = root if root.is_dir() else root.parent
        workspace = Workspace(self.programs, setup, folder, Path(self.start.scratch))
        self.workspace = workspace
        self.finder.use(workspace)
        old_numpy.used.clear()
        program = next(p for p in self.programs if p.source.file == candidate.start.file)
        script = workspace.script(program)
        try:
            self.function: Any = script.function(candidate.name, candidate.statement)
        except RecursionError as error:
            return Loaded(workspace.problem(error))
        self.printed.take()
        if not callable(self.function):
            statement = program.statements[candidate.statement]
            problem = Problem(f"{candidate.name} is not a function", candidate.start)
            is_definition = type(statement.node).__name__ == "FunctionDef"
            return Loaded(workspace.skipped.get(statement, problem), is_definition)
        broken = [block.problem for each in workspace.scripts for block in each.broken]
        return Loaded(
            variables=tuple(script.variables()),
            skipped=(*workspace.skipped.values(), *broken)[:100],
        )

    def _call(self, packed: list[Numbers], forms: tuple[str, ...], several_parts: bool) -> Returned:
        assert self.workspace
        shaped = list(zip(packed, forms or [""] * len(packed), strict=True))
        arguments = [unpack_argument(value, form) for value, form in shaped]
        shapes = [np.shape(argument) for argument in arguments]
        reply = Returned()
        try:
            result = self.function(*arguments)
            reply.parts = pack_result(result, several_parts, int(self.start.returned_mb * 2**17))
        except TooLarge:
            reply.problem = Problem(f"It returned more than {self.start.returned_mb:g} MB")
        except BaseException as error:
            reply.problem = self.workspace.problem(error)
        reply.changed = tuple(
            position
            for position, (value, argument) in enumerate(zip(packed, arguments, strict=True))
            if not value.plain
            and (
                argument.shape != shapes[position] or argument.astype("<f8").tobytes() != value.data
            )
        )
        reply.stood_in = self.workspace.stand_in.resolve(reply.parts)
        reply.printed, reply.old_names = self.printed.take(), tuple(sorted(old_numpy.used))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with contextlib.suppress(Exception):
                pyplot.close("all")
        return reply
