"""The grader's side of the WebAssembly runtime."""

import contextlib
import subprocess
import sys
import threading
from pathlib import Path

import msgspec

from autograder.course.settings import Limits
from autograder.protocol.errors import GraderFault
from autograder.protocol.problems import Problem
from autograder.runtimes.inbox import Inbox
from autograder.runtimes.measuring import ending
from autograder.runtimes.runtime import POLL_SECONDS, Access, Ended, Garbled, Usage, WorkerSpec
from autograder.runtimes.scratch import Scratch, ScratchSpace, excess
from autograder.runtimes.wasm import cache, deno, messages, offering
from autograder.runtimes.wasm.clock import Clock
from autograder.runtimes.wasm.libraries import Libraries, LibraryUnavailable
from autograder.runtimes.wasm.messages import Lacks, Offer, WantsFile, WantsLibrary, Wrote
from autograder.runtimes.wasm.offering import OfferedFile, in_guest, offered_files
from autograder.runtimes.wasm.pipes import Pipes
from autograder.runtimes.wire import HEADER_BYTES, FromChild, Isolation, Ready, ToChild, frame
from autograder.wording import Message, _, message

# What Deno uses beside Python's heap, and what a snapshot and libraries use of that heap.
DENO_MEMORY_MB, BASE_HEAP_MB = 500, 64
PAGES_IN_A_MB, MAX_PAGES = 16, 65536
MAX_LACKS = 10
EXIT_SECONDS = 2
LAST_RESORT_CPU_SECONDS = 3600


class WebAssembly:
    def __init__(self, isolation: Isolation, access: Access) -> None:
        self.isolation, self.access = isolation, access
        self.folder = cache.fetched_runtime()
        self.libraries = Libraries(self.folder)
        self.shared = [offered_files(path.resolve(), access) for path in access.readable]
        self.space = ScratchSpace()
        self.lock = threading.Lock()
        self.snapshots: dict[str, Path] = {}
        self.running: set[WasmChild] = set()
        self.closed = False

    def prepare(self, worker: WorkerSpec) -> None:
        with self.lock:
            if worker.module not in self.snapshots:
                self.snapshots[worker.module] = cache.snapshot(self.folder, worker.module)

    def start(self, worker: WorkerSpec, limits: Limits, root: Path | None) -> "WasmChild":
        self.prepare(worker)
        snapshot = self.snapshots[worker.module].relative_to(self.folder).as_posix()
        job = deno.Job(extensions=cache.EXTENSIONS, snapshot=snapshot)
        with self.lock:
            if self.closed:
                raise GraderFault(_("The grader was stopped."))
            child = WasmChild(self, job, limits, root)
            self.running.add(child)
        return child

    def close(self) -> None:
        with self.lock:
            self.closed = True
        for child in list(self.running):
            child.process.kill()
            child.process.wait()
        self.space.close()


class WasmChild:
    scratch = messages.SCRATCH

    def __init__(
        self, runtime: WebAssembly, job: deno.Job, limits: Limits, root: Path | None
    ) -> None:
        self.runtime, self.limits = runtime, limits
        self.root = in_guest(root) if root else None
        self.missing: list[Message] = []
        self.unsent = dict(enumerate(self._readable_files(root)))
        # Python's files are in memory. This folder takes those of Deno.
        self.folder = runtime.space.new(limits)
        self.process = _start_deno(runtime.folder, job, limits, self.folder)
        self.pipes, self.inbox = Pipes(self.process), Inbox(messages.FROM_GUEST, limits)
        offer = Offer([(in_guest(file.path), file.size) for file in self.unsent.values()])
        self.pipes.write(frame(offer))
        self.is_ready = False
        self.wrote = Wrote(0, 0)
        self.clock = Clock(self.process.pid)

    def send(self, *requests: ToChild) -> None:
        self.pipes.write(b"".join(map(frame, requests)))

    def receive(self) -> FromChild | None:
        if (received := self.inbox.take()) is None:
            self._read()
            received = self.inbox.take()
        match received:
            case WantsFile(position):
                self._supply_file(self.unsent.pop(position, None))
            case WantsLibrary(module):
                self._supply_library(module)
            case Lacks(feature):
                self._note(_lacking(feature))
            case messages.NarrowIntegers():
                self._note(
                    message(
                        "The code may need NumPy's integers to have 64 bits, and in the "
                        "WebAssembly sandbox they have 32."
                    )
                )
            case messages.Interpreting():
                self.clock.note_interpreting()
            case Wrote():
                self.wrote = received
            case Ready() if not self.is_ready:
                self.is_ready = True
                self.clock.start()
                return received
            case _:
                return received
        return None

    def usage(self) -> Usage | None:
        return self.clock.usage(self.limits.memory_mb + DENO_MEMORY_MB)

    def scratch_excess(self) -> Problem | None:
        return excess(self.wrote.size, self.wrote.count, self.limits) or self.folder.excess()

    def lacks(self) -> list[Message]:
        return self.missing

    def ask_where(self) -> None:
        """A busy child says where it is several times a second, unasked."""

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.pipes.close()
        self.folder.remove()
        self.runtime.running.discard(self)

    def _readable_files(self, root: Path | None) -> list[OfferedFile]:
        own = [offered_files(root, self.runtime.access)] if root else []
        folders = own + self.runtime.shared
        if any(is_partial for _files, is_partial in folders):
            self._note(
                message(
                    "The WebAssembly sandbox shows the code at most {count} files of a folder, "
                    "of up to {size} MB each, and there are more or larger ones.",
                    count=offering.MAX_FILES,
                    size=offering.MAX_FILE_BYTES >> 20,
                )
            )
        return list(dict.fromkeys(file for files, _is_partial in folders for file in files))

    def _read(self) -> None:
        data = self.pipes.read(POLL_SECONDS)
        if data == b"":
            raise self._ending()
        self.inbox.add(data or b"")

    def _ending(self) -> Ended:
        try:
            status = self.process.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return Ended()
        if status == 0:
            return Ended()
        if self.runtime.closed or ending(status).how == "killed":
            return Ended("killed")
        # Code that runs natively can still exhaust WebAssembly's stack, or meet a flaw in Pyodide.
        self._note(message("The WebAssembly sandbox crashed while it ran the code."))
        return Ended("crashed", "WebAssembly")

    def _supply_file(self, file: OfferedFile | None) -> None:
        if file is None:
            raise Garbled
        try:
            self._supply(file.content())
        except OSError as error:
            reason = error.strerror
            raise GraderFault(
                _("Cannot read {file}: {reason}.", file=file.path.name, reason=reason)
            ) from error

    def _supply_library(self, module: str) -> None:
        try:
            folders = self.runtime.libraries.folders_for(module)
        except LibraryUnavailable as error:
            folders = []
            self._note(error.cause)
        if folders:
            self.clock.excuse_import(module)
        inside = [f.relative_to(self.runtime.folder).as_posix() for f in folders]
        self._supply(msgspec.msgpack.encode([f"{messages.RUNTIME}/{each}" for each in inside]))

    def _supply(self, content: bytes) -> None:
        self.pipes.write((messages.SUPPLY_BIT + len(content)).to_bytes(HEADER_BYTES) + content)

    def _note(self, lack: Message) -> None:
        if lack not in self.missing and len(self.missing) < MAX_LACKS:
            self.missing.append(lack)


def _start_deno(
    runtime: Path, job: deno.Job, limits: Limits, scratch: Scratch
) -> "subprocess.Popen[bytes]":
    pages = min(int((limits.memory_mb + BASE_HEAP_MB) * PAGES_IN_A_MB), MAX_PAGES)
    process = subprocess.Popen(
        deno.command(job, ["--allow-read=."], [f"--wasm-max-mem-pages={pages}"]),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        cwd=runtime,
        env=deno.environment(scratch.path),
        start_new_session=True,
        creationflags=deno.NO_WINDOW,
    )
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(OSError, ValueError):
            resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(process.pid, resource.RLIMIT_CPU, (LAST_RESORT_CPU_SECONDS,) * 2)
    return process


def _lacking(feature: str) -> Message:
    return message(
        "The code uses {feature}, which does not work in the WebAssembly sandbox.", feature=feature
    )
