"""The grader's end of a check process. It passes calls on, and ends a body that overruns."""

import contextlib
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.course.settings import Limits
from autograder.live.tasks import (
    OUT_OF_MEMORY,
    BeginReferences,
    BodyRunner,
    Children,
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
from autograder.protocol.errors import GraderFault
from autograder.protocol.live import Acted, Answer, Question
from autograder.protocol.problems import Problem
from autograder.runtimes.connection import WORKING_SHARE, Stopped
from autograder.runtimes.measuring import ending, measure
from autograder.runtimes.native.interpreter import give_settings, start_python
from autograder.runtimes.native.sockets import handle_for, read_some
from autograder.runtimes.runtime import POLL_SECONDS
from autograder.runtimes.scratch import ScratchSpace
from autograder.runtimes.wire import HEADER_BYTES, frame
from autograder.wording import _

M = TypeVar("M")
FROM_CHECKS: msgspec.msgpack.Decoder[FromChecks] = msgspec.msgpack.Decoder(FromChecks)
# What Python, pytest and a check's libraries hold before any body runs.
BASE_MEMORY_MB = 400
EXIT_SECONDS = 10


class Overran(Stopped):
    """The body passed a limit, or crashed its process."""


class Budget:
    """What one body has left. Only the time that the grader waits for it can count."""

    def __init__(self, pid: int, limits: Limits) -> None:
        self.pid, self.limits = pid, limits
        self.cpu, self.asleep = limits.cpu_seconds, limits.wall_seconds
        self.last_cpu: float | None = None
        self.waited = 0.0

    def forgive_an_import(self) -> None:
        self.last_cpu, self.waited = None, 0.0

    def charge(self, waited: float) -> None:
        """Raises Overran. Most bodies end before they are first measured."""
        self.waited += waited
        if self.waited < POLL_SECONDS or (reading := measure([self.pid])) is None:
            return
        if self.last_cpu is not None:
            cpu = reading.cpu_seconds - self.last_cpu
            self.cpu -= cpu
            is_working = reading.wants_cpu or cpu > WORKING_SHARE * self.waited
            if waited >= POLL_SECONDS and not is_working:
                self.asleep -= waited
        self.last_cpu, self.waited = reading.cpu_seconds, 0.0
        limits = self.limits
        if self.cpu < 0:
            raise Overran(Problem(kind="cpu_limit", limit=limits.cpu_seconds))
        if self.asleep < 0:
            raise Overran(Problem(kind="wall_limit", limit=limits.wall_seconds))
        # Linux refuses the allocation itself.
        if sys.platform != "linux" and reading.resident_mb > limits.memory_mb + BASE_MEMORY_MB:
            raise Overran(Problem(kind="memory_limit", limit=limits.memory_mb))


class CheckProcess(BodyRunner):
    """After any exception from `run`, it is of no more use."""

    def __init__(self) -> None:
        super().__init__()
        self.space = ScratchSpace()
        self.socket, theirs = socket.socketpair()
        self.log = self.space.path / "log"
        with theirs, self.log.open("wb") as log:
            self.process = start_python(
                "autograder.live.serving", "main", theirs, self.space.path, log
            )
            handle = handle_for(theirs, self.process.pid)
        libraries = [str(folder) for folder in sys.path if Path(folder).is_absolute()]
        give_settings(self.process, msgspec.msgpack.encode((handle, libraries)))
        self.received = bytearray()
        self.has_started = False
        self.socket.settimeout(POLL_SECONDS)

    def remember(self, request: Remember) -> None:
        self._send(request)

    def run(self, task: Task, children: Children) -> Verdict:
        """Raises Overran."""
        self.children, self.budget = children, Budget(self.process.pid, task.limits)
        self._send(task)
        verdict = self._await(Verdict)
        assert isinstance(verdict, Verdict)
        return verdict

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.socket.close()
        self.space.close()

    def _await(self, kind: type[M]) -> M | Halt:
        while True:
            match message := self._receive():
                case Pass() | BeginReferences():
                    self._send(self._pass_on(message))
                case Importing():
                    self.has_started = True
                    self.budget.forgive_an_import()
                case Fault(text):
                    raise GraderFault(text)
                case _:
                    assert isinstance(message, kind | Halt)
                    return message

    def _pass_on(self, request: Pass | BeginReferences) -> Acted | Halt:
        try:
            if isinstance(request, Pass):
                return self.children.ask(request, self._answer)
            self.children.begin_references()
        except Overran:
            raise
        except Stopped as stopped:
            return Halt(stopped.problem)
        return Acted()

    def _answer(self, question: Question) -> Answer:
        self._send(question)
        answer = self._await(Answer)
        if isinstance(answer, Halt):
            raise Stopped(answer.problem)
        return answer

    def _send(self, message: ToChecks) -> None:
        unsent = memoryview(frame(message))
        while unsent:
            try:
                unsent = unsent[self.socket.send(unsent) :]
            except TimeoutError:
                continue
            except OSError:
                raise self._why_it_ended() from None

    def _receive(self) -> FromChecks:
        while len(self.received) < (
            end := HEADER_BYTES + int.from_bytes(self.received[:HEADER_BYTES])
        ):
            began = time.monotonic()
            self._read()
            if self.has_started:
                self.budget.charge(time.monotonic() - began)
        body = self.received[HEADER_BYTES:end]
        del self.received[:end]
        return FROM_CHECKS.decode(body)

    def _read(self) -> None:
        if (data := read_some(self.socket)) is None:
            return
        if not data:
            raise self._why_it_ended()
        self.received += data

    def _why_it_ended(self) -> Exception:
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = self.process.wait(EXIT_SECONDS)
            if self.has_started and status == OUT_OF_MEMORY:
                return Overran(Problem(kind="memory_limit", limit=self.budget.limits.memory_mb))
            if self.has_started and (ended := ending(status)).how == "crashed":
                return Overran(Problem(kind="crashed", subject=ended.signal))
        last_words = self.log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        return GraderFault(
            _(
                "The process that runs the live checks ended: {cause}",
                cause=last_words or self.process.returncode,
            )
        )


class CheckProcesses:
    """Lends a process to each thread that has a check to run, up to `most` at once."""

    def __init__(self, most: int | None = None) -> None:
        self._turns = threading.Semaphore(most or os.cpu_count() or 1)
        self._idle: list[CheckProcess] = []
        self._all: set[CheckProcess] = set()

    def prepare(self) -> None:
        """Start one without waiting for it."""
        if not self._all:
            self._idle.append(self._start())

    @contextlib.contextmanager
    def lent(self) -> Iterator[CheckProcess]:
        with self._turns:
            try:
                process = self._idle.pop()
            except IndexError:
                process = self._start()
            try:
                yield process
            except BaseException:
                self._all.discard(process)
                process.close()
                raise
            self._idle.append(process)

    def close(self) -> None:
        self._idle.clear()
        while self._all:
            self._all.pop().close()

    def _start(self) -> CheckProcess:
        self._all.add(process := CheckProcess())
        return process
