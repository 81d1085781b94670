"""Naming known mistakes. A wrong diagnosis is worse than none, so doubt names nothing."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.marking.attempt import Attempt
from autograder.marking.comparison import is_a_multiple
from autograder.marking.key import MAIN, Behaviour, Mistake, Values
from autograder.marking.non_answers import is_typed_in, returns_an_argument


class Known(NamedTuple):
    """One recorded version of a mistake."""

    mistake: Mistake
    behaviour: Behaviour


@dataclass
class Diagnosis:
    mistakes: list[Mistake]
    # The mistakes that account for a wrong main value.
    causes: list[Mistake]
    # Every fault is accounted for.
    is_complete: bool
    # The cause is known only by a shape, an error or a name, which nonsense may share with it.
    is_a_guess: bool = False

    @property
    def is_placeholder(self) -> bool:
        return any(mistake.kind == "placeholder" for mistake in self.causes)


class Explanation(NamedTuple):
    """A mistake that gives the same main values, and those for special cases that it needs."""

    mistake: Mistake
    others: list[Mistake]
    explains_every_value: bool

    @property
    def strain(self) -> tuple[int, bool, bool]:
        """Lower is simpler. Of two that fit equally, an untouched stub is the simpler."""
        return len(self.others), not self.explains_every_value, self.mistake.kind != "placeholder"


def diagnose(
    attempt: Attempt, ruled_out: Container[str] = (), shown: Sequence[Mistake] = ()
) -> Diagnosis:
    """The main value, the other values, the layout and the arguments are each explained apart.

    `ruled_out` holds the ids that other checks contradict, and `shown` what other calls proved.
    """
    if not attempt.calls:
        return Diagnosis([], [], is_complete=False)
    known = list(map(Known, attempt.key.mistakes, attempt.answers.mistaken))
    known = [each for each in known if each.mistake.id not in ruled_out]
    causes = _causes(attempt, known, shown) if attempt.wrong[MAIN] else []
    if placeholders := [mistake for mistake in causes if mistake.kind == "placeholder"]:
        return Diagnosis(placeholders, placeholders, is_complete=False)
    # Each fault has a list of the mistakes that account for it.
    accounts = [causes] if attempt.wrong[MAIN] else []
    slips = [each for each in known if _leaves_main_value_right(each)]
    if all(mistake.match == "cases" for mistake in causes):
        accounts += _other_values(attempt, slips)
    accounts += _contract(attempt, slips)
    named = {mistake.id: mistake for account in accounts for mistake in account}
    is_a_guess = _is_a_guess(attempt, causes, known, shown)
    return Diagnosis(list(named.values()), causes, all(accounts), is_a_guess)


def _is_a_guess(
    attempt: Attempt, causes: list[Mistake], known: list[Known], shown: Sequence[Mistake]
) -> bool:
    return not all(each in shown or _is_borne_out(attempt, each, known) for each in causes)


def _is_borne_out(attempt: Attempt, cause: Mistake, known: list[Known]) -> bool:
    """Whether the numbers show that all else is right, give or take a factor."""
    if cause.match != "shape":
        return cause.match != "symptom"

    def has_its_numbers(behaviour: Behaviour, call: int) -> bool:
        return is_a_multiple(attempt.part(call, MAIN), (behaviour.outputs[call] or [None])[MAIN])

    versions = (behaviour for mistake, behaviour in known if mistake.id == cause.id)
    return any(all(has_its_numbers(each, call) for call in attempt.calls) for each in versions)


def _causes(attempt: Attempt, known: list[Known], shown: Sequence[Mistake]) -> list[Mistake]:
    """What accounts for a wrong main value, by the strongest evidence that there is."""
    return (
        _by_values(attempt, known)
        or list(shown)
        or _by_shape(attempt, known)
        or _by_symptom(attempt)
    )


def _only(mistakes: Iterable[Mistake]) -> list[Mistake]:
    """The first, if they are all versions of one mistake."""
    listed = list(mistakes)
    return listed[:1] if len({mistake.id for mistake in listed}) == 1 else []


def _leaves_main_value_right(known: Known) -> bool:
    return known.mistake.match == "values" and not known.behaviour.wrong[MAIN]


def _agrees_throughout(attempt: Attempt, behaviour: Behaviour, calls: set[int]) -> bool:
    parts = list(filter(attempt.layout.has, range(attempt.size)))
    return all(attempt.agrees(behaviour, call, part) for call in calls for part in parts)


class SpecialCases:
    """The mistakes that spoil only certain calls, such as those with integers."""

    def __init__(self, seen: set[int], known: list[Known]) -> None:
        self.seen = seen
        self.spoilt = [
            (mistake, seen.intersection(behaviour.wrong[MAIN]))
            for mistake, behaviour in known
            if mistake.match == "cases"
        ]
        self.calls: set[int] = set().union(*(calls for _, calls in self.spoilt))

    def accounting_for(self, misses: set[int]) -> list[Mistake] | None:
        """Those that together spoil exactly these calls. None if none do."""
        fitting = [(mistake, calls) for mistake, calls in self.spoilt if calls and calls <= misses]
        needed = [(m, calls) for m, calls in fitting if not any(calls < c for _, c in fitting)]
        covered = set().union(*(calls for _, calls in needed))
        if covered != misses or misses == self.seen:
            return None
        return list(dict.fromkeys(mistake for mistake, _ in needed))


def _by_values(attempt: Attempt, known: list[Known]) -> list[Mistake]:
    """At most one mistake in the mathematics, with any that spoil only certain cases."""
    cases = SpecialCases(set(attempt.calls) - attempt.excused, known)
    if alone := cases.accounting_for(attempt.wrong[MAIN]):
        return alone
    if all(output is None for output in attempt.outputs):
        return []
    by_values = [each for each in known if each.mistake.match == "values"]
    # One call rules out nearly every mistake, at a fraction of the cost.
    if (first := min(cases.seen - cases.calls, default=None)) is not None:
        by_values = [each for each in by_values if _may_fit(attempt, each.behaviour, first)]
    explanations = list(filter(None, (_explanation(attempt, each, cases) for each in by_values)))
    least = min((each.strain for each in explanations), default=None)
    tied = [each for each in explanations if each.strain == least]
    return [tied[0].mistake, *tied[0].others] if _only(each.mistake for each in tied) else []


def _may_fit(attempt: Attempt, behaviour: Behaviour, call: int) -> bool:
    return behaviour.outputs[call] is None or attempt.agrees(behaviour, call, MAIN)


def _explanation(attempt: Attempt, known: Known, cases: SpecialCases) -> Explanation | None:
    mistake, behaviour = known
    # Where a mistake raises, another spelling of it may return nonsense.
    applies = {call for call in cases.seen if behaviour.outputs[call] is not None}
    shown_on = applies.intersection(behaviour.wrong[MAIN])
    if not shown_on or not cases.seen - applies <= attempt.wrong[MAIN]:
        return None
    if not all(attempt.agrees(behaviour, call, MAIN) for call in applies - cases.calls):
        return None
    misses = {call for call in applies & cases.calls if not attempt.agrees(behaviour, call, MAIN)}
    others = cases.accounting_for(misses)
    if shown_on <= misses or others is None:
        return None
    return _unless_contradicted(
        attempt, mistake, others, _agrees_throughout(attempt, behaviour, applies - misses)
    )


def _unless_contradicted(
    attempt: Attempt, mistake: Mistake, others: list[Mistake], explains_every_value: bool
) -> Explanation | None:
    """Some mistakes are shown only by all the returned values together."""
    if mistake.kind == "placeholder":
        is_blank = explains_every_value or _other_values_are_blank(attempt)
        return Explanation(mistake, others, explains_every_value=True) if is_blank else None
    if mistake.needs_every_value and not (explains_every_value and attempt.layout.is_documented):
        return None
    return Explanation(mistake, others, explains_every_value)


def _other_values_are_blank(attempt: Attempt) -> bool:
    others = (part for output in attempt.outputs for part in (output or [])[1:])
    return not any(isinstance(part, Values) and any(part.data) for part in others)


def _by_shape(attempt: Attempt, known: list[Known]) -> list[Mistake]:
    """Mistakes whose numbers are arbitrary, but whose shape gives them away."""

    def fits(mistake: Mistake, behaviour: Behaviour, call: int) -> bool:
        if problem := attempt.returned[call].problem:
            return bool(mistake.raises and re.search(mistake.raises, problem.message))
        given, recorded = attempt.part(call, MAIN), (behaviour.outputs[call] or [None])[MAIN]
        return isinstance(given, Values) and given.shape == getattr(recorded, "shape", None)

    if returns_an_argument(attempt):
        return []
    shaped = [each for each in known if each.mistake.match == "shape"]
    return _only(m for m, b in shaped if all(fits(m, b, call) for call in attempt.calls))


def _by_symptom(attempt: Attempt) -> list[Mistake]:
    """Mistakes that give no particular number."""
    mistakes = [mistake for mistake in attempt.key.mistakes if mistake.match != "shape"]
    variables = attempt.outside_variables
    raising = [mistake for mistake in mistakes if _raises(attempt, mistake.raises)]
    has_raised = any(attempt.returned[call].problem for call in attempt.wrong[MAIN])
    if raising or (has_raised and not variables):
        return _only(raising)
    if reading := [mistake for mistake in mistakes if _reads(mistake, variables)]:
        return _only(reading)
    return _only(m for m in mistakes if m.match == "constant") if is_typed_in(attempt) else []


def _raises(attempt: Attempt, pattern: str) -> bool:
    """Most wrong calls raise, and all so. Shapes can fit by chance, as a square table's do."""
    if not pattern:
        return False
    errors = list(filter(None, (attempt.returned[call].problem for call in attempt.wrong[MAIN])))
    if 2 * len(errors) <= len(attempt.wrong[MAIN]):
        return False
    return all(re.search(pattern, error.message) for error in errors)


def _reads(mistake: Mistake, variables: tuple[str, ...]) -> bool:
    return bool(mistake.reads) and any(re.fullmatch(mistake.reads, name) for name in variables)


def _other_values(attempt: Attempt, slips: list[Known]) -> Iterator[list[Mistake]]:
    """An account of each further value that is wrong where the main one is right."""
    calls = attempt.right_calls
    for part in range(1, attempt.size):
        if not (attempt.layout.has(part) and attempt.wrong[part] & calls):
            continue
        fitting = [
            each
            for each in slips
            if all(attempt.agrees(each.behaviour, c, p) for c in calls for p in (MAIN, part))
        ]
        whole = [each for each in fitting if _agrees_throughout(attempt, each.behaviour, calls)]
        yield _only(each.mistake for each in whole or fitting)


def _contract(attempt: Attempt, slips: list[Known]) -> Iterator[list[Mistake]]:
    """An account of returning other values than the documented ones, and of each changed input."""
    has_numbers = any(isinstance(attempt.part(call, MAIN), Values) for call in attempt.calls)
    if has_numbers and not attempt.layout.is_documented:
        yield _only(m for m, behaviour in slips if behaviour.form == attempt.layout.recorded)
    for position in attempt.changed:
        yield _only(m for m, behaviour in slips if behaviour.changed == (position,))
