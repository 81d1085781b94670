"""One file for Octave to load: a graded function, and all of the hand-in that it reaches.

So a driver is never run, a file's name does not matter, and a local function of a script can be
called like any other.
"""

from dataclasses import dataclass, field

from autograder.languages.names import fold, folded_stem
from autograder.languages.octave import shims
from autograder.languages.octave.definitions import Definition, File
from autograder.languages.octave.octave import BUNDLE
from autograder.languages.octave.respelling import respelt
from autograder.languages.octave.templates import is_template
from autograder.protocol.messages import Setup
from autograder.protocol.problems import Location, Problem

# What a helper with a syntax error raises once it is called. The helper's name is the message.
BROKEN_HELPER = "autograder:broken"


@dataclass
class Findings:
    """What loading and calling have shown about a hand-in. It holds for all later bundles."""

    syntax_errors: dict[Definition, Problem] = field(default_factory=dict)
    # Names that neither Octave nor the caller's own folder knows, to look for everywhere.
    sought_afar: set[str] = field(default_factory=set)

    def problem_of(self, function: Definition) -> Problem | None:
        return function.problem or self.syntax_errors.get(function)


class Bundle:
    def __init__(
        self, files: list[File], graded: Definition, setup: Setup, findings: Findings
    ) -> None:
        self.files, self.graded = files, graded
        self.setup, self.findings = setup, findings
        self.files_by_stem: dict[str, list[File]] = {}
        for file in files:
            self.files_by_stem.setdefault(file.path.stem, []).append(file)
        # The name of each function in the bundle. Two files may each have their own `predict`.
        self.names: dict[Definition, str] = {}
        self.stand_ins: set[str] = set()
        # Names that lead to nothing in the hand-in: MATLAB's own functions, and variables.
        self.others: set[str] = set()
        # For each line of the bundle, the function and the line of its file that it came from.
        self.origins: list[tuple[Definition, int] | None] = []
        self.pieces: list[str] = []
        name = self._name_for(graded, graded.name)
        self._add(f"function graded = {BUNDLE}(), graded = @{name}; end")
        self._add_functions()
        self._add_shims()

    @property
    def text(self) -> str:
        return "\n".join(self.pieces) + "\n"

    @property
    def may_hide_an_undefined_name(self) -> bool:
        """True if the student's code catches errors, or asks whether a function exists."""
        words = ("try", "exist", "which", "eval", "ErrorHandler")
        tokens = (token for function in self.names for token in function.tokens)
        return any(token.text.strip("'\"") in words for token in tokens)

    def origin_of(self, line: int) -> tuple[Definition, Location] | None:
        origin = self.origins[line - 1] if 0 < line <= len(self.origins) else None
        return origin and (origin[0], Location(origin[0].file.name, origin[1]))

    def problem_of(self, name: str) -> Problem | None:
        """The syntax error of the function that has this name here."""
        functions = (function for function, own in self.names.items() if own == name)
        return next(map(self.findings.problem_of, functions), None)

    def _add(self, code: str, function: Definition | None = None) -> None:
        self.pieces.append(code)
        if function is None:
            self.origins.append(None)
            return
        first, last = function.start.line, function.tokens[-1].line
        self.origins += [(function, min(first + i, last)) for i in range(code.count("\n") + 1)]

    def _name_for(self, function: Definition, called_as: str) -> str:
        """The name that its first caller uses. Its own may be a variable of that caller."""
        if function not in self.names:
            is_taken = called_as in self.names.values() or not called_as
            self.names[function] = called_as + (f"v{len(self.names)}__" if is_taken else "")
        return self.names[function]

    def _add_functions(self) -> None:
        waiting = [self.graded]
        while waiting:
            function = waiting.pop()
            if self.findings.problem_of(function):
                name = self.names[function]
                self._add(shims.raising(name, BROKEN_HELPER, name))
                continue
            called = self._called_by(function)
            waiting += dict.fromkeys(each for each in called.values() if each not in self.names)
            renamed = {name: self._name_for(each, name) for name, each in called.items()}
            outside = tuple(name for name in self.setup.globals if name not in function.variables)
            self._add(respelt(function, self.names[function], renamed, outside), function)

    def _called_by(self, caller: Definition) -> dict[str, Definition]:
        called = {}
        for name in sorted(caller.mentions):
            if name == caller.name:
                called[name] = caller
            elif fold(name) in self.setup.stand_ins:
                self.stand_ins.add(name)
            elif function := self._look_up(name, caller):
                # A nested function comes with the text of the one around it.
                if not _is_inside(function, caller):
                    called[name] = function
            else:
                self.others.add(name)
        return called

    def _add_shims(self) -> None:
        taken = set(self.names.values())
        for name in sorted(self.stand_ins - taken):
            self._add(shims.stand_in(name))
        for name in sorted(self.others - taken):
            is_newer = name in shims.REDUCTIONS and self._is_used_as_in_newer_matlab(name)
            if shim := shims.shim_for(name, self.setup.forbid, is_newer=is_newer):
                self._add(shim)
        if "display" not in taken:
            self._add(shims.DISPLAY)

    def _is_used_as_in_newer_matlab(self, name: str) -> bool:
        """As in `sum(A, "all")` and `[sigma, mu] = std(A)`."""
        if not shims.NEWER_OPTIONS.isdisjoint(self.others):
            return True
        texts = (function.file.text for function in self.names)
        return name in ("std", "var") and any(map(shims.SPREAD_AND_MEAN.search, texts))

    def _look_up(self, name: str, caller: Definition) -> Definition | None:
        """The function that `name` means, as MATLAB would find it, or else the nearest one."""
        own = caller.file
        if name in own.functions:
            return own.functions[name]
        for file in self.files_by_stem.get(name, ()):
            is_beside = file.path.parent in (own.path.parent, own.path.parent / "private")
            if is_beside and not file.is_script:
                return file.definitions[0]
        if name not in self.findings.sought_afar:
            return None
        return min(namesakes(self.files, name), key=lambda f: _distance(f, own), default=None)


def namesakes(files: list[File], name: str) -> list[Definition]:
    """Each function of a hand-in that has this name, in any spelling, or is in a file of it."""
    folded, found = fold(name), []
    for file in files:
        is_its_file = folded_stem(file.name) == folded
        if is_its_file or folded in map(fold, file.declared_names):
            found += [
                function
                for function in reversed(file.definitions)
                if fold(function.name) == folded or (is_its_file and function.is_primary)
            ]
    return found


def _is_inside(function: Definition, outer: Definition) -> bool:
    place = function.header[0].start
    return function.file is outer.file and outer.header[0].start < place < outer.tokens[-1].start


def _distance(function: Definition, caller: File) -> tuple[bool, int, int]:
    folders = function.file.path.parents
    shared = set(folders).intersection(caller.path.parents)
    return is_template(function), -len(shared), len(folders)
