"""Calling one hand-in's functions, with a new child whenever the last one cannot be trusted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

from autograder.course.settings import Limits
from autograder.protocol import messages
from autograder.protocol.messages import Loaded, Returned, Setup, Source
from autograder.runtimes.connection import Allowance, Answerer, Connection, Stopped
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
    def __init__(self, runtime: Runtime, worker: WorkerSpec, limits: Limits, handin: Code) -> None:
        self.runtime, self.worker, self.limits, self.handin = runtime, worker, limits, handin
        self.isolation = runtime.isolation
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
            self.close()
        self.handin = handin
        if self.child and self.child.alive:
            self.child.send(messages.Open(handin.sources))

    def renew(self) -> None:
        """Leave behind whatever the code has done to its process and its scratch folder."""
        # Code that lies about its child's state can spoil only its own later exercises.
        if self.child and not (self.child.alive and self.child.reset()):
            self.close()

    def close(self) -> None:
        """End the child. Any further request starts another."""
        if self.child:
            self.child.close()
            self.earlier_lacks, self.child = self.lacks, None

    def _send(self, request: messages.Request, *, secret: bool) -> Connection:
        # A child that has seen hidden inputs could print them where the student can read.
        if self.child and (not self.child.alive or (self.saw_secrets and not secret)):
            self.close()
        self.saw_secrets = secret
        if self.child is None:
            self.child = Connection(self.runtime, self.worker, self.limits, self.handin.root)
            self.child.send(messages.Open(self.handin.sources), request)
        else:
            self.child.send(request)
        return self.child
