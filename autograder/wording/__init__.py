"""Every sentence that a person reads passes through here, whole, with its values named.

`_` words a sentence now. `message` keeps it, with its values, for whoever shows it later, so that
what is stored belongs to no language. A language is a folder of gettext files in catalogues/.
"""

import gettext
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    import polib

__all__ = [
    "N_",
    "SOURCE_LANGUAGE",
    "Message",
    "_",
    "course_text",
    "language",
    "languages",
    "message",
    "ngettext",
    "read_catalogue",
    "unwrapped",
    "use_language",
    "worded_in",
]

SOURCE_LANGUAGE = "en"
CATALOGUES = Path(__file__).with_name("catalogues")

_language = SOURCE_LANGUAGE
_course_folders: tuple[Path, ...] = ()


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


def use_language(code: str, course_folders: Iterable[Path] | None = None) -> None:
    """Choose the language for the whole process. Each of `course_folders` may hold a CODE.po."""
    global _language, _course_folders
    _language = code
    if course_folders is not None:
        _course_folders = tuple(course_folders)


@contextmanager
def worded_in(code: str) -> Iterator[None]:
    """Write one document in a language of its own. The choice holds for every thread meanwhile."""
    before = _language
    use_language(code)
    try:
        yield
    finally:
        use_language(before)


def _(sentence: str, /, **values: object) -> str:
    """The sentence in the current language, with each `{name}` filled in."""
    worded = _catalogue(_language).gettext(sentence) if sentence else ""
    return worded.format(**values) if values else worded


def ngettext(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Like `_`, for a sentence whose grammar depends on `{count}`."""
    return _catalogue(_language).ngettext(singular, plural, count).format(count=count, **values)


def course_text(text: str) -> str:
    """Text that an assignment supplies, in the current language if its course translates it."""
    translations = _course_catalogue(_language, _course_folders)
    # The engine adds some advice of its own to an assignment's.
    return (translations and translations.get(unwrapped(text))) or _(text)


def unwrapped(text: str) -> str:
    """A passage on one line. Wrapping it differently does not lose its translation."""
    return " ".join(text.split())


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
        compiled = read_catalogue(path).to_binary()
        catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled)))
    return catalogue


@cache
def _course_catalogue(code: str, folders: tuple[Path, ...]) -> dict[str, str]:
    paths = filter(Path.is_file, (folder / f"{code}.po" for folder in folders))
    entries = (entry for path in paths for entry in read_catalogue(path).translated_entries())
    return {unwrapped(entry.msgid): entry.msgstr for entry in entries}


def read_catalogue(path: Path) -> "polib.POFile":
    # English needs no catalogue, so it does not wait for this import.
    import polib

    try:
        return polib.pofile(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        # This cannot be translated: the catalogue that would do it may be the broken one.
        raise OSError(f"{path} is not a gettext catalogue in UTF-8: {error}") from error
