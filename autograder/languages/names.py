"""Comparing the names of functions and files with an exercise's, in any programming language."""

import difflib
import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from autograder.protocol.messages import Naming

# About one letter in ten may differ in a misspelt name.
LIKENESS_OF_A_MISSPELLING = 0.88
LIKENESS_WORTH_A_MENTION = 0.6
MAX_NAME = 100
WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_a-zA-Z]+")
# A function with one of these words beside the exercise's name does something else with it.
OTHER_JOBS = re.compile(
    r"test|tests|check|verify|assert|plot|draw|show|display|print|visuali[sz]e|animate|run|demo"
    r"|main|compare|time|grade|submit|save|load|history|curve|step|grad|gradient|derivative"
    r"|reg|regulari[sz]ed|ridge|lasso|logistic|logit|log|softmax|nn|cofi|stochastic|sgd|mini"
    r"|momentum|adam|sklearn|inverse|undo|un|de|expected|reference|correct|solution"
)
COPY_MARK = re.compile(r"(\.\w{1,5})?([ (（-].*)?$")


def fold(name: str) -> str:
    """One spelling for camelCase, snake_case and any letter case."""
    return name.replace("_", "").lower()


def folded_stem(file: str) -> str:
    """A file's name without what a download or a copy adds: `name (1)`, `name-2`, `name.py.py`."""
    return fold(COPY_MARK.sub("", PurePosixPath(file).stem, count=1))


def naming_of(name: str, names: Sequence[str]) -> Naming | None:
    """How a function's name leads to an exercise. `names` is its own, then its aliases."""
    if len(name) > MAX_NAME:
        return None
    folded, wanted = fold(name), [fold(each) for each in names]
    if folded in wanted:
        return "documented" if folded == wanted[0] else "alias"
    if any(each in folded for each in wanted):
        # A short alias, such as "cost", is part of too many other names to count.
        extendable = [wanted[0], *(each for each in wanted[1:] if len(each) > len(wanted[0]))]
        extras = [_other_words(name, each) for each in extendable]
        if extra := min(filter(None, extras), key=len, default=None):
            return None if any(map(OTHER_JOBS.fullmatch, extra)) else "suffixed"
    if any(_is_alike(folded, each, LIKENESS_OF_A_MISSPELLING) for each in wanted):
        return "misspelt"
    return None


def near_names(defined: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    """A few of the `defined` names that a student may have meant as the exercise's."""
    wanted = [fold(each) for each in names]
    near = [
        name
        for name in sorted(set(defined))
        if len(name) <= MAX_NAME
        and (
            any(each in fold(name) for each in wanted)
            or _is_alike(fold(name), wanted[0], LIKENESS_WORTH_A_MENTION)
        )
    ]
    return tuple(near[:5])


def _other_words(name: str, folded: str) -> list[str]:
    """The words of `name` around those that spell `folded`. None if no run of words does."""
    words = [word.lower() for word in WORDS.findall(name)]
    for first in range(len(words)):
        for end in range(first + 1, len(words) + 1):
            if "".join(words[first:end]) == folded:
                return words[:first] + words[end:]
    return []


def _is_alike(one: str, other: str, likeness: float) -> bool:
    # The matcher is slow, and most pairs differ too much in length or in letters to need it.
    total = len(one) + len(other)
    if 2 * min(len(one), len(other)) < likeness * total:
        return False
    if 2 * sum(min(one.count(c), other.count(c)) for c in set(one)) < likeness * total:
        return False
    return difflib.SequenceMatcher(None, one, other).ratio() >= likeness
