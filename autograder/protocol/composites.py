"""The values that cross as a kind and some simpler parts: tables, dates, large integers.

A library is imported only when one of its values arrives.
"""

import functools
import importlib
import io
import math
import re
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

# Printing or dividing a longer integer would take the parent too long.
MAX_INTEGER_BYTES = 20_000
COLUMN_TYPES = re.compile(r"str|string|boolean|(U?Int|Float)\d\d?")
TIME_ZONE = re.compile(r"[A-Za-z][\w+-]*(/[\w+-]+){0,2}")


@dataclass(frozen=True)
class Kind:
    module: str
    # The class, by its path in the module.
    name: str
    take_apart: Callable[[Any], Iterable[object]]
    # Given the class, and then the parts.
    put_together: Callable[..., object] = lambda kind, *parts: kind(*parts)

    @functools.cached_property
    def python_class(self) -> Any:
        found: Any = importlib.import_module(self.module)
        for name in self.name.split("."):
            found = getattr(found, name)
        return found


def _integer(kind: Any, data: bytes) -> int:
    if len(data) > MAX_INTEGER_BYTES:
        raise ValueError("the integer is too long")
    return int.from_bytes(data, signed=True)


def _object_array(kind: Any, shape: tuple[int, ...], items: list[object]) -> Any:
    if math.prod(filter(None, shape)) > max(len(items), 1000):
        raise ValueError("the items do not fill the shape")
    return np.fromiter(items, object, len(items)).reshape(shape)


def _column(values: Any) -> tuple[str, object]:
    """The values of a Series or an Index, with what restores their type."""
    dtype = values.dtype
    if isinstance(dtype, np.dtype):
        return "numpy", values.to_numpy()
    if dtype.name == "category":
        return "category", (values.array.codes, dtype.categories, dtype.ordered)
    return dtype.name, list(values)


def _values(type_name: str, content: Any) -> Any:
    import pandas as pd

    if type_name == "numpy":
        return np.asarray(content)
    if type_name == "category":
        return pd.Categorical.from_codes(*content)
    # Times, periods and intervals show their type themselves.
    return pd.array(content, dtype=type_name if COLUMN_TYPES.fullmatch(type_name) else None)


def _index_parts(index: Any) -> Iterable[object]:
    levels = [_column(index.get_level_values(level)) for level in range(index.nlevels)]
    return levels, list(index.names), getattr(index, "freqstr", None)


def _index(kind: Any, levels: list[Any], names: list[Any], frequency: str | None) -> Any:
    import pandas as pd

    arrays = [_values(*level) for level in levels]
    if len(arrays) > 1:
        return pd.MultiIndex.from_arrays(arrays, names=names)
    index = kind(arrays[0], dtype=arrays[0].dtype, name=names[0], tupleize_cols=False)
    if index.dtype == np.int64 and index.equals(counting := pd.RangeIndex(len(index))):
        return counting.rename(names[0])
    return type(index)(index, freq=frequency) if frequency and index.dtype.kind in "Mm" else index


def _series(kind: Any, column: Any, index: Any, name: object) -> Any:
    values = _values(*column)
    return kind(values, index=index, name=name, dtype=values.dtype)


def _table_parts(table: Any) -> Iterable[object]:
    return [_column(values) for _label, values in table.items()], table.columns, table.index


def _table(kind: Any, columns: list[Any], names: Any, index: Any) -> Any:
    import pandas as pd

    arrays = [_values(*column) for column in columns]
    # pandas would guess a new type for a bare array of objects.
    typed = [pd.Series(each, dtype=object) if each.dtype == object else each for each in arrays]
    table = kind(dict(enumerate(typed)), index=pd.RangeIndex(len(index)))
    table.columns, table.index = names, index
    return table


def _timestamp(kind: Any, instant: np.datetime64, zone: str | None) -> Any:
    if zone is None:
        return kind(instant)
    return kind(instant, tz="UTC").tz_convert(zone if TIME_ZONE.fullmatch(zone) else "UTC")


def _from_text(kind: Any, text: str) -> Any:
    return kind.fromisoformat(text)


# A subclass stands before its base.
KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "builtins",
            "int",
            lambda n: [n.to_bytes(n.bit_length() // 8 + 1, signed=True)],
            _integer,
        ),
        Kind("builtins", "complex", lambda z: (z.real, z.imag)),
        Kind("numpy", "ndarray", lambda a: (a.shape, a.ravel().tolist()), _object_array),
        Kind("io", "StringIO", lambda stream: [stream.getvalue()]),
        Kind("io", "BytesIO", lambda stream: [stream.getvalue()]),
        Kind("pandas", "DataFrame", _table_parts, _table),
        Kind("pandas", "Series", lambda s: (_column(s), s.index, s.name), _series),
        Kind("pandas", "Index", _index_parts, _index),
        Kind(
            "pandas",
            "Timestamp",
            lambda time: (time.to_datetime64(), time.tz and str(time.tz)),
            _timestamp,
        ),
        Kind("pandas", "Timedelta", lambda span: [span.to_timedelta64()]),
        Kind("pandas", "Period", lambda period: (str(period), period.freqstr)),
        Kind("pandas", "Interval", lambda each: (each.left, each.right, each.closed)),
        Kind("pandas", "NA.__class__", lambda missing: ()),
        Kind("pandas", "NaT.__class__", lambda missing: (), lambda kind: sys.modules["pandas"].NaT),
        Kind("datetime", "datetime", lambda time: [time.isoformat()], _from_text),
        Kind("datetime", "date", lambda day: [day.isoformat()], _from_text),
        Kind("datetime", "timedelta", lambda span: (span.days, span.seconds, span.microseconds)),
        Kind("fractions", "Fraction", lambda ratio: (ratio.numerator, ratio.denominator)),
    )
}


def take_apart(thing: object) -> tuple[str, Iterable[object]] | None:
    """The kind and parts of a value, if it is of one of these kinds."""
    if isinstance(thing, int) and thing.bit_length() >= 8 * MAX_INTEGER_BYTES:
        return None
    for name, kind in KINDS.items():
        if kind.module in sys.modules and isinstance(thing, kind.python_class):
            return name, kind.take_apart(thing)
    return None


def put_together(name: str, parts: list[Any]) -> object:
    kind = KINDS[name]
    return kind.put_together(kind.python_class, *parts)


def is_table(thing: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(thing, pandas.DataFrame | pandas.Series)


def is_changeable(thing: object) -> bool:
    return is_table(thing) or (isinstance(thing, io.StringIO | io.BytesIO) and not thing.closed)


def overwrite(original: Any, changed: Any) -> None:
    """Give a table or a stream another's content, in place."""
    if is_table(original):
        original.__init__(changed)
    else:
        original.seek(0)
        original.truncate()
        original.write(changed.getvalue())
