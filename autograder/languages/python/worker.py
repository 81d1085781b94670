"""What a child does for a hand-in in Python: find, load and call its functions."""

import contextlib
import io
import site
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np
from msgspec import structs

from autograder.languages.python import old_numpy
from autograder.languages.python.finding import find
from autograder.languages.python.importing import SiblingFinder, Workspace
from autograder.languages.python.parsing import Program
from autograder.protocol import messages
from autograder.protocol.messages import Loaded, Location, Numbers, Problem, Returned, Setup, Start
from autograder.protocol.values import TooLarge, pack_result, unpack_argument

# Slow to import, so the server loads one for all later children once students use it.
HEAVY_LIBRARIES = ("pandas", "matplotlib.pyplot", "scipy.linalg", "scipy.stats", "sklearn.metrics")


class Printed(io.TextIOBase):
    """Keeps the first characters of what is printed."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self.limit, self.text = limit, ""

    def write(self, text: str) -> int:
        if len(self.text) <= self.limit:
            self.text += text[: self.limit + 1]
        return len(text)

    def close(self) -> None:
        """The next exercise prints here too."""

    def reconfigure(self, **_: object) -> None:
        """Scripts call this to choose their console's encoding."""

    def take(self) -> str:
        text, self.text = self.text, ""
        return messages.sendable(text, self.limit) + ("\n[...]" if len(text) > self.limit else "")


class Worker:
    def __init__(self, start: Start) -> None:
        self.start, self.printed = start, Printed(start.output_characters)
        self.programs: list[Program] = []
        self.workspace: Workspace | None = None
        self.finder = SiblingFinder()
        warnings.simplefilter("ignore")
        site.setquit()
        old_numpy.restore_names()
        sys.meta_path.append(self.finder)

    def answer(self, request: messages.Request) -> Iterator[messages.Reply]:
        match request:
            case messages.Open(sources):
                self.programs = [Program(each) for each in sources if each.language == "python"]
                self.workspace = None
            case messages.Find(names):
                yield find(self.programs, names)
            case messages.Run(setup, several_parts, calls):
                sys.stdin, sys.stdout, sys.stderr = io.StringIO(), self.printed, self.printed
                if self.workspace is None or self.workspace.setup != setup:
                    self.loaded = self._load(setup)
                libraries = tuple(name for name in HEAVY_LIBRARIES if name in sys.modules)
                yield structs.replace(self.loaded, libraries=libraries)
                if self.loaded.problem is None:
                    for arguments in calls:
                        yield self._call(arguments, setup.forms, several_parts)

    def where(self, frame: FrameType) -> Location | None:
        return self.workspace.busy_loop(frame) if self.workspace else None

    def _load(self, setup: Setup) -> Loaded:
        candidate = setup.candidate
        root = Path(self.start.root or self.start.scratch)
        folder = root if root.is_dir() else root.parent
        workspace = Workspace(self.programs, setup, folder, Path(self.start.scratch))
        self.workspace = workspace
        self.finder.use(workspace)
        old_numpy.used.clear()
        program = next(p for p in self.programs if p.source.file == candidate.start.file)
        script = workspace.script(program)
        try:
            self.function: Any = script.function(candidate.name, candidate.statement)
        except RecursionError as error:
            return Loaded(workspace.problem(error))
        self.printed.take()
        if not callable(self.function):
            statement = program.statements[candidate.statement]
            problem = Problem(
                f"{candidate.name} is not a function",
                candidate.start,
                "not_a_function",
                candidate.name,
            )
            is_definition = type(statement.node).__name__ == "FunctionDef"
            return Loaded(workspace.skipped.get(statement, problem), is_definition)
        broken = [block.problem for each in workspace.scripts for block in each.broken]
        return Loaded(
            variables=tuple(script.variables()),
            skipped=(*workspace.skipped.values(), *broken)[:100],
        )

    def _call(self, packed: list[Numbers], forms: tuple[str, ...], several_parts: bool) -> Returned:
        assert self.workspace
        shaped = list(zip(packed, forms or [""] * len(packed), strict=True))
        arguments = [unpack_argument(value, form) for value, form in shaped]
        shapes = [np.shape(argument) for argument in arguments]
        reply = Returned()
        try:
            result = self.function(*arguments)
            reply.parts = pack_result(result, several_parts, int(self.start.returned_mb * 2**17))
        except TooLarge:
            reply.problem = Problem(
                f"It returned more than {self.start.returned_mb:g} MB",
                kind="returned_too_much",
                limit=self.start.returned_mb,
            )
        except BaseException as error:
            reply.problem = self.workspace.problem(error)
        reply.changed = tuple(
            position
            for position, (value, argument) in enumerate(zip(packed, arguments, strict=True))
            if not value.plain
            and (
                argument.shape != shapes[position] or argument.astype("<f8").tobytes() != value.data
            )
        )
        reply.stood_in = self.workspace.stand_in.resolve(reply.parts)
        reply.printed, reply.old_names = self.printed.take(), tuple(sorted(old_numpy.used))
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            with contextlib.suppress(Exception):
                pyplot.close("all")
        return reply
