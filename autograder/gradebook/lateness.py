"""Each student's deadline, how late they were, and the extensions that people type."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from autograder.course.late import LatePolicy
from autograder.gradebook.records import Gradebook, KeptHandIn, Row
from autograder.marking.scorecard import tidy
from autograder.wording import Message, message

Extension = timedelta | datetime
EXCUSED = timedelta(days=36500)
DAYS = re.compile(r"\+?(\d{1,3}(?:[.,]\d{1,2})?) *(d|days?|天)?", re.IGNORECASE)
TIME_OF_DAY = re.compile(r"\d[:：]\d\d|\d ?[ap]m", re.IGNORECASE)
SUMMER_TIME = timedelta(hours=1)
MAX_NAMED = 20


def read_extension(typed: str) -> Extension | None:
    """Days, a date, a time or `excused`. Raises ValueError for anything with two readings."""
    text = unicodedata.normalize("NFKC", typed).strip()
    if not text:
        return None
    if text.casefold() in ("excused", "免"):
        return EXCUSED
    if days := DAYS.fullmatch(text):
        return timedelta(days=float(days[1].replace(",", ".")))
    try:
        return _read_time(re.sub("[年月]", "-", text).replace("日", " "))
    except OverflowError as error:
        raise ValueError(text) from error


def read_handin_time(typed: str) -> datetime | None:
    """A date with its time of day. Raises ValueError for anything else."""
    time = read_extension(typed)
    if time is not None and not (isinstance(time, datetime) and TIME_OF_DAY.search(typed)):
        raise ValueError(typed)
    # An extension lasts to the end of its minute, and a hand-in counts from the start of its own.
    return time and time.replace(second=0)


def _read_time(text: str) -> datetime:
    from dateutil.parser import parse

    # The two readings differ in each part that was left out, and where the day could be the month.
    year_first = bool(re.match(r"\d{4}", text))
    early = parse(text, default=datetime(2000, 1, 1, 0, 0, 59))
    late = parse(text, default=datetime(2004, 3, 3, 23, 59, 59), dayfirst=not year_first)
    if early.date() != late.date() or not re.search(r"\d{4}|[A-Za-z]{3}", text):
        raise ValueError(text)
    has_hour = early.hour == late.hour
    return early if has_hour else late


@dataclass
class Lateness:
    days: int = 0
    # What to tell the student, if their deadline was moved.
    extension: Message | None = None
    listed: list[Message] = field(default_factory=list)
    remarks: list[Message] = field(default_factory=list)


def judge_lateness(row: Row, policy: LatePolicy, extension: Extension | None) -> Lateness:
    found, handin = Lateness(), _with_entered_time(row)
    if handin is None:
        return found
    deadline = _own_due_date(row, policy)
    if isinstance(extension, datetime) and deadline and not _is_after(extension, deadline, policy):
        found.listed.append(
            message(
                "The extension to {time} ends before the due date, so it has no effect.",
                time=shown_time(extension),
            )
        )
        extension = None
    if deadline and extension:
        deadline = extension if isinstance(extension, datetime) else deadline + extension
    found.extension = _told_extension(extension, deadline, policy)
    if handin.time and deadline:
        found.days = policy.days_late(handin.time, deadline)
        found.listed += _summer_time_doubts(handin.time, extension, deadline, policy)
    if _only_the_flag_tells(handin, deadline) and not found.days:
        _judge_flag(found, policy, extension)
    found.listed += _doubts(handin, deadline, policy)
    return found


def _with_entered_time(row: Row) -> KeptHandIn | None:
    """The time that the instructor entered settles whatever the download left in doubt."""
    if row.handin and row.entered_time:
        return replace(row.handin, time=row.entered_time, lateness_inherited=False, committed=None)
    return row.handin


def _own_due_date(row: Row, policy: LatePolicy) -> datetime | None:
    """The LMS's date for this student counts only where it is the later."""
    if row.due and (policy.due is None or _is_after(row.due, policy.due, policy)):
        return row.due
    return policy.due


def _is_after(time: datetime, other: datetime, policy: LatePolicy) -> bool:
    return policy.time_between(other, time) >= timedelta()


def _told_extension(
    extension: Extension | None, deadline: datetime | None, policy: LatePolicy
) -> Message | None:
    if extension == EXCUSED:
        return message("You are excused from the deadline.")
    if extension and not deadline:
        if isinstance(extension, timedelta):
            days = tidy(extension / timedelta(days=1))
            return message("Your extension, in days: {days}.", days=days)
        deadline = extension
    moved = deadline and policy.due and policy.time_between(policy.due, deadline)
    if deadline and (extension or moved):
        return message("You have an extension until {time}.", time=shown_time(deadline))
    return None


def _only_the_flag_tells(handin: KeptHandIn, deadline: datetime | None) -> bool:
    has_own_time = handin.time is not None and not handin.lateness_inherited
    return handin.late and not (has_own_time and deadline)


def _judge_flag(found: Lateness, policy: LatePolicy, extension: Extension | None) -> None:
    """The student gets the benefit of the doubt, and is listed if the truth could cost more."""
    found.days = 0 if extension else 1
    if extension == EXCUSED or policy.share_lost(found.days) == policy.share_lost(EXCUSED.days):
        return
    if extension:
        doubt = message(
            "Flagged late with no time, so the extension is taken to cover it. If it does not, "
            "give the time under handed_in in adjustments.csv."
        )
    else:
        doubt = message(
            "Flagged late with no time, so one day is counted. If it was more, give the time "
            "under handed_in in adjustments.csv."
        )
    found.listed.append(doubt)


def _summer_time_doubts(
    time: datetime, extension: Extension | None, deadline: datetime, policy: LatePolicy
) -> list[Message]:
    """`due` has a fixed offset, and the clocks may change before an extension ends.

    That matters only where one of the two times has a zone and the other is a clock's reading.
    """
    extension_has_zone = isinstance(extension, datetime) and extension.tzinfo is not None
    if not extension or extension_has_zone == (time.tzinfo is not None):
        return []
    early, late = (
        policy.days_late(time + shift, deadline) for shift in (-SUMMER_TIME, SUMMER_TIME)
    )
    if policy.share_lost(early) == policy.share_lost(late):
        return []
    return [
        message(
            "It came at {time}, and its extension ends at {deadline}. If the clocks have changed "
            "since the due date, that hour changes the penalty: correct the extension.",
            time=shown_time(policy.on_clock(time).astimezone(policy.on_clock(deadline).tzinfo)),
            deadline=shown_time(policy.on_clock(deadline)),
        )
    ]


def _doubts(handin: KeptHandIn, deadline: datetime | None, policy: LatePolicy) -> list[Message]:
    doubts = []
    if handin.lateness_inherited and policy.has_penalty:
        doubts.append(
            message(
                "Its lateness is that of an earlier download, since the last one showed none. "
                "Give its time under handed_in in adjustments.csv."
            )
        )
    if (committed := handin.committed) and deadline:
        if policy.on_clock(deadline).tzinfo is None:
            # With no zone to convert to, the student's own clock is the best there is.
            committed = committed.replace(tzinfo=None)
        if policy.days_late(committed, deadline):
            doubts.append(
                message(
                    "Its code was last committed at {time}, after the due date. Nothing is "
                    "deducted, since a commit's date proves little.",
                    time=shown_time(committed),
                )
            )
    return doubts


def shown_time(time: datetime) -> str:
    return time.isoformat(" ", "minutes")


def late_warnings(book: Gradebook) -> list[Message]:
    """Says once, for the class, where a penalty is set and cannot be applied."""
    if not book.late.has_penalty:
        return []
    rows = [row for row in book.rows if row.handin]
    if book.late.due is None and any(row.time and not row.due for row in rows):
        return [
            message(
                "[late] in assignment.toml has a penalty and no due date, so no time is judged."
            )
        ]
    untimed = [row.id for row in rows if not (row.time or _is_flagged_if_late(row))]
    if not untimed:
        return []
    warning = message(
        "{count} of the hand-ins carry no time or late flag, and count as on time: {students}. "
        "Give a late one's time under handed_in in adjustments.csv.",
        count=len(untimed),
        students=", ".join(untimed[:MAX_NAMED]) + (", ..." if untimed[MAX_NAMED:] else ""),
    )
    return [warning]


def _is_flagged_if_late(row: Row) -> bool:
    """Canvas flags the late hand-ins, so there no flag means on time."""
    lms = row.student.lms
    return bool(row.handin and row.handin.late) or (lms is not None and lms.system == "canvas")
