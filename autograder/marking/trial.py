"""An attempt with all that is concluded from it, and how well it fits what the student meant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from autograder.marking.approach import Approach
from autograder.marking.attempt import Attempt
from autograder.marking.diagnosis import Diagnosis, diagnose
from autograder.marking.key import MAIN, Check, Mistake, Values
from autograder.marking.non_answers import is_template
from autograder.marking.runner import LiveOutcome
from autograder.protocol.problems import TIMEOUTS, Problem

WRONG, NEARLY_RIGHT, RIGHT = range(3)


class Fit(NamedTuple):
    """Of two ways to run one function, the greater fit is the better account of what was meant."""

    is_flawless: bool
    # Other shapes can make a mistake of their own out of code that is all but right.
    first_call: int = WRONG
    # Equal values are better evidence than a shape or an error.
    is_explained_by_values: bool = False
    checks_passed: int = 0
    is_explained_by_shape: bool = False
    right_shapes: int = 0
    is_explained: bool = False
    calls_that_ran: int = 0
    # It gets as far as a name that has no value, which no other shapes would cure.
    lacks_a_name: bool = False

    @property
    def promise(self) -> tuple[bool, int, bool]:
        """The part that does not grow with the number of calls, so that one call can show it."""
        return self.is_flawless, self.first_call, self.is_explained_by_values


@dataclass
class Trial:
    attempt: Attempt
    # The hidden checks count too, whether or not it lasted until they ran.
    has_hidden: bool = False
    live: LiveOutcome = field(default_factory=LiveOutcome)
    # The names of the live checks that have run.
    live_checks: frozenset[str] = frozenset()
    # The live checks ran with stand-ins for its helpers.
    live_stand_ins: bool = False
    # What the first call raised with the documented shapes, where other shapes are used.
    documented_error: Problem | None = None
    # A convention that was not meant, under which the main value would be right.
    unmeant: tuple[str, ...] = ()
    # The known mistakes that calls outside the checks have shown.
    shown: Sequence[Mistake] = ()
    # Failed helpers without whose right values it cannot be judged.
    awaited_helpers: tuple[str, ...] = ()

    @property
    def approach(self) -> Approach:
        return self.attempt.approach

    @property
    def checks(self) -> list[Check]:
        """Those that count in it."""
        return [check for check in self.attempt.key.checks if self.has_hidden or not check.hidden]

    @property
    def is_flawless(self) -> bool:
        return self.attempt.is_flawless and not self.live.failures

    @property
    def timed_out(self) -> bool:
        stopped = self.attempt.replies.stopped
        return self.live.timed_out or (stopped is not None and stopped.kind in TIMEOUTS)

    @property
    def forbidden(self) -> tuple[str, ...]:
        return tuple(sorted(self.attempt.forbidden.union(self.live.forbidden)))

    def passes(self, check: Check) -> bool:
        if check.live:
            return check.name in self.live_checks and check.name not in self.live.failures
        return self.attempt.passes(check)

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """What the recorded calls show, apart from mistakes that the live checks contradict."""
        if not self.live_checks:
            return diagnose(self.attempt, shown=self.shown)
        by_values = {each.id for each in self.attempt.key.mistakes if each.match == "values"}
        ruled_out = by_values - {each.id for each in self.live.mistakes}
        return diagnose(self.attempt, ruled_out, self.shown)

    @property
    def mistakes(self) -> list[Mistake]:
        """Those to name, whichever kind of check showed them."""
        if self.is_template:
            return self.diagnosis.mistakes if self.diagnosis.is_placeholder else []
        if not self.attempt.is_flawless:
            return self.diagnosis.mistakes
        return [self.live.named] if self.live.named else []

    @cached_property
    def is_template(self) -> bool:
        return bool(self.attempt.wrong[MAIN]) and is_template(self.attempt)

    @cached_property
    def is_unwritten(self) -> bool:
        """True of a stub, whether ours or another course's."""
        if not self.attempt.calls:
            return self.live.is_unwritten
        if self.attempt.is_flawless:
            return False
        return self._still_raises() or self.is_template or self.diagnosis.is_placeholder

    @cached_property
    def fit(self) -> Fit:
        attempt = self.attempt
        if attempt.is_flawless:
            return Fit(is_flawless=True)
        error = attempt.first_public_error
        is_explained = self.diagnosis.is_complete
        matches = {mistake.match for mistake in self.diagnosis.causes}
        return Fit(
            is_flawless=False,
            first_call=self._first_call(),
            is_explained_by_values=is_explained and not matches & {"symptom", "shape"},
            checks_passed=sum(map(attempt.passes, attempt.key.checks)),
            is_explained_by_shape=is_explained and "shape" in matches,
            right_shapes=sum(map(self._has_right_shape, attempt.calls)),
            calls_that_ran=sum(output is not None for output in attempt.outputs),
            lacks_a_name=error is not None and error.kind == "undefined_name",
            is_explained=is_explained,
        )

    def _first_call(self) -> int:
        attempt = self.attempt
        if not (attempt.calls and attempt.is_nearly_right(0)):
            return WRONG
        return NEARLY_RIGHT if 0 in attempt.wrong[MAIN] else RIGHT

    def _has_right_shape(self, call: int) -> bool:
        given = self.attempt.part(call, MAIN)
        return isinstance(given, Values) and given.shape == self.attempt.expected(call, MAIN).shape

    def _still_raises(self) -> bool:
        """True of our stub with lines added above the one that says it is not written."""
        problems = self.attempt.problems
        return len(problems) == len(self.attempt.calls) and all(
            problem.kind == "not_implemented" and self.is_in_own_lines(problem)
            for problem in problems
        )

    def is_in_own_lines(self, problem: Problem) -> bool:
        at, candidate = problem.location, self.approach.candidate
        return (
            at is not None
            and (at.file, at.cell) == (candidate.start.file, candidate.start.cell)
            and candidate.start.line <= at.line <= candidate.last_line
        )
