"""What an instructor needs to judge a wrong answer: its failed calls, and who else gave it."""

import hashlib
import math

import numpy as np

from autograder.course.settings import Exercise
from autograder.marking.attempt import Attempt
from autograder.marking.comparison import flat
from autograder.marking.failures import differing, first_unmet, was_made, wrong_part
from autograder.marking.key import MAIN, Check, Part, Values
from autograder.marking.runner import Runner
from autograder.marking.scorecard import Dispute

MAX_DISPUTES = 3
MAX_ENTRIES = 20
MAX_LINE = 200
# A call on more numbers than this is kept only if no smaller one failed.
SMALL_CALL = 400
# Outputs that agree to this many digits of their largest entry are equal.
EQUAL_DIGITS = 5


def disputes_of(attempt: Attempt, exercise: Exercise, runner: Runner) -> list[Dispute]:
    failed: dict[int, Check] = {}
    for check in attempt.key.checks:
        if not (check.live or attempt.passes(check)):
            failed.setdefault(first_unmet(check, attempt).call, check)

    def size(call: int) -> int:
        return sum(math.prod(each.shape) for each in attempt.key.calls[call].arguments)

    made = [call for call in failed if was_made(call, attempt)]
    chosen = [call for call in made if size(call) <= SMALL_CALL] or sorted(made, key=size)[:1]
    return [_dispute(failed[call], attempt, exercise, runner) for call in chosen[:MAX_DISPUTES]]


def _dispute(check: Check, attempt: Attempt, exercise: Exercise, runner: Runner) -> Dispute:
    unmet, approach = first_unmet(check, attempt), attempt.approach
    call, setup = unmet.call, approach.setup(len(exercise.parameters))
    arguments = approach.arguments(attempt.key.calls[call].arguments)
    named = dict(zip(approach.names(exercise.parameters), arguments, strict=True))
    dispute = Dispute(check.name, named, setup.forms, setup.globals)
    problem = attempt.returned[call].problem if call in attempt.calls else attempt.replies.stopped
    if problem:
        dispute.problem = problem
        if at := problem.location:
            dispute.line = runner.lines(at, at.line).strip()[:MAX_LINE]
    elif (part := wrong_part(unmet, attempt)) is not None:
        dispute.value = exercise.returns[part]
        dispute.entries, dispute.more = differing(attempt, call, part, MAX_ENTRIES)
    return dispute


def digest_of_outputs(attempt: Attempt) -> str:
    """Equal for two attempts whose main values, or whose errors, are equal on every call."""
    digest = hashlib.sha256()
    for call in attempt.calls:
        problem = attempt.returned[call].problem
        digest.update(problem.message.encode() if problem else _rounded(attempt.part(call, MAIN)))
    return digest.hexdigest()[:16]


def _rounded(part: Part) -> bytes:
    if not isinstance(part, Values):
        return repr(part).encode()
    numbers = np.nan_to_num(flat(part), nan=0, posinf=0, neginf=0)
    largest = float(np.abs(numbers).max(initial=0))
    # An odd factor keeps round numbers, which are common, off the boundaries of rounding.
    steps = np.rint(numbers / (largest or 1) * (math.pi * 10 ** (EQUAL_DIGITS - 1)))
    outline = f"{part.shape} {largest / math.pi:.{EQUAL_DIGITS}g}"
    return outline.encode() + bytes(steps.astype(np.int32))
