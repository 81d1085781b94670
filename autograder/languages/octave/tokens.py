"""Splitting the text of a .m file into tokens, in MATLAB's syntax or in Octave's.

Octave does the real parsing. This is only enough to tell code from comments and strings, and to
see where each statement ends. It accepts any text, in time that grows with its length.
"""

import re
from typing import Literal, NamedTuple

Kind = Literal["name", "field", "keyword", "number", "string", "words", "operator", "break"]


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OPENERS = words("if for parfor while switch try do unwind_protect spmd function")
CLOSERS = words(
    """end endif endfor endparfor endwhile endswitch end_try_catch until end_unwind_protect endspmd
    endfunction endarguments"""
)
OTHER_KEYWORDS = words(
    """else elseif case otherwise catch unwind_protect_cleanup break continue return global
    persistent"""
)
KEYWORDS = OPENERS | CLOSERS | OTHER_KEYWORDS
# MATLAB allows these as variables, and Octave does not.
OCTAVE_KEYWORDS = frozenset({"do", "until"})
# A statement may follow one of these with no comma between.
BEFORE_A_STATEMENT = frozenset({"else", "try", "do", "otherwise", "unwind_protect"})

TOKEN = re.compile(
    r"""(?P<space>[ \t]+)
    |(?P<comment>[%\#][^\n]*)
    |(?P<continuation>\.\.\.[^\n]*\n?|\\[ \t]*\n)
    |(?P<name>[A-Za-z_][A-Za-z0-9_]*)
    |(?P<number>(?:\d+(?:\.(?![*/\\^']|\.\.)\d*)?|\.\d+)(?:[eEdD][+-]?\d+)?[A-Za-z0-9_]*)
    |(?P<string>"(?:[^"\\\n]|\\.|"")*+"|"(?:[^"\n]|"")*+"?)
    |(?P<operator>\.?\*\*=?|\.'|\.?[-+*/\\^]=?|[=~!<>|&]=|&&|\|\||.|\n)""",
    re.VERBOSE,
)
# In Octave a backslash escapes a double quote. In MATLAB it does not, and may end a folder's name.
OCTAVE_STRING = re.compile(r'"(?:[^"\\\n]|\\.|"")*+"')
QUOTED = re.compile(r"'(?:[^'\n]|'')*+'?")
# What follows `hold` in `hold on`, and `disp` in `disp 'done'`.
WORDS = re.compile(r"""[ \t]+(?=[\w'"]|-[A-Za-z])(?:'[^'\n]*+'|"[^"\n]*+"|[^,;%#\n])++""")
BLOCK_COMMENT_EDGE = re.compile(r"^[ \t]*[%#]([{}])[ \t]*$", re.MULTILINE)
ASSIGNMENT = re.compile(r"[ \t]*=[^=]")


class Token(NamedTuple):
    kind: Kind
    text: str
    # Its place in the text, and how many brackets are open around it.
    start: int
    line: int
    depth: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def statements_of(text: str) -> list[list[Token]]:
    """The tokens of each statement, without comments and without the mark that ends it."""
    statements: list[list[Token]] = [[]]
    for token in Scanner(text).scan():
        if token.kind != "break":
            statements[-1].append(token)
        elif statements[-1]:
            statements.append([])
    return statements if statements[-1] else statements[:-1]


class Scanner:
    def __init__(self, text: str) -> None:
        self.text, self.place, self.line = text, 0, 1
        self.tokens: list[Token] = []
        self.brackets: list[str] = []

    def scan(self) -> list[Token]:
        while found := TOKEN.match(self.text, self.place):
            text = found[0]
            match found.lastgroup:
                case "space" | "continuation":
                    self._skip(found.end())
                case "comment":
                    self._skip(self._end_of_comment(found))
                case "name":
                    self._name(text)
                case "number":
                    self._take("number", text)
                case "string":
                    self._take("string", text)
                case _:
                    self._operator(text)
        return self.tokens

    def _skip(self, place: int) -> None:
        self.line += self.text.count("\n", self.place, place)
        self.place = place

    def _take(self, kind: Kind, text: str) -> None:
        self.tokens.append(Token(kind, text, self.place, self.line, len(self.brackets)))
        self._skip(self.place + len(text))

    def _end_of_comment(self, comment: re.Match[str]) -> int:
        """`%{` alone on a line starts a block comment. Such blocks nest."""
        if comment[0][1:].rstrip() != "{":
            return comment.end()
        line_start = self.text.rfind("\n", 0, self.place) + 1
        if self.text[line_start : self.place].strip():
            return comment.end()
        depth = 0
        for edge in BLOCK_COMMENT_EDGE.finditer(self.text, line_start):
            depth += 1 if edge[1] == "{" else -1
            if not depth:
                return edge.end()
        return len(self.text)

    def _name(self, text: str) -> None:
        last = self.tokens[-1] if self.tokens else None
        if last and last.text == ".":
            self._take("field", text)
        elif self._is_keyword(text):
            # No keyword stands in brackets, so one that is still open was never closed.
            self.brackets.clear()
            self._take("break", "")
            self._take("keyword", text)
            if text in BEFORE_A_STATEMENT or (text in CLOSERS and text != "until"):
                self._take("break", "")
        else:
            self._take("name", text)
            starts_statement = last is None or last.kind == "break"
            if starts_statement and (rest := WORDS.match(self.text, self.place)):
                self._take("words", rest[0])

    def _is_keyword(self, text: str) -> bool:
        if text == "end" and self.brackets:
            # An index, unless it stands where only the end of a block would.
            first_on_line = self.tokens[-1].line < self.line
            return first_on_line and self.text[self.place + 3 : self.place + 4] in ("", "\n", ";")
        if text in OCTAVE_KEYWORDS:
            starts_statement = not self.tokens or self.tokens[-1].kind == "break"
            return starts_statement and not ASSIGNMENT.match(self.text, self.place + len(text))
        return text in KEYWORDS

    def _operator(self, text: str) -> None:
        if text == "'" and not self._follows_a_value():
            quoted = QUOTED.match(self.text, self.place)
            assert quoted
            self._take("string", quoted[0])
        elif text in ("\n", ";", ",") and not self.brackets:
            self._take("break", text)
        elif text == "\n":
            self._skip(self.place + 1)
        else:
            if text in ")]}" and self.brackets:
                self.brackets.pop()
            self._take("operator", text)
            if text in "([{":
                self.brackets.append(text)

    def _follows_a_value(self) -> bool:
        """True where a quote transposes. In a list, a space before it starts a string."""
        if not self.tokens:
            return False
        last = self.tokens[-1]
        if last.end < self.place and self.brackets[-1:] in (["["], ["{"]):
            return False
        is_operand = last.kind in ("name", "field", "number", "string")
        return is_operand or last.text in (")", "]", "}", "'", ".'")
