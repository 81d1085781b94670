"""The life of a native child, forked or spawned: it is confined, and then serves until it ends."""

import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import NoReturn

import msgspec
from msgspec import Struct

from autograder.runtimes.child import Host, move_into, read_message
from autograder.runtimes.native.doors import open_doors
from autograder.runtimes.native.sockets import socket_from
from autograder.runtimes.wire import PROGRAM_SIGNALLED, Program, Ready, Start, ToChild, Where, frame

MAX_OPEN_FILES = 64
# Ends a child that outlives a killed grader, where the kernel cannot be told to.
LAST_RESORT_CPU_SECONDS = 3600

Process = subprocess.Popen[bytes]
# Puts a child under its guards and limits, and returns its worker's program if it has one.
Confine = Callable[[Start], Process | None]


class Serving:
    """A forked child. It has no thread of its own: the kernel ends it with its server."""

    def __init__(self, channel: socket.socket) -> None:
        self.channel, self.read = channel, channel.makefile("rb").read
        self.program: Process | None = None
        # Held while a message goes out, so that no Here lands in the middle of it.
        self.sending = threading.Lock()

    def serve(self, confine: Confine) -> NoReturn:
        status = 1
        try:
            self._settle_in(confine)
            self.host.serve()
        except (EOFError, BrokenPipeError):
            if self.program and (code := self.program.wait(1)) < 0:
                status = PROGRAM_SIGNALLED - code
        finally:
            os._exit(status)

    def _settle_in(self, confine: Confine) -> None:
        start = read_message(self.read)
        assert isinstance(start, Start)
        try:
            move_into(start.scratch)
            self.program = confine(start)
            program = [self.program] if self.program else []
            self.host = Host(start, self._send, self._next_message, open_doors, *program)
        except Exception as error:
            self._send(Ready((f"{type(error).__name__}: {error}"[:1000],)))
            raise
        self._listen_for_where()
        self._send(Ready(program_id=self.program.pid if self.program else None))

    def _listen_for_where(self) -> None:
        def interrupted(number: int, frame: object) -> None:
            if not self.sending.locked():
                self.host.tell_where(sys._getframe(1))

        if sys.platform != "win32":
            signal.signal(signal.SIGUSR1, interrupted)

    def _next_message(self) -> ToChild:
        return read_message(self.read)

    def _send(self, message: Struct) -> None:
        with self.sending:
            self.channel.sendall(frame(message))


class SpawnedServing(Serving):
    """A spawned child. A thread answers while the code is busy, and ends it with the grader."""

    def _listen_for_where(self) -> None:
        self.messages: queue.SimpleQueue[ToChild] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _next_message(self) -> ToChild:
        return self.messages.get()

    def _listen(self) -> None:
        try:
            while True:
                message = read_message(self.read)
                if isinstance(message, Where):
                    self.host.tell_where(sys._current_frames()[threading.main_thread().ident or 0])
                else:
                    self.messages.put(message)
        finally:
            if self.program:
                self.program.kill()
            os._exit(1)


def spawned_main() -> None:
    """The entry point of a spawned child. Standard input names its channel and its worker."""
    handle, module = msgspec.msgpack.decode(sys.stdin.buffer.read())
    channel = socket_from(handle)
    # This overlaps with the work of the child before it.
    __import__(module)
    SpawnedServing(channel).serve(_limit_only)


def _limit_only(start: Start) -> Process | None:
    limit_resources(start)
    program = start_program(start.worker.program) if start.worker.program else None
    limit_memory(start)
    return program


def start_program(program: Program, before_exec: Callable[[], None] | None = None) -> Process:
    return subprocess.Popen(
        program.command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **dict(program.environment)},
        preexec_fn=before_exec,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


if sys.platform == "win32":

    def limit_resources(start: Start) -> None:
        """Windows has no such limits, so the grader's measurements stand alone."""

    def limit_memory(start: Start) -> None:
        """The grader measures it."""

else:
    import resource

    from autograder.runtimes.native.own_limits import mapped_bytes, within

    # A program's own libraries and buffers are on top of the memory that its code may use.
    PROGRAM_MEMORY_MB = 256

    def limit_resources(start: Start) -> None:
        """The limits that a worker's program inherits."""
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_CPU, LAST_RESORT_CPU_SECONDS)
        _lower(resource.RLIMIT_FSIZE, int(start.scratch_mb * 2**20))
        _lower(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)

    def limit_memory(start: Start) -> None:
        if sys.platform == "linux":
            _lower(resource.RLIMIT_AS, mapped_bytes() + int(start.memory_mb * 2**20))

    def limit_program_memory(start: Start) -> None:
        """What a program will map is not known before it starts, so only its data is limited."""
        _lower(resource.RLIMIT_DATA, int((start.memory_mb + PROGRAM_MEMORY_MB) * 2**20))

    def _lower(kind: int, wanted: int) -> None:
        value = within(resource.getrlimit(kind)[1], wanted)
        resource.setrlimit(kind, (value, value))
