"""Which of an exercise's definitions is graded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.course.settings import Exercise
from autograder.languages.names import fold
from autograder.marking.findings import Finding
from autograder.marking.trial import Trial
from autograder.protocol.messages import Candidate

WRITTEN, BROKEN, UNCALLABLE, STUB, UNRELATED = range(5)


@dataclass
class Choice:
    candidate: Candidate | None = None
    trial: Trial | None = None
    findings: list[Finding] = field(default_factory=list)


def choose(
    candidates: list[Candidate], exercise: Exercise, try_out: Callable[[Candidate], Trial]
) -> Choice:
    def precedence(candidate: Candidate) -> int:
        if candidate.state != "written":
            return BROKEN if candidate.state == "broken" else STUB
        if candidate.accepts(len(exercise.parameters)):
            return WRITTEN
        return UNCALLABLE if fold(candidate.name) == fold(exercise.name) else UNRELATED

    def order(each: Candidate) -> tuple[object, ...]:
        file, names = each.start.file, [fold(name) for name in exercise.names]
        spelling = names.index(fold(each.name)) if fold(each.name) in names else len(names)
        own = 0 if PurePosixPath(file).stem == exercise.name else 2 - each.in_own_file
        place = own, file.count("/"), each.start.cell is not None, file
        last = -(each.start.cell or 0), -each.start.line
        return precedence(each), each.indirect, spelling, each.name != exercise.name, place, last

    choice = Choice()
    for candidate in sorted(candidates, key=order):
        if choice.candidate and precedence(candidate) == UNRELATED:
            break
        if candidate.state != "written":
            keeps = choice.candidate and candidate.state == "stub"
            return choice if keeps else Choice(candidate)
        trial = try_out(candidate)
        if trial.attempt.replies.loaded.is_function and not trial.is_unwritten:
            return Choice(candidate, trial)
        if trial.attempt.replies.loaded.is_function and not choice.trial:
            choice = Choice(candidate, trial)
    return choice
