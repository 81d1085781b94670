"""What the numbers show where no known mistake explains them. Only public calls are used."""

import math
import re
from collections.abc import Iterator

import numpy as np

from autograder.course.settings import Exercise
from autograder.marking.attempt import MAIN, NEARLY_RIGHT, Attempt
from autograder.marking.comparison import agreeing, flat
from autograder.marking.key import Values
from autograder.protocol.values import Array

# What the errors that beginners meet most mean, by a pattern of their message.
ERRORS = {
    r"NameError: name '(xrange|raw_input)'": "{0} is Python 2. This course uses Python 3.",
    r"NameError: name '(\w+)'": (
        "Nothing in this file gives {0} a value. Check its spelling, and that this file imports it."
    ),
    r"has no attribute '(i?loc|values|columns|to_numpy|apply|iterrows)'|only integers, slices": (
        "The arguments are numpy arrays, not pandas tables. Index them with whole numbers, "
        "as in a[:, 0]."
    ),
    r"bitwise_xor|operand type\(s\) for \^": "In Python, ^ is not a power. Write ** for that.",
    r"not aligned|mismatch in its core dimension": (
        "In a matrix product, the left side needs as many columns as the right side has rows. "
        "Print the shape of each side."
    ),
    r"could not be broadcast": (
        "+, - and * work entry by entry, so the shapes must fit. The matrix product is @. "
        "Print the shape of each side."
    ),
    r"only 0-dimensional arrays|an array element with a sequence": (
        "A whole array stands where one number is needed. math's functions, float() and a "
        "single entry each take one number, and numpy's functions take arrays."
    ),
    r"Cannot interpret '\d+' as a data type": "A shape is one argument: np.zeros((rows, columns)).",
    r"object is not callable": (
        "A value is used as a function. Look for a missing *, round brackets for an index, or a "
        "variable that has a function's name, such as sum."
    ),
    r"list assignment index": "A list does not grow by assignment. Use append to add an entry.",
    r"is out of bounds|index out of range": "Indices run from 0 to the length minus 1.",
    r"^EOFError": "Nobody types while the checks run. Take input() out of the function.",
}
OTHER_VERSION = re.compile(
    r"TypeError: (\w+\(\) )?got an unexpected keyword|ImportError: cannot|ModuleNotFoundError"
    r"|AttributeError: .*(was removed|no attribute '(itemset|ptp|as_matrix|ix)')"
)


def observe(attempt: Attempt, exercise: Exercise) -> Iterator[str]:
    candidate, documented = attempt.setup.candidate, exercise.parameters
    given = candidate.parameters
    reordered = given != documented and sorted(given) == sorted(documented)
    if (reordered and not attempt.setup.order) or not candidate.accepts(len(documented)):
        yield f"The checks pass arguments by position, as ({', '.join(documented)})."
    error = _first_public_error(attempt)
    if variables := attempt.result.loaded.variables:
        yield (
            f"It reads {', '.join(variables[:5])} from outside the function. "
            "All that changes from call to call must come from its arguments."
        )
    elif not other_installation(attempt):
        matches = ((re.search(pattern, error), meaning) for pattern, meaning in ERRORS.items())
        yield from [meaning.format(*found.groups()) for found, meaning in matches if found][:1]
    public = [call for call in attempt.calls if call < attempt.key.public_calls]
    wrong = [
        (part, name)
        for part, name in enumerate(exercise.returns)
        if part not in attempt.stood_in and attempt.wrong[part].intersection(public)
    ]
    if wrong:
        yield from _about_part(attempt, public, *wrong[0])
    for part, name in wrong[1:]:
        # A record of steps that starts right shows at which step things go wrong.
        yield from _partly_right(attempt, part, name)


def other_installation(attempt: Attempt) -> str | None:
    """Why code that fails here may have run on the student's own machine."""
    error = _first_public_error(attempt)
    skipped = [each.message for each in attempt.result.loaded.skipped if "NameError" in error]
    for message in (error, *skipped):
        if absent := re.match(r"ModuleNotFoundError: No module named '(\w{1,100})'", message):
            return f"It needs {absent[1]}, which is neither installed here nor in the hand-in."
        if OTHER_VERSION.match(message):
            return f"It may be written for another version of a library: {message[:200]}."
    return None


def _first_public_error(attempt: Attempt) -> str:
    calls = [call for call in sorted(attempt.wrong[MAIN]) if call < attempt.key.public_calls]
    problem = attempt.returned[calls[0]].problem if calls else None
    return problem.message if problem else ""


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
    if not np.isfinite(pairs[first][0]).all():
        yield (
            f"{name} holds NaN or infinity. Look for a division by zero, the root of a negative "
            "number, or values that grow at every step."
        )
    elif factor := _factor(attempt, pairs):
        yield f"{name} is always {factor} the right value."
    elif all(agreeing(a, b, NEARLY_RIGHT).all() for a, b in pairs.values()):
        yield (
            f"{name} is close but not exact. Look for rounding, single precision, or a small "
            "constant added."
        )
    else:
        yield from _partly_right(attempt, part, name)


def _partly_right(attempt: Attempt, part: int, name: str) -> Iterator[str]:
    call = min(attempt.wrong[part])
    given, right = attempt.part(call, part), attempt.expected(call, part)
    if isinstance(given, Values) and given.shape == right.shape and len(right.shape) == 1:
        agree = agreeing(flat(given), flat(right), attempt.key.calls[call].rtol)
        if agree.any():
            yield (
                f"{name} first differs at index {np.argmin(agree)}, and {agree.sum()} of its "
                f"{agree.size} entries are right."
            )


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
