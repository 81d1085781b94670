"""The failure of a check whose child, or whose body, was stopped."""

from autograder.marking.reasons import Raised, Said
from autograder.marking.scorecard import Failure
from autograder.protocol.problems import TIMEOUTS, Problem
from autograder.wording import message


def failure_of_problem(problem: Problem) -> Failure:
    kind = "timeout" if problem.kind in TIMEOUTS else "error"
    return Failure(kind, reason=Raised(problem), location=problem.location)  # type: ignore[arg-type]


def failure_of_overrun(problem: Problem) -> Failure:
    """The reference's results keep the body within the limits, so the student's are the cause."""
    if problem.kind in TIMEOUTS:
        reason = message(
            "The check was stopped after {limit:g} s of work on what your code gave it. Look for "
            "a result that is far too large, or that never ends.",
            limit=problem.limit,
        )
        return Failure("timeout", reason=Said(reason))
    if problem.kind == "memory_limit":
        reason = message(
            "The check needed more than {limit:g} MB of memory for what your code gave it. Look "
            "for a result that is far too large.",
            limit=problem.limit,
        )
    else:
        reason = message(
            "The check could not use what your code gave it: {error}", error=problem.subject
        )
    return Failure("wrong form", reason=Said(reason))
