"""Noticing when a student's code calls a library that its exercise forbids.

Each call in the code first shows its callee to the watch, so it makes no difference how the
callee was imported or named. What a library calls in its turn is not the student's doing.
"""

import ast
import functools
import inspect
import re
import sys
import types
from collections.abc import Iterable
from typing import Any

# Code with none of these words can reach only what it spells out.
INDIRECTION = re.compile(r"import_module|__import__|getattr|modules\b|__dict__|\bvars\b|eval\b")
MAX_REMEMBERED = 10_000


class Watch:
    def __init__(self, entries: tuple[str, ...], texts: Iterable[str]) -> None:
        self.entries = entries
        # Most hand-ins cannot reach any entry, and their code is left as it is.
        self.is_needed = bool(entries) and any(_may_reach(entries, text) for text in texts)
        self.helpers = {"__noted__": self.note, "__passed__": self.note_passed}
        # The entries that have been called.
        self.called: set[str] = set()
        # By identity. Each callee is kept too, so that its identity passes to no other.
        self._verdicts: dict[tuple[int, type], tuple[object, list[str]]] = {}

    def note(self, callee: Any) -> Any:
        """Record the entries that calling this would call, and give it back."""
        function, owner = _unbound(callee)
        key = id(function), owner
        if key not in self._verdicts:
            if len(self._verdicts) > MAX_REMEMBERED:
                self._verdicts.clear()
            matching = [entry for entry in self.entries if _belongs(function, owner, entry)]
            self._verdicts[key] = function, matching
        self.called.update(self._verdicts[key][1])
        return callee

    def note_passed(self, argument: Any) -> Any:
        """A function that is handed to another, as to `map`, is handed over to be called."""
        is_function = callable(argument) and not isinstance(argument, type)
        return self.note(argument) if is_function else argument


# A hand-in is loaded many times over.
@functools.lru_cache(maxsize=256)
def _may_reach(entries: tuple[str, ...], text: str) -> bool:
    words = (entry.rpartition(".")[2] for entry in entries)
    return any(word in text for word in words) or bool(INDIRECTION.search(text))


def _unbound(callee: Any) -> tuple[object, type]:
    """The function behind a callee, and the class of the object whose method it is."""
    while isinstance(callee, functools.partial):
        callee = callee.func
    if isinstance(callee, types.MethodType):
        return callee.__func__, type(callee.__self__)
    if isinstance(callee, types.BuiltinMethodType):
        owner = type(callee.__self__)
        if not issubclass(owner, types.ModuleType):
            return getattr(owner, callee.__name__, callee), owner
    return callee, type(callee)


def _belongs(function: object, owner: type, entry: str) -> bool:
    home = getattr(function, "__module__", None) or owner.__module__
    if isinstance(home, str) and f"{home}.".startswith(f"{entry}."):
        return True
    target = _loaded(entry)
    if isinstance(target, types.ModuleType):
        # A package may offer functions that another one defines.
        return "." in entry and any(function is each for each in _offered(target))
    if isinstance(target, type) and issubclass(owner, target):
        return True
    return target is not None and function is target


def _offered(module: types.ModuleType) -> list[object]:
    return [vars(module).get(name) for name in getattr(module, "__all__", ())]


def _loaded(entry: str) -> object:
    """What a dotted name means, if that is loaded. What is not loaded cannot have been called."""
    if entry in sys.modules:
        return sys.modules[entry]
    owner, _, name = entry.rpartition(".")
    return inspect.getattr_static(_loaded(owner), name, None) if owner else None


class _NoteCalls(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = _through("__noted__", node.func)
        node.args = [
            _through("__passed__", each) if isinstance(each, ast.Name | ast.Attribute) else each
            for each in node.args
        ]
        return node


def _through(helper: str, value: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(helper, ast.Load()), [value], []), value)


def with_calls_noted(node: ast.stmt) -> ast.stmt:
    noted: ast.stmt = _NoteCalls().visit(node)
    return noted
