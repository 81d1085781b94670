"""Lining text up in a terminal, where a Chinese character takes two columns."""

import re
import textwrap
import unicodedata

from autograder.course.text import one_line

# Stands for the second column of a wide character. `one_line` leaves none in the text itself.
FILLER = "\0"
# Chinese has no spaces. A line may end beside any of its characters, but not next to a mark.
CHINESE = r"[\u2e80-\u9fff\uff00-\uffef]"
LINE_MAY_END = re.compile(rf"(?:(?<={CHINESE})|(?={CHINESE}))(?<![（“])(?![，。、；：？！）”…])")


class Wrapper(textwrap.TextWrapper):
    def _split(self, text: str) -> list[str]:
        pieces = (piece for word in super()._split(text) for piece in LINE_MAY_END.split(word))
        return [_spread(piece) for piece in pieces if piece]


def width(text: str) -> int:
    return len(_spread(text))


def padded(text: str, columns: int) -> str:
    return text + " " * (columns - width(text))


def wrapped(text: str, columns: int, lead: str = "") -> list[str]:
    """Lines that hang from `lead`. The text can neither move the cursor nor start a line."""
    indent = " " * width(lead)
    wrapper = Wrapper(columns, _spread(lead), indent, break_on_hyphens=False)
    lines = wrapper.wrap(one_line(text))
    return list(filter(str.strip, (line.replace(FILLER, "") for line in lines)))


def _spread(text: str) -> str:
    return "".join(c + FILLER if unicodedata.east_asian_width(c) in "WF" else c for c in text)
