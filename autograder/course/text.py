"""Making a stranger's text safe to show."""

import re

# The last two code points of every plane are not characters.
_PLANE_ENDS = "".join(chr(plane << 16 | low) for plane in range(17) for low in (0xFFFE, 0xFFFF))
UNPRINTABLE = re.compile(
    "["
    "\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, apart from tab and newline
    "\u2028\u2029"  # line and paragraph separators
    "\u00ad\u200b\u2060-\u2064\ufeff\ufff9-\ufffb\U000e0000-\U000e007f"  # invisible marks
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u206f"  # changes of writing direction
    "\ud800-\udfff"  # halves of characters
    "\ue000-\uf8ff\U000f0000-\U0010ffff"  # private use
    f"\ufdd0-\ufdef{_PLANE_ENDS}"  # noncharacters
    "]"
)


def printable(text: str, replacement: str = " ") -> str:
    """Text that cannot move a cursor or reorder a line, and that HTML, XML and PDF all allow."""
    return UNPRINTABLE.sub(replacement, text.replace("\r\n", "\n"))


def one_line(text: str, replacement: str = " ") -> str:
    """Like `printable`, and with no tab or newline either."""
    return printable(text, replacement).replace("\n", replacement).replace("\t", replacement)
