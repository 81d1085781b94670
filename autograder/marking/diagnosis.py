"""Naming known mistakes. A wrong diagnosis is worse than none, so doubt names nothing."""

import math
import re
from dataclasses import dataclass

from autograder.marking.attempt import MAIN, Attempt
from autograder.marking.comparison import flat
from autograder.marking.key import Behaviour, Mistake, Part, Values

Known = tuple[Mistake, Behaviour]


@dataclass
class Diagnosis:
    mistakes: list[Mistake]
    # The mistakes that account for a wrong main value.
    causes: list[Mistake]
    is_complete: bool

    @property
    def is_placeholder(self) -> bool:
        return any(mistake.kind == "placeholder" for mistake in self.causes)

    @property
    def is_slip(self) -> bool:
        return bool(self.causes) and all(mistake.kind == "slip" for mistake in self.causes)


def diagnose(attempt: Attempt) -> Diagnosis:
    """The main value, the other values, the form and the arguments are each explained apart."""
    known = list(zip(attempt.key.mistakes, attempt.answers.mistaken, strict=True))
    causes = []
    if attempt.wrong[MAIN]:
        causes = _by_values(attempt, known) or _by_shape(attempt, known) or _by_symptom(attempt)
    if any(mistake.kind == "placeholder" for mistake in causes):
        return Diagnosis(causes, causes, is_complete=False)
    findings = [causes] if attempt.wrong[MAIN] else []
    contract_slips = [(m, b) for m, b in known if m.match == "values" and not b.wrong[MAIN]]
    right_calls = attempt.right_calls
    if right_calls and all(mistake.match == "cases" for mistake in causes):
        for part in range(1, attempt.size):
            if attempt.form[1 + part] >= 0 and attempt.wrong[part] & right_calls:
                findings.append(_other_part(attempt, contract_slips, part, right_calls))
    has_numbers = any(not isinstance(attempt.part(c, MAIN), str | None) for c in attempt.calls)
    if attempt.form != attempt.documented_form and has_numbers:
        findings.append(_only([m for m, b in contract_slips if b.form == attempt.form]))
    for position in attempt.changed:
        findings.append(_only([m for m, b in contract_slips if b.changed == (position,)]))
    named = {mistake.id: mistake for finding in findings for mistake in finding}
    return Diagnosis(list(named.values()), causes, all(findings) and bool(attempt.calls))


def _only(mistakes: list[Mistake]) -> list[Mistake]:
    return mistakes[:1] if len({mistake.id for mistake in mistakes}) == 1 else []


def _agrees_throughout(attempt: Attempt, behaviour: Behaviour, calls: set[int]) -> bool:
    parts = [part for part in range(attempt.size) if attempt.form[1 + part] >= 0]
    return all(attempt.agrees(behaviour, call, part) for call in calls for part in parts)


def _by_values(attempt: Attempt, known: list[Known]) -> list[Mistake]:
    """At most one mistake in the mathematics, with any that spoil only certain cases."""
    seen = set(attempt.calls) - attempt.excused
    cases = [(m, seen.intersection(b.wrong[MAIN])) for m, b in known if m.match == "cases"]
    spoilable = set().union(*(calls for _, calls in cases))

    def accounting_for(misses: set[int]) -> list[Mistake] | None:
        fitting = [(m, calls) for m, calls in cases if calls and calls <= misses]
        needed = [(m, calls) for m, calls in fitting if not any(calls < c for _, c in fitting)]
        covered = set().union(*(calls for _, calls in needed))
        return list(dict.fromkeys(m for m, _ in needed)) if covered == misses != seen else None

    if alone := accounting_for(attempt.wrong[MAIN]):
        return alone
    explanations = []
    for mistake, behaviour in known:
        # Where a mistake raises, another spelling of it may return nonsense.
        applies = {call for call in seen if behaviour.outputs[call] is not None}
        shown_on = applies.intersection(behaviour.wrong[MAIN])
        if mistake.match != "values" or not shown_on or not seen - applies <= attempt.wrong[MAIN]:
            continue
        if not all(attempt.agrees(behaviour, call, MAIN) for call in applies - spoilable):
            continue
        misses = {c for c in applies & spoilable if not attempt.agrees(behaviour, c, MAIN)}
        if shown_on - misses and (others := accounting_for(misses)) is not None:
            whole = _agrees_throughout(attempt, behaviour, applies - misses)
            if mistake.kind == "placeholder":
                whole = whole or _other_parts_are_blank(attempt)
            if whole or mistake.kind != "placeholder":
                # Of two that fit equally, an untouched stub is the simpler account.
                rank = (len(others), not whole, mistake.kind != "placeholder")
                explanations.append((rank, [mistake, *others]))
    best = min((rank for rank, _ in explanations), default=None)
    tied = [mistakes for rank, mistakes in explanations if rank == best]
    return tied[0] if _only([mistakes[0] for mistakes in tied]) else []


def _other_parts_are_blank(attempt: Attempt) -> bool:
    others = (part for output in attempt.outputs for part in (output or [])[1:])
    return not any(isinstance(part, Values) and any(part.data) for part in others)


def _by_shape(attempt: Attempt, known: list[Known]) -> list[Mistake]:
    """Mistakes whose numbers are arbitrary, but whose shape gives them away."""

    def fits(mistake: Mistake, behaviour: Behaviour, call: int) -> bool:
        if problem := attempt.returned[call].problem:
            return bool(mistake.raises and re.search(mistake.raises, problem.message))
        given, recorded = attempt.part(call, MAIN), (behaviour.outputs[call] or [None])[MAIN]
        return isinstance(given, Values) and given.shape == getattr(recorded, "shape", None)

    shaped = [(m, b) for m, b in known if m.match == "shape"]
    return _only([m for m, b in shaped if all(fits(m, b, call) for call in attempt.calls)])


def _by_symptom(attempt: Attempt) -> list[Mistake]:
    """Mistakes that give no particular number."""
    mistakes = [mistake for mistake in attempt.key.mistakes if mistake.match != "shape"]
    variables = attempt.result.loaded.variables
    errors = [attempt.returned[call].problem for call in attempt.wrong[MAIN]]
    raising = [
        m
        for m in mistakes
        if m.raises and all(e and re.search(m.raises, e.message) for e in errors)
    ]
    if any(errors) and not variables:
        return _only(raising)
    reading = [m for m in mistakes if m.reads and any(re.fullmatch(m.reads, v) for v in variables)]
    values = {attempt.part(call, MAIN) for call in attempt.calls}
    is_constant = len(attempt.calls) > 2 and len(values) == 1 and _could_be_typed_in(values.pop())
    # A typed-in answer needs no other shapes, while other shapes can reduce any code to a constant.
    is_constant = is_constant and not attempt.setup.forms
    constant = [m for m in mistakes if m.match == "constant" and is_constant]
    return _only(raising or reading or constant)


def _could_be_typed_in(part: Part) -> bool:
    return isinstance(part, Values) and bool(part.data) and all(map(math.isfinite, flat(part)))


def _other_part(attempt: Attempt, slips: list[Known], part: int, calls: set[int]) -> list[Mistake]:
    fitting = [
        (mistake, behaviour)
        for mistake, behaviour in slips
        if all(attempt.agrees(behaviour, call, each) for call in calls for each in (MAIN, part))
    ]
    whole = [m for m, behaviour in fitting if _agrees_throughout(attempt, behaviour, calls)]
    return _only(whole or [mistake for mistake, _ in fitting])
