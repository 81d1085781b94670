"""The life of a check process: it runs one body after another, and reaches children by asking."""

import gc
import os
import shutil
import signal
import site
import socket
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

import msgspec

from autograder.course.errors import UserError
from autograder.course.settings import Limits
from autograder.live import bodies
from autograder.live.tasks import (
    OUT_OF_MEMORY,
    BeginReferences,
    Fault,
    FromChecks,
    Halt,
    Importing,
    Pass,
    Remember,
    Task,
    ToChecks,
    Verdict,
)
from autograder.protocol.live import Acted, Question
from autograder.protocol.problems import Problem
from autograder.runtimes.connection import Answerer, Stopped
from autograder.runtimes.native.sockets import socket_from
from autograder.runtimes.wire import HEADER_BYTES, frame
from autograder.wording import _, use_language

if sys.platform == "linux":
    import resource

TO_CHECKS: msgspec.msgpack.Decoder[ToChecks] = msgspec.msgpack.Decoder(ToChecks)
# A body that outlives a killed grader ends itself this long after its limit.
LAST_RESORT_SECONDS = 120


def main() -> NoReturn:
    """Standard input names the socket, and the grader's folders of libraries."""
    handle, folders = msgspec.msgpack.decode(sys.stdin.buffer.read())
    for folder in list(sys.path):
        if folder.endswith("-packages"):
            site.addsitedir(folder)
    sys.path += [folder for folder in folders if folder not in sys.path]
    home = tempfile.tempdir = str(Path.cwd())
    line = Line(socket_from(handle), home)
    gc.freeze()
    try:
        Serving(line).serve()
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


class Line:
    """The socket to the grader. This process ends when it closes, whatever a body catches."""

    def __init__(self, connection: socket.socket, home: str) -> None:
        self.connection, self.read, self.home = connection, connection.makefile("rb").read, home

    def send(self, message: FromChecks) -> None:
        try:
            self.connection.sendall(frame(message))
        except OSError:
            self._end()

    def receive(self) -> ToChecks:
        try:
            body = self.read(int.from_bytes(self.read(HEADER_BYTES)))
        except OSError:
            self._end()
        except MemoryError:
            os._exit(OUT_OF_MEMORY)
        return TO_CHECKS.decode(body) if body else self._end()

    def _end(self) -> NoReturn:
        shutil.rmtree(self.home, ignore_errors=True)
        os._exit(0)


class Relayed:
    """A task's `Children`, which only the grader can reach."""

    def __init__(self, line: Line) -> None:
        self.line = line

    def begin_references(self) -> None:
        self.line.send(BeginReferences())
        if isinstance(reply := self.line.receive(), Halt):
            raise Stopped(reply.problem)

    def ask(self, request: Pass, answer: Answerer) -> Acted:
        self.line.send(request)
        while isinstance(reply := self.line.receive(), Question):
            try:
                self.line.send(answer(reply))
            except BaseException as error:
                # The child waits for an answer that will not come, so the grader must end it.
                problem = error.problem if isinstance(error, Stopped) else Problem(kind="exited")
                self.line.send(Halt(problem))
                self.line.receive()
                raise
        if isinstance(reply, Halt):
            raise Stopped(reply.problem)
        assert isinstance(reply, Acted)
        return reply


class Serving:
    def __init__(self, line: Line) -> None:
        self.line = line
        self.bodies = bodies.Bodies()
        self.limits = Limits()
        self.imports_seen: set[str] = set()

    def serve(self) -> NoReturn:
        self.line.send(Importing())
        sys.meta_path.insert(0, self)
        while True:
            request = self.line.receive()
            if isinstance(request, Remember):
                self.bodies.remember(request)
            else:
                assert isinstance(request, Task)
                self.line.send(self._outcome(request))

    def find_spec(self, name: str, *where: object) -> None:
        """Python asks this first at each import. A library's time and memory are not the body's."""
        if name not in self.imports_seen:
            self.imports_seen.add(name)
            self.line.send(Importing())
            self._limit_memory()

    def _outcome(self, task: Task) -> Verdict | Fault:
        use_language(task.language)
        self.limits = task.limits
        self._limit_memory()
        if sys.platform != "win32":
            signal.setitimer(signal.ITIMER_PROF, task.limits.cpu_seconds + LAST_RESORT_SECONDS)
        try:
            return self.bodies.run(task, Relayed(self.line))
        except MemoryError:
            raise
        except UserError as error:
            return Fault(str(error))
        except Exception as error:
            return Fault(_("The grader failed: {cause}", cause=f"{type(error).__name__}: {error}"))

    def _limit_memory(self) -> None:
        """Elsewhere the grader measures it."""
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, bodies.memory_for_a_body(self.limits))
