"""The approach that does one definition justice: the plain one, else the retry that fits best."""

from collections.abc import Iterator

from autograder.course.settings import Exercise, Settings
from autograder.marking.approach import Approach
from autograder.marking.attempt import Attempt
from autograder.marking.conventions import conventions_of, is_meant
from autograder.marking.live_search import run_live_checks
from autograder.marking.probes import Probed, probe
from autograder.marking.retries import (
    RETRIES,
    FailedHelpers,
    Retry,
    Situation,
    with_stand_ins,
)
from autograder.marking.runner import Replies, Runner
from autograder.marking.sizes import slots_with_sizes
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
        # One that takes an added count cannot be called at all without it.
        slots = next(slots_with_sizes(candidate, exercise, settings), ())
        self.plain = Approach(candidate, exercise.forbid, slots=slots)
        accepted = conventions_of(exercise, settings) if runner.has_conventions(candidate) else [()]
        self.meant = [forms for forms in accepted if is_meant(forms, candidate)]
        self.unmeant = [forms for forms in accepted if forms not in self.meant]
        self.probed = Probed()
        # How many of the key's calls make a whole attempt.
        self.call_count = self.key.public_calls
        self.helpers = FailedHelpers()
        self.errors: list[Problem] = []
        self.documented_error: Problem | None = None
        self.awaited_helpers: tuple[str, ...] = ()

    def on_public_checks(self, helpers: FailedHelpers) -> Trial:
        self.helpers = helpers
        best = self._best(self.plain)
        if self._has_time():
            self.probed = probe(best, self.exercise, self.meant, self.unmeant, self._run)
        return self._concluded(self.probed.further or best, hidden=False)

    def on_all_checks(self, public: Trial, helpers: FailedHelpers) -> Trial:
        has_a_helper_failed_since = helpers != self.helpers
        self.helpers, self.call_count = helpers, len(self.key.calls)
        if helpers.timed_out and self.key.calls and not public.approach.stand_ins:
            return self._concluded(self._best(public.approach), hidden=True)
        trial = self._extended(public, self.call_count)
        # What served on the public calls may not be what serves on all.
        if not trial.is_flawless and (public.attempt.is_flawless or has_a_helper_failed_since):
            trial = self._best(public.approach, trial)
        return self._concluded(trial, hidden=True)

    def _best(self, approach: Approach, first: Trial | None = None) -> Trial:
        if self.helpers.timed_out:
            approach = with_stand_ins(approach, self.helpers, self._begun(approach))
        best = self._best_convention(approach, first)
        tried = {_unshaped(approach)}
        while not (best.is_flawless or best.is_template) and self._has_time():
            step = self._next_retry(best, approach, tried)
            if step is None:
                break
            retry, proposal = step
            tried.add(_unshaped(proposal))
            self.runner.renew()
            other = self._best_convention(proposal)
            if self._lacks_a_helper(proposal):
                continue
            if self._is_better(other, best, retry):
                best, approach = other, proposal
            elif retry.lasts:
                approach = proposal
        return self._apart_from_a_forbidden_helper(best)

    def _is_better(self, other: Trial, best: Trial, retry: Retry) -> bool:
        is_proven = other.attempt.right_calls or other.fit.is_explained_by_values
        if retry.needs_proof and not is_proven:
            return False
        if retry.wins_a_tie(self.helpers):
            return other.fit >= best.fit
        return other.fit > best.fit

    def _apart_from_a_forbidden_helper(self, best: Trial) -> Trial:
        """A helper that calls what it may not has been charged for that already."""
        if not (best.forbidden and self.helpers.names) or best.approach.stand_ins:
            return best
        other = self._run(with_stand_ins(best.approach, self.helpers, best), self.call_count)
        is_usable = not (self._lacks_a_helper(other.approach) or other.forbidden)
        return other if is_usable and other.fit >= best.fit else best

    def _has_time(self) -> bool:
        return self.runner.has_time(self.plain.candidate)

    def _next_retry(
        self, best: Trial, approach: Approach, tried: set[Approach]
    ) -> tuple[Retry, Approach] | None:
        """The first in the list that proposes something new."""
        now = Situation(self.settings, self.exercise, self.helpers, best, approach, self.errors)
        for retry in RETRIES:
            if best.attempt.replies.stopped and not retry.cures_a_stop:
                continue
            for proposal in retry.propose(now):
                if _unshaped(proposal) not in tried:
                    return retry, proposal
        return None

    def _lacks_a_helper(self, approach: Approach) -> bool:
        """True if the last run asked for a helper's value that the key does not hold."""
        unanswered = self.runner.unanswered_helpers() if approach.asks_for_helpers else ()
        self.awaited_helpers = unanswered or self.awaited_helpers
        return bool(unanswered)

    def _best_convention(self, approach: Approach, first: Trial | None = None) -> Trial:
        best = first or self._run(approach, self.call_count)
        if _is_settled(best):
            return best
        if not approach.forms:
            self.documented_error = best.attempt.returned[0].problem
        failed = []
        for start in self._first_calls(approach):
            if start.is_flawless:
                best = self._better_when_extended(start, best)
            else:
                failed.append(start)
            if _is_settled(best) or start.attempt.is_cut_short:
                break
        # The first call alone seldom tells which convention explains a failure.
        for start in sorted(failed, key=lambda each: each.fit, reverse=True):
            if _is_settled(best) or not _may_beat(start, best):
                break
            best = self._better_when_extended(start, best)
        return best

    def _better_when_extended(self, start: Trial, best: Trial) -> Trial:
        whole = self._extended(start, self.call_count)
        return whole if whole.fit > best.fit else best

    def _first_calls(self, approach: Approach) -> Iterator[Trial]:
        """The first call alone, under each other convention that is meant."""
        for forms in self.meant:
            if forms != approach.forms and self._has_time():
                yield self._run(approach.but(forms=forms), 1)

    def _run(self, approach: Approach, count: int) -> Trial:
        return Trial(Attempt(self.key, approach, self._replies(approach, Replies(), count)))

    def _begun(self, approach: Approach) -> Trial:
        return Trial(Attempt(self.key, approach, Replies()))

    def _extended(self, trial: Trial, count: int) -> Trial:
        """The trial carried on to the first `count` calls."""
        replies = self._replies(trial.approach, trial.attempt.replies, count)
        if replies is trial.attempt.replies:
            return Trial(trial.attempt)
        return Trial(Attempt(self.key, trial.approach, replies))

    def _replies(self, approach: Approach, replies: Replies, count: int) -> Replies:
        """These, and the rest of the first `count` calls'. Hidden calls are sent apart."""
        for end in (min(count, self.key.public_calls), count):
            if len(replies.returned) < end and not (replies.stopped or replies.loaded.problem):
                replies = self._continued(approach, replies, end)
        return replies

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
        return Replies(more.loaded, returned, more.stopped)

    def _concluded(self, best: Trial, *, hidden: bool) -> Trial:
        """The same attempt, in the light of all else that is known of this definition."""
        trial = Trial(best.attempt, hidden, unmeant=self.probed.unmeant, shown=self.probed.mistakes)
        if trial.approach.forms:
            trial.documented_error = self.documented_error
        awaited = run_live_checks(trial, self.runner, self.helpers)
        if not trial.is_flawless:
            trial.awaited_helpers = awaited or self.awaited_helpers
        return trial


def _unshaped(approach: Approach) -> Approach:
    """Trying an approach tries it under every convention."""
    return approach.but(forms=())


def _is_settled(trial: Trial) -> bool:
    return trial.is_flawless or trial.attempt.is_cut_short or trial.is_template


def _may_beat(start: Trial, best: Trial) -> bool:
    if start.fit.promise < best.fit.promise:
        return False
    return not best.fit.is_explained_by_values or start.fit.first_call > best.fit.first_call
