"""The catalogues that translate an assignment: a public one, a secret one, and its datasets'."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from autograder.course.files import write_atomically
from autograder.course.layout import TRANSLATIONS, Assignment
from autograder.publishing import matlab
from autograder.publishing.stubs import stub_of
from autograder.publishing.texts import data_notes, handout_source, python_handout, python_reference
from autograder.publishing.translation import (
    paragraphs_asked_by,
    paragraphs_in,
    translated_docstrings,
)
from autograder.wording import unwrapped
from autograder.wording.editing import Sentence, faults_of, read_entries, updated

# The fields of a key whose text a person reads.
WORDED_FIELDS = ("sentence", "advice")


def catalogue_faults(assignment: Assignment, code: str) -> list[str]:
    catalogues = _sentences(assignment, code).items()
    return [fault for path, sentences in catalogues for fault in faults_of(path, sentences)]


def update_catalogues(assignment: Assignment, code: str) -> dict[Path, int]:
    """Give each text an entry. Returns how many are still to be translated in each file."""
    catalogues = _sentences(assignment, code)
    known, untranslated = read_entries(catalogues), {}
    in_use = {unwrapped(each.text) for sentences in catalogues.values() for each in sentences}
    for path, sentences in catalogues.items():
        catalogue = updated(path, code, sentences, known)
        untranslated[path] = len(catalogue.untranslated_entries())
        # The translation of a paragraph that was edited is someone's work, and is nearly right.
        for key, entry in read_entries([path]).items():
            if key not in in_use and entry.msgstr:
                entry.obsolete = True
                catalogue.append(entry)
        write_atomically(path, str(catalogue))
    return untranslated


def _sentences(assignment: Assignment, code: str) -> dict[Path, list[Sentence]]:
    public = list(_public(assignment, code))
    shown = {sentence.text for sentence in public}
    hidden = [each for each in _in_key(assignment.key_file(hidden=True)) if each.text not in shown]
    by_folder = {assignment.folder: public, assignment.solutions: hidden}
    if notes := data_notes(assignment.course):
        by_folder[assignment.course.data] = [
            Sentence(text, origin="README.md") for text in paragraphs_in(notes)
        ]
    return {folder / TRANSLATIONS / f"{code}.po": each for folder, each in by_folder.items()}


def _public(assignment: Assignment, code: str) -> Iterator[Sentence]:
    settings = assignment.settings
    texts = [settings.title]
    for question in settings.questions:
        if not (question.text_zh and code == "zh"):
            texts.append(question.text)
        texts += [item.text for item in question.rubric]
    yield from (Sentence(text, origin="assignment.toml") for text in texts)
    for text in paragraphs_in(python_handout(assignment)):
        yield Sentence(text, origin="README.md")
    for exercise in settings.exercises:
        stub = stub_of(python_reference(assignment, exercise.name))
        for text in paragraphs_asked_by(partial(translated_docstrings, stub)):
            yield Sentence(text, origin=f"{exercise.name}.py")
    yield from _in_key(assignment.key_file(hidden=False))
    yield from (Sentence(text, origin="matlab") for text in _for_matlab(assignment))


def _for_matlab(assignment: Assignment) -> list[str]:
    texts = matlab.matlab_texts(assignment)
    if matlab.has_matlab(assignment):
        texts += paragraphs_in(matlab.matlab_handout(assignment, handout_source(assignment)))
        texts += paragraphs_asked_by(partial(matlab.matlab_files, assignment))
    return texts


def _in_key(path: Path) -> list[Sentence]:
    found: list[Sentence] = []

    def note(record: dict[str, object]) -> None:
        texts = (record.get(field) for field in WORDED_FIELDS)
        found.extend(Sentence(text, origin=path.name) for text in texts if isinstance(text, str))

    json.loads(path.read_bytes(), object_hook=note)
    return [sentence for sentence in found if sentence.text]
