"""Where Pyodide differs from a native child, act the same, or else tell the grader.

The grader then holds a student who would lose marks, since the fault may be this runtime's.
"""

import errno
import functools
import importlib.machinery
import os
import socket
import sys
import threading
import time
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from autograder.runtimes.wasm import messages

# The files of Python's own modules and of the installed libraries.
LIBRARY_FILES = ("/lib/", f"{messages.RUNTIME}/")
# What a shell gives for a command that cannot be run, and so what a native child gets.
CANNOT_RUN = 127 << 8
NAP_SECONDS = 0.25

Report = Callable[[str], None]


def close_gaps(
    lacks: Report, library: Callable[[str], list[str]], nap: Callable[[float], None]
) -> None:
    sys.meta_path.append(LibraryFinder(library))
    _replace(time, "sleep", functools.partial(_sleep, nap))
    # Deno's refusal of these would end Pyodide, where native code gets an ordinary failure.
    _replace(os, "system", lambda command: CANNOT_RUN)
    _replace(socket.socket, "__init__", _refuse)
    # A crash is taken for the runtime's fault, and this one is the code's own.
    _replace(os, "abort", lambda: os._exit(1))
    _watch(threading.Thread, "start", lambda *_: lacks("threading"))

    # WebAssembly has no floating-point flags, so NumPy cannot notice an overflow.
    def note_trapping(*arguments: object, **named: object) -> None:
        wants_errors = {"raise", "call", "error"} & set(map(str, (*arguments, *named.values())))
        if wants_errors and not _caller().startswith((*LIBRARY_FILES, f"{messages.ENGINE}/")):
            lacks("np.errstate, np.seterr, RuntimeWarning")

    _watch(np, "seterr", note_trapping)
    _watch(np.errstate, "__init__", note_trapping)
    _watch(warnings, "simplefilter", note_trapping)
    _watch(warnings, "filterwarnings", note_trapping)


def is_about_narrow_integers(error: str) -> bool:
    """NumPy's own integers and its indexes have 32 bits here, and 64 on the student's machine."""
    return "int32" in error or "too large to convert to C long" in error


class LibraryFinder:
    """The last place where an import looks: it asks the grader."""

    def __init__(self, library: Callable[[str], list[str]]) -> None:
        self.library = library
        self.asked: set[str] = set()

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> importlib.machinery.ModuleSpec | None:
        # Libraries try many imports that they can do without, and bring those that they need.
        if path is not None or name in self.asked or _caller().startswith(LIBRARY_FILES):
            return None
        self.asked.add(name)
        sys.path += [folder for folder in self.library(name) if folder not in sys.path]
        return importlib.machinery.PathFinder.find_spec(name)


def _caller() -> str:
    """The file of the code that called into this module, through the import system or directly."""
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_globals is globals() or "importlib" in frame.f_code.co_filename):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""


def _sleep(nap: Callable[[float], None], seconds: float) -> None:
    """Pyodide's own sleep keeps the CPU busy. Short naps let the child say where it is."""
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        nap(min(left, NAP_SECONDS))


def _refuse(*arguments: object, **named: object) -> NoReturn:
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def _replace(owner: object, name: str, replacement: object) -> None:
    setattr(owner, name, replacement)


def _watch(owner: object, name: str, notice: Callable[..., None]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*arguments: Any, **named: Any) -> Any:
        notice(*arguments, **named)
        return original(*arguments, **named)

    setattr(owner, name, watched)
