"""Calling one hand-in's functions, with a new child whenever the last one cannot be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, TypeVar

from autograder.course.settings import Limits
from autograder.protocol import messages
from autograder.protocol.messages import Found, Loaded, Numbers, Returned, Setup, Source
from autograder.runtimes.connection import Allowance, Answerer, Connection, Stopped
from autograder.runtimes.launcher import PYTHON, Launcher
from autograder.runtimes.launcher import Sandbox as Sandbox
from autograder.runtimes.launcher import proven_isolation as proven_isolation
from autograder.runtimes.runtime import Runtime, WorkerSpec
from autograder.wording import Message

R = TypeVar("R", bound=messages.Reply)


class Code(Protocol):
    """A hand-in, as far as a child needs it."""

    @property
    def root(self) -> Path | None: ...

    @property
    def sources(self) -> list[Source]: ...


@dataclass
class Round:
    """What came of some calls. `returned` stops short if loading failed or the child stopped."""

    loaded: Loaded = field(default_factory=Loaded)
    returned: list[Returned] = field(default_factory=list)
    stopped: Stopped | None = None


class Session:
    def __init__(
        self, runtime: Runtime | Any, worker: WorkerSpec | Any, limits: Limits | Any, handin: Code
    ) -> None:
        if isinstance(runtime, Launcher):
            runtime, worker, limits = runtime.sandbox.runtime_for(PYTHON), PYTHON, worker
        self.runtime: Runtime = runtime
        self.worker: WorkerSpec = worker
        self.limits: Limits = limits
        self.handin, self.isolation = handin, self.runtime.isolation
        # Answers the questions that a worker asks in the middle of a call. It may call `ask`.
        self.answer: Answerer | None = None
        self.child: Connection | None = None
        # That of the last Run.
        self.setup: Setup | None = None
        self.saw_secrets = False
        self.earlier_lacks: list[Message] = []

    @property
    def lacks(self) -> list[Message]:
        """What the code may have needed and did not get. No mark may be lost to it."""
        current = self.child.lacks() if self.child else []
        return list(dict.fromkeys(self.earlier_lacks + current))

    def ask(
        self,
        request: messages.Request,
        reply: type[R],
        allowance: Allowance,
        *,
        secret: bool = False,
    ) -> R:
        """Send a request that has one reply. Raises Stopped."""
        child = self._send(request, secret=secret)
        received = child.receive(reply, allowance, self.answer)
        child.check_scratch()
        return received

    def send(self, request: messages.Request, *, secret: bool = False) -> None:
        """Send a request that has no reply."""
        self._send(request, secret=secret)

    def find(
        self, names: tuple[str, ...], allowance: Allowance, marks: tuple[str, ...] = ()
    ) -> Found:
        child = self._send(messages.Find(names, marks), secret=False)
        return child.receive(Found, allowance)

    def run(
        self,
        setup: Setup,
        calls: Sequence[list[Numbers]],
        allowance: Allowance,
        *,
        several_parts: bool,
        parameters: tuple[str, ...] = (),
        returns: tuple[str, ...] = (),
        secret: bool = False,
    ) -> Round:
        request = messages.Run(setup, several_parts, list(calls), parameters, returns)
        return self.run_request(request, allowance, secret=secret)

    def run_request(
        self, request: messages.Run, allowance: Allowance, *, secret: bool = False
    ) -> Round:
        child, result = self._send(request, secret=secret), Round()
        self.setup = request.setup
        try:
            result.loaded = child.receive(Loaded, allowance, self.answer)
            while result.loaded.problem is None and len(result.returned) < len(request.calls):
                returned = child.receive(Returned, allowance, self.answer)
                child.check_scratch()
                result.returned.append(returned)
        except Stopped as stopped:
            result.stopped = stopped
        return result

    def open(self, handin: Code) -> None:
        """Go on with another hand-in in the same child. Only for code that is trusted."""
        if handin.root != self.handin.root and self.isolation != "none":
            self.renew()
        self.handin = handin
        if self.child and self.child.alive:
            self.child.send(messages.Open(handin.sources))

    def renew(self) -> None:
        """Leave behind whatever the code has done to its process and its scratch folder."""
        if self.child:
            self.child.close()
            self.earlier_lacks, self.child = self.lacks, None

    def close(self) -> None:
        self.renew()

    def _send(self, request: messages.Request, *, secret: bool) -> Connection:
        # A child that has seen hidden inputs could print them where the student can read.
        if self.child and (not self.child.alive or (self.saw_secrets and not secret)):
            self.renew()
        self.saw_secrets = secret
        if self.child is None:
            self.child = Connection(self.runtime, self.worker, self.limits, self.handin.root)
            self.child.send(messages.Open(self.handin.sources), request)
        else:
            self.child.send(request)
        return self.child
