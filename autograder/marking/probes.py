"""Calls that earn nothing, and are made only to tell a student why the documented ones fail."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from autograder.course.settings import Exercise
from autograder.marking.approach import Approach, Trim
from autograder.marking.conventions import Forms, form_words
from autograder.marking.key import MAIN, Mistake
from autograder.marking.trial import Trial

# Runs an approach on the key's first calls.
Run = Callable[[Approach, int], Trial]


@dataclass
class Probed:
    # A convention that the student did not mean, under which the main value is right.
    unmeant: Forms = ()
    # The known mistakes that the probes show.
    mistakes: list[Mistake] = field(default_factory=list)
    # The same code under another convention, where it gets as far as a name that has no value.
    further: Trial | None = None


def probe(
    best: Trial, exercise: Exercise, meant: list[Forms], unmeant: list[Forms], run: Run
) -> Probed:
    attempt = best.attempt
    if 0 not in attempt.wrong[MAIN] or attempt.is_cut_short or best.is_unwritten:
        return Probed()
    probed = _under_unmeant(best, unmeant, run)
    if probed.unmeant:
        words = form_words(probed.unmeant)
        # Every matrix is a column or a row too, which is then not the point.
        words = words & {"matrix"} or words
        # Advice about columns would mislead code that also needs a row.
        probed.mistakes = [each for each in attempt.key.mistakes if {each.right_as} == words][:1]
    elif not (probed.further or best.fit.is_explained_by_values):
        probed.mistakes = list(_shown_by_trimming(best, exercise, meant, run))[:1]
    return probed


def _under_unmeant(best: Trial, unmeant: list[Forms], run: Run) -> Probed:
    probed, whole = Probed(), best.attempt.key.public_calls
    # A missing name is missing under any shapes, so advice about shapes would be a false lead.
    may_hide_a_name = not (best.fit.calls_that_ran or best.fit.lacks_a_name)
    for forms in sorted(unmeant, key=lambda each: "matrix" in form_words(each)):
        approach = best.approach.but(forms=forms)
        first = run(approach, 1)
        if first.attempt.is_cut_short:
            break
        if first.attempt.right_calls and _has_right_main(run(approach, whole)):
            return Probed(unmeant=forms)
        if may_hide_a_name and first.fit.lacks_a_name and not probed.further:
            probed.further = _if_it_always_raises(run(approach, whole))
    return Probed() if best.approach.candidate.keeps_ours else probed


def _has_right_main(trial: Trial) -> bool:
    return not (trial.attempt.wrong[MAIN] or trial.attempt.is_cut_short)


def _if_it_always_raises(trial: Trial) -> Trial | None:
    return None if trial.fit.calls_that_ran or trial.attempt.is_cut_short else trial


def _shown_by_trimming(
    best: Trial, exercise: Exercise, meant: list[Forms], run: Run
) -> Iterator[Mistake]:
    """Those of a function that is right on the first call once an argument loses a column."""
    key = best.attempt.key
    if best.fit.lacks_a_name or not (best.attempt.first_public_error or best.approach.forms):
        return
    for mistake in key.mistakes:
        if mistake.right_without_first_column not in exercise.parameters:
            continue
        place = exercise.parameters.index(mistake.right_without_first_column)
        if len(key.calls[0].arguments[place].shape) != 2:
            continue
        trims = Trim(place, flat=True), Trim(place, flat=False)
        approaches = (best.approach.but(forms=forms, trim=t) for forms in meant for t in trims)
        for first in (run(approach, 1) for approach in approaches):
            if first.attempt.right_calls:
                yield mistake
            if first.attempt.right_calls or first.attempt.is_cut_short:
                return
