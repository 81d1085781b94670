"""Arrays as text."""

import math
from collections.abc import Sequence

from autograder.languages.base import Language
from autograder.marking.scorecard import Excerpt
from autograder.wording import Message, _, message


def shape_name(shape: Sequence[int]) -> Message:
    if len(shape) > 1:
        return message("a {size} array", size=" x ".join(map(str, shape)))
    if shape and not shape[0]:
        return message("empty")
    return message("{count} numbers", count=shape[0]) if shape else message("one number")


def _bracketed(shape: Sequence[int], numbers: Sequence[str], between_rows: str = ", ") -> str:
    if not shape:
        return numbers[0]
    if len(shape) == 1 or not numbers:
        return f"[{', '.join(numbers)}]"
    step = len(numbers) // shape[0]
    rows = (_bracketed(shape[1:], numbers[i : i + step]) for i in range(0, len(numbers), step))
    return f"[{between_rows.join(rows)}]"


def whole_text(
    shape: Sequence[int], numbers: Sequence[str], language: Language, between_rows: str = " "
) -> str:
    """All of an array's numbers, as the student's programming language writes them."""
    if not (language.writes_matrices and numbers and 0 < len(shape) <= 2):
        return _bracketed(shape, numbers, f",{between_rows}")
    step = len(numbers) // shape[0]
    rows = (", ".join(numbers[i : i + step]) for i in range(0, len(numbers), step))
    return f"[{f';{between_rows}'.join(rows)}]"


def excerpt_text(excerpt: Excerpt, language: Language) -> str:
    if len(excerpt.numbers) < math.prod(excerpt.shape):
        first = ", ".join(excerpt.numbers)
        text = _("{shape}: [{first}, ...]", shape=shape_name(excerpt.shape), first=first)
    else:
        text = whole_text(excerpt.shape, excerpt.numbers, language)
    # A language of matrices is given every number as a double.
    if excerpt.is_of_integers and not language.writes_matrices:
        return _("{array} (of integer type)", array=text)
    return text


def index_text(index: Sequence[int], language: Language) -> str:
    """An entry's place, as the student's programming language counts and writes it."""
    places = ", ".join(str(place + language.first_index) for place in index)
    return places and (f"({places})" if language.writes_matrices else f"[{places}]")
