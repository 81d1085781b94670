"""One loading of a hand-in: its scripts, and how they import one another."""

import ast
import builtins
import importlib.machinery
import sys
import traceback
import types
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from autograder.languages.python.errors import kind_of
from autograder.languages.python.finding import ranked
from autograder.languages.python.loading import Script
from autograder.languages.python.parsing import Program, Statement, fold
from autograder.languages.python.progress_bars import Silent
from autograder.languages.stand_in import StandIn
from autograder.protocol.messages import MAX_MESSAGE, Location, Problem, Setup, Source, sendable

# A hand-in's own file of one of these names never takes the library's place.
LIBRARIES = {"numpy", "pandas", "matplotlib", "scipy", "sklearn", "math", "os", "sys", "time"}


class Workspace:
    def __init__(self, programs: list[Program], setup: Setup, folder: Path, scratch: Path) -> None:
        self.programs, self.setup, self.folder, self.scratch = programs, setup, folder, scratch
        self.stand_in = StandIn()
        self.scripts: dict[Program, Script] = {}
        self.labels: dict[str, tuple[str, int | None]] = {}
        self.skipped: dict[Statement, Problem] = {}

    def script(self, program: Program) -> Script:
        if program not in self.scripts:
            self.scripts[program] = Script(program, self)
        return self.scripts[program]

    def label(self, program: Program, cell: int | None) -> str:
        """The file name to compile under, by which the student's frames are known later."""
        label = f"<{program.source.file} {cell or ''}>"
        self.labels[label] = program.source.file, cell
        return label

    def locate(self, frames: Iterable[tuple[types.FrameType, int]]) -> list[Location]:
        """Those of these frames that are in the student's own code."""
        places = ((self.labels.get(frame.f_code.co_filename), line) for frame, line in frames)
        return [Location(place[0], line or 0, place[1]) for place, line in places if place]

    def busy_loop(self, frame: types.FrameType) -> Location | None:
        """The outermost loop that the code is in, a `while` before a `for`, else its line."""
        places = self.locate(traceback.walk_stack(frame))[::-1]
        loops = [
            (isinstance(node, ast.For), Location(at.file, node.lineno, at.cell))
            for at in places[:20]
            for program in self.scripts
            for statement in program.statements
            if (program.source.file, statement.cell) == (at.file, at.cell)
            for node in ast.walk(statement.node)
            if isinstance(node, ast.While | ast.For)
            and node.lineno <= at.line <= (node.end_lineno or 0)
        ]
        return min(loops, key=lambda loop: loop[0])[1] if loops else next(reversed(places), None)

    def problem(self, error: BaseException) -> Problem:
        kind = next(c.__name__ for c in type(error).__mro__ if not c.__name__.startswith("_"))
        try:
            text = error.msg if isinstance(error, SyntaxError) else str(error)
        except Exception:
            text = ""
        location = next(reversed(self.locate(traceback.walk_tb(error.__traceback__))), None)
        if isinstance(error, SyntaxError) and (place := self.labels.get(error.filename or "")):
            location = Location(place[0], error.lineno or 0, place[1])
        words = sendable(f"{kind}: {text}" if text else kind, MAX_MESSAGE)
        return Problem(words, location, *kind_of(error, in_library=True))

    def skip(self, error: BaseException, program: Program, statement: Statement) -> None:
        self.skipped.setdefault(statement, self.problem(error))

    def import_for(
        self,
        importer: Program,
        name: str,
        global_names: Any = None,
        local_names: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        """`__import__`, as the student's code sees it."""
        if name.partition(".")[0] == "tqdm":
            return Silent()
        if not self._may_be_sibling(name, level):
            return builtins.__import__(name, {}, {}, fromlist or (), 0)
        script = self.sibling(importer, name, level)
        if fromlist and "*" not in fromlist:
            members = {member: self._member(importer, script, name, member) for member in fromlist}
            if all(value is not None for value in members.values()):
                return types.SimpleNamespace(**members)
        if script is None:
            return builtins.__import__(name, {}, {}, fromlist or (), 0)
        if fromlist:
            script.require({n for s in script.program.statements for n in s.usage.binds})
            return script.module
        # `import a.b` binds `a`, and every package is one place to look for siblings.
        return self._package(importer) if "." in name else script.module

    def sibling(self, importer: Program, name: str, level: int = 0) -> Script | None:
        """The hand-in's own file that an import means, however it was renamed or moved."""
        if not self._may_be_sibling(name, level):
            return None
        last = name.rpartition(".")[2]
        matches = [
            program
            for program in self.programs
            if program.stem == fold(last)
            or (program.path.name == "__init__.py" and program.path.parent.name == last)
        ]
        if not matches and fold(last) in self.setup.stand_ins:
            matches = [Program(Source(f"{last}.py", []))]

        def rank(program: Program) -> tuple[object, ...]:
            return (
                program is importer,
                not any(s.functions and not s.is_stub for s in program.statements),
                not f"/{program.path}".endswith(f"/{name.replace('.', '/')}.py"),
                program.path.parent != importer.path.parent,
                program.source.notebook,
            )

        return self.script(min(matches, key=rank)) if matches else None

    def _may_be_sibling(self, name: str, level: int) -> bool:
        top = name.partition(".")[0]
        if level or top in LIBRARIES:
            return bool(level)
        own = any(
            program.path.stem == top or top in program.path.parts[:-1] for program in self.programs
        )
        return own or not (
            top in sys.stdlib_module_names or importlib.machinery.PathFinder.find_spec(top)
        )

    def _member(self, importer: Program, script: Script | None, module: str, name: str) -> object:
        """What `from module import name` gives. A filled-in definition beats a stub here too."""
        if script is not None:
            binders = [s for s in script.program.statements if name in s.usage.binds]
            untouched = binders and all(statement.is_stub for statement in binders)
            if not untouched and (value := getattr(script.module, name, None)) is not None:
                return value
        is_package = not module or any(
            module.rpartition(".")[2] in program.path.parts[:-1] for program in self.programs
        )
        if is_package and (inner := self.sibling(importer, name, level=1)):
            return inner.module
        if fold(name) in self.setup.stand_ins:
            return self.stand_in
        for candidate in ranked(self.programs, (name,)):
            program = next(p for p in self.programs if p.source.file == candidate.start.file)
            if candidate.state == "written" and not candidate.indirect and program is not importer:
                return getattr(self.script(program).module, candidate.name, None)
        return getattr(script.module, name, None) if script else None

    def _package(self, importer: Program) -> types.ModuleType:
        package = types.ModuleType("package")

        def attribute(name: str) -> types.ModuleType:
            script = self.sibling(importer, name, level=1)
            return script.module if script else package

        vars(package)["__getattr__"] = attribute
        return package


class SiblingFinder:
    """Lets `importlib.import_module` reach the siblings too."""

    def __init__(self) -> None:
        self.workspace: Workspace | None = None
        self.imported: list[str] = []

    def use(self, workspace: Workspace) -> None:
        self.workspace = workspace
        while self.imported:
            sys.modules.pop(self.imported.pop(), None)

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        for program in self.workspace.programs if self.workspace else ():
            if program.path.name == f"{name}.py":
                return importlib.machinery.ModuleSpec(name, self, loader_state=program)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> types.ModuleType:
        assert self.workspace
        self.imported.append(spec.name)
        return self.workspace.script(spec.loader_state).module

    def exec_module(self, module: types.ModuleType) -> None:
        """A script runs its statements only when a name is asked for."""
