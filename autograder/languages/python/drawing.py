"""Plotting that does nothing, so that it takes no time, needs no library and cannot fail.

A statement in a function that only draws is left out. What remains, such as
`figure, axes = plt.subplots()`, meets a `Blank` in place of the library.
"""

import ast
import dis
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from autograder.languages.python.usage import Usage, bound_by

LIBRARIES = frozenset({"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython"})
# What `from pylab import *` and its like provide, beyond NumPy.
FUNCTIONS = frozenset(
    {"annotate", "axes", "axhline", "axis", "axvline", "bar", "barh", "boxplot", "cla", "clabel"}
    | {"clf", "close", "cm", "colorbar", "contour", "contourf", "draw", "errorbar", "figure"}
    | {"fill_between", "gca", "gcf", "grid", "hist", "hlines", "imshow", "ioff", "ion", "legend"}
    | {"loglog", "mpl", "pause", "plot", "plt", "pyplot", "rc", "rcParams", "savefig", "scatter"}
    | {"semilogx", "semilogy", "show", "subplot", "subplots", "subplots_adjust", "suptitle"}
    | {"text", "tight_layout", "title", "vlines", "waitforbuttonpress", "xlabel", "xlim"}
    | {"xscale", "xticks", "ylabel", "ylim", "yscale", "yticks", "clear_output"}
)
# These draw whatever they are called on, such as a pandas table or axes that were passed in.
METHODS = frozenset({"plot", "hist", "boxplot", "savefig"})
PAUSES = frozenset({"sleep", "input"})


class Blank:
    """Serves as a plotting library and as all that it makes."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name == "pylab":
            return blank_module(name)
        return (lambda *_, **__: (0.0, 1.0)) if name.endswith(("xlim", "ylim")) else self

    def _itself(self, *_: object, **__: object) -> Self:
        return self

    __call__ = __getitem__ = __setitem__ = __enter__ = __neg__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _itself
    __truediv__ = __rtruediv__ = _itself

    def __exit__(self, *_: object) -> None:
        """An error in the `with` block goes on."""

    def __iter__(self) -> Iterator[Self]:
        """As many items as an assignment such as `a, b = ...` wants, and none for a loop."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * count if dis.opname[operation].startswith("UNPACK") else [])


def blank_module(name: str) -> Any:
    """What importing a plotting library gives."""
    if name not in ("pylab", "matplotlib.pylab"):
        return Blank()
    # pylab is also NumPy under another name, and those parts are real.
    module = types.ModuleType("pylab")
    parts = (np.random, np.linalg, np)
    exported = {name for part in parts for name in part.__all__}
    kept_builtin = {"abs", "bool", "max", "min", "pow", "round"}

    def attribute(name: str) -> Any:
        if name in ("np", "numpy", "pylab"):
            return module if name == "pylab" else np
        owner = next((part for part in parts if name in part.__all__), Blank())
        return getattr(owner, name)

    vars(module).update(__getattr__=attribute, __all__={*exported, "np", "numpy"} - kept_builtin)
    return module


def imported_names(imports: Iterable[ast.Import | ast.ImportFrom]) -> set[str]:
    """The names that stand for a plotting library or a part of one."""
    names: set[str] = set()
    for node in imports:
        if isinstance(node, ast.Import):
            names.update(bound_by(each) for each in node.names if _is_library(each.name))
        elif node.module and _is_library(node.module):
            given = set(map(bound_by, node.names))
            # What else comes from pylab is NumPy's.
            names |= given & FUNCTIONS if "pylab" in node.module else given
            names |= FUNCTIONS if "*" in given else set()
    return names


def may_draw(body: Usage, imported: set[str]) -> bool:
    return not (imported.isdisjoint(body.reads) and METHODS.isdisjoint(body.attributes))


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES


def leave_out_drawing(function: ast.AST, imported: set[str]) -> None:
    """Empty each of a function's statements that only draws, or pauses for a drawing."""
    nodes = list(ast.walk(function))
    drawing = _drawing_names(nodes, imported)
    statements = [node for node in nodes if isinstance(node, ast.Expr)]
    idle = [node for node in statements if _draws(node.value, drawing)]
    if idle:
        idle += [node for node in statements if _chain(node.value)[-1] in PAUSES]
    for node in idle:
        # A constant would make a function that only draws look like a stub.
        node.value = ast.copy_location(ast.Tuple([], ast.Load()), node)


def _drawing_names(nodes: list[ast.AST], imported: set[str]) -> set[str]:
    """The names that stand for a plotting library in one function, or for what it has made."""
    # A variable called `hist` or `text` is the function's own.
    own = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    drawing = imported - own - {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        if isinstance(node, ast.Assign) and _draws(node.value, drawing):
            drawing |= Usage([*node.targets]).binds
    return drawing


def _draws(value: ast.expr, drawing: set[str]) -> bool:
    chain = _chain(value)
    if not isinstance(value, ast.Call):
        return False
    is_numpy = len(chain) > 1 and chain[1] in np.__all__ and chain[1] not in FUNCTIONS
    if chain[0] in drawing:
        return not is_numpy
    # pandas also spells it `table.plot.scatter()`.
    methods = chain[1:]
    is_kind_of_plot = methods[-2:-1] == ["plot"] and methods[-1] in {*FUNCTIONS, "line"}
    return is_kind_of_plot or (chain[0] != "self" and not METHODS.isdisjoint(methods[-1:]))


def _chain(node: ast.expr) -> list[str]:
    """The names in `a.b(x)[0].c()`: a, b and c."""
    names = []
    while isinstance(node, ast.Call | ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute):
            names.append(node.attr)
        node = node.func if isinstance(node, ast.Call) else node.value
    return [node.id if isinstance(node, ast.Name) else "", *reversed(names)]
