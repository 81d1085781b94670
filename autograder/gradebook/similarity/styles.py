"""Classes that write their code in only a few ways, as when several tutorials each show one.

Two students with the same rare code look like a copy. Where much of the class has such a twin,
that is how this class writes, and only what a pair shares beyond their style is evidence.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.gradebook.similarity.passages import Kind

Integers = NDArray[np.int64]

# Hand-ins with the same functions are twins. A set of twins is a style if the class has so many
# sets, and this share of the hand-ins have a twin. Sets of over twice its size are left aside.
FEWEST_STYLES, STYLES_SHARE = 4, 0.4


class Styles(NamedTuple):
    # What most followers of a style have in their code and its comments.
    keys: Integers
    followers: int


def find_styles(
    keys: Integers, owners: Integers, kinds: Integers, functions: Integers, students: int
) -> Styles:
    """The arrays have an entry for each row of the table, and `functions` picks some rows.

    Owners from `students` on are the solutions, which never become a style.
    """
    code = np.bincount(owners[functions], keys[functions], minlength=students)
    writers = np.flatnonzero((code[:students] > 0) & ~np.isin(code[:students], code[students:]))
    _codes, twin_set, sizes = np.unique(code[writers], return_inverse=True, return_counts=True)
    is_style = np.isin(sizes, [size for size in set(sizes) if _is_style(size, sizes)])
    followers = is_style[twin_set]
    if not followers.any():
        return Styles(keys[:0], 0)
    style_of = np.full(max(students, owners.max() + 1), -1)
    style_of[writers[followers]] = twin_set[followers]
    rows = (style_of[owners] >= 0) & ~np.isin(kinds, (Kind.ANSWER, Kind.MISTAKE))
    # Packed into one number, a key and an owner or a style are counted in one pass.
    held = np.unique(owners[rows] << 32 | keys[rows])
    in_style, holders = np.unique(style_of[held >> 32] << 32 | held % 2**32, return_counts=True)
    usual = in_style[2 * holders > sizes[in_style >> 32]] % 2**32
    return Styles(np.setdiff1d(usual, keys[owners >= students]), int(followers.sum()))


def _is_style(size: int, sizes: Integers) -> bool:
    peers = sizes[sizes <= 2 * size]
    twins = peers[peers > 1]
    is_usual = twins.sum() >= STYLES_SHARE * peers.sum()
    return bool(size > 1 and (sizes > 1).sum() >= FEWEST_STYLES and is_usual)
