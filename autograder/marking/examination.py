"""One exercise of one hand-in: the definition, loading and convention that do it justice."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from autograder.course.settings import Exercise, Settings
from autograder.languages.python.parsing import fold
from autograder.marking.attempt import MAIN, Attempt
from autograder.marking.diagnosis import Diagnosis, diagnose
from autograder.marking.key import ExerciseKey, Values
from autograder.protocol.messages import Candidate, Found, Problem, Setup
from autograder.runtimes.connection import Allowance, Stopped
from autograder.runtimes.session import Round, Session

OLD_NUMPY_ERROR = re.compile(
    r"only 0-dimensional arrays|setting an array element with a sequence|np.sum\(generator"
)
WRITTEN, BROKEN, UNCALLABLE, STUB, UNRELATED = range(5)


class Judged(Attempt):
    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnose(self)

    @cached_property
    def is_unwritten(self) -> bool:
        """True of another course's stub, and of ours with lines added above its `raise`."""
        problems = self.problems
        still_raises = len(problems) == len(self.calls) > 0 and all(
            problem.message.startswith("NotImplementedError") and self._is_own(problem)
            for problem in problems
        )
        return still_raises or self.diagnosis.is_placeholder

    @cached_property
    def rank(self) -> tuple[int, ...]:
        """Higher is a better account of what the student meant."""
        if self.is_flawless:
            return (1,)
        shapes = sum(
            isinstance(part := self.part(call, MAIN), Values)
            and part.shape == self.expected(call, MAIN).shape
            for call in self.calls
        )
        matches = {mistake.match for mistake in self.diagnosis.causes}
        return (
            0,
            # Other shapes can make a mistake of their own out of code that is all but right.
            bool(self.calls) and self.is_nearly_right(0) + (0 not in self.wrong[MAIN]),
            # Equal values are better evidence than a shape or an error.
            self.diagnosis.is_complete and not matches & {"symptom", "shape"},
            sum(map(self.passes, self.key.checks)),
            self.diagnosis.is_complete and "shape" in matches,
            shapes,
            sum(output is not None for output in self.outputs),
            self.diagnosis.is_complete,
        )

    def _is_own(self, problem: Problem) -> bool:
        at, candidate = problem.location, self.setup.candidate
        return (
            at is not None
            and (at.file, at.cell) == (candidate.start.file, candidate.start.cell)
            and candidate.start.line <= at.line <= candidate.last_line
        )


@dataclass(frozen=True)
class FailedHelpers:
    names: tuple[str, ...] = ()
    timed_out: bool = False


def conventions_of(exercise: Exercise, settings: Settings) -> list[tuple[str, ...]]:
    """Each distinct way to shape this exercise's arguments, the documented one first."""
    ways = (
        tuple(convention.forms.get(name, "") for name in exercise.parameters)
        for convention in settings.conventions
    )
    return [(), *dict.fromkeys(filter(any, ways))]


class Examination:
    def __init__(
        self, session: Session, settings: Settings, exercise: Exercise, key: ExerciseKey
    ) -> None:
        self.session, self.exercise, self.key = session, exercise, key
        self.conventions = conventions_of(exercise, settings)
        self.allowance = Allowance.of(settings.limits.cpu_seconds, settings.limits.wall_seconds)
        self.public_calls = self.call_count = key.public_calls
        self.found = Found([])
        self.candidate: Candidate | None = None
        self.attempt: Judged | None = None
        self.stopped_reading: Stopped | None = None
        self.errors: list[str] = []
        # What the first call raised with the documented shapes, for each definition.
        self.documented_errors: dict[Candidate, Problem | None] = {}

    @property
    def passed(self) -> bool:
        return self.attempt is not None and self.attempt.is_flawless

    @property
    def serves_its_callers(self) -> bool:
        """False also if the name leads to another definition than the one that passed."""
        return self.passed and self.candidate == self.found.candidates[0]

    @property
    def timed_out(self) -> bool:
        stopped = self.attempt.result.stopped if self.attempt else self.stopped_reading
        return stopped is not None and stopped.timeout

    def sit_public(self, helpers: FailedHelpers) -> None:
        try:
            names = (self.exercise.name, *self.exercise.aliases)
            self.found = self.session.find(names, self.allowance)
        except Stopped as stopped:
            self.stopped_reading = stopped
        for candidate in sorted(self.found.candidates, key=self._precedence):
            if self.candidate and self._precedence(candidate) == UNRELATED:
                break
            if candidate.state != "written":
                if self.candidate is None or candidate.state == "broken":
                    self.candidate, self.attempt = candidate, None
                break
            attempt = self._best(Setup(candidate), helpers)
            if attempt.result.loaded.is_function and (not self.attempt or not attempt.is_unwritten):
                self.candidate, self.attempt = candidate, attempt
                if not attempt.is_unwritten:
                    break
        self._leave_clean()

    def sit_hidden(self, helpers: FailedHelpers) -> None:
        public = self.attempt
        if public is None or public.is_cut_short or public.is_unwritten:
            return
        self.call_count = len(self.key.calls)
        if helpers.timed_out and not public.setup.stand_ins:
            self.attempt = self._best(public.setup, helpers)
        else:
            self.attempt = attempt = self._extended(public, self.call_count)
            # What served on the public calls may not be what serves on all.
            if not attempt.is_flawless and (public.is_flawless or helpers.names):
                self.attempt = self._best(public.setup, helpers, attempt)
        self._leave_clean()

    def _precedence(self, candidate: Candidate) -> int:
        """A function that cannot take the arguments gives way to any that can."""
        if candidate.state == "broken":
            return BROKEN
        if candidate.state == "stub":
            return STUB
        if candidate.accepts(len(self.exercise.parameters)):
            return WRITTEN
        return UNCALLABLE if fold(candidate.name) == fold(self.exercise.name) else UNRELATED

    def _leave_clean(self) -> None:
        if self.attempt and not self.passed:
            self.session.renew()

    def _best(self, setup: Setup, helpers: FailedHelpers, first: Judged | None = None) -> Judged:
        """The plain way first, then each remedy that the failures so far suggest."""
        if helpers.timed_out:
            setup = structs.replace(setup, stand_ins=helpers.names)
        best = self._best_convention(setup, first)
        tried_whole_file = setup.whole_file
        order = () if setup.order else _order_by_names(setup.candidate, self.exercise)
        while not best.is_flawless:
            running = best.result.stopped is None
            if running and order:
                # Code that is right on some call already takes the documented order.
                if not best.right_calls:
                    reordered = self._best(structs.replace(setup, order=order), helpers)
                    if reordered.rank > best.rank:
                        return reordered
                order = ()
            if running and not setup.old_numpy and any(map(OLD_NUMPY_ERROR.search, self.errors)):
                setup = trial = structs.replace(setup, old_numpy=True)
            elif helpers.names and not setup.stand_ins:
                setup = trial = structs.replace(setup, stand_ins=helpers.names)
            elif running and not tried_whole_file and _may_need_whole_file(best):
                tried_whole_file, trial = True, structs.replace(setup, whole_file=True)
            else:
                break
            self.session.renew()
            other = self._best_convention(trial)
            spares_helper = trial.stand_ins != best.setup.stand_ins and not trial.whole_file
            if other.rank > best.rank or (other.rank == best.rank and spares_helper):
                best, setup = other, trial
        return best

    def _best_convention(self, setup: Setup, first: Judged | None = None) -> Judged:
        best = first or self._extended(self._begin(setup), self.call_count)
        if best.is_flawless or best.is_cut_short:
            return best
        if not setup.forms:
            self.documented_errors[setup.candidate] = best.returned[0].problem
        probes = []
        for probe in self._probes(setup):
            if not probe.is_flawless:
                probes.append(probe)
            elif (attempt := self._extended(probe, self.call_count)).rank > best.rank:
                best = attempt
            if best.is_flawless or probe.is_cut_short or best.is_cut_short:
                break
        # The first call alone seldom tells which convention explains a failure.
        for probe in sorted(probes, key=lambda each: each.rank, reverse=True):
            if best.is_flawless or best.is_cut_short or probe.rank[:3] < best.rank[:3]:
                break
            if best.rank[2] and probe.rank[1] <= best.rank[1]:
                break
            if (attempt := self._extended(probe, self.call_count)).rank > best.rank:
                best = attempt
        return best

    def _probes(self, setup: Setup) -> Iterator[Judged]:
        for forms in self.conventions:
            if forms != setup.forms and self.allowance.cpu > 0:
                yield self._extended(self._begin(structs.replace(setup, forms=forms)), 1)

    def _begin(self, setup: Setup) -> Judged:
        return Judged(self.key, setup, Round())

    def _extended(self, attempt: Judged, count: int) -> Judged:
        """The attempt carried on to the first `count` calls. Hidden calls go apart."""
        result = attempt.result
        for end in (min(count, self.public_calls), count):
            done = len(result.returned)
            if done >= end or result.stopped or result.loaded.problem:
                continue
            secret = done >= self.public_calls
            more = self.session.run(
                attempt.setup,
                [call.arguments for call in self.key.calls[done:end]],
                self.allowance,
                several_parts=len(self.exercise.returns) > 1,
                secret=secret,
            )
            self.errors += [reply.problem.message for reply in more.returned if reply.problem]
            # What loading says after hidden inputs were seen is not for the student to read.
            if secret and more.loaded.problem:
                more.stopped = more.stopped or Stopped(more.loaded.problem.message)
            loaded = result.loaded if secret else more.loaded
            result = replace(more, loaded=loaded, returned=result.returned + more.returned)
        return Judged(self.key, attempt.setup, result)


def _order_by_names(candidate: Candidate, exercise: Exercise) -> tuple[int, ...]:
    """Where each parameter belongs, if those with documented names stand in other places."""
    documented = [fold(name) for name in exercise.parameters]
    given = [fold(name) for name in candidate.parameters[: len(documented)]]
    if len(set(given)) != len(documented):
        return ()
    unnamed = (place for place, name in enumerate(documented) if name not in given)
    order = tuple(documented.index(name) if name in documented else next(unnamed) for name in given)
    return () if order == tuple(sorted(order)) else order


def _may_need_whole_file(attempt: Judged) -> bool:
    """True if a top-level statement that was left out could be what the function lacks."""
    lacking = ("NameError", "ImportError", "ModuleNotFoundError", "AttributeError", "KeyError")
    raised = any(problem.message.startswith(lacking) for problem in attempt.problems)
    return attempt.result.loaded.is_function and (raised or bool(attempt.result.loaded.variables))
