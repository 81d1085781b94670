"""What the numbers show where no known mistake explains them. Only public calls are used."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from autograder.course.settings import Exercise
from autograder.marking import findings as found
from autograder.marking.attempt import NEARLY_RIGHT, Attempt
from autograder.marking.comparison import agreeing, flat, ratio_of
from autograder.marking.key import Values
from autograder.protocol.problems import Problem
from autograder.protocol.values import Array

MAX_NAMES = 5
MAX_ERROR = 200
POWERS_OF_ROWS = (0, 1, -1, 2, -2, 0.5, -0.5)
# For each call whose value has the right shape: the given numbers, and the right ones.
Pairs = dict[int, tuple[Array, Array]]


def observe(attempt: Attempt, exercise: Exercise) -> Iterator[found.Finding]:
    yield from _about_the_call(attempt, exercise)
    wrong = [
        (part, name)
        for part, name in enumerate(exercise.returns)
        if part not in attempt.stood_in and attempt.wrong[part].intersection(attempt.public_calls)
    ]
    if wrong:
        yield from _about_value(attempt, *wrong[0])
    for part, name in wrong[1:]:
        # A record of steps that starts right shows at which step things go wrong.
        yield from _partly_right(attempt, part, name)


def other_installation(attempt: Attempt) -> found.Finding | None:
    """Why code that fails here may have run on the student's own machine."""
    error = attempt.first_public_error or attempt.replies.loaded.problem
    if error is None:
        return None
    skipped = attempt.replies.loaded.skipped if error.kind == "undefined_name" else ()
    return next(filter(None, map(installation_flag, (error, *skipped))), None)


def installation_flag(problem: Problem) -> found.Finding | None:
    if problem.kind == "missing_library":
        return found.MissingLibrary(problem.subject[:MAX_ERROR])
    if problem.kind == "library_version":
        return found.OtherLibraryVersion(problem.message[:MAX_ERROR].rstrip("."))
    return None


def _about_the_call(attempt: Attempt, exercise: Exercise) -> Iterator[found.Finding]:
    approach, documented = attempt.approach, exercise.parameters
    given = approach.candidate.parameters
    is_reordered = given != documented and sorted(given) == sorted(documented)
    if not approach.slots and (is_reordered or not approach.candidate.accepts(len(documented))):
        yield found.PassedByPosition(documented)
    error = attempt.first_public_error or attempt.replies.loaded.problem
    if variables := attempt.outside_variables:
        yield found.ReadsOutside(variables[:MAX_NAMES])
    is_about_them = variables and error and error.kind == "undefined_name"
    if error and not (is_about_them or other_installation(attempt)):
        yield found.ErrorMeaning(error)


def _about_value(attempt: Attempt, part: int, name: str) -> Iterator[found.Finding]:
    calls = attempt.public_calls
    if _grows(attempt, part):
        yield found.KeepsEarlierCalls(name)
        return
    right = len(calls) - len(attempt.wrong[part].intersection(calls))
    if right > 1:
        yield found.RightOnSome(name, right, len(calls))
    pairs = _pairs(attempt, part)
    first = min(attempt.wrong[part])
    if first not in pairs:
        return
    if not np.isfinite(pairs[first][0]).all():
        yield found.NeverFinite(name)
    elif factor := _factor(attempt, pairs, name):
        yield factor
    elif all(agreeing(given, right, NEARLY_RIGHT).all() for given, right in pairs.values()):
        yield found.Imprecise(name)
    else:
        yield from _partly_right(attempt, part, name)


def _grows(attempt: Attempt, part: int) -> bool:
    """True if each call's value is the last call's with more entries."""
    values = [attempt.part(call, part) for call in attempt.public_calls]
    data = [each.data for each in values if isinstance(each, Values) and each.data]
    pairs = itertools.pairwise(data)
    return len(data) > 2 and all(later != one and later.startswith(one) for one, later in pairs)


def _pairs(attempt: Attempt, part: int) -> Pairs:
    pairs = {}
    for call in attempt.public_calls:
        value, expected = attempt.part(call, part), attempt.expected(call, part)
        if isinstance(value, Values) and value.shape == expected.shape:
            pairs[call] = flat(value), flat(expected)
    return pairs


def _partly_right(attempt: Attempt, part: int, name: str) -> Iterator[found.Finding]:
    call = min(attempt.wrong[part])
    given, right = attempt.part(call, part), attempt.expected(call, part)
    if isinstance(given, Values) and given.shape == right.shape and len(right.shape) == 1:
        agree = agreeing(flat(given), flat(right), attempt.key.calls[call].rtol)
        if agree.any():
            yield found.FirstDifference(name, int(np.argmin(agree)), int(agree.sum()), agree.size)


def _factor(attempt: Attempt, pairs: Pairs, name: str) -> found.Finding | None:
    """A factor that holds on every call: a constant, or one times a power of the row count."""
    ratios = list(filter(None, (ratio_of(*pair) for pair in pairs.values())))
    if len(ratios) < max(len(pairs), 2):
        return None
    rows = [_rows(attempt, call) for call in pairs]
    for power in POWERS_OF_ROWS:
        first, *others = (ratio / m**power for ratio, m in zip(ratios, rows, strict=True))
        if not all(math.isclose(other, first, rel_tol=1e-4) for other in others):
            continue
        if power:
            return found.FactorOfRows(name, first, power)
        return None if math.isclose(first, 1, abs_tol=5e-4) else found.ConstantFactor(name, first)
    return None


def _rows(attempt: Attempt, call: int) -> int:
    shapes = (each.shape for each in attempt.key.calls[call].arguments if each.shape)
    return next(shapes, (1,))[0] or 1
