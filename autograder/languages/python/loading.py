"""Loading a function by running only the top-level statements that it needs."""

import __future__

import ast
import builtins
import contextlib
import copy
import functools
import shutil
import sys
import types
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.languages.python import old_numpy
from autograder.languages.python.parsing import Program, Statement, fold

if TYPE_CHECKING:
    from autograder.languages.python.importing import Workspace

MAX_COPIED_BYTES = 2 << 20
IMPORTS = (ast.Import, ast.ImportFrom)

# Jupyter gives a notebook `display` with no import.
EXTRA_BUILTINS = {"display": lambda *values, **_: print(*values), **old_numpy.HELPERS}


class Script:
    """A source as a module whose names come into being when they are asked for."""

    def __init__(self, program: Program, workspace: "Workspace") -> None:
        self.program, self.workspace = program, workspace
        # dataclasses and pickle look a module up by its name, and this one can hide no library.
        name = f"<{program.path.stem}>"
        self.module = sys.modules[name] = types.ModuleType(name)
        self.names = vars(self.module)
        self.path = workspace.folder / program.path
        importer = functools.partial(workspace.import_for, program)
        self.names.update(
            __builtins__={**vars(builtins), "__import__": importer, **EXTRA_BUILTINS},
            __file__=str(self.path),
            __getattr__=self.attribute,
        )
        self.sought: set[str] = set()
        self.done: set[Statement] = set()
        self.answer: tuple[str, Statement] | None = None

    def function(self, name: str, index: int) -> object:
        """What `name` is bound to, when its definition at `index` is the one that counts."""
        statement = self.program.statements[index]
        bound = statement.node.name if isinstance(statement.node, ast.ClassDef) else name
        self.answer = bound, statement
        self.require([bound])
        found = self.names.get(bound)
        if isinstance(statement.node, ast.ClassDef) and isinstance(found, type):
            found = self._method(found, name)
        if callable(function := found) and (order := self.workspace.setup.order):
            return lambda *arguments: function(*(arguments[place] for place in order))
        return found

    def _method(self, owner: type[Any], name: str) -> object:
        for other in list(vars(owner)):
            if other != name and fold(other) in self.workspace.setup.stand_ins:
                setattr(owner, other, self.workspace.stand_in)
        # A constructor that wants data is passed by: the method is given its own.
        for build in (owner, lambda: object.__new__(owner)):
            with contextlib.suppress(BaseException):
                return getattr(build(), name)
        return None

    def attribute(self, name: str) -> Any:
        if not name.startswith("__"):
            self.require([name])
        if name not in self.names:
            raise AttributeError(f"{self.program.source.file} defines no {name}")
        return self.names[name]

    def require(self, names: Iterable[str]) -> None:
        wanted = set(names) - self.sought
        statements = self.program.statements
        chosen: set[Statement] = set()
        sought: set[str] = set()
        while wanted:
            name = wanted.pop()
            sought.add(name)
            self.sought.add(name)
            if self._stands_in(name):
                self.names[name] = self.workspace.stand_in
                continue
            for statement in self._providers(name):
                chosen.add(statement)
                wanted |= statement.usage.reads - self.sought
        if sought and self.workspace.setup.whole_file:
            chosen |= {s for s in statements if not self._is_passed_over(s)}
        for statement in statements if sought else ():
            if "*" in statement.usage.binds:
                self._import_star(statement, sought)
            elif statement in chosen and statement not in self.done:
                self._run(statement)

    def variables(self) -> list[str]:
        """The data that the answer reads from outside itself."""
        assert self.answer
        bound = {
            name
            for statement in self.program.statements
            if not isinstance(statement.node, (*IMPORTS, ast.FunctionDef, ast.ClassDef))
            for name in statement.usage.binds
        }
        return sorted(
            name[:100]
            for name in bound & self.answer[1].usage.reads
            if not callable(value := self.names.get(name))
            and not isinstance(value, types.ModuleType)
        )[:100]

    def _providers(self, name: str) -> list[Statement]:
        statements = self.program.statements
        binders = [s for s in statements if name in s.usage.binds]
        if any(s.defines(name) for s in binders):
            # A driver's `f = f(data)` would replace the function with its result.
            providers = [s for s in binders if name not in s.usage.calls]
        elif all(isinstance(s.node, IMPORTS) for s in binders) and binders:
            providers = binders
        else:
            setters = {n for s in statements if name in s.usage.sets_later for n in s.usage.binds}
            # A driver that calls the answer itself prepares nothing for it.
            setters -= {self.answer[0]} if self.answer else set()
            providers = [
                s
                for s in statements
                if name in s.usage.binds or name in s.usage.changes or s.usage.calls & setters
            ]
        return [s for s in providers if not self._is_passed_over(s)]

    def _is_passed_over(self, statement: Statement) -> bool:
        """True of a definition that must not replace the answer or a filled-in namesake."""
        binds = statement.usage.binds
        if self.answer and self.answer[0] in binds:
            is_definition = isinstance(statement.node, (*IMPORTS, ast.ClassDef))
            rivals = is_definition or statement.defines(self.answer[0])
            return rivals and statement is not self.answer[1]
        return statement.is_stub and any(
            other.usage.binds & binds and not other.is_stub
            for other in self.program.statements
            if other.functions or isinstance(other.node, ast.ImportFrom)
        )

    def _stands_in(self, name: str) -> bool:
        if fold(name) not in self.workspace.setup.stand_ins:
            return False
        if self.answer and name == self.answer[0]:
            return False
        binders = [s for s in self.program.statements if name in s.usage.binds]
        if any(s.defines(name) for s in binders):
            return True
        # `from f import f` gets the stand-in from the sibling, and `import f` is a module.
        return not binders

    def _import_star(self, statement: Statement, names: set[str]) -> None:
        node = statement.node
        if isinstance(node, ast.ImportFrom) and (
            sibling := self.workspace.sibling(self.program, node.module or "", node.level)
        ):
            sibling.require(names)
            self._keeping_functions(
                lambda: self.names.update(
                    {n: sibling.names[n] for n in names & sibling.names.keys()}
                )
            )
            return
        if statement not in self.done:
            self._run(statement)
        if isinstance(node, ast.ImportFrom) and node.module in ("numpy", "pylab"):
            for name in names & old_numpy.REMOVED.keys() - vars(builtins).keys():
                if name not in self.names:
                    self.names[name] = old_numpy.restored(name)

    def _run(self, statement: Statement) -> None:
        self.done.add(statement)
        self._fetch_files(statement.usage.strings)
        node = statement.node
        for attempt in (node, _bare(node)):
            try:
                if attempt:
                    code = self._compile(attempt, statement.cell)
                    self._keeping_functions(functools.partial(exec, code, self.names))
                return
            except BaseException as error:
                self.workspace.skip(error, self.program, statement)

    def _keeping_functions(self, action: Callable[[], object]) -> None:
        """The last callable binding wins, and nothing replaces a stand-in."""
        # A driver's `sum = 0` must not take the built-in from a function that calls it.
        called = self.program.called_by_functions
        visible = {name: vars(builtins).get(name) for name in called} | self.names
        before = {name: value for name, value in visible.items() if callable(value)}
        try:
            action()
        finally:
            for name, value in before.items():
                needed = name in called or isinstance(value, types.FunctionType)
                now = self.names.get(name, vars(builtins).get(name))
                if value is self.workspace.stand_in or (needed and not callable(now)):
                    self.names[name] = value

    def _compile(self, node: ast.stmt, cell: int | None) -> types.CodeType:
        label = self.workspace.label(self.program, cell)
        return _compiled(
            node, label, self.workspace.setup.old_numpy or self.workspace.setup.old_library
        )

    def _fetch_files(self, strings: set[str]) -> None:
        """Copy the hand-in's files that the code names into scratch, its working folder."""
        for text in strings:
            if len(text) < 200 and "." in text and ".." not in text and "\n" not in text:
                with contextlib.suppress(OSError, ValueError):
                    original, duplicate = self.path.parent / text, self.workspace.scratch / text
                    if original.stat().st_size < MAX_COPIED_BYTES and not duplicate.exists():
                        duplicate.parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(original, Path(duplicate))


@functools.cache
def _compiled(node: ast.stmt, label: str, for_old_numpy: bool) -> types.CodeType:
    """Kept, since a function is loaded afresh for each convention and for the hidden calls."""
    module = ast.Module([old_numpy.as_before(node) if for_old_numpy else node], [])
    flags = __future__.annotations.compiler_flag
    code: types.CodeType = compile(module, label, "exec", flags, True)
    return code


def _bare(node: ast.stmt) -> ast.stmt | None:
    """A definition without its decorators and defaults, which may need what is absent here."""
    if not isinstance(node, ast.FunctionDef) or not (node.decorator_list or node.args.defaults):
        return None
    bare = copy.deepcopy(node)
    bare.decorator_list = []
    bare.args.defaults = [
        default if isinstance(default, ast.Constant) else ast.Constant(None)
        for default in bare.args.defaults
    ]
    return ast.fix_missing_locations(bare)
