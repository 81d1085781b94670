"""Runs a file's recorded checks under pytest, and writes down their calls and expectations."""

import contextlib
import difflib
import importlib.util
import inspect
import io
import math
import os
import sys
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NoReturn

import numpy as np
import pytest

from autograder.course.datasets import Datasets
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.live.files import WatchedDatasets
from autograder.live.seeds import generator_of, seed_of
from autograder.marking.key import DEFAULT_RTOL, Call, Check, Expectation
from autograder.protocol.value_types import Numbers
from autograder.protocol.values import pack_argument
from autograder.wording import _

EXPECTATIONS = ("matches_key", "keeps_its_arguments", "has_documented_form")
Reference = Callable[[Exercise, list[Numbers]], Any]

_one_session_at_a_time = threading.Lock()


class BadCheck(Exception):
    """The author's mistake in one check, as a whole sentence."""


@dataclass
class RecordedChecks:
    """One exercise's share of a file's recorded checks."""

    calls: list[Call] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    def number_of(self, call: Call) -> int:
        """Checks that make the same call on the same terms share it, so it runs once."""
        if call not in self.calls:
            self.calls.append(call)
        return self.calls.index(call)


@dataclass(frozen=True)
class Wish:
    """An expectation whose call has no number yet."""

    of: Literal["values", "arguments", "form"]
    parts: tuple[int, ...] = ()
    # The call with this expectation's own tolerance and accepted error.
    terms: Call | None = None


class PendingCall:
    """What `student.f(...)` gives: a call about which the check states what it expects."""

    def __init__(self, exercise: Exercise, arguments: list[Numbers], reference: Reference) -> None:
        self.exercise, self.arguments, self.reference = exercise, arguments, reference
        self.wishes: list[Wish] = []

    def matches_key(self, *parts: str, rtol: float = DEFAULT_RTOL, or_raises: str = "") -> Any:
        """The named parts (by default all) must be right. Returns the reference's result."""
        returns = self.exercise.returns
        if unknown := set(parts) - set(returns):
            raise BadCheck(
                _(
                    "{exercise} returns no value called {name}.",
                    exercise=self.exercise.name,
                    name=min(unknown),
                )
            )
        places = tuple(map(returns.index, parts or returns))
        self.wishes.append(Wish("values", places, Call(self.arguments, rtol, or_raises)))
        return self.reference(self.exercise, self.arguments)

    def keeps_its_arguments(self) -> None:
        self.wishes.append(Wish("arguments"))

    def has_documented_form(self) -> None:
        self.wishes.append(Wish("form"))

    def expectations(self, recorded: RecordedChecks) -> list[Expectation]:
        """The contract is judged on the terms that this same call's values are."""
        usual = next((each.terms for each in self.wishes if each.terms), Call(self.arguments))
        return [
            Expectation(recorded.number_of(wish.terms or usual), wish.of, wish.parts)
            for wish in self.wishes
        ]

    def __getattr__(self, name: str) -> NoReturn:
        if expectation := nearest_expectation(name):
            raise BadCheck(
                _(
                    "There is no expectation .{name}(). Did you mean .{expectation}()?",
                    name=name,
                    expectation=expectation,
                )
            )
        self._is_no_result()

    def _is_no_result(self, *others: object, **keywords: object) -> NoReturn:
        raise BadCheck(
            _(
                "It uses the result of {exercise}, which only a live check can. Add "
                "@pytest.mark.live, or follow the call with .matches_key().",
                exercise=self.exercise.name,
            )
        )

    __eq__ = __lt__ = __gt__ = __le__ = __ge__ = __bool__ = __len__ = __iter__ = _is_no_result
    __getitem__ = __float__ = __sub__ = __abs__ = __array__ = _is_no_result


def nearest_expectation(name: str) -> str | None:
    """The expectation that this name may be a misspelling of."""
    return next(iter(difflib.get_close_matches(name.lower(), EXPECTATIONS, 1)), None)


class Student:
    """The `student` fixture: `student.f(...)` for each exercise f."""

    def __init__(self, recorder: "Recorder") -> None:
        self._recorder = recorder

    def __getattr__(self, name: str) -> Callable[..., PendingCall]:
        recorder = self._recorder
        if name not in recorder.exercises:
            raise AttributeError(_("assignment.toml has no exercise called {name}.", name=name))
        exercise = recorder.exercises[name]
        return lambda *arguments, **keywords: recorder.call(exercise, arguments, keywords)


def points_of(mark: Any) -> float:
    if mark is None:
        raise BadCheck(_("It has no points. Add @pytest.mark.points(n)."))
    given = [*mark.args, *mark.kwargs.values()]
    if len(given) != 1 or isinstance(given[0], bool) or not isinstance(given[0], int | float):
        raise BadCheck(_("Its points must be one number, as in @pytest.mark.points(2)."))
    if not 0 < given[0] < math.inf:
        raise BadCheck(
            _(
                "It has points({points}), but a check must be worth more than 0. To make one "
                "count for nobody, list it under `void` in assignment.toml.",
                points=given[0],
            )
        )
    return given[0]


def sentence_of(function: Callable[..., object]) -> str:
    if not (sentence := inspect.getdoc(function)):
        raise BadCheck(_("It has no docstring. Write the sentence that the student reads there."))
    return " ".join(sentence.split())


def secret_of(assignment: Assignment, *, hidden: bool) -> bytes:
    """What a check's random numbers depend on, besides its name."""
    if hidden and not assignment.seed_file.is_file():
        raise UserError(
            _("{path} does not exist. Write any private text there.", path=assignment.seed_file)
        )
    return assignment.seed_file.read_bytes().strip() if hidden else b""


def bad_check(path: Path, name: str, reason: object) -> UserError:
    return UserError(
        _(
            "The check {name} in {path} cannot be used. {reason}",
            name=name,
            path=path,
            reason=reason,
        )
    )


class Recorder:
    """A pytest plugin. It leaves the live checks out."""

    def __init__(self, assignment: Assignment, hidden: bool, reference: Reference) -> None:
        self.assignment, self.hidden, self.reference = assignment, hidden, reference
        self.exercises = {exercise.name: exercise for exercise in assignment.settings.exercises}
        self.recorded = {name: RecordedChecks() for name in self.exercises}
        self.datasets = WatchedDatasets(assignment.course)
        self.pending: list[PendingCall] = []
        self.has_live_checks = False
        self.errors: list[UserError] = []

    @pytest.fixture
    def student(self) -> Student:
        return Student(self)

    @pytest.fixture
    def data(self) -> Datasets:
        return self.datasets

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.RandomState:
        secret = secret_of(self.assignment, hidden=self.hidden)
        return generator_of(seed_of(request.node.name, secret), np.random.RandomState(0))

    def call(
        self, exercise: Exercise, arguments: tuple[object, ...], keywords: dict[str, object]
    ) -> PendingCall:
        self.pending.append(
            PendingCall(exercise, _packed(exercise, arguments, keywords), self.reference)
        )
        return self.pending[-1]

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "points(n): what a check is worth")
        config.addinivalue_line("markers", "live: its body runs at marking time")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        recorded = [item for item in items if not item.get_closest_marker("live")]
        self.has_live_checks, items[:] = len(recorded) < len(items), recorded

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Function) -> Generator[None, None, None]:
        self.pending = []
        points, sentence = points_of(item.get_closest_marker("points")), sentence_of(item.function)
        yield
        if len(names := {call.exercise.name for call in self.pending}) != 1:
            raise BadCheck(_("A recorded check must call exactly one exercise."))
        if not all(call.wishes for call in self.pending):
            raise BadCheck(
                _(
                    "Each call must be followed by an expectation, such as .matches_key(). "
                    "To look at the result yourself, add @pytest.mark.live."
                )
            )
        recorded = self.recorded[names.pop()]
        expectations = [each for call in self.pending for each in call.expectations(recorded)]
        recorded.checks.append(Check(item.name, sentence, points, self.hidden, expectations))

    def pytest_exception_interact(self, node: pytest.Item, call: pytest.CallInfo[Any]) -> None:
        error = call.excinfo.value if call.excinfo else None
        path = self.assignment.checks_file(hidden=self.hidden)
        if isinstance(error, UserError):
            self.errors.append(error)
        elif call.when == "collect":
            cause = _one_line(error and (error.__cause__ or error))
            self.errors.append(UserError(_("{path} does not run: {cause}", path=path, cause=cause)))
        else:
            self.errors.append(bad_check(path, node.name, _reason(error)))


def _packed(
    exercise: Exercise, arguments: tuple[object, ...], keywords: dict[str, object]
) -> list[Numbers]:
    names = {"exercise": exercise.name, "parameters": ", ".join(exercise.parameters)}
    if not exercise.returns:
        raise BadCheck(
            _(
                "assignment.toml lists no `returns` for {exercise}. List its `parameters` and "
                "`returns`, or add @pytest.mark.live.",
                **names,
            )
        )
    by_keyword = exercise.parameters[len(arguments) :]
    if len(arguments) > len(exercise.parameters) or keywords.keys() != set(by_keyword):
        raise BadCheck(_("{exercise} takes ({parameters}), as assignment.toml says.", **names))
    try:
        return list(map(pack_argument, (*arguments, *map(keywords.get, by_keyword))))
    except (TypeError, ValueError) as error:
        raise BadCheck(
            _("A recorded check passes only numbers and arrays. For more, add @pytest.mark.live.")
        ) from error


def _reason(error: BaseException | None) -> str:
    if isinstance(error, BadCheck):
        return str(error)
    if isinstance(error, pytest.FixtureLookupError):
        return _("There is no fixture called {name}.", name=error.argname)
    return _one_line(error)


def _one_line(error: BaseException | None) -> str:
    return f"{type(error).__name__}: {error}".strip().splitlines()[0]


def _run_pytest(path: Path, recorder: Recorder) -> int:
    """With none of this machine's plugins or settings, and leaving no file behind."""
    options = ["-p", "no:cacheprovider", "--noconftest", "--import-mode=importlib", "--capture=no"]
    place = ["-c", os.devnull, f"--rootdir={path.parent}"]
    was_imported = path.stem in sys.modules
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(io.StringIO()):
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.setenv("PYTEST_ADDOPTS", "")
        patch.setenv("PYTEST_PLUGINS", "")
        patch.setattr(sys, "dont_write_bytecode", True)
        status = pytest.main([str(path), *options, *place, "--tb=no", "-x"], plugins=[recorder])
    # The next assignment's checks have the same module name.
    if not was_imported:
        sys.modules.pop(path.stem, None)
    return status


def record_checks(assignment: Assignment, reference: Reference, *, hidden: bool) -> Recorder:
    path = assignment.checks_file(hidden=hidden)
    if not path.is_file():
        raise UserError(_("{path} does not exist. Write the checks there.", path=path))
    try:
        importlib.util.decode_source(path.read_bytes())
    except (SyntaxError, UnicodeError) as error:
        raise UserError(
            _("{path} is not in UTF-8, which pytest needs. Save it again as UTF-8.", path=path)
        ) from error
    recorder = Recorder(assignment, hidden, reference)
    with _one_session_at_a_time:
        status = _run_pytest(path, recorder)
    if recorder.errors:
        raise recorder.errors[0]
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        raise UserError(_("{path} does not run: {cause}", path=path, cause=status))
    return recorder
