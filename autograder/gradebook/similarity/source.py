"""Cutting Python or MATLAB into passages. It is never parsed, so broken code is compared too."""

import keyword
import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.gradebook.similarity.passages import Kind, Passage, key_of, prose_passages

MAX_STATEMENTS = 10
# Past this many lines, a bracket is taken to have been left open.
MAX_CONTINUED_LINES = 30
MIN_STRING_WORDS = 4
KEY_MASK = 2**32 - 1

# Where a string or a comment is not closed, the pattern takes the rest, so no text is read twice.
PYTHON_PROSE = re.compile(
    r"""#.*|\"\"\"(?s:.*?)(?:\"\"\"|\Z)|'''(?s:.*?)(?:'''|\Z)"""
    r"""|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
)
MATLAB_PROSE = re.compile(
    r"""[%#]\{[ \t]*\n(?s:.*?)(?:[%#]\}|\Z)|[%#].*(?:\n[ \t]*[%#].*)*+"""
    r"""|"[^"\n]*+"?|(?<![\w)\]}.'])'[^'\n]*+'?"""
)
# Parentheses and commas are left out, since formatters add and remove them.
TOKEN = re.compile(r"\.?[^\W\d]\w*\(?|\d+\.?\d*(?:e[-+]?\d+)?|\.\d+|[^\s\w(),\\]")
HEADER = re.compile(r"(?:async\s+)?def\s|function[\s\[]")
# A statement that is about the course's notebook or the file's set-up, and not the student's work.
SET_UP = re.compile(r"(?:import|from|pass|end|endfunction|endfor|endif|endwhile)\b|[%!@]")
REMARK = re.compile(r"(?:print|disp|fprintf|assert)\b")
KEYWORDS = frozenset(keyword.kwlist) | {"end", "elseif"}
# Called by these names, a function is the language's own. Any other name could have been changed.
FUNCTIONS = frozenset(
    f"{name}("
    for line in (
        "len range zip enumerate float int list tuple map sum min max abs pow round isinstance",
        "print size length numel zeros ones eye mean std var sqrt inv pinv norm repmat bsxfun",
    )
    for name in line.split()
)
# What stands for a variable's name, and for a string.
NAME, TEXT = "\x01", "\x02"
# Without these, `np.dot(a, b)` is the same as `a @ b`, and `a += b` as `a = a + b`.
SPELLING = re.compile(rf"\.dot|\.matmul|[@={NAME}]")


@dataclass
class Block:
    """A function, or a run of statements outside any."""

    first_line: int
    # The indent of a Python function's `def`. A line that is no deeper ends the function.
    indent: int = -1
    header: list[str] = field(default_factory=list)
    parameters: dict[str, str] = field(default_factory=dict)
    statements: list["Statement"] = field(default_factory=list)


@dataclass
class Statement:
    text: str
    first_line: int
    last_line: int
    indent: int
    tokens: list[str]


def code_passages(file_name: str, text: str, names: set[str]) -> list[Passage]:
    """The file's functions and comments. `names` gains the names of its functions' variables."""
    matlab = _is_matlab(file_name)
    code, passages = _split_prose(text, MATLAB_PROSE if matlab else PYTHON_PROSE)
    for block in _blocks(_statements(code), matlab):
        passages += _block_passages(block, names)
    return passages


def description_lines(file_name: str, text: str) -> set[int]:
    """The lines, from 0, that hold a stub's description of its function."""
    lines: set[int] = set()
    position = line = 0
    for found in (MATLAB_PROSE if _is_matlab(file_name) else PYTHON_PROSE).finditer(text):
        if _is_description(found[0]) and "\n" in found[0]:
            line += text.count("\n", position, found.start())
            position = found.start()
            lines.update(range(line, line + found[0].count("\n") + 1))
    return lines


def _is_matlab(file_name: str) -> bool:
    return file_name.lower().endswith(".m")


def _is_description(prose: str) -> bool:
    """A stub's description holds an example at a prompt, whatever language it is written in."""
    return ">> " in prose


def _split_prose(text: str, pattern: re.Pattern[str]) -> tuple[str, list[Passage]]:
    """The code alone, on the same lines, and the passages of its comments and strings."""
    code: list[str] = []
    passages: list[Passage] = []
    position = line = 0
    for found in pattern.finditer(text):
        before, prose, position = text[position : found.start()], found[0], found.end()
        line += before.count("\n")
        is_comment = prose[0] in "#%" or prose.startswith(('"""', "'''"))
        breaks = prose.count("\n")
        code += [before, "" if is_comment else TEXT, "\n" * breaks]
        is_wordy = is_comment or prose.count(" ") >= MIN_STRING_WORDS - 1
        if is_wordy and not _is_description(prose):
            for number, words in enumerate(prose.split("\n"), line):
                passages += prose_passages(words, Kind.COMMENT, (number, number + 1))
        line += breaks
    return "".join([*code, text[position:]]), passages


def _statements(code: str) -> Iterator[Statement]:
    pending, first, indent, depth = "", 0, 0, 0
    for number, line in enumerate(code.split("\n")):
        text = line.strip()
        if not text:
            continue
        if not pending:
            first, indent, depth = number, len(line) - len(line.lstrip()), 0
        depth += text.count("(") + text.count("[") - text.count(")") - text.count("]")
        continued = depth > 0 or text.endswith(("\\", "..."))
        pending += text.removesuffix("...")
        if continued and number - first < MAX_CONTINUED_LINES:
            pending += " "
            continue
        for part in filter(None, map(str.strip, pending.split(";"))):
            if not SET_UP.match(part):
                yield Statement(part, first, number, indent, TOKEN.findall(part))
        pending = ""


def _blocks(statements: Iterator[Statement], matlab: bool) -> Iterator[Block]:
    block = None
    for statement in statements:
        is_header = HEADER.match(statement.text)
        if block and (is_header or statement.indent <= block.indent):
            yield block
            block = None
        block = block or Block(statement.first_line)
        if is_header:
            block.indent = -1 if matlab else statement.indent
            block.header, block.parameters = statement.tokens, _parameters(statement.text)
        else:
            block.statements.append(statement)
    if block:
        yield block


def _parameters(header: str) -> dict[str, str]:
    """A parameter is known by its place, which renaming does not change."""
    names = re.findall(r"[(,]\s*\**(\w+)", header[header.find("(") :].partition("->")[0])
    return dict(zip(names, string.ascii_uppercase, strict=False))


def _block_passages(block: Block, names: set[str]) -> Iterator[Passage]:
    uses = Counter(block.header)
    for statement in block.statements:
        uses.update(statement.tokens)
    shapes = {token: _shape(token.rstrip("("), token, block.parameters) for token in uses}
    assignments = [each.tokens for each in block.statements if _assigns(each.tokens)]
    for tokens in assignments:
        uses[tokens[0]] -= tokens.count(tokens[0])
    # A variable that only its own assignments mention has no effect, unless MATLAB indexes it.
    unused = {name for name, *_rest in assignments if not (uses[name] or uses[f"{name}("])}
    if block.header:
        names.update(tokens[0] for tokens in assignments)
    for start in range(0, len(block.statements), MAX_STATEMENTS):
        statements = block.statements[start : start + MAX_STATEMENTS]
        first = statements[0].first_line if start else block.first_line
        if passage := _code_passage(statements, shapes, unused):
            passage.span = (first, statements[-1].last_line + 1)
            yield passage


def _shape(bare: str, token: str, parameters: dict[str, str]) -> str:
    """What is left of a token when its author's names are taken away."""
    if bare in parameters:
        return parameters[bare]
    if token in FUNCTIONS or bare in KEYWORDS:
        return "" if bare == "return" else bare
    if bare.isidentifier():
        return NAME
    return repr(float(bare)) if bare.lstrip(".")[:1].isdecimal() else bare


def _assigns(tokens: list[str]) -> bool:
    return tokens[1:2] == ["="] and tokens[2:3] != ["="]


def _code_passage(
    statements: list[Statement], shapes: dict[str, str], unused: set[str]
) -> Passage | None:
    """Its whole key ignores the order of statements, and those that do nothing."""
    working, idle, size = [], [], 0
    for statement in statements:
        tokens = statement.tokens
        assigns = _assigns(tokens)
        # `r = x` then `return r` has the same shape as `return x`.
        shape = "".join(map(shapes.__getitem__, tokens[2:] if assigns else tokens))
        if len(shape) <= 1:
            continue
        if (assigns and tokens[0] in unused) or REMARK.match(statement.text):
            idle.append(shape)
        else:
            working.append(shape)
            size += len(tokens)
    if not (counted := working or idle):
        return None
    loose = [key_of(SPELLING.sub("", shape)) for shape in counted]
    # The offsets keep the keys of a one-line function apart from each other.
    whole, loose_whole = sum(map(key_of, counted)) + 1, sum(loose) + 2
    # Each of these equals the loose key of the same function with one statement fewer.
    all_but_one = [(loose_whole - key) & KEY_MASK for key in loose] if len(loose) > 2 else []
    pieces = [loose_whole & KEY_MASK, *all_but_one, *loose]
    return Passage(Kind.CODE, whole & KEY_MASK, pieces, size)
