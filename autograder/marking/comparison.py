"""When two returned values are the same answer."""

import numpy as np

from autograder.marking.key import Part, Values
from autograder.protocol.value_types import Handle, Numbers
from autograder.protocol.values import Array

SAMPLE_SIZE = 24
# An entry near zero is judged on the scale of this share of the largest entry.
SHARE_OF_LARGEST = 0.1
ROUNDING_NOISE = 1e-11


def part_of(returned: Numbers | Handle) -> Part:
    """A list, a column and a row of the same numbers become the same part."""
    if not isinstance(returned, Numbers):
        return returned.type_name
    return Values(tuple(length for length in returned.shape if length != 1), returned.data)


def flat(values: Values) -> Array:
    return np.frombuffer(values.data, "<f8")


def sampled(part: Part) -> Part:
    if not isinstance(part, Values) or len(part.data) <= 8 * SAMPLE_SIZE:
        return part
    numbers = flat(part)
    places = np.arange(SAMPLE_SIZE) * (numbers.size - 1) // (SAMPLE_SIZE - 1)
    return Values(part.shape, numbers[places].tobytes())


def same(given: Part, recorded: Part, rtol: float) -> bool:
    """Shapes never broadcast. NaN equals only NaN, which no right answer holds."""
    if given == recorded:
        return True
    if not (isinstance(given, Values) and isinstance(recorded, Values)):
        return False
    if given.shape != recorded.shape:
        return False
    if len(given.data) != len(recorded.data):
        return same(sampled(given), sampled(recorded), rtol)
    return bool(agreeing(flat(given), flat(recorded), rtol).all())


def agreeing(given: Array, recorded: Array, rtol: float) -> "np.typing.NDArray[np.bool_]":
    size = np.abs(recorded)
    largest = size.max()
    if not np.isfinite(largest):
        return np.isclose(given, recorded, rtol=rtol, atol=0, equal_nan=True)
    with np.errstate(all="ignore"):
        allowed = rtol * (size + SHARE_OF_LARGEST * largest) + ROUNDING_NOISE
        return np.asarray(np.abs(given - recorded) <= allowed)
