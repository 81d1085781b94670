"""Gives a live check its fixtures, made afresh for each student whatever their scope."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from autograder.live.cases import Case, parameters_of
from autograder.live.remote import Refused
from autograder.wording import message


class NoSuchFixture(Refused):
    """The check asks for a fixture that a live check cannot have."""


@dataclass(frozen=True)
class Request:
    """The `request` fixture."""

    param: object
    addfinalizer: Callable[[Callable[[], object]], object]


class Fixtures:
    def __init__(self, case: Case, built_in: Mapping[str, Callable[[], object]]) -> None:
        self.case, self.built_in, self.endings = case, built_in, ExitStack()
        self.values = {name: value for each in case.choices for name, value in each.direct.items()}
        self.params = {name: value for c in case.choices for name, value in c.indirect.items()}

    def run_the_check(self) -> None:
        with self.endings:
            for name in self.case.test.wanted_fixtures():
                self._value(name, "")
            self._call(self.case.test.function, "")

    def _call(self, function: Callable[..., Any], fixture: str) -> Any:
        return function(**{name: self._value(name, fixture) for name in parameters_of(function)})

    def _value(self, name: str, asker: str) -> object:
        if name == "request":
            return Request(self.params.get(asker), self.endings.callback)
        # A fixture of the file may build on the one of ours whose name it takes.
        if name == asker and name in self.built_in:
            return self.built_in[name]()
        if name not in self.values:
            self.values[name] = self._make(name)
        return self.values[name]

    def _make(self, name: str) -> object:
        if fixture := self.case.test.fixtures.get(name):
            made = self._call(fixture.function, name)
            if not inspect.isgeneratorfunction(fixture.function):
                return made
            self.endings.callback(next, made, None)
            return next(made)
        if name not in self.built_in:
            raise NoSuchFixture(
                message(
                    "A live check has no fixture called {name}. It may use {names}, and any "
                    "that its own file defines.",
                    name=name,
                    names=", ".join(self.built_in),
                )
            )
        return self.built_in[name]()
