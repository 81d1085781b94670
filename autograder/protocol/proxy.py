"""An object that lives on the other side, and the operations that may be asked of it.

No comparison is among them, so an object that claims to equal everything is never asked.
"""

import operator
from collections.abc import Callable
from typing import Any

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or")
# Each is named as its special method is, without the underscores.
SPECIAL_METHODS: dict[str, Callable[..., Any]] = {
    **{each.__name__: each for each in (len, iter, next, reversed, str, repr, float, int, abs)},
    **{
        name: getattr(operator, f"__{name}__")
        for name in ("call", "getitem", "setitem", "delitem", "neg", *ARITHMETIC)
    },
    "enter": lambda manager: type(manager).__enter__(manager),
}
OPERATIONS: dict[str, Callable[..., Any]] = {
    **SPECIAL_METHODS,
    "getattr": getattr,
    "setattr": setattr,
    "exit": lambda manager: type(manager).__exit__(manager, None, None, None),
}
Operate = Callable[[str, tuple[object, ...], dict[str, object]], Any]


class Proxy:
    """`operate` is given an operation's name and its arguments, among which is this proxy."""

    __slots__ = ("_operate",)
    _operate: Operate
    # NumPy then leaves `array * proxy` to the proxy.
    __array_ufunc__ = None

    def __init__(self, operate: Operate) -> None:
        object.__setattr__(self, "_operate", operate)

    def __getattr__(self, name: str) -> Any:
        # Libraries probe for special names, such as __array_interface__, and trust the answer.
        if name.startswith("__"):
            raise AttributeError(name)
        return self._operate("getattr", (self, name), {})

    def __setattr__(self, name: str, value: object) -> None:
        self._operate("setattr", (self, name, value), {})

    def __exit__(self, *error: object) -> None:
        self._operate("exit", (self,), {})


def _forward(name: str) -> Callable[..., Any]:
    return lambda self, /, *others, **keywords: self._operate(name, (self, *others), keywords)


def _forward_reflected(name: str) -> Callable[..., Any]:
    return lambda self, other: self._operate(name, (other, self), {})


for _name in SPECIAL_METHODS:
    setattr(Proxy, f"__{_name}__", _forward(_name))
for _name in ARITHMETIC:
    setattr(Proxy, f"__r{_name}__", _forward_reflected(_name))
