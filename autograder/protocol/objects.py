"""Between Python objects and `Value`, for live checks. Both sides use it, and nothing is pickled.

What is not data is left to each side's `other`: the child makes it a handle, and the parent lends
it or shares its file.
"""

import functools
import math
import re
from collections import namedtuple
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
import numpy as np

from autograder.protocol import composites
from autograder.protocol.proxy import Proxy
from autograder.protocol.value_types import (
    ELEMENT_TYPES,
    MAX_AXES,
    Binary,
    Composite,
    Handle,
    Items,
    Lent,
    Pairs,
    TypedArray,
    Value,
)
from autograder.protocol.values import TooLarge

MAX_DEPTH = 40
# What one item and one container take up in a message, at most.
ITEM_BYTES = 9
CONTAINER_BYTES = 64
# An array of shape (n, 0) takes no room, but a loop over it still takes n steps.
MAX_EMPTY_ROWS = 1_000_000
COLLECTIONS: dict[Any, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
# Libraries' subclasses, such as Counter and np.matrix, are data. These hold more than data.
NOT_DATA = re.compile(r"<|numpy\.ma\b|enum$")


class Packer:
    """Packs the values of one message, which may take up `max_bytes` together."""

    def __init__(self, max_bytes: float, other: Callable[[object], Value]) -> None:
        self.room, self.other = max_bytes, other

    def pack(self, thing: object, depth: int = 0) -> Value:
        self._take(ITEM_BYTES)
        if thing is None or type(thing) in (bool, float):
            return thing  # type: ignore[return-value]
        if type(thing) is int and -(2**63) <= thing < 2**63:
            return thing
        if type(thing) is str:
            encoded = thing.encode(errors="replace")
            self._take(len(encoded))
            return encoded.decode()
        self._take(CONTAINER_BYTES)
        # Most values are arrays, which need none of the tests below.
        if type(thing) in (np.ndarray, np.float64) and _is_plain_array(thing):
            return self._pack_array(thing)
        if depth > MAX_DEPTH or isinstance(thing, Proxy) or _has_behaviour(thing):
            return self.other(thing)
        return self._pack_container(thing, depth + 1)

    def _pack_container(self, thing: object, depth: int) -> Value:
        if isinstance(thing, np.ndarray | np.generic) and _is_plain_array(thing):
            return self._pack_array(thing)
        if isinstance(thing, str):
            return self.pack("".join(thing))
        if isinstance(thing, bytes):
            self._take(len(thing))
            return Binary(bytes(thing))
        if isinstance(thing, dict):
            return Pairs(
                tuple((self.pack(k, depth), self.pack(v, depth)) for k, v in thing.items())
            )
        for name, kind in COLLECTIONS.items():
            if isinstance(thing, kind):
                return Items(name, self._each(thing, depth), getattr(thing, "_fields", ()))
        if taken_apart := composites.take_apart(thing):
            return Composite(taken_apart[0], self._each(taken_apart[1], depth))
        return self.other(thing)

    def _pack_array(self, array: Any) -> TypedArray:
        self._take(array.nbytes)
        scalar = not isinstance(array, np.ndarray)
        return TypedArray(_element_code(array.dtype), array.shape, array.tobytes(), scalar)

    def _each(self, things: Iterable[object], depth: int) -> tuple[Value, ...]:
        return tuple(self.pack(thing, depth) for thing in things)

    def _take(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise TooLarge


def is_own(thing: object) -> bool:
    """True if its class is defined in a hand-in or a file of checks, whose modules are <named>."""
    return str(type(thing).__module__).startswith("<")


def _has_behaviour(thing: object) -> bool:
    """True of a student's subclass of list, say. Its methods are what a check will want."""
    kind = type(thing)
    if isinstance(thing, tuple) and hasattr(kind, "_fields"):
        return any(callable(each) and name[0] != "_" for name, each in vars(kind).items())
    return bool(NOT_DATA.match(str(kind.__module__)))


def _is_plain_array(array: Any) -> bool:
    return bool(array.ndim <= MAX_AXES and _element_code(array.dtype))


@functools.lru_cache(maxsize=64)
def _element_code(dtype: "np.dtype[Any]") -> str:
    """Empty for a type of element that cannot cross as bytes."""
    return dtype.str if re.match(ELEMENT_TYPES, dtype.str) else ""


def unpack(value: Value, other: Callable[[Any], object], depth: int = 0) -> Any:
    """A fresh object. A value that no packer would write may raise any exception."""
    if isinstance(value, TypedArray):
        return _array(value)
    if isinstance(value, Handle | Lent):
        return other(value)
    if depth > MAX_DEPTH + 2:
        raise ValueError("the value is nested too deeply")

    def each(values: Iterable[Value]) -> list[Any]:
        return [unpack(inner, other, depth + 1) for inner in values]

    match value:
        case None | bool() | int() | float() | str():
            return value
        case Binary(data):
            return data
        case Items(kind, items, fields) if fields:
            return namedtuple("Result", fields, rename=True)(*each(items))
        case Items(kind, items):
            return COLLECTIONS[kind](each(items))
        case Pairs(pairs):
            return dict(map(each, pairs))
        case Composite(name, parts) if name in composites.KINDS:
            return composites.put_together(name, each(parts))
    return other(value)


def _array(value: TypedArray) -> Any:
    if not value.data and math.prod(filter(None, value.shape)) > MAX_EMPTY_ROWS:
        raise ValueError("the array has too many empty rows")
    array = np.frombuffer(value.data, value.element).reshape(value.shape).copy()
    return array[()] if value.scalar else array


def changed_arguments(
    sent: Iterable[Value], arguments: Iterable[object], packer: Packer
) -> dict[int, Value]:
    """Those of a call's arguments that it changed in place, by their positions."""
    changed = {}
    for position, (before, argument) in enumerate(zip(sent, arguments, strict=True)):
        if isinstance(before, TypedArray | Items | Pairs | Composite) and _is_changeable(argument):
            after = packer.pack(argument)
            # The bytes are compared, since NaN differs from itself.
            if msgspec.msgpack.encode(after) != msgspec.msgpack.encode(before):
                changed[position] = after
    return changed


def _is_changeable(thing: object) -> bool:
    return isinstance(thing, list | dict | set | np.ndarray) or composites.is_changeable(thing)


def overwrite(original: Any, changed: Any) -> None:
    """Do to the caller's own argument what the call did to its copy."""
    if isinstance(original, np.ndarray):
        if original.flags.writeable and original.size == changed.size:
            original[...] = changed.reshape(original.shape)
            if original.flags.c_contiguous:
                original.resize(changed.shape, refcheck=False)
    elif isinstance(original, list):
        original[:] = changed
    elif isinstance(original, dict | set):
        original.clear()
        original.update(changed)
    else:
        composites.overwrite(original, changed)
