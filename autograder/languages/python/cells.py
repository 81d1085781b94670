"""One cell or script as top-level statements. A syntax error costs only the block it is in."""

import ast
import re
from dataclasses import dataclass

from autograder.languages.python import magics
from autograder.languages.python.blocks import Block, blocks_of, pieces_of
from autograder.languages.python.newer_syntax import NeedsNewerPython, parse_as_newer
from autograder.languages.spaces import with_plain_spaces
from autograder.protocol.messages import sendable
from autograder.protocol.problems import MAX_MESSAGE, Location, Problem

DEFINED_NAME = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)", re.MULTILINE)
INDENTED_START = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+([ \t]+)")
# All that `ast.parse` raises. A null byte gives ValueError, and deep nesting the last two.
REFUSALS = (SyntaxError, ValueError, RecursionError, MemoryError)


@dataclass
class BrokenBlock:
    start: Location
    last_line: int
    # The functions and classes that it would have defined.
    names: list[str]
    problem: Problem


class Parsed:
    def __init__(self, text: str, file: str, cell: int | None) -> None:
        self.file, self.cell = file, cell
        self.nodes: list[ast.stmt] = []
        self.broken: list[BrokenBlock] = []
        if not text.strip() or magics.OTHER_LANGUAGE.match(text):
            return
        self._parse(magics.uncommented(text) if cell is None else _as_ipython_reads(text))
        if "get_ipython" in text:
            self.nodes = _ExportedMagics(self).visit(ast.Module(self.nodes, [])).body

    def _parse(self, text: str) -> None:
        try:
            self._keep(ast.parse(text).body)
        except REFUSALS:
            for block in blocks_of(with_plain_spaces(text)):
                if problem := self._try(block):
                    self._rescue(block, problem)

    def _rescue(self, block: Block, problem: Problem) -> None:
        """Keep what a bracket or a quote that was never closed has swallowed."""
        first, *others = pieces_of(block)
        self._record(first, problem)
        for piece in others:
            if (its_own := self._try(piece)) and DEFINED_NAME.search(piece.text):
                self._record(piece, its_own)

    def _try(self, block: Block) -> Problem | None:
        try:
            try:
                tree = ast.parse(block.text)
            except SyntaxError:
                tree = parse_as_newer(block.text)
        except REFUSALS as error:
            return self._problem(error, block)
        self._keep(ast.increment_lineno(tree, block.lines_above).body)
        return None

    def _keep(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            if isinstance(node, ast.Return):
                at = Location(self.file, node.lineno, self.cell)
                problem = Problem("SyntaxError: 'return' outside function", at, "syntax")
                self.broken.append(BrokenBlock(at, node.end_lineno or at.line, [], problem))
            else:
                self.nodes.append(node)

    def _record(self, block: Block, problem: Problem) -> None:
        start = Location(self.file, block.lines_above + 1, self.cell)
        names = DEFINED_NAME.findall(block.text)
        self.broken.append(BrokenBlock(start, _last_line(block), names, problem))

    def _problem(self, error: Exception, block: Block) -> Problem:
        line = block.lines_above + (getattr(error, "lineno", None) or 1)
        at = Location(self.file, min(line, _last_line(block)), self.cell)
        if isinstance(error, NeedsNewerPython):
            return Problem("", at, "newer_syntax", error.version)
        if isinstance(error, RecursionError | MemoryError):
            return Problem("", at, "too_complex")
        if not isinstance(error, SyntaxError):
            error = SyntaxError(str(error))
        # Python counted lines from the top of the block.
        words = re.sub(r"(?<=line )\d+", lambda n: str(int(n[0]) + block.lines_above), error.msg)
        return Problem(sendable(f"{type(error).__name__}: {words}", MAX_MESSAGE), at, "syntax")


def _last_line(block: Block) -> int:
    return block.lines_above + block.text.rstrip().count("\n") + 1


def _as_ipython_reads(cell: str) -> str:
    """IPython takes pasted prompts, and the first line's indentation, from every line."""
    if cell.startswith(">>> "):
        cell = re.sub(r"(?m)^(?:>>>|\.\.\.) ?", "", cell)
    first = INDENTED_START.match(cell)
    return re.sub(f"(?m)^{first[1]}", "", cell) if first else cell


class _ExportedMagics(ast.NodeTransformer):
    """Puts the code that a magic wraps where an exported script calls IPython with it."""

    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        return self._wrapped(node.value) or node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        match self._wrapped(node.value):
            case [ast.Expr(value)]:
                node.value = value
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        return node if isinstance(node, ast.expr) else super().generic_visit(node)

    def _wrapped(self, call: ast.expr) -> list[ast.stmt]:
        typed = magics.exported_cell(call)
        if typed is None:
            return []
        inner = Parsed(typed, self.parsed.file, self.parsed.cell)
        at = Location(self.parsed.file, call.lineno, self.parsed.cell)
        for block in inner.broken:
            problem = Problem(block.problem.message, at, block.problem.kind, block.problem.subject)
            self.parsed.broken.append(BrokenBlock(at, at.line, block.names, problem))
        for statement in inner.nodes:
            for node in ast.walk(statement):
                ast.copy_location(node, call)
        return inner.nodes
