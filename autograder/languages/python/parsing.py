"""A hand-in's files as top-level statements, each parsed when it is first needed."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from types import CodeType
from typing import Literal

from autograder.languages.names import fold, folded_stem
from autograder.languages.python import idling, magics
from autograder.languages.python.cells import BrokenBlock, Parsed
from autograder.languages.python.usage import Usage, bound_by
from autograder.protocol.messages import Source

IMPORTS = (ast.Import, ast.ImportFrom)
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
Function = ast.FunctionDef | ast.Lambda
# Where a statement stands. One in a text cell, or in the driver under `if __name__ == ...`, is
# run only for a name that nothing else provides.
Standing = Literal["code", "text cell", "driver"]


class Statement:
    def __init__(self, node: ast.stmt, index: int, cell: int | None, standing: Standing) -> None:
        self.node, self.index, self.cell, self.standing = node, index, cell, standing
        self.usage = Usage([node])
        # The functions that it defines, by name, however deep in `if`, `try` or `with`.
        self.functions = _functions(node) if self.usage.bodies else []
        self.is_stub = is_stub(node)
        # A function is loaded afresh for each convention, so its code is kept for each rewriting.
        self.compiled: dict[object, CodeType] = {}

    @property
    def imported(self) -> set[str]:
        """The names that it binds by an import, also inside `try`."""
        return self.usage.binds & {bound_by(a) for each in self.usage.imports for a in each.names}

    def defines(self, name: str) -> bool:
        return any(name == each for each, _ in self.functions)


class NameIndex:
    """For each name, the statements that do something to it, in order."""

    def __init__(self, statements: list[Statement]) -> None:
        self.binders: defaultdict[str, list[Statement]] = defaultdict(list)
        self.changers: defaultdict[str, list[Statement]] = defaultdict(list)
        self.callers: defaultdict[str, list[Statement]] = defaultdict(list)
        # The functions that set the name when they are called.
        self.setters: defaultdict[str, set[str]] = defaultdict(set)
        self.called_by_functions: set[str] = set()
        for statement in statements:
            usage = statement.usage
            for name in usage.binds:
                self.binders[name].append(statement)
            for name in usage.changes:
                self.changers[name].append(statement)
            for name in usage.calls:
                self.callers[name].append(statement)
            for name in usage.sets_later:
                self.setters[name] |= usage.binds
            self.called_by_functions |= usage.calls_later
        # Those of the names that functions set which are also called, or defined as functions.
        self.functions_set_later = {
            name
            for name in self.setters
            if name in self.called_by_functions
            or any(each.functions for each in self.binders.get(name, ()))
        }


class Program:
    """One script or notebook. Unless it `draws`, its functions neither plot nor pause."""

    def __init__(self, source: Source, *, draws: bool = False) -> None:
        self.source, self.draws = source, draws
        self.file = source.file
        self.text = "\n".join([*source.cells, *source.text_cells.values()])
        self._lines: dict[int | None, list[str]] = {}

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.file)

    @cached_property
    def stem(self) -> str:
        return folded_stem(self.file)

    @cached_property
    def module_names(self) -> set[str]:
        """The folded names by which it, or a file that one of its cells writes, is imported."""
        if self.file.endswith("/__init__.py"):
            return {fold(self.path.parent.name)}
        files = [self.file, *magics.files_written(self.text)]
        return {self.stem, *(fold(magics.module_for(file)) for file in files)}

    @cached_property
    def folded_text(self) -> str:
        return fold(self.text)

    def lines(self, cell: int | None) -> list[str]:
        if cell not in self._lines:
            self._lines[cell] = self.source.text(cell).split("\n")
        return self._lines[cell]

    @cached_property
    def defined_names(self) -> frozenset[str]:
        """All that it may define as a function or a class, found without parsing."""
        return frozenset(re.findall(r"(?:def|class)[^\S\n]+(\w+)", self.text))

    @cached_property
    def cells(self) -> list[Parsed]:
        source, cells = self.source, []
        for number, code in enumerate(source.cells, 1):
            text = source.text_cells.get(number, code)
            parsed = Parsed(text, self.file, number if source.notebook else None)
            # A text cell that is not code from end to end only quotes some.
            if number not in source.text_cells or not parsed.broken:
                cells.append(parsed)
        return cells

    @cached_property
    def broken(self) -> list[BrokenBlock]:
        return [block for cell in self.cells for block in cell.broken]

    @cached_property
    def statements(self) -> list[Statement]:
        statements: list[Statement] = []
        for parsed in self.cells:
            is_text = parsed.cell in self.source.text_cells
            for node, standing in _flattened(parsed.nodes, "text cell" if is_text else "code"):
                statements.append(Statement(node, len(statements), parsed.cell, standing))
        return statements if self.draws else _without_idling(statements)

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.statements)


def _without_idling(statements: list[Statement]) -> list[Statement]:
    drawing = idling.drawing_names(node for each in statements for node in each.usage.imports)
    if drawing:
        drawing -= {name for each in statements for name in each.usage.binds - each.imported}
        idling.add_figures(drawing, (each.node for each in statements))
    for old in statements:
        bodies = old.usage.bodies
        if idlers := [each for each in bodies if idling.may_idle(bodies[each], drawing)]:
            for function in idlers:
                idling.leave_out_idling(function, bodies[function], drawing)
            statements[old.index] = Statement(old.node, old.index, old.cell, old.standing)
    return statements


def is_stub(node: ast.AST) -> bool:
    """True of a function that does nothing, and of a class whose methods all do nothing."""
    if isinstance(node, ast.ClassDef):
        return all(is_stub(each) or _does_nothing(each) for each in node.body)
    return isinstance(node, ast.FunctionDef) and all(map(_does_nothing, node.body))


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False


def _flattened(body: list[ast.stmt], standing: Standing) -> Iterator[tuple[ast.stmt, Standing]]:
    for node in body:
        if isinstance(node, ast.Import):
            # One absent library must not take the others on its line with it.
            for name in node.names:
                yield ast.copy_location(ast.Import([name]), node), standing
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                single = ast.ImportFrom(node.module, [name], node.level)
                yield ast.copy_location(single, node), standing
        elif isinstance(node, ast.If | ast.Try | ast.With) and _is_a_driver(node):
            for inner in node.body:
                if _functions(inner) or isinstance(inner, (ast.ClassDef, *IMPORTS)):
                    yield from _flattened([inner], standing)
                elif isinstance(inner, ast.Assign | ast.AnnAssign):
                    yield inner, "driver"
            yield from _flattened(getattr(node, "orelse", []), standing)
        else:
            yield node, standing


def _is_a_driver(node: ast.If | ast.Try | ast.With) -> bool:
    """True of a block that holds a script's main work, of which only parts are worth running."""
    if isinstance(node, ast.If):
        return _asks_if_main(node.test)
    has_fallback = isinstance(node, ast.Try) and any(map(_functions, node.handlers))
    return not has_fallback and any(isinstance(each, ast.FunctionDef) for each in node.body)


def _asks_if_main(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()]):
            return True
        case ast.Compare(_, [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _functions(statement: ast.AST) -> list[tuple[str, Function]]:
    functions: list[tuple[str, Function]] = []
    pending: list[ast.AST] = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name):
                functions.append((name, node))
            case ast.Assign(targets, ast.Lambda() as function):
                functions += [(t.id, function) for t in targets if isinstance(t, ast.Name)]
            case ast.AnnAssign(ast.Name(name), _, ast.Lambda() as function):
                functions.append((name, function))
            case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With():
                pending += reversed(list(ast.iter_child_nodes(node)))
    return functions
