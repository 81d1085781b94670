"""The grader's end of one child. It enforces the limits, and trusts nothing that it is sent."""

import contextlib
import os
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from autograder.course.settings import Limits
from autograder.protocol import messages
from autograder.protocol.errors import GraderFault
from autograder.protocol.messages import HEADER_BYTES, Isolation, Location, Problem
from autograder.runtimes.launcher import Launcher

R = TypeVar("R", bound=messages.Reply)

POLL_SECONDS = 0.05
START_SECONDS = 300
MAX_THREADS = 64
MAX_SCRATCH_FILES = 500
# Room in a reply for its prints and messages.
REPLY_MARGIN = 1 << 20
# All of an exercise's calls together get this many times the CPU limit of one.
CALLS_WORTH = 8


class Stopped(Exception):
    """The child is gone, through its student's code."""

    def __init__(self, message: str, *, timeout: bool = False, at: Location | None = None) -> None:
        self.problem, self.timeout = Problem(message, at), timeout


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
        self, launcher: Launcher, limits: Limits, isolation: Isolation, root: Path | None
    ) -> None:
        self.limits, self.isolation = limits, isolation
        self.process = launcher.launch()
        self.scratch = tempfile.mkdtemp(dir=launcher.base)
        self.received = bytearray()
        self.alive = True
        sizes = limits.memory_mb, limits.scratch_mb, limits.returned_mb, limits.output_characters
        try:
            self.send(messages.Start(isolation, self.scratch, str(root) if root else None, *sizes))
            faults = self.receive(messages.Ready, Allowance.of(START_SECONDS, START_SECONDS)).faults
        except Stopped as stopped:
            faults = (stopped.problem.message,)
        if faults:
            self.close()
            raise GraderFault(f"The grader could not start a process for the code: {faults[0]}")

    def send(self, request: messages.Request) -> None:
        # A child that has gone, or no longer listens, is noticed when its reply is awaited.
        with contextlib.suppress(OSError):
            self.process.channel.settimeout(self.limits.wall_seconds)
            self.process.channel.sendall(messages.frame(request))

    def receive(self, kind: type[R], allowance: Allowance) -> R:
        """The next reply. If there is no good one, the child is ended and Stopped says why."""
        try:
            watch, looked = None, time.monotonic()
            while (reply := self._next_reply()) is None:
                if time.monotonic() - looked >= POLL_SECONDS:
                    watch = watch or Watch(self.process.pid, self.limits, allowance)
                    if overrun := watch.look():
                        raise Stopped(overrun, timeout=True, at=self._current_line())
                    self.check_scratch()
                    looked = time.monotonic()
            if not isinstance(reply, kind):
                raise Stopped("It interfered with the grader's connection")
            return reply
        except Stopped:
            self.close()
            raise

    def check_scratch(self) -> None:
        folders, size, count = [self.scratch], 0, 0
        while folders and count <= MAX_SCRATCH_FILES:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        count += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        folders += [entry.path] if entry.is_dir(follow_symlinks=False) else []
            except FileNotFoundError:
                continue
            except OSError:
                count = MAX_SCRATCH_FILES + 1
        # One file that reaches the limit is refused by the kernel, with an ordinary exception.
        if size > self.limits.scratch_mb * 2**20 + REPLY_MARGIN or count > MAX_SCRATCH_FILES:
            self.close()
            raise Stopped(
                f"It wrote more than {self.limits.scratch_mb:g} MB or {MAX_SCRATCH_FILES} files"
            )

    def close(self, *, wait: bool = False) -> int:
        if not self.alive:
            return 0
        self.alive = False
        try:
            return self.process.end(wait)
        finally:
            self.process.channel.close()
            with contextlib.suppress(RecursionError):
                shutil.rmtree(self.scratch, ignore_errors=True)

    def _next_reply(self) -> messages.Reply | None:
        """A whole reply if one is here, else None after a short wait for more."""
        size = int.from_bytes(self.received[:HEADER_BYTES])
        if size > self.limits.returned_mb * 2**20 + REPLY_MARGIN:
            raise Stopped("It interfered with the grader's connection")
        if len(self.received) >= (end := HEADER_BYTES + size):
            body = bytes(self.received[HEADER_BYTES:end])
            del self.received[:end]
            try:
                return messages.REPLIES.decode(body)
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                raise Stopped("It interfered with the grader's connection") from error
        try:
            self.process.channel.settimeout(POLL_SECONDS)
            data = self.process.channel.recv(1 << 16)
        except TimeoutError:
            return None
        except OSError:
            data = b""
        if not data:
            raise self._death()
        self.received += data
        return None

    def _death(self) -> Stopped:
        status = self.close(wait=True)
        # Confined code cannot send a signal, so the system or a person did.
        if self.isolation != "none" and status in (-signal.SIGKILL, -signal.SIGTERM):
            raise GraderFault("The code's process was killed from outside. Is memory short?")
        if status in (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGILL, -signal.SIGFPE):
            return Stopped(f"It crashed Python ({signal.Signals(-status).name})")
        return Stopped("It ended Python, or closed the grader's connection, before it returned")

    def _current_line(self) -> Location | None:
        self.send(messages.Where())
        deadline = time.monotonic() + 0.4
        with contextlib.suppress(Stopped):
            while time.monotonic() < deadline:
                if isinstance(reply := self._next_reply(), messages.Here):
                    return reply.location
        return None


class Watch:
    """Measures a call that has not answered at once."""

    def __init__(self, pid: int, limits: Limits, allowance: Allowance) -> None:
        self.pid, self.limits, self.allowance = pid, limits, allowance
        self.used = 0.0
        self.last: tuple[float, float] | None = None

    def look(self) -> str | None:
        """Charge the time since the last look, and say what ran out."""
        import psutil

        allowance, now = self.allowance, time.monotonic()
        try:
            process = psutil.Process(self.pid)
            with process.oneshot():
                cpu, threads = sum(process.cpu_times()[:2]), process.num_threads()
                resident = process.memory_info().rss
                # Only Linux tells a process that wants the CPU from one that sleeps.
                runnable = sys.platform == "linux" and process.status() in ("running", "disk-sleep")
        except psutil.Error:
            cpu, threads, resident, runnable = self.last[1] if self.last else 0.0, 0, 0, False
        if threads > MAX_THREADS:
            raise Stopped(f"It started more than {MAX_THREADS} threads")
        # Linux refuses the allocation itself.
        if sys.platform != "linux" and resident > (self.limits.memory_mb + 200) * 2**20:
            raise Stopped(f"It used more than {self.limits.memory_mb:g} MB of memory")
        then, cpu_then = self.last or (now, cpu)
        self.last = now, cpu
        self.used += cpu - cpu_then
        allowance.cpu -= cpu - cpu_then
        allowance.waiting -= 0 if runnable else max(now - then - (cpu - cpu_then), 0)
        if self.used > allowance.cpu_for_a_call or allowance.cpu < 0:
            return (
                f"It was still running at the limit of {allowance.cpu_for_a_call:g} s of CPU time. "
                "Look for a loop that never ends"
            )
        if allowance.waiting < 0:
            return (
                f"It had not returned after {self.limits.wall_seconds:g} s. "
                "Look for a sleep, a wait or a loop that never ends"
            )
        return None
