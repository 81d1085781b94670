"""Other ways to run a function that failed. A retry proposes those that the failure suggests."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from autograder.course.settings import Exercise, Settings
from autograder.languages.names import fold
from autograder.marking.approach import Approach
from autograder.marking.trial import Trial
from autograder.protocol.problems import Problem

# Top-level code that was left out could have prevented an error of one of these kinds.
LACKS = frozenset(
    {"undefined_name", "missing_member", "missing_library", "library_version", "wants_table"}
)


@dataclass(frozen=True)
class FailedHelpers:
    """The folded names of an exercise's helpers, if any of them failed its own exercise."""

    names: tuple[str, ...] = ()
    timed_out: bool = False


@dataclass(frozen=True)
class Situation:
    """What a retry knows."""

    settings: Settings
    exercise: Exercise
    helpers: FailedHelpers
    best: Trial
    # The best trial's approach, with whatever the lasting retries have added since.
    approach: Approach
    # Every error of this definition so far, under any approach.
    errors: list[Problem]

    def has_raised(self, kind: str) -> bool:
        return any(error.kind == kind for error in self.errors)


class Retry(NamedTuple):
    propose: Callable[[Situation], Iterator[Approach]]
    # Later retries build on it even if it did not help alone.
    lasts: bool = False
    # It may cure code that was stopped at a limit.
    cures_a_stop: bool = False


def own_order(now: Situation) -> Iterator[Approach]:
    """Parameters with documented names stand in other places."""
    # Code that is right on some call already takes the documented order.
    if now.approach.slots or now.best.attempt.right_calls:
        return
    count = len(now.exercise.parameters)
    order = order_by_names(now.approach.candidate.parameters[:count], now.exercise)
    if order != tuple(sorted(order)):
        yield now.approach.but(slots=order)


def old_library(now: Situation) -> Iterator[Approach]:
    """It does what an older version of a library allowed."""
    if now.has_raised("old_library"):
        yield now.approach.but(old_library=True)


def stand_ins(now: Situation) -> Iterator[Approach]:
    """A helper failed its own exercise, and one bug is charged once."""
    if now.helpers.names:
        yield with_stand_ins(now.approach, now.helpers, now.best)


def whole_file(now: Situation) -> Iterator[Approach]:
    """A top-level statement that was left out could be what it lacks."""
    attempt = now.best.attempt
    loaded = attempt.replies.loaded
    lacks = any(problem.kind in LACKS for problem in attempt.problems)
    if loaded.is_function and (lacks or loaded.variables):
        yield now.approach.but(whole_file=True)


RETRIES = (
    Retry(own_order),
    Retry(old_library, lasts=True),
    Retry(stand_ins, lasts=True, cures_a_stop=True),
    Retry(whole_file),
)


def with_stand_ins(approach: Approach, helpers: FailedHelpers, trial: Trial) -> Approach:
    """Where the key holds no answers for tokens, the stand-ins ask for the right values."""
    asks = trial.attempt.key.answers_with_stand_ins is None
    return approach.but(stand_ins=helpers.names, asks_for_helpers=asks)


def order_by_names(parameters: tuple[str, ...], exercise: Exercise) -> tuple[int, ...]:
    """The documented position of each parameter. Those with other names fill the gaps in order."""
    documented = [fold(name) for name in exercise.parameters]
    given = [fold(name) for name in parameters]
    if len(set(given)) != len(documented):
        return tuple(range(len(documented)))
    unnamed = (place for place, name in enumerate(documented) if name not in given)
    return tuple(documented.index(name) if name in documented else next(unnamed) for name in given)
