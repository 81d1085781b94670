"""The warm process that forks the children, and the entry point of a spawned child.

It starts by a fresh exec with a clean environment. It never holds a key, a solution or any
student's code, so a child inherits none.
"""

import contextlib
import ctypes
import gc
import importlib
import os
import shutil
import signal
import socket
import sys
import time
from typing import TYPE_CHECKING, Any

import msgspec

from autograder.protocol.messages import Start
from autograder.runtimes.child import HEAVY_LIBRARIES, Child

if TYPE_CHECKING:
    from autograder.runtimes.guards import Guards

MAX_OPEN_FILES = 64
# Ends a child that outlives a killed grader, where the kernel cannot be told to.
LAST_RESORT_CPU_SECONDS = 3600
PR_SET_PDEATHSIG = 1


def main() -> None:
    """Read the launcher's settings from standard input, and be what they ask for."""
    settings = msgspec.msgpack.decode(sys.stdin.buffer.read())
    if sys.platform == "win32":
        Child(socket.fromshare(settings["channel"])).serve(lambda start: None)
    else:
        channel = socket.socket(fileno=settings["channel"])
        if not settings["forks"]:
            Child(channel).serve(_limit)
        try:
            Server(channel, settings).serve()
        finally:
            shutil.rmtree(settings["base"], ignore_errors=True)
            os._exit(0)


def _limit(start: Start) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_CPU: LAST_RESORT_CPU_SECONDS,
        resource.RLIMIT_FSIZE: int(start.scratch_mb * 2**20),
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
    }
    if sys.platform == "linux":
        with open("/proc/self/statm", "rb") as sizes:  # noqa: PTH123
            mapped = int(sizes.read().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = mapped + int(start.memory_mb * 2**20)
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (value, value))


def _exit_status(pid: int) -> int | None:
    """How a child ended. Its connection closes a moment before it does."""
    for _ in range(100):
        reaped, status = os.waitpid(pid, os.WNOHANG)
        if reaped:
            return os.waitstatus_to_exitcode(status)
        time.sleep(0.005)
    return None


class Server:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        import resource

        self.control, self.pid = control, os.getpid()
        self.prctl = ctypes.CDLL(None).prctl
        self.running: set[int] = set()
        self.dying: set[int] = set()
        self.guards: Guards | Exception = OSError("no guards were asked for")
        # Each Landlock rule keeps a descriptor open.
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        self.max_descriptor = min(hard, 16384)
        resource.setrlimit(resource.RLIMIT_NOFILE, (self.max_descriptor, hard))
        if settings["guarded"]:
            try:
                from autograder.runtimes import guards

                self.guards = guards.Guards(settings["readable"], settings["secrets"])
            except Exception as error:
                self.guards = error
        # Frozen objects are never written to, so children share their pages.
        gc.freeze()

    def serve(self) -> None:
        try:
            while True:
                message, descriptors, _, _ = socket.recv_fds(self.control, 256, 1)
                if not message:
                    return
                self._obey(*message.decode().split(), descriptors=descriptors)
                self.dying = {pid for pid in self.dying if not os.waitpid(pid, os.WNOHANG)[0]}
        finally:
            for pid in self.running:
                os.kill(pid, signal.SIGKILL)
            for pid in self.running | self.dying:
                os.waitpid(pid, 0)

    def _obey(self, command: str, argument: str = "", *, descriptors: list[int]) -> None:
        if command == "fork":
            if (pid := os.fork()) == 0:
                self.control.close()
                Child(socket.socket(fileno=descriptors[0])).serve(
                    lambda start: self._confine(start, descriptors[0])
                )
            os.close(descriptors[0])
            self.running.add(pid)
            self.control.send(b"%d" % pid)
        elif command == "warm" and argument in HEAVY_LIBRARIES:
            with contextlib.suppress(Exception):
                importlib.import_module(argument)
            gc.freeze()
        elif command in ("end", "status"):
            # A child is reaped only here, so its id cannot have passed to another process.
            pid = int(argument)
            self.running.remove(pid)
            status = _exit_status(pid) if command == "status" else None
            if status is None:
                os.kill(pid, signal.SIGKILL)
                self.dying.add(pid)
            if command == "status":
                self.control.send(b"%d" % (status or 0))

    def _confine(self, start: Start, channel: int) -> None:
        guards = None if start.isolation == "none" else self.guards
        if isinstance(guards, Exception):
            raise guards
        if guards:
            guards.apply(start)
        os.closerange(3, channel)
        os.closerange(channel + 1, self.max_descriptor)
        # The server's standard error is a log that explains a failed start.
        os.dup2(1, 2)
        _limit(start)
        self.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != self.pid:
            raise OSError("the server has gone")
        if guards:
            guards.seal()
