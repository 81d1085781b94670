"""Sketches of values, by which a student's results are compared with a known mistake's."""

import hashlib
import numbers
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from autograder.live.files import SharedPath
from autograder.live.remote import Array, Drawn, Remote
from autograder.marking.comparison import agreeing
from autograder.marking.key import DEFAULT_RTOL
from autograder.marking.live_key import Kind, Sketch
from autograder.protocol import composites

SAMPLE_SIZE = 24
# A shape, for numbers in rows of equal length. Anything else is described in words.
Outline = tuple[int, ...] | str


def sketch(value: object, kind: Kind | None = None) -> Sketch:
    found: list[Any] = []
    digest = hashlib.sha256(repr(_outline(value, found)).encode(errors="replace")).hexdigest()
    sample = _sampled(np.concatenate(found, axis=None, dtype="<f8")).tobytes() if found else b""
    return Sketch(digest[:12], sample, kind or kind_of(value))


def alike(one: Sketch, other: Sketch, rtol: float = DEFAULT_RTOL) -> bool:
    if one.outline != other.outline or len(one.numbers) != len(other.numbers):
        return False
    if one.numbers == other.numbers:
        return True
    given, recorded = np.frombuffer(one.numbers, "<f8"), np.frombuffer(other.numbers, "<f8")
    # The totals are judged apart, since they would widen the tolerance for the sample.
    parts = [slice(SAMPLE_SIZE), slice(SAMPLE_SIZE, None)][: 1 + (given.size > SAMPLE_SIZE)]
    return all(agreeing(given[part], recorded[part], rtol).all() for part in parts)


def all_alike(ones: list[Sketch], others: list[Sketch], rtol: float = DEFAULT_RTOL) -> bool:
    return len(ones) == len(others) and all(
        alike(one, other, rtol) for one, other in zip(ones, others, strict=True)
    )


def kind_of(value: Any) -> Kind:
    if value is None:
        return "nothing"
    if isinstance(value, Remote):
        return "object"
    if isinstance(value, numbers.Number):
        return "number"
    if isinstance(value, np.ndarray) or composites.is_table(value):
        return "array" if np.size(value) else "empty"
    if isinstance(value, list | tuple | dict):
        items = list(value.values() if isinstance(value, dict) else value)[:SAMPLE_SIZE]
        if any(kind_of(item) == "empty" for item in items):
            return "empty"
        return "items" if items else "no items"
    return "other"


def _sampled(flat: Array) -> Array:
    if flat.size <= SAMPLE_SIZE:
        return flat
    places = np.arange(SAMPLE_SIZE) * (flat.size - 1) // (SAMPLE_SIZE - 1)
    weights = 2 + np.sin(np.arange(flat.size))
    with np.errstate(all="ignore"):
        return np.append(flat[places], [weights @ flat, weights @ np.abs(flat)])


def _outline(value: Any, found: list[Any]) -> Outline:
    """All of a value but its numbers, which are added to `found`. A list equals its array."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        found.append(value)
        return tuple(value.shape)
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53):
        found.append(value)
        return ()
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "OUSc":
        return _outline(value.tolist(), found)
    if isinstance(value, Remote):
        return _words(value)
    if isinstance(value, list | tuple):
        return _outline_of_items(value, found)
    if (parts := _parts(value)) is not None:
        return f"{{{_outline_of_items(parts, found)}}}"
    return _words(value)


def _outline_of_items(items: Iterable[object], found: list[Any]) -> Outline:
    outlines = [_outline(item, found) for item in items]
    if outlines and isinstance(outlines[0], tuple) and len(set(outlines)) == 1:
        return (len(outlines), *outlines[0])
    return str(outlines) if outlines else (0,)


def _parts(value: Any) -> Iterable[object] | None:
    if isinstance(value, dict):
        return sorted(value.items(), key=lambda pair: _words(pair[0]))
    if isinstance(value, set | frozenset):
        return sorted(value, key=_words)
    if isinstance(value, Drawn):
        return [each for name, each in vars(value).items() if name != "handle"]
    if composites.is_table(value):
        table = value.to_frame() if value.ndim == 1 else value
        columns = [column.tolist() for _label, column in table.items()]
        return table.columns.tolist(), table.index.tolist(), columns
    taken_apart = None if isinstance(value, np.ndarray) else composites.take_apart(value)
    return taken_apart and taken_apart[1]


def _words(value: object) -> str:
    if isinstance(value, SharedPath | Path):
        return f"file {Path(value).name}"
    if isinstance(value, int):
        return hex(value)
    if isinstance(value, tuple):
        return str(list(map(_words, value)))
    if isinstance(value, str | bytes | float | np.ndarray | np.generic | None):
        return str(value)
    return "object"
