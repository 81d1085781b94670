"""Marking one exercise of one hand-in: choose on the public checks, then run the hidden ones."""

from autograder.course.settings import Exercise, Settings
from autograder.marking.choice import Choice, choose
from autograder.marking.key import ExerciseKey
from autograder.marking.retries import FailedHelpers
from autograder.marking.runner import Runner
from autograder.marking.search import Search
from autograder.marking.trial import Trial
from autograder.protocol.messages import Candidate, Found
from autograder.protocol.problems import TIMEOUTS, Problem


class ExerciseMarking:
    """Call `find`, `run_public` and then, if there are any, `run_hidden`."""

    def __init__(self, runner: Runner, settings: Settings, exercise: Exercise) -> None:
        self.runner, self.settings, self.exercise = runner, settings, exercise
        self.found = Found([])
        # What stopped the hand-in from being read.
        self.unread: Problem | None = None
        self.choice = Choice()
        self.searches: dict[Candidate, Search] = {}

    @property
    def trial(self) -> Trial | None:
        """None unless a definition was run."""
        return self.choice.trial

    @property
    def key(self) -> ExerciseKey:
        return self.runner.key_for(self.choice.candidate)

    @property
    def passed(self) -> bool:
        return self.trial is not None and self.trial.is_flawless and not self.trial.forbidden

    @property
    def serves_its_callers(self) -> bool:
        """False also if the name may lead to another definition than the one that passed."""
        return self.passed and self.choice.candidate == self.found.candidates[0]

    @property
    def timed_out(self) -> bool:
        if self.trial:
            return self.trial.timed_out
        return self.unread is not None and self.unread.kind in TIMEOUTS

    def find(self) -> None:
        found = self.runner.find()
        if isinstance(found, Problem):
            self.unread = found
        else:
            self.found = found

    def run_public(self, helpers: FailedHelpers) -> None:
        def try_out(candidate: Candidate) -> Trial:
            search = Search(self.runner, self.settings, self.exercise, candidate)
            self.searches[candidate] = search
            return self._leaving_no_trace(search.on_public_checks(helpers))

        self.choice = choose(self.found.candidates, self.exercise, try_out)

    def run_hidden(self, helpers: FailedHelpers) -> None:
        if self.trial:
            self.choice.trial = self._on_all_checks(self.trial, helpers)

    def _on_all_checks(self, public: Trial, helpers: FailedHelpers) -> Trial:
        if public.attempt.is_cut_short or public.is_unwritten:
            return public
        search = self.searches[public.approach.candidate]
        return self._leaving_no_trace(search.on_all_checks(public, helpers))

    def _leaving_no_trace(self, trial: Trial) -> Trial:
        """Code that failed may have spoilt its surroundings for whatever runs next."""
        if not trial.is_flawless:
            self.runner.renew()
        return trial
