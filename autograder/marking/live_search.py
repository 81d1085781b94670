"""Running a definition's live checks, with the retries that their errors suggest."""

from collections.abc import Iterator

from autograder.marking.approach import Approach
from autograder.marking.retries import LACKS, FailedHelpers
from autograder.marking.runner import Runner
from autograder.marking.trial import Trial


def run_live_checks(trial: Trial, runner: Runner, helpers: FailedHelpers) -> tuple[str, ...]:
    """Fill in the trial's live outcome. Returns the helpers whose right values were not known."""
    checks = [check for check in trial.checks if check.live]
    if not checks:
        return ()
    trial.live_checks = frozenset(check.name for check in checks)
    # A live check makes its own calls, so only the way of loading carries over.
    approach = trial.approach.but(forms=(), slots=(), globals=(), tables=())
    if helpers.timed_out:
        approach = _asking(approach, helpers)
    trial.live = runner.run_live(approach.setup(0), checks)
    awaited = runner.unanswered_helpers()
    trial.live_stand_ins = approach.asks_for_helpers
    for other in _retries(approach, trial, helpers):
        runner.renew()
        outcome = runner.run_live(other.setup(0), checks)
        if unanswered := runner.unanswered_helpers():
            awaited = unanswered
        elif _is_better(len(outcome.failures), other, trial, helpers):
            trial.live, trial.live_stand_ins = outcome, other.asks_for_helpers
    return awaited


def _retries(approach: Approach, trial: Trial, helpers: FailedHelpers) -> Iterator[Approach]:
    """Each is proposed in the light of how the one before it ended."""

    def raised() -> set[str]:
        return {problem.kind for problem in trial.live.problems} if trial.live.failures else set()

    if trial.live.failures and approach.candidate.narrow_integers and not approach.wide_integers:
        approach = approach.but(wide_integers=True)
        if not trial.live.timed_out:
            yield approach
    if "old_library" in raised():
        approach = approach.but(old_library=True)
        yield approach
    if trial.live.failures and helpers.names and not approach.asks_for_helpers:
        approach = _asking(approach, helpers)
        yield approach
    if raised() & LACKS and not approach.whole_file:
        yield approach.but(whole_file=True)


def _asking(approach: Approach, helpers: FailedHelpers) -> Approach:
    return approach.but(stand_ins=helpers.names, asks_for_helpers=True)


def _is_better(failures: int, approach: Approach, best: Trial, helpers: FailedHelpers) -> bool:
    """With as many failures, the one that is judged apart from a failed helper is the fairer."""
    if approach.asks_for_helpers and not (approach.whole_file or helpers.only_namesakes):
        return failures <= len(best.live.failures)
    return failures < len(best.live.failures)
