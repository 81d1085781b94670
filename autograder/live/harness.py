"""Joins one hand-in's child to live checks, and to right helpers in place of its failed ones."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.languages.names import fold
from autograder.live.channels import ReferenceChild, SessionChannel, definition_of
from autograder.live.failures import failure_of_overrun, failure_of_problem
from autograder.live.files import CheckFiles
from autograder.live.helpers import References, RightHelpers
from autograder.live.link import Link
from autograder.live.process import Overran
from autograder.live.seeds import Seeds
from autograder.live.tasks import (
    BodyRunners,
    HelperCall,
    Helpers,
    Pass,
    Target,
    Task,
    Verdict,
    WhenToDraw,
)
from autograder.marking.live_key import LiveKey, Transcript
from autograder.marking.scorecard import Failure
from autograder.protocol.live import Acted, Answer, Begin, Question
from autograder.protocol.messages import Candidate, Loaded, Run, Setup
from autograder.protocol.problems import Problem
from autograder.runtimes.connection import Allowance, Answerer
from autograder.runtimes.session import Session
from autograder.wording import language

HelperLog = dict[str, list[HelperCall]]


@dataclass(frozen=True)
class Body:
    """One check of a key."""

    key: LiveKey
    name: str
    hidden: bool
    seed: bytes
    # The exercise's helpers that the check calls itself.
    helpers: tuple[str, ...] = ()
    reference: Transcript | None = None


@dataclass
class Relay:
    """The children of one check, and what a body that overruns leaves behind."""

    student: SessionChannel
    references: ReferenceChild | None
    count: Callable[[Question], None]
    # The student's last reply, or None while their code runs.
    last_reply: Acted | None = None

    def ask(self, request: Pass, answer: Answerer) -> Acted:
        if request.to == "references":
            assert self.references and self.references.channel
            return self.references.channel.ask(request.act, answer)

        def counted(question: Question) -> Answer:
            self.count(question)
            return answer(question)

        self.last_reply = None
        self.last_reply = self.student.ask(request.act, counted)
        return self.last_reply

    def begin_references(self) -> None:
        assert self.references
        self.references.begin()


class Harness:
    """`graded` gives the definition that counts for an exercise."""

    def __init__(
        self,
        assignment: Assignment,
        session: Session,
        graded: Callable[[str], Candidate | None],
        runners: BodyRunners,
        references: ReferenceChild | None,
    ) -> None:
        self.assignment, self.session, self.graded = assignment, session, graded
        self.runners, self.references = runners, references
        # With no references, the answers that these recorded stand in for them.
        self.keys: Sequence[LiveKey] = ()
        # If it is set, the references' calls are added to it.
        self.log: HelperLog | None = None
        self.loaded = Loaded()
        self.unanswered: set[str] = set()
        self.questions: Counter[str] = Counter()
        # Recorded calls have no body to answer their questions, so each child gets a link here.
        self.plain_link: tuple[object, Link] | None = None
        session.answer = self._answer_for_recorded_call

    def run(
        self,
        exercise: Exercise,
        setup: Setup,
        body: Body,
        allowance: Allowance,
        picture: WhenToDraw = "never",
    ) -> Verdict:
        if problem := self._load(setup, allowance, secret=body.hidden):
            return _stopped(problem, failure_of_problem(problem))
        right = body.helpers if setup.asks_for_helpers else ()
        found = {name: self.graded(name) for name in body.helpers if name not in right}
        own = {name: definition_of(candidate) for name, candidate in found.items() if candidate}
        self.session.send(Begin(tuple(own.values())), secret=body.hidden)
        self.plain_link = None
        channel = SessionChannel(self.session, allowance)
        relay = Relay(channel, self.references, self._count)
        target = Target(exercise.name, exercise.parameters, tuple(own), right)
        try:
            verdict = self._run_the_body(body, target, picture, relay)
        except Overran as overran:
            return _stopped(overran.problem, _failure_after(overran.problem, relay.last_reply))
        if self.log is not None:
            for name, calls in verdict.helper_calls.items():
                self.log.setdefault(name, []).extend(calls)
        return verdict

    def right_helper(self, name: str) -> Callable[..., Any]:
        files = CheckFiles(LiveKey(), self.assignment.course.data)
        return self._right_helpers({fold(name): name}).function(name, files)

    def close(self) -> None:
        if self.references:
            self.references.close()

    def _load(self, setup: Setup, allowance: Allowance, *, secret: bool) -> Problem | None:
        request = Run(setup=setup, several_parts=False, calls=[])
        loading = self.session.run_request(request, allowance, secret=secret)
        self.loaded = loading.loaded
        return loading.stopped.problem if loading.stopped else loading.loaded.problem

    def _run_the_body(
        self, body: Body, target: Target, picture: WhenToDraw, relay: Relay
    ) -> Verdict:
        course, answerable = self.assignment.course.root, self._answerable()
        with self.runners.lent() as runner:
            helpers = Helpers(answerable, are_logged=self.log is not None)
            if answerable and self.references:
                helpers.references = self.references.names
            elif answerable:
                helpers.keys = tuple(runner.number_of(key, course) for key in self.keys)
            task = Task(
                key=runner.number_of(body.key, course),
                name=body.name,
                hidden=body.hidden,
                seed=body.seed,
                target=target,
                helpers=helpers,
                limits=self.session.limits,
                language=language(),
                picture=picture,
                reference=body.reference,
            )
            return runner.run(task, relay)

    def _answerable(self) -> dict[str, str]:
        """Only a dependant that is being judged apart from its helper gets an answer.

        Otherwise the helper's own code could ask us for its right value.
        """
        setup, exercises = self.session.setup, self.assignment.settings.exercises
        if not (setup and setup.asks_for_helpers):
            return {}
        helpers = {name for exercise in exercises for name in exercise.helpers}
        return {
            folded: exercise.name
            for exercise in reversed(exercises)
            if exercise.name in helpers
            for folded in self._names_of(exercise).intersection(setup.stand_ins)
        }

    def _names_of(self, exercise: Exercise) -> set[str]:
        candidate = self.graded(exercise.name)
        return {*map(fold, exercise.names), fold(candidate.name if candidate else "")}

    def _count(self, question: Question) -> None:
        asked = question.subject
        if isinstance(asked, str) and (name := self._answerable().get(fold(asked))):
            self.questions[name] += 1

    def _right_helpers(self, answerable: dict[str, str]) -> RightHelpers:
        references = None
        if child := self.references:
            references = References(child.begin, child.names, is_logged=self.log is not None)
            references.log = {} if self.log is None else self.log
        helpers = RightHelpers(answerable, references, self.keys)
        helpers.unanswered = self.unanswered
        return helpers

    def _answer_for_recorded_call(self, question: Question) -> Answer:
        session = self.session
        terms = session.child, session.setup
        if self.plain_link is None or self.plain_link[0] != terms:
            limits, files = session.limits, CheckFiles(LiveKey(), self.assignment.course.data)
            allowance = Allowance.of(limits.cpu_seconds, limits.wall_seconds)
            channel = SessionChannel(session, allowance)
            helpers = self._right_helpers(self._answerable())
            link = Link(channel, files, Seeds(b""), lambda name: helpers.function(name, files))
            self.plain_link = terms, link
        self._count(question)
        return self.plain_link[1].answer(question)


def _stopped(problem: Problem, failure: Failure) -> Verdict:
    return Verdict(Transcript(False, []), failure, problem, was_stopped=True)


def _failure_after(overrun: Problem, last_reply: Acted | None) -> Failure:
    # The student's code was still running, and kept the body busy with its questions.
    if last_reply is None:
        return failure_of_problem(overrun)
    failure = failure_of_overrun(overrun)
    if isinstance(last_reply.value, int | float):
        failure.actual = str(last_reply.value)
    return failure
