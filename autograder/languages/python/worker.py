"""What a child does for a hand-in in Python: find, load and call its functions."""

import ast
import contextlib
import functools
import gc
import io
import os
import site
import sys
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from msgspec import structs

from autograder.languages.python import drawing, old_numpy, seeding
from autograder.languages.python.codebase import Codebase
from autograder.languages.python.finding import find
from autograder.languages.python.importing import SiblingFinder, Workspace
from autograder.languages.python.live_calls import LiveCalls
from autograder.languages.python.parsing import Program
from autograder.languages.python.tracing import LONGEST_PATH, Tracer
from autograder.languages.python.unwrapping import unwrapped
from autograder.languages.stand_in import StandIn
from autograder.protocol.live import Act, Begin
from autograder.protocol.messages import (
    Candidate,
    Find,
    Loaded,
    Open,
    Reply,
    Request,
    Returned,
    Run,
    Setup,
    Source,
)
from autograder.protocol.problems import Location, Problem
from autograder.protocol.value_types import Handle, Numbers
from autograder.protocol.values import (
    TooLarge,
    is_changed,
    pack_result,
    unpack_argument,
)
from autograder.runtimes.wire import Start

# Slow to import, so the server loads one for all later children once students use it.
HEAVY_LIBRARIES = (
    "numpy.random",
    "pandas",
    "matplotlib.pyplot",
    "scipy.linalg",
    "scipy.stats",
    "sklearn.metrics",
)
WARMING_MODULE = "autograder.languages.python.warming"
MAX_LISTED = 100
NUMBERS_IN_A_MB = 2**17
OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Printed(io.TextIOBase):
    """Keeps the first characters of what is printed."""

    encoding = "utf-8"

    def __init__(self, limit: int) -> None:
        self.limit, self.text = limit, ""

    def write(self, text: str) -> int:
        if len(self.text) <= self.limit:
            self.text += text[: self.limit + 1]
        return len(text)

    @property
    def buffer(self) -> types.SimpleNamespace:
        """For code that writes bytes."""
        return types.SimpleNamespace(
            write=lambda data: self.write(data.decode(errors="replace")), flush=self.flush
        )

    def close(self) -> None:
        """The next exercise prints here too."""

    def reconfigure(self, **_: object) -> None:
        """Scripts call this to choose their console's encoding."""

    def take(self) -> str:
        text, self.text = self.text, ""
        return text


class Worker:
    # The runtime sets this once the worker is made.
    ask: Callable[[Reply], Request]

    def __init__(self, start: Start) -> None:
        self.start, self.printed = start, Printed(start.output_characters + LONGEST_PATH)
        root = start.root or start.scratch
        folder = os.path.dirname(root) if os.path.isfile(root) else root  # noqa: PTH113, PTH120
        self.tracer = Tracer(folder, start.scratch)
        self.code = Codebase([])
        self.may_be_random = False
        self.finder, self.stand_in = SiblingFinder(), StandIn()
        self.workspace: Workspace | None = None
        self.loaded = Loaded()
        self.function: Any = None
        # Whether any code so far can have changed the process itself.
        self.has_traces = False

    @functools.cached_property
    def live(self) -> LiveCalls:
        return LiveCalls(self, self.ask, self.start.scratch, self.start.returned_mb)

    def answer(self, request: Request) -> Iterator[Reply]:
        match request:
            case Open(sources):
                self._open(sources)
            case Find(names, marks):
                yield find(self.code, names, marks)
            case Run():
                yield from self._run(request)
            case Begin():
                self.live.begin(request)
            case Act():
                yield self.live.act(request)

    def where(self, frame: types.FrameType) -> Location | None:
        return self.tracer.busy_loop(frame)

    def reset(self) -> bool:
        """Forget what was loaded. False if a new process is needed to be rid of all of it."""
        if self.workspace and not self.has_traces:
            self.has_traces = self.workspace.may_have_left_a_trace()
        self.workspace = self.function = None
        self.finder.use(None)
        return not self.has_traces

    # Live checks use these five.

    @property
    def draws(self) -> bool:
        return self.workspace is not None and self.workspace.setup.draws

    def other_function(self, name: str, file: str, statement: int) -> object:
        """Another definition, loaded beside the one that is being marked."""
        assert self.workspace
        return self.workspace.script(self.workspace.code.by_file[file]).function(name, statement)

    @contextlib.contextmanager
    def watching(self) -> Iterator[set[str]]:
        """Gives the set into which the forbidden entries go as they are called."""
        assert self.workspace
        watch = self.workspace.watch
        outer, watch.called = watch.called, set()
        if watch.is_needed:
            watch.note(self.function)
        try:
            yield watch.called
        finally:
            watch.called = outer

    def problem(self, error: BaseException) -> Problem:
        self.has_traces |= isinstance(error, MemoryError | RecursionError)
        return self.tracer.problem(error)

    def take_printed(self) -> str:
        text, limit = self.printed.take(), self.start.output_characters
        if not text:
            return ""
        return self.tracer.without_paths(text, limit) + ("\n[...]" if len(text) > limit else "")

    def _open(self, sources: list[Source]) -> None:
        """Turn to another hand-in. A file that the last one had too is not parsed again."""
        _prepare_process()
        known = self.code.by_file
        self.code = Codebase(
            [
                known[each.file]
                if each.file in known and known[each.file].source == each
                else Program(each)
                for each in sources
                if each.language == "python"
            ]
        )
        self.may_be_random = seeding.may_be_random(sources)
        self.reset()

    def _run(self, request: Run) -> Iterator[Reply]:
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), self.printed, self.printed
        if self.finder not in sys.meta_path:
            sys.meta_path.append(self.finder)
        if self.workspace is None or self.workspace.setup != request.setup:
            self.loaded = self._load(request.setup)
        yield self.loaded
        if self.loaded.problem is None:
            for arguments in request.calls:
                reply = self._call(request.setup, arguments, request.several_parts)
                if not self.draws and _computes_with_a_drawing(reply):
                    self._load(structs.replace(request.setup, draws=True))
                    reply = self._call(request.setup, arguments, request.several_parts)
                yield reply

    def _load(self, setup: Setup) -> Loaded:
        self.reset()
        code, candidate = self.code.drawing if setup.draws else self.code, setup.candidate
        make_stand_in = self.live.helper if setup.asks_for_helpers else lambda name: self.stand_in
        self.workspace = workspace = Workspace(code, setup, self.tracer, make_stand_in)
        self.finder.use(workspace)
        old_numpy.used.clear()
        self._reseed(setup)
        script = workspace.script(code.by_file[candidate.start.file])
        try:
            self.function = script.function(candidate.name, candidate.statement)
        except RecursionError:
            return Loaded(Problem(location=candidate.start, kind="too_complex"))
        self.printed.take()
        self.stand_in.log.clear()
        if not callable(self.function):
            return _not_loaded(workspace, candidate)
        return _loaded(workspace)

    def _call(self, setup: Setup, packed: list[Numbers], several_parts: bool) -> Returned:
        assert self.workspace
        reply, arguments = Returned(), []
        self._reseed(setup)
        with self.watching() as forbidden:
            try:
                forms = (*setup.forms, *[""] * len(packed))
                arguments = list(map(unpack_argument, packed, forms))
                shapes = [getattr(each, "shape", ()) for each in arguments]
                passed = arguments[: len(arguments) - len(setup.globals)]
                self.workspace.set_globals(
                    dict(zip(setup.globals, arguments[len(passed) :], strict=True))
                )
                limit = int(self.start.returned_mb * NUMBERS_IN_A_MB)
                result = self.function(*passed)
                reply.parts = pack_result(
                    unwrapped(result) if setup.unwraps else result, several_parts, limit
                )
            except TooLarge:
                reply.problem = Problem(kind="returned_too_much", limit=self.start.returned_mb)
            except BaseException as error:
                reply.problem = self.problem(error)
        reply.changed = tuple(
            place
            for place, argument in enumerate(arguments)
            if is_changed(argument, packed[place], shapes[place])
        )
        reply.stood_in = self.stand_in.resolve(reply.parts)
        reply.printed = self.take_printed()
        reply.old_names = tuple(sorted(old_numpy.used))[:MAX_LISTED]
        reply.forbidden = tuple(sorted(forbidden))[:MAX_LISTED]
        return reply

    def _reseed(self, setup: Setup) -> None:
        if self.may_be_random or setup.draws:
            seeding.reseed(0)


def _computes_with_a_drawing(reply: Returned) -> bool:
    """True if the call failed, or its main result is lost, for want of real plotting."""
    blank = drawing.Blank.__name__
    if reply.problem:
        return blank in reply.problem.message
    return reply.parts[:1] == [Handle(blank)]


def _loaded(workspace: Workspace) -> Loaded:
    scripts = list(workspace.scripts.values())
    broken = [block for script in scripts for block in script.program.broken]
    lost = {name for statement in workspace.skipped for name in statement.usage.binds}
    lost.update(name for block in broken for name in block.names)
    return Loaded(
        variables=_listed({name for script in scripts for name in script.variables()}),
        skipped=(*workspace.skipped.values(), *(block.problem for block in broken))[:MAX_LISTED],
        unbound=_listed(lost),
        redefined_later=scripts[0].redefined_later,
    )


def _not_loaded(workspace: Workspace, candidate: Candidate) -> Loaded:
    statement = workspace.code.by_file[candidate.start.file].statements[candidate.statement]
    problem = Problem(location=candidate.start, kind="not_a_function", subject=candidate.name)
    is_definition = isinstance(statement.node, ast.FunctionDef | ast.ClassDef)
    return Loaded(workspace.skipped.get(statement, problem), is_definition)


def _listed(names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(name[:MAX_LISTED] for name in names)[:MAX_LISTED])


@functools.cache
def _prepare_process() -> None:
    """Make this interpreter as forgiving as the one that the student's code was written for."""
    # With the default, collecting garbage takes half of the time to load a long script.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    warnings.simplefilter("ignore")
    site.setquit()
    old_numpy.restore_names("numpy")
