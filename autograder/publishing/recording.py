"""Recording the keys: the reference and every known mistake answer the checks' calls."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from autograder.checking.functions import documented_value
from autograder.checking.keys import source_digests, stub_marks
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.marking.attempt import behaviour_of
from autograder.marking.comparison import part_of, same
from autograder.marking.key import DEFAULT_RTOL, Answers, Behaviour, ExerciseKey, Key
from autograder.protocol.messages import Candidate, Returned
from autograder.protocol.problems import describe
from autograder.protocol.value_types import Numbers
from autograder.protocol.values import array_of
from autograder.publishing.catalogue import Implementation, implementations
from autograder.publishing.checks import RecordedChecks, record_checks
from autograder.publishing.live_recording import LiveRecording
from autograder.publishing.rehearsal import PYTHON, Rehearsal
from autograder.publishing.versions import Version
from autograder.wording import _

# Each list of two in this file holds the public file's share, and then the hidden file's.
HIDDEN = (False, True)


class Answered(NamedTuple):
    """One version's replies to one file's calls."""

    implementation: Implementation
    candidate: Candidate
    replies: list[Returned]


class Recording:
    """Its rehearsal keeps the replies for the proof that follows, until it is closed."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.implementations = assignment, implementations(assignment)
        self.by_exercise = {
            exercise.name: [each for each in self.implementations if each.exercise == exercise.name]
            for exercise in assignment.settings.exercises
        }
        # The exercises recorded so far that return one number, and nothing else.
        self.single_numbers: set[str] = set()
        self.marks = stub_marks(assignment, Key(1, {}, {}), PYTHON.name)
        handins = (each.handin for each in self.implementations)
        self.rehearsal = Rehearsal(assignment.settings.limits, handins)

    def close(self) -> None:
        self.rehearsal.close()

    def keys(self) -> list[Key]:
        """The public key, and the hidden one."""
        assignment = self.assignment
        files = [record_checks(assignment, self._right_result, hidden=each) for each in HIDDEN]
        live = LiveRecording(assignment, self.by_exercise, self.version, self.rehearsal, files)
        keys = [Key(1, {}, {}), Key(1, {}, {})]
        for exercise in assignment.settings.exercises:
            recorded = [file.recorded[exercise.name] for file in files]
            exercise_keys = self._exercise_keys(exercise, recorded, live)
            for hidden, key, exercise_key in zip(HIDDEN, keys, exercise_keys, strict=True):
                exercise_key.checks += live.record(exercise, hidden=hidden)
                if not exercise_key.checks:
                    path = assignment.checks_file(hidden=hidden)
                    raise UserError(
                        _("{path} has no check of {name}. Add one.", path=path, name=exercise.name)
                    )
                key.exercises[exercise.name] = exercise_key
        for hidden, key, file in zip(HIDDEN, keys, files, strict=True):
            key.live = live.key(hidden=hidden)
            key.sources = source_digests(assignment, sorted(file.datasets.used), hidden=hidden)
        return keys

    def version(self, implementation: Implementation) -> Version:
        return Version(self.assignment, implementation, self.rehearsal, self.marks)

    def _right_result(self, exercise: Exercise, arguments: list[Numbers]) -> Any:
        reference = self.by_exercise[exercise.name][0]
        version = self.version(reference)
        (reply,) = version.replies(version.setup(), [arguments])
        parts = _right_parts(exercise, reference, reply)
        values = tuple(documented_value(part, len(part.shape)) for part in parts)
        return values if len(values) > 1 else values[0]

    def _exercise_keys(
        self, exercise: Exercise, recorded: list[RecordedChecks], live: LiveRecording
    ) -> list[ExerciseKey]:
        implementations = self.by_exercise[exercise.name]
        mistakes = [each.mistake for each in implementations if each.mistake]
        calls = [[call.arguments for call in each.calls] for each in recorded]
        plain = self._answered(implementations, calls, stand_ins=False)
        right = [reply for answered in plain for reply in answered[0].replies]
        parts = _right_parts(exercise, implementations[0], right[0]) if right else []
        dimensions = tuple(len(part.shape) for part in parts)
        if dimensions == (0,):
            self.single_numbers.add(exercise.name)
        keys = [
            ExerciseKey(dimensions, each.calls, list(each.checks), mistakes, Answers([], []))
            for each in recorded
        ]
        for key, answered in zip(keys, plain, strict=True):
            key.answers = _answers(exercise, key, answered)
        if exercise.helpers:
            self._record_apart_from_helpers(exercise, keys, plain, live)
        return keys

    def _record_apart_from_helpers(
        self,
        exercise: Exercise,
        keys: list[ExerciseKey],
        plain: list[tuple[Answered, ...]],
        live: LiveRecording,
    ) -> None:
        implementations = self.by_exercise[exercise.name]
        calls = [[call.arguments for call in key.calls] for key in keys]
        right = [reply for answered in plain for reply in answered[0].replies]
        are_numbers = self.single_numbers.issuperset(exercise.helpers)
        if are_numbers and self._takes_tokens(implementations[0], calls, right):
            with_tokens = self._answered(implementations, calls, stand_ins=True)
            for key, answered in zip(keys, with_tokens, strict=True):
                key.answers_with_stand_ins = _answers(exercise, key, answered)
        else:
            for hidden, share, answered in zip(HIDDEN, calls, plain, strict=True):
                self._note_helper_calls(answered[0], share, live, hidden)

    def _answered(
        self,
        implementations: list[Implementation],
        calls: list[list[list[Numbers]]],
        *,
        stand_ins: bool,
    ) -> list[tuple[Answered, ...]]:
        """The hidden calls follow the public ones with no new loading, as they do in marking."""

        def answer(implementation: Implementation) -> list[Answered]:
            version = self.version(implementation)
            setup = version.setup(stand_ins=stand_ins)
            return [
                Answered(implementation, version.candidate, version.replies(setup, share))
                for share in calls
            ]

        return list(zip(*self.rehearsal.map(answer, implementations), strict=True))

    def _takes_tokens(
        self, reference: Implementation, calls: list[list[list[Numbers]]], right: list[Returned]
    ) -> bool:
        """True if it only passes on its helpers' results.

        A token can then stand in for each number, which is quick, and needs no right value.
        """
        try:
            answered = self._answered([reference], calls, stand_ins=True)
        except UserError:
            return False
        replies = [reply for (each,) in answered for reply in each.replies]
        holds_tokens = any(reply.stood_in for reply in replies)
        return holds_tokens and all(map(_same_but_for_tokens, replies, right))

    def _note_helper_calls(
        self, reference: Answered, calls: list[list[Numbers]], live: LiveRecording, hidden: bool
    ) -> None:
        version = self.version(reference.implementation)
        with version.harness(live.helper_log(hidden=hidden)):
            replies = version.replies(version.setup(asks=True), calls)
        for reply, right in zip(replies, reference.replies, strict=True):
            if reply.problem:
                raise version.helpers_at_fault(describe(reply.problem))
            if not _same_but_for_tokens(reply, right):
                raise version.helpers_at_fault(_("It then returns other values."))


def _same_but_for_tokens(reply: Returned, right: Returned) -> bool:
    if reply.problem or len(reply.parts) != len(right.parts):
        return False
    for place, (given, wanted) in enumerate(zip(reply.parts, right.parts, strict=True)):
        if not (isinstance(given, Numbers) and isinstance(wanted, Numbers)):
            return False
        if place in (reply.stood_in or ()):
            if given.shape != wanted.shape:
                return False
        elif not same(part_of(given), part_of(wanted), DEFAULT_RTOL):
            return False
    return True


def _answers(exercise: Exercise, key: ExerciseKey, answered: Sequence[Answered]) -> Answers:
    no_misses: list[list[int]] = [[] for _part in key.dimensions]
    answers = Answers([], [])
    for implementation, _candidate, replies in answered:
        if implementation.mistake is None:
            parts = (_right_parts(exercise, implementation, reply) for reply in replies)
            answers.right.append(Behaviour([list(map(part_of, each)) for each in parts], no_misses))
    draft = ExerciseKey(key.dimensions, key.calls, key.checks, [], answers)
    answers.mistaken = [
        behaviour_of(draft, each.candidate, each.replies)
        for each in answered
        if each.implementation.mistake
    ]
    return answers


def _right_parts(exercise: Exercise, right: Implementation, reply: Returned) -> list[Numbers]:
    if reply.problem:
        raise UserError(
            _(
                "{origin} is meant to be right, but fails on a call of the checks: {cause}",
                origin=right.origin,
                cause=describe(reply.problem),
            )
        )
    parts = [part for part in reply.parts if isinstance(part, Numbers)]
    are_finite = all(part.data and np.isfinite(array_of(part)).all() for part in parts)
    if not (are_finite and len(parts) == len(reply.parts) == len(exercise.returns)):
        raise UserError(
            _(
                "{origin} must return ({returns}) on every recorded call, each made of finite "
                "numbers and not empty. Any other result needs @pytest.mark.live.",
                origin=right.origin,
                returns=", ".join(exercise.returns),
            )
        )
    return parts
