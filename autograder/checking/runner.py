"""The marking core's way to a hand-in's code: a child process for each programming language."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from autograder.course.layout import Assignment
from autograder.course.settings import Exercise, Limits
from autograder.languages.handin import HandIn
from autograder.languages.table import LANGUAGES
from autograder.marking.key import Check, ExerciseKey
from autograder.marking.runner import LiveOutcome, Replies
from autograder.protocol.errors import CannotMarkHere
from autograder.protocol.messages import Candidate, Find, Found, Run, Setup
from autograder.protocol.problems import Location, Problem
from autograder.protocol.value_types import Numbers
from autograder.runtimes.connection import Allowance, Stopped
from autograder.runtimes.session import Session
from autograder.wording import Message

if TYPE_CHECKING:
    from autograder.checking.live_checks import LiveChecks


class Provider(Protocol):
    """What all hand-ins share. `Marker` is one."""

    assignment: Assignment

    def keys_in(self, language: str) -> dict[str, ExerciseKey]: ...

    def stub_marks(self, language: str) -> tuple[str, ...]: ...

    def session(self, handin: HandIn, language: str) -> Session:
        """Raises CannotMarkHere if this machine cannot run that language."""

    def reading_session(self, handin: HandIn, language: str) -> Session:
        """One that can only find definitions."""

    def live_checks(
        self, session: Session, graded: Callable[[str], Candidate | None]
    ) -> "LiveChecks | None": ...


class Children:
    """The sessions of one hand-in. Each starts when it is first needed."""

    def __init__(self, provider: Provider, handin: HandIn) -> None:
        self.provider, self.handin = provider, handin
        self.sources = {source.file: source for source in handin.sources}
        self.sessions: dict[str, Session] = {}
        # For a language that cannot run here, why not.
        self.refusals: dict[str, CannotMarkHere] = {}
        self.live: dict[str, LiveChecks | None] = {}
        # The definition that was chosen for an exercise so far.
        self.graded: Callable[[str], Candidate | None] = lambda _name: None
        self.cleanup = contextlib.ExitStack()

    @property
    def lacks(self) -> list[Message]:
        return [lack for session in self.sessions.values() for lack in session.lacks]

    def for_finding(self, language: str) -> Session:
        if language not in self.sessions:
            try:
                session = self.provider.session(self.handin, language)
            except CannotMarkHere as refusal:
                self.refusals[language] = refusal
                session = self.provider.reading_session(self.handin, language)
            self.sessions[language] = self.cleanup.enter_context(contextlib.closing(session))
        return self.sessions[language]

    def for_running(self, language: str) -> Session:
        session = self.for_finding(language)
        if language in self.refusals:
            raise self.refusals[language]
        if language not in self.live:
            self.live[language] = live = self.provider.live_checks(session, self.graded)
            if live:
                self.cleanup.callback(live.close)
        return session

    def close(self) -> None:
        self.cleanup.close()


class ChildRunner:
    """A `marking.runner.Runner` for one exercise."""

    def __init__(
        self, children: Children, exercise: Exercise, limits: Limits | None = None
    ) -> None:
        self.children, self.provider, self.exercise = children, children.provider, exercise
        self.limits = limits or self.provider.assignment.settings.limits
        # By definition. Finding them has one of its own.
        self.allowances: dict[Candidate | None, Allowance] = {}
        # That of the code which ran last.
        self.language: str | None = None

    def has_time(self, candidate: Candidate) -> bool:
        return self._allowance(candidate).cpu > 0

    def find(self) -> Found | Problem:
        each_language = []
        for language in self.children.handin.languages:
            request = Find(self.exercise.names, self.provider.stub_marks(language))
            try:
                found = self.children.for_finding(language).ask(
                    request, Found, self._allowance(None)
                )
            except Stopped as stopped:
                return stopped.problem
            each_language.append(found)
        return Found(
            [candidate for found in each_language for candidate in found.candidates],
            nested=next(filter(None, (found.nested for found in each_language)), None),
            near_names=tuple(name for found in each_language for name in found.near_names),
            has_script=any(found.has_script for found in each_language),
        )

    def key_for(self, candidate: Candidate | None) -> ExerciseKey:
        language = candidate.language if candidate else next(iter(LANGUAGES))
        return self.provider.keys_in(language)[self.exercise.name]

    def has_conventions(self, candidate: Candidate) -> bool:
        return LANGUAGES[candidate.language].has_conventions

    def run(self, setup: Setup, calls: list[list[Numbers]], *, secret: bool) -> Replies:
        parameters, returns = self.exercise.parameters, self.exercise.returns
        request = Run(setup, len(returns) > 1, calls, parameters, returns)
        done = self._session(setup).run_request(
            request, self._allowance(setup.candidate), secret=secret
        )
        return Replies(done.loaded, done.returned, done.stopped.problem if done.stopped else None)

    def run_live(self, setup: Setup, checks: list[Check]) -> LiveOutcome:
        self._session(setup)
        live = self.children.live[setup.candidate.language]
        assert live, "a key with a live check has a live part"
        return live.run(self.exercise, setup, checks, self._allowance(setup.candidate))

    def unanswered_helpers(self) -> tuple[str, ...]:
        live = self.children.live.get(self.language or "")
        return live.unanswered() if live else ()

    def renew(self) -> None:
        if self.language:
            self.children.sessions[self.language].renew()

    def lines(self, start: Location, last_line: int) -> str:
        source = self.children.sources.get(start.file)
        text = source.text(start.cell) if source else ""
        return "\n".join(text.split("\n", last_line)[max(start.line - 1, 0) : last_line])

    def _allowance(self, candidate: Candidate | None) -> Allowance:
        fresh = Allowance.of(self.limits.cpu_seconds, self.limits.wall_seconds)
        return self.allowances.setdefault(candidate, fresh)

    def _session(self, setup: Setup) -> Session:
        session = self.children.for_running(setup.candidate.language)
        self.language = setup.candidate.language
        return session
