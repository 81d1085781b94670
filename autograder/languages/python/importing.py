"""One loading of a hand-in: its scripts, and how they import one another."""

import builtins
import importlib.machinery
import sys
import types
from collections.abc import Callable, Sequence
from typing import Any

from autograder.languages.names import fold
from autograder.languages.python import drawing, old_numpy, traces
from autograder.languages.python.codebase import Codebase
from autograder.languages.python.finding import candidates
from autograder.languages.python.forbidden import Watch
from autograder.languages.python.loading import Script
from autograder.languages.python.parsing import Program, Statement
from autograder.languages.python.progress_bars import Silent
from autograder.languages.python.tracing import Tracer
from autograder.protocol.messages import Setup, Source
from autograder.protocol.problems import Problem

# A hand-in's own file of one of these names never takes the library's place.
LIBRARIES = {"numpy", "pandas", "matplotlib", "scipy", "sklearn", "math", "os", "sys", "time"}


class Workspace:
    """`make_stand_in` gives what takes a helper's place, from the helper's folded name."""

    def __init__(
        self, code: Codebase, setup: Setup, tracer: Tracer, make_stand_in: Callable[[str], object]
    ) -> None:
        self.code, self.setup, self.tracer = code, setup, tracer
        self.folder, self.scratch = tracer.folder, tracer.scratch
        self.watch = Watch(setup.forbid, (program.text for program in code.programs))
        self.scripts: dict[Program, Script] = {}
        self.skipped: dict[Statement, Problem] = {}
        self.global_values: dict[str, object] = {}
        self._libraries: set[str] = set()
        self._stand_ins = {name: make_stand_in(name) for name in setup.stand_ins}

    def script(self, program: Program) -> Script:
        if program not in self.scripts:
            self.scripts[program] = Script(program, self)
        return self.scripts[program]

    def may_have_left_a_trace(self) -> bool:
        """Whether what it has run so far can have changed the process itself."""
        run = (statement for script in self.scripts.values() for statement in script.done)
        return (
            self.setup.draws
            or not self._libraries <= traces.HARMLESS_LIBRARIES
            or any(traces.may_leave_a_trace(statement.usage) for statement in run)
        )

    def stand_in_for(self, name: str) -> object:
        return self._stand_ins[fold(name)]

    def is_stand_in(self, value: object) -> bool:
        return any(value is each for each in self._stand_ins.values())

    def set_globals(self, values: dict[str, object]) -> None:
        """Bind these names in every script, and in any that is loaded later."""
        self.global_values = values
        for script in self.scripts:
            self.scripts[script].names.update(values)

    def import_for(
        self,
        importer: Program,
        name: str,
        /,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        """`__import__`, as the student's code sees it."""
        fromlist = fromlist or ()
        if not self._may_be_sibling(importer, name, level):
            return self._library(name, fromlist)
        script = self.sibling(importer, name, level)
        if fromlist and "*" not in fromlist:
            members = {member: self._member(importer, script, name, member) for member in fromlist}
            if all(value is not None for value in members.values()):
                return types.SimpleNamespace(**members)
        if script is None:
            return self._library(name, fromlist)
        if fromlist:
            if "*" in fromlist:
                script.require(script.program.index.binders)
            return script.module
        # `import a.b` binds `a`, and every package is one place to look for siblings.
        return self._package(importer, name.partition(".")[0]) if "." in name else script.module

    def sibling(self, importer: Program, name: str, level: int = 0) -> Script | None:
        """The hand-in's own file that an import means, however it was renamed or moved."""
        if not self._may_be_sibling(importer, name, level):
            return None
        last = name.rpartition(".")[2]
        matches = self.code.by_module.get(fold(last), [])
        if not matches and fold(last) in self.setup.stand_ins:
            matches = [Program(Source(f"{last}.py", []))]
        if len(matches) < 2:
            return self.script(matches[0]) if matches else None

        def unlikeliness(program: Program) -> tuple[object, ...]:
            return (
                program is importer,
                _holds_only_stubs(program),
                not f"/{program.file}".endswith(f"/{name.replace('.', '/')}.py") and "." in name,
                _distance(program, importer),
                program.path.stem != last,
                program.source.notebook,
            )

        return self.script(min(matches, key=unlikeliness))

    def _library(self, name: str, fromlist: Sequence[str]) -> Any:
        top = name.partition(".")[0]
        self._libraries.add(top)
        if top == "tqdm":
            return Silent()
        if top in drawing.LIBRARIES and not self.setup.draws:
            return drawing.blank_module(name if fromlist else top)
        module = builtins.__import__(name, {}, {}, fromlist, 0)
        old_numpy.restore_names(top)
        return module

    def _may_be_sibling(self, importer: Program, name: str, level: int) -> bool:
        top = name.partition(".")[0]
        if level or top in LIBRARIES:
            return bool(level)
        if top in sys.stdlib_module_names:
            # Another week's copy.py hides nothing, and a folder called `code` may be a package.
            is_beside = str(importer.path.with_name(f"{top}.py")) in self.code.by_file
            return is_beside or top in self.code.folders
        if top in self.code.importable:
            return True
        is_known = top in drawing.LIBRARIES or top == "tqdm"
        return not (is_known or importlib.machinery.PathFinder.find_spec(top))

    def _member(self, importer: Program, script: Script | None, module: str, name: str) -> object:
        """What `from module import name` gives. A filled-in definition beats a stub here too."""
        if script is not None:
            binders = script.program.index.binders.get(name, [])
            untouched = binders and all(statement.is_stub for statement in binders)
            if not untouched and (value := getattr(script.module, name, None)) is not None:
                return value
        is_package = not module or module.rpartition(".")[2] in self.code.folders
        if is_package and (inner := self.sibling(importer, name, level=1)):
            return inner.module
        if fold(name) in self.setup.stand_ins:
            return self.stand_in_for(name)
        if (elsewhere := self._defined_elsewhere(importer, name)) is not None:
            return elsewhere
        return getattr(script.module, name, None) if script else None

    def _defined_elsewhere(self, importer: Program, name: str) -> object:
        """The nearest filled-in function of this name in another of the hand-in's files."""
        written = [
            (self.code.by_file[each.start.file], each.name)
            for each in candidates(self.code, (name,))
            if each.state == "written" and each.naming in ("documented", "file")
            if not each.indirect and each.start.file != importer.file
        ]
        if not written:
            return None
        program, its_name = min(written, key=lambda each: _distance(each[0], importer))
        return getattr(self.script(program).module, its_name, None)

    def _package(self, importer: Program, top: str) -> types.ModuleType:
        package = types.ModuleType("<package>")

        def attribute(name: str) -> object:
            initial = self.sibling(importer, top, level=1)
            if initial and name in initial.program.index.binders:
                return initial.attribute(name)
            script = self.sibling(importer, name, level=1)
            return script.module if script else package

        vars(package)["__getattr__"] = attribute
        return package


def _holds_only_stubs(program: Program) -> bool:
    definitions = [each for each in program.statements if each.usage.bodies]
    is_blank = not program.statements or bool(definitions)
    return is_blank and all(each.is_stub for each in definitions)


def _distance(program: Program, importer: Program) -> tuple[int, int]:
    """How many folders up from the importer, and then how many down, a file is."""
    here, there = importer.path.parts[:-1], program.path.parts[:-1]
    shared = max(count for count in range(len(here) + 1) if here[:count] == there[:count])
    return len(here) - shared, len(there) - shared


class SiblingFinder:
    """Lets `importlib.import_module` reach the siblings too."""

    def __init__(self) -> None:
        self.workspace: Workspace | None = None
        self.imported: list[str] = []

    def use(self, workspace: Workspace | None) -> None:
        self.workspace = workspace
        while self.imported:
            sys.modules.pop(self.imported.pop(), None)

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        if self.workspace is None:
            return None
        code = self.workspace.code
        named = [each for each in code.by_module.get(fold(name), ()) if each.path.stem == name]
        if not named:
            return None
        graded = code.by_file[self.workspace.setup.candidate.start.file]
        nearest = min(named, key=lambda program: _distance(program, graded))
        return importlib.machinery.ModuleSpec(name, self, loader_state=nearest)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> types.ModuleType:
        assert self.workspace
        self.imported.append(spec.name)
        return self.workspace.script(spec.loader_state).module

    def exec_module(self, module: types.ModuleType) -> None:
        """A script runs its statements only when a name is asked for."""
