"""Passages, and how prose is cut into them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from zlib import crc32

from msgspec import Struct

CJK = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
IDEOGRAPH = re.compile(f"[{CJK}]")
SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|\n\s*\n|\Z)", re.DOTALL)
MAX_WORDS = 50
# How many words, or Chinese characters, make a phrase.
PHRASE_WORDS, PHRASE_CHARACTERS = 3, 5


class Kind(IntEnum):
    CODE = 0
    COMMENT = 1
    ANSWER = 2
    NAMES = 3
    MISTAKE = 4
    # Two functions together. This is no evidence of its own, and only finds pairs worth weighing.
    PAIRING = 5


class Script(IntEnum):
    """What a passage is written in."""

    CODE = 0
    WORDS = 1
    CHARACTERS = 2


class Passage(Struct):
    """A piece of work that is copied, or not, as one. It is known by 32-bit hashes, its keys."""

    kind: Kind
    # The key that matches only the same passage, under any names and layout.
    whole: int
    # Keys of which some survive an edit.
    pieces: Sequence[int] = ()
    # In words or tokens.
    size: int = 0
    # The lines of code, from 0, or the characters of an answer.
    span: tuple[int, int] = (0, 0)
    script: Script = Script.CODE


def key_of(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def prose_passages(text: str, kind: Kind, span: tuple[int, int]) -> Iterator[Passage]:
    """Letter case, punctuation and spacing make no difference."""
    words = WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    script, length = Script.WORDS, PHRASE_WORDS
    if not text.isascii() and IDEOGRAPH.search(text):
        script, length = Script.CHARACTERS, PHRASE_CHARACTERS
    for start in range(0, len(words), MAX_WORDS):
        part = words[start : start + MAX_WORDS]
        phrases = zip(*(part[offset:] for offset in range(length)), strict=False)
        pieces = list(map(crc32, map(str.encode, map(" ".join, phrases))))
        size = len(part) * PHRASE_WORDS // length
        yield Passage(kind, key_of("".join(part) + "."), pieces, size, span, script)


def answer_passages(answer: str) -> Iterator[Passage]:
    for sentence in SENTENCE.finditer(answer):
        yield from prose_passages(sentence[0], Kind.ANSWER, sentence.span())
