"""Keeping a gettext catalogue in step with the sentences that it translates."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polib

from autograder.wording import _, read_catalogue, unwrapped

# A value's place in a sentence: {name}, %(name)s, %s or @name@.
PLACEHOLDER = re.compile(r"\{(\w+)[^{}]*\}|%\((\w+)\)|(%s)|@(\w+)@")
PLURAL_FORMS = {"zh": "nplurals=1; plural=0;"}
USUAL_PLURAL_FORMS = "nplurals=2; plural=(n != 1);"


@dataclass(frozen=True)
class Sentence:
    text: str
    plural: str = ""
    # The file that it comes from, as a hint to the translator.
    origin: str = ""


def read_entries(paths: Iterable[Path]) -> dict[str, polib.POEntry]:
    """Every entry of those catalogues that exist, by its sentence."""
    files = (read_catalogue(path) for path in paths if path.is_file())
    return {unwrapped(entry.msgid): entry for file in files for entry in file}


def updated(
    path: Path, code: str, sentences: Iterable[Sentence], known: dict[str, polib.POEntry]
) -> polib.POFile:
    """The catalogue at `path` with an entry for each sentence, translated if `known` has it."""
    earlier = read_catalogue(path) if path.is_file() else polib.POFile()
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = {
        "Content-Type": "text/plain; charset=utf-8",
        "Language": code,
        "Plural-Forms": PLURAL_FORMS.get(code, USUAL_PLURAL_FORMS),
        **earlier.metadata,
    }
    catalogue.header = earlier.header
    forms = 1 if "nplurals=1" in catalogue.metadata["Plural-Forms"] else 2
    distinct: dict[str, Sentence] = {}
    for sentence in sentences:
        distinct.setdefault(unwrapped(sentence.text), sentence)
    for key, sentence in distinct.items():
        old = known.get(key) or polib.POEntry()
        entry = polib.POEntry(
            msgid=sentence.text, comment=sentence.origin, tcomment=old.tcomment, flags=old.flags
        )
        if sentence.plural:
            entry.msgid_plural = sentence.plural
            entry.msgstr_plural = old.msgstr_plural or dict.fromkeys(range(forms), "")
        else:
            entry.msgstr = old.msgstr
        catalogue.append(entry)
    return catalogue


def faults_of(path: Path, sentences: Iterable[Sentence]) -> Iterator[str]:
    """Each sentence that has no translation, and each translation that has no sentence."""
    entries = {key: each for key, each in read_entries([path]).items() if not each.obsolete}
    wanted = dict.fromkeys(unwrapped(each.text) for each in sentences)
    for key in wanted:
        if key not in entries or not entries[key].translated():
            yield _("{path} has no translation of: {text}", path=path, text=key[:100])
    for key in entries.keys() - wanted:
        yield _(
            "{path} translates text that has changed or gone: {text}", path=path, text=key[:100]
        )


def lost_values(path: Path) -> Iterator[str]:
    """Each translation that drops or invents a value, which would mislead or crash."""
    for key, entry in read_entries([path]).items():
        names = set(PLACEHOLDER.findall(entry.msgid_plural or entry.msgid))
        for translation in filter(None, (entry.msgstr, *entry.msgstr_plural.values())):
            if set(PLACEHOLDER.findall(translation)) != names:
                yield _(
                    "{path} has other values in its translation of: {text}",
                    path=path,
                    text=key[:100],
                )
