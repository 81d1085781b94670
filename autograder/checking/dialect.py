"""A key in the words of a student's programming language.

The key is recorded from Python, and its numbers serve every language. Where its advice would
speak Python, assignments/NAME/LANGUAGE/advice.toml gives other words. That file needs no `build`.
"""

from pathlib import Path

from msgspec import field, structs

from autograder.course.files import read_toml
from autograder.course.layout import Assignment, carried_course
from autograder.course.settings import Table
from autograder.languages.table import LANGUAGES
from autograder.marking.key import Answers, Behaviour, ExerciseKey, Mistake

ADVICE_FILE = "advice.toml"


class Dialect(Table, frozen=True):
    # By the id of a mistake.
    advice: dict[str, str] = field(default_factory=dict)
    # By the id of a mistake that an error shows: a pattern of this language's words for it.
    raises: dict[str, str] = field(default_factory=dict)
    # Sentences, by the name of a check.
    checks: dict[str, str] = field(default_factory=dict)


def advice_file(assignment: Assignment, language: str) -> Path | None:
    """A course that was made from ours before it had this file is served by ours."""
    folders = (assignment.folder, carried_course().assignments / assignment.name)
    return next(filter(Path.is_file, (each / language / ADVICE_FILE for each in folders)), None)


def dialect_of(assignment: Assignment, language: str) -> Dialect:
    path = advice_file(assignment, language)
    return read_toml(path, Dialect) if path else Dialect()


def in_dialect(
    keys: dict[str, ExerciseKey], assignment: Assignment, language: str
) -> dict[str, ExerciseKey]:
    """The same calls and answers, with this language's words and the mistakes only it allows."""
    dialect = dialect_of(assignment, language)
    own = [
        Mistake(id, advice, match="symptom", raises=pattern)
        for id, (pattern, advice) in LANGUAGES[language].own_mistakes.items()
    ]
    if not own and dialect == Dialect():
        return keys
    return {name: _with(_reworded(key, dialect), own) for name, key in keys.items()}


def _reworded(key: ExerciseKey, dialect: Dialect) -> ExerciseKey:
    mistakes = [
        structs.replace(
            mistake,
            advice=dialect.advice.get(mistake.id, mistake.advice),
            raises=dialect.raises.get(mistake.id, mistake.raises),
        )
        for mistake in key.mistakes
    ]
    checks = [
        structs.replace(check, sentence=dialect.checks.get(check.name, check.sentence))
        for check in key.checks
    ]
    return structs.replace(key, mistakes=mistakes, checks=checks)


def _with(key: ExerciseKey, mistakes: list[Mistake]) -> ExerciseKey:
    """The key with more mistakes, each of which raises on every call."""
    calls, parts = range(len(key.calls)), range(len(key.dimensions))
    raising = Behaviour([None for _call in calls], [list(calls) for _part in parts])

    def extended(answers: Answers) -> Answers:
        return Answers(answers.right, answers.mistaken + [raising] * len(mistakes))

    with_stand_ins = key.answers_with_stand_ins
    return structs.replace(
        key,
        mistakes=key.mistakes + mistakes,
        answers=extended(key.answers),
        answers_with_stand_ins=with_stand_ins and extended(with_stand_ins),
    )
