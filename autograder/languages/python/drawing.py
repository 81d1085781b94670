"""Plotting that does nothing, so that it takes no time, needs no library and cannot fail.

idling.py takes out the statements that only draw. What remains, such as
`figure, axes = plt.subplots()`, meets a `Blank` in place of the library.
"""

import dis
import sys
import types
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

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
