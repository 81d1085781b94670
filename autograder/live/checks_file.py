"""A file of live checks, compiled once. Each run of a check gets a new copy of all its names."""

import functools
import itertools
import sys
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from autograder.live.cases import Case, cases_of, live_cases, test_at
from autograder.live.compiling import EXPLAIN, NOTE_SEED, CompiledChecks
from autograder.live.seeds import Seeds
from autograder.live.showing import explain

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

    def cases(self, seeds: Seeds, file: Path, *, hidden: bool) -> dict[str, Case]:
        """Each live check by its name. `file` is where the checks are to believe that they are."""
        found: dict[str, Case] = {}
        for case in live_cases(self._names(seeds, file, None)):
            name = case.name(hidden=hidden)
            found[f"{name}[{case.number + 1}]" if name in found else name] = case
        self.places = {name: (case.test.path, case.number) for name, case in found.items()}
        return found

    def case(self, name: str, seeds: Seeds, file: Path, *, hidden: bool) -> Case:
        if name not in self.places:
            return self.cases(seeds, file, hidden=hidden)[name]
        path, number = self.places[name]
        test = test_at(self._names(seeds, file, path[0]), path)
        return next(itertools.islice(cases_of(test), number, None))

    def _names(self, seeds: Seeds, file: Path, only: str | None) -> dict[str, Any]:
        names = {
            "__name__": MODULE,
            "__file__": str(file),
            "print": lambda *values, **options: None,
            NOTE_SEED: seeds.note,
            EXPLAIN: explain,
        }
        exec(self.compiled.code(only), names)
        return names


checks_file: Callable[[str, str], ChecksFile] = functools.lru_cache(maxsize=8)(ChecksFile)
