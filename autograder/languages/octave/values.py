"""Arguments as MATLAB code expects them."""

from collections.abc import Sequence
from itertools import zip_longest

from autograder.protocol.value_types import Numbers
from autograder.protocol.values import Array, array_of


def as_matrices(arguments: Sequence[Numbers], forms: Sequence[str]) -> list[Array]:
    """Whole numbers are doubles too, and a vector is a column unless its form makes it a row."""
    return [
        array if array.ndim > 1 else array.reshape((1, -1) if "row" in (form or "") else (-1, 1))
        for array, form in zip_longest(map(array_of, arguments), forms[: len(arguments)])
    ]
