"""A hand-in's passages, packed small enough to keep for every student."""

from array import array
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import PurePosixPath

import msgspec

from autograder.gradebook.similarity.passages import Kind, Passage, answer_passages, key_of
from autograder.gradebook.similarity.source import code_passages
from autograder.marking.scorecard import Scorecard

# Of one hand-in, so much code and so much of each answer is compared.
MAX_CODE_CHARACTERS = 100_000
MAX_ANSWER_CHARACTERS = 10_000
MAX_PAIRED_FUNCTIONS = 12
COURSE_FILES = {"test_public.py"}


class Fingerprint(msgspec.Struct, array_like=True):
    """Arrays of 32-bit numbers. A passage's keys lie together, with its whole key first."""

    keys: bytes
    # One number for each passage.
    kinds: bytes
    scripts: bytes
    sizes: bytes
    key_counts: bytes


def fingerprint(
    code: Iterable[tuple[str, str]], answers: Mapping[str, str], scorecard: Scorecard | None
) -> bytes:
    """`code` holds each file's name and text. A notebook's text is its code cells, joined."""
    names: set[str] = set()
    passages = [passage for file in passages_by_file(code, names).values() for passage in file]
    functions = dict.fromkeys(each.whole for each in passages if each.kind == Kind.CODE)
    for one, other in combinations(list(functions)[:MAX_PAIRED_FUNCTIONS], 2):
        passages.append(Passage(Kind.PAIRING, one ^ other))
    if names:
        passages.append(Passage(Kind.NAMES, key_of(" ".join(sorted(names)))))
    for answer in answers.values():
        passages += answer_passages(answer[:MAX_ANSWER_CHARACTERS])
    for exercise in scorecard.exercises if scorecard else ():
        if exercise.unexplained:
            passages.append(Passage(Kind.MISTAKE, key_of(exercise.name + exercise.unexplained)))
    return pack(passages)


def passages_by_file(code: Iterable[tuple[str, str]], names: set[str]) -> dict[str, list[Passage]]:
    """The shortest files are read first, so that a library cannot crowd out the student's own."""
    found, room = {}, MAX_CODE_CHARACTERS
    for name, text in sorted(code, key=lambda file: (len(file[1]), file[0])):
        if room > 0 and PurePosixPath(name).name not in COURSE_FILES:
            found[name] = code_passages(name, text[:room], names)
            room -= len(text)
    return found


def pack(passages: Iterable[Passage]) -> bytes:
    """A passage that a hand-in repeats is kept once."""
    distinct = {passage.whole: passage for passage in passages}.values()
    keys = array("I")
    for passage in distinct:
        keys.append(passage.whole)
        keys.extend(passage.pieces)
    packed = Fingerprint(
        keys.tobytes(),
        array("I", [passage.kind for passage in distinct]).tobytes(),
        array("I", [passage.script for passage in distinct]).tobytes(),
        array("I", [passage.size for passage in distinct]).tobytes(),
        array("I", [len(passage.pieces) + 1 for passage in distinct]).tobytes(),
    )
    return msgspec.msgpack.encode(packed)


def unpack(packed: bytes) -> Fingerprint:
    return msgspec.msgpack.decode(packed or pack([]), type=Fingerprint)
