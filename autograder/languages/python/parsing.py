"""A source as top-level statements. A syntax error costs only the block that it is in."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from autograder.languages.names import fold as fold
from autograder.languages.python.usage import Usage, usage_of
from autograder.protocol.messages import MAX_MESSAGE, Location, Problem, Source, sendable

MAX_REPAIRS = 100
MAGIC = re.compile(r"(\s*)(?:[%!?]|[\w.]+\?+\s*$|\w+\s*=\s*[%!]|(?:pip|conda|cd|ls) )")
OTHER_LANGUAGE = re.compile(r"\s*%%(?:bash|sh|script|cmd|html|javascript|js|latex|markdown|sql)\b")
IMPORT_MAGIC = re.compile(r"%(?:run\s+(?:-\w\s+)*['\"]?(?:\S*/)?|(?=pylab\b))(\w+)")
BLOCK_START = re.compile(r"(?!else\b|elif\b|except\b|finally\b)[^\s#)\]}]")
DEFINED_NAME = re.compile(r"^\s*def\s+(\w+)", re.MULTILINE)


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    cell: int | None

    @cached_property
    def functions(self) -> list[tuple[str, ast.FunctionDef | ast.Lambda]]:
        """The functions that it defines, by name, however deep in `if`, `try` or `with`."""
        return list(_functions(self.node))

    def defines(self, name: str) -> bool:
        return any(name == each for each, _ in self.functions)

    @cached_property
    def usage(self) -> Usage:
        return usage_of(self.node)

    @cached_property
    def is_stub(self) -> bool:
        return is_stub(self.node)


@dataclass
class BrokenBlock:
    start: Location
    last_line: int
    names: list[str]
    problem: Problem


@dataclass(eq=False)
class Program:
    """One source, parsed when it is first needed."""

    source: Source
    broken: list[BrokenBlock] = field(default_factory=list)

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.source.file)

    @cached_property
    def folded_text(self) -> str:
        return fold("\n".join(self.source.cells))

    @cached_property
    def stem(self) -> str:
        """The file's name without what a download or a copy adds: `name (1)`, `name-2`."""
        return fold(re.sub(r"(\.py)?([ (（-].*)?$", "", self.path.stem))

    @cached_property
    def statements(self) -> list[Statement]:
        statements = []
        for number, text in enumerate(self.source.cells, 1):
            cell = number if self.source.notebook else None
            if text.strip() and not OTHER_LANGUAGE.match(text):
                statements += [Statement(node, cell) for node in _flatten(self._parse(text, cell))]
        return statements

    @cached_property
    def called_by_functions(self) -> set[str]:
        return {name for statement in self.statements for name in statement.usage.calls_later}

    def _parse(self, text: str, cell: int | None) -> list[ast.stmt]:
        lines = (textwrap.dedent(text) if cell else text).split("\n")
        for _ in range(MAX_REPAIRS):
            try:
                body = ast.parse("\n".join(lines)).body
                for node in body:
                    if isinstance(node, ast.Return):
                        raise SyntaxError("'return' outside function", ("", node.lineno, 1, ""))
                return body
            except SyntaxError as error:
                if error.lineno is None:
                    message = f"SyntaxError: {error.msg}"
                    break
                at = max(min(error.lineno, len(lines)), 1) - 1
                if magic := MAGIC.match(lines[at]):
                    module = IMPORT_MAGIC.match(lines[at])
                    lines[at] = f"from {module[1]} import *" if module else f"{magic[1]}pass"
                else:
                    self._set_aside(lines, at, cell, f"{type(error).__name__}: {error.msg}")
            except (ValueError, RecursionError, MemoryError) as error:
                message = f"Python cannot read this code ({type(error).__name__})"
                break
        else:
            message = "SyntaxError: too many lines here are not Python"
        self._record(lines, range(len(lines)), 0, cell, message)
        return []

    def _set_aside(self, lines: list[str], at: int, cell: int | None, message: str) -> None:
        # Python reports a missing body at the line after it.
        if header := re.search(r"expected an indented block.* on line (\d+)", message):
            at = int(header[1]) - 1
        first = next((i for i in range(at, -1, -1) if BLOCK_START.match(lines[i])), 0)
        end = next((i for i in range(at + 1, len(lines)) if BLOCK_START.match(lines[i])), None)
        block = range(first, end or len(lines))
        self._record(lines, block, at, cell, message)
        lines[block.start : block.stop] = [""] * len(block)

    def _record(
        self, lines: list[str], block: range, at: int, cell: int | None, message: str
    ) -> None:
        file = self.source.file
        names = DEFINED_NAME.findall("\n".join(lines[block.start : block.stop]))
        problem = Problem(sendable(message, MAX_MESSAGE), Location(file, at + 1, cell), "syntax")
        self.broken.append(
            BrokenBlock(Location(file, block.start + 1, cell), block.stop, names, problem)
        )


def is_stub(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and all(map(_does_nothing, node.body))


def _flatten(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        if isinstance(node, ast.Import):
            # One absent library must not take the others on its line with it.
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        elif isinstance(node, ast.If) and re.search("__name__ ==|== __name__", _test(node)):
            yield from _flatten(list(filter(_only_defines, node.body)))
            yield from _flatten(node.orelse)
        else:
            yield node


def _only_defines(node: ast.stmt) -> bool:
    """True of what is worth keeping from a driver: definitions, imports and constants."""
    if isinstance(node, ast.Assign | ast.AnnAssign) and not any(_functions(node)):
        return not any(
            isinstance(inner, ast.Call | ast.Name) for inner in ast.walk(node.value or node)
        )
    return isinstance(node, ast.ClassDef | ast.Import | ast.ImportFrom) or any(_functions(node))


def _functions(node: ast.AST) -> Iterator[tuple[str, ast.FunctionDef | ast.Lambda]]:
    match node:
        case ast.FunctionDef(name):
            yield name, node
        case ast.Assign(targets, ast.Lambda() as function):
            yield from ((each.id, function) for each in targets if isinstance(each, ast.Name))
        case ast.AnnAssign(ast.Name(name), _, ast.Lambda() as function):
            yield name, function
        case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With():
            for inner in ast.iter_child_nodes(node):
                yield from _functions(inner)


def _test(node: ast.If) -> str:
    return ast.unparse(node.test) if isinstance(node.test, ast.Compare) else ""


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False
