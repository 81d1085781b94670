"""What a hand-in as a whole shows about which definitions are the student's answers.

No code is run for this, and the order of paths plays no part.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.course.settings import Exercise
from autograder.course.writeup import CheckedDefinition
from autograder.languages.names import fold, folded_stem
from autograder.marking.file_names import branches_of, draft_marks, is_numbered, weeks_of, words_of
from autograder.protocol.messages import Candidate

NEAR_NAMES = ("suffixed", "misspelt")


class Evidence(NamedTuple):
    # How many exercises are written in its file, and in the files that complete that file.
    exercises_held: int
    draft_marks: int
    # Its file is named for the exercise or for the assignment.
    has_own_name: bool
    folder: PurePosixPath


class Survey:
    """`candidates` holds every exercise's, by the exercise's name."""

    def __init__(
        self,
        candidates: Mapping[str, list[Candidate]],
        assignment: str,
        recorded: Mapping[str, CheckedDefinition],
        code_files: Sequence[str],
    ) -> None:
        self.code_files = code_files
        self.candidates, self.assignment, self.recorded = candidates, fold(assignment), recorded
        # By file, the exercises that it defines, and those of them that are more than a stub.
        self.defined: dict[str, set[str]] = defaultdict(set)
        self.written: dict[str, set[str]] = defaultdict(set)
        for exercise, listed in candidates.items():
            for candidate in (each for each in listed if each.naming not in NEAR_NAMES):
                self.defined[candidate.start.file].add(exercise)
                if candidate.state != "stub":
                    self.written[candidate.start.file].add(exercise)
        self.held_with: Callable[[str], int] = cache(self._held_with)

    def submitted(self, exercise: Exercise) -> Candidate | None:
        """The definition that `submit` checked, if it is still where it was."""
        recorded = self.recorded.get(exercise.name)
        for candidate in self.candidates[exercise.name] if recorded else ():
            start = candidate.start
            if CheckedDefinition(candidate.name, start.file, start.line, start.cell) == recorded:
                return candidate
        return None

    def evidence(self, candidate: Candidate) -> Evidence:
        file = candidate.start.file
        folder = PurePosixPath(file).parent
        has_own_name = candidate.in_own_file or folded_stem(file) == self.assignment
        return Evidence(self.held_with(file), draft_marks(file), has_own_name, folder)

    def tiers(self, candidates: list[Candidate], exercise: Exercise) -> list[list[Candidate]]:
        """Groups of equals, from the best evidence down. In each, the first wins a tie."""
        if len(candidates) <= 1:
            return [candidates] if candidates else []
        evidence = {candidate: self.evidence(candidate) for candidate in candidates}
        naming = {candidate: _naming_rank(candidate, exercise) for candidate in candidates}

        def gives_way(one: Candidate, other: Candidate) -> bool:
            if one.start.file == other.start.file:
                return naming[other] < naming[one]
            return naming[other] <= naming[one] and _outweighs(evidence[other], evidence[one])

        tiers = []
        rest = sorted(candidates, key=lambda each: _preference(each, evidence[each], exercise))
        while rest:
            best = [one for one in rest if not any(gives_way(one, other) for other in rest)] or rest
            tiers.append(best)
            rest = [each for each in rest if each not in best]
        return tiers

    def is_other_work(self, candidate: Candidate, exercise: Exercise) -> bool:
        """True if it lies in another week than one which defines this exercise for itself."""
        file = candidate.start.file
        others = {each.start.file for each in self.candidates[exercise.name]} - {file}
        return any(
            self._is_lesser_week(file, other) or self._is_in_another_topic(file, other)
            for other in others
        )

    def may_be_other_work(self, candidate: Candidate, exercise: Exercise) -> bool:
        """True if it lies apart from where most of the student's work is."""
        file = candidate.start.file
        if any(self._is_lesser_week(file, other) for other in self.defined):
            return True
        elsewhere = (
            each.start.file
            for each in self.candidates[exercise.name]
            if posixpath.dirname(each.start.file) != posixpath.dirname(file)
        )
        return any(self.held_with(other) > self.held_with(file) for other in elsewhere)

    def _held_with(self, file: str) -> int:
        """Files in one folder that share no exercise with this one are parts of the same work."""
        own, folder = self.written.get(file, set()), posixpath.dirname(file)
        beside = (held for path, held in self.written.items() if posixpath.dirname(path) == folder)
        return len(own.union(*(held for held in beside if held.isdisjoint(own))))

    def _is_lesser_week(self, file: str, other: str) -> bool:
        weeks = weeks_of(file, other)
        if weeks is None:
            return False
        defined, defined_there = (_count_under(self.defined, week) for week in weeks)
        written, written_there = (_count_under(self.written, week) for week in weeks)
        is_small = 2 * defined < len(self.candidates)
        return defined < defined_there and (is_small or written <= written_there)

    def _is_in_another_topic(self, file: str, other: str) -> bool:
        """True of `pca/` beside `regression/`: it has few of the exercises, and other code too."""
        branches = branches_of(file, other)
        if branches is None or file in branches or other in branches:
            return False
        here, there = branches
        # Numbers say for themselves whether they count weeks or the parts of one week's work.
        if is_numbered(here) and is_numbered(there):
            return False
        defined = _count_under(self.defined, here)
        if 2 * defined >= len(self.candidates) or defined >= _count_under(self.written, there):
            return False
        own = {c.start.file for each in self.candidates.values() for c in each if c.in_own_file}
        return any(each.startswith(f"{here}/") and each not in own for each in self.code_files)


def _count_under(exercises: Mapping[str, set[str]], path: str) -> int:
    inside = (held for file, held in exercises.items() if f"{file}/".startswith(f"{path}/"))
    return len(set().union(*inside))


def _outweighs(one: Evidence, other: Evidence) -> bool:
    """True if some evidence favours `one`, and none favours `other`."""
    return any(_advantages(one, other)) and not any(_advantages(other, one))


def _advantages(one: Evidence, other: Evidence) -> tuple[bool, ...]:
    return (
        one.exercises_held > other.exercises_held,
        one.draft_marks < other.draft_marks,
        # A folder apart whose files have our names is as often a copy that was put away.
        one.has_own_name and not other.has_own_name and other.folder.is_relative_to(one.folder),
    )


def _naming_rank(candidate: Candidate, exercise: Exercise) -> tuple[bool, bool]:
    """Lower is surer. An alias that is the name and a further word is a twin, and as good."""
    own = words_of(exercise.name)
    is_named = candidate.naming == "documented" or words_of(candidate.name)[: len(own)] == own
    return candidate.indirect, not is_named


def _preference(candidate: Candidate, evidence: Evidence, exercise: Exercise) -> tuple[object, ...]:
    """Among equals: the documented name, then the last defined. The path only parts true copies."""
    start = candidate.start
    return (
        fold(candidate.name) != fold(exercise.name),
        candidate.indirect,
        -evidence.exercises_held,
        evidence.draft_marks,
        not evidence.has_own_name,
        # A student who has not begun is sent to the exercise's own file, and not to the notebook.
        candidate.state == "stub" and not candidate.in_own_file,
        len(evidence.folder.parts),
        -(start.cell or 0),
        -start.line,
        candidate.digest,
        start.file,
    )
