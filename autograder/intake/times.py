"""The times that platforms write in their names, sheets and files."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import product
from typing import Literal

from autograder.intake.records import Submission
from autograder.wording import message

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = f"({'|'.join(MONTHS)})"
# With the year first or the month in letters, the day cannot be taken for the month.
CLEAR_DATE = re.compile(rf"\d{{4}}[-/.]\d\d?[-/.]\d|\b{MONTH}.*\d{{4}}|\d{{4}} +{MONTH}")
YEAR_LAST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}")
WORD = re.compile(r"[^\W\d_]+")
# Besides English, and those that write the month in figures: Chinese, Japanese and Korean.
LANGUAGES = (
    *("es", "fr", "de", "pt", "it", "nl", "ca", "gl", "ro", "sv", "nb", "da", "fi", "et"),
    *("pl", "cs", "sk", "sl", "hr", "sr_Latn", "sr", "bg", "ru", "uk", "el", "hu", "tr", "id"),
)
# A name may take one form inside a date, and another by itself.
CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = ("format", "stand-alone")
# Moodle puts these before a month in some languages whose standard dates do not.
PREPOSITIONS = ("de", "d")
EAST_ASIAN_WEEKDAY = re.compile(r"\(?((星期|周|週).|.曜日|.요일)\)?|\(.\)")
EAST_ASIAN_HALVES = {"am": "上午|午前|오전", "pm": "下午|午後|오후"}


@lru_cache(maxsize=1024)
def read_time(text: str) -> datetime | None:
    """A date and a time of day, in words or in figures. None unless both are certain."""
    text = _with_plain_figures(unicodedata.normalize("NFKC", text).lower())
    if time := _read_english(text):
        return time
    words = set(WORD.findall(text))
    # One word is October in Croatian and November in Polish, so every language has its say.
    times = {
        _read_english(_translated(text, vocabulary))
        for vocabulary in map(_vocabulary, LANGUAGES if words else ())
        if words <= vocabulary.keys()
    }
    return times.pop() if len(times) == 1 else None


def _with_plain_figures(text: str) -> str:
    """2027年1月2日 星期六 下午9:05 becomes 2027-1-2 9:05 pm, and 21.05 becomes 21:05."""
    text = EAST_ASIAN_WEEKDAY.sub(" ", text)
    text = re.sub("[日일]", " ", re.sub("[年月년월] ?", "-", text))
    for half, words in EAST_ASIAN_HALVES.items():
        if re.search(words, text):
            text = f"{re.sub(words, ' ', text)} {half}"
    text = re.sub(r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m", text)
    return re.sub(r"(?<= )(\d\d?)\.(\d\d)$", r"\1:\2", text)


def _read_english(text: str) -> datetime | None:
    from dateutil.parser import parse

    if re.search(r"\d:\d\d", text):
        with suppress(ValueError, OverflowError):
            if CLEAR_DATE.search(text):
                return parse(text, ignoretz=True)
            # Excel saves dates so. 15/03/2027 has one reading, and 05/03/2027 has two.
            if YEAR_LAST.match(text) and (time := parse(text)) == parse(text, dayfirst=True):
                return time.replace(tzinfo=None)
    return None


def _translated(text: str, vocabulary: dict[str, str]) -> str:
    english = WORD.sub(lambda word: f" {vocabulary[word[0]]} ", text)
    return re.sub(r"[-.,'’]", " ", english)


@cache
def _vocabulary(language: str) -> dict[str, str]:
    """Each word that a date may hold, and its English. That of a weekday or a filler is blank."""
    from babel import Locale
    from babel.dates import format_datetime

    locale = Locale.parse(language)
    sample = format_datetime(datetime(2027, 1, 2), "full", locale=locale)
    weekdays = (str(day) for context in CONTEXTS for day in locale.days[context]["wide"].values())
    fillers = " ".join([sample, *PREPOSITIONS, *weekdays])
    english = dict.fromkeys(WORD.findall(fillers.lower()), "") | {"am": "am", "pm": "pm"}
    for context, width in product(CONTEXTS, ("abbreviated", "wide")):
        for number, name in locale.months[context][width].items():
            # Catalan's names begin with a preposition.
            english |= dict.fromkeys(WORD.findall(name.lower())[-1:], MONTHS[number - 1])
    return english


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
