"""A new Python for each child. It runs on any system, under the limits and with no guards."""

import contextlib
import socket
import subprocess
import threading
from pathlib import Path
from typing import NamedTuple

import msgspec

from autograder.course.settings import Limits
from autograder.protocol.errors import GraderFault
from autograder.runtimes.native.interpreter import give_settings, start_python
from autograder.runtimes.native.process import NativeChild
from autograder.runtimes.native.sockets import handle_for
from autograder.runtimes.runtime import Access, WorkerSpec
from autograder.runtimes.scratch import ScratchSpace
from autograder.runtimes.wire import Isolation, Where
from autograder.wording import _

EXIT_SECONDS = 0.5


class Interpreter(NamedTuple):
    process: "subprocess.Popen[bytes]"
    channel: socket.socket


class Spawned:
    def __init__(self, isolation: Isolation, access: Access) -> None:
        self.isolation = isolation
        self.space = ScratchSpace()
        self.lock = threading.Lock()
        # For each worker, the next child, which loads its libraries while this one works.
        self.spares: dict[str, Interpreter] = {}
        self.running: set[Interpreter] = set()
        self.closed = False

    def prepare(self, worker: WorkerSpec) -> None:
        with self.lock:
            self._have_spare(worker.module)

    def start(self, worker: WorkerSpec, limits: Limits, root: Path | None) -> "SpawnedChild":
        with self.lock:
            if self.closed:
                raise GraderFault(_("The grader was stopped."))
            folder = self.space.new(limits)
            self._have_spare(worker.module)
            interpreter = self.spares.pop(worker.module)
            self._have_spare(worker.module)
        child = SpawnedChild(interpreter.process.pid, interpreter.channel, worker, folder, root)
        child.runtime, child.interpreter = self, interpreter
        return child

    def kill(self, interpreter: Interpreter) -> None:
        interpreter.process.kill()
        interpreter.process.wait()
        self.running.discard(interpreter)

    def close(self) -> None:
        with self.lock:
            self.closed = True
        for interpreter in list(self.running):
            self.kill(interpreter)
        for spare in self.spares.values():
            spare.channel.close()
        self.space.close()

    def _have_spare(self, module: str) -> None:
        if module in self.spares:
            return
        ours, theirs = socket.socketpair()
        with theirs:
            entry = "autograder.runtimes.native.serving"
            process = start_python(entry, "spawned_main", theirs, self.space.path)
            handle = handle_for(theirs, process.pid)
        give_settings(process, msgspec.msgpack.encode((handle, module)))
        self.spares[module] = Interpreter(process, ours)
        self.running.add(self.spares[module])


class SpawnedChild(NativeChild):
    runtime: Spawned
    interpreter: Interpreter

    def _ask_where(self) -> None:
        self.send(Where())

    def _exit_status(self) -> int:
        try:
            return self.interpreter.process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return 0

    def _kill(self) -> None:
        if self.program_id:
            import psutil

            with contextlib.suppress(psutil.Error):
                psutil.Process(self.program_id).kill()
        self.runtime.kill(self.interpreter)
