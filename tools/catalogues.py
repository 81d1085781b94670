"""The engine's own translations.

python -m tools.catalogues            fails on a missing, stale or broken translation
python -m tools.catalogues CODE       gives each sentence an entry in that language's catalogues
"""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import jinja2
from jinja2 import nodes

from autograder.course.layout import ENGINE
from autograder.publishing.translation import paragraphs_in
from autograder.wording import CATALOGUES, SOURCE_LANGUAGE, languages
from autograder.wording.editing import Sentence, faults_of, lost_values, read_entries, updated

MARKS = ("_", "N_", "message", "ngettext")
ONLY_A_VALUE = re.compile(r"[# ]*@\w+@")
# A release carries this part's catalogue alone as well, so it shares no entry with another.
SELF_CONTAINED = "student"


def calls_in_python(source: str) -> Iterator[tuple[str, list[object]]]:
    """Each call of a plain name, and those of its arguments that are constants."""
    calls = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        if isinstance(call.func, ast.Name):
            yield call.func.id, [each.value for each in call.args if isinstance(each, ast.Constant)]


def calls_in_template(source: str) -> Iterator[tuple[str, list[object]]]:
    for call in jinja2.Environment().parse(source).find_all(nodes.Call):
        if isinstance(call.node, nodes.Name):
            yield (
                call.node.name,
                [each.value for each in call.args if isinstance(each, nodes.Const)],
            )


def sentences_in(path: Path) -> Iterator[Sentence]:
    origin = path.relative_to(ENGINE).as_posix()
    if path.suffix == ".md" and "templates" in path.parts:
        for text in paragraphs_in(path.read_text("utf-8")):
            if not ONLY_A_VALUE.fullmatch(text):
                yield Sentence(text, origin=origin)
    elif path.suffix in (".py", ".html"):
        calls_in = calls_in_python if path.suffix == ".py" else calls_in_template
        for name, constants in calls_in(path.read_text("utf-8")):
            if name in MARKS and constants:
                plural = str(constants[1]) if name == "ngettext" else ""
                yield Sentence(str(constants[0]), plural, origin)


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
