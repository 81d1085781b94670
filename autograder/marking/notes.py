"""What the student is told about which code was graded, and how it was run."""

from collections.abc import Iterator

from msgspec import structs

from autograder.course.settings import Exercise
from autograder.marking import findings as found
from autograder.marking.approach import Approach
from autograder.marking.conventions import shaping_of
from autograder.marking.evidence import NEAR_NAMES
from autograder.marking.exercise import ExerciseMarking
from autograder.marking.trial import Trial
from autograder.protocol.messages import Candidate

MAX_LISTED = 3
MAX_OLD_NAMES = 5
MAX_ERROR = 200


def which_was_graded(marking: ExerciseMarking, graded: Candidate) -> Iterator[found.Finding]:
    file = graded.start.file
    others = [each for each in marking.other_attempts if not each.indirect]
    if elsewhere := {each.start.file for each in others} - {file}:
        yield found.OtherVersions(graded.name, file, tuple(sorted(elsewhere))[:MAX_LISTED])
    elif graded.naming not in NEAR_NAMES and (
        graded.name != marking.exercise.name or graded.indirect
    ):
        yield found.Graded(graded.name, file)
    if beside := _passed_over(others, graded, has_passed=marking.passed):
        yield found.PassedOver(graded.start, tuple(each.start for each in beside[:MAX_LISTED]))


def _passed_over(
    others: list[Candidate], graded: Candidate, *, has_passed: bool
) -> list[Candidate]:
    beside = [each for each in others if each.start.file == graded.start.file and each.parameters]
    if not has_passed:
        return beside
    # The student's own runs use the last definition, so they should know if that is another.
    return [each for each in beside if each.name == graded.name and _follows(each, graded)]


def _follows(one: Candidate, other: Candidate) -> bool:
    return (one.start.cell or 0, one.start.line) > (other.start.cell or 0, other.start.line)


def how_it_was_run(trial: Trial, exercise: Exercise) -> Iterator[found.Finding]:
    attempt = trial.attempt
    public = [attempt.returned[call] for call in attempt.public_calls]
    yield from _how_it_was_called(trial.approach, exercise)
    has_stood_in = attempt.replies.stopped or any(reply.stood_in is not None for reply in public)
    uses_stand_ins = trial.approach.stand_ins and (has_stood_in or trial.approach.asks_for_helpers)
    if trial.awaited_helpers:
        yield found.FixHelperFirst(trial.awaited_helpers, exercise.name)
    elif uses_stand_ins or trial.live_stand_ins:
        yield found.JudgedApart(exercise.helpers)
    if old := sorted({name for reply in public for name in reply.old_names}):
        yield found.OldLibrary(tuple(old[:MAX_OLD_NAMES]))
    if trial.unmeant:
        yield found.UnmeantConvention(shaping_of(trial.unmeant, exercise))
    yield from _skipped(trial)
    yield from trial.live.findings


def _how_it_was_called(approach: Approach, exercise: Exercise) -> Iterator[found.Finding]:
    forms = tuple("" if i in approach.tables else form for i, form in enumerate(approach.forms))
    if any(forms):
        yield found.CalledWith(shaping_of(forms, exercise))
    if approach.order:
        yield found.CalledInOwnOrder(tuple(exercise.parameters[place] for place in approach.order))
    if approach.sizes:
        yield found.GivenSizes(tuple(size.name for size in approach.sizes))
    if approach.tables:
        yield found.GivenTable()
    if approach.from_one:
        yield found.CountedFromOne(tuple(exercise.parameters[place] for place in approach.from_one))
    if approach.as_defined:
        yield found.RunAsDefined()


def _skipped(trial: Trial) -> Iterator[found.Finding]:
    """A syntax error, or a statement that would have given the function a name that it lacks."""
    attempt = trial.attempt
    loaded, error = attempt.replies.loaded, attempt.first_public_error
    name = error.subject if error and error.kind == "undefined_name" else None
    # A statement that loads data fails only here, away from its files.
    lacks = name in loaded.unbound and name not in loaded.variables
    told = [each for each in loaded.skipped if lacks or each.kind == "syntax"]
    for problem in told[:MAX_LISTED]:
        yield found.Skipped(structs.replace(problem, message=problem.message[:MAX_ERROR]))
