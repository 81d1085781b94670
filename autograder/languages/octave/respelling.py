"""A student's function, spelt so that any version of Octave reads it. Lines keep their numbers."""

import re
from collections.abc import Container, Iterator, Mapping

from autograder.languages.octave.definitions import (
    Definition,
    Statement,
    equals_sign,
    is_arguments_block,
)
from autograder.languages.octave.shims import IGNORED
from autograder.languages.octave.tokens import CLOSERS, OCTAVE_KEYWORDS, OCTAVE_STRING, Token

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
SHOWING = IGNORED | {"disp", "display", "fprintf", "printf", "warning"}
DROPPED_CONTINUATION = re.compile(r"^([^%#\n]*)\\[ \t]*$", re.MULTILINE)


def respelt(
    function: Definition, name: str, renamed: Mapping[str, str], outside: tuple[str, ...]
) -> str:
    """The function under `name`, closed by `end`, and sharing the global variables `outside`.

    `renamed` gives the new names of the hand-in's functions that it calls.
    """
    text = function.file.text
    declaration = f" global {' '.join(outside)};" if outside else ""
    spellings = {token: _spelling(token, renamed) for token in function.tokens}
    spellings |= dict.fromkeys(_left_out(function), "")
    if function.named_by:
        spellings[function.named_by] = "anonymous__" if function.is_anonymous else name
    if not function.is_anonymous:
        spellings[function.header[-1]] += f",{declaration}" if declaration else ""
        for statement in _showing(function, renamed):
            spellings[statement[0]] = f"try, {spellings[statement[0]]}"
            spellings[statement[-1]] += "; end"
    pieces, place = [], function.header[0].start
    for token, spelling in spellings.items():
        pieces += [DROPPED_CONTINUATION.sub(r"\1...", text[place : token.start]), spelling]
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
    if token.text.startswith('"') and not OCTAVE_STRING.fullmatch(token.text):
        return token.text.replace("\\", "\\\\")
    if token.kind != "name":
        return token.text
    if token.text in OCTAVE_KEYWORDS:
        return f"{token.text}_"
    return renamed.get(token.text, token.text)


def _left_out(function: Definition) -> Iterator[Token]:
    """Octave lacks `arguments` blocks, and after `clear functions` it would lose the helpers."""
    inside = False
    for statement in function.body:
        if inside or is_arguments_block(statement):
            yield from statement
            inside = statement[0].text not in CLOSERS
        elif [token.text.strip() for token in statement] == ["clear", "functions"]:
            yield from statement


def _showing(function: Definition, own_functions: Container[str]) -> Iterator[Statement]:
    """The statements that only print or draw. If Octave cannot run one, no result is the worse."""
    for statement in function.body:
        name = statement[0].text
        is_own = name in function.variables or name in own_functions
        if name in SHOWING and not is_own and equals_sign(statement) is None:
            yield statement
