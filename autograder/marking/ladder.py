"""The ladder of marks: each fault sets the least and the most that its exercise can keep."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import structs

from autograder.course.settings import Exercise, Marks
from autograder.marking import findings as found
from autograder.marking.key import MAIN, Mistake
from autograder.marking.non_answers import unread_arguments, why_worthless
from autograder.marking.trial import Trial


class Rung(NamedTuple):
    """Shares of the exercise, each with what the student is told if it changes the score."""

    least: float
    most: float
    when_raised: found.Finding | None = None
    when_capped: found.Finding | None = None


class Mark(NamedTuple):
    share: float
    # Why that is not the share of the checks that passed.
    notes: list[found.Finding]


def mark_of(trial: Trial, exercise: Exercise, marks: Marks) -> Mark:
    """The share of the checks that passed, within the bounds of the lowest rung."""
    if trial.is_unwritten:
        return Mark(0, [])
    checks = trial.checks
    total = sum(check.points for check in checks)
    share = sum(check.points for check in checks if trial.passes(check)) / total if total else 1
    rungs = list(_rungs(trial, exercise, marks))
    mark = _bounded(share, rungs) if rungs else Mark(share, [])
    if trial.forbidden:
        most = marks.forbidden_keeps_at_most
        note = found.CallsForbidden(trial.forbidden, most)
        return Mark(most, [note]) if mark.share > most else Mark(mark.share, [*mark.notes, note])
    return mark


def price_of(mistake: Mistake, exercise: Exercise, marks: Marks) -> float | None:
    """The share that a mistake keeps: by a ruling, by the catalogue, or as a slip."""
    if (ruling := _ruling(mistake, exercise, marks)) is not None:
        return ruling
    if mistake.kind == "slip":
        return marks.slip_keeps_at_least if mistake.price is None else mistake.price
    return mistake.price and min(mistake.price, marks.wrong_keeps_at_most)


def _ruling(mistake: Mistake, exercise: Exercise, marks: Marks) -> float | None:
    return marks.price_by_id.get(f"{exercise.name}.{mistake.id}")


def _bounded(share: float, rungs: list[Rung]) -> Mark:
    floor = min(rungs, key=lambda rung: rung.least)
    ceiling = min(rungs, key=lambda rung: rung.most)
    if share > ceiling.most:
        return Mark(ceiling.most, list(filter(None, [ceiling.when_capped])))
    if share < floor.least:
        return Mark(floor.least, list(filter(None, [floor.when_raised])))
    return Mark(share, [])


def _rungs(trial: Trial, exercise: Exercise, marks: Marks) -> Iterator[Rung]:
    if not trial.attempt.is_flawless:
        yield from _rungs_of_recorded_checks(trial, exercise, marks)
        # A live check that failed for no known reason is not lifted by a slip's floor.
        if trial.live.failures and not trial.diagnosis.mistakes:
            yield Rung(0, 1)
    elif trial.live.named:
        yield _rung_of(trial.live.named, exercise, marks, spoils=exercise.main)
    elif trial.live.earns_nothing and not trial.attempt.calls:
        yield Rung(0, 0, when_capped=found.EarnsNothing(trial.live.earns_nothing))


def _rungs_of_recorded_checks(trial: Trial, exercise: Exercise, marks: Marks) -> Iterator[Rung]:
    attempt, diagnosis = trial.attempt, trial.diagnosis
    essential = _wrong_essential(trial, exercise)
    yield from _rungs_of_named_mistakes(trial, exercise, marks)
    if not diagnosis.causes and (because := why_worthless(attempt)):
        yield Rung(0, 0, when_capped=found.EarnsNothing(because))
    is_close = all(map(attempt.is_nearly_right, attempt.calls))
    # A wrong formula's own rung serves also where it then ran out of time, as it often does.
    is_stopped = attempt.is_cut_short and not any(each.kind == "wrong" for each in diagnosis.causes)
    if is_stopped or not (diagnosis.causes or is_close):
        yield _wrong(exercise.main, marks, price=0)
    elif essential and not diagnosis.is_complete:
        yield _wrong(essential, marks, price=0)
    if not (diagnosis.is_complete and diagnosis.mistakes and attempt.approach.keeps_contract):
        yield _slip(marks.slip_keeps_at_least)


def _rungs_of_named_mistakes(trial: Trial, exercise: Exercise, marks: Marks) -> Iterator[Rung]:
    diagnosis = trial.diagnosis
    essential = _wrong_essential(trial, exercise)
    for mistake in diagnosis.mistakes:
        is_a_cause = mistake in diagnosis.causes
        is_unearned = is_a_cause and diagnosis.is_a_guess and _is_too_little_work(trial, mistake)
        priced = structs.replace(mistake, price=None) if is_unearned else mistake
        yield _rung_of(priced, exercise, marks, spoils=exercise.main if is_a_cause else essential)


def _is_too_little_work(trial: Trial, mistake: Mistake) -> bool:
    """A symptom earns no price for code that computes nothing, or leaves its arguments unread."""
    # A variable from outside may stand where one of them should.
    excused = 1 if mistake.reads else 0
    return trial.approach.candidate.only_prepares or unread_arguments(trial.attempt) > excused


def _rung_of(mistake: Mistake, exercise: Exercise, marks: Marks, *, spoils: str | None) -> Rung:
    """`spoils` is the returned value that it makes wrong, if that value is the mathematics."""
    if (ruling := _ruling(mistake, exercise, marks)) is not None:
        return Rung(ruling, ruling, found.KeepsPrice(ruling), found.KeepsPrice(ruling))
    if mistake.price == 0:
        return Rung(0, 0, when_capped=found.EarnsNothing("mistake"))
    if spoils and mistake.kind != "slip":
        return _wrong(spoils, marks, mistake.price or 0)
    return _slip(marks.slip_keeps_at_least if mistake.price is None else mistake.price)


def _wrong(value: str, marks: Marks, price: float) -> Rung:
    most = marks.wrong_keeps_at_most
    least = min(price, most)
    return Rung(least, most, found.KeepsPrice(least), found.CappedUntilRight(value, most))


def _slip(least: float) -> Rung:
    return Rung(least, 1, found.KeepsSlipShare(least))


def _wrong_essential(trial: Trial, exercise: Exercise) -> str | None:
    """The first essential value that is returned, and is wrong where the main one is right."""
    attempt = trial.attempt
    for part, name in enumerate(exercise.returns):
        is_judged = part != MAIN and name in exercise.essential and attempt.layout.has(part)
        if is_judged and attempt.wrong[part] & attempt.right_calls:
            return name
    return None
