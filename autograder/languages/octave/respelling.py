"""A student's function, spelt so that any version of Octave reads it. Lines keep their numbers."""

import re
from collections.abc import Mapping

from autograder.languages.octave.definitions import Definition, is_arguments_block
from autograder.languages.octave.tokens import CLOSERS, OCTAVE_KEYWORDS, Token

# Octave 7 deprecates these, and later versions refuse them.
DROPPED_OPERATORS = {
    ".+": "+",
    ".-": "-",
    "**": "^",
    ".**": ".^",
    ".+=": "+=",
    ".-=": "-=",
    "**=": "^=",
    ".**=": ".^=",
}
DROPPED_CONTINUATION = re.compile(r"^([^%#\n]*)\\[ \t]*$", re.MULTILINE)


def respelt(
    function: Definition, name: str, renamed: Mapping[str, str], outside: tuple[str, ...]
) -> str:
    """The function under `name`, closed by `end`, and sharing the global variables `outside`.

    `renamed` gives the new names of functions that it calls.
    """
    text, left_out = function.file.text, _validation(function)
    pieces, place = [], function.header[0].start
    declaration = f" global {' '.join(outside)};" if outside else ""
    for token in function.tokens:
        pieces.append(DROPPED_CONTINUATION.sub(r"\1...", text[place : token.start]))
        if token is function.named_by:
            pieces.append("anonymous__" if function.is_anonymous else name)
        elif token.start not in left_out:
            pieces.append(_spelling(token, renamed))
        if token is function.header[-1] and declaration and not function.is_anonymous:
            pieces.append(f",{declaration}")
        place = token.end
    code = "".join(pieces)
    if function.is_anonymous:
        call = "[varargout{1:nargout}] = anonymous__(varargin{:});"
        return f"function varargout = {name}(varargin),{declaration} {code}; {call} end"
    if function.closer:
        return code
    # The last statement's semicolon is no token, and without it the statement would print.
    return code + (";" if text[place:].lstrip(" \t").startswith(";") else "") + "\nend"


def _spelling(token: Token, renamed: Mapping[str, str]) -> str:
    if token.kind == "operator":
        return DROPPED_OPERATORS.get(token.text, token.text)
    if token.kind != "name":
        return token.text
    if token.text in OCTAVE_KEYWORDS:
        return f"{token.text}_"
    return renamed.get(token.text, token.text)


def _validation(function: Definition) -> set[int]:
    """Where the tokens of its `arguments` blocks start. Octave would warn of them, or refuse."""
    places: set[int] = set()
    inside = False
    for statement in function.body:
        inside = inside or is_arguments_block(statement)
        if inside:
            places.update(token.start for token in statement)
            inside = statement[0].text not in CLOSERS
    return places
