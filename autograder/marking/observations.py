"""What the numbers show where no known mistake explains them. Only public calls are used."""

import math
from collections.abc import Iterator

import numpy as np

from autograder.course.settings import Exercise
from autograder.marking.attempt import Attempt
from autograder.marking.comparison import agreeing, flat
from autograder.marking.key import Values
from autograder.runner.values import Array

NEARLY_RIGHT = 0.002


def observe(attempt: Attempt, exercise: Exercise) -> Iterator[str]:
    given = attempt.setup.candidate.parameters
    if given != exercise.parameters and sorted(given) == sorted(exercise.parameters):
        yield f"The checks pass arguments by position, as ({', '.join(exercise.parameters)})."
    if variables := attempt.result.loaded.variables:
        yield (
            f"It reads {', '.join(variables[:5])} from outside the function. "
            "All that changes from call to call must come from its arguments."
        )
    public = [call for call in attempt.calls if call < attempt.key.public_calls]
    for part, name in enumerate(exercise.returns):
        if part not in attempt.stood_in and attempt.wrong[part].intersection(public):
            yield from _about_part(attempt, public, part, name)
            return


def _about_part(attempt: Attempt, calls: list[int], part: int, name: str) -> Iterator[str]:
    pairs: dict[int, tuple[Array, Array]] = {}
    for call in calls:
        value, expected = attempt.part(call, part), attempt.expected(call, part)
        if isinstance(value, Values) and value.shape == expected.shape:
            pairs[call] = flat(value), flat(expected)
    first = min(attempt.wrong[part])
    if len(wrong := attempt.wrong[part].intersection(calls)) < len(calls) - 1:
        yield (
            f"{name} is right on {len(calls) - len(wrong)} of the {len(calls)} public inputs. "
            "Look at what sets this one apart, such as its size or its type."
        )
    if first not in pairs:
        return
    given, right = pairs[first]
    if not np.isfinite(given).all():
        yield (
            f"{name} holds NaN or infinity. Look for a division by zero, the root of a negative "
            "number, or values that grow at every step."
        )
    elif factor := _factor(attempt, pairs):
        yield f"{name} is always {factor} the right value."
    elif all(agreeing(a, b, NEARLY_RIGHT).all() for a, b in pairs.values()):
        yield f"{name} is close but not exact. Look for rounding, or a small constant added."
    elif len(attempt.expected(first, part).shape) == 1:
        agree = agreeing(given, right, attempt.key.calls[first].rtol)
        place = int(np.argmin(agree))
        others = f"; {agree.sum()} of its {agree.size} entries are right" if agree.any() else ""
        yield f"{name} first differs at index {place}{others}."


def _factor(attempt: Attempt, pairs: dict[int, tuple[Array, Array]]) -> str | None:
    """A factor that holds on every call: a constant, or one times a power of the row count."""
    ratios, rows = [], []
    for call, (given, right) in pairs.items():
        largest = int(np.argmax(np.abs(right)))
        ratio = float(given[largest]) / float(right[largest]) if right[largest] else math.nan
        if not (0 < abs(ratio) < 1e100 and agreeing(given, right * ratio, 1e-5).all()):
            return None
        ratios.append(ratio)
        rows.append((attempt.key.calls[call].arguments[0].shape or (1,))[0])
    powers = {0: "", 1: "m", -1: "1/m", 2: "m squared", -2: "1/m squared"}
    powers_of_root = {0.5: "the root of m", -0.5: "1 over the root of m"}
    for power, words in (powers | powers_of_root).items() if len(ratios) > 1 else ():
        constants = [ratio / m**power for ratio, m in zip(ratios, rows, strict=True)]
        if all(math.isclose(each, constants[0], rel_tol=1e-4) for each in constants):
            number = f"{constants[0]:.4g}"
            if not words:
                return None if number == "1" else f"{number} times"
            scale = "" if number == "1" else f"{number} times "
            return f"{scale}{words} (m is the number of rows) times"
    return None
