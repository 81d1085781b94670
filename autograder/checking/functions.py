"""A hand-in once it is marked: its scorecard, and its functions for a report to call."""

from typing import Any

from msgspec import structs

from autograder.course.layout import Assignment
from autograder.languages.python.parsing import fold
from autograder.marking.examination import Examination, FailedHelpers
from autograder.marking.key import ExerciseKey
from autograder.marking.scorecard import Scorecard, tidy
from autograder.marking.scoring import result_of
from autograder.protocol.messages import Numbers, Returned, Setup
from autograder.protocol.values import array_of, pack_argument
from autograder.runtimes.connection import Allowance
from autograder.runtimes.session import Session


class CallFailed(Exception):
    """The student's function gave no result. The message says why."""


def stand_in_names(assignment: Assignment, helpers: list[str]) -> tuple[str, ...]:
    exercises = [each for each in assignment.settings.exercises if each.name in helpers]
    return tuple(fold(name) for each in exercises for name in (each.name, *each.aliases))


def documented_value(part: Numbers | str | None, dimensions: int) -> Any:
    """A returned part with the documented number of axes, where its size allows."""
    if not isinstance(part, Numbers):
        return None
    array = array_of(part).copy()
    squeezed = array.squeeze()
    if dimensions == 0 and array.size == 1:
        return array.item()
    if array.ndim == dimensions or squeezed.ndim > dimensions:
        return array
    return squeezed.reshape(squeezed.shape + (1,) * (dimensions - squeezed.ndim))


class Functions:
    def __init__(
        self,
        assignment: Assignment,
        keys: dict[str, ExerciseKey],
        session: Session,
        only: str | None,
    ) -> None:
        self.assignment, self.session = assignment, session
        settings = assignment.settings
        wanted = {only or each.name for each in settings.exercises}
        for exercise in reversed(settings.exercises):
            wanted.update(exercise.helpers if exercise.name in wanted else ())
        self.exams = {
            each.name: Examination(session, settings, each, keys[each.name])
            for each in settings.exercises
            if each.name in wanted
        }
        self.allowances: dict[str, Allowance] = {}
        self.given_up: dict[Setup, str] = {}
        # All public calls come first, so that one child serves a hand-in that is right.
        for exam in self.exams.values():
            exam.sit_public(self._failed_helpers(exam))
        hidden = any(check.hidden for key in keys.values() for check in key.checks)
        for exam in self.exams.values() if hidden else ():
            exam.sit_hidden(self._failed_helpers(exam))
        results = [
            result_of(exam, settings.marks)
            for name, exam in self.exams.items()
            if only in (None, name)
        ]
        self.scorecard = Scorecard(
            assignment=assignment.name,
            score=tidy(sum(result.score for result in results)),
            max_score=tidy(sum(result.max_score for result in results)),
            public_only=not hidden,
            isolation=session.isolation,
            exercises=results,
        )

    def call(self, name: str, *arguments: object) -> Any:
        """Call a function with documented shapes, under the convention that its checks settled."""
        exam = self.exams[name]
        attempt = exam.attempt
        result = next(each for each in self.scorecard.exercises if each.name == name)
        if result.status == "not_started":
            raise CallFailed(f"{name} is not written yet")
        if attempt is None or attempt.is_cut_short:
            failures = [check.failure for check in result.checks if check.failure]
            reason = next((f.message for f in failures if f.kind in ("error", "timeout")), "")
            raise CallFailed(f"{name}: {reason.rstrip('.')}" if reason else f"{name} was not found")
        packed = list(map(pack_argument, arguments))
        setup = attempt.setup
        try:
            # A report shows the student's own numbers, so their own helper is tried first.
            own = not self._failed_helpers(exam).timed_out
            reply = self._reply(
                exam, structs.replace(setup, stand_ins=()) if own else setup, packed
            )
        except CallFailed:
            if not (own and setup.stand_ins):
                raise
            reply = self._reply(exam, setup, packed)
        usable = {i: part for i, part in enumerate(reply.parts) if i not in (reply.stood_in or ())}
        if attempt.form[0] > 1 and len(usable) == 1 and not any(exam.key.dimensions):
            together = documented_value(usable.get(0), 1)
            if together is not None and together.shape == (attempt.size,):
                return tuple(together.tolist())
        values = tuple(
            map(documented_value, map(usable.get, attempt.form[1:]), exam.key.dimensions)
        )
        if values[0] is None:
            raise CallFailed(f"{name} did not return {exam.exercise.main}")
        return values if len(values) > 1 else values[0]

    def _reply(self, exam: Examination, setup: Setup, arguments: list[Numbers]) -> Returned:
        name, limits = exam.exercise.name, self.session.limits
        if setup in self.given_up:
            raise CallFailed(self.given_up[setup])
        fresh = Allowance.of(limits.report_cpu_seconds, limits.report_cpu_seconds)
        allowance = self.allowances.setdefault(name, fresh)
        several_parts = len(exam.exercise.returns) > 1
        result = self.session.run(setup, [arguments], allowance, several_parts=several_parts)
        if result.stopped:
            # Asking again would cost the same time for the same end.
            self.given_up[setup] = f"{name}: {result.stopped.problem.message}"
            raise CallFailed(self.given_up[setup])
        if problem := result.loaded.problem or result.returned[0].problem:
            place = f" ({problem.location})" if problem.location else ""
            raise CallFailed(f"{name}: {problem.message}{place}")
        return result.returned[0]

    def _failed_helpers(self, exam: Examination) -> FailedHelpers:
        helpers = list(exam.exercise.helpers)
        if all(self.exams[name].serves_its_callers for name in helpers):
            return FailedHelpers()
        timed_out = any(self.exams[name].timed_out for name in helpers)
        graded = [fold(each.name) for name in helpers if (each := self.exams[name].candidate)]
        return FailedHelpers((*stand_in_names(self.assignment, helpers), *graded), timed_out)
