"""What the results of an exercise's live checks show: a known mistake, or no real answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from autograder.live.sketches import alike, all_alike
from autograder.marking.key import Mistake
from autograder.marking.live_key import LiveCheck, Sketch, Transcript
from autograder.protocol.problems import Problem

NoAnswer = Literal["fixed answer", "nothing returned", "argument returned"]
# For each kind of empty result, the reference's kinds of result that it cannot stand for.
NEVER_MET_BY = {"empty": ("number", "array", "items"), "no items": ("number", "array")}


@dataclass(frozen=True)
class Heard:
    """One check's key, and what the student's code gave to that check."""

    key: LiveCheck
    transcript: Transcript
    # What it raised or was stopped by, if that failed the check.
    problem: Problem | None = None

    def of_mistake(self, number: int) -> Transcript:
        return self.key.mistaken[number] or self.key.reference


def slips_through_empty(results: Sequence[Sketch], reference: Sequence[Sketch]) -> bool:
    """`pytest.approx`, `np.allclose` and `all` find nothing wrong with an empty array."""
    # A body that took another path made other calls, which say nothing about these.
    if len(results) != len(reference):
        return False
    return any(
        right.kind in NEVER_MET_BY.get(given.kind, ())
        for given, right in zip(results, reference, strict=True)
    )


def is_unwritten(heard: Sequence[Heard]) -> bool:
    """True of our stub with lines added, which still says that it is not written."""
    problems = [each.problem for each in heard if not each.transcript.passed]
    says_so = [problem is not None and problem.kind == "not_implemented" for problem in problems]
    return len(problems) == len(heard) and all(says_so)


def no_answer(heard: Sequence[Heard]) -> NoAnswer | None:
    """Set where the reference's results depend on its inputs, and the student's do not."""
    pairs = [
        (given, right)
        for each in heard
        for given, right in zip(each.transcript.results, each.key.reference.results, strict=False)
        if right.kind not in ("object", "raised", "nothing", "argument")
    ]
    if not pairs or all(each.transcript.passed for each in heard):
        return None
    givens, rights = zip(*pairs, strict=True)
    kinds = {given.kind for given in givens}
    if kinds - {"raised"} == {"nothing"}:
        return "nothing returned"
    if kinds == {"argument"}:
        return "argument returned"
    if "raised" in kinds:
        return "fixed answer" if _only_raises_what_is_expected(heard) else None
    return "fixed answer" if _is_constant(givens) and not _is_constant(rights) else None


def _only_raises_what_is_expected(heard: Sequence[Heard]) -> bool:
    """True of code that passes a `pytest.raises` by raising that error whatever it is given."""
    results = [r for each in heard for r in each.transcript.results if r.kind != "object"]
    return any(each.transcript.passed for each in heard) and _is_constant(results)


def _is_constant(results: Sequence[Sketch]) -> bool:
    return all(alike(each, results[0]) for each in results)


def fitting_mistakes(
    mistakes: Sequence[Mistake], heard: Sequence[Heard], variables: Sequence[str]
) -> list[int]:
    """The places of those that behave as the student's code does on every check."""
    return [
        number
        for number, mistake in enumerate(mistakes)
        if _fits(mistake, number, heard, variables)
    ]


def named_mistake(
    mistakes: Sequence[Mistake], fitting: Sequence[int], heard: Sequence[Heard]
) -> Mistake | None:
    """Equal values are better evidence than a symptom, and doubt names nothing."""
    if all(each.transcript.passed for each in heard):
        return None
    by_values = [number for number in fitting if mistakes[number].match == "values"]
    best = {mistakes[number].id: mistakes[number] for number in by_values or fitting}
    return best.popitem()[1] if len(best) == 1 else None


def _fits(mistake: Mistake, number: int, heard: Sequence[Heard], variables: Sequence[str]) -> bool:
    failed = [each for each in heard if not each.transcript.passed]
    if mistake.match == "constant":
        return no_answer(heard) == "fixed answer"
    if mistake.match == "symptom":
        return bool(failed) and _shows_symptom(mistake, failed, variables)
    pairs = [(each.transcript, each.of_mistake(number)) for each in heard]
    if any(given.passed != recorded.passed for given, recorded in pairs):
        return False
    if mistake.match == "cases":
        return len(failed) < len(heard)
    if mistake.match == "shape":
        return all(_outlines(given) == _outlines(recorded) for given, recorded in pairs)
    return all(all_alike(given.results, recorded.results) for given, recorded in pairs)


def _shows_symptom(mistake: Mistake, failed: Sequence[Heard], variables: Sequence[str]) -> bool:
    if mistake.reads and any(re.fullmatch(mistake.reads, name) for name in variables):
        return True
    return bool(mistake.raises) and all(
        each.problem and re.search(mistake.raises, each.problem.message) for each in failed
    )


def _outlines(transcript: Transcript) -> list[str]:
    return [each.outline for each in transcript.results]
