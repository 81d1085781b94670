"""The warm process that forks the children.

It starts by a fresh exec with a clean environment. It never holds a key, a solution or any
student's code, so a child inherits none.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import resource
import shutil
import signal
import socket
import sys
import time
from collections import Counter
from types import ModuleType
from typing import TYPE_CHECKING

import msgspec

from autograder.runtimes.child import import_ahead, warm_up
from autograder.runtimes.native import serving
from autograder.runtimes.native.commands import (
    COMMANDS,
    MAX_COMMAND_BYTES,
    End,
    Fork,
    Load,
    ServerSettings,
    Warm,
)
from autograder.runtimes.wire import Start

if TYPE_CHECKING:
    from autograder.runtimes.native.guards import Guards

ALLOCATIONS_BETWEEN_COLLECTIONS = 20_000
UNGUARDED_CHILDREN_BEFORE_WARMING = 6
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def main() -> None:
    settings = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=ServerSettings)
    try:
        Server(settings).serve()
    except BaseException as error:
        # The grader quotes the last line of the log, so the folder stays for it to remove.
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        os._exit(1)
    shutil.rmtree(settings.base, ignore_errors=True)
    os._exit(0)


class Server:
    def __init__(self, settings: ServerSettings) -> None:
        self.control, self.pid = socket.socket(fileno=settings.channel), os.getpid()
        self.prctl = ctypes.CDLL(None).prctl
        # A worker's program passes to this process when the worker ends.
        self.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        # A worker that cannot be loaded fails only its own children, with that error.
        self.workers: dict[str, ModuleType | Exception] = {}
        self.forks: Counter[str] = Counter()
        # Most children end before a collection could free anything worth its time.
        gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
        # Each child that the grader has not ended, with its exit status once it has one.
        self.children: dict[int, int | None] = {}
        # Each Landlock rule keeps a descriptor open.
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        self.max_descriptor = min(hard, 16384)
        resource.setrlimit(resource.RLIMIT_NOFILE, (self.max_descriptor, hard))
        self.guards: Guards | None = None
        if settings.isolation != "none":
            from autograder.runtimes.native import guards

            self.guards = guards.Guards(settings)

    def serve(self) -> None:
        """Obey the grader until it closes the connection, however it ends."""
        try:
            with contextlib.suppress(ConnectionError):
                while self._obey_next():
                    self._reap()
        finally:
            for pid in list(self.children):
                self._end(pid)
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.wait()

    def _obey_next(self) -> bool:
        data, descriptors, _flags, _sender = socket.recv_fds(self.control, MAX_COMMAND_BYTES, 1)
        if not data:
            return False
        match COMMANDS.decode(data):
            case Load(module):
                self._load(module)
            case Fork(module):
                self._load(module)
                self._warm_up_if_due(module)
                self.control.send(b"%d" % self._fork(descriptors[0]))
            case Warm(module, library):
                self._import_library(module, library)
            case End(pid, wants_status=True):
                self.control.send(b"%d" % self._exit_status(pid))
                self._end(pid)
            case End(pid):
                self._end(pid)
        return True

    def _load(self, module: str) -> None:
        if module in self.workers:
            return
        try:
            self.workers[module] = importlib.import_module(module)
        except Exception as error:
            self.workers[module] = error
        # Frozen objects are never written to, so children share their pages.
        gc.freeze()

    def _warm_up_if_due(self, module: str) -> None:
        """Guards mean a class, whose children must all start alike. One student gains nothing."""
        due = 0 if self.guards else UNGUARDED_CHILDREN_BEFORE_WARMING
        if self.forks[module] == due and isinstance(worker := self.workers[module], ModuleType):
            warm_up(worker)
            gc.freeze()
        self.forks[module] += 1

    def _import_library(self, module: str, library: str) -> None:
        if isinstance(worker := self.workers.get(module), ModuleType):
            with contextlib.suppress(Exception):
                import_ahead(worker, library)
            gc.collect()
            gc.freeze()

    def _fork(self, channel: int) -> int:
        if (pid := os.fork()) == 0:
            self.control.close()
            child = serving.Serving(socket.socket(fileno=channel))
            child.serve(lambda start: self._confine(start, channel))
        os.close(channel)
        self.children[pid] = None
        return pid

    def _end(self, pid: int) -> None:
        # Until it is reaped, which only `_reap` does, its id cannot pass to another process.
        if self.children.pop(pid, 0) is None:
            os.kill(pid, signal.SIGKILL)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = ended
                if pid in self.children:
                    self.children[pid] = os.waitstatus_to_exitcode(status)

    def _exit_status(self, pid: int) -> int:
        """How a child ended. Its connection closes a moment before it does."""
        for _ in range(100):
            self._reap()
            if (status := self.children.get(pid)) is not None:
                return status
            time.sleep(0.005)
        return 0

    def _confine(self, start: Start, channel: int) -> serving.Process | None:
        if isinstance(error := self.workers[start.worker.module], Exception):
            raise error
        if self.guards:
            self.guards.apply(start)
        os.closerange(3, channel)
        os.closerange(channel + 1, self.max_descriptor)
        # The server's standard error is a log that explains a failed start.
        os.dup2(1, 2)
        self._end_with(self.pid)
        serving.limit_resources(start)
        program = self._start_program(start)
        serving.limit_memory(start)
        if self.guards:
            self.guards.seal()
        return program

    def _start_program(self, start: Start) -> serving.Process | None:
        if start.worker.program is None:
            return None
        worker = os.getpid()

        def before_exec() -> None:
            self._end_with(worker)
            serving.limit_program_memory(start)
            if self.guards:
                self.guards.seal_for_program()

        return serving.start_program(start.worker.program, before_exec)

    def _end_with(self, parent: int) -> None:
        self.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != parent:
            raise ProcessLookupError(parent)
