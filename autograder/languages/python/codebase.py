"""All of a hand-in's Python files, and the facts that hold for them as a whole."""

from collections import defaultdict
from functools import cached_property

from autograder.languages.python import conventions, wide_integers
from autograder.languages.python.marks import keeps_ours
from autograder.languages.python.parsing import Program


class Codebase:
    def __init__(self, programs: list[Program]) -> None:
        self.programs = programs
        self.by_file = {program.file: program for program in programs}
        self._ours: dict[tuple[str, ...], set[Program]] = {}

    @cached_property
    def by_module(self) -> dict[str, list[Program]]:
        """The files that an import may mean, by the folded name of the module."""
        modules = defaultdict(list)
        for program in self.programs:
            for name in program.module_names:
                modules[name].append(program)
        return modules

    @cached_property
    def folders(self) -> set[str]:
        return {part for program in self.programs for part in program.file.split("/")[:-1]}

    @cached_property
    def importable(self) -> set[str]:
        """The names that Python itself could take for the hand-in's own modules or packages."""
        files = (program.file.rpartition("/")[2] for program in self.programs)
        return self.folders | {file.rpartition(".")[0] for file in files}

    @cached_property
    def drawing(self) -> "Codebase":
        """The same files with their plotting left in."""
        return Codebase([Program(program.source, draws=True) for program in self.programs])

    @cached_property
    def makes_matrix(self) -> bool:
        return any(map(conventions.makes_matrix, self.programs))

    @cached_property
    def has_narrow_integers(self) -> bool:
        return wide_integers.are_narrow(program.text for program in self.programs)

    def ours(self, marks: tuple[str, ...]) -> set[Program]:
        """The files that keep some of our stubs or of our notebook."""
        if marks not in self._ours:
            known = frozenset(marks)
            self._ours[marks] = {each for each in self.programs if keeps_ours(each.text, known)}
        return self._ours[marks]

    @cached_property
    def calls(self) -> conventions.Calls:
        return conventions.Calls(self.programs)
