"""Between Python values and the plain numbers that cross to and from a child."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.protocol.messages import MAX_PARTS, sendable
from autograder.protocol.value_types import MAX_AXES, Handle, Numbers

Array = NDArray[np.float64]
# Spelt out, since plain `int` is 32 bits wide under WebAssembly.
DTYPES = {"float": np.float64, "int": np.int64, "bool": np.bool_}
# The type name of the result of a function that returned nothing, in any language.
NOTHING = "NoneType"


class TooLarge(Exception):
    """A returned value is past the limit."""


def array_of(value: Numbers) -> Array:
    return np.ndarray(value.shape, "<f8", value.data)


def numbers_of(array: NDArray[Any]) -> Numbers:
    return Numbers(array.shape, np.asarray(array, "<f8").tobytes())


def pack_argument(value: object) -> Numbers:
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"an argument must hold numbers, but one is a {type(value).__name__}")
    data, plain = array.astype("<f8").tobytes(), array.ndim == 0
    if array.dtype.kind == "f":
        return Numbers(array.shape, data, "float", plain)
    return Numbers(array.shape, data, "bool" if array.dtype.kind == "b" else "int", plain)


def unpack_argument(value: Numbers, form: str = "") -> Any:
    """A fresh copy of an argument, shaped as a convention's `form` asks."""
    array: NDArray[Any] = array_of(value).astype(DTYPES[value.kind])
    if value.plain:
        return array.item()
    if array.ndim == 1 and form.endswith(("column", "row")):
        array = array.reshape((1, -1) if form.endswith("row") else (-1, 1))
    if form.startswith("table"):
        import pandas as pd

        return pd.Series(array) if array.ndim == 1 else pd.DataFrame(array)
    return np.matrix(array) if form.startswith("matrix") else array


def is_changed(argument: Any, value: Numbers, shape: tuple[int, ...]) -> bool:
    """Whether an argument that was unpacked from `value` in this shape is now something else."""
    if value.plain:
        return False
    try:
        return argument.shape != shape or np.asarray(argument, "<f8").tobytes() != value.data
    except (TypeError, ValueError):
        return True


def pack_result(value: object, several_parts: bool, max_numbers: int) -> list[Numbers | Handle]:
    """A returned value as its parts: the items of a tuple, or the one value."""
    parts: list[Numbers | Handle] = []
    room = max_numbers
    for item in _items_of(value, several_parts):
        if (array := _numeric(item, max_numbers)) is None:
            parts.append(Handle(sendable(type(item).__name__, 100)))
            continue
        room -= array.size
        if room < 0:
            raise TooLarge
        parts.append(numbers_of(array))
    return parts


def _items_of(value: object, several_parts: bool) -> Sequence[object]:
    if isinstance(value, (tuple, list)) and 0 < len(value) <= MAX_PARTS:
        if isinstance(value, tuple):
            is_separate = several_parts or not _is_flat(value)
        else:
            is_separate = several_parts and not _is_flat(value)
        if is_separate:
            return list(value)
    return [value]


def _is_flat(items: Sequence[object]) -> bool:
    return all(isinstance(item, numbers.Number) for item in items)


def _numeric(value: object, max_numbers: int) -> NDArray[Any] | None:
    if isinstance(value, (list, tuple, range)) and len(value) > max_numbers:
        raise TooLarge
    try:
        array = np.asarray(_with_plain_items(value))
        if array.size > max_numbers:
            raise TooLarge
        if array.dtype.kind == "O" and all(isinstance(v, numbers.Number) for v in array.flat):
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError):
        return None
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    return array if array.dtype.kind in "fiub" and array.ndim <= MAX_AXES else None


def _with_plain_items(value: object) -> object:
    """A history may mix plain numbers with arrays of one number."""
    if not isinstance(value, list):
        return value
    return [v.item() if isinstance(v, np.ndarray) and v.size == 1 else v for v in value]
