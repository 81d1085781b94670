"""The instructor's pages about the whole class: index.html and answers.html."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, get_args

from autograder.course.writeup import Question
from autograder.gradebook.changes import describe_change
from autograder.gradebook.records import ExerciseScore, Gradebook, KnownMistake, Row
from autograder.gradebook.similarity import read_similar
from autograder.gradebook.templating import render
from autograder.marking.scorecard import Status
from autograder.wording import Message

K = TypeVar("K")
V = TypeVar("V")

ANSWERS_PAGE = "answers.html"
BINS = 10
# A kind of note that comes more often than this is folded, so that it buries no other.
MAX_REPEATS = 3


@dataclass(frozen=True)
class Distribution:
    """The class's totals or, while written work is unmarked, its scores for the code."""

    of_totals: bool
    most: float
    scores: list[float]

    @classmethod
    def of(cls, book: Gradebook) -> "Distribution":
        of_totals = not book.standing("unmarked")
        values = (row.total if of_totals else row.auto_score for row in book.rows)
        most = book.max_score if of_totals else book.code_points
        return cls(of_totals, most, [value for value in values if value is not None])

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.scores) if self.scores else None

    @property
    def median(self) -> float | None:
        return statistics.median(self.scores) if self.scores else None

    @property
    def bins(self) -> list[tuple[float, float, int]]:
        """Each bar's lowest score, its highest, and its number of students."""
        heights = Counter(min(BINS - 1, int(score * BINS / self.most)) for score in self.scores)
        width = self.most / BINS
        return [(width * number, width * (number + 1), heights[number]) for number in range(BINS)]


@dataclass(frozen=True)
class ExerciseSummary:
    name: str
    mean: float
    statuses: list[tuple[str, int]]


@dataclass(frozen=True)
class MadeMistake:
    exercise: str
    id: str
    known: KnownMistake
    rows: list[Row]


def class_page(book: Gradebook, results: Path) -> bytes:
    by_id = {row.id: row for row in book.rows}
    notes = _gathered((_kind(note), (row, note)) for row in book.rows for note in row.listed)
    common = {kind: noted for kind, noted in notes if len(noted) > MAX_REPEATS}
    similar = read_similar(results)
    return render(
        "index.html",
        book=book,
        by_id=by_id,
        distribution=Distribution.of(book),
        exercises=[_summary(book, name) for name in book.exercises],
        mistakes=_mistakes(book),
        unexplained=_unexplained(book),
        failed_checks=_failed_checks(book),
        own_notes=_own_notes(book, common),
        common_notes=list(common.values()),
        changes=[(change.id, describe_change(change)) for change in book.changes or ()],
        similar=[
            (group, [by_id[student] for student in group.students if student in by_id])
            for group in similar.groups
        ],
        in_styles=similar.in_styles,
        has_answers=(results / ANSWERS_PAGE).exists(),
        search_words=_search_words,
    )


def _gathered(pairs: Iterable[tuple[K, V]]) -> list[tuple[K, list[V]]]:
    """The values under each key, the commonest key first."""
    values: dict[K, list[V]] = defaultdict(list)
    for key, value in pairs:
        values[key].append(value)
    return sorted(values.items(), key=lambda item: -len(item[1]))


def _summary(book: Gradebook, name: str) -> ExerciseSummary:
    results = [row.exercises[name] for row in book.rows if name in row.exercises]
    counts = Counter(result.status for result in results)
    mean = statistics.fmean(result.score for result in results) if results else 0
    statuses = [(status, counts[status]) for status in get_args(Status) if counts[status]]
    return ExerciseSummary(name, mean, statuses)


def _scores(book: Gradebook) -> Iterator[tuple[Row, str, ExerciseScore]]:
    return ((row, name, score) for row in book.rows for name, score in row.exercises.items())


def _unexplained(book: Gradebook) -> list[tuple[tuple[str, str], list[Row]]]:
    """By exercise and outputs, the students whose wrong answers no known mistake explains."""
    return _gathered(
        ((name, score.unexplained), row) for row, name, score in _scores(book) if score.unexplained
    )


def _failed_checks(book: Gradebook) -> list[tuple[tuple[str, str], int]]:
    failed = ((name, check) for _row, name, score in _scores(book) for check in score.failed_checks)
    return Counter(failed).most_common()


def _mistakes(book: Gradebook) -> list[MadeMistake]:
    made = _gathered(
        ((name, mistake), row) for row, name, score in _scores(book) for mistake in score.mistakes
    )
    return [
        MadeMistake(name, mistake, book.mistakes.get(name, {}).get(mistake, KnownMistake("")), rows)
        for (name, mistake), rows in made
    ]


def _kind(note: Message) -> tuple[str, ...]:
    """What notes share that differ only in a name or a number."""
    inner = (value.sentence for value in note.values.values() if isinstance(value, Message))
    return (note.sentence, *inner)


def _own_notes(book: Gradebook, common: Container[object]) -> list[tuple[Row, list[Message]]]:
    notes = ((row, [note for note in row.listed if _kind(note) not in common]) for row in book.rows)
    return [(row, own) for row, own in notes if own]


def _search_words(row: Row) -> str:
    """What a student can be found by, besides what their row shows."""
    student = row.student
    words = [*row.ids, student.lms.id if student.lms else "", student.group, row.status]
    words += [f"{name}.{id}" for name, score in row.exercises.items() for id in score.mistakes]
    return " ".join(filter(None, words))


def answers_page(book: Gradebook, answers: dict[str, dict[str, str]]) -> bytes:
    """`answers` is by student, then by question."""
    rows = [row for row in book.rows if row.id in answers]

    def sort_out(question: Question) -> tuple[list[tuple[Row, str]], list[Row], list[Row]]:
        """Those who typed an answer, those who may have answered in a document, and the rest."""
        typed = [(row, text) for row in rows if (text := answers[row.id].get(question.id))]
        others = [row for row in rows if not answers[row.id].get(question.id)]
        return typed, [r for r in others if r.documents], [r for r in others if not r.documents]

    return render(ANSWERS_PAGE, book=book, rows=rows, sort_out=sort_out)
