"""What an assignment's experiments work with: the student's functions, and results with gaps."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from autograder.checking.functions import CallFailed
from autograder.course.datasets import Datasets
from autograder.course.layout import Assignment
from autograder.report.calling import Caller
from autograder.wording import course_text

# All of a report's calls together get this many times the limit for one.
TIME_ALLOWANCE = 3
MAX_FAILURES = 30
MAX_REASON_CHARACTERS = 300
MAX_VALUES_RETURNED = 1_000_000

Shape = tuple[int | None, ...]
GapKind = Literal[
    "not_started", "missing", "timeout", "out_of_time", "failed", "no_value", "wrong_size"
]


class Gap(Struct, frozen=True):
    """Why a result is absent."""

    function: str
    kind: GapKind
    detail: str = ""


class GapReached(Exception):
    def __init__(self, gap: Gap) -> None:
        self.gap = gap


@dataclass(eq=False)
class Result:
    """Named values, and the functions that they came from. Reading a gap ends the attempt."""

    lab: "Lab"
    values: dict[str, Any] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)
    gap: Gap | None = None
    # The results that were read to make this one.
    sources: "set[Result]" = field(default_factory=set, repr=False)

    def __bool__(self) -> bool:
        return self.gap is None

    def __getitem__(self, name: str) -> Any:
        value = self.part(name)
        if isinstance(value, Gap):
            raise GapReached(value)
        return value

    def part(self, name: str) -> Any:
        """The value or its gap, to keep in another result without ending the attempt."""
        reader = self.lab.under_way[-1]
        reader.functions.update(self.functions)
        reader.sources.add(self)
        return self.gap or self.values[name]

    def has(self, name: str) -> bool:
        return self.gap is None and not isinstance(self.values[name], Gap)

    def record(self) -> dict[str, Any]:
        """The result as report.json holds it."""
        gaps = {name: value for name, value in self.values.items() if isinstance(value, Gap)}
        functions = [name for name in self.lab.status if name in self.functions]
        return {
            **self.values,
            **dict.fromkeys(gaps),
            "functions": functions,
            "failing": [] if gaps and len(gaps) == len(self.values) else self._failing(functions),
            "gap": self.gap,
            "gaps": gaps,
        }

    def _failing(self, functions: list[str]) -> list[str]:
        """Those whose numbers may be wrong. A function that is not written has given none."""
        sound = ("passed", "not_started", "missing")
        return [name for name in functions if self.lab.status[name] not in sound]


class NotedDatasets(Datasets):
    """The course's datasets, noting which were read, so that the report can name stand-ins."""

    used: tuple[str, ...] = ()

    def paths(self, name: str) -> list[Path]:
        if name not in self.used:
            self.used += (name,)
        return super().paths(name)


class Lab:
    """Given to `run` in experiments.py. `study` is what the student chose in report.toml.

    The text of every error passes through `scrub` on its way into the report.
    """

    def __init__(
        self,
        assignment: Assignment,
        caller: Caller,
        study: Any,
        lang: str,
        scrub: Callable[[str], str],
    ) -> None:
        self.data = NotedDatasets(assignment.course)
        self.study = study
        self.lang = lang
        self.status = caller.functions.status
        self.under_way = [Result(self)]
        self.figures: dict[str, tuple[Callable[..., object], tuple[Any, ...]]] = {}
        self._caller, self._scrub = caller, scrub
        self._exercises = {exercise.name: exercise for exercise in assignment.settings.exercises}
        self._limit = assignment.settings.limits.report_cpu_seconds
        self._failures: Counter[str] = Counter()
        self._given_up: dict[str, Gap] = {}

    def call(self, name: str, /, *arguments: Any, **shapes: Shape) -> Result:
        """Call a student's function. The result is keyed by the exercise's `returns`.

        A keyword gives the shape that a returned value must have; None is any length.
        """
        return self.call_each(name, [arguments], **shapes)[0]

    def call_each(
        self, name: str, rows: Sequence[Sequence[Any]], /, **shapes: Shape
    ) -> list[Result]:
        """Like `call`, once for each row of arguments. It is much the quicker for many calls."""
        if unknown := set(shapes) - set(self._exercises[name].returns):
            raise KeyError(f"{name} returns no {min(unknown)}")
        if gap := self._reason_not_to_call(name):
            return [Result(self, functions={name}, gap=gap)] * len(rows)
        before = self._caller.seconds
        outcomes = self._caller.call_each(name, rows)
        seconds = self._caller.seconds - before
        results = [self._result(name, outcome, shapes) for outcome in outcomes]
        if gaps := [each.gap for each in results if each.gap and each.gap.kind == "failed"]:
            self._failures[name] += 1
            # One that hangs, or dies again and again, must not use up the others' time.
            if seconds > self._limit / 2 or self._failures[name] >= MAX_FAILURES:
                self._given_up[name] = gaps[-1]
        return results

    def attempt(self, step: Callable[..., Any], /, *arguments: Any) -> Result:
        """The dictionary that `step` returns, or the first gap that it reads."""
        result = Result(self)
        self.under_way.append(result)
        try:
            with np.errstate(all="ignore"):
                result.values = step(*arguments) or {}
        except GapReached as reached:
            result.gap = reached.gap
        except (ArithmeticError, IndexError, TypeError, ValueError) as error:
            # Wrong values can break any later step. With right ones, the fault is the template's.
            wrong = sorted(name for name in result.functions if self.status[name] != "passed")
            if not wrong:
                raise
            result.gap = self._failure(wrong[0], error)
        finally:
            self.under_way.pop()
        return result

    def figure(self, name: str, draw: Callable[..., object], /, *arguments: Any) -> None:
        """Have `draw(figure, tr, *arguments)` drawn, as an attempt, to figures/<name>.svg."""
        if not name.isidentifier() or name in self.figures:
            raise ValueError(f"a figure needs a new name of letters, digits and _, not {name!r}")
        self.figures[name] = (draw, arguments)

    def tr(self, english: str, chinese: str = "") -> str:
        return chinese if self.lang == "zh" and chinese else course_text(english)

    def _result(self, name: str, returned: Any, shapes: dict[str, Shape]) -> Result:
        exercise = self._exercises[name]
        if isinstance(returned, CallFailed):
            return Result(self, functions={name}, gap=self._failure(name, returned))
        parts = returned if len(exercise.returns) > 1 else (returned,)
        values = {
            part: _usable(name, part, value, shapes.get(part))
            for part, value in zip(exercise.returns, parts, strict=True)
        }
        if isinstance(main := values[exercise.main], Gap):
            return Result(self, functions={name}, gap=main)
        # A function passes its checks apart from a wrong helper, but its results here use that.
        return Result(self, values, {name, *self._caller.functions.wrong_helpers(name)})

    def _failure(self, function: str, error: Exception) -> Gap:
        return Gap(function, "failed", self._scrub(str(error))[:MAX_REASON_CHARACTERS])

    def _reason_not_to_call(self, name: str) -> Gap | None:
        status = self.status[name]
        if status == "not_started" or status == "missing" or status == "timeout":
            return Gap(name, status)
        if name not in self._given_up and self._caller.seconds > TIME_ALLOWANCE * self._limit:
            return Gap(name, "out_of_time")
        return self._given_up.get(name)


def _usable(function: str, part: str, value: Any, shape: Shape | None) -> Any:
    if value is None:
        return Gap(function, "no_value", part)
    # A single number comes as a float, and anything else as an array.
    found, size = (value.shape, value.size) if isinstance(value, np.ndarray) else ((), 1)
    fits = shape is None or (
        len(found) == len(shape)
        and all(wanted in (None, length) for wanted, length in zip(shape, found, strict=True))
    )
    if not fits or not 0 < size <= MAX_VALUES_RETURNED:
        return Gap(function, "wrong_size", f"{part} {found}")
    return value
