"""One version of an exercise, ready to be called in the course of a `build`."""

import contextlib
from collections.abc import Iterator, Sequence

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.live.channels import reference_child
from autograder.live.harness import Harness, HelperLog
from autograder.marking.approach import Approach
from autograder.marking.handin import stand_in_names
from autograder.protocol.messages import Candidate, Find, Found, Returned, Run, Setup
from autograder.protocol.problems import Problem, describe
from autograder.protocol.value_types import Numbers
from autograder.publishing.catalogue import Implementation
from autograder.publishing.rehearsal import Rehearsal
from autograder.runtimes.connection import Allowance
from autograder.runtimes.session import Round
from autograder.wording import _


class Version:
    """It is called just as marking will call it, so that the rehearsal need not run it again."""

    def __init__(
        self,
        assignment: Assignment,
        implementation: Implementation,
        rehearsal: Rehearsal,
        marks: tuple[str, ...],
    ) -> None:
        self.assignment, self.origin = assignment, implementation.origin
        self.rehearsal, self.marks = rehearsal, marks
        self.exercise = assignment.settings.exercise(implementation.exercise)
        self.session = rehearsal.session(implementation.handin)
        self.candidate = self.definition(self.exercise.name)

    def allowance(self) -> Allowance:
        return Allowance.of(self.session.limits.cpu_seconds, self.session.limits.wall_seconds)

    def definition(self, name: str) -> Candidate:
        names = self.assignment.settings.exercise(name).names
        candidates = self.session.ask(Find(names, self.marks), Found, self.allowance()).candidates
        first = next((each for each in candidates if each.start.file == f"{name}.py"), None)
        if first and first.problem:
            raise self.cannot_record(first.problem)
        if first is None or first.state != "written":
            origin = self.origin if name == self.exercise.name else f"{name}.py"
            raise UserError(_("{origin} has no finished {name}.", origin=origin, name=name))
        return first

    def setup(self, *, stand_ins: bool = False, asks: bool = False) -> Setup:
        """The documented call. Its helpers are its own, tokens, or asked of the parent."""
        approach = Approach(self.candidate, self.exercise.forbid, asks_for_helpers=asks)
        if stand_ins or asks:
            approach = approach.but(
                stand_ins=stand_in_names(self.assignment.settings, self.exercise)
            )
        return approach.setup(len(self.exercise.parameters))

    def replies(self, setup: Setup, calls: Sequence[list[Numbers]]) -> list[Returned]:
        return self.run(setup, calls).returned if calls else []

    def run(self, setup: Setup, calls: Sequence[list[Numbers]]) -> Round:
        parameters, returns = self.exercise.parameters, self.exercise.returns
        request = Run(setup, len(returns) > 1, list(calls), parameters, returns)
        result = self.session.run_request(request, self.allowance())
        if problem := result.stopped.problem if result.stopped else result.loaded.problem:
            if setup.asks_for_helpers:
                raise self.helpers_at_fault(describe(problem))
            raise self.cannot_record(problem)
        return result

    @contextlib.contextmanager
    def harness(self, log: HelperLog | None = None) -> Iterator[Harness]:
        """For live checks, and for helpers that are asked for. Their calls are added to `log`."""
        # They are found now, since a child cannot search in the middle of a call.
        exercises = self.assignment.settings.exercises
        graded = {exercise.name: self.definition(exercise.name) for exercise in exercises}
        references = reference_child(self.assignment, self.rehearsal.session)
        processes = self.rehearsal.check_processes
        harness = Harness(self.assignment, self.session, graded.get, processes, references)
        harness.log = log
        with contextlib.closing(harness):
            yield harness

    def cannot_record(self, cause: Problem | str) -> UserError:
        worded = describe(cause) if isinstance(cause, Problem) else cause
        return UserError(_("Cannot record {origin}: {cause}", origin=self.origin, cause=worded))

    def helpers_at_fault(self, cause: object) -> UserError:
        return UserError(
            _(
                "{origin} is right, but cannot be judged apart from {helpers}: {cause} "
                "A helper must only be called. Take any other out of the `helpers` of {exercise} "
                "in assignment.toml.",
                origin=self.origin,
                helpers=", ".join(self.exercise.helpers),
                cause=f"{cause}".rstrip(".") + ".",
                exercise=self.exercise.name,
            )
        )
