"""Runs one hand-in's live checks for the marking core, which then scores them as it does any."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import structs

from autograder.course.datasets import Datasets
from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.languages.handin import HandIn, read_handin
from autograder.live import diagnosis
from autograder.live.diagnosis import Heard
from autograder.live.failures import failure_of, failure_of_problem
from autograder.live.harness import Harness
from autograder.live.helpers import References, RightHelpers
from autograder.live.link import fault_in
from autograder.live.remote import Refused
from autograder.live.running import Body, CheckRun
from autograder.marking.key import Check, ExerciseKey, Key
from autograder.marking.live_key import HelperAnswers, LiveKey, Transcript
from autograder.marking.runner import LiveOutcome
from autograder.marking.scorecard import Failure
from autograder.protocol.messages import Candidate, Setup
from autograder.protocol.problems import TIMEOUTS, Problem
from autograder.runtimes.connection import Allowance
from autograder.runtimes.session import Session
from autograder.wording import message

# A question takes far longer than a call. Code that is stopped after this many may well be right.
MANY_QUESTIONS = 1000


@dataclass
class Result:
    """What is kept of one check's run."""

    heard: Heard
    failure: Failure | None = None
    picture: bytes = b""
    forbidden: frozenset[str] = frozenset()
    variables: tuple[str, ...] = ()

    @property
    def timed_out(self) -> bool:
        return self.heard.problem is not None and self.heard.problem.kind in TIMEOUTS


def references_of(
    assignment: Assignment, open_session: Callable[[HandIn], Session]
) -> References | None:
    """None if no exercise has a helper, and in a release, which has no solutions."""
    exercises = assignment.settings.exercises
    names = [each.name for each in exercises if any(each.name in e.helpers for e in exercises)]
    paths = [assignment.solutions / f"{each.name}.py" for each in exercises]
    if not (names and all(path.is_file() for path in paths)):
        return None

    def open_references() -> Session:
        return open_session(HandIn(None, [read_handin(path).sources[0] for path in paths]))

    return References(open_references, names)


class LiveChecks:
    """`keys` is the public key, and then the hidden one if hidden checks run."""

    def __init__(
        self,
        assignment: Assignment,
        keys: Sequence[Key],
        exercise_keys: Mapping[str, ExerciseKey],
        session: Session,
        open_session: Callable[[HandIn], Session],
        graded: Callable[[str], Candidate | None],
    ) -> None:
        self.keys = [key.live or LiveKey() for key in keys]
        self.exercise_keys, self.data = exercise_keys, Datasets(assignment.course)
        tables: dict[str, list[HelperAnswers]] = {}
        for key in self.keys:
            for name, table in key.helpers.items():
                tables.setdefault(name, []).append(table)
        self.helpers = RightHelpers(references_of(assignment, open_session), tables)
        self.harness = Harness(assignment, session, self.helpers, graded)
        self.results: dict[tuple[Setup, str, bool], Result] = {}
        # What was unanswered in a check, so that its kept result says so again.
        self.unanswered_in: dict[tuple[Setup, str, bool], set[str]] = {}

    def run(
        self, exercise: Exercise, setup: Setup, checks: Sequence[Check], allowance: Allowance
    ) -> LiveOutcome:
        draws = any(self.keys[check.hidden].checks[check.name].draws for check in checks)
        setup = structs.replace(setup, draws=draws)
        results: dict[str, Result] = {}
        for check in checks:
            results[check.name] = self._result(exercise, setup, check, allowance, results)
            # Each further check would take as long again.
            if results[check.name].timed_out:
                break
        return self._outcome(exercise, checks, results)

    def unanswered(self) -> tuple[str, ...]:
        """The helpers whose right value was asked for and not known, since this was last asked."""
        helpers, child = self.helpers, self.harness.session.child
        names = set(helpers.unanswered)
        if child is None or not child.alive:
            names.update(
                name for name, count in helpers.questions.items() if count > MANY_QUESTIONS
            )
        helpers.unanswered.clear()
        helpers.questions.clear()
        return tuple(sorted(names))

    def close(self) -> None:
        if self.helpers.references:
            self.helpers.references.close()

    def _result(
        self,
        exercise: Exercise,
        setup: Setup,
        check: Check,
        allowance: Allowance,
        earlier: Mapping[str, Result],
    ) -> Result:
        identity = setup, check.name, check.hidden
        if identity not in self.results:
            live_key = self.keys[check.hidden]
            key, before = live_key.checks[check.name], set(self.helpers.unanswered)
            body = Body(live_key, check.name, check.hidden, key.seed, self.data)
            with self.harness.run(exercise, setup, body, key.helpers, allowance) as run:
                if isinstance(run, Problem):
                    result = Result(Heard(key, Transcript(False, []), run), failure_of_problem(run))
                else:
                    result = self._judged(run, Heard(key, run.transcript, run.problem), exercise)
                    if _deserves_a_picture(result, earlier):
                        result.picture = run.picture()
            self.results[identity] = result
            self.unanswered_in[identity] = self.helpers.unanswered - before
        self.helpers.unanswered |= self.unanswered_in[identity]
        return self.results[identity]

    def _judged(self, run: CheckRun, heard: Heard, exercise: Exercise) -> Result:
        if fault := fault_in(run.error):
            raise fault
        if run.passed and diagnosis.slips_through_empty(heard.transcript, heard.key.reference):
            heard.transcript.passed = False
            run.error = Refused(message("A result is empty, and should not be."))
        failure = None if run.passed else failure_of(run, exercise.parameters)
        forbidden = frozenset(run.transcriber.forbidden)
        return Result(heard, failure, b"", forbidden, self.harness.loaded.variables)

    def _outcome(
        self, exercise: Exercise, checks: Sequence[Check], results: Mapping[str, Result]
    ) -> LiveOutcome:
        outcome = LiveOutcome(timed_out=any(result.timed_out for result in results.values()))
        for check in checks:
            result = results.get(check.name)
            if failure := result.failure if result else Failure("not run"):
                outcome.failures[check.name] = failure
            if result and result.picture:
                outcome.pictures[check.name] = result.picture
            if result and result.heard.problem and not check.hidden:
                outcome.problems.append(result.heard.problem)
        outcome.forbidden = tuple(
            name for name in exercise.forbid if any(name in r.forbidden for r in results.values())
        )
        if len(results) == len(checks):
            self._diagnose(outcome, exercise, list(results.values()))
        return outcome

    def _diagnose(self, outcome: LiveOutcome, exercise: Exercise, results: list[Result]) -> None:
        key, heard = self.exercise_keys[exercise.name], [result.heard for result in results]
        fitting = diagnosis.fitting_mistakes(key.mistakes, heard, results[0].variables)
        outcome.mistakes = [key.mistakes[number] for number in fitting]
        outcome.named = diagnosis.named_mistake(key.mistakes, fitting, heard)
        is_placeholder = outcome.named is not None and outcome.named.kind == "placeholder"
        outcome.is_unwritten = is_placeholder or diagnosis.is_unwritten(heard)
        if not key.calls and (because := diagnosis.no_answer(heard)):
            outcome.earns_nothing = because


def _deserves_a_picture(result: Result, earlier: Mapping[str, Result]) -> bool:
    """Drawing is slow, so only the first figure, and the first that fails a check, get one."""
    pictured = [each for each in earlier.values() if each.picture]
    return not any(each.failure or not result.failure for each in pictured)
