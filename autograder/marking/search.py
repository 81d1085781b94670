"""The approach that does one definition justice: the plain one, else the retry that fits best."""

from collections.abc import Iterator
from dataclasses import replace

from autograder.course.settings import Exercise, Settings
from autograder.marking.approach import Approach
from autograder.marking.attempt import Attempt
from autograder.marking.conventions import Forms, conventions_of
from autograder.marking.retries import (
    LACKS,
    RETRIES,
    FailedHelpers,
    Retry,
    Situation,
    with_stand_ins,
)
from autograder.marking.runner import Replies, Runner
from autograder.marking.trial import Trial
from autograder.protocol.messages import Candidate
from autograder.protocol.problems import Problem


class Search:
    """Call `on_public_checks`, and then `on_all_checks` if the hidden ones are to run."""

    def __init__(
        self, runner: Runner, settings: Settings, exercise: Exercise, candidate: Candidate
    ) -> None:
        self.runner, self.settings, self.exercise = runner, settings, exercise
        self.key = runner.key_for(candidate)
        self.plain = Approach(candidate, exercise.forbid)
        self.conventions: list[Forms] = [()]
        if runner.has_conventions(candidate):
            self.conventions = conventions_of(exercise, settings)
        # How many of the key's calls make a whole attempt.
        self.call_count = self.key.public_calls
        self.helpers = FailedHelpers()
        self.errors: list[Problem] = []
        self.documented_error: Problem | None = None
        self.awaited_helpers: tuple[str, ...] = ()

    def on_public_checks(self, helpers: FailedHelpers) -> Trial:
        self.helpers = helpers
        return self._concluded(self._best(self.plain), hidden=False)

    def on_all_checks(self, public: Trial, helpers: FailedHelpers) -> Trial:
        self.helpers, self.call_count = helpers, len(self.key.calls)
        if helpers.timed_out and not public.approach.stand_ins:
            return self._concluded(self._best(public.approach), hidden=True)
        trial = self._extended(public, self.call_count)
        # What served on the public calls may not be what serves on all.
        if not trial.is_flawless and (public.attempt.is_flawless or helpers.names):
            trial = self._best(public.approach, trial)
        return self._concluded(trial, hidden=True)

    def _best(self, approach: Approach, first: Trial | None = None) -> Trial:
        if self.helpers.timed_out:
            approach = with_stand_ins(approach, self.helpers, self._begun(approach))
        best = self._best_convention(approach, first)
        tried = {_unshaped(approach)}
        while not best.is_flawless and self.runner.has_time:
            untried = (p for p in self._proposals(best, approach) if _unshaped(p[1]) not in tried)
            retry, proposal = next(untried, (None, approach))
            if retry is None:
                break
            tried.add(_unshaped(proposal))
            self.runner.renew()
            other = self._best_convention(proposal)
            if self._lacks_a_helper(proposal):
                continue
            if _is_better(other, best):
                best, approach = other, proposal
            elif retry.lasts:
                approach = proposal
        return best

    def _proposals(self, best: Trial, approach: Approach) -> Iterator[tuple[Retry, Approach]]:
        now = Situation(self.settings, self.exercise, self.helpers, best, approach, self.errors)
        for retry in RETRIES:
            if retry.cures_a_stop or not best.attempt.replies.stopped:
                yield from ((retry, proposal) for proposal in retry.propose(now))

    def _lacks_a_helper(self, approach: Approach) -> bool:
        """True if the last run asked for a helper's value that the key does not hold."""
        unanswered = self.runner.unanswered_helpers() if approach.asks_for_helpers else ()
        self.awaited_helpers = unanswered or self.awaited_helpers
        return bool(unanswered)

    def _best_convention(self, approach: Approach, first: Trial | None = None) -> Trial:
        best = first or self._extended(self._begun(approach), self.call_count)
        if _is_settled(best):
            return best
        if not approach.forms:
            self.documented_error = best.attempt.returned[0].problem
        failed = []
        for probe in self._probes(approach, self.conventions):
            if probe.is_flawless:
                best = self._better_when_extended(probe, best)
            else:
                failed.append(probe)
            if _is_settled(best) or probe.attempt.is_cut_short:
                break
        # The first call alone seldom tells which convention explains a failure.
        for probe in sorted(failed, key=lambda each: each.fit, reverse=True):
            if _is_settled(best) or not _may_beat(probe, best):
                break
            best = self._better_when_extended(probe, best)
        return best

    def _better_when_extended(self, probe: Trial, best: Trial) -> Trial:
        whole = self._extended(probe, self.call_count)
        return whole if whole.fit > best.fit else best

    def _probes(self, approach: Approach, conventions: list[Forms]) -> Iterator[Trial]:
        """The first call alone, under each other convention."""
        for forms in conventions:
            if forms != approach.forms and self.runner.has_time:
                yield self._extended(self._begun(approach.but(forms=forms)), 1)

    def _begun(self, approach: Approach) -> Trial:
        return Trial(Attempt(self.key, approach, Replies()))

    def _extended(self, trial: Trial, count: int) -> Trial:
        """The trial carried on to the first `count` calls. Hidden calls are sent apart."""
        replies = trial.attempt.replies
        for end in (min(count, self.key.public_calls), count):
            if len(replies.returned) < end and not (replies.stopped or replies.loaded.problem):
                replies = self._continued(trial.approach, replies, end)
        if replies is trial.attempt.replies:
            return Trial(trial.attempt)
        return Trial(Attempt(self.key, trial.approach, replies))

    def _continued(self, approach: Approach, so_far: Replies, end: int) -> Replies:
        done = len(so_far.returned)
        secret = done >= self.key.public_calls
        calls = [approach.arguments(call.arguments) for call in self.key.calls[done:end]]
        more = self.runner.run(approach.setup(len(self.exercise.parameters)), calls, secret=secret)
        self.errors += filter(None, (reply.problem for reply in more.returned))
        returned = [*so_far.returned, *map(approach.as_documented, more.returned)]
        if secret:
            # What loading says after hidden inputs were seen is not for the student to read.
            return Replies(so_far.loaded, returned, more.stopped or more.loaded.problem)
        return replace(more, returned=returned)

    def _concluded(self, trial: Trial, *, hidden: bool) -> Trial:
        # Nothing is concluded from this one until the live checks have had their say.
        if any(check.live for check in self.key.checks):
            trial = Trial(trial.attempt)
            self._run_live_checks(trial, hidden=hidden)
        if trial.approach.forms:
            trial.documented_error = self.documented_error
        if not trial.is_flawless:
            trial.awaited_helpers = self.awaited_helpers
        return trial

    def _run_live_checks(self, trial: Trial, *, hidden: bool) -> None:
        checks = [check for check in self.key.checks if check.live and (hidden or not check.hidden)]
        if not checks:
            return
        trial.live_checks = frozenset(check.name for check in checks)
        approach = trial.approach.but(forms=(), slots=(), globals=(), tables=())
        trial.live = self.runner.run_live(approach.setup(0), checks)
        for other in self._live_retries(approach, trial):
            self.runner.renew()
            outcome = self.runner.run_live(other.setup(0), checks)
            if not self._lacks_a_helper(other) and len(outcome.failures) < len(trial.live.failures):
                trial.live, trial.live_stand_ins = outcome, bool(other.stand_ins)

    def _live_retries(self, approach: Approach, trial: Trial) -> Iterator[Approach]:
        """Each is proposed in the light of how the one before it ended."""

        def has_raised(kinds: frozenset[str]) -> bool:
            return any(problem.kind in kinds for problem in trial.live.problems)

        if trial.live.failures and has_raised(frozenset({"old_library"})):
            yield (approach := approach.but(old_library=True))
        if trial.live.failures and self.helpers.names and not approach.asks_for_helpers:
            yield (approach := approach.but(stand_ins=self.helpers.names, asks_for_helpers=True))
        if trial.live.failures and has_raised(LACKS) and not approach.whole_file:
            yield approach.but(whole_file=True)


def _unshaped(approach: Approach) -> Approach:
    """Trying an approach tries it under every convention."""
    return approach.but(forms=())


def _is_settled(trial: Trial) -> bool:
    return trial.is_flawless or trial.attempt.is_cut_short


def _may_beat(probe: Trial, best: Trial) -> bool:
    if probe.fit.promise < best.fit.promise:
        return False
    return not best.fit.is_explained_by_values or probe.fit.first_call > best.fit.first_call


def _is_better(other: Trial, best: Trial) -> bool:
    """At an equal fit, the one that is judged apart from a failed helper is the fairer."""
    spares_helper = other.approach.stand_ins != best.approach.stand_ins
    if spares_helper and not other.approach.whole_file:
        return other.fit >= best.fit
    return other.fit > best.fit
