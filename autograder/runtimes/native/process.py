"""The grader's handle on a native child: a process, a socket to it, and a scratch folder."""

import abc
import contextlib
import os
import signal
import socket
import sys
import time
from pathlib import Path

from autograder.protocol.problems import Problem
from autograder.runtimes.inbox import Inbox
from autograder.runtimes.measuring import ending, measure
from autograder.runtimes.native.sockets import read_some
from autograder.runtimes.runtime import POLL_SECONDS, Usage, WorkerSpec
from autograder.runtimes.scratch import Scratch
from autograder.runtimes.wire import FROM_CHILD, PROGRAM_SIGNALLED, FromChild, Ready, ToChild, frame
from autograder.wording import Message

# What Python and its libraries use before any student's code runs.
BASE_MEMORY_MB = 200


class NativeChild(abc.ABC):
    def __init__(
        self,
        pid: int,
        channel: socket.socket,
        worker: WorkerSpec,
        folder: Scratch,
        root: Path | None,
    ) -> None:
        self.pid, self.channel, self.worker, self.limits = pid, channel, worker, folder.limits
        self.root = str(root) if root else None
        self.folder, self.scratch = folder, folder.path
        self.inbox = Inbox(FROM_CHILD, self.limits)
        self.program_id: int | None = None
        self.is_ready = self.is_scratch_measured = False
        self.disk_shortage = folder.shortage()
        channel.settimeout(POLL_SECONDS)

    def send(self, *messages: ToChild) -> None:
        unsent = memoryview(b"".join(map(frame, messages)))
        deadline = time.monotonic() + self.limits.wall_seconds
        while unsent and (not self.is_ready or time.monotonic() < deadline):
            try:
                unsent = unsent[self.channel.send(unsent) :]
            except TimeoutError:
                continue
            except OSError:
                return

    def receive(self) -> FromChild | None:
        if (message := self.inbox.take()) is None:
            self._read()
            message = self.inbox.take()
        # Only the first Ready is sent before the student's code could have forged it.
        if isinstance(message, Ready) and not self.is_ready:
            self.is_ready, self.program_id = True, message.program_id
        return message

    def usage(self) -> Usage | None:
        reading = measure([self.pid, self.program_id] if self.program_id else [self.pid])
        if reading is None:
            return None
        # Linux refuses the allocation itself.
        allowed_mb = self.limits.memory_mb + BASE_MEMORY_MB
        is_over = sys.platform != "linux" and reading.resident_mb > allowed_mb
        handicap = self.worker.program.handicap if self.worker.program else 1
        return Usage(reading.cpu_seconds, reading.threads, reading.wants_cpu, is_over, handicap)

    def scratch_excess(self) -> Problem | None:
        # Replies that arrived together need only one look, which comes after all of them.
        if self.is_scratch_measured:
            return None
        self.is_scratch_measured = True
        return self.folder.excess()

    def lacks(self) -> list[Message]:
        shortage = self.disk_shortage or self.folder.shortage()
        return [shortage] if shortage else []

    def ask_where(self) -> None:
        program = self.worker.program
        if program and program.interrupt and self.program_id and sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.kill(self.program_id, signal.SIGINT)
        self._ask_where()

    def end(self) -> None:
        try:
            self._kill()
        finally:
            self.channel.close()
            self.folder.remove()

    def _read(self) -> None:
        self.is_scratch_measured = False
        if (data := read_some(self.channel)) is None:
            return
        if not data:
            status = self._exit_status()
            if self.program_id and status > PROGRAM_SIGNALLED:
                status = PROGRAM_SIGNALLED - status
            raise ending(status)
        self.inbox.add(data)

    @abc.abstractmethod
    def _ask_where(self) -> None: ...

    @abc.abstractmethod
    def _exit_status(self) -> int:
        """Called once its channel has closed. Zero if it has not ended with that."""

    @abc.abstractmethod
    def _kill(self) -> None: ...
