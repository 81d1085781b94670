"""Marking one exercise of one hand-in: choose on the public checks, then run the hidden ones."""

from dataclasses import replace

from autograder.course.settings import Exercise, Settings
from autograder.marking.choice import Choice, Contender
from autograder.marking.evidence import NEAR_NAMES, Survey
from autograder.marking.findings import Finding, RivalDiffersWhenHidden
from autograder.marking.key import ExerciseKey
from autograder.marking.ladder import mark_of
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
        self.choice: Choice | None = None
        # The definition that is graded, and its trial unless it could not be run.
        self.graded: Candidate | None = None
        self.trial: Trial | None = None
        self.findings: list[Finding] = []
        self.searches: dict[Candidate, Search] = {}

    @property
    def key(self) -> ExerciseKey:
        return self.runner.key_for(self.graded)

    @property
    def passed(self) -> bool:
        return self.trial is not None and self.trial.is_flawless and not self.trial.forbidden

    @property
    def is_judged_apart(self) -> bool:
        trial = self.trial
        return trial is not None and bool(trial.approach.stand_ins or trial.live_stand_ins)

    @property
    def timed_out(self) -> bool:
        if self.trial:
            return self.trial.timed_out
        return self.unread is not None and self.unread.kind in TIMEOUTS

    @property
    def other_versions(self) -> list[Candidate]:
        """The definitions of it whose code is not the graded one's, stubs included."""
        graded = self.graded
        return [
            each
            for each in self.found.candidates
            if graded and each.digest != graded.digest and each.naming not in NEAR_NAMES
        ]

    @property
    def other_attempts(self) -> list[Candidate]:
        """Those of the other versions that are not known to be stubs or templates."""
        tried = self.choice.tried.items() if self.choice else ()
        unwritten = {candidate for candidate, each in tried if not (each and each.is_work)}
        return [e for e in self.other_versions if e.state != "stub" and e not in unwritten]

    @property
    def has_namesakes(self) -> bool:
        """True if a caller may reach another definition. A stub never hides its own name's."""
        name = self.graded and self.graded.name
        return any(each.state != "stub" or each.name != name for each in self.other_versions)

    def find(self) -> None:
        found = self.runner.find()
        if isinstance(found, Problem):
            self.unread = found
        else:
            self.found = found

    def run_public(self, survey: Survey, helpers: FailedHelpers) -> None:
        def try_out(candidate: Candidate) -> Trial:
            search = Search(self.runner, self.settings, self.exercise, candidate)
            self.searches[candidate] = search
            return self._leaving_no_trace(search.on_public_checks(helpers))

        self.choice = Choice(survey, self.settings, self.exercise, try_out)
        if chosen := self.choice.make():
            self.graded, self.trial = chosen.candidate, chosen.trial
        self.findings += self.choice.findings

    def run_hidden(self, helpers: FailedHelpers) -> None:
        if not (self.trial and self.choice and self.choice.chosen):
            return
        self.trial = self._on_all_checks(self.trial, helpers)
        chosen, share = self.choice.chosen, self._share(self.trial)
        if share == 1 or not chosen.is_work:
            return
        # The hidden checks never choose, but the instructor hears if they would have.
        for tied in (each for each in self.choice.rivals() if _is_a_tie(each, chosen)):
            if tied.trial and self._share(self._on_all_checks(tied.trial, helpers)) > share:
                places = chosen.candidate.start, tied.candidate.start
                self.findings.append(RivalDiffersWhenHidden(*places))
                break

    def _share(self, trial: Trial) -> float:
        return round(mark_of(trial, self.exercise, self.settings.marks).share, 6)

    def _on_all_checks(self, public: Trial, helpers: FailedHelpers) -> Trial:
        if public.attempt.is_cut_short or public.timed_out or public.is_unwritten:
            return replace(public, has_hidden=True)
        search = self.searches[public.approach.candidate]
        return self._leaving_no_trace(search.on_all_checks(public, helpers))

    def _leaving_no_trace(self, trial: Trial) -> Trial:
        """Code that failed may have spoilt its surroundings for whatever runs next."""
        if not trial.is_flawless:
            self.runner.renew()
        return trial


def _is_a_tie(rival: Contender, chosen: Contender) -> bool:
    return rival.merit == chosen.merit and rival.candidate.digest != chosen.candidate.digest
