"""The child's side of the WebAssembly runtime. This runs in Pyodide."""

import contextlib
import gc
import importlib
import os
import random
import signal
import sys
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec
from msgspec import Struct
from pyodide.ffi import to_js

from autograder.protocol.messages import Run
from autograder.runtimes.child import Host, move_into, warm_up
from autograder.runtimes.scratch_size import size_and_count
from autograder.runtimes.wasm import gaps, messages
from autograder.runtimes.wasm.doors import open_doors
from autograder.runtimes.wasm.messages import Lacks, Offer, WantsFile, WantsLibrary, Wrote
from autograder.runtimes.wire import TO_CHILD, Ready, Start, ToChild, frame

# Students' code often imports these, which would cost each child a part of a second.
COMMON_MODULES = """copy csv dataclasses datetime decimal fractions json logging statistics typing
    numpy.linalg numpy.ma numpy.polynomial"""
# Python polls once in 50 calls or turns of a loop, so this is one of those in 10 microseconds.
INTERPRETING_POLLS_PER_SECOND = 2000
# Folders that Pyodide makes for a user to write in.
OPEN_FOLDERS = ("/", "/tmp", "/home", "/home/pyodide", "/home/web_user")


def prepare(module: str, linked: list[str]) -> None:
    """Runs once, before the snapshot that every child starts from."""
    for name in COMMON_MODULES.split():
        importlib.import_module(name)
    warm_up(importlib.import_module(module))
    files = [str(getattr(each, "__file__", "")) for each in sys.modules.values()]
    if unlinked := {file for file in files if file.endswith(".so")} - set(linked):
        raise ImportError(f"pins.EXTENSIONS lacks {sorted(unlinked)}")
    sys.path.remove(messages.ENGINE)
    gc.collect()
    gc.freeze()


def serve(bridge: Any) -> None:
    """`bridge` is the loader's object of that name."""
    Guest(bridge).serve()


class Guest:
    def __init__(self, bridge: Any) -> None:
        self.bridge = bridge
        self.wrote = Wrote(0, 0)
        # Whether the code that now runs has been given integers of 64 bits.
        self.is_widened = False

    def serve(self) -> None:
        self._place_files(msgspec.msgpack.decode(self.bridge.nextRequest().to_bytes(), type=Offer))
        start = self._receive()
        assert isinstance(start, Start)
        move_into(start.scratch)
        # Every child would otherwise draw the same numbers, those of the snapshot.
        random.seed()
        # The working folder is no place to import from, as in a native child.
        sys.path[:] = filter(None, sys.path)
        self.host = Host(start, self._send, self._receive, open_doors)
        gaps.close_gaps(lambda name: self._write(Lacks(name)), self._library, self._nap)
        signal.signal(messages.PULSE_SIGNAL, self._pulse)
        self._send(Ready())
        self.host.serve()

    def _place_files(self, offer: Offer) -> None:
        """Everything here is in memory, but a write outside scratch fails as it does natively."""
        Path(messages.SCRATCH).mkdir()
        folders = {folder for name, _size in offer.files for folder in Path(name).parents}
        for folder in sorted(folders):
            folder.mkdir(exist_ok=True)
        for position, (name, size) in enumerate(offer.files):
            self.bridge.offer(name, size, to_js(frame(WantsFile(position))))
        for folder in folders | set(map(Path, OPEN_FOLDERS)):
            with contextlib.suppress(OSError):
                folder.chmod(0o555)

    def _receive(self) -> ToChild:
        request: ToChild = TO_CHILD.decode(self.bridge.nextRequest().to_bytes())
        if isinstance(request, Run):
            self.is_widened = request.setup.wide_integers
            # Code that names the narrow type itself is never widened, so an overflow may be ours.
            if not request.setup.candidate.narrow_integers:
                self._write(messages.NarrowIntegers())
        return request

    def _send(self, message: Struct) -> None:
        if (wrote := Wrote(*size_and_count(messages.SCRATCH))) != self.wrote:
            self.wrote = wrote
            self._write(wrote)
        problem = getattr(message, "problem", None)
        if problem and self.is_widened and gaps.is_about_narrow_integers(problem.message):
            self._write(messages.NarrowIntegers())
        self._write(message)

    def _write(self, message: Struct) -> None:
        self.bridge.write(to_js(frame(message)))

    def _library(self, module: str) -> list[str]:
        supply = self.bridge.obtain(to_js(frame(WantsLibrary(module))))
        folders = msgspec.msgpack.decode(supply.to_bytes(), type=list[str])
        # Some of them hold the shared libraries that extension modules link to.
        os.environ["LD_LIBRARY_PATH"] = ":".join([os.environ.get("LD_LIBRARY_PATH", ""), *folders])
        return folders

    def _nap(self, seconds: float) -> None:
        self.bridge.sleep(1000 * seconds)
        if seconds >= gaps.NAP_SECONDS:
            self.host.tell_where(sys._getframe())

    def _pulse(self, number: int, interrupted: FrameType | None) -> None:
        if self.bridge.pollsPerSecond > INTERPRETING_POLLS_PER_SECOND:
            self._write(messages.Interpreting())
        self.host.tell_where(interrupted)
