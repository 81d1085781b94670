"""Noticing when a student's code calls a library that its exercise forbids.

Each call in the code first shows its callee to the watch, so it makes no difference how the
callee was imported or named. An array's method or operator counts as NumPy's function that does
the same. What a library calls in its turn is not the student's doing.
"""

import ast
import functools
import inspect
import re
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.languages.python.rewriting import through

# Code with none of these words can reach only what it spells out.
INDIRECTION = re.compile(
    r"import_module|__import__|getattr|attrgetter|methodcaller|modules\b|__dict__|\bvars\b"
    r"|eval\b|exec\b"
)
# The function that each operator calls on an array.
OPERATORS: dict[type, str] = {
    ast.MatMult: "numpy.matmul",
    ast.Pow: "numpy.power",
    ast.Mult: "numpy.multiply",
    ast.Div: "numpy.divide",
    ast.FloorDiv: "numpy.floor_divide",
    ast.Mod: "numpy.mod",
    ast.Add: "numpy.add",
    ast.Sub: "numpy.subtract",
}
MAX_REMEMBERED = 10_000


class Watch:
    def __init__(self, entries: tuple[str, ...], texts: Iterable[str]) -> None:
        self.entries = entries
        # Most hand-ins cannot reach any entry, and their code is left as it is.
        self.is_needed = bool(entries) and any(_may_reach(entries, text) for text in texts)
        self.helpers = {
            "__noted__": self.note,
            "__passed__": self.note_passed,
            "__operand__": self.note_operand,
        }
        # The entries that have been called.
        self.called: set[str] = set()
        # By identity. Each callee is kept too, so that its identity passes to no other.
        self._verdicts: dict[tuple[int, type], tuple[object, list[str]]] = {}

    def note(self, callee: Any) -> Any:
        """Record the entries that calling this would call, and give it back."""
        if callee is eval or callee is exec or callee is compile:
            return functools.partial(self._with_text_watched, callee)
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

    def note_operand(self, operand: object, entry: str) -> object:
        if isinstance(operand, np.ndarray):
            self.called.add(entry)
        return operand

    def _with_text_watched(self, runner: Any, code: Any, /, *rest: Any, **named: Any) -> Any:
        """`eval`, `exec` or `compile`, with the calls in its text noted too."""
        if runner is compile:
            if isinstance(code, str) and len(rest) > 1:
                code = self._parsed(code, rest[1])
            return runner(code, *rest, **named)
        if isinstance(code, str):
            mode = runner.__name__
            code = compile(self._parsed(code, mode), "<string>", mode, dont_inherit=True)
        caller = sys._getframe(1)
        scopes = rest if rest and rest[0] is not None else (caller.f_globals, caller.f_locals)
        scopes[0].update(self.helpers)
        return runner(code, *scopes, **named)

    def _parsed(self, text: str, mode: str) -> Any:
        tree = ast.parse(text.lstrip(" \t") if mode == "eval" else text, "<string>", mode)
        return ast.fix_missing_locations(with_calls_noted(self.entries)(tree))


# A hand-in is loaded many times over.
@functools.lru_cache(maxsize=256)
def _may_reach(entries: tuple[str, ...], text: str) -> bool:
    words = (entry.rpartition(".")[2] for entry in entries)
    has_operator = any(entry in entries for entry in OPERATORS.values())
    return has_operator or any(word in text for word in words) or bool(INDIRECTION.search(text))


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
    if issubclass(owner, np.ndarray) and entry == f"numpy.{getattr(function, '__name__', '')}":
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
    def __init__(self, entries: tuple[str, ...]) -> None:
        self.operators = {op: entry for op, entry in OPERATORS.items() if entry in entries}

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        node.func = through("__noted__", node.func)
        node.args = list(map(_passed, node.args))
        for keyword in node.keywords:
            keyword.value = _passed(keyword.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.BinOp:
        self.generic_visit(node)
        if entry := self.operators.get(type(node.op)):
            node.left, node.right = _operand(node.left, entry), _operand(node.right, entry)
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AugAssign:
        self.generic_visit(node)
        if entry := self.operators.get(type(node.op)):
            node.value = _operand(node.value, entry)
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        """A pattern can hold no call."""
        return node


def _passed(argument: ast.expr) -> ast.expr:
    may_be_function = isinstance(argument, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
    return through("__passed__", argument) if may_be_function else argument


def _operand(value: ast.expr, entry: str) -> ast.expr:
    return through("__operand__", value, ast.Constant(entry))


# The same entries give the same function, by which compiled code is found again.
@functools.cache
def with_calls_noted(entries: tuple[str, ...]) -> Callable[[Any], Any]:
    return _NoteCalls(entries).visit
