"""What `grade` prints when it is done."""

from collections.abc import Iterator
from pathlib import Path

from autograder.gradebook.changes import describe_change
from autograder.gradebook.records import Gradebook
from autograder.gradebook.run import Outcome
from autograder.marking.scorecard import tidy
from autograder.wording import _, ngettext

MAX_LISTED = 20


def summary(outcome: Outcome, out: Path, seconds: float) -> Iterator[str]:
    book = outcome.book
    yield _course_line(book)
    yield from _scores(book, outcome.graded_now, seconds)
    if book.changes == []:
        yield _("No score changed.")
    changes = [f"{change.id}: {describe_change(change)}" for change in book.changes or ()]
    yield from _listed(_("Scores that changed ({count}):", count=len(changes)), changes, most=None)
    yield from _to_act_on(book)
    warnings = _warnings(outcome)
    yield from _listed(_("Warnings ({count}):", count=len(warnings)), warnings)
    yield ""
    yield _(
        "Open {page}. The grades are in {grades}.",
        page=out / "index.html",
        grades=out / "grades.csv",
    )


def _course_line(book: Gradebook) -> str:
    assert book.course
    if book.course.carried:
        return _(
            "Assignment {name}, of the course that comes with autograder ({path}).",
            name=book.assignment,
            path=book.course.path,
        )
    return _(
        "Assignment {name}, of the course in {path}.", name=book.assignment, path=book.course.path
    )


def _scores(book: Gradebook, graded_now: int, seconds: float) -> Iterator[str]:
    scores = [row.auto_score for row in book.rows if row.auto_score is not None]
    counts = {"scored": len(scores), "students": len(book.rows), "seconds": seconds}
    if unchanged := len(scores) - graded_now:
        yield _(
            "Graded the code of {scored} of {students} students in {seconds:.1f} s "
            "({unchanged} unchanged since the last run).",
            unchanged=unchanged,
            **counts,
        )
    else:
        yield _("Graded the code of {scored} of {students} students in {seconds:.1f} s.", **counts)
    if scores:
        mean = tidy(round(sum(scores) / len(scores), 1))
        yield _("The code's mean score is {mean} of {most}.", mean=mean, most=book.code_points)


def _to_act_on(book: Gradebook) -> Iterator[str]:
    held = [f"{row.id}: {row.reason}" for row in book.standing("needs_attention")]
    yield from _listed(_("Need your attention ({count}):", count=len(held)), held)
    absent = [f"{row.id} {row.student.name}".strip() for row in book.standing("not_handed_in")]
    yield from _listed(_("Not handed in ({count}):", count=len(absent)), absent)
    strays = [f"{stray.path}: {stray.reason}" for stray in book.all_strays]
    yield from _listed(_("Files that fit nobody ({count}):", count=len(strays)), strays)
    notes = [f"{row.id}: {note}" for row in book.rows for note in row.listed]
    yield from _listed(_("Worth a look ({count}):", count=len(notes)), notes)


def _warnings(outcome: Outcome) -> list[str]:
    warnings = list(map(str, outcome.book.warnings))
    if unmarked := len(outcome.book.standing("unmarked")):
        warnings.append(
            _(
                "Written work is unmarked for {count}: run `autograder mark`, or fill in "
                "adjustments.csv.",
                count=unmarked,
            )
        )
    if outcome.similar_groups:
        warnings.append(
            ngettext(
                "{count} set of hand-ins is unusually alike: see `autograder mark`.",
                "{count} sets of hand-ins are unusually alike: see `autograder mark`.",
                outcome.similar_groups,
            )
        )
    return warnings


def _listed(title: str, lines: list[str], most: int | None = MAX_LISTED) -> Iterator[str]:
    if lines:
        yield ""
        yield title
        yield from (f"  - {line}" for line in lines[:most])
        if most and len(lines) > most:
            yield "  " + _("and {count} more, in index.html", count=len(lines) - most)
