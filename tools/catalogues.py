"""The engine's own translations.

python -m tools.catalogues            fails on a missing, stale or broken translation
python -m tools.catalogues CODE       gives each sentence an entry in that language's catalogues
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from babel.messages.extract import extract_from_file

from autograder.course.layout import ENGINE
from autograder.publishing.translation import paragraphs_in
from autograder.wording import CATALOGUES, SOURCE_LANGUAGE, languages
from autograder.wording.editing import Sentence, faults_of, lost_values, read_entries, updated

MARKS = {"_": None, "N_": None, "message": None, "ngettext": (1, 2)}
EXTRACTORS = {".py": "python", ".html": "jinja2.ext:babel_extract"}
# A release carries this part's catalogue alone as well, so it shares no entry with another.
SELF_CONTAINED = "student"


def sentences_in(path: Path) -> Iterator[Sentence]:
    origin = path.relative_to(ENGINE).as_posix()
    if path.suffix == ".md" and "templates" in path.parts:
        yield from (
            Sentence(text, origin=origin)
            for text in paragraphs_in(path.read_text("utf-8"))
            if not text.startswith("@")
        )
    elif path.suffix in EXTRACTORS:
        for found in extract_from_file(
            EXTRACTORS[path.suffix], path, MARKS, options={"silent": "false"}
        ):
            text, plural = (found[1], "") if isinstance(found[1], str) else found[1][:2]
            if text:
                yield Sentence(text, plural, origin)


def sentences_by_part() -> dict[str, list[Sentence]]:
    """Each sentence belongs to the first part of the engine that says it."""
    parts: dict[str, list[Sentence]] = defaultdict(list)
    seen: set[str] = set()
    for path in sorted(ENGINE.rglob("*.*")):
        part = Path(path.relative_to(ENGINE).parts[0]).stem
        for sentence in sentences_in(path):
            if sentence.text not in seen or part == SELF_CONTAINED:
                seen.add(sentence.text)
                parts[part].append(sentence)
    return parts


def update(code: str) -> None:
    folder, parts = CATALOGUES / code, sentences_by_part()
    known = read_entries(folder.glob("*.po"))
    folder.mkdir(exist_ok=True)
    for part, sentences in parts.items():
        catalogue = updated(folder / f"{part}.po", code, sentences, known)
        (folder / f"{part}.po").write_text(str(catalogue), "utf-8", newline="\n")
        if untranslated := catalogue.untranslated_entries():
            print(f"{part}.po: {len(untranslated)} to translate")
    for path in folder.glob("*.po"):
        if path.stem not in parts:
            path.unlink()


def faults() -> Iterator[str]:
    parts = sentences_by_part()
    for code in set(languages()) - {SOURCE_LANGUAGE}:
        stored = {path.stem for path in (CATALOGUES / code).glob("*.po")}
        for part in sorted(stored | parts.keys()):
            path = CATALOGUES / code / f"{part}.po"
            yield from faults_of(path, parts.get(part, []))
            yield from lost_values(path)


if __name__ == "__main__":
    if sys.argv[1:]:
        update(sys.argv[1])
    else:
        sys.exit("\n".join(faults()) or None)
