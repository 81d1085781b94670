"""Digests of a student's work, by which a change after marking is noticed."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

from autograder.report.pictures import IMAGE

DIGEST_LENGTH = 16


class AnswerDigest(Struct, frozen=True, omit_defaults=True):
    """What a marker had before them for one question. A part that plays no role is blank."""

    text: str = ""
    documents: str = ""
    files: str = ""

    def is_outdated_by(self, now: "AnswerDigest") -> bool:
        """A report that was taken away matters only if the answer was in it."""
        seen, present = set(self.documents.split()), set(now.documents.split())
        same_reports = present <= seen if self.text else present == seen
        return self.text != now.text or not same_reports or files_differ(self.files, now.files)


class WorkDigest(Struct, frozen=True, omit_defaults=True):
    """One hand-in: each answer that was given, its reports, and all of its files."""

    answers: dict[str, str] = {}
    # A digest for each report, with spaces between.
    documents: str = ""
    files: str = ""
    # The questions whose answers show a picture.
    illustrated: tuple[str, ...] = ()

    def of(self, question: str) -> AnswerDigest:
        text = self.answers.get(question, "")
        # With no text and no report, the answer can only be somewhere among the other files.
        in_files = question in self.illustrated or not (text or self.documents)
        return AnswerDigest(text, self.documents, self.files if in_files else "")


def files_differ(one: str, other: str) -> bool:
    """Results that hold no code have no digest of it, which is no sign of a change."""
    return bool(one and other) and one != other


def digest_work(answers: Mapping[str, str], documents: Iterable[Path], files: str) -> WorkDigest:
    """`files` is a digest of the whole hand-in's contents, or blank if that is unknown."""
    contents = sorted(set(map(_file_digest, documents)))
    return WorkDigest(
        {question: _text_digest(text) for question, text in answers.items() if text.strip()},
        " ".join(contents),
        files[:DIGEST_LENGTH],
        tuple(question for question, text in answers.items() if IMAGE.search(text)),
    )


def _text_digest(text: str) -> str:
    """Text that was only wrapped again is the same answer."""
    words = " ".join(text.split()).encode(errors="replace")
    return hashlib.sha256(words).hexdigest()[:DIGEST_LENGTH]


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]
