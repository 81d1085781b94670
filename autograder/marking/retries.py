"""Other ways to run a function that failed. A retry proposes those that the failure suggests."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from autograder.course.settings import Exercise, Settings
from autograder.marking.approach import Approach
from autograder.marking.sizes import order_by_names, readings_of, slots_with_sizes
from autograder.marking.trial import Trial
from autograder.protocol.problems import Problem
from autograder.protocol.value_types import Handle
from autograder.protocol.values import NOTHING

# Top-level code that was left out could have prevented an error of one of these kinds.
LACKS = frozenset(
    {"undefined_name", "missing_member", "missing_library", "library_version", "wants_table"}
)


@dataclass(frozen=True)
class FailedHelpers:
    """The folded names of an exercise's helpers, if any of them failed its own exercise."""

    names: tuple[str, ...] = ()
    timed_out: bool = False
    # They all passed, but the hand-in has other definitions that a caller may reach.
    only_namesakes: bool = False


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
    # Getting further is not enough. The main value must be right, or a known mistake's.
    needs_proof: bool = False
    # It is the fairer of two runs that fit equally well.
    wins_a_tie: Callable[[FailedHelpers], bool] = lambda helpers: False


def wide_integers(now: Situation) -> Iterator[Approach]:
    """An integer may have overflowed here that would not on the student's own machine."""
    if now.approach.candidate.narrow_integers:
        yield now.approach.but(wide_integers=True)


def own_order(now: Situation) -> Iterator[Approach]:
    """Parameters with documented names stand in other places."""
    # Code that is right on some call already takes the documented order.
    if now.approach.slots or now.best.attempt.right_calls:
        return
    count = len(now.exercise.parameters)
    order = order_by_names(now.approach.candidate.parameters[:count], now.exercise)
    if order != tuple(sorted(order)):
        yield now.approach.but(slots=order)


def swapped_numbers(now: Situation) -> Iterator[Approach]:
    """Its two single numbers, such as a rate and a count, have other names and may be swapped."""
    attempt, documented = now.best.attempt, now.exercise.parameters
    if now.approach.slots or attempt.right_calls or not attempt.calls:
        return
    places = [place for place, each in enumerate(attempt.key.calls[0].arguments) if each.plain]
    own = now.approach.candidate.parameters
    if len(places) == 2 and not any(documented[place] in own for place in places):
        other = dict(zip(places, reversed(places), strict=True))
        yield now.approach.but(slots=tuple(other.get(i, i) for i in range(len(documented))))


def counting_from_one(now: Situation) -> Iterator[Approach]:
    """Its language counts from 1, and an argument may hold indexes that count from 0."""
    calls = now.best.attempt.key.calls
    if now.approach.candidate.first_index != 1 or now.best.attempt.right_calls:
        return
    for place, values in enumerate(zip(*(call.arguments for call in calls), strict=True)):
        if all(each.kind == "int" and len(each.shape) == 1 for each in values):
            yield now.approach.but(from_one=(place,))


def guarded_printing(now: Situation) -> Iterator[Approach]:
    """Its error may come from a line that only reports progress."""
    error = now.best.attempt.first_public_error
    if error and now.approach.candidate.prints and not now.approach.printing_error:
        yield now.approach.but(printing_error=error)


def unwrapped_result(now: Situation) -> Iterator[Approach]:
    """It returns something that is not numbers, and may hold them."""
    parts = (part for reply in now.best.attempt.returned for part in reply.parts)
    if any(isinstance(part, Handle) and part.type_name != NOTHING for part in parts):
        yield now.approach.but(unwraps=True)


def added_sizes(now: Situation) -> Iterator[Approach]:
    """It takes a count as one more parameter, whose name may have several meanings."""
    if any(now.best.attempt.wrong):
        for slots in slots_with_sizes(now.approach.candidate, now.exercise, now.settings):
            yield now.approach.but(slots=slots)


def old_library(now: Situation) -> Iterator[Approach]:
    """It does what an older version of a library allowed."""
    if now.has_raised("old_library"):
        yield now.approach.but(old_library=True)


def as_defined(now: Situation) -> Iterator[Approach]:
    """Later code reuses a name that it needs, and may have changed it or never have ended."""
    replies = now.best.attempt.replies
    if stop := replies.stopped:
        was_loading = not replies.returned and not now.best.is_in_own_lines(stop)
        is_suspect = was_loading and not now.helpers.timed_out
    else:
        is_suspect = replies.loaded.redefined_later
    if is_suspect:
        yield now.approach.but(as_defined=True)


def stand_ins(now: Situation) -> Iterator[Approach]:
    """A helper failed its own exercise, and one bug is charged once."""
    if now.helpers.names:
        yield with_stand_ins(now.approach, now.helpers, now.best)


def global_sizes(now: Situation) -> Iterator[Approach]:
    """It reads a count from outside itself."""
    undefined = {error.subject for error in now.errors if error.kind == "undefined_name"}
    names = undefined.union(now.best.attempt.replies.loaded.variables)
    if not any(now.best.attempt.wrong):
        return
    for sizes in readings_of(names, now.exercise, now.settings):
        yield now.approach.but(globals=sizes)


def tables(now: Situation) -> Iterator[Approach]:
    """It was written for tables with labels. A table would hide a forgotten axis in other code."""
    attempt = now.best.attempt
    if attempt.right_calls or not (
        now.approach.candidate.uses_table or now.has_raised("wants_table")
    ):
        return
    shapes = [argument.shape for argument in attempt.key.calls[0].arguments]
    arrays = tuple(place for place, shape in enumerate(shapes) if shape)
    two_axes = tuple(place for place in arrays if len(shapes[place]) == 2)
    # The data comes before the parameters of a model, which are seldom kept in a table.
    for places in filter(None, (two_axes, arrays[:2], arrays)):
        yield now.approach.but(tables=places)


def whole_file(now: Situation) -> Iterator[Approach]:
    """A top-level statement that was left out could be what it lacks."""
    attempt = now.best.attempt
    loaded = attempt.replies.loaded
    lacks = any(problem.kind in LACKS for problem in attempt.problems)
    if loaded.is_function and (lacks or attempt.outside_variables):
        yield now.approach.but(whole_file=True)


RETRIES = (
    Retry(wide_integers, wins_a_tie=lambda helpers: True),
    Retry(own_order, lasts=True),
    Retry(added_sizes),
    Retry(old_library, lasts=True),
    Retry(as_defined, cures_a_stop=True),
    # This comes before the other contracts, so that a helper's slip is not its caller's too.
    Retry(
        stand_ins,
        lasts=True,
        cures_a_stop=True,
        wins_a_tie=lambda helpers: not helpers.only_namesakes,
    ),
    Retry(global_sizes),
    Retry(tables, needs_proof=True),
    Retry(swapped_numbers, needs_proof=True),
    Retry(counting_from_one, needs_proof=True),
    Retry(unwrapped_result, needs_proof=True),
    Retry(whole_file),
    # This comes last, since an error that another retry cures was no fault of the printing.
    Retry(guarded_printing, needs_proof=True),
)


def with_stand_ins(approach: Approach, helpers: FailedHelpers, trial: Trial) -> Approach:
    """Where the key holds no answers for tokens, the stand-ins ask for the right values."""
    asks = trial.attempt.key.answers_with_stand_ins is None
    return approach.but(stand_ins=helpers.names, asks_for_helpers=asks)
