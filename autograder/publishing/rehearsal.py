"""Runs all that an author wrote in a few children, and no call twice.

`build` runs hundreds of versions, first to record them and then to mark them. They are trusted, so
they can share a process. A new process for each, as a student gets, took four fifths of its time.
"""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from msgspec import structs

from autograder.checking.marker import Marker
from autograder.course.layout import Assignment
from autograder.course.settings import Limits
from autograder.languages.handin import HandIn
from autograder.languages.table import LANGUAGES
from autograder.live.process import CheckProcesses
from autograder.marking.key import Key
from autograder.protocol.messages import Find, Found, Loaded, Request, Returned, Run, Setup
from autograder.protocol.value_types import Numbers
from autograder.runtimes.connection import Allowance, Connection
from autograder.runtimes.sandbox import Sandbox
from autograder.runtimes.session import Round, Session

T = TypeVar("T")
U = TypeVar("U")
PYTHON = LANGUAGES["python"]
# The parent does half of the work, so further children would only wait for it.
CHILDREN = 3


@dataclass(eq=False)
class History:
    """The calls made since a function was loaded. Its next reply may depend on them."""

    # Set on the history that has no call yet.
    loaded: Loaded | None = None
    calls: tuple[list[Numbers], ...] = ()
    reply: Returned | None = None
    sequels: dict[tuple[Numbers, ...], "History"] = field(default_factory=dict)

    def after(self, call: list[Numbers]) -> "History":
        arguments = tuple(call)
        if arguments not in self.sequels:
            self.sequels[arguments] = History(calls=(*self.calls, call))
        return self.sequels[arguments]


@dataclass
class Memory:
    """All that one version has answered."""

    found: dict[tuple[str, ...], Found] = field(default_factory=dict)
    loadings: dict[object, History] = field(default_factory=dict)


class RehearsedSession(Session):
    """Answers as a student's session would, from memory where it can."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.memory = Memory()
        # Where a student's session would be, and where this one's child really is.
        self.loading: object = None
        self.supposed: History | None = None
        self.actual: History | None = None
        # The hand-in that the child has open, and the setup that it has loaded.
        self.opened: object = None
        self.loaded: Setup | None = None
        self.must_reload = False

    def turn_to(self, handin: HandIn, memory: Memory) -> None:
        self.handin, self.memory, self.answer = handin, memory, None
        self.renew()

    def renew(self) -> None:
        self.loading = self.supposed = self.actual = None
        self.must_reload = True

    def close(self) -> None:
        """The child stays for the next version."""
        self.renew()

    def end(self) -> None:
        super().close()

    def ask(
        self, request: Request, reply: Any, allowance: Allowance, *, secret: bool = False
    ) -> Any:
        if not isinstance(request, Find):
            return super().ask(request, reply, allowance)
        if request.names not in self.memory.found:
            self.memory.found[request.names] = super().ask(request, Found, allowance)
        return self.memory.found[request.names]

    def run_request(self, request: Run, allowance: Allowance, *, secret: bool = False) -> Round:
        self.setup = request.setup
        loading = request.setup, request.parameters, request.returns
        # Live checks, and the helpers that the parent answers for, are never remembered.
        if not request.calls or request.setup.asks_for_helpers:
            self.loading = self.supposed = self.actual = None
            return super().run_request(request, allowance)
        start = self.memory.loadings.setdefault(loading, History())
        before = self.supposed if self.supposed and loading == self.loading else start
        steps = [before]
        for call in request.calls:
            steps.append(steps[-1].after(call))
        self.loading, self.supposed = loading, steps[-1]
        if start.loaded is None or steps[-1].reply is None:
            return self._really_run(request, allowance, start, steps)
        return Round(start.loaded, [step.reply for step in steps[1:] if step.reply])

    def _really_run(
        self, request: Run, allowance: Allowance, start: History, steps: list[History]
    ) -> Round:
        repeated = () if self.actual is steps[0] else steps[0].calls
        self.must_reload = self.must_reload or self.actual is not steps[0]
        result = super().run_request(
            structs.replace(request, calls=[*repeated, *request.calls]), allowance
        )
        del result.returned[: len(repeated)]
        self.actual = steps[-1]
        if result.stopped or result.loaded.problem:
            self.renew()
            return result
        start.loaded = result.loaded
        for step, reply in zip(steps[1:], result.returned, strict=True):
            step.reply = reply
        return result

    def _send(self, request: Request, *, secret: bool) -> Connection:
        if self.child and not self.child.alive:
            self.end()
        # A child loads afresh for another setup, but must be told to forget the same one.
        is_repeat = isinstance(request, Run) and self.must_reload and request.setup == self.loaded
        if is_repeat or self.opened is not self.handin:
            self.open(self.handin)
            self.opened, self.loaded = self.handin, None
        if isinstance(request, Run):
            self.loaded, self.must_reload = request.setup, False
        return super()._send(request, secret=False)


class Rehearsal:
    """Gives each thread one child, and each hand-in that it was told of a memory."""

    def __init__(self, limits: Limits, handins: Iterable[HandIn]) -> None:
        self.limits, self.sandbox = limits, Sandbox()
        self.sandbox.prepare(PYTHON.worker)
        # The hand-ins are kept, so that no other takes the id of one.
        self.memories = {id(handin): (handin, Memory()) for handin in handins}
        self.sessions: dict[int, RehearsedSession] = {}
        # A second would take longer to start than it could save.
        self.check_processes = CheckProcesses(most=1)
        self.pool = ThreadPoolExecutor(CHILDREN)

    def session(self, handin: HandIn) -> Session:
        """A known hand-in's session lasts until this thread asks for another's."""
        terms = self.sandbox.runtime_for(PYTHON.worker), PYTHON.worker, self.limits, handin
        if id(handin) not in self.memories:
            return Session(*terms)
        thread = threading.get_ident()
        if thread not in self.sessions:
            self.sessions[thread] = RehearsedSession(*terms)
        self.sessions[thread].turn_to(*self.memories[id(handin)])
        return self.sessions[thread]

    def map(self, job: Callable[[T], U], items: Iterable[T]) -> list[U]:
        return list(self.pool.map(job, items))

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
        for session in self.sessions.values():
            session.end()
        self.check_processes.close()
        self.sandbox.close()


class RehearsedMarker(Marker):
    """Marks by keys that are not written yet, with the rehearsal's children."""

    def __init__(self, assignment: Assignment, keys: list[Key], rehearsal: Rehearsal) -> None:
        self.rehearsal = rehearsal
        super().__init__(assignment, keys=keys, sandbox=rehearsal.sandbox)

    def start_body_runners(self, *, replaceable: bool) -> CheckProcesses:
        return self.rehearsal.check_processes

    def close(self) -> None:
        """All its processes are the rehearsal's."""

    def session(self, handin: HandIn, language: str = PYTHON.name) -> Session:
        return self.rehearsal.session(handin)
