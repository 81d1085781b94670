"""Lining text up in a terminal, where a Chinese character takes two columns."""

import textwrap
import unicodedata

from autograder.course.text import one_line

# Stands for the second column of a wide character. `one_line` leaves none in the text itself.
FILLER = "\0"


def width(text: str) -> int:
    return len(_spread(text))


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def wrapped(text: str, columns: int, lead: str = "") -> list[str]:
    """Lines that hang from `lead`. The text can neither move the cursor nor start a line."""
    lines = textwrap.wrap(
        _spread(one_line(text)),
        columns,
        initial_indent=_spread(lead),
        subsequent_indent=" " * width(lead),
        break_on_hyphens=False,
    )
    return list(filter(str.strip, (line.replace(FILLER, "") for line in lines)))


def _spread(text: str) -> str:
    return "".join(c + FILLER if unicodedata.east_asian_width(c) in "WF" else c for c in text)
