"""Joins one hand-in's child to live checks, and to right helpers in place of its failed ones."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.languages.names import fold
from autograder.live.files import CheckFiles
from autograder.live.helpers import RightHelpers, definition_of
from autograder.live.link import Channel, Link
from autograder.live.running import Body, CheckRun, Target, run_check
from autograder.live.turn import Turn
from autograder.marking.live_key import LiveKey
from autograder.protocol.live import Answer, Question
from autograder.protocol.messages import Candidate, Loaded, Run, Setup
from autograder.protocol.problems import Problem
from autograder.runtimes.connection import Allowance
from autograder.runtimes.session import Session


class Harness:
    """`graded` gives the definition that counts for an exercise."""

    def __init__(
        self,
        assignment: Assignment,
        session: Session,
        helpers: RightHelpers,
        graded: Callable[[str], Candidate | None],
    ) -> None:
        self.assignment, self.session = assignment, session
        self.helpers, self.graded = helpers, graded
        self.loaded = Loaded()
        # Recorded calls have no check to answer their questions, so they get this link.
        self.plain_link: tuple[object, Link] | None = None
        session.answer = self._answer_for_recorded_call

    @contextlib.contextmanager
    def run(
        self,
        exercise: Exercise,
        setup: Setup,
        body: Body,
        helpers_called: tuple[str, ...],
        allowance: Allowance,
    ) -> Iterator[CheckRun | Problem]:
        """One check's run, while its files last, or else why the code could not be loaded."""
        request = Run(setup=setup, several_parts=False, calls=[])
        loading = self.session.run_request(request, allowance, secret=body.hidden)
        self.loaded = loading.loaded
        if problem := loading.stopped.problem if loading.stopped else loading.loaded.problem:
            yield problem
            return
        right = helpers_called if setup.asks_for_helpers else ()
        found = {name: self.graded(name) for name in helpers_called if name not in right}
        own = {name: definition_of(candidate) for name, candidate in found.items() if candidate}
        target = Target(exercise.name, own, right, self._helper_named)
        with contextlib.closing(CheckFiles(body.key, self.assignment.course.data)) as files:
            yield run_check(body, target, Channel(self.session, allowance, body.hidden), files)

    def _helper_named(self, asked: str, files: CheckFiles) -> Callable[..., Any]:
        """Only a dependant that is being judged apart from its helper gets an answer.

        Otherwise the helper's own code could ask us for its right value.
        """
        setup, folded = self.session.setup, fold(asked)
        if not (setup and setup.asks_for_helpers and folded in setup.stand_ins):
            raise KeyError(asked)
        exercises = self.assignment.settings.exercises
        helpers = {name for exercise in exercises for name in exercise.helpers}
        for exercise in exercises:
            if exercise.name in helpers and folded in self._names_of(exercise):
                return self.helpers.function(exercise.name, files)
        raise KeyError(asked)

    def _names_of(self, exercise: Exercise) -> set[str]:
        candidate = self.graded(exercise.name)
        return {
            *map(fold, (exercise.name, *exercise.aliases)),
            fold(candidate.name if candidate else ""),
        }

    def _answer_for_recorded_call(self, question: Question) -> Answer:
        session = self.session
        if self.plain_link is None or self.plain_link[0] is not session.child:
            limits, files = session.limits, CheckFiles(LiveKey(), self.assignment.course.data)
            allowance = Allowance.of(limits.cpu_seconds, limits.wall_seconds)
            channel = Channel(session, allowance, session.saw_secrets)
            turn = Turn(b"", allowance.cpu, shares_generators=False)
            link = Link(channel, files, turn, lambda name: self._helper_named(name, files))
            self.plain_link = session.child, link
        link = self.plain_link[1]
        link.channel = Channel(session, link.channel.allowance, session.saw_secrets)
        return link.answer(question)
