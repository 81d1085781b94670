"""NumPy's own integers have 32 bits in WebAssembly, and overflow with no sign of it.

Code that is rewritten here gets the 64 bits that it has on the student's machine: whatever a call
or an operator gives is widened before it is used, and so is what NumPy computes with.
"""

import ast
import functools
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from autograder.languages.python.rewriting import through

NARROW, WIDE = np.dtype(np.int32), np.dtype(np.int64)
# Code that asks for 32 bits itself would overflow on any machine, and must go on doing so.
ASKS_FOR_NARROW = re.compile(r"""(?<!u)int32|\bintc\b|['"]<?i4['"]""")
LIBRARIES = ("numpy", "pandas", "scipy")
DEFAULT_TYPES = (int, np.int_, np.intp, np.dtype(int))


def are_narrow(texts: Iterable[str]) -> bool:
    """Whether this code gets narrower integers here than it expects."""
    return np.dtype(int) == NARROW and not any(map(ASKS_FOR_NARROW.search, texts))


def _is_narrow(value: object) -> bool:
    return hasattr(type(value), "astype") and getattr(value, "dtype", None) == NARROW


def _wide(value: Any) -> Any:
    # Loops over single numbers come here for every step, and must stay within their time limit.
    if isinstance(value, float):
        return value
    if type(value) is tuple and any(map(_is_narrow, value)):
        return tuple(map(_wide, value))
    return value.astype(WIDE) if _is_narrow(value) else value


def _wide_type(argument: object) -> object:
    """As in `astype(int)`, where widening the result would come too late."""
    is_its_name = isinstance(argument, str) and argument in ("int", "long")
    return np.int64 if is_its_name or any(argument is each for each in DEFAULT_TYPES) else argument


def _wide_types(compared: object) -> object:
    """As in `array.dtype == int` and `array.dtype in (int, bool)`."""
    if isinstance(compared, list | tuple):
        return list(map(_wide_type, compared))
    return _wide_type(compared)


def _wide_numbers(argument: object) -> object:
    """Python's integers, which NumPy would narrow before it computes with them."""
    if type(argument) is int:
        return np.int64(argument)
    return _wide(np.asarray(argument)) if isinstance(argument, list | tuple | range) else argument


def _call(function: Any, /, *arguments: object, **named: object) -> object:
    arguments = tuple(map(_wide_type, arguments))
    named = {name: _wide_type(value) for name, value in named.items()}
    result = function(*arguments, **named)
    if not _is_narrow(result):
        return result
    try:
        return function(*map(_wide_numbers, arguments), **named)
    except (TypeError, ValueError):
        # What takes only narrow integers takes indexes and counts, which do not overflow.
        return result


def _widening(callee: object) -> object:
    owner = getattr(callee, "__self__", callee)
    home = str(getattr(callee, "__module__", None) or type(owner).__module__)
    # A second call would draw other random numbers.
    if home.partition(".")[0] not in LIBRARIES or home.startswith("numpy.random"):
        return callee
    return functools.partial(_call, callee)


HELPERS = {"__wide__": _wide, "__widening__": _widening, "__wide_types__": _wide_types}


class _Widen(ast.NodeTransformer):
    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        node.func = through("__widening__", node.func)
        return through("__wide__", node)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        """Truth values times a number are NumPy's own integers too."""
        self.generic_visit(node)
        return through("__wide__", node)

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        self.generic_visit(node)
        if isinstance(node.left, ast.Attribute) and node.left.attr == "dtype":
            node.comparators = [through("__wide_types__", each) for each in node.comparators]
        return node

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.MatchValue:
        """A pattern can hold no call."""
        return node


def widened(node: ast.stmt) -> ast.stmt:
    changed: ast.stmt = _Widen().visit(node)
    return changed
