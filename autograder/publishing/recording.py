"""Recording a key: the reference and every known mistake answer the checks' calls."""

import contextlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from autograder.checking.functions import documented_value, stand_in_names
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.marking.attempt import Attempt
from autograder.marking.comparison import flat, part_of, sampled
from autograder.marking.key import (
    Answers,
    Behaviour,
    ExerciseKey,
    Key,
    Output,
    Values,
    source_digests,
)
from autograder.protocol.messages import Numbers, Returned, Setup
from autograder.publishing.catalogue import Implementation
from autograder.publishing.checks import Script, record_checks
from autograder.runtimes.connection import Allowance
from autograder.runtimes.launcher import Launcher
from autograder.runtimes.session import Round, Session


class Recording:
    def __init__(
        self, assignment: Assignment, versions: list[Implementation], launcher: Launcher
    ) -> None:
        self.assignment, self.versions, self.launcher = assignment, versions, launcher

    def key(self, *, hidden: bool) -> Key:
        with self._session(self.versions[0]) as session:

            def reference(exercise: Exercise, arguments: list[Numbers]) -> Any:
                version = next(v for v in self.versions if v.exercise == exercise.name)
                _, result = self._run(session, version, [arguments])
                parts = self._right_parts(exercise, version, result.returned[0])
                values = tuple(documented_value(part, len(part.shape)) for part in parts)
                return values if len(values) > 1 else values[0]

            recorder = record_checks(self.assignment, reference, hidden=hidden)
        exercises = {}
        for exercise in self.assignment.settings.exercises:
            if not (script := recorder.scripts[exercise.name]).checks:
                path = self.assignment.checks_file(hidden=hidden)
                raise UserError(f"{path} has no check of {exercise.name}. Add one.")
            exercises[exercise.name] = self._exercise_key(exercise, script)
        sources = source_digests(self.assignment, sorted(recorder.datasets.used), hidden=hidden)
        return Key(1, sources, exercises)

    def _exercise_key(self, exercise: Exercise, script: Script) -> ExerciseKey:
        versions = [version for version in self.versions if version.exercise == exercise.name]
        mistakes = [version.mistake for version in versions if version.mistake]
        calls = [call.arguments for call in script.calls]
        stand_ins = stand_in_names(self.assignment, list(exercise.helpers))
        ways = [(), stand_ins] if stand_ins else [()]

        def answer(version: Implementation) -> list[tuple[Setup, Round]]:
            with self._session(version) as session:
                return [self._run(session, version, calls, names) for names in ways]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            runs = list(pool.map(answer, versions))
        tables = []
        for results in zip(*runs, strict=True):
            paired = list(zip(versions, results, strict=True))
            right = [
                [self._right_parts(exercise, version, reply) for reply in result.returned]
                for version, (_, result) in paired
                if version.mistake is None
            ]
            dimensions = tuple(len(part.shape) for part in right[0][0])
            no_misses: list[list[int]] = [[] for _ in exercise.returns]
            answers = Answers(
                [Behaviour([list(map(part_of, p)) for p in each], no_misses) for each in right], []
            )
            draft = ExerciseKey(dimensions, script.calls, script.checks, [], answers)
            answers.mistaken = [_behaviour(Attempt(draft, *run)) for v, run in paired if v.mistake]
            tables.append(answers)
        return ExerciseKey(dimensions, script.calls, script.checks, mistakes, *tables)

    @contextlib.contextmanager
    def _session(self, version: Implementation) -> Iterator[Session]:
        limits = self.assignment.settings.limits
        with contextlib.closing(Session(self.launcher, limits, "none", version.handin)) as session:
            yield session

    def _run(
        self,
        session: Session,
        version: Implementation,
        calls: list[list[Numbers]],
        stand_ins: tuple[str, ...] = (),
    ) -> tuple[Setup, Round]:
        exercise = next(e for e in self.assignment.settings.exercises if e.name == version.exercise)
        allowance = Allowance.of(session.limits.cpu_seconds, session.limits.wall_seconds)
        candidates = session.find((exercise.name,), allowance).candidates
        if not candidates or candidates[0].state != "written":
            problem = candidates[0].problem if candidates else None
            reason = problem.message if problem else f"it has no finished {exercise.name}"
            raise UserError(f"Cannot record {version.origin}: {reason}.")
        setup = Setup(candidates[0], stand_ins=stand_ins)
        result = session.run(setup, calls, allowance, several_parts=len(exercise.returns) > 1)
        if problem := result.stopped.problem if result.stopped else result.loaded.problem:
            raise UserError(f"Cannot record {version.origin}: {problem.message}.")
        return setup, result

    def _right_parts(
        self, exercise: Exercise, version: Implementation, reply: Returned
    ) -> list[Numbers]:
        if reply.problem:
            raise UserError(f"{version.origin} is meant to be right: {reply.problem.message}.")
        parts = [part for part in reply.parts if isinstance(part, Numbers)]
        finite = all(p.data and _is_finite(Values(p.shape, p.data)) for p in parts)
        if not (finite and len(parts) == len(reply.parts) == len(exercise.returns)):
            raise UserError(
                f"{version.origin} must return ({', '.join(exercise.returns)}) on every call of "
                "the checks, each finite and not empty."
            )
        return parts


def _is_finite(values: Values) -> bool:
    return bool(np.isfinite(flat(values)).all())


def _behaviour(attempt: Attempt) -> Behaviour:
    def kept(output: Output) -> Output:
        # How an overflow ends depends on the spelling, so it says nothing about the mistake.
        if not output or (isinstance(output[0], Values) and not _is_finite(output[0])):
            return None
        return list(map(sampled, output))

    outputs = list(map(kept, attempt.outputs))
    wrong = list(map(sorted, attempt.wrong))
    return Behaviour(outputs, wrong, attempt.form, tuple(sorted(attempt.changed)))
