"""Calling one hand-in's functions, with a new child whenever the last one cannot be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from autograder.course.settings import Limits
from autograder.languages.handin import HandIn
from autograder.protocol import messages
from autograder.protocol.errors import GraderFault, SandboxUnavailable
from autograder.protocol.messages import Found, Isolation, Loaded, Numbers, Returned, Setup
from autograder.runtimes.connection import Allowance, Connection, Stopped
from autograder.runtimes.launcher import Launcher

Sandbox = Literal["off", "preferred", "required", "disposable"]


def proven_isolation(launcher: Launcher, sandbox: Sandbox, secrets: Sequence[Path]) -> Isolation:
    """The strongest isolation asked for whose guards refuse all that the self-test tries."""
    if sandbox == "off":
        return "none"
    # A separate user id leaves public files open, so it serves only where one hand-in is alone.
    choices: list[Isolation] = ["landlock", "user"] if sandbox == "disposable" else ["landlock"]
    cause = "its guards need Linux and forked processes"
    for isolation in choices if launcher.forks else ():
        (outside := launcher.base / "outside").touch(0o600)
        try:
            child = Connection(launcher, Limits(), isolation, None)
            child.send(messages.TestGuards([str(secret) for secret in secrets], str(outside)))
            faults = child.receive(messages.Ready, Allowance.of(60, 60)).faults
            child.close()
        except (GraderFault, Stopped) as error:
            faults = (str(error),)
        if not faults:
            return isolation
        cause = faults[0].rstrip(".")
    if sandbox == "preferred":
        return "none"
    raise SandboxUnavailable(f"The sandbox does not hold here: {cause}.")


@dataclass
class Round:
    """What came of some calls. `returned` stops short if loading failed or the child stopped."""

    loaded: Loaded = field(default_factory=Loaded)
    returned: list[Returned] = field(default_factory=list)
    stopped: Stopped | None = None


class Session:
    def __init__(
        self, launcher: Launcher, limits: Limits, isolation: Isolation, handin: HandIn
    ) -> None:
        self.launcher, self.limits, self.isolation, self.handin = (
            launcher,
            limits,
            isolation,
            handin,
        )
        self.child: Connection | None = None
        self.saw_secrets = False
        self.libraries: set[str] = set()

    def find(self, names: tuple[str, ...], allowance: Allowance) -> Found:
        child = self._child(secret=False)
        child.send(messages.Find(names))
        return child.receive(Found, allowance)

    def run(
        self,
        setup: Setup,
        calls: Sequence[list[Numbers]],
        allowance: Allowance,
        *,
        several_parts: bool,
        secret: bool = False,
    ) -> Round:
        child, result = self._child(secret=secret), Round()
        child.send(messages.Run(setup, several_parts, list(calls)))
        try:
            result.loaded = child.receive(Loaded, allowance)
            for _ in calls if result.loaded.problem is None else ():
                returned = child.receive(Returned, allowance)
                child.check_scratch()
                result.returned.append(returned)
        except Stopped as stopped:
            result.stopped = stopped
        self.libraries.update(result.loaded.libraries)
        return result

    def renew(self) -> None:
        """Leave behind whatever the code has done to its process and its scratch folder."""
        if self.child:
            self.child.close()

    def close(self) -> None:
        self.renew()
        self.launcher.note_use(self.libraries)

    def _child(self, *, secret: bool) -> Connection:
        # A child that has seen hidden inputs could print them where the student can read.
        if self.saw_secrets and not secret:
            self.renew()
        if self.child is None or not self.child.alive:
            self.child = Connection(self.launcher, self.limits, self.isolation, self.handin.root)
            self.child.send(messages.Open(self.handin.sources))
        self.saw_secrets = secret
        return self.child
