"""Children that are forked from a warm server, on Linux. They can be confined."""

import contextlib
import os
import signal
import socket
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from autograder.course.layout import ENGINE
from autograder.course.settings import Limits
from autograder.protocol.errors import GraderFault
from autograder.runtimes.native.commands import Command, End, Fork, Load, ServerSettings, Warm
from autograder.runtimes.native.interpreter import give_settings, library_folders, start_python
from autograder.runtimes.native.process import NativeChild
from autograder.runtimes.runtime import Access, WorkerSpec
from autograder.runtimes.scratch import ScratchSpace, no_room
from autograder.runtimes.wire import FromChild, Imported, Isolation
from autograder.wording import _

SERVER_PATIENCE_SECONDS = 300
# A library slows every later fork a little, so one hand-in alone does not bring it in.
HANDINS_BEFORE_WARMING = 2


class Forked:
    def __init__(self, isolation: Isolation, access: Access) -> None:
        self.isolation, self.access = isolation, access
        self.lock = threading.Lock()
        self.server = ServerLink(isolation, access)
        self.users: defaultdict[Warm, set[str | None]] = defaultdict(set)
        self.closed = False

    def prepare(self, worker: WorkerSpec) -> None:
        self.server.tell(Load(worker.module))

    def start(self, worker: WorkerSpec, limits: Limits, root: Path | None) -> "ForkedChild":
        with self.lock:
            if self.closed:
                raise GraderFault(_("The grader was stopped."))
            if self.server.has_served and self.server.process.poll() is not None:
                self.server.close()
                self.server = ServerLink(self.isolation, self.access)
            server = self.server
        server.follow_to_our_cores()
        folder = server.space.new(limits)
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                pid = server.ask(Fork(worker.module), [theirs.fileno()])
            except GraderFault:
                ours.close()
                raise
        child = ForkedChild(pid, ours, worker, folder, root)
        child.runtime, child.server = self, server
        return child

    def note_use(self, module: str, libraries: Iterable[str], root: str | None) -> None:
        """Once enough hand-ins have imported a heavy library, the server does so for the rest."""
        for library in libraries:
            users = self.users[command := Warm(module, library)]
            if len(users) < HANDINS_BEFORE_WARMING:
                users.add(root)
                if len(users) == HANDINS_BEFORE_WARMING:
                    self.server.tell(command)

    def close(self) -> None:
        with self.lock:
            self.closed = True
        self.server.close()


class ServerLink:
    """The grader's end of one fork server."""

    def __init__(self, isolation: Isolation, access: Access) -> None:
        self.space = ScratchSpace()
        self.log = self.space.path / "log"
        self.lock = threading.Lock()
        self.has_served = False
        try:
            log = self.log.open("ab")
        except OSError as error:
            self.space.close()
            raise no_room(error) from error
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.control.settimeout(SERVER_PATIENCE_SECONDS)
        with theirs, log:
            entry = "autograder.runtimes.native.server"
            self.process = start_python(entry, "main", theirs, self.space.path, log)
            paths = _readable_and_secret(access)
            settings = ServerSettings(theirs.fileno(), str(self.space.path), isolation, *paths)
        give_settings(self.process, msgspec.msgpack.encode(settings))

    def follow_to_our_cores(self) -> None:
        """The grader may have been given a core since the server started. Children inherit it."""
        with contextlib.suppress(OSError):
            os.sched_setaffinity(self.process.pid, os.sched_getaffinity(0))

    def tell(self, command: Command) -> None:
        # A server that has gone is noticed at the next question.
        with contextlib.suppress(OSError):
            self.control.send(msgspec.msgpack.encode(command))

    def ask(self, command: Command, descriptors: Sequence[int] = ()) -> int:
        with self.lock:
            try:
                socket.send_fds(self.control, [msgspec.msgpack.encode(command)], descriptors)
                answer = int(self.control.recv(64))
            except (OSError, ValueError) as error:
                raise self._fault() from error
            self.has_served = True
            return answer

    def close(self) -> None:
        self.control.close()
        self.process.wait()
        self.space.close()

    def _fault(self) -> GraderFault:
        with contextlib.suppress(OSError, IndexError):
            reason = self.log.read_text("utf-8", "replace").strip().splitlines()[-1]
            return GraderFault(_("The grader's server stopped: {reason}.", reason=reason))
        return GraderFault(_("The grader's server stopped, and gave no reason."))


class ForkedChild(NativeChild):
    runtime: Forked
    server: ServerLink

    def receive(self) -> FromChild | None:
        message = super().receive()
        if isinstance(message, Imported):
            self.runtime.note_use(self.worker.module, message.libraries, self.root)
        return message

    def _ask_where(self) -> None:
        with contextlib.suppress(OSError):
            os.kill(self.pid, signal.SIGUSR1)

    def _exit_status(self) -> int:
        return self.server.ask(End(self.pid, wants_status=True))

    def _kill(self) -> None:
        self.server.tell(End(self.pid))


def _readable_and_secret(access: Access) -> tuple[list[str], list[str]]:
    libraries = library_folders()
    prefixes = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    # Any installed copy of this package carries the solutions.
    others = [path for prefix in prefixes for path in prefix.glob("*/*-packages")]
    copies = [folder / ENGINE.name for folder in (*map(Path, libraries), *others)]
    secrets = (*access.secrets, ENGINE, *filter(Path.exists, copies))
    readable = [*libraries, *map(str, (*prefixes, *access.readable))]
    return readable, [str(path.resolve()) for path in secrets]
