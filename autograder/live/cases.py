"""Finds the live checks in a file of checks, by pytest's rules, with no pytest session.

A session takes longer than a student's calls do, and cannot run for two students at once.
"""

import inspect
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import pytest

Names = Mapping[str, Any]
ParameterSet: Any = type(pytest.param())
_parameters: dict[object, list[str]] = {}


@dataclass(frozen=True)
class Fixture:
    function: Callable[..., Any]
    params: Any = None
    autouse: bool = False


@dataclass(frozen=True)
class Choice:
    """One row of a `parametrize` mark, or one of a fixture's `params`."""

    label: str | None
    # Values that the check takes as they are, and those that a fixture gets as `request.param`.
    direct: dict[str, object] = field(default_factory=dict)
    indirect: dict[str, object] = field(default_factory=dict)
    marks: tuple[Any, ...] = ()
    # The author chose the label, so it gives no input away.
    is_named: bool = False


@dataclass(frozen=True)
class Test:
    """A function of the file, or a method of one of its classes."""

    path: tuple[str, ...]
    function: Callable[..., Any]
    marks: list[Any]
    fixtures: dict[str, Fixture]

    def wanted_fixtures(self) -> list[str]:
        """Those that it asks for other than by its parameters."""
        used = [name for mark in self.marks if mark.name == "usefixtures" for name in mark.args]
        return [name for name, fixture in self.fixtures.items() if fixture.autouse] + used


@dataclass(frozen=True)
class Case:
    """A test with one choice of its parameters. It is one check."""

    test: Test
    number: int
    choices: tuple[Choice, ...]

    def name(self, *, hidden: bool) -> str:
        """A hidden case is known by its number, since its student sees the name."""
        base = ".".join(self.test.path)
        if not self.choices:
            return base
        if all(each.is_named or (each.label and not hidden) for each in self.choices):
            return f"{base}[{'-'.join(str(each.label) for each in self.choices)}]"
        return f"{base}[{self.number + 1}]"

    def mark(self, name: str) -> Any:
        own = [mark for choice in self.choices for mark in choice.marks]
        return next((mark for mark in (*own, *self.test.marks) if mark.name == name), None)


def live_cases(names: Names) -> Iterator[Case]:
    for path in _test_paths(names):
        yield from (case for case in cases_of(test_at(names, path)) if case.mark("live"))


def _test_paths(names: Names) -> Iterator[tuple[str, ...]]:
    for name, thing in list(names.items()):
        if name.startswith("test") and inspect.isfunction(thing):
            yield (name,)
        elif name.startswith("Test") and inspect.isclass(thing):
            yield from ((name, *path) for path in _test_paths(_members(thing)))


def _members(owner: type) -> dict[str, Any]:
    return {name: each for base in owner.__mro__[::-1] for name, each in vars(base).items()}


def test_at(names: Names, path: tuple[str, ...]) -> Test:
    marks, fixtures = _marks(names), _fixtures(names, None)
    thing = names[path[0]]
    for name in path[1:]:
        instance, members = thing(), _members(thing)
        marks, fixtures = _marks(members) + marks, fixtures | _fixtures(members, instance)
        thing = getattr(instance, name)
    return Test(path, thing, _marks(vars(thing)) + marks, fixtures)


def _marks(names: Names) -> list[Any]:
    marks = names.get("pytestmark", [])
    return list(marks) if isinstance(marks, list | tuple) else [marks]


def _fixtures(names: Names, instance: object) -> dict[str, Fixture]:
    found = {}
    for name, thing in names.items():
        if type(thing).__name__ == "FixtureFunctionDefinition":
            # pytest keeps a fixture's options nowhere else.
            options, function = thing._fixture_function_marker, thing.__wrapped__
            function = function if instance is None else function.__get__(instance)
            found[options.name or name] = Fixture(function, options.params, options.autouse)
    return found


def parameters_of(function: Callable[..., Any]) -> list[str]:
    """The fixtures and parametrised values that a function asks for."""
    # Each run makes the file's functions anew, but from the same code.
    identity = function.__code__, inspect.unwrap(function).__code__, inspect.ismethod(function)
    if identity not in _parameters:
        parameters = inspect.signature(function).parameters.values()
        _parameters[identity] = [each.name for each in parameters if each.default is each.empty]
    return _parameters[identity]


def cases_of(test: Test) -> Iterator[Case]:
    axes = [
        list(_rows(*mark.args, **mark.kwargs)) for mark in test.marks if mark.name == "parametrize"
    ]
    given = {name for rows in axes for row in rows for name in (*row.direct, *row.indirect)}
    for name in _fixtures_reached(test):
        if name not in given and (params := test.fixtures[name].params) is not None:
            axes.append(list(_rows(name, params, indirect=True)))
    for number, choices in enumerate(itertools.product(*axes)):
        yield Case(test, number, choices)


def _fixtures_reached(test: Test) -> list[str]:
    reached = [*test.wanted_fixtures(), *parameters_of(test.function)] if test.fixtures else []
    for name in reached:
        if fixture := test.fixtures.get(name):
            reached += [each for each in parameters_of(fixture.function) if each not in reached]
    return [name for name in dict.fromkeys(reached) if name in test.fixtures]


def _rows(
    argnames: Any, argvalues: Any, indirect: Any = False, ids: Any = None, scope: object = None
) -> Iterator[Choice]:
    """Takes what `pytest.mark.parametrize` takes."""
    is_text = isinstance(argnames, str)
    names = argnames.replace(",", " ").split() if is_text else list(argnames)
    through_fixtures = set(names if indirect is True else indirect or ())
    labels = itertools.repeat(None) if ids is None or callable(ids) else ids
    for row, label in zip(argvalues, labels, strict=False):
        if not isinstance(row, ParameterSet):
            row = pytest.param(row) if is_text and len(names) == 1 else pytest.param(*row)
        yield _choice(row, names, through_fixtures, row.id or label)


def _choice(row: Any, names: list[str], through_fixtures: set[str], label: str | None) -> Choice:
    values = dict(zip(names, row.values, strict=True))
    return Choice(
        label or _label(row.values),
        {name: value for name, value in values.items() if name not in through_fixtures},
        {name: value for name, value in values.items() if name in through_fixtures},
        tuple(row.marks),
        is_named=bool(label),
    )


def _label(values: Any) -> str | None:
    if all(isinstance(value, str | int | float | None) for value in values):
        return "-".join(ascii(value).strip("'\"")[:40] for value in values)
    return None
