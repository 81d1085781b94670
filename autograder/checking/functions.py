"""A hand-in once it is marked: its scorecard, and its functions for a report to call."""

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from autograder.checking.contents import contents_of
from autograder.checking.runner import Children, ChildRunner
from autograder.marking.approach import Approach
from autograder.marking.attempt import Attempt
from autograder.marking.exercise import ExerciseMarking
from autograder.marking.findings import RuntimeLacks
from autograder.marking.handin import HandInMarking
from autograder.marking.scorecard import Scorecard, tidy
from autograder.protocol.messages import Returned
from autograder.protocol.problems import Problem, describe
from autograder.protocol.value_types import Numbers
from autograder.protocol.values import array_of, pack_argument
from autograder.wording import _


class CallFailed(Exception):
    """The student's function gave no result. The message says why."""


def mark_functions(
    children: Children, isolation: str, *, hidden: bool, only: str | None
) -> "Functions":
    assignment = children.provider.assignment
    settings = assignment.settings
    runners = {each.name: ChildRunner(children, each) for each in settings.exercises}
    marking = HandInMarking(settings, runners, contents_of(children.handin, assignment))
    children.graded = lambda name: marking.exercises[name].graded
    results = marking.run(hidden=hidden, only=only)
    holds = marking.holds(results)
    if any(result.score < result.max_score for result in results):
        holds += map(RuntimeLacks, children.lacks)
    scorecard = Scorecard(
        assignment=assignment.name,
        score=tidy(sum(result.score for result in results)),
        max_score=tidy(sum(result.max_score for result in results)),
        public_only=not hidden,
        isolation=isolation,
        exercises=results,
        holds=holds,
    )
    return Functions(scorecard, marking, children)


class Functions:
    """Calls take the documented shapes, and go by the approach that the checks settled."""

    def __init__(self, scorecard: Scorecard, marking: HandInMarking, children: Children) -> None:
        self.scorecard, self.marking, self.children = scorecard, marking, children
        self.status = {result.name: result.status for result in scorecard.exercises}
        self.runners: dict[str, ChildRunner] = {}
        # Asking a function that was stopped again would cost the same time for the same end.
        self.given_up: dict[Approach, CallFailed] = {}

    def call(self, name: str, *arguments: object) -> Any:
        (result,) = self.call_many(name, [arguments])
        if isinstance(result, CallFailed):
            raise result
        return result

    def call_many(self, name: str, rows: Sequence[Sequence[object]]) -> list[Any]:
        """For each row of arguments, its result or a CallFailed, all in one exchange."""
        marking = self.marking.exercises[name]
        if refusal := self._refusal(marking):
            return [refusal] * len(rows)
        assert marking.trial
        attempt = marking.trial.attempt
        packed = [list(map(pack_argument, row)) for row in rows]
        # A report shows the student's own numbers, so their own helper is tried first.
        first = attempt.approach
        if not self.marking.failed_helpers(marking.exercise).timed_out:
            first = first.but(stand_ins=(), asks_for_helpers=False)
        replies = self._replies(name, first, packed)
        failed = [row for row, reply in enumerate(replies) if isinstance(reply, CallFailed)]
        if failed and first != attempt.approach:
            again = self._replies(name, attempt.approach, [packed[row] for row in failed])
            for row, reply in zip(failed, again, strict=True):
                replies[row] = reply
        return [
            reply if isinstance(reply, CallFailed) else _values(reply, attempt, marking)
            for reply in replies
        ]

    def wrong_helpers(self, name: str) -> list[str]:
        """A function passes its checks apart from a wrong helper, but its results here use that."""
        marking = self.marking.exercises[name]
        trial = marking.trial
        if not (trial and (trial.attempt.stood_in or trial.approach.asks_for_helpers)):
            return []
        return [each for each in marking.exercise.helpers if self.status.get(each) == "failed"]

    def _refusal(self, marking: ExerciseMarking) -> CallFailed | None:
        name, candidate = marking.exercise.name, marking.graded
        if self.status[name] == "not_started":
            return CallFailed(_("{name} is not written yet", name=name))
        if marking.trial:
            replies = marking.trial.attempt.replies
            problem = replies.loaded.problem or replies.stopped
            return _failed(name, problem) if problem else None
        if problem := candidate.problem if candidate else marking.unread:
            return _failed(name, problem)
        return CallFailed(_("{name} was not found", name=name))

    def _replies(
        self, name: str, approach: Approach, calls: list[list[Numbers]]
    ) -> list[Returned | CallFailed]:
        if approach in self.given_up:
            return [self.given_up[approach]] * len(calls)
        runner = self._runner(name)
        setup = approach.setup(len(runner.exercise.parameters))
        done = runner.run(setup, list(map(approach.arguments, calls)), secret=False)
        replies = [_failed(name, each.problem) if each.problem else each for each in done.returned]
        if problem := done.stopped or done.loaded.problem:
            self.given_up[approach] = _failed(name, problem)
            replies += [self.given_up[approach]] * (len(calls) - len(replies))
        return replies

    def _runner(self, name: str) -> ChildRunner:
        """One with a report's longer time."""
        if name not in self.runners:
            limits, exercise = self.marking.settings.limits, self.marking.exercises[name].exercise
            seconds = limits.report_cpu_seconds
            longer = structs.replace(limits, cpu_seconds=seconds, wall_seconds=seconds)
            self.runners[name] = ChildRunner(self.children, exercise, longer)
        return self.runners[name]


def documented_value(part: object, dimensions: int) -> Any:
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


def _values(reply: Returned, attempt: Attempt, marking: ExerciseMarking) -> Any:
    """A reply's values in the documented order and shapes, or a CallFailed."""
    dimensions, stood_in = attempt.key.dimensions, reply.stood_in or ()
    usable: dict[int | None, object] = {
        place: part for place, part in enumerate(reply.parts) if place not in stood_in
    }
    # Several single numbers may come as one list or array.
    if attempt.layout.returned > 1 and len(usable) == 1 and not any(dimensions):
        together = documented_value(usable.get(0), 1)
        if together is not None and together.shape == (attempt.size,):
            return tuple(together.tolist())
    values = tuple(map(documented_value, map(usable.get, attempt.layout.places), dimensions))
    if not values or values[0] is None:
        name, main = marking.exercise.name, marking.exercise.main
        return CallFailed(_("{name} did not return {value}", name=name, value=main))
    return values if len(values) > 1 else values[0]


def _failed(name: str, problem: Problem) -> CallFailed:
    text = f"{name}: {str(describe(problem)).rstrip('.。')}"
    return CallFailed(f"{text} ({problem.location})" if problem.location else text)
