"""The functions that a .m file defines, wherever they stand. Nothing else in it is ever run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from autograder.languages.octave.explanations import STRAY_END, UNCLOSED
from autograder.languages.octave.tokens import CLOSERS, OPENERS, Token, statements_of
from autograder.languages.spaces import with_plain_spaces
from autograder.protocol.messages import Source, sendable
from autograder.protocol.problems import MAX_MESSAGE, Location, Problem

Statement = list[Token]

CONTINUATION = re.compile(r"\.\.\.[^\n]*\n")
FUNCTION_NAME = re.compile(
    r"function\b(?:\s*\[[^\]]{0,500}\]\s*=|[ \t]*\w+[ \t]*=)?[ \t]*([A-Za-z_]\w*)"
)
ANONYMOUS_NAME = re.compile(r"\b([A-Za-z_]\w*+)[ \t]*=[ \t]*@")
MAX_NESTING = 10
MAX_QUOTED = 200


@dataclass(eq=False)
class Definition:
    """A function, or an anonymous function that a script gives a name."""

    file: "File"
    # The token that names it, or None if its first line is not a function's.
    named_by: Token | None
    parameters: tuple[str, ...]
    outputs: tuple[str, ...]
    header: Statement
    # With those of the functions inside it, and without the `end` that closes it.
    body: list[Statement] = field(default_factory=list)
    closer: Token | None = None
    problem: Problem | None = None
    is_anonymous: bool = False
    is_nested: bool = False

    @property
    def name(self) -> str:
        return self.named_by.text if self.named_by else ""

    @property
    def start(self) -> Location:
        return Location(self.file.name, self.header[0].line)

    @cached_property
    def tokens(self) -> list[Token]:
        closer = [self.closer] if self.closer else []
        return [token for each in (self.header, *self.body, closer) for token in each]

    @property
    def is_primary(self) -> bool:
        """MATLAB calls a file's first function by the file's name, whatever it calls itself."""
        return not self.file.is_script and self is self.file.definitions[0]

    @cached_property
    def mentions(self) -> frozenset[str]:
        """Every name by which it may call a function, as `feval` does with one in quotes."""
        tokens = [token for statement in self.body for token in statement]
        names = {token.text for token in tokens if token.kind == "name"}
        names |= {token.text[1:-1] for token in tokens if token.kind == "string"}
        return frozenset(filter(is_name, names.difference(self.parameters)))

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names that it gives a value somewhere, or should."""
        assigned = (name for statement in self.body for name in targets_of(statement))
        return frozenset((*self.parameters, *self.outputs, *self.globals, *assigned))

    @property
    def globals(self) -> list[str]:
        declarations = (each for each in self.body if each[0].text == "global")
        return [token.text for each in declarations for token in each if token.kind == "name"]

    def calls(self, name: str) -> bool:
        """True if it uses `name` as only a function or a command is used."""
        used = any(
            (one.text == name and other.text in ("(", ".")) or (one.text, other.text) == ("@", name)
            for one, other in pairwise(self.tokens)
        )
        is_command = any(each[0].text == name and _is_command(each) for each in self.body)
        return (used or is_command) and name not in self.variables

    def has_text_on(self, line: int) -> bool:
        return any(token.kind == "string" for token in self.tokens if token.line == line)

    def adds_strings(self, line: int) -> bool:
        """MATLAB joins "strings" with +, and Octave adds up their characters."""
        pairs = pairwise(token.text[0] for token in self.tokens if token.line == line)
        return any(set(pair) == {'"', "+"} for pair in pairs)


class File:
    def __init__(self, source: Source) -> None:
        self.source, self.name = source, source.file
        self.path = PurePosixPath(source.file)
        self.text = with_plain_spaces("".join(source.cells))

    @cached_property
    def declared_names(self) -> frozenset[str]:
        """Every name that it may define. Most files then need not be scanned."""
        text = CONTINUATION.sub(" ", self.text)
        names = FUNCTION_NAME.findall(text)
        return frozenset(names + ANONYMOUS_NAME.findall(text) if "@" in text else names)

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_of(self.text)

    @property
    def is_script(self) -> bool:
        return not self.statements or self.statements[0][0].text != "function"

    @cached_property
    def definitions(self) -> list[Definition]:
        # Either every function of a file ends with `end`, and then they may nest, or none does.
        outline = Outline(self, nesting=True)
        if not outline.is_balanced:
            outline = Outline(self, nesting=False)
        return outline.definitions

    @cached_property
    def functions(self) -> dict[str, Definition]:
        """The last definition of each name."""
        return {function.name: function for function in self.definitions}

    def syntax_error(self, line: int, fault: str = "", reason: str = "") -> Problem:
        """`reason` is Octave's own account. A `fault` that we found is worded for its reader."""
        code = self.text.split("\n")[line - 1].strip()[:MAX_QUOTED]
        text = sendable(": ".join(filter(None, ("parse error", reason, code))), MAX_MESSAGE)
        return Problem(text, Location(self.name, line), "syntax", fault)


class Outline:
    """Matches each block of a file with its end."""

    def __init__(self, file: File, *, nesting: bool) -> None:
        self.file, self.nesting = file, nesting
        self.definitions: list[Definition] = []
        self.open_functions: list[Definition] = []
        self.open_blocks: list[Token] = []
        self.is_balanced = True
        for statement in file.statements:
            self._read(statement)
        self._close_all()

    def _read(self, statement: Statement) -> None:
        first = statement[0]
        keyword = first.text if first.kind == "keyword" else ""
        if keyword == "function" and (not self.nesting or len(self.open_functions) > MAX_NESTING):
            self._close_all()
        if keyword in CLOSERS:
            self._close(first)
        for function in self.open_functions:
            function.body.append(statement)
        if keyword == "function":
            self._open_function(statement)
        elif keyword in OPENERS or is_arguments_block(statement):
            self.open_blocks.append(first)
        elif not self.open_functions and (anonymous := _anonymous(self.file, statement)):
            self.definitions.append(anonymous)

    def _open_function(self, statement: Statement) -> None:
        function = _function(self.file, statement)
        function.is_nested = bool(self.open_functions)
        self.definitions.append(function)
        self.open_functions.append(function)
        self.open_blocks.append(statement[0])

    def _close(self, closer: Token) -> None:
        if self.open_blocks:
            if self.open_blocks.pop().text == "function":
                self.open_functions.pop().closer = closer
            return
        self.is_balanced = False
        # In a script, the `end` too many may be the driver's.
        if not self.file.is_script:
            self._blame(self.definitions[-1], closer, STRAY_END)

    def _close_all(self) -> None:
        if self.open_functions:
            self.is_balanced = False
            if (innermost := self.open_blocks[-1]).text != "function":
                self._blame(self.open_functions[-1], innermost, UNCLOSED)
        self.open_functions.clear()
        self.open_blocks.clear()

    def _blame(self, function: Definition, token: Token, fault: str) -> None:
        function.problem = function.problem or self.file.syntax_error(token.line, fault)


def _is_command(statement: Statement) -> bool:
    """As in `syms x` and `rng default`."""
    return len(statement) > 1 and statement[1].kind != "operator"


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()


def is_arguments_block(statement: Statement) -> bool:
    """MATLAB's `arguments` starts a block, and yet is no keyword."""
    texts = [token.text for token in statement]
    has_attributes = texts[1:2] == ["("] and texts[-1] == ")" and "=" not in texts
    return texts[0] == "arguments" and (len(texts) == 1 or has_attributes)


def equals_sign(statement: Statement) -> int | None:
    """Where a statement's assignment stands, if it makes one."""
    signs = (i for i, token in enumerate(statement) if token.text == "=" and not token.depth)
    return next(signs, None)


def targets_of(statement: Statement) -> list[str]:
    """The variables that a statement assigns to, and perhaps a few that it only reads."""
    signs = [i for i, token in enumerate(statement) if token.text == "=" and token.depth <= 1]
    left = statement[: max(signs, default=0)]
    in_brackets = any(token.text in ("[", "for", "parfor") for token in left[:1])
    return [token.text for token in left if token.kind == "name" and token.depth <= in_brackets]


def _function(file: File, statement: Statement) -> Definition:
    """From `function [outputs] = name(parameters)`, where a first statement may share the line."""
    sign = equals_sign(statement)
    has_outputs = sign is not None and all(token.text != "(" for token in statement[:sign])
    at = sign + 1 if sign is not None and has_outputs else 1
    if at >= len(statement) or statement[at].kind != "name":
        return Definition(file, None, (), (), statement)
    outputs = tuple(token.text for token in statement[1:at] if token.kind == "name")
    end = _after_brackets(statement, at + 1)
    parameters = tuple(_parameters(statement[at + 1 : end]))
    body = [statement[end:]] if statement[end:] else []
    return Definition(file, statement[at], parameters, outputs, statement[:end], body)


def _anonymous(file: File, statement: Statement) -> Definition | None:
    """From `name = @(parameters) value`."""
    if statement[0].kind != "name" or [token.text for token in statement[1:4]] != ["=", "@", "("]:
        return None
    end = _after_brackets(statement, 3)
    if end == len(statement):
        return None
    parameters = tuple(_parameters(statement[3:end]))
    header, body = statement[:end], [statement[end:]]
    return Definition(file, header[0], parameters, ("varargout",), header, body, is_anonymous=True)


def _after_brackets(statement: Statement, at: int) -> int:
    """The place after the round brackets that open at `at`, if any do."""
    if at >= len(statement) or statement[at].text != "(":
        return at
    closers = (i for i in range(at + 1, len(statement)) if not statement[i].depth)
    return next(closers, len(statement) - 1) + 1


def _parameters(bracketed: Statement) -> Iterator[str]:
    for before, token in pairwise(bracketed):
        if before.text in ("(", ",") and token.depth == 1:
            yield token.text
