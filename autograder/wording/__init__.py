"""Every sentence that a person reads passes through here, whole, with its values named.

`_` words a sentence now. `message` keeps it, with its values, for whoever shows it later, so that
what is stored belongs to no language. A language is a folder of gettext files in catalogues/.
"""

import gettext
import io
from functools import cache
from pathlib import Path

from msgspec import Struct

__all__ = [
    "N_",
    "Message",
    "_",
    "course_text",
    "language",
    "languages",
    "message",
    "ngettext",
    "use_language",
]

SOURCE_LANGUAGE = "en"
CATALOGUES = Path(__file__).with_name("catalogues")

_language = SOURCE_LANGUAGE


class Message(Struct, frozen=True, omit_defaults=True):
    """A sentence that is not worded yet. `str` words it in the current language."""

    sentence: str
    values: "dict[str, str | int | float | Message]" = {}

    def __str__(self) -> str:
        return _(self.sentence, **self.values)

    def __hash__(self) -> int:
        return hash((self.sentence, *sorted(self.values.items())))


def languages() -> list[str]:
    return [SOURCE_LANGUAGE, *sorted({path.parent.name for path in CATALOGUES.glob("*/*.po")})]


def language() -> str:
    return _language


def use_language(code: str) -> None:
    """Choose the language for the whole process."""
    global _language
    _language = code


def _(sentence: str, /, **values: object) -> str:
    """The sentence in the current language, with each `{name}` filled in."""
    worded = _catalogue(_language).gettext(sentence) if sentence else ""
    return worded.format(**values) if values else worded


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Like `_`, for a sentence whose grammar depends on `{count}`."""
    return _catalogue(_language).ngettext(singular, plural, count).format(count=count, **values)


def course_text(text: str) -> str:
    """Text that an assignment supplies, in the current language if a catalogue has it."""
    return _(text)


def N_(sentence: str) -> str:
    """Marks a constant for the catalogues. Pass it to `_` where it is shown."""
    return sentence


def message(sentence: str, /, **values: object) -> Message:
    """A sentence to store. Any value that is not a number or a message is kept as its text."""
    return Message(sentence, {name: _storable(value) for name, value in values.items()})


def _storable(value: object) -> str | int | float | Message:
    return value if isinstance(value, int | float | Message) else str(value)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    catalogue = gettext.NullTranslations()
    for path in sorted(CATALOGUES.glob(f"{code}/*.po")):
        # English needs no catalogue, so it does not wait for this import.
        import polib

        compiled = polib.pofile(str(path)).to_binary()
        catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled)))
    return catalogue
