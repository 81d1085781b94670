"""Runs one hand-in's live checks for the marking core, which then scores them as it does any."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from msgspec import structs

from autograder.course.layout import Assignment
from autograder.course.settings import Exercise
from autograder.languages.handin import HandIn
from autograder.live import diagnosis
from autograder.live.channels import reference_child
from autograder.live.diagnosis import Heard
from autograder.live.harness import Body, Harness
from autograder.live.tasks import BodyRunners, Verdict, WhenToDraw
from autograder.marking.key import Check, ExerciseKey, Key
from autograder.marking.live_key import LiveKey
from autograder.marking.runner import LiveOutcome
from autograder.marking.scorecard import Failure
from autograder.protocol.messages import Candidate, Setup
from autograder.protocol.problems import TIMEOUTS
from autograder.runtimes.connection import Allowance
from autograder.runtimes.session import Session

# A question takes far longer than a call. Code that is stopped after this many may well be right.
MANY_QUESTIONS = 1000


@dataclass
class Result:
    """What is kept of one check's run."""

    heard: Heard
    verdict: Verdict
    variables: tuple[str, ...]

    @property
    def timed_out(self) -> bool:
        return self.heard.problem is not None and self.heard.problem.kind in TIMEOUTS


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
        runners: BodyRunners,
    ) -> None:
        self.keys, self.exercise_keys = [key.live or LiveKey() for key in keys], exercise_keys
        references = reference_child(assignment, open_session)
        self.harness = Harness(assignment, session, graded, runners, references)
        self.harness.keys = [key.live for key in keys if key.live and key.live.helpers]
        self.results: dict[tuple[Setup, str, bool], Result] = {}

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
        harness, child = self.harness, self.harness.session.child
        names = set(harness.unanswered)
        if child is None or not child.alive:
            names.update(
                name for name, count in harness.questions.items() if count > MANY_QUESTIONS
            )
        harness.unanswered.clear()
        harness.questions.clear()
        return tuple(sorted(names))

    def close(self) -> None:
        self.harness.close()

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
            key = live_key.checks[check.name]
            body = Body(live_key, check.name, check.hidden, key.seed, key.helpers, key.reference)
            verdict = self.harness.run(exercise, setup, body, allowance, _when_to_draw(earlier))
            heard = Heard(key, verdict.transcript, verdict.problem)
            self.results[identity] = Result(heard, verdict, self.harness.loaded.variables)
        self.harness.unanswered |= self.results[identity].verdict.unanswered
        return self.results[identity]

    def _outcome(
        self, exercise: Exercise, checks: Sequence[Check], results: Mapping[str, Result]
    ) -> LiveOutcome:
        outcome = LiveOutcome(timed_out=any(result.timed_out for result in results.values()))
        for check in checks:
            result = results.get(check.name)
            if failure := result.verdict.failure if result else Failure("not run"):
                outcome.failures[check.name] = failure
            if result and result.verdict.picture:
                outcome.pictures[check.name] = result.verdict.picture
            if result and result.heard.problem and not check.hidden:
                outcome.problems.append(result.heard.problem)
        called = {name for result in results.values() for name in result.verdict.forbidden}
        outcome.forbidden = tuple(name for name in exercise.forbid if name in called)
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


def _when_to_draw(earlier: Mapping[str, Result]) -> WhenToDraw:
    """Drawing is slow, so only the first figure, and the first that fails a check, get one."""
    pictured = [each.verdict for each in earlier.values() if each.verdict.picture]
    if any(each.failure for each in pictured):
        return "never"
    return "if it fails" if pictured else "always"
