"""Marking a whole hand-in: the order of the work, and the reasons to hold its score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autograder.course.settings import Exercise, Settings
from autograder.course.writeup import Manifest
from autograder.languages.names import fold
from autograder.marking import findings as found
from autograder.marking.evidence import Survey
from autograder.marking.exercise import ExerciseMarking
from autograder.marking.results import result_of
from autograder.marking.retries import FailedHelpers
from autograder.marking.runner import Runner
from autograder.marking.scorecard import ExerciseResult
from autograder.protocol.problems import Problem

MAX_FILES_NAMED = 5
# Code with one of these problems may well be right on the student's own machine.
CANNOT_BE_JUDGED = frozenset({"newer_syntax", "unsupported"})


@dataclass(frozen=True)
class Contents:
    """What is known of a hand-in before any of it runs."""

    assignment: str = ""
    code_files: tuple[str, ...] = ()
    # By exercise, why each file that may hold it cannot be read.
    unreadable: Mapping[str, list[Problem]] = field(default_factory=dict)
    # What `submit` recorded.
    manifest: Manifest | None = None


class HandInMarking:
    """`runners` has one for each exercise. Call `run`, and then read the results."""

    def __init__(
        self, settings: Settings, runners: Mapping[str, Runner], contents: Contents
    ) -> None:
        self.settings, self.contents = settings, contents
        self.exercises = {
            each.name: ExerciseMarking(runners[each.name], settings, each)
            for each in settings.exercises
        }

    def run(self, *, hidden: bool, only: str | None = None) -> list[ExerciseResult]:
        for marking in self.exercises.values():
            marking.find()
        survey = self._survey()
        needed = [self.exercises[name] for name in self._needed_for(only)]
        # All public calls come first, so that one child serves a hand-in that is right.
        for marking in needed:
            marking.run_public(survey, self.failed_helpers(marking.exercise))
        if hidden:
            for marking in needed:
                marking.run_hidden(self.failed_helpers(marking.exercise))
        wanted = (marking for marking in needed if only in (None, marking.exercise.name))
        return list(map(self._result, wanted))

    def failed_helpers(self, exercise: Exercise) -> FailedHelpers:
        helpers = [self.exercises[name] for name in exercise.helpers]
        # A helper that passed only apart from a helper of its own still gives wrong values.
        apart = [self.failed_helpers(each.exercise) for each in helpers if each.is_judged_apart]
        have_passed = all(helper.passed for helper in helpers) and not apart
        if have_passed and not any(helper.has_namesakes for helper in helpers):
            return FailedHelpers()
        graded = filter(None, (helper.graded for helper in helpers))
        names = (*stand_in_names(self.settings, exercise), *(fold(each.name) for each in graded))
        timed_out = any(each.timed_out for each in helpers) or any(each.timed_out for each in apart)
        return FailedHelpers(names, timed_out, only_namesakes=have_passed)

    def holds(self, results: list[ExerciseResult]) -> list[found.AnyHold]:
        """Why these results may be lower than the work deserves."""
        problems = (
            problem
            for result in results
            if result.score < result.max_score
            for problem in self._obstacles(self.exercises[result.name])
        )
        holds: list[found.AnyHold] = list(map(found.CannotJudge, dict.fromkeys(problems)))
        if not holds and self._defines_nothing():
            holds.append(found.NoFunctions(self.contents.code_files[:MAX_FILES_NAMED]))
        return holds

    def _survey(self) -> Survey:
        candidates = {name: each.found.candidates for name, each in self.exercises.items()}
        contents = self.contents
        recorded = contents.manifest.definitions if contents.manifest else {}
        return Survey(candidates, contents.assignment, recorded, contents.code_files)

    def _needed_for(self, only: str | None) -> list[str]:
        """The exercises to run, in order: the one that is wanted comes with its helpers."""
        needed = {only} if only else set(self.exercises)
        for exercise in reversed(self.settings.exercises):
            if exercise.name in needed:
                needed.update(exercise.helpers)
        return [name for name in self.exercises if name in needed]

    def _result(self, marking: ExerciseMarking) -> ExerciseResult:
        if marking.trial:
            awaited = marking.trial.awaited_helpers
            at_fault = dict.fromkeys(name for each in awaited for name in self._at_fault(each))
            marking.trial.awaited_helpers = tuple(at_fault) or awaited
        result = result_of(marking)
        if result.status == "missing" and not self.contents.code_files:
            result.findings.append(found.NoCode())
        manifest = self.contents.manifest
        at_home = manifest.public_scores.get(result.name, 0) if manifest else 0
        # The instructor may have lowered the points since, so a full score here is never less.
        has_failed = any(not (check.passed or check.hidden) for check in result.checks)
        if has_failed and at_home > result.public_score + 0.01:
            result.findings.append(found.MoreAtHome(result.public_score, at_home))
        return result

    def _at_fault(self, helper: str) -> list[str]:
        """A helper that passed gives wrong values only through its own, so those are named."""
        marking = self.exercises[helper]
        if not marking.passed:
            return [helper]
        return [name for own in marking.exercise.helpers for name in self._at_fault(own)]

    def _obstacles(self, marking: ExerciseMarking) -> Iterator[Problem]:
        yield from self.contents.unreadable.get(marking.exercise.name, ())
        problems = [candidate.problem for candidate in marking.found.candidates]
        if trial := marking.trial:
            loaded = trial.attempt.replies.loaded
            problems += [loaded.problem, trial.attempt.first_public_error, *trial.live.problems]
            # A statement that could not run matters only to a function that then failed to.
            problems += loaded.skipped if trial.attempt.problems else ()
        yield from (each for each in problems if each and each.kind in CANNOT_BE_JUDGED)

    def _defines_nothing(self) -> bool:
        """True of code that may answer the assignment, though with none of its functions."""
        markings = self.exercises.values()
        candidates = [each for marking in markings for each in marking.found.candidates]
        if not self.contents.code_files or any(marking.unread for marking in markings):
            return False
        if any(candidate.state != "stub" for candidate in candidates):
            return False
        return not candidates or any(marking.found.has_script for marking in markings)


def stand_in_names(settings: Settings, exercise: Exercise) -> tuple[str, ...]:
    """Every folded name under which an exercise may call its helpers."""
    helpers = (each for each in settings.exercises if each.name in exercise.helpers)
    return tuple(fold(name) for helper in helpers for name in helper.names)
