"""Copies of the solutions. However many students copy them, they do not become ordinary."""

import numpy as np

from autograder.gradebook.similarity.evidence import Likeness
from autograder.gradebook.similarity.passages import Kind
from autograder.gradebook.similarity.table import Table

NEEDED_EVIDENCE = 6.5
# The chance of writing a passage by accident falls by a factor of e with each so many tokens.
CODE_TOKENS, COMMENT_WORDS = 10, 2
# The guess from a passage's size weighs as much as this many classmates.
GUESS_WEIGHT = 5
# How likely a copy is to keep a function as it was, or else a comment.
KEEPS_FUNCTION, KEEPS_COMMENT = 0.9, 0.5
# A hand-in with this share of the solutions' functions tells nothing of what is ordinary.
SUSPECT_SHARE = 0.75


def copies_of(table: Table, solution: int, students: int) -> Likeness | None:
    """The hand-ins, among the table's first `students`, that follow the one at `solution`."""
    span = table.rows_of(solution)
    rows = span.start + np.flatnonzero(table.is_whole[span])
    rows = rows[np.isin(table.kind[table.passage[rows]], (Kind.CODE, Kind.COMMENT))]
    is_code = table.kind[table.passage[rows]] == Kind.CODE
    has = np.zeros((len(rows), table.count), dtype=np.bool_)
    for place, row in enumerate(rows):
        has[place, table.holders(row)] = True
    has = has[:, :students]

    ordinary = has[is_code].sum(axis=0) < SUSPECT_SHARE * is_code.sum()
    sizes = table.size[table.passage[rows]]
    guess = np.exp(-sizes / np.where(is_code, CODE_TOKENS, COMMENT_WORDS))
    seen = (has[:, ordinary].sum(axis=1) + GUESS_WEIGHT * guess) / (ordinary.sum() + GUESS_WEIGHT)
    chance = np.where(is_code, np.maximum(seen, np.minimum(guess, 1 / (students + 1))), guess)

    keeps = np.where(is_code, KEEPS_FUNCTION, KEEPS_COMMENT)[:, None]
    by_passage = np.log(1 - keeps + keeps * has / chance[:, None])
    code = np.logaddexp(by_passage[is_code].sum(axis=0), np.log(0.1))
    comments = np.logaddexp(by_passage[~is_code].sum(axis=0), 0) - np.log(2)
    copies = np.flatnonzero(code + comments >= NEEDED_EVIDENCE)
    if not len(copies):
        return None
    rows = rows[has[:, copies].any(axis=1)]
    kinds = [Kind(kind) for kind in table.kind[table.passage[rows]]]
    return Likeness(tuple(copies.tolist()), kinds, table.key[rows].tolist())
