"""The times that platforms write in their names, sheets and files."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from autograder.intake.records import Submission
from autograder.wording import message

# With the year first or the month in letters, the day cannot be taken for the month.
CLEAR_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec).*\d{4}",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def read_time(text: str) -> datetime | None:
    """A date and a time of day, in English or in figures. None unless both are certain."""
    from dateutil.parser import parse

    text = re.sub(r"[年月] ?", "-", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(星期|周).|日", " ", text)
    if CLEAR_DATE.search(text) and re.search(r"\d:\d\d", text):
        with suppress(ValueError, OverflowError):
            return parse(text, ignoretz=True)
    return None


def set_time(submission: Submission, text: str) -> None:
    """Gradescope and nbgrader both write 2027-01-04 22:15:00.123456 and then a zone."""
    stamp = re.sub(r"\s*(UTC|GMT|Z)$", "+00:00", text.strip())
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[+-]\d)", "", stamp))
        submission.time = time if time.tzinfo else time.replace(tzinfo=UTC)
    except ValueError:
        # A zone's abbreviation, such as CST, is ambiguous: leave the time as the clock showed it.
        try:
            submission.time = datetime.fromisoformat(re.sub(r" [A-Za-z]+$", "", stamp))
        except ValueError:
            submission.hold(
                message("Its time of hand-in, {text!r}, cannot be read.", text=text.strip()[:40])
            )
