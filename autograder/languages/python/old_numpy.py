"""Code that was right on an older NumPy is not wrong mathematics, so it still runs here."""

import ast
import functools
import math
import sys
import types
from typing import Any

import numpy as np

from autograder.languages.python.rewriting import through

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
ARRAY_AS_NUMBER = "float(array)"
SUM_OF_GENERATOR = "np.sum(generator)"

# What the student's code has relied on, as code.
used: set[str] = set()
_restored_libraries: set[str] = set()


def once_had(library: str, name: str) -> bool:
    """SciPy and pylab used to offer all of NumPy's names."""
    if library == "scipy":
        return name in REMOVED or name in np.__all__
    return library in ("numpy", "pylab") and name in REMOVED


def restored(library: str, name: str) -> Any:
    used.add(f"scipy.{name}" if library == "scipy" else f"np.{name}")
    return REMOVED[name] if name in REMOVED else getattr(np, name)


def restore_names(library: str) -> None:
    """Give an imported library back the names that it has dropped, for students' code alone."""
    if library not in ("numpy", "scipy") or library in _restored_libraries:
        return
    _restored_libraries.add(library)
    names = vars(sys.modules[library])
    current = names["__getattr__"]

    def attribute(name: str) -> Any:
        try:
            return current(name)
        except AttributeError:
            # Libraries probe for these names to learn a version, and must get the truth.
            is_student = sys._getframe(1).f_globals.get("__name__", "").startswith("<")
            if is_student and once_had(library, name):
                return restored(library, name)
            raise

    names["__getattr__"] = attribute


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


def _ptp_of(owner: Any) -> Any:
    if hasattr(owner, "ptp") or not isinstance(owner, np.ndarray):
        return owner.ptp
    used.add("array.ptp")
    return functools.partial(np.ptp, owner)


HELPERS = {"__single__": _single, "__summed__": _summed, "__ptp_of__": _ptp_of}


class _Unwrap(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        match super().generic_visit(node):
            case ast.Call(
                ast.Name("sum") | ast.Attribute(_, "sum"), [ast.GeneratorExp() | ast.Name()], []
            ) as call:
                call.func, call.args = ast.Name("__summed__", ast.Load()), [call.func, *call.args]
            case ast.Call(ast.Attribute(owner, "ptp")) as call:
                call.func = through("__ptp_of__", owner)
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
    return value if isinstance(value, ast.Starred) else through("__single__", value)


def as_before(node: ast.stmt) -> ast.stmt:
    """The statement with what NumPy once allowed, such as an array of one number as a number."""
    changed: ast.stmt = _Unwrap().visit(node)
    return changed
