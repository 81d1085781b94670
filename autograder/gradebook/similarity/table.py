"""Every key of a class in one table: who holds it, and how surprising it is to share it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from autograder.gradebook.similarity.fingerprints import unpack
from autograder.gradebook.similarity.passages import Kind, Script
from autograder.gradebook.similarity.styles import find_styles

Numbers = NDArray[np.float64]
Places = NDArray[np.int64]

# How likely a copied passage is to keep its whole key, and each of the others together.
WHOLE_WEIGHT, PIECES_WEIGHT = 0.85, 0.5
# By kind: the size from which a passage is too long to be written twice by accident.
DISTINCTIVE_SIZE = np.array([60.0, 10.0, 10.0, 1.0, 1.0, 1.0])
# A circle is students whose work has one source. Work that more have is taken for a convention.
MIN_CIRCLE, MAX_CIRCLE, CIRCLE_SHARE_OF_CLASS = 6, 100, 0.25
# A key that so few hold may be one student's own invention.
FEW_HOLDERS = 6
MIN_PEERS = 12
# By kind: so many unique keys are presumed, since a few students cannot show how varied prose is.
PRESUMED_UNIQUE = [1, 20, 50, 1, 1, 1]
# One accident of wording gives two students several neighbouring phrases at once.
PIECES_AT_ONCE = 8
# How many partners of a hand-in are weighed, and the rough evidence that one must have.
PARTNERS = 2
MIN_LEAD = 3.0
# With how many of a key's other holders each is paired.
WHOLE_REACH, PIECE_REACH = 12, 3


class Table:
    """A row is one key of one hand-in. A hand-in's rows lie together, passage after passage."""

    def __init__(self, fingerprints: Sequence[bytes], given: set[int], students: int) -> None:
        """The first `students` fingerprints are the class's, and the rest the solutions'."""
        prints = [unpack(each) for each in fingerprints]
        self.count = len(prints)
        self.circle = min(MAX_CIRCLE, max(MIN_CIRCLE, int(CIRCLE_SHARE_OF_CLASS * self.count)))

        self.kind = _joined([each.kinds for each in prints])
        self.size = _joined([each.sizes for each in prints])
        key_counts = _joined([each.key_counts for each in prints])
        passage_counts = [len(each.kinds) // 4 for each in prints]
        self.author = np.repeat(np.arange(self.count), passage_counts)

        self.key = _joined([each.keys for each in prints])
        self.passage = np.repeat(np.arange(len(key_counts)), key_counts)
        self.is_whole = np.diff(self.passage, prepend=-1) > 0
        pieces = np.maximum(key_counts - 1, 1)[self.passage]
        self.weight = np.where(self.is_whole, WHOLE_WEIGHT, PIECES_WEIGHT / pieces)

        given_keys = np.array(sorted(given), dtype=np.int64)
        self.styles = find_styles(
            self.key,
            self.author[self.passage],
            self.kind[self.passage],
            self._own_functions(given_keys),
            students,
        )
        self._drop_given(np.union1d(given_keys, self.styles.keys), key_counts)
        self._index()
        self.peers = self._peers(_joined([each.scripts for each in prints]))
        self.surprise = self.weight / self._chance()
        self.code_is_varied = self._code_is_varied()

    def _keep(self, rows: NDArray[np.bool_]) -> None:
        self.key, self.passage = self.key[rows], self.passage[rows]
        self.is_whole, self.weight = self.is_whole[rows], self.weight[rows]

    def _own_functions(self, given: Places) -> Places:
        """The row of the whole key of each function that is not the course's."""
        rows = np.flatnonzero(self.is_whole)[self.kind == Kind.CODE]
        return np.asarray(rows[~_among(self.key[rows], given)])

    def _drop_given(self, given: Places, key_counts: Places) -> None:
        """A passage that is mostly the course's own, or a common style's, goes altogether."""
        is_given = _among(self.key, given)
        given_counts = np.bincount(self.passage[is_given], minlength=len(key_counts))
        self.is_own = given_counts < 0.7 * key_counts
        self.is_own[self.passage[is_given & self.is_whole]] = False
        self._keep(~is_given & self.is_own[self.passage])

    def _index(self) -> None:
        """Sort the rows by key, and count a key that a hand-in repeats only once."""
        order = np.sort(self.key << 31 | np.arange(len(self.key))) & (2**31 - 1)
        keys, owners = self.key[order], self.author[self.passage[order]]
        new_key = np.diff(keys, prepend=-1) != 0
        first = new_key | (np.diff(owners, prepend=-1) != 0)
        self.weight[order[~first]] = 0
        self.key_number = np.empty(len(order), dtype=np.int64)
        self.key_number[order] = np.cumsum(new_key) - 1
        # One row for each key and holder, in the order of the keys.
        self.by_key = order[first]
        self._holders: Places = owners[first]
        self.holder_count = np.bincount(self.key_number[self.by_key])
        self._first_holder = np.cumsum(self.holder_count) - self.holder_count
        self.owner = self.author[self.passage]
        self._first_row = np.searchsorted(self.owner, np.arange(self.count + 1))
        self._first_passage = np.searchsorted(self.author, np.arange(self.count + 1))

    def rows_of(self, handin: int) -> slice:
        return slice(self._first_row[handin], self._first_row[handin + 1])

    def passages_of(self, handin: int) -> slice:
        return slice(self._first_passage[handin], self._first_passage[handin + 1])

    def holders(self, row: int) -> Places:
        number = self.key_number[row]
        start = int(self._first_holder[number])
        return self._holders[start : start + int(self.holder_count[number])]

    def _peers(self, scripts: Places) -> Places:
        """For each passage, how many could have written it: not all of a class writes Chinese."""
        writes = np.zeros((len(Script), self.count), dtype=np.bool_)
        writes[scripts[self.is_own], self.author[self.is_own]] = True
        return np.asarray(np.maximum(writes.sum(axis=1), min(self.count, MIN_PEERS))[scripts])

    def _code_is_varied(self) -> bool:
        """Whether most hand-ins have a set of functions that no other has."""
        rows = self.is_whole & (self.kind[self.passage] == Kind.CODE)
        sums = np.bincount(self.owner[rows], self.key[rows], minlength=self.count)
        twins = np.unique(sums[sums > 0], return_counts=True)[1]
        return bool(2 * (twins == 1).sum() >= twins.sum())

    def _chance(self) -> Numbers:
        """For each row, the chance that another student has its key without having copied it."""
        holders = self.holder_count[self.key_number]
        chance = np.maximum(holders - 1, 1) / np.maximum(self.peers[self.passage] - 1, 1)
        kinds = self.kind[self.passage]
        sorts = 2 * kinds + self.is_whole
        rare = np.flatnonzero(holders <= FEW_HOLDERS)
        length = np.minimum(1, self.size[self.passage[rare]] / DISTINCTIVE_SIZE[kinds[rare]])
        chance[rare] *= self._accident_rates(sorts, holders)[sorts[rare]] ** length
        return np.asarray(chance)

    def _accident_rates(self, sorts: Places, holders: Places) -> Numbers:
        """For each sort of key, how often one that a student wrote turns up once more.

        This is the Good-Turing estimate. Where nearly every sentence is unique, a shared one says
        much. Where all draw on the same few, it says little.
        """
        length = 2 * len(Kind)
        unique = np.bincount(sorts[holders == 1], minlength=length)
        twice = self.by_key[holders[self.by_key] == 2]
        pairs = self.owner[twice[::2]] * self.count + self.owner[twice[1::2]]
        all_pairs = self.count * (self.count - 1) // 2
        rates = np.ones(length)
        for sort in range(length):
            shared = np.sort(np.unique(pairs[sorts[twice[::2]] == sort], return_counts=True)[1])
            # A pair that shares far more than the median pair did not do so by accident.
            median_place = all_pairs // 2 - (all_pairs + 1 - len(shared))
            median = shared[median_place] if median_place >= 0 else 0
            at_once = 1 if sort % 2 else PIECES_AT_ONCE
            accidents = max(1, np.minimum(shared, at_once + 2 * median).sum())
            written = unique[sort] + 2 * shared.sum() + PRESUMED_UNIQUE[sort // 2]
            rates[sort] = min(1, 2 * accidents / written)
        return rates

    def likely_pairs(self) -> list[tuple[int, int]]:
        """A few partners for each hand-in, so that the work grows with the class and no faster.

        Each holder of a rare key is paired with the next few, which links a whole circle.
        """
        holders = self.holder_count[self.key_number[self.by_key]]
        rows = self.by_key[(holders > 1) & (holders <= self.circle + FEW_HOLDERS)]
        numbers, owners = self.key_number[rows], self.owner[rows]
        leads = self.weight[rows] * np.log1p(self.surprise[rows] / self.weight[rows])
        reach = np.where(self.is_whole[rows], WHOLE_REACH, PIECE_REACH)
        starts = np.arange(len(rows))
        pair_parts, lead_parts = [], []
        for step in range(1, WHOLE_REACH + 1):
            starts = starts[(starts + step < len(rows)) & (reach[starts] >= step)]
            starts = starts[numbers[starts + step] == numbers[starts]]
            pair_parts.append(owners[starts] * self.count + owners[starts + step])
            lead_parts.append(leads[starts])
        pairs, places = np.unique(np.concatenate(pair_parts), return_inverse=True)
        totals = np.bincount(places, np.concatenate(lead_parts))
        strong = np.flatnonzero(totals >= MIN_LEAD)
        ones, others = np.divmod(pairs[strong[np.argsort(-totals[strong])]], self.count)
        chosen = np.flatnonzero((_ranks(ones) < PARTNERS) | (_ranks(others) < PARTNERS))
        return list(zip(ones[chosen].tolist(), others[chosen].tolist(), strict=True))


def _joined(parts: list[bytes]) -> Places:
    return np.frombuffer(b"".join(parts), dtype=np.uint32).astype(np.int64)


def _among(keys: Places, ordered: Places) -> NDArray[np.bool_]:
    """`np.isin`, made quick by first ruling out most keys by their low bits."""
    low_bits = 2**20 - 1
    possible = np.zeros(low_bits + 1, dtype=np.bool_)
    possible[ordered & low_bits] = True
    found: NDArray[np.bool_] = possible[keys & low_bits]
    found[found] = ordered.take(np.searchsorted(ordered, keys[found]), mode="clip") == keys[found]
    return found


def _ranks(values: Places) -> Places:
    """How many times each value has occurred before."""
    order = np.argsort(values, kind="stable")
    ranks = np.empty(len(values), dtype=np.int64)
    ranks[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return ranks
