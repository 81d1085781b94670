"""grades.csv: one row a student, for a spreadsheet."""

from itertools import count
from pathlib import Path

from autograder.course.files import write_atomically
from autograder.course.written import digest, is_as_written
from autograder.gradebook.records import Gradebook, Row
from autograder.intake.sheets import csv_bytes
from autograder.marking.scorecard import tidy
from autograder.wording import message

Cell = str | float | None
SUMS = ("auto_score", "adjustment", "late_penalty", "total", "max_score", "days_late")


def table(book: Gradebook) -> list[list[Cell]]:
    header = ["student_id", "name", "status", *book.exercises, *SUMS]
    header += ["comment", "notes", "listed", "section"]
    taken = set(header)
    header += [f"question {q.id}" if q.id in taken else q.id for q in book.questions]
    most = book.max_score
    return [list(header), *(_line(book, row, most) for row in book.rows)]


def _line(book: Gradebook, row: Row, most: float) -> list[Cell]:
    scores = [
        row.exercises[name].score if name in row.exercises else None for name in book.exercises
    ]
    # Where there is written work, a blank means that it is not marked yet.
    adjustment = row.adjustment if book.written_points else row.adjustment or 0
    sums = [row.auto_score, adjustment, row.late_penalty, row.total, most, row.days_late]
    marks = row.marks
    return [
        row.id,
        row.student.name,
        row.status,
        *map(_number, scores + sums),
        row.comment,
        " ".join(map(str, (*row.holds, *row.remarks, *row.listed))),
        "yes" if row.listed else "",
        row.student.section,
        *(_number(marks.get(question.id)) for question in book.questions),
    ]


def _number(value: float | None) -> float | None:
    return None if value is None else tidy(value)


def write_grades(results: Path, book: Gradebook) -> None:
    """A grades.csv that someone edited is kept under another name, with a warning in `book`."""
    path, content = results / "grades.csv", csv_bytes(table(book))
    found = path.read_bytes() if path.exists() else None
    if found != content:
        if found and not is_as_written(path, [book.grades_digest, digest(content)]):
            copies = (results / f"grades-edited-{number}.csv" for number in count(1))
            copy = next(copy for copy in copies if not copy.exists() or copy.read_bytes() == found)
            write_atomically(copy, found)
            book.warnings.append(
                message(
                    "grades.csv had been edited, and that version is kept as {file}. "
                    "Its edits do not count: enter them in adjustments.csv.",
                    file=copy.name,
                )
            )
        write_atomically(path, content)
    book.grades_digest = digest(content)
