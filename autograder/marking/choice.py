"""Which of an exercise's definitions is graded. Evidence decides, and then the public checks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from autograder.course.settings import Exercise, Settings
from autograder.marking import findings as found
from autograder.marking.evidence import NEAR_NAMES, Survey
from autograder.marking.ladder import mark_of
from autograder.marking.non_answers import returns_an_argument
from autograder.marking.scorecard import tidy
from autograder.marking.sizes import slots_with_sizes
from autograder.marking.trial import Trial
from autograder.protocol.messages import Candidate

# Each definition that is tried is one more chance to be right by luck.
MAX_TRIED = 5
# One that turns out to be a template is no such chance, but it takes time too.
MAX_RUN = 10


class Standing(IntEnum):
    """What a definition's own text shows. This outranks all evidence of where it is."""

    ANSWER = 0
    CANNOT_TAKE_THE_ARGUMENTS = 1
    STUB = 2
    IN_A_TEXT_CELL = 3
    NEAR_NAME = 4
    # Another name, and other arguments too.
    UNRELATED = 5


@dataclass
class Contender:
    candidate: Candidate
    # None for a stub, and for a definition with a syntax error.
    trial: Trial | None = None
    # Of the public checks' points, by the ladder.
    share: float = 0

    @property
    def is_work(self) -> bool:
        """It ran, and does more than a template does, whether or not it is one."""
        trial = self.trial
        return trial is not None and not (trial.is_unwritten or returns_an_argument(trial.attempt))

    @property
    def is_broken(self) -> bool:
        return self.candidate.state == "broken"

    @property
    def merit(self) -> tuple[bool, float, bool]:
        return self.is_work, round(self.share, 6), self.is_broken


class Choice:
    """Call `make`. `try_out` runs one definition on the public checks."""

    def __init__(
        self,
        survey: Survey,
        settings: Settings,
        exercise: Exercise,
        try_out: Callable[[Candidate], Trial],
    ) -> None:
        self.survey, self.settings, self.exercise = survey, settings, exercise
        self.try_out = try_out
        self.candidates = survey.candidates[exercise.name]
        self.submitted = survey.submitted(exercise)
        self.other_work = [
            each
            for each in self.candidates
            if each != self.submitted and survey.is_other_work(each, exercise)
        ]
        self.tiers = list(self._tiers())
        # None for a name that turned out to be no function.
        self.tried: dict[Candidate, Contender | None] = {}
        self.chosen: Contender | None = None
        self.findings: list[found.Finding] = []

    def make(self) -> Contender | None:
        displaced = None
        for tier in self.tiers:
            best = self._best_of(tier)
            if best and self._improves(best):
                displaced, self.chosen = self.chosen, best
            if self.chosen and (self.chosen.is_work or self.chosen.candidate == self.submitted):
                break
        if self.chosen:
            self.findings += self._about_the_chosen(self.chosen)
            self.findings += self._doubts(self.chosen, displaced)
        return self.chosen

    def rivals(self) -> Iterator[Contender]:
        """The other definitions that run, from the likeliest on, as far as the limit allows."""
        for candidate in (*(each for tier in self.tiers for each in tier), *self.other_work):
            if candidate.state == "written" and self._standing(candidate) != Standing.UNRELATED:
                rival = self._contender(candidate)
                if rival and rival.is_work and rival is not self.chosen:
                    yield rival

    def _tiers(self) -> Iterator[list[Candidate]]:
        if self.submitted:
            yield [self.submitted]
        groups: dict[Standing, list[Candidate]] = {}
        for candidate in self.candidates:
            if candidate != self.submitted and candidate not in self.other_work:
                groups.setdefault(self._standing(candidate), []).append(candidate)
        for standing in sorted(groups):
            yield from map(_repeats_last, self.survey.tiers(groups[standing], self.exercise))

    def _standing(self, candidate: Candidate) -> Standing:
        if not self._takes_the_arguments(candidate):
            is_named = candidate.naming in ("documented", "file") and not candidate.in_text_cell
            return Standing.CANNOT_TAKE_THE_ARGUMENTS if is_named else Standing.UNRELATED
        if candidate.naming in NEAR_NAMES:
            return Standing.NEAR_NAME
        if candidate.in_text_cell:
            return Standing.IN_A_TEXT_CELL
        return Standing.STUB if candidate.state == "stub" else Standing.ANSWER

    def _takes_the_arguments(self, candidate: Candidate) -> bool:
        count = len(self.exercise.parameters)
        # An exercise that lists no parameters is called in whatever way its live checks choose.
        if candidate.state != "written" or not count or candidate.accepts(count):
            return True
        return any(slots_with_sizes(candidate, self.exercise, self.settings))

    def _best_of(self, equals: list[Candidate]) -> Contender | None:
        contenders: list[Contender] = []
        for candidate in equals:
            if _is_decided(contenders, candidate):
                break
            if contender := self._contender(candidate):
                contenders.append(contender)
        return max(contenders, key=lambda each: each.merit, default=None)

    def _contender(self, candidate: Candidate) -> Contender | None:
        if candidate.state != "written":
            return Contender(candidate)
        if candidate not in self.tried and self._may_try_another():
            trial = self.try_out(candidate)
            share = mark_of(trial, self.exercise, self.settings.marks).share
            is_function = trial.attempt.replies.loaded.is_function
            self.tried[candidate] = Contender(candidate, trial, share) if is_function else None
        return self.tried.get(candidate)

    def _may_try_another(self) -> bool:
        works = sum(each.is_work for each in filter(None, self.tried.values()))
        return works < MAX_TRIED and len(self.tried) < MAX_RUN

    def _improves(self, other: Contender) -> bool:
        """Whether one with less evidence should replace a stub, a template or a syntax error."""
        if self.chosen is None or (other.is_work and other.share > 0):
            return True
        standing = self._standing(other.candidate)
        if self.chosen.is_broken or standing >= Standing.NEAR_NAME:
            return False
        return other.is_work or (other.is_broken and standing == Standing.ANSWER)

    def _about_the_chosen(self, chosen: Contender) -> Iterator[found.Finding]:
        candidate = chosen.candidate
        if candidate.in_text_cell:
            yield found.InTextCell(candidate.start)
        if candidate.naming in NEAR_NAMES:
            yield found.GradedNearName(candidate.name, candidate.start, self.exercise.name)
        elif not (chosen.is_work or chosen.is_broken):
            near = {each.name for each in self.candidates if each.naming in NEAR_NAMES}
            yield from [found.SimilarNames(tuple(sorted(near)[:MAX_TRIED]))] if near else []
        is_a_guess = chosen.share > 0 and candidate != self.submitted
        if is_a_guess and self.survey.may_be_other_work(candidate, self.exercise):
            yield found.MayBeOtherWork(candidate.start)

    def _doubts(self, chosen: Contender, displaced: Contender | None) -> Iterator[found.Finding]:
        """Every guess that changed the score, or could have."""
        rival = self._better_rival(chosen) or self._lesser_equal(chosen)
        if rival is None and displaced and displaced.is_broken:
            rival = displaced
        if rival and rival.candidate in self.other_work:
            yield found.OtherWork(rival.candidate.name, rival.candidate.start)
        elif rival:
            here, there = chosen.candidate.start, rival.candidate.start
            yield found.RivalDiffers(here, self._points(chosen), there, self._points(rival))
        if chosen.share < 1 and (untried := self._untried()):
            yield found.RivalsUntried(untried)

    def _better_rival(self, chosen: Contender) -> Contender | None:
        rivals = self.rivals() if chosen.share < 1 else ()
        return next((each for each in rivals if each.merit[1] > chosen.merit[1]), None)

    def _lesser_equal(self, chosen: Contender) -> Contender | None:
        equals = next(tier for tier in self.tiers if chosen.candidate in tier)
        tried = filter(None, map(self.tried.get, equals))
        return next((each for each in tried if each.is_work and each.merit < chosen.merit), None)

    def _untried(self) -> int:
        if self._may_try_another():
            return 0
        written = {each.digest for each in self.candidates if each.state == "written"}
        return len(written - {each.digest for each in self.tried})

    def _points(self, contender: Contender) -> float:
        checks = contender.trial.checks if contender.trial else []
        return tidy(contender.share * sum(check.points for check in checks))


def _repeats_last(equals: list[Candidate]) -> list[Candidate]:
    """The same code in another file seldom does better, so it waits for a spare try."""
    first = {each.digest: each for each in reversed(equals)}
    return sorted(equals, key=lambda each: first[each.digest] is not each)


def _is_decided(contenders: list[Contender], candidate: Candidate) -> bool:
    """True if one has full marks, and the rest could change neither the choice nor the listing."""
    shares = {each.merit[1] for each in contenders if each.is_work}
    is_repeat = any(each.candidate.digest == candidate.digest for each in contenders)
    return 1 in shares and (len(shares) > 1 or is_repeat)
