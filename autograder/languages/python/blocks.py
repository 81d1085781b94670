"""Cutting text that Python refuses into top-level blocks, each of which may parse by itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.languages.python.magics import as_python

STRING = (
    r'"""(?:[^\\"]++|\\.|"(?!""))*+"""'
    r"|'''(?:[^\\']++|\\.|'(?!''))*+'''"
    r'|"(?:[^\\"\n]++|\\.)*+"?'
    r"|'(?:[^\\'\n]++|\\.)*+'?"
)
TOKEN = re.compile(rf"#[^\n]*|{STRING}|\\\n|[(\[{{)\]}}\n]|\Z", re.DOTALL)
BLOCK_START = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
# No bracket that was meant to stay open is followed by one of these.
SURELY_A_STATEMENT = re.compile(r"(?:def|class|import) |@\w")


class Block(NamedTuple):
    lines_above: int
    text: str


class _Line(NamedTuple):
    """A line, with any others that a string or a backslash joins to it."""

    text: str
    in_brackets: bool


def blocks_of(text: str) -> Iterator[Block]:
    """Each statement that starts in the first column, with magics turned into Python."""
    return _grouped(_lines(text), 0)


def pieces_of(block: Block) -> Iterator[Block]:
    """A block cut with no regard to brackets and quotes, one of which may have been left open."""
    lines = (_Line(f"{line}\n", False) for line in block.text.split("\n"))
    return _grouped(lines, block.lines_above)


def _grouped(lines: Iterator[_Line], lines_above: int) -> Iterator[Block]:
    gathered: list[str] = []
    after_decorator = False
    for line in lines:
        if not line.in_brackets and BLOCK_START.match(line.text):
            if gathered and not after_decorator:
                block = Block(lines_above, "".join(gathered))
                yield block
                gathered, lines_above = [], lines_above + block.text.count("\n")
            after_decorator = line.text.startswith("@")
        gathered.append(line.text)
    yield Block(lines_above, "".join(gathered))


def _lines(text: str) -> Iterator[_Line]:
    text += "\n"
    start = depth = 0
    while start < len(text):
        if SURELY_A_STATEMENT.match(text, start):
            depth = 0
        in_brackets = depth > 0
        line_end = text.index("\n", start)
        python = None if in_brackets else as_python(text[start:line_end])
        if python is None:
            end, depth = _end_of_line(text, start, depth)
            yield _Line(text[start:end], in_brackets)
        else:
            # The code that a magic wraps may open a bracket.
            end, depth = line_end + 1, _end_of_line(python, 0, 0)[1]
            yield _Line(f"{python}\n", False)
        start = end


def _end_of_line(text: str, start: int, depth: int) -> tuple[int, int]:
    """Where the next line starts, and how many brackets are open there."""
    for token in TOKEN.finditer(text, start):
        if token[0] in ("\n", ""):
            return token.end(), depth
        if token[0] in "([{":
            depth += 1
        elif token[0] in ")]}":
            depth = max(depth - 1, 0)
    return len(text), depth
