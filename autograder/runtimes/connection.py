"""The grader's end of one child. It enforces the limits, and trusts nothing that it is sent."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import structs

from autograder.course.settings import Limits
from autograder.protocol.errors import GraderFault
from autograder.protocol.live import Answer, Question
from autograder.protocol.problems import Location, Problem, describe
from autograder.runtimes.runtime import MAX_THREADS, Child, Ended, Garbled, Runtime, WorkerSpec
from autograder.runtimes.wire import (
    FromChild,
    Here,
    Imported,
    Ready,
    Reset,
    Start,
    ToChild,
    WasReset,
)
from autograder.wording import Message, _

R = TypeVar("R", bound=FromChild)
Answerer = Callable[[Question], Answer]

START_SECONDS = 300
WHERE_SECONDS = 0.4
# All of an exercise's calls together get this many times the CPU limit of one.
CALLS_WORTH = 8
# A child is measured after this much waiting: soon if it is silent, seldom if it answers promptly.
MIN_SILENCE_SECONDS = 0.04
PROMPT_SECONDS = 0.25
# A short wait is most often the machine's doing, so only this share of it counts.
SHORT_WAIT_SHARE = 0.1
WORKING_SHARE = 0.25


class Stopped(Exception):
    """The child is gone, through its student's code."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


@dataclass
class Allowance:
    """The time left to one exercise. Waiting for a busy machine's CPU is not counted."""

    cpu_for_a_call: float
    cpu: float
    waiting: float

    @classmethod
    def of(cls, cpu_seconds: float, wall_seconds: float) -> "Allowance":
        return cls(cpu_seconds, CALLS_WORTH * cpu_seconds, wall_seconds)


class Connection:
    def __init__(
        self, runtime: Runtime, worker: WorkerSpec, limits: Limits, root: Path | None
    ) -> None:
        self.limits, self.is_guarded = limits, runtime.isolation != "none"
        self.child = runtime.start(worker, limits, root)
        self.alive = True
        self.final_lacks: list[Message] = []
        self.busy_at: Location | None = None
        self.meter = Meter(self.child, limits)
        sizes = limits.memory_mb, limits.scratch_mb, limits.returned_mb, limits.output_characters
        try:
            self.send(Start(worker, self.child.scratch, self.child.root, *sizes))
            faults = self.receive(Ready, Allowance.of(START_SECONDS, START_SECONDS)).faults
        except Stopped as stopped:
            faults = (str(describe(stopped.problem)),)
        if faults:
            self.close()
            raise GraderFault(
                _("The grader could not start a process for the code: {reason}", reason=faults[0])
            )
        # Starting is not charged to the code.
        self.meter = Meter(self.child, limits)

    def send(self, *requests: ToChild) -> None:
        self.child.send(*requests)

    def receive(self, kind: type[R], allowance: Allowance, answer: Answerer | None = None) -> R:
        """The next reply. If there is no good one, the child is ended and Stopped says why."""
        try:
            return self._await(kind, allowance, answer)
        except Garbled as garbled:
            self.close()
            raise Stopped(Problem(kind="interfered")) from garbled
        except Ended as ended:
            self.close()
            raise self._explain(ended) from ended
        except (Stopped, GraderFault):
            self.close()
            raise

    def check_scratch(self) -> None:
        if excess := self.child.scratch_excess():
            self.close()
            raise Stopped(excess)

    def reset(self) -> bool:
        """Whether the child can go on in place of a new one."""
        self.send(Reset())
        allowance = Allowance.of(self.limits.cpu_seconds, self.limits.wall_seconds)
        try:
            return self.receive(WasReset, allowance).is_as_new
        except Stopped:
            return False

    def lacks(self) -> list[Message]:
        return self.child.lacks() if self.alive else self.final_lacks

    def close(self) -> None:
        if self.alive:
            self.final_lacks, self.alive = self.child.lacks(), False
            self.child.end()

    def _await(self, kind: type[R], allowance: Allowance, answer: Answerer | None) -> R:
        self.busy_at, used_before = None, self.meter.cpu_charged
        while True:
            message = self.meter.wait()
            if self.meter.is_due:
                self._enforce(allowance, used_before, is_answering=isinstance(message, kind))
            if isinstance(message, kind):
                return message
            if isinstance(message, Here):
                self.busy_at = message.location
            elif isinstance(message, Question) and answer:
                self._reply_with(answer(message))
            elif message is not None and not isinstance(message, Imported):
                raise Garbled

    def _reply_with(self, answer: Answer) -> None:
        # Answering may have made calls of its own, and one of those may have ended the child.
        if not self.alive:
            raise Ended
        self.send(answer)

    def _enforce(self, allowance: Allowance, used_before: float, *, is_answering: bool) -> None:
        if excess := self.meter.charge(allowance):
            raise Stopped(excess)
        used = self.meter.cpu_charged - used_before
        if used > allowance.cpu_for_a_call or allowance.cpu < 0:
            overrun = Problem(kind="cpu_limit", limit=allowance.cpu_for_a_call)
        elif allowance.waiting < 0:
            overrun = Problem(kind="wall_limit", limit=self.limits.wall_seconds)
        else:
            self.check_scratch()
            return
        location = None if is_answering else self._busy_line()
        raise Stopped(structs.replace(overrun, location=location))

    def _busy_line(self) -> Location | None:
        self.child.ask_where()
        deadline = time.monotonic() + WHERE_SECONDS
        with contextlib.suppress(Ended, Garbled):
            while self.busy_at is None and time.monotonic() < deadline:
                if isinstance(message := self.child.receive(), Here):
                    return message.location
        return self.busy_at

    def _explain(self, ended: Ended) -> Exception:
        # Guarded code cannot send a signal, so the system or a person did.
        if ended.how == "killed" and self.is_guarded:
            return GraderFault(_("The code's process was killed from outside. Is memory short?"))
        if ended.how == "crashed":
            return Stopped(Problem(kind="crashed", subject=ended.signal))
        return Stopped(Problem(kind="exited"))


class Meter:
    """Waits for a child, and charges an allowance with the time that the child takes."""

    def __init__(self, child: Child, limits: Limits) -> None:
        self.child, self.limits = child, limits
        self.cpu_charged = 0.0
        self.last_cpu: float | None = None
        # Since the last measurement.
        self.waited = 0.0
        self.was_silent = False

    @property
    def is_due(self) -> bool:
        return self.waited >= (MIN_SILENCE_SECONDS if self.was_silent else PROMPT_SECONDS)

    def wait(self) -> FromChild | None:
        began = time.monotonic()
        message = self.child.receive()
        self.waited += time.monotonic() - began
        self.was_silent = message is None
        return message

    def charge(self, allowance: Allowance) -> Problem | None:
        """Returns the limit on threads or memory that the child has passed, if any."""
        waited, self.waited = self.waited, 0.0
        usage = self.child.usage()
        if usage is None:
            allowance.waiting -= waited
            return None
        last_cpu, self.last_cpu = self.last_cpu, usage.cpu_seconds
        if last_cpu is not None:
            cpu = max(usage.cpu_seconds - last_cpu, 0)
            self.cpu_charged += cpu / usage.handicap
            allowance.cpu -= cpu / usage.handicap
            # Outside Linux, this is the only sign that it wants more CPU than it gets.
            is_working = cpu > WORKING_SHARE * waited
            if not (usage.is_held_up or is_working):
                share = 1 if self.was_silent else SHORT_WAIT_SHARE
                allowance.waiting -= share * max(waited - cpu, 0)
        if usage.threads > MAX_THREADS:
            return Problem(kind="thread_limit", limit=MAX_THREADS)
        if usage.is_over_memory:
            return Problem(kind="memory_limit", limit=self.limits.memory_mb)
        return None
