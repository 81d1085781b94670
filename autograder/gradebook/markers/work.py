"""Digests of a student's work, by which a change after marking is noticed."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec import Struct

DIGEST_LENGTH = 16


class AnswerDigest(Struct, frozen=True, omit_defaults=True):
    """What a marker had before them for one question. A part that does not exist is blank."""

    text: str = ""
    documents: str = ""
    files: str = ""

    def differs_from(self, other: "AnswerDigest") -> bool:
        if (self.text, self.documents) != (other.text, other.documents):
            return True
        # With no text and no report, the answer can only be somewhere among the other files.
        return not (self.text or self.documents) and files_differ(self.files, other.files)


class WorkDigest(Struct, frozen=True, omit_defaults=True):
    """One hand-in: each answer that was given, its reports, and all of its files."""

    answers: dict[str, str] = {}
    documents: str = ""
    files: str = ""

    def of(self, question: str) -> AnswerDigest:
        return AnswerDigest(self.answers.get(question, ""), self.documents, self.files)


def files_differ(one: str, other: str) -> bool:
    """Results that hold no code have no digest of it, which is no sign of a change."""
    return bool(one and other) and one != other


def digest_work(answers: Mapping[str, str], documents: Iterable[Path], files: str) -> WorkDigest:
    """`files` is a digest of the whole hand-in's contents, or blank if that is unknown."""
    contents = sorted(set(map(_file_digest, documents)))
    return WorkDigest(
        {question: _text_digest(text) for question, text in answers.items() if text.strip()},
        _text_digest(" ".join(contents)) if contents else "",
        files[:DIGEST_LENGTH],
    )


def _text_digest(text: str) -> str:
    """Text that was only wrapped again is the same answer."""
    words = " ".join(text.split()).encode(errors="replace")
    return hashlib.sha256(words).hexdigest()[:DIGEST_LENGTH]


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
