"""Why one check failed, in words and numbers that a student can work with."""

import math

import numpy as np

from autograder.course.settings import Exercise
from autograder.marking.attempt import MAIN, Attempt
from autograder.marking.comparison import flat
from autograder.marking.key import Check, Expectation, Values
from autograder.marking.scorecard import Failure
from autograder.protocol.messages import Numbers

MAX_SHOWN = 24
SHOWN_OF_A_LONG_VECTOR = 4


def failure_of(check: Check, attempt: Attempt, exercise: Exercise) -> Failure:
    unmet = next(each for each in check.expectations if not attempt.meets(each))
    result, call = attempt.result, unmet.call
    if problem := result.loaded.problem:
        return Failure("error", problem.message, location=problem.location)
    if call > len(attempt.calls) or (call == len(attempt.calls) and not result.stopped):
        return Failure("not run")
    if call in attempt.calls:
        failure = _mismatch(unmet, attempt, exercise)
        failure.printed = attempt.returned[call].printed
    else:
        assert result.stopped
        problem = result.stopped.problem
        kind = "timeout" if result.stopped.timeout else "error"
        failure = Failure(kind, f"{problem.message}.", location=problem.location)  # type: ignore[arg-type]
    arguments = attempt.key.calls[call].arguments
    failure.inputs = dict(zip(exercise.parameters, map(_argument, arguments), strict=True))
    return failure


def _mismatch(unmet: Expectation, attempt: Attempt, exercise: Exercise) -> Failure:
    call, reply = unmet.call, attempt.returned[unmet.call]
    if reply.problem:
        return Failure("error", reply.problem.message, location=reply.problem.location)
    part = next((p for p in unmet.parts or (MAIN,) if call in attempt.wrong[p]), None)
    if part is None and unmet.of == "arguments":
        changed = [name for i, name in enumerate(exercise.parameters) if i in reply.changed]
        return Failure("changed its arguments", f"It changed the caller's {' and '.join(changed)}.")
    if part is None or (given := attempt.part(call, part)) is None:
        return Failure("wrong form", _form_message(attempt, exercise))
    name, expected = exercise.returns[part], attempt.expected(call, part)
    if isinstance(given, str):
        what = "None" if given == "NoneType" else f"a {given}"
        failure = Failure("wrong form", f"{name} must hold numbers, but it is {what}.")
        failure.expected, failure.actual = shown(expected), what
        return failure
    if given.shape != expected.shape:
        message = f"{name} should be {described(expected)}, but it is {described(given)}."
        failure = Failure("wrong shape", message)
    elif not np.isfinite(flat(given)).all():
        failure = Failure("not a number", f"{name} holds NaN or infinity.")
    else:
        failure = Failure("wrong value", f"{name} is not right.")
    # Beside a stand-in, the numbers are summaries that would mean nothing to the student.
    if part not in attempt.stood_in:
        failure.expected, failure.actual = shown(expected), shown(given)
    return failure


def _form_message(attempt: Attempt, exercise: Exercise) -> str:
    if attempt.form == attempt.documented_form:
        given = ", ".join(attempt.setup.candidate.parameters)
        return f"It should take ({', '.join(exercise.parameters)}), but it takes ({given})."
    count, *places = attempt.form
    names = dict(zip(places, exercise.returns, strict=True))

    def listed(items: list[str]) -> str:
        return f"{items[0]} alone" if len(items) == 1 else f"({', '.join(items)})"

    given = listed([names.get(place, "something else") for place in range(count)] or ["nothing"])
    return f"It should return {listed(list(exercise.returns))}, but it returns {given}."


def described(values: Values) -> str:
    if len(values.shape) > 1:
        return f"a {' x '.join(map(str, values.shape))} array"
    return f"{values.shape[0]} numbers" if values.shape else "one number"


def shown(values: Values, digits: int = 7) -> str:
    size = math.prod(values.shape)
    cut = size > MAX_SHOWN
    texts = [f"{x:.{digits}g}" for x in flat(values)[: SHOWN_OF_A_LONG_VECTOR if cut else size]]
    if cut or len(values.shape) > 2 or not size:
        return f"{described(values)}: [{', '.join(texts)}, ...]" if size else "[]"
    if len(values.shape) < 2:
        return f"[{', '.join(texts)}]" if values.shape else texts[0]
    width = values.shape[1]
    rows = (", ".join(texts[start : start + width]) for start in range(0, size, width))
    return f"[[{'], ['.join(rows)}]]"


def _argument(value: Numbers) -> str:
    text = shown(Values(value.shape, value.data))
    return f"{text} (of integer type)" if value.kind == "int" and not value.plain else text
