"""Arrays as text."""

import math
from collections.abc import Sequence

from autograder.marking.scorecard import Excerpt
from autograder.wording import Message, _, message


def shape_name(shape: Sequence[int]) -> Message:
    if len(shape) > 1:
        return message("a {size} array", size=" x ".join(map(str, shape)))
    return message("{count} numbers", count=shape[0]) if shape else message("one number")


def bracketed(shape: Sequence[int], numbers: Sequence[str], between_rows: str = ", ") -> str:
    """All of an array's numbers, in nested brackets."""
    if not shape:
        return numbers[0]
    if len(shape) == 1 or not numbers:
        return f"[{', '.join(numbers)}]"
    step = len(numbers) // shape[0]
    rows = (bracketed(shape[1:], numbers[i : i + step]) for i in range(0, len(numbers), step))
    return f"[{between_rows.join(rows)}]"


def excerpt_text(excerpt: Excerpt) -> str:
    if len(excerpt.numbers) < math.prod(excerpt.shape):
        first = ", ".join(excerpt.numbers)
        text = _("{shape}: [{first}, ...]", shape=shape_name(excerpt.shape), first=first)
    else:
        text = bracketed(excerpt.shape, excerpt.numbers)
    return _("{array} (of integer type)", array=text) if excerpt.is_of_integers else text


def index_text(index: Sequence[int], first_index: int) -> str:
    """An entry's place, counted as the student's programming language counts."""
    return f"[{', '.join(str(place + first_index) for place in index)}]" if index else ""
