"""A file of live checks, compiled once. Each run of a check gets a new copy of all its names."""

import functools
import hashlib
import itertools
import sys
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from autograder.live.cases import Case, cases_of, live_cases, test_at
from autograder.live.compiling import BOUND_RANGE, EXPLAIN, KEEP_TIME, NOTE_SEED, CompiledChecks
from autograder.live.showing import explain
from autograder.live.turn import Turn

MODULE = "<checks>"


class ChecksFile:
    def __init__(self, source: str, path: str) -> None:
        self.compiled = CompiledChecks(source, path)
        self.uses_generators = "random" in source
        # dataclasses looks a class's module up by its name.
        sys.modules.setdefault(MODULE, types.ModuleType(MODULE))
        # What a check's arithmetic says of a student's NaN is of no use on the terminal.
        warnings.filterwarnings("ignore", module=MODULE)
        warnings.filterwarnings("ignore", category=pytest.PytestUnknownMarkWarning)
        self.places: dict[str, tuple[tuple[str, ...], int]] = {}

    def cases(self, turn: Turn, file: Path, *, hidden: bool) -> dict[str, Case]:
        """Each live check by its name. `file` is where the checks are to believe that they are."""
        found: dict[str, Case] = {}
        for case in live_cases(self._names(turn, file, None)):
            name = case.name(hidden=hidden)
            found[f"{name}[{case.number + 1}]" if name in found else name] = case
        self.places = {name: (case.test.path, case.number) for name, case in found.items()}
        return found

    def case(self, name: str, turn: Turn, file: Path, *, hidden: bool) -> Case:
        if name not in self.places:
            return self.cases(turn, file, hidden=hidden)[name]
        path, number = self.places[name]
        test = test_at(self._names(turn, file, path[0]), path)
        return next(itertools.islice(cases_of(test), number, None))

    def _names(self, turn: Turn, file: Path, only: str | None) -> dict[str, Any]:
        names = {
            "__name__": MODULE,
            "__file__": str(file),
            "print": lambda *values, **options: None,
            KEEP_TIME: turn.keep_time,
            NOTE_SEED: turn.note_seed,
            BOUND_RANGE: turn.bound_range,
            EXPLAIN: explain,
        }
        exec(self.compiled.code(only), names)
        return names


checks_file: Callable[[str, str], ChecksFile] = functools.lru_cache(maxsize=8)(ChecksFile)


def seed_of(check: str, secret: bytes) -> bytes:
    """Each check has its own stream of random numbers."""
    return hashlib.sha256(secret + check.encode()).digest()


def generator_of(seed: bytes) -> np.random.RandomState:
    """The `rng` fixture. RandomState's stream is the same in every NumPy."""
    return np.random.RandomState(np.frombuffer(seed, "<u4"))
