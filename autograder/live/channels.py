"""The grader's ways to the two children that a check may talk to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from autograder.course.layout import Assignment
from autograder.course.settings import Limits
from autograder.languages.handin import HandIn, read_handin
from autograder.protocol.live import Act, Acted, Begin, Definition
from autograder.protocol.messages import Candidate, Find, Found, Run, Setup
from autograder.protocol.problems import Problem
from autograder.runtimes.connection import Allowance, Answerer, Stopped
from autograder.runtimes.session import Session


@dataclass(frozen=True)
class SessionChannel:
    """A `Channel` to a child of this process, and the time that the child has."""

    session: Session
    allowance: Allowance

    @property
    def limits(self) -> Limits:
        return self.session.limits

    def ask(self, request: Act, answer: Answerer) -> Acted:
        session = self.session
        earlier, session.answer = session.answer, answer
        try:
            # A call is as secret as the loading that it follows.
            return session.ask(request, Acted, self.allowance, secret=session.saw_secrets)
        finally:
            session.answer = earlier


def definition_of(candidate: Candidate) -> Definition:
    return Definition(candidate.name, candidate.start.file, candidate.statement)


class ReferenceChild:
    """The reference helpers, in a child that runs no student's code. It starts when needed."""

    def __init__(self, open_session: Callable[[], Session], names: Sequence[str]) -> None:
        self.open_session, self.names = open_session, tuple(names)
        self.channel: SessionChannel | None = None

    def begin(self) -> SessionChannel:
        """Load them afresh. Their handles follow handle 0, in the order of `names`."""
        if self.channel is None:
            session = self.open_session()
            # One allowance serves all of a hand-in's questions, however long they make it work.
            allowance = Allowance.of(session.limits.cpu_seconds, session.limits.wall_seconds)
            self.channel = SessionChannel(session, allowance)
        session, allowance = self.channel.session, self.channel.allowance
        if allowance.cpu <= 0 or allowance.waiting <= 0:
            raise Stopped(Problem(kind="cpu_limit", limit=allowance.cpu_for_a_call))
        found = [session.ask(Find((name,)), Found, allowance).candidates[0] for name in self.names]
        session.run_request(Run(setup=Setup(found[0]), several_parts=False, calls=[]), allowance)
        session.send(Begin(tuple(map(definition_of, found))))
        return self.channel

    def close(self) -> None:
        if self.channel:
            self.channel.session.close()


def reference_child(
    assignment: Assignment, open_session: Callable[[HandIn], Session]
) -> ReferenceChild | None:
    """None if no exercise has a helper, and in a release, which has no solutions."""
    exercises = assignment.settings.exercises
    names = [each.name for each in exercises if any(each.name in e.helpers for e in exercises)]
    if not names:
        return None
    paths = [assignment.solutions / f"{each.name}.py" for each in exercises]
    if not all(path.is_file() for path in paths):
        return None

    def open_references() -> Session:
        return open_session(HandIn(None, [read_handin(path).sources[0] for path in paths]))

    return ReferenceChild(open_references, names)
