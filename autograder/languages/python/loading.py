"""Loading a function by running only the top-level statements that it needs."""

import __future__

import ast
import builtins
import contextlib
import copy
import functools
import os
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol

from autograder.languages.copying import copy_named_file
from autograder.languages.names import fold
from autograder.languages.python import drawing, forbidden, old_numpy, printing, wide_integers
from autograder.languages.python.needs import Needs
from autograder.languages.python.parsing import Program, Statement
from autograder.languages.python.tracing import Tracer
from autograder.protocol.messages import Setup
from autograder.protocol.problems import Problem

# Jupyter gives a notebook these with no import.
JUPYTER_BUILTINS = {"display": lambda *values, **_: print(*values), "get_ipython": drawing.Blank}


class Surroundings(Protocol):
    """What a script needs from the rest of its hand-in."""

    setup: Setup
    tracer: Tracer
    watch: forbidden.Watch
    # Where the hand-in's files are, and the working folder.
    folder: str
    scratch: str
    # Why each statement that was needed could not run.
    skipped: dict[Statement, Problem]
    global_values: dict[str, object]

    def stand_in_for(self, name: str) -> object: ...

    def is_stand_in(self, value: object) -> bool: ...

    def import_for(self, importer: Program, name: str, /, *arguments: Any) -> Any: ...

    def sibling(self, importer: Program, name: str, level: int = 0) -> "Script | None": ...


class Script:
    """A source as a module whose names come into being when they are asked for."""

    def __init__(self, program: Program, around: Surroundings) -> None:
        self.program, self.around, self.needs = program, around, Needs(program)
        # dataclasses and pickle look a module up by its name, and this one can hide no library.
        name = f"<{program.stem}>"
        self.module = sys.modules[name] = types.ModuleType(name)
        self.names = vars(self.module)
        self.path = os.path.join(around.folder, program.file)  # noqa: PTH118
        self.names.update(
            around.global_values,
            __builtins__={
                **vars(builtins),
                **JUPYTER_BUILTINS,
                "__or_none__": _or_none,
                **old_numpy.HELPERS,
                **wide_integers.HELPERS,
                **around.watch.helpers,
                "__import__": functools.partial(around.import_for, program),
            },
            __file__=self.path,
            __getattr__=self.attribute,
        )
        self.sought = set(around.setup.globals)
        self.done: set[Statement] = set()
        # Whether `Setup.as_defined` makes any difference to what has been asked for.
        self.redefined_later = False

    def function(self, name: str, index: int) -> object:
        """What `name` is bound to, when its definition at `index` is the one that counts."""
        statement = self.program.statements[index]
        bound = statement.node.name if isinstance(statement.node, ast.ClassDef) else name
        self.needs.answers[bound] = statement
        if bound in self.sought and len(self.program.index.binders[bound]) > 1:
            # Another answer needed it first, and may have got a namesake.
            self.sought.remove(bound)
            self.done.discard(statement)
        self.require([bound])
        found = self.names.get(bound)
        return self._method(found, name) if bound != name and isinstance(found, type) else found

    def attribute(self, name: str) -> Any:
        if not name.startswith("__"):
            self.require([name])
        if name not in self.names:
            message = f"module {self.program.path.stem!r} has no attribute {name!r}"
            raise AttributeError(message, name=name)
        return self.names[name]

    def require(self, names: Iterable[str]) -> None:
        """Give these names their values, as far as the file does."""
        wanted = set(names) - self.sought
        if not wanted:
            return
        everything = self.needs.whole_file() if self.around.setup.whole_file else []
        wanted.update(name for each in everything for name in each.usage.reads)
        chosen, sought = self._choose(wanted - self.sought)
        stars = self.program.index.binders.get("*", [])
        for statement in sorted(chosen.union(stars, everything), key=lambda each: each.index):
            if isinstance(statement.node, ast.ImportFrom) and "*" in statement.usage.binds:
                self._import_star(statement, statement.node, sought)
            elif statement not in self.done:
                self._run(statement)

    def variables(self) -> set[str]:
        """The data that its loaded functions read from outside themselves."""
        read = {name for each in self.done if each.usage.bodies for name in each.usage.reads}
        return {
            name
            for name in self.needs.variables(read)
            if not callable(value := self.names.get(name))
            and not isinstance(value, types.ModuleType)
            and type(value).__module__ != "logging"
        }

    def _choose(self, wanted: set[str]) -> tuple[set[Statement], set[str]]:
        """The statements that these names need, and all the names that they reach."""
        chosen: set[Statement] = set()
        sought = set(wanted)
        self.sought |= wanted
        while wanted:
            name = wanted.pop()
            if self._stands_in(name):
                self.names[name] = self.around.stand_in_for(name)
                continue
            for statement in self._providers(name):
                if statement not in chosen:
                    chosen.add(statement)
                    new = statement.usage.reads - self.sought
                    for names in (wanted, sought, self.sought):
                        names |= new
        return chosen, sought

    def _providers(self, name: str) -> list[Statement]:
        providers = self.needs.providers(name)
        earlier = self.needs.as_defined(name, providers)
        self.redefined_later |= len(earlier) < len(providers)
        return earlier if self.around.setup.as_defined else providers

    def _stands_in(self, name: str) -> bool:
        if fold(name) not in self.around.setup.stand_ins or name in self.needs.answers:
            return False
        # `from f import f` gets the stand-in from the sibling, and `import f` is a module.
        binders = self.program.index.binders.get(name, [])
        return not binders or any(
            each.defines(name) or isinstance(each.node, ast.ClassDef) for each in binders
        )

    def _method(self, owner: type[Any], name: str) -> object:
        for other in list(vars(owner)):
            if other != name and fold(other) in self.around.setup.stand_ins:
                setattr(owner, other, staticmethod(self.around.stand_in_for(other)))  # type: ignore[arg-type]
        # A constructor that wants data is passed by: the method is given its own.
        for build in (owner, lambda: object.__new__(owner)):
            with contextlib.suppress(BaseException):
                return _bound_afresh(build, name)
        return None

    def _import_star(self, statement: Statement, node: ast.ImportFrom, names: set[str]) -> None:
        """Only the names in use are fetched, which spares the many that NumPy loads on demand."""
        source, names = node.module or "", names - self.needs.answers.keys()
        try:
            if sibling := self.around.sibling(self.program, source, node.level):
                sibling.require(names)
                values = {name: sibling.names[name] for name in names & sibling.names.keys()}
            else:
                module = self.around.import_for(self.program, source, {}, {}, ("__doc__",), 0)
                values = _exported(module, names)
                for name in self._without_value(names - values.keys()):
                    if old_numpy.once_had(source, name):
                        values[name] = old_numpy.restored(source, name)
        except BaseException as error:
            self._skip(statement, error)
            return
        if self.needs.follows_the_answer(statement):
            replaced = {n for n in values if self.names.get(n, values[n]) is not values[n]}
            self.redefined_later |= bool(replaced)
            if self.around.setup.as_defined:
                values = {name: values[name] for name in values.keys() - replaced}
        with self._keeping_functions(values):
            self.names.update(values)

    def _without_value(self, names: set[str]) -> list[str]:
        binders = self.program.index.binders
        return [name for name in names if self._visible(name) is None and not binders.get(name)]

    def _run(self, statement: Statement) -> None:
        self.done.add(statement)
        for text in statement.usage.strings:
            if "." in text:
                copy_named_file(text, Path(self.path).parent, Path(self.around.scratch))
        # A function that it calls may bind names too.
        at_risk = statement.usage.binds
        if statement.usage.calls:
            at_risk = at_risk | self.program.index.functions_set_later
        with self._keeping_functions(at_risk):
            if not self._execute(statement, bare=False) and _has_trimmings(statement.node):
                self._execute(statement, bare=True)

    def _execute(self, statement: Statement, *, bare: bool) -> bool:
        try:
            exec(self._compiled(statement, bare), self.names)
        except BaseException as error:
            self._skip(statement, error)
            return False
        return True

    def _skip(self, statement: Statement, error: BaseException) -> None:
        if statement not in self.around.skipped:
            top = self.around.tracer.place_of(self.program, statement)
            self.around.skipped[statement] = self.around.tracer.problem(error, top)

    @contextlib.contextmanager
    def _keeping_functions(self, names: Iterable[str]) -> Iterator[None]:
        """The last callable binding of each name wins, and nothing replaces a stand-in."""
        # A driver's `sum = 0` must not take the built-in from a function that calls it.
        called = self.program.index.called_by_functions
        before = {name: self._visible(name) for name in names}
        yield
        for name, value in before.items():
            needed = callable(value) and (name in called or isinstance(value, types.FunctionType))
            if self.around.is_stand_in(value) or (needed and not callable(self._visible(name))):
                self.names[name] = value

    def _visible(self, name: str) -> object:
        return self.names.get(name, vars(builtins).get(name))

    def _compiled(self, statement: Statement, bare: bool) -> types.CodeType:
        setup = self.around.setup
        rewritings: list[Callable[[ast.stmt], ast.stmt]] = [_bare] if bare else []
        if setup.old_library:
            rewritings.append(old_numpy.as_before)
        if setup.guards_printing:
            rewritings.append(printing.guarded)
        if self.around.watch.is_needed:
            rewritings.append(forbidden.with_calls_noted(setup.forbid))
        if setup.wide_integers:
            rewritings.append(wide_integers.widened)
        label = self.around.tracer.label(self.program, statement.cell)
        if (code := statement.compiled.get(key := tuple(rewritings))) is None:
            node = copy.deepcopy(statement.node) if rewritings else statement.node
            for rewrite in rewritings:
                node = ast.fix_missing_locations(rewrite(node))
            flags = __future__.annotations.compiler_flag
            code = compile(ast.Module([node], []), label, "exec", flags, dont_inherit=True)
            statement.compiled[key] = code
        return code


def _bound_afresh(build: Callable[[], object], name: str) -> object:
    """An object that keeps a list, such as a history, is made anew for each call."""
    instance = build()
    method = getattr(instance, name)
    if not any(isinstance(each, list) for each in getattr(instance, "__dict__", {}).values()):
        return method
    return lambda *arguments, **named: getattr(build(), name)(*arguments, **named)


def _exported(module: Any, names: set[str]) -> dict[str, object]:
    """Those of `names` that `from module import *` gives."""
    if isinstance(module, drawing.Blank):
        return dict.fromkeys(names & drawing.FUNCTIONS, module)
    public = getattr(module, "__all__", None) or [n for n in vars(module) if n[0] != "_"]
    return {name: getattr(module, name) for name in names.intersection(public)}


def _has_trimmings(node: ast.stmt) -> bool:
    if not isinstance(node, ast.FunctionDef):
        return False
    return any([*node.decorator_list, *node.args.defaults, *node.args.kw_defaults])


def _bare(node: ast.stmt) -> ast.stmt:
    """A definition with no decorators, and with None for each default that needs what is absent."""
    assert isinstance(node, ast.FunctionDef)
    node.decorator_list = []
    node.args.defaults = list(map(_guarded, node.args.defaults))
    node.args.kw_defaults = [each and _guarded(each) for each in node.args.kw_defaults]
    return node


def _guarded(default: ast.expr) -> ast.expr:
    no_parameters = ast.arguments([], [], None, [], [], None, [])
    return ast.Call(ast.Name("__or_none__", ast.Load()), [ast.Lambda(no_parameters, default)], [])


def _or_none(evaluate: Callable[[], object]) -> object:
    with contextlib.suppress(Exception):
        return evaluate()
    return None
