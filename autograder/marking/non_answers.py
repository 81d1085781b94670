"""Results that show no work: a fixed answer, nothing, zeros, or an argument given back."""

import math

from autograder.marking.attempt import Attempt
from autograder.marking.comparison import flat, part_of
from autograder.marking.findings import Worthless
from autograder.marking.key import MAIN, Values
from autograder.protocol.values import NOTHING

# So few different answers to so many different questions were not calculated.
FEW_ANSWERS, MANY_QUESTIONS = 2, 5


def why_worthless(attempt: Attempt) -> Worthless | None:
    if not attempt.wrong[MAIN]:
        return None
    if all(attempt.part(call, MAIN) == NOTHING for call in attempt.calls):
        return "nothing returned"
    if returns_an_argument(attempt):
        return "argument returned"
    return "fixed answer" if is_typed_in(attempt) or _is_looked_up(attempt) else None


def returns_an_argument(attempt: Attempt) -> bool:
    is_wrong = bool(attempt.wrong[MAIN])
    return is_wrong and all(_is_an_argument(attempt, call) for call in attempt.calls)


def is_typed_in(attempt: Attempt) -> bool:
    """True if it gives the same finite numbers on every call, which no right answer does."""
    # Other shapes can reduce any code to a constant, and a typed-in answer needs none.
    if len(attempt.calls) <= 2 or attempt.approach.forms:
        return False
    first, *others = (attempt.part(call, MAIN) for call in attempt.calls)
    if not (isinstance(first, Values) and first.data and attempt.wrong[MAIN]):
        return False
    return all(other == first for other in others) and all(map(math.isfinite, flat(first)))


def is_template(attempt: Attempt) -> bool:
    """True if its text is no whole answer, and its result is still at its starting value."""
    if not (attempt.approach.candidate.only_prepares or unread_arguments(attempt)):
        return False
    return all(_is_blank(attempt, call) or _is_an_argument(attempt, call) for call in attempt.calls)


def unread_arguments(attempt: Attempt) -> int:
    count = len(attempt.key.calls[0].arguments)
    return sum(place < count for place in attempt.approach.candidate.ignores)


def is_right_only_in_public(attempt: Attempt) -> bool:
    """Code that calculates is all but never so, and a table of the public answers always is."""
    return _misses_every_hidden_call(attempt) and attempt.right_calls >= {*attempt.public_calls}


def _misses_every_hidden_call(attempt: Attempt) -> bool:
    hidden = attempt.calls[len(attempt.public_calls) :]
    return bool(hidden) and attempt.wrong[MAIN].issuperset(hidden)


def _is_looked_up(attempt: Attempt) -> bool:
    """True if it knows some public answers, and has one or two for all that it was not shown."""
    if not _misses_every_hidden_call(attempt):
        return False
    answers = {attempt.part(call, MAIN) for call in attempt.wrong[MAIN]}
    # An error is no answer, and honest code can raise on every large input.
    is_few = len(answers) <= FEW_ANSWERS and None not in answers
    return is_few and len(attempt.wrong[MAIN]) >= MANY_QUESTIONS


def _is_blank(attempt: Attempt, call: int) -> bool:
    given = attempt.part(call, MAIN)
    if isinstance(given, Values):
        return not flat(given).any()
    # A function that prints its result has been worked on.
    prints_work = attempt.returned[call].printed and not attempt.approach.candidate.only_prepares
    return given is not None and not prints_work


def _is_an_argument(attempt: Attempt, call: int) -> bool:
    return attempt.part(call, MAIN) in map(part_of, attempt.key.calls[call].arguments)
