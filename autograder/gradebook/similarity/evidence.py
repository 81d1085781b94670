"""Weighing two hand-ins: how much likelier what they share is under copying than under chance.

Evidence is the natural logarithm of that ratio, so that independent pieces of it add up.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograder.gradebook.similarity.passages import Kind
from autograder.gradebook.similarity.table import PIECES_WEIGHT, Numbers, Places, Table

# A copy may keep none, few, most or nearly all of each kind of passage.
KEPT = np.array([0.0, 0.2, 0.6, 0.98])
# By kind, how likely each of those is. Code is what a copy is made for.
KEPT_CHANCES = np.log(
    [
        [0.10, 0.05, 0.15, 0.70],
        [0.60, 0.10, 0.10, 0.20],
        [0.60, 0.10, 0.10, 0.20],
        [0.70, 0.10, 0.10, 0.10],
        [0.25, 0.25, 0.25, 0.25],
    ]
)
WEIGHED_KINDS = np.arange(len(KEPT_CHANCES))
# A passage counts as shared if it is this many times likelier in a copy.
SHARED = 1.5
# Another student belongs to the pair's circle by having this much of what the pair shares.
CIRCLE_SHARE = 0.75
CIRCLE_PASSAGES = 3
MAX_CORRECTED = 60


@dataclass(frozen=True)
class Likeness:
    handins: tuple[int, ...]
    # Each shared passage's kind and key, from the side of the hand-in that gave more evidence.
    kinds: list[Kind]
    keys: list[int]


@dataclass
class Overlap:
    """What one hand-in shares with another, passage by passage."""

    pair: tuple[int, int]
    rows: Places
    # For each of the first hand-in's own passages: its number, and its likelihood ratio.
    passages: Places
    ratios: Numbers


def needed_evidence(count: int) -> float:
    """In a larger class, a student has more classmates to resemble by chance."""
    return math.log(count) + 5


def alike_pairs(table: Table) -> Iterator[Likeness]:
    needed = needed_evidence(table.count)
    held = np.zeros(len(table.holder_count), dtype=np.bool_)
    for one, other in table.likely_pairs():
        sides = [_overlap(table, one, other, held), _overlap(table, other, one, held)]
        evidence, overlap = max(((_evidence(table, s), s) for s in sides), key=lambda s: s[0])
        if evidence < needed:
            continue
        rows = _telling_rows(table, overlap)
        _discount_styles(table, overlap, rows)
        if _evidence(table, overlap) >= needed:
            kinds = [Kind(kind) for kind in table.kind[table.passage[rows]]]
            yield Likeness((one, other), kinds, table.key[rows].tolist())


def _overlap(table: Table, one: int, other: int, held: NDArray[np.bool_]) -> Overlap:
    """`held` is a blank table of all keys, lent for the look-up."""
    own, theirs = table.rows_of(one), table.key_number[table.rows_of(other)]
    held[theirs] = True
    rows = own.start + np.flatnonzero(held[table.key_number[own]])
    held[theirs] = False
    span = table.passages_of(one)
    places, length = table.passage[rows] - span.start, span.stop - span.start
    # A copy keeps most of a passage. A phrase or a line alone is what honest work shares.
    kept = np.minimum(1, np.bincount(places, table.weight[rows], length) / PIECES_WEIGHT)
    ratios = kept**2 * np.bincount(places, table.surprise[rows], length)
    weighed = np.flatnonzero(table.is_own[span] & (table.kind[span] != Kind.PAIRING))
    return Overlap((one, other), rows, span.start + weighed, ratios[weighed].astype(np.float64))


def _evidence(table: Table, overlap: Overlap) -> float:
    of_kind = table.kind[overlap.passages] == WEIGHED_KINDS[:, None]
    by_passage = np.log(1 - KEPT + KEPT * overlap.ratios[:, None])
    return float(np.logaddexp.reduce(of_kind @ by_passage + KEPT_CHANCES, axis=1).sum())


def _telling_rows(table: Table, overlap: Overlap) -> Places:
    """For each shared passage, the row of the key that says most. The commonest come first."""
    shared = overlap.passages[overlap.ratios >= SHARED]
    rows = overlap.rows[np.isin(table.passage[overlap.rows], shared)]
    rows = rows[np.argsort(-table.surprise[rows], kind="stable")]
    rows = rows[np.unique(table.passage[rows], return_index=True)[1]]
    return rows[np.argsort(-table.holder_count[table.key_number[rows]], kind="stable")]


def _discount_styles(table: Table, overlap: Overlap, rows: Places) -> None:
    """Passages that go together in this class, as a textbook's functions do, count about once."""
    rows = rows[:MAX_CORRECTED]
    has = np.zeros((len(rows), table.count), dtype=np.float32)
    for place, row in enumerate(rows):
        has[place, table.holders(row)] = 1
    has[:, _circle(table, has, rows)] = 0
    has[:, list(overlap.pair)] = 0
    together = has @ has.T
    holders = together.diagonal()
    # The chance of each passage, given the commoner one that predicts it best.
    given_another = np.tril((together - 1) / (holders + 1), -1).max(axis=1, initial=0)
    alone = (holders + 1) / table.peers[table.passage[rows]]
    places = np.searchsorted(overlap.passages, table.passage[rows])
    overlap.ratios[places] *= alone / np.maximum(alone, given_another)


def _circle(table: Table, has: NDArray[np.float32], rows: Places) -> Places:
    """The students who may have the pair's source, and so show nothing of what is ordinary.

    They have most of what the pair shares of one kind. Where the class writes its code in only a
    few ways, the same code makes no circle.
    """
    members = np.zeros(table.count, dtype=np.bool_)
    for kind in (Kind.CODE, Kind.ANSWER) if table.code_is_varied else (Kind.ANSWER,):
        of_kind = has[table.kind[table.passage[rows]] == kind]
        members |= of_kind.sum(axis=0) >= max(CIRCLE_SHARE * len(of_kind), CIRCLE_PASSAGES)
    return np.flatnonzero(members & (members.sum() <= table.circle))
