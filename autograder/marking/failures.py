"""Why one check failed, in numbers that a student can work with."""

import math
from functools import lru_cache

import numpy as np

from autograder.course.settings import Exercise
from autograder.marking import reasons
from autograder.marking.attempt import Attempt
from autograder.marking.comparison import agreeing, flat
from autograder.marking.key import MAIN, Check, Expectation, Values
from autograder.marking.scorecard import Entry, Excerpt, Failure
from autograder.protocol.problems import TIMEOUTS, Problem
from autograder.protocol.value_types import Handle, Numbers
from autograder.protocol.values import NOTHING

MAX_SHOWN = 24
SHOWN_OF_A_LONG_ARRAY = 4
ENTRIES_SHOWN = 3


def first_unmet(check: Check, attempt: Attempt) -> Expectation:
    return next(each for each in check.expectations if not attempt.meets(each))


def was_made(call: int, attempt: Attempt) -> bool:
    """True also of the call in which it was stopped."""
    return call in attempt.calls or (call == len(attempt.calls) and bool(attempt.replies.stopped))


def wrong_part(unmet: Expectation, attempt: Attempt) -> int | None:
    return next(
        (part for part in unmet.parts or (MAIN,) if unmet.call in attempt.wrong[part]), None
    )


def failure_of(check: Check, attempt: Attempt, exercise: Exercise) -> Failure:
    unmet = first_unmet(check, attempt)
    if problem := attempt.replies.loaded.problem:
        return failure_from(problem)
    if not was_made(unmet.call, attempt):
        return Failure("not run")
    if unmet.call in attempt.calls:
        failure = _mismatch(unmet, attempt, exercise)
        failure.printed = attempt.returned[unmet.call].printed
    else:
        assert attempt.replies.stopped
        failure = failure_from(attempt.replies.stopped)
    arguments = map(_argument, attempt.key.calls[unmet.call].arguments)
    failure.arguments = dict(zip(exercise.parameters, arguments, strict=True))
    return failure


def failure_from(problem: Problem) -> Failure:
    return Failure(
        "timeout" if problem.kind in TIMEOUTS else "error",
        reason=reasons.Raised(problem),
        location=problem.location,
    )


def differing(attempt: Attempt, call: int, part: int, limit: int) -> tuple[tuple[Entry, ...], int]:
    """The first entries that differ and how many more do, if the shape is right."""
    given, right = attempt.part(call, part), attempt.expected(call, part)
    if part in attempt.stood_in or not (isinstance(given, Values) and given.shape == right.shape):
        return (), 0
    ours, theirs = flat(right), flat(given)
    places = np.flatnonzero(~agreeing(theirs, ours, attempt.key.calls[call].rtol))
    entries = tuple(
        Entry(_index(place, right.shape), f"{ours[place]:.7g}", f"{theirs[place]:.7g}")
        for place in places[:limit].tolist()
    )
    return entries, places.size - len(entries)


def _index(place: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(place, shape))) if shape else ()


def _mismatch(unmet: Expectation, attempt: Attempt, exercise: Exercise) -> Failure:
    reply = attempt.returned[unmet.call]
    if reply.problem:
        return failure_from(reply.problem)
    if reply.parts == [Handle(NOTHING)]:
        return Failure(
            "wrong form", reason=reasons.ReturnsNothing(reasons.Returns(exercise.returns))
        )
    part = wrong_part(unmet, attempt)
    if part is None and unmet.of == "arguments":
        changed = (name for i, name in enumerate(exercise.parameters) if i in reply.changed)
        return Failure("changed its arguments", reason=reasons.ChangedArguments(tuple(changed)))
    if part is None or attempt.part(unmet.call, part) is None:
        error = attempt.approach.printing_error
        location = error.location if error else None
        return Failure("wrong form", reason=_other_contract(attempt, exercise), location=location)
    return _wrong_value(attempt, unmet.call, part, exercise.returns[part])


def _wrong_value(attempt: Attempt, call: int, part: int, name: str) -> Failure:
    given, expected = attempt.part(call, part), attempt.expected(call, part)
    if not isinstance(given, Values):
        reason = (
            reasons.IsNothing(name) if given == NOTHING else reasons.NotNumbers(name, str(given))
        )
        return Failure("wrong form", reason=reason)
    if given.shape != expected.shape:
        shapes = reasons.Shape(expected.shape), reasons.Shape(given.shape)
        failure = Failure("wrong shape", reason=reasons.WrongShape(name, *shapes))
    elif not np.isfinite(flat(given)).all():
        failure = Failure("not a number", reason=reasons.NotFinite(name))
    else:
        failure = Failure("wrong value", reason=reasons.WrongValue(name))
    # Beside a stand-in, the numbers are summaries that would mean nothing to the student.
    if part not in attempt.stood_in:
        failure.right, failure.given = _excerpt(expected), _excerpt(given)
    if math.prod(expected.shape) > MAX_SHOWN:
        failure.entries = differing(attempt, call, part, ENTRIES_SHOWN)[0]
    return failure


def _other_contract(attempt: Attempt, exercise: Exercise) -> reasons.AnyReason:
    approach, layout = attempt.approach, attempt.layout
    if not layout.is_documented:
        names = dict(zip(layout.places, exercise.returns, strict=True))
        given = reasons.Returns(tuple(map(names.get, range(layout.returned))))
        return reasons.OtherReturns(reasons.Returns(exercise.returns), given)
    if approach.printing_error:
        return reasons.PrintingRaises(approach.printing_error)
    if approach.unwraps:
        return reasons.Wrapped(reasons.Returns(exercise.returns))
    if approach.globals:
        return reasons.NeedsGlobals(tuple(size.name for size in approach.globals))
    if approach.tables:
        return reasons.NeedsTable()
    return reasons.OtherParameters(exercise.parameters, approach.candidate.parameters)


def _excerpt(values: Values, *, is_of_integers: bool = False) -> Excerpt:
    size = math.prod(values.shape)
    shown = flat(values)[: SHOWN_OF_A_LONG_ARRAY if size > MAX_SHOWN else size]
    return Excerpt(values.shape, tuple(f"{x:.7g}" for x in shown.tolist()), is_of_integers)


# A class fails on the same few inputs.
@lru_cache(maxsize=1024)
def _argument(value: Numbers) -> Excerpt:
    is_of_integers = value.kind == "int" and not value.plain
    return _excerpt(Values(value.shape, value.data), is_of_integers=is_of_integers)
