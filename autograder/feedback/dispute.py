"""A failed call in full, for an instructor whose student disputes the mark."""

import struct
from dataclasses import dataclass
from functools import lru_cache

from autograder.feedback.numbers import index_text, whole_text
from autograder.languages.table import LANGUAGES
from autograder.marking.scorecard import Dispute, Entry, ExerciseResult
from autograder.protocol.messages import Candidate, Setup
from autograder.protocol.problems import Location, describe
from autograder.protocol.value_types import Numbers

__all__ = ["WordedDispute", "worded_disputes", "worded_entries"]


@dataclass(frozen=True)
class WordedDispute:
    check: str
    inputs: dict[str, str]
    # The returned value that is wrong, and each differing entry as (index, expected, given).
    value: str
    entries: list[tuple[str, str, str]]
    more: int
    error: str
    # The line that raised, after its place.
    line: str
    snippet: str


def worded_disputes(exercise: ExerciseResult) -> list[WordedDispute]:
    return [_worded(dispute, exercise) for dispute in exercise.disputes]


def worded_entries(entries: tuple[Entry, ...], language: str) -> list[tuple[str, str, str]]:
    return [(index_text(e.index, LANGUAGES[language]), e.expected, e.given) for e in entries]


def _worded(dispute: Dispute, exercise: ExerciseResult) -> WordedDispute:
    problem = dispute.problem
    return WordedDispute(
        check=dispute.check,
        inputs={
            name: _whole(value, exercise.language) for name, value in dispute.arguments.items()
        },
        value=dispute.value,
        entries=worded_entries(dispute.entries, exercise.language),
        more=dispute.more,
        error=str(describe(problem)) if problem else "",
        line=f"{problem.location} | {dispute.line}" if problem and problem.location else "",
        snippet=_snippet(dispute, exercise),
    )


def _snippet(dispute: Dispute, exercise: ExerciseResult) -> str:
    graded = exercise.definition
    if graded is None:
        return ""
    start = Location(graded.file, graded.line, graded.cell)
    candidate = Candidate(graded.name, start, graded.line, language=exercise.language)
    setup = Setup(candidate, dispute.forms, globals=dispute.globals)
    names, values = list(dispute.arguments), list(dispute.arguments.values())
    return LANGUAGES[exercise.language].snippet(setup, names, values)


# A class fails on the same few inputs.
@lru_cache(maxsize=256)
def _whole(value: Numbers, language: str) -> str:
    numbers = [f"{number:.10g}" for (number,) in struct.iter_unpack("<d", value.data)]
    return whole_text(value.shape, numbers, LANGUAGES[language], "\n ")
