"""Proving an assignment sound, by marking what the author wrote as if students had."""

from collections.abc import Iterator

from autograder.marking.approach import Approach
from autograder.marking.attempt import Attempt
from autograder.marking.key import ExerciseKey, Key, Mistake
from autograder.marking.ladder import mark_of
from autograder.marking.runner import Replies
from autograder.marking.scorecard import ExerciseResult
from autograder.marking.trial import Trial
from autograder.publishing.catalogue import Implementation, handin_of, stub_sources
from autograder.publishing.recording import Recording
from autograder.publishing.rehearsal import RehearsedMarker
from autograder.publishing.versions import Version
from autograder.wording import _

# Scores are rounded to two decimals.
ROUNDING = 0.011


def faults_of(recording: Recording, public: Key, hidden: Key) -> list[str]:
    """Students see the public checks alone, so all must hold there too."""
    faults = list(_point_faults(public, hidden))
    for keys in ([public], [public, hidden]):
        with RehearsedMarker(recording.assignment, keys, recording.rehearsal) as marker:
            faults += _marking_faults(marker, recording.implementations)
            faults += _stub_faults(marker)
    return list(dict.fromkeys(faults))


def new_seed_faults(recording: Recording, public: Key, hidden: Key) -> list[str]:
    """What new hidden inputs spoil in an assignment that was sound.

    The public calls settle how a version is run, and they have not changed. So it is marked in
    full only if its recorded replies are not judged as they should be.
    """
    with RehearsedMarker(recording.assignment, [public, hidden], recording.rehearsal) as marker:
        doubtful = [
            each
            for each in recording.implementations
            if not _is_plainly_sound(
                recording.version(each), each.mistake, marker.keys.exercises[each.exercise]
            )
        ]
        return _marking_faults(marker, doubtful)


def _is_plainly_sound(version: Version, mistake: Mistake | None, key: ExerciseKey) -> bool:
    if any(check.live for check in key.checks):
        return False
    done = version.run(version.setup(), [call.arguments for call in key.calls])
    trial = Trial(Attempt(key, Approach(version.candidate), Replies(done.loaded, done.returned)))
    if mistake is None:
        return trial.is_flawless
    marks = version.assignment.settings.marks
    most = marks.wrong_keeps_at_most if mistake.kind == "wrong" else 1
    is_named = [each.id for each in trial.mistakes] == [mistake.id]
    return is_named and mark_of(trial, version.exercise, marks).share <= most


def _marking_faults(marker: RehearsedMarker, implementations: list[Implementation]) -> list[str]:
    def fault_in(each: Implementation) -> str | None:
        (result,) = marker.mark(each.handin, each.exercise).exercises
        fault = _of_mistake(each.mistake, result, marker) if each.mistake else _of_right(result)
        if fault and marker.keys.hidden:
            return _("{origin}, on all checks: {fault}", origin=each.origin, fault=fault)
        return fault and _("{origin}, on public checks: {fault}", origin=each.origin, fault=fault)

    return list(filter(None, marker.rehearsal.map(fault_in, implementations)))


def _stub_faults(marker: RehearsedMarker) -> Iterator[str]:
    for result in marker.mark(handin_of(stub_sources(marker.assignment))).exercises:
        if result.status != "not_started" or result.score:
            yield _(
                "The stub of {name} is not marked as not started: it is {status}, with "
                "{points:g} points. Put all of the solution between the markers.",
                name=result.name,
                status=result.status,
                points=result.score,
            )


def _point_faults(public: Key, hidden: Key) -> Iterator[str]:
    for name in public.exercises:
        shown, secret = (
            sum(check.points for check in key.exercises[name].checks) for key in (public, hidden)
        )
        if secret < shown - 1e-6:
            yield _(
                "The hidden checks of {name} carry less than half of its points: {hidden:g}, "
                "against {public:g} for the public ones.",
                name=name,
                hidden=secret,
                public=shown,
            )


def _of_right(result: ExerciseResult) -> str | None:
    if failed := result.first_failed:
        return _("it is meant to be right, but fails {check}.", check=failed.name)
    if result.score < result.max_score:
        return _("it is meant to be right, but calls what assignment.toml forbids.")
    return None


def _of_mistake(mistake: Mistake, result: ExerciseResult, marker: RehearsedMarker) -> str | None:
    if result.first_failed is None:
        return _("the mistake {id} loses no points.", id=mistake.id)
    # Code that computes nothing needs no other diagnosis than that.
    if result.status == "not_started" and not result.score and not mistake.price:
        return None
    named = [each.id for each in result.mistakes]
    if not named:
        return _("the mistake {id} is diagnosed as nothing.", id=mistake.id)
    if named != [mistake.id]:
        return _("the mistake {id} is diagnosed as {ids}.", id=mistake.id, ids=", ".join(named))
    cap = result.max_score * marker.assignment.settings.marks.wrong_keeps_at_most
    if mistake.kind == "wrong" and result.score > cap + ROUNDING:
        return _('the main value of {id} is right, so it needs kind="slip".', id=mistake.id)
    # A version that only shows its symptom may be too little work to be paid the price.
    if mistake.price and not result.score and mistake.match != "symptom":
        return _("the mistake {id} has a price, but earns nothing.", id=mistake.id)
    return None
