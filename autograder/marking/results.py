"""From an exercise's marking to its points, status and findings."""

from collections.abc import Iterator

from autograder.course.writeup import CheckedDefinition
from autograder.marking import findings as found
from autograder.marking import reasons
from autograder.marking.disputes import digest_of_outputs, disputes_of
from autograder.marking.exercise import ExerciseMarking
from autograder.marking.failures import failure_from, failure_of
from autograder.marking.key import MAIN, Check, Values
from autograder.marking.ladder import Mark, mark_of, price_of
from autograder.marking.non_answers import is_right_only_in_public
from autograder.marking.notes import how_it_was_run, which_was_graded
from autograder.marking.observations import installation_flag, observe, other_installation
from autograder.marking.scorecard import (
    CheckResult,
    ExerciseResult,
    Failure,
    Listing,
    NamedMistake,
    Status,
    tidy,
)
from autograder.marking.trial import Trial
from autograder.protocol.messages import Candidate

MAX_LISTED_LINES = 200
MAX_LISTED_CHARACTERS = 20_000


def result_of(marking: ExerciseMarking) -> ExerciseResult:
    """Every check starts as failed, and only a value that matches the key changes that."""
    key = marking.key
    result = ExerciseResult(
        marking.exercise.name,
        tidy(sum(check.points for check in key.checks)),
        checks=[CheckResult(c.name, c.sentence, c.hidden, tidy(c.points)) for c in key.checks],
        hidden_points=tidy(key.hidden_points or 0),
    )
    if candidate := marking.graded:
        _identify(result, marking, candidate)
    result.findings += marking.findings
    if marking.trial:
        _judge(result, marking, marking.trial)
    else:
        _explain_absence(result, marking)
    if (first := result.first_failed) and first.failure and not first.hidden:
        result.location = first.failure.location or result.location
    return result


def _identify(result: ExerciseResult, marking: ExerciseMarking, graded: Candidate) -> None:
    start = graded.start
    text = marking.runner.lines(start, min(graded.last_line, start.line + MAX_LISTED_LINES - 1))
    result.location, result.language = start, graded.language
    result.listing = Listing(start, text.rstrip()[:MAX_LISTED_CHARACTERS])
    result.definition = CheckedDefinition(graded.name, start.file, start.line, start.cell)
    result.findings += which_was_graded(marking, graded)


def _explain_absence(result: ExerciseResult, marking: ExerciseMarking) -> None:
    candidate = marking.graded
    if marking.unread:
        result.status = "timeout" if marking.timed_out else "error"
        failure = Failure(result.status, reason=reasons.TooLargeToRead())
    elif candidate is None:
        result.status, failure = "missing", Failure("not run", reason=reasons.NotFound(result.name))
        if nested := marking.found.nested:
            result.findings.append(found.Nested(nested))
        elif names := marking.found.near_names:
            result.findings.append(found.SimilarNames(names))
    elif candidate.problem:
        result.status, failure = "error", failure_from(candidate.problem)
        result.findings.append(found.ErrorMeaning(candidate.problem))
    else:
        result.status, failure = "not_started", Failure("not run")
    for check in result.checks:
        check.failure = failure


def _judge(result: ExerciseResult, marking: ExerciseMarking, trial: Trial) -> None:
    exercise, marks, checks = marking.exercise, marking.settings.marks, marking.key.checks
    for check, outcome in zip(checks, result.checks, strict=True):
        outcome.failure = _failure(check, trial, marking)
        outcome.picture = trial.live.pictures.get(check.name, b"")
        if outcome.failure is None:
            outcome.passed, outcome.score = True, outcome.max_score
    judged = zip(checks, result.checks, strict=True)
    result.public_score = tidy(sum(c.points for c, done in judged if done.passed and not c.hidden))
    mark = mark_of(trial, exercise, marks)
    result.score = tidy(mark.share * sum(check.points for check in checks))
    result.status = _status(result, trial)
    result.mistakes = [
        NamedMistake(mistake.id, mistake.advice, price_of(mistake, exercise, marks))
        for mistake in trial.mistakes
    ]
    if trial.is_unwritten:
        stubs_own = (each for each in trial.attempt.problems if each.kind == "not_implemented")
        result.findings += list(map(found.ErrorMeaning, stubs_own))[:1]
        return
    result.findings += how_it_was_run(trial, exercise)
    if not trial.is_flawless:
        _explain_failure(result, marking, trial)
    result.findings += mark.notes
    result.findings += _doubts_about(mark, trial)


def _doubts_about(mark: Mark, trial: Trial) -> Iterator[found.Finding]:
    """Points that rest on a guess about the code."""
    # A second try with wide integers would double the wait for every endless loop.
    if trial.timed_out and trial.approach.candidate.narrow_integers:
        yield found.TimedOutWithNarrowIntegers()
    if trial.attempt.is_flawless or not mark.share:
        return
    diagnosis = trial.diagnosis
    if diagnosis.is_a_guess and any(isinstance(note, found.KeepsPrice) for note in mark.notes):
        yield found.PricedBySymptom(diagnosis.causes[0].id, mark.share)
    if not diagnosis.causes and is_right_only_in_public(trial.attempt):
        yield found.RightOnlyInPublic()


def _failure(check: Check, trial: Trial, marking: ExerciseMarking) -> Failure | None:
    if trial.passes(check):
        return Failure("not run") if trial.is_unwritten else None
    if check.live:
        return trial.live.failures.get(check.name, Failure("not run"))
    return failure_of(check, trial.attempt, marking.exercise)


def _status(result: ExerciseResult, trial: Trial) -> Status:
    first = result.first_failed
    if first is None:
        return "failed" if trial.forbidden else "passed"
    if trial.is_unwritten:
        return "not_started"
    if trial.timed_out:
        return "timeout"
    has_raised = first.failure is not None and first.failure.kind == "error"
    return "error" if has_raised or trial.attempt.is_cut_short else "failed"


def _explain_failure(result: ExerciseResult, marking: ExerciseMarking, trial: Trial) -> None:
    attempt = trial.attempt
    flags = (other_installation(attempt), *map(installation_flag, trial.live.problems))
    result.findings += list(filter(None, flags))[:1]
    if attempt.is_flawless:
        return
    result.disputes = disputes_of(attempt, marking.exercise, marking.runner)
    if attempt.wrong[MAIN] and not (trial.diagnosis.causes or attempt.is_cut_short):
        result.unexplained = digest_of_outputs(attempt)
    if not trial.diagnosis.is_complete:
        result.findings += _observations(trial, marking)


def _observations(trial: Trial, marking: ExerciseMarking) -> Iterator[found.Finding]:
    attempt, diagnosis = trial.attempt, trial.diagnosis
    has_wrong_numbers = any(isinstance(attempt.part(c, MAIN), Values) for c in attempt.wrong[MAIN])
    names_a_slip = diagnosis.mistakes or not attempt.approach.keeps_contract
    if names_a_slip and has_wrong_numbers and not diagnosis.causes:
        yield found.WrongBesidesSlip(marking.exercise.main)
    # The note on the convention that it would suit says more than a guess from its error.
    if not trial.unmeant:
        yield from observe(attempt, marking.exercise)
    # Wrong code may run under another convention by chance, and hide the error it really has.
    error = trial.documented_error
    if error and not attempt.right_calls and error != attempt.first_public_error:
        yield found.RaisesAsDocumented(error)
