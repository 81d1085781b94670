"""One student's page: as they see it, and as their instructor does."""

from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup, escape
from msgspec import Struct

from autograder.feedback.dispute import WordedDispute, worded_disputes, worded_entries
from autograder.feedback.wording import worded
from autograder.gradebook.records import Gradebook, Row
from autograder.gradebook.templating import call_macro, render
from autograder.marking.scorecard import CheckResult, ExerciseResult, Failure, Scorecard
from autograder.wording import _, language, ngettext

MAX_LISTED_LINES = 300
LINES_AFTER_THE_MARK = 20


class PassedCheck(Struct, frozen=True):
    name: str
    sentence: str
    hidden: bool
    score: float
    max_score: float
    picture: bytes


# Most of a page is lists of passed checks, and most of a class has the same few.
@lru_cache(maxsize=64)
def _passed_checks(
    checks: tuple[PassedCheck, ...], out_of: int, private: bool, language: str
) -> Markup:
    return call_macro("checks.html", "passed_checks", checks, out_of, private)


@dataclass(frozen=True)
class ExerciseView:
    """An exercise's result, in the parts that the page shows."""

    result: ExerciseResult
    disputes: list[WordedDispute]

    @property
    def attempted(self) -> bool:
        return self.result.status not in ("not_started", "missing")

    def passed_checks(self, private: bool) -> Markup:
        checks = self.result.checks
        passed = tuple(
            PassedCheck(c.name, c.sentence, c.hidden, c.score, c.max_score, c.picture)
            for c in checks
            if c.passed
        )
        return _passed_checks(passed, len(checks), private, language()) if passed else Markup()

    @property
    def failed(self) -> list[CheckResult]:
        return [check for check in self.result.checks if not check.passed]

    @property
    def lead(self) -> str:
        """The one thing to read first."""
        result, check = self.result, self.result.first_failed
        if result.mistakes:
            return result.mistakes[0].advice
        if result.observations and result.status not in ("error", "timeout"):
            return result.observations[0]
        if not (self.attempted and check and check.failure):
            return result.notes[0] if result.notes else ""
        if result.status in ("error", "timeout") and check.failure.message:
            return check.failure.message.partition("\n")[0]
        return _(
            "The first check that fails: {check} {failure}",
            check=check.sentence,
            failure=check.failure.message.partition("\n")[0],
        )

    def entries(self, failure: Failure) -> list[tuple[str, str, str]]:
        return worded_entries(failure.entries, self.result.language)

    @property
    def code(self) -> Markup:
        """The student's code, a numbered line at a time, with the line to look at marked."""
        listing, place = self.result.listing, self.result.location
        assert listing
        start, marked = listing.start, 0
        is_here = place and (place.file, place.cell) == (start.file, start.cell)
        if place and is_here and self.result.status != "passed":
            marked = place.line
        lines = list(enumerate(str(escape(listing.text)).rstrip().split("\n"), start.line))
        skipped = max(0, marked - start.line - MAX_LISTED_LINES + LINES_AFTER_THE_MARK)
        shown = []
        for number, line in lines[skipped : skipped + MAX_LISTED_LINES]:
            tag = "mark" if number == marked else "span"
            shown.append(f'<{tag} data-line="{number}">{line.rstrip()}\n</{tag}>')
        if left_out := len(lines) - len(shown):
            more = ngettext("… and {count} more line", "… and {count} more lines", left_out)
            shown.append(f"<span>{escape(more)}</span>")
        return Markup("".join(shown))


def for_student(
    book: Gradebook, row: Row, card: Scorecard | None, holds: list[str], edition: str
) -> bytes:
    """`card` is already worded, and holds nothing that the student may not see."""
    exercises = [ExerciseView(result, []) for result in card.exercises] if card else []
    return _page(book, row, exercises, holds=holds, edition=edition, private=False)


def for_instructor(book: Gradebook, row: Row, card: Scorecard) -> bytes:
    exercises = [ExerciseView(result, worded_disputes(result)) for result in worded(card).exercises]
    return _page(book, row, exercises, holds=list(map(str, row.holds)), edition="", private=True)


def _page(book: Gradebook, row: Row, exercises: list[ExerciseView], **values: object) -> bytes:
    return render(
        "feedback.html",
        book=book,
        row=row,
        exercises=exercises,
        to_fix=[view for view in exercises if view.result.status != "passed"],
        marks=row.entries.questions if row.entries else {},
        **values,
    )
