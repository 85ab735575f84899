"""Families of clauses. A selection hits a clause when it holds one of the clause's coverings."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import clock, tuning
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed

_TABLES = 16


class Family(NamedTuple):
    """Clauses, each with the witness it comes from: a row (object, class) or (object, other object)."""

    masks: Packed
    witnesses: Indices

    @classmethod
    def empty(cls, width: int) -> "Family":
        return cls(bits.from_ints([], width), np.zeros((0, 2), np.intp))

    @property
    def size(self) -> int:
        return len(self.masks)

    def take(self, rows: Indices | Bools | slice) -> "Family":
        return Family(self.masks[rows], self.witnesses[rows])

    def join(self, *others: "Family") -> "Family":
        return Family(*(np.concatenate(arrays) for arrays in zip(self, *others, strict=True)))

    def minimal(self) -> "Family":
        return self.take(minimal(self.masks))


def hit(masks: Packed, selection: int) -> Bools:
    return _any(masks & bits.from_ints([selection], 64 * masks.shape[1]))


def multipliers(many: int) -> Packed:
    """Odd numbers with well-mixed bits, for hashing."""
    state = np.arange(1, many + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray((state ^ state >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) | np.uint64(1))


def hashes(rows: Packed) -> Packed:
    """A word for each row, well mixed in its high bits."""
    found = np.zeros(len(rows), np.uint64)
    for word, multiplier in zip(rows.T, multipliers(rows.shape[1]), strict=True):
        found ^= word
        found ^= found >> np.uint64(32)
        found *= multiplier
    return found


def keys(masks: Packed) -> Packed:
    """One item for each row, equal when the rows are."""
    flat = np.ascontiguousarray(masks)
    return (flat if flat.shape[1] == 1 else flat.view(f"V{8 * flat.shape[1]}"))[:, 0]


def distinct(masks: Packed) -> Indices:
    """One place for each distinct row, in an order that depends on the rows' values alone."""
    hashed = hashes(masks)
    order = np.argsort(hashed)
    ties = np.flatnonzero(np.diff(hashed[order]) == 0)
    if (masks[order[ties]] != masks[order[ties + 1]]).any():
        return np.unique(keys(masks), return_index=True)[1]
    return np.delete(order, ties + 1)


def minimal(masks: Packed) -> Indices:
    """The rows that remain without repeats and supersets, smallest first."""
    sizes = bits.sizes(masks).astype(np.min_scalar_type(64 * masks.shape[1]))
    rest = distinct(masks)
    rest = rest[np.argsort(sizes[rest], kind="stable")]
    kept, step = [], 64 if len(rest) > 512 else 512
    while len(rest) and sizes[rest[0]] < sizes[rest[-1]]:
        # Distinct rows of the least size are all minimal. If they are few, some larger ones come along.
        least = int(np.searchsorted(sizes[rest], sizes[rest[0]], side="right"))
        head, rest = np.split(rest, [max(least, step)])
        if least < len(head):
            head = head[bits.sizes(Subsets(masks[head]).within(masks[head])) == 1]
        kept.append(head)
        rest = rest[~absorbed(masks[head], masks[rest])]
        step = min(4 * step, tuning.active.subset_table)
    return np.concatenate([*kept, rest])


def absorbed(sets: Packed, queries: Packed) -> Bools:
    """Whether one of the sets lies within each query."""
    found = np.zeros(len(queries), bool)
    if not len(queries):
        return found
    if len(sets) > tuning.active.subset_table and len(queries) > 4 * tuning.active.subset_table:
        # Queries that lack a covering need not meet the sets that hold it.
        held, asked = (
            bits.unpack(a[:: len(a) // 256 + 1], 64 * a.shape[1]).mean(axis=0) for a in (sets, queries)
        )
        word, bit = divmod(int(np.argmax(held * (1 - asked))), 64)
        without, lacking = (a[:, word] & np.uint64(1 << bit) == 0 for a in (sets, queries))
        if lacking.mean() * (1 - without.mean()) > 0.05:
            found[lacking] = absorbed(sets[without], queries[lacking])
            found[~lacking] = absorbed(sets, queries[~lacking])
            return found
    for start in range(0, len(sets), tuning.active.subset_table):
        left = np.flatnonzero(~found) if start else slice(None)
        found[left] = Subsets(sets[start : start + tuning.active.subset_table]).any_within(queries[left])
    return found


class Subsets:
    """Says which of some sets lie within a query, by one table look-up for each byte of the query."""

    def __init__(self, sets: Packed) -> None:
        self.sets, self.octets = sets, np.flatnonzero(np.bitwise_or.reduce(sets, axis=0).view(np.uint8))
        self.everyone = bits.pack(np.ones((1, len(sets)), bool))
        self._tables: dict[int, Packed] = {}

    def _table(self, turn: int) -> Packed:
        """Made `_TABLES` at a time, and only when needed: the first bytes of dense sets settle most."""
        group, place = divmod(turn, _TABLES)
        if group not in self._tables:
            octets = self.octets[group * _TABLES : (group + 1) * _TABLES]
            holders = np.unpackbits(_octets(self.sets)[:, octets], axis=1, bitorder="little").view(bool)
            lacking = ~bits.pack(holders.T).reshape(len(octets), 8, 1, self.everyone.shape[1])
            tables = np.broadcast_to(self.everyone, (len(octets), *self.everyone.shape))
            for bit in range(8):
                tables = np.concatenate([tables & lacking[:, bit], tables], axis=1)
            self._tables[group] = tables
        return np.asarray(self._tables[group][place])

    def within(self, queries: Packed, first: int = 0) -> Packed:
        """For each query, the sets that lie within it from the `first` byte on, as bits."""
        found = np.repeat(self.everyone, len(queries), axis=0)
        if not len(queries):
            return found
        octets = _octets(queries)
        for turn in range(first, len(self.octets)):
            if turn > first and turn % 8 == 0:
                if turn % _TABLES == 0 and np.bitwise_count(found).sum() <= 2 * len(queries):
                    return self._confirmed(queries, found)
                if (left := _any(found)).mean() < 0.5:
                    found[left] &= self.within(queries[left], turn)
                    break
            found &= self._table(turn).take(octets[:, self.octets[turn]], axis=0)
        return found

    def _confirmed(self, queries: Packed, found: Packed) -> Packed:
        """Few pairs of a query and a set are left, so they are compared outright."""
        rows, words = np.nonzero(found)
        matrix = bits.unpack(found[rows, words, None], 64)
        entries, places = np.nonzero(matrix)
        matrix[entries, places] = ~_any(self.sets[64 * words[entries] + places] & ~queries[rows[entries]])
        found[rows, words] = bits.pack(matrix)[:, 0]
        return found

    def any_within(self, queries: Packed) -> Bools:
        found = np.empty(len(queries), bool)
        step = (1 << 15) // self.everyone.shape[1] + 1  # what stays in the processor's cache
        for start in range(0, len(queries), step):
            clock.check()
            clock.spend(2e-5 + 6e-9 * min(step, len(queries) - start) * self.everyone.shape[1])
            found[start : start + step] = _any(self.within(queries[start : start + step]))
        return found


def _any(rows: Packed) -> Bools:
    """`rows.any(axis=1)`, which numpy is slow at for short rows."""
    if rows.shape[1] > 16:
        return np.asarray(rows.any(axis=1))
    return np.asarray(functools.reduce(np.bitwise_or, rows.T) != 0)


def _octets(packed: Packed) -> NDArray[np.uint8]:
    return np.ascontiguousarray(packed).view(np.uint8)


def irredundant(found: Packed, masks: Packed, width: int) -> Bools:
    """Whether each covering of a selection is the only one in it that hits some clause."""
    holders = bits.pack(np.vstack([bits.unpack(masks, width).T, np.zeros(len(masks), bool)])).T.copy()
    layers = bits.layers(found, width)
    once, twice = np.zeros((2, len(holders), len(found)), np.uint64)
    for layer in layers:
        hits = holders.take(layer, axis=1)
        twice |= once & hits
        once |= hits
    once ^= twice
    needed = np.ones(len(found), bool)
    for layer in layers:
        needed &= np.bitwise_or.reduce(holders.take(layer, axis=1) & once).astype(bool) | (layer == width)
    return needed


class Gathering:
    """The minimal clauses among very many, which come in blocks. A few small ones sieve out most of the rest.

    Where few clauses absorb others, it takes patience to make them minimal.
    """

    def __init__(self, width: int, patient: bool = True) -> None:
        self._found, self._blocks, self._patient = Family.empty(width), list[Family](), patient
        self._sieve: Subsets | None = None
        self._added = 0  # since the clauses were last made minimal

    @property
    def minimal(self) -> bool:
        """Whether the result will be."""
        return self._patient or self._found.masks.size <= tuning.active.tidy_words

    def worth_adding(self, masks: Packed) -> Indices:
        """The places of the masks that may be minimal."""
        return (
            np.arange(len(masks)) if self._sieve is None else np.flatnonzero(~self._sieve.any_within(masks))
        )

    def add(self, block: Family) -> None:
        if not block.size:
            return
        self._blocks.append(block)
        self._added += block.size
        if self.minimal and self._added > 3 * self._found.size + 4096:
            self._found, self._blocks, self._added = self.result(), [], 0
            self._sieve = Subsets(self._found.masks[:128])

    def result(self) -> Family:
        joined = self._found.join(*self._blocks)
        return joined.minimal() if self.minimal else joined
