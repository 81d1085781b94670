"""Taking a function's numbers out of the dict, the pairs or the text that it returns them in."""

import contextlib
import dataclasses
from collections.abc import Mapping
from types import SimpleNamespace


def unwrapped(result: object) -> object:
    """The result as a tuple of its values, or as its one value."""
    values = tuple(_plain(each) for value in _values(result) for each in _values(value))
    return values[0] if len(values) == 1 else values


def _values(holder: object) -> list[object]:
    if isinstance(holder, Mapping) and all(isinstance(key, str) for key in holder):
        return list(holder.values())
    if isinstance(holder, SimpleNamespace) or dataclasses.is_dataclass(holder):
        return list(vars(holder).values())
    # A tuple of plain numbers is one value, such as a history.
    is_several = isinstance(holder, tuple) and not all(isinstance(each, float) for each in holder)
    return list(holder) if isinstance(holder, tuple) and is_several else [holder]


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return float(value)
    return value
