"""Choosing where a language's children run, and proving that the guards there hold."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, NamedTuple

from autograder.course.settings import Limits
from autograder.protocol.errors import GraderFault, SandboxUnavailable
from autograder.protocol.problems import describe
from autograder.runtimes.connection import Allowance, Connection, Stopped
from autograder.runtimes.runtime import Access, Runtime, WorkerSpec
from autograder.runtimes.scratch import ScratchSpace
from autograder.runtimes.wire import Isolation, Ready, TestGuards
from autograder.wording import _

# "disposable" is "required" on a machine that holds one hand-in and is then thrown away.
Guarding = Literal["off", "preferred", "required", "disposable"]
Choice = Literal["auto", "native", "wasm"]

SELF_TEST_SECONDS = 60
IDLE = WorkerSpec("autograder.runtimes.idle")


class Entry(NamedTuple):
    """A runtime, by the name of its class, since most of them load on only some systems."""

    factory: str
    isolation: Isolation
    kind: Literal["native", "wasm"]
    serves: tuple[Guarding, ...]
    forks: bool = False


FORKED = "autograder.runtimes.native.forked:Forked"
SPAWNED = "autograder.runtimes.native.spawned:Spawned"
WEBASSEMBLY = "autograder.runtimes.wasm.runtime:WebAssembly"
# The first that serves the guarding asked for, and passes its self-test, is used.
RUNTIMES = (
    Entry(FORKED, "landlock", "native", ("preferred", "required", "disposable"), forks=True),
    # A separate user id leaves public files open, so it serves only where one hand-in is alone.
    Entry(FORKED, "user", "native", ("disposable",), forks=True),
    Entry(WEBASSEMBLY, "wasm", "wasm", ("preferred", "required")),
    Entry(FORKED, "none", "native", ("off", "preferred"), forks=True),
    Entry(SPAWNED, "none", "native", ("off", "preferred")),
)


class Sandbox:
    """Starts each runtime when it is first needed. Any number of threads may use it at once.

    Guarded code may read `readable`, and never `secrets`. The self-test tries `secret_files`.
    """

    def __init__(
        self,
        guarding: Guarding = "off",
        choice: Choice = "auto",
        *,
        readable: Sequence[Path] = (),
        secrets: Sequence[Path] = (),
        secret_files: Sequence[Path] = (),
    ) -> None:
        self.entries = _entries(guarding, choice)
        self.access, self.secret_files = Access(readable, secrets), secret_files
        self.lock = threading.Lock()
        self.started: dict[Entry, Runtime] = {}
        # For each runtime that was tested, why it cannot be used, or None.
        self.verdicts: dict[Entry, str | None] = {}
        # The same for each worker's program, which may not start under guards that hold.
        self.program_verdicts: dict[tuple[Entry, WorkerSpec], str | None] = {}
        self.closed = False

    def prepare(self, worker: WorkerSpec) -> None:
        """Let the likeliest runtime load this worker, while the caller does something else."""
        with self.lock, contextlib.suppress(SandboxUnavailable):
            for entry in self._hosts(worker)[:1]:
                self._runtime(entry).prepare(worker)

    def runtime_for(self, worker: WorkerSpec) -> Runtime:
        causes = []
        with self.lock:
            for entry in self._hosts(worker):
                if (verdict := self._verdict(entry, worker)) is None:
                    return self._runtime(entry)
                causes.append(verdict)
        raise SandboxUnavailable(" ".join(causes) or _("The native sandbox needs Linux."))

    def can_start_programs(self) -> bool:
        """False where only WebAssembly is left, which cannot run a program such as Octave."""
        with self.lock:
            native = (entry for entry in self.entries if entry.kind == "native")
            return any(self._verdict(entry, IDLE) is None for entry in native)

    def close(self) -> None:
        with self.lock:
            self.closed = True
            while self.started:
                self.started.popitem()[1].close()

    def _hosts(self, worker: WorkerSpec) -> list[Entry]:
        return [each for each in self.entries if each.kind == "native" or not worker.program]

    def _runtime(self, entry: Entry) -> Runtime:
        if self.closed:
            raise GraderFault(_("The grader was stopped."))
        if entry not in self.started:
            self.started[entry] = _factory(entry)(entry.isolation, self.access)
        return self.started[entry]

    def _verdict(self, entry: Entry, worker: WorkerSpec) -> str | None:
        """Why a runtime cannot serve this worker, or None if it can."""
        if entry.isolation == "none":
            return None
        if entry not in self.verdicts:
            self.verdicts[entry] = self._test(entry, IDLE if worker.program else worker)
            if self.verdicts[entry] and entry in self.started:
                self.started.pop(entry).close()
        if self.verdicts[entry] or not worker.program:
            return self.verdicts[entry]
        if (entry, worker) not in self.program_verdicts:
            self.program_verdicts[entry, worker] = self._test(entry, worker)
        return self.program_verdicts[entry, worker]

    def _test(self, entry: Entry, worker: WorkerSpec) -> str | None:
        # A full disk is no verdict on the guards, so that fault is raised before the test.
        with contextlib.closing(ScratchSpace()) as space:
            try:
                return self._open_door(self._runtime(entry), worker, space)
            except (GraderFault, SandboxUnavailable) as error:
                return str(error)
            except Stopped as stopped:
                return str(describe(stopped.problem))

    def _open_door(self, runtime: Runtime, worker: WorkerSpec, space: ScratchSpace) -> str | None:
        (outside := space.path / "outside").touch(0o600)
        with contextlib.closing(Connection(runtime, worker, Limits(), None)) as child:
            child.send(TestGuards(list(map(str, self.secret_files)), str(outside)))
            allowance = Allowance.of(SELF_TEST_SECONDS, SELF_TEST_SECONDS)
            doors = child.receive(Ready, allowance).faults
        return _("The guards did not refuse {call}.", call=doors[0]) if doors else None


def fetch_if_needed(guarding: Guarding, choice: Choice) -> None:
    """Download what the sandbox will need, before any other progress bar is shown."""
    entries = _entries(guarding, choice)
    if entries and entries[0].kind == "wasm":
        from autograder.runtimes.wasm.cache import fetched_runtime

        try:
            fetched_runtime()
        except SandboxUnavailable:
            if entries[-1].kind == "wasm":
                raise


def _factory(entry: Entry) -> Callable[[Isolation, Access], Runtime]:
    try:
        factory: Callable[[Isolation, Access], Runtime] = resolve_name(entry.factory)
    except ImportError as error:
        # A student's release and a platform's bundle install only what they are sure to need.
        raise SandboxUnavailable(
            _("The sandbox needs {library}, which is missing.", library=error.name)
        ) from error
    return factory


def _entries(guarding: Guarding, choice: Choice) -> list[Entry]:
    # This variable takes, on Linux too, the path of a system that cannot fork and has no Deno.
    only_spawns = bool(os.environ.get("AUTOGRADER_SPAWN"))
    if only_spawns and choice == "auto":
        choice = "native"
    can_fork = sys.platform == "linux" and not only_spawns
    return [
        entry
        for entry in RUNTIMES
        if guarding in entry.serves
        and choice in ("auto", entry.kind)
        and (can_fork or not entry.forks)
    ]
