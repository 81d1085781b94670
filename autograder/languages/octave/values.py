"""An argument as MATLAB code expects it."""

from autograder.protocol.value_types import Numbers
from autograder.protocol.values import Array, array_of


def as_matrix(value: Numbers, form: str = "") -> Array:
    """Whole numbers are doubles too, and a vector is a column unless `form` makes it a row."""
    array = array_of(value)
    if array.ndim > 1:
        return array
    return array.reshape((1, -1) if form.endswith("row") else (-1, 1))
