"""An assignment's own text in another language, a paragraph at a time.

Code, formulas and the marks that place exercises are never translated, so every language's handout
runs the same code. Only the comments in it differ. A paragraph that has no translation stays as its
author wrote it.
"""

import functools
import re
import textwrap
from collections.abc import Callable

from autograder.wording import course_text

FENCED_CODE = r"^```.*?^```[ \t]*$"
MARK = r"^<!--[^\n]*-->[ \t]*$"
BLANK_LINES = r"\n(?:[ \t]*\n)+"
BETWEEN_PARAGRAPHS = re.compile(f"({FENCED_CODE}|{MARK}|{BLANK_LINES})", re.MULTILINE | re.DOTALL)
DOCSTRING = re.compile(r'^([ \t]*)"""(.*?)"""', re.MULTILINE | re.DOTALL)
# A comment has its line to itself, or stands two spaces after the code.
COMMENT = r"(?m)((?:^[ \t]*|  ){sign} )(.+)"
COMMENT_SIGNS = {"```python": "#", "```sh": "#", "```toml": "#", "```matlab": "%"}
WORD = re.compile(r"[^\W\d_]{2}")


def translated_prose(text: str, translate: Callable[[str], str] = course_text) -> str:
    """Markdown or plain text, with each paragraph passed through `translate`."""
    pieces = BETWEEN_PARAGRAPHS.split(text)
    pieces[::2] = [_translated_paragraph(piece, translate) for piece in pieces[::2]]
    pieces[1::2] = [_translated_comments(piece, translate) for piece in pieces[1::2]]
    return "".join(pieces)


def translated_docstrings(source: str, translate: Callable[[str], str] = course_text) -> str:
    """Python code, with the prose of its docstrings passed through `translate`."""

    def translated(docstring: re.Match[str]) -> str:
        indent, text = docstring.groups()
        # The first line stands beside the quotes, and so lacks the indentation of the rest.
        whole = translated_prose(indent + text, translate)
        return f'{indent}"""{whole.removeprefix(indent)}"""'

    return DOCSTRING.sub(translated, source)


def paragraphs_in(text: str) -> list[str]:
    """Each paragraph of Markdown that can have a translation."""
    return paragraphs_asked_by(functools.partial(translated_prose, text))


def paragraphs_asked_by(write: Callable[[Callable[[str], str]], object]) -> list[str]:
    """Each paragraph that `write` passes to the function that it is given to translate with."""
    asked: list[str] = []

    def note(paragraph: str) -> str:
        asked.append(paragraph)
        return paragraph

    write(note)
    return asked


def _translated_comments(block: str, translate: Callable[[str], str]) -> str:
    def translated(comment: re.Match[str]) -> str:
        # A second line would be run as code.
        return comment[1] + _translated_paragraph(comment[2], translate).replace("\n", " ")

    fence = block.partition("\n")[0].strip()
    if fence == "```python":
        block = translated_docstrings(block, translate)
    if fence in COMMENT_SIGNS:
        block = re.sub(COMMENT.format(sign=COMMENT_SIGNS[fence]), translated, block)
    return block


def _translated_paragraph(piece: str, translate: Callable[[str], str]) -> str:
    body = piece.lstrip("\n").rstrip()
    paragraph = textwrap.dedent(body)
    is_formula = paragraph.startswith("$$") and r"\text" not in paragraph
    if is_formula or paragraph.startswith(">>>") or not WORD.search(paragraph):
        return piece
    translation = translate(paragraph)
    if translation == paragraph:
        return piece
    indent = body[: len(body.partition("\n")[0]) - len(paragraph.partition("\n")[0])]
    return piece.replace(body, textwrap.indent(translation, indent), 1)
