"""When two returned values are the same answer."""

import math
import struct
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from autograder.marking.key import DEFAULT_RTOL, Part, Values
from autograder.protocol.value_types import Handle, Numbers
from autograder.protocol.values import Array

SAMPLE_SIZE = 24
# An entry near zero is judged on the scale of this share of the largest entry.
SHARE_OF_LARGEST = 0.1
ROUNDING_NOISE = 1e-11
FIRST_NUMBER = struct.Struct("<d")
Truths = NDArray[np.bool_]


def part_of(returned: Numbers | Handle) -> Part:
    """A list, a column and a row of the same numbers become the same part."""
    if not isinstance(returned, Numbers):
        return returned.type_name
    return Values(_squeezed(returned.shape), returned.data)


@lru_cache(maxsize=1024)
def _squeezed(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(length for length in shape if length != 1)


def flat(values: Values) -> Array:
    return np.frombuffer(values.data, "<f8")


def sampled(part: Part) -> Part:
    """A long value as a key keeps it for a mistake."""
    return _sample(part) if isinstance(part, Values) else part


def same(given: Part, recorded: Part, rtol: float) -> bool:
    """Shapes never broadcast. NaN equals only NaN, which no right answer holds."""
    if given == recorded:
        return True
    if not (isinstance(given, Values) and isinstance(recorded, Values)):
        return False
    if given.shape != recorded.shape:
        return False
    if len(given.data) != len(recorded.data):
        given, recorded = _sample(given), _sample(recorded)
    numbers, allowed = _tolerance(recorded, rtol)
    # Diagnosis compares with many mistakes, and nearly all differ at once.
    if abs(FIRST_NUMBER.unpack_from(given.data)[0] - numbers.item(0)) > allowed.item(0):
        return False
    return _is_close(given, recorded, rtol)


# Students who spell a formula alike return the same numbers to the last bit.
@lru_cache(maxsize=1024)
def _is_close(given: Values, recorded: Values, rtol: float) -> bool:
    return bool(_within(flat(given), *_tolerance(recorded, rtol)).all())


def agreeing(given: Array, recorded: Array, rtol: float) -> Truths:
    """For each entry, whether it is close enough."""
    return _within(given, recorded, _allowed(recorded, rtol))


def ratio_of(given: Array, right: Array) -> float | None:
    """The one number by which every entry is too large, if there is one."""
    largest = int(np.argmax(np.abs(right)))
    ratio = float(given[largest]) / float(right[largest]) if right[largest] else math.nan
    holds = 0 < abs(ratio) < 1e100 and agreeing(given, right * ratio, DEFAULT_RTOL).all()
    return ratio if holds else None


def is_a_multiple(given: Part, recorded: Part) -> bool:
    if not (isinstance(given, Values) and isinstance(recorded, Values) and recorded.data):
        return False
    is_alike = given.shape == recorded.shape
    return is_alike and ratio_of(flat(_sample(given)), flat(_sample(recorded))) is not None


def _sample(values: Values) -> Values:
    if len(values.data) <= 8 * SAMPLE_SIZE:
        return values
    numbers = flat(values)
    places = np.arange(SAMPLE_SIZE) * (numbers.size - 1) // (SAMPLE_SIZE - 1)
    return Values(values.shape, numbers[places].tobytes())


# A whole class is compared with the same recorded values.
@lru_cache(maxsize=1 << 14)
def _tolerance(recorded: Values, rtol: float) -> tuple[Array, Array]:
    return flat(recorded), _allowed(flat(recorded), rtol)


def _allowed(recorded: Array, rtol: float) -> Array:
    """How far each entry may be off. Nothing is close to NaN or to infinity."""
    size = np.where(np.isfinite(recorded), np.abs(recorded), 0)
    with np.errstate(over="ignore"):
        allowed: Array = rtol * (size + SHARE_OF_LARGEST * size.max(initial=0)) + ROUNDING_NOISE
    return allowed


def _within(given: Array, recorded: Array, allowed: Array) -> Truths:
    with np.errstate(all="ignore"):
        close: Truths = np.abs(given - recorded) <= allowed
    if not close.all():
        close = close | (given == recorded) | (np.isnan(given) & np.isnan(recorded))
    return close
