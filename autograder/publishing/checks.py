"""Runs a file of checks under pytest, and writes down the calls and expectations in them."""

import contextlib
import hashlib
import inspect
import io
import os
import sys
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any
from unittest import mock

import numpy as np
import pytest

from autograder.course.datasets import Datasets
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.marking.key import DEFAULT_RTOL, Call, Check, Expectation
from autograder.protocol.messages import Numbers
from autograder.protocol.values import Array, pack_argument

Reference = Callable[[Exercise, list[Numbers]], Any]


@dataclass
class Script:
    """One exercise's share of a file of checks."""

    calls: list[Call] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


@dataclass
class PendingCall:
    """What `student.f(...)` gives: a call about which the check states what it expects."""

    exercise: Exercise
    call: Call
    index: int
    reference: Reference
    expectations: list[Expectation] = field(default_factory=list)

    def matches_key(self, *parts: str, rtol: float = DEFAULT_RTOL, or_raises: str = "") -> Any:
        """The named parts (by default all) must be right. Returns the reference's result."""
        returns = self.exercise.returns
        if unknown := set(parts) - set(returns):
            raise ValueError(f"{self.exercise.name} returns no part called {min(unknown)}")
        self.call.rtol = rtol if rtol != DEFAULT_RTOL else self.call.rtol
        self.call.excuse = or_raises or self.call.excuse
        places = tuple(map(returns.index, parts or returns))
        self.expectations.append(Expectation(self.index, "values", places))
        return self.reference(self.exercise, self.call.arguments)

    def keeps_its_arguments(self) -> None:
        self.expectations.append(Expectation(self.index, "arguments"))

    def has_documented_form(self) -> None:
        self.expectations.append(Expectation(self.index, "form"))


class Student:
    """The `student` fixture: `student.f(...)` for each exercise f."""

    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder

    def __getattr__(self, name: str) -> Callable[..., PendingCall]:
        recorder = self._recorder
        if name not in recorder.exercises:
            raise AttributeError(f"assignment.toml has no exercise called {name}")
        return lambda *arguments: recorder.call(recorder.exercises[name], arguments)


class WatchedDatasets(Datasets):
    """The `data` fixture. The key goes stale when a file that it used changes."""

    used: set[str]

    def __getitem__(self, name: str) -> Array:
        self.used.update(path.name for path in self.paths(name))
        return super().__getitem__(name)


class Recorder:
    def __init__(self, assignment: Assignment, hidden: bool, reference: Reference) -> None:
        self.assignment, self.hidden, self.reference = assignment, hidden, reference
        self.exercises = {exercise.name: exercise for exercise in assignment.settings.exercises}
        self.scripts = {name: Script() for name in self.exercises}
        self.datasets = WatchedDatasets(assignment.course)
        self.datasets.used = set()
        self.pending: list[PendingCall] = []
        self.faults: list[str] = []

    @pytest.fixture
    def student(self) -> Student:
        return Student(self)

    @pytest.fixture
    def data(self) -> Datasets:
        return self.datasets

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.RandomState:
        """Each check has its own stream. RandomState's is the same in every NumPy."""
        seed = self.assignment.seed_file.read_bytes().strip() if self.hidden else b""
        digest = hashlib.sha256(seed + request.node.name.encode()).digest()
        return np.random.RandomState(np.frombuffer(digest, "<u4"))

    def call(self, exercise: Exercise, arguments: tuple[object, ...]) -> PendingCall:
        if len(arguments) != len(exercise.parameters):
            raise TypeError(f"{exercise.name} takes ({', '.join(exercise.parameters)})")
        calls, packed = self.scripts[exercise.name].calls, list(map(pack_argument, arguments))
        # Checks that make the same call share it, so a student's code runs it once.
        index = next((i for i, call in enumerate(calls) if call.arguments == packed), len(calls))
        if index == len(calls):
            calls.append(Call(packed))
        self.pending.append(PendingCall(exercise, calls[index], index, self.reference))
        return self.pending[-1]

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "points(n): what a check is worth")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Function) -> Generator[None, None, None]:
        self.pending = []
        yield
        points, sentence = item.get_closest_marker("points"), inspect.getdoc(item.function)
        if not (points and points.args and points.args[0] > 0 and sentence):
            raise ValueError("a check needs @pytest.mark.points(n) and a docstring")
        if len(names := {call.exercise.name for call in self.pending}) != 1:
            raise ValueError("a check must call exactly one exercise")
        if not all(call.expectations for call in self.pending):
            raise ValueError("a call must be followed by an expectation, such as .matches_key()")
        expectations = [each for call in self.pending for each in call.expectations]
        check = Check(
            item.name, " ".join(sentence.split()), points.args[0], self.hidden, expectations
        )
        self.scripts[names.pop()].checks.append(check)

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
        error = call.excinfo.value if call.excinfo else None
        lines = f"{type(error).__name__}: {error}".strip().splitlines()
        self.faults.append(f"{node.name}: {lines[0 if call.when == 'call' else -1]}")


def record_checks(assignment: Assignment, reference: Reference, *, hidden: bool) -> Recorder:
    path = assignment.checks_file(hidden=hidden)
    if not path.is_file():
        raise UserError(f"{path} does not exist. Write the checks there.")
    recorder, modules = Recorder(assignment, hidden, reference), set(sys.modules)
    options = ["-p", "no:cacheprovider", "--noconftest", "--import-mode=importlib", "--capture=no"]
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
    with (
        mock.patch.dict(os.environ, alone),
        mock.patch.object(sys, "dont_write_bytecode", True),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        place = ["-c", os.devnull, f"--rootdir={path.parent}"]
        status = pytest.main([str(path), *options, *place], plugins=[recorder])
    # The next assignment's checks have the same module name.
    for name in (set(sys.modules) - modules) & {path.stem}:
        del sys.modules[name]
    if status != pytest.ExitCode.OK:
        reason = recorder.faults[0] if recorder.faults else "pytest found no check"
        raise UserError(f"The checks in {path} do not run: {reason}")
    return recorder
