"""A student's total, from the code's score, what people entered, and the late policy."""

from typing import TypeVar

from autograder.gradebook.adjustments import Adjustment
from autograder.gradebook.lateness import Extension, judge_lateness, read_extension
from autograder.gradebook.markers import StudentEntries
from autograder.gradebook.records import Gradebook, KeptHandIn, Row
from autograder.marking.scorecard import tidy
from autograder.wording import Message, message

T = TypeVar("T")


def settle(row: Row, book: Gradebook, adjustment: Adjustment, entries: StudentEntries) -> None:
    """Work out a row's total, or the reasons that it has none."""
    row.entries = None if entries == StudentEntries() else entries
    row.points, row.correction = adjustment.points, entries.correction
    parts = [part for part in (row.points, row.correction, *row.marks.values()) if part is not None]
    row.adjustment = sum(parts) if parts else None
    row.comment = "\n\n".join(dict.fromkeys(filter(None, [adjustment.comment, entries.comment])))

    disputes = list(adjustment.holds)
    override = _agreed(adjustment.override, entries.override, "override", disputes)
    extension = _agreed(adjustment.extension, _extension(entries, disputes), "extension", disputes)
    row.entered_time = adjustment.handed_in
    lateness = judge_lateness(row, book.late, extension)
    row.days_late, row.extension = lateness.days, lateness.extension
    row.remarks = lateness.remarks
    row.listed = [*_notes(row), *entries.notes, *lateness.listed]
    row.listed += _doubts_about_points(row, book, entries)

    row.overridden = override is not None
    row.status, row.total, row.late_penalty, row.holds = "graded", None, 0, []
    if override is not None:
        row.total = override
        row.listed += [*entries.holds, *disputes]
        row.remarks.append(message("The total is an override."))
    elif holds := [*_holds(row), *entries.holds, *disputes]:
        _hold(row, holds)
    else:
        _add_up(row, book, entries)
    if row.total is not None and row.total > book.max_score:
        row.listed.append(message("The total is above the maximum of {most}.", most=book.max_score))
    row.listed = list(dict.fromkeys(row.listed))


def _agreed(in_file: T | None, on_page: T | None, title: str, disputes: list[Message]) -> T | None:
    if in_file is None or on_page is None or in_file == on_page:
        return on_page if in_file is None else in_file
    disputes.append(
        message(
            "adjustments.csv and the marking page differ under {title}. Remove one entry.",
            title=title,
        )
    )
    return None


def _extension(entries: StudentEntries, disputes: list[Message]) -> Extension | None:
    try:
        return read_extension(entries.extension)
    except ValueError:
        disputes.append(
            message(
                "The extension {text!r} on the marking page is unclear.", text=entries.extension
            )
        )
        return None


def _holds(row: Row) -> list[Message]:
    if row.handin is None and row.dropped and row.adjustment:
        return [message("It has points, and --replace dropped the hand-in that they were for.")]
    if row.handin is None:
        return row.roster_holds
    holds = [*row.handin.identity_holds, *row.handin.holds, *row.roster_holds, *row.marking_holds]
    if row.auto_score is None and not holds:
        return [message("It has not been graded yet. Run `grade` again.")]
    return list(dict.fromkeys(holds))


def _hold(row: Row, holds: list[Message]) -> None:
    row.status, row.holds = "needs_attention", holds
    if row.auto_score is None and row.adjustment is not None:
        row.remarks.append(
            message("Its points have no score to add to: give a total under override.")
        )


def _add_up(row: Row, book: Gradebook, entries: StudentEntries) -> None:
    if not row.handed_in and row.adjustment is None:
        row.status, row.holds = "not_handed_in", [message("Nothing was handed in.")]
    elif book.written_points and not _is_marked(row, entries):
        row.status = "unmarked"
        row.holds = [message("The written work is not fully marked.")]
    else:
        earned = max(0, (row.auto_score or 0) + (row.adjustment or 0))
        row.late_penalty = tidy(earned * book.late.share_lost(row.days_late))
        row.total = tidy(earned - row.late_penalty)
        if not row.handed_in and row.total:
            row.listed.append(message("Nothing was handed in, so the total is your points alone."))


def _is_marked(row: Row, entries: StudentEntries) -> bool:
    """Once a question is marked on the page, `points` no longer stands for all of them."""
    return entries.written is not None if row.marks else row.points is not None


def _notes(row: Row) -> list[Message]:
    notes = [*row.roster_notes, *(row.handin.notes if row.handin else ()), *row.marking_notes]
    return notes + [_replaced(handin) for handin in row.replaced]


def _replaced(handin: KeptHandIn) -> Message:
    if not handin.folder:
        return message(
            "The hand-in {source} was replaced by another, and its files are not kept.",
            source=handin.source,
        )
    return message(
        "The hand-in {source} was replaced by another, and is kept in instructor/handins/{folder}.",
        source=handin.source,
        folder=handin.folder,
    )


def _doubts_about_points(row: Row, book: Gradebook, entries: StudentEntries) -> list[Message]:
    if row.points is None:
        return []
    doubts = []
    if 0 < book.written_points < row.points:
        doubts.append(
            message(
                "The {points} points in adjustments.csv exceed the written work's maximum "
                "of {most}.",
                points=tidy(row.points),
                most=tidy(book.written_points),
            )
        )
    if entries.has_marks or entries.correction is not None:
        doubts.append(
            message(
                "It has both points in adjustments.csv and marks from the marking page, and they "
                "are added together. Check that nothing counts twice."
            )
        )
    return doubts
