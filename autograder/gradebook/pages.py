"""The HTML pages: a student's feedback, the class at a glance, and the written answers."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from autograder.course.writeup import Question
from autograder.gradebook.records import Gradebook, Row
from autograder.intake.submission import folder_name
from autograder.marking.scorecard import ExerciseResult, Scorecard, tidy

BINS = 10
MAX_LISTED_LINES = 300
WORDS = {
    "passed": "Passed",
    "failed": "Not right yet",
    "error": "Error",
    "timeout": "Timed out",
    "not_started": "Not started",
    "missing": "Not found",
    "graded": "Graded",
    "unmarked": "Unmarked",
    "needs_attention": "Needs attention",
    "not_handed_in": "Not handed in",
}


@cache
def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(points=tidy, word=WORDS.get, folder=folder_name, code=_code)
    environment.filters["prose"] = _prose
    environment.filters["passes"] = lambda exercise: sum(c.passed for c in exercise.checks)
    return environment


def _render(name: str, **values: Any) -> bytes:
    return template(name).render(values).encode(errors="replace")


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _code(exercise: ExerciseResult) -> Markup:
    """The student's code, a numbered line at a time, with the line to look at marked."""
    assert exercise.listing
    start, place = exercise.listing.start, exercise.location
    here = place and (place.file, place.cell) == (start.file, start.cell)
    marked = place.line if place and here and exercise.status != "passed" else None
    lines = list(enumerate(str(escape(exercise.listing.text)).rstrip().split("\n"), start.line))
    skipped = max(0, (marked or 0) - start.line - MAX_LISTED_LINES + 20)
    shown = [
        f'<{tag} data-line="{number}">{line.rstrip()}\n</{tag}>'
        for number, line in lines[skipped : skipped + MAX_LISTED_LINES]
        for tag in ["mark" if number == marked else "span"]
    ]
    if len(shown) < len(lines):
        shown.append(f"<span>… and {len(lines) - len(shown)} more lines</span>")
    return Markup("".join(shown))


def feedback(
    book: Gradebook, row: Row, card: Scorecard | None, *, private: bool = False, edition: str = ""
) -> bytes:
    return _render("feedback.html", book=book, row=row, card=card, private=private, edition=edition)


def has_edition(page: Path, edition: str) -> bool:
    """A feedback page opens with a digest of what it shows, so one that is current is left be."""
    try:
        with page.open("rb") as file:
            return edition.encode() in file.read(200)
    except FileNotFoundError:
        return False


def index(book: Gradebook) -> bytes:
    # While written work is unmarked, few have a total: the code's scores are what can be compared.
    by_total = all(row.status != "unmarked" for row in book.rows)
    most = book.max_score if by_total else sum(book.exercises.values())
    values = (row.total if by_total else row.auto_score for row in book.rows)
    scores = [value for value in values if value is not None]
    heights = Counter(min(BINS - 1, int(score * BINS / most)) for score in scores)
    made: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in book.rows:
        for name, mark in row.exercises.items():
            for mistake in mark.mistakes:
                made[name, mistake].append(row)
    return _render(
        "index.html",
        book=book,
        by_total=by_total,
        most=most,
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        bins=[(most * n / BINS, most * (n + 1) / BINS, heights[n]) for n in range(BINS)],
        tallest=max(heights.values(), default=1),
        exercises=[_summary(book, name) for name in book.exercises],
        mistakes=sorted(made.items(), key=lambda item: -len(item[1])),
        standing={word: [row for row in book.rows if row.status == word] for word in WORDS},
        named=any(row.name for row in book.rows),
        noted=[row for row in book.rows if row.notes or row.remarks],
    )


def _summary(book: Gradebook, name: str) -> tuple[str, float, list[tuple[str, int]]]:
    marks = [row.exercises[name] for row in book.rows if row.exercises]
    counts = Counter[str](mark.status for mark in marks)
    mean = statistics.fmean(mark.score for mark in marks) if marks else 0
    return name, mean, [(status, counts[status]) for status in WORDS if counts[status]]


def answers(
    book: Gradebook, questions: Sequence[Question], written: dict[str, dict[str, str]]
) -> bytes:
    rows = [row for row in book.rows if row.handed_in]
    return _render("answers.html", book=book, questions=questions, rows=rows, written=written)
