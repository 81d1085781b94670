"""Code that was right on an older NumPy is not wrong mathematics, so it still runs here."""

import ast
import copy
import math
import sys
import types
from typing import Any

import numpy as np

REMOVED: dict[str, Any] = {
    "mat": np.asmatrix,
    "float": float,
    "int": int,
    "object": object,
    "float_": np.float64,
    "NaN": np.nan,
    "Inf": np.inf,
    "infty": np.inf,
    "math": math,
    "product": np.prod,
    "row_stack": np.vstack,
    "round_": np.round,
    "alen": len,
    "asscalar": lambda array: array.item(),
    "asfarray": lambda array, dtype=float: np.asarray(array, dtype=float),
}
TAKE_ONE_NUMBER = {"float", "int", "round", *dir(math)}
ARRAY_AS_NUMBER = "an array of one number used as a number (write .item())"
SUM_OF_GENERATOR = "np.sum of a generator (give it a list)"

# What the student's code has relied on, in words for a note.
used: set[str] = set()


def restored(name: str) -> Any:
    used.add(f"np.{name}")
    return REMOVED[name]


def restore_names() -> None:
    current = vars(np)["__getattr__"]

    def attribute(name: str) -> Any:
        # Libraries probe for these names to learn NumPy's version.
        if name in REMOVED and sys._getframe(1).f_code.co_filename.startswith("<"):
            return restored(name)
        return current(name)

    vars(np)["__getattr__"] = attribute


def _single(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_single, value))
    if isinstance(value, np.ndarray) and value.size == 1:
        used.add(ARRAY_AS_NUMBER)
        return value.item()
    return value


def _summed(function: Any, values: Any) -> Any:
    if function is not np.sum or not isinstance(values, types.GeneratorType):
        return function(values)
    used.add(SUM_OF_GENERATOR)
    return sum(values)


HELPERS = {"__single__": _single, "__summed__": _summed}


class _Unwrap(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        match super().generic_visit(node):
            case ast.Call(
                ast.Name("sum") | ast.Attribute(_, "sum"), [ast.GeneratorExp() | ast.Name()], []
            ) as call:
                call.func, call.args = ast.Name("__summed__", ast.Load()), [call.func, *call.args]
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("math" | "np"), name)) as call:
                is_numpy = isinstance(call.func, ast.Attribute) and "np." in ast.unparse(call.func)
                if name in ({"float", "int"} if is_numpy else TAKE_ONE_NUMBER):
                    call.args = [_wrapped(argument) for argument in call.args]
            case ast.Assign([ast.Subscript() | ast.Tuple([ast.Subscript(), *_])]) as assignment:
                assignment.value = _wrapped(assignment.value)
            case ast.AugAssign(ast.Subscript()) as update:
                update.value = _wrapped(update.value)
            case ast.BinOp(ast.Constant(str()), ast.Mod()) as formatting:
                formatting.right = _wrapped(formatting.right)
        return node


def _wrapped(value: ast.expr) -> ast.expr:
    if isinstance(value, ast.Starred):
        return value
    return ast.copy_location(ast.Call(ast.Name("__single__", ast.Load()), [value], []), value)


def as_before(node: ast.stmt) -> ast.stmt:
    """The statement with an array of one number taken as a number, and np.sum of a generator."""
    changed: ast.stmt = _Unwrap().visit(copy.deepcopy(node))
    return ast.fix_missing_locations(changed)
