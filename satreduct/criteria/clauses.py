"""Families of clauses. A selection hits a clause when it holds one of the clause's coverings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import clock
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed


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

    def join(self, other: "Family") -> "Family":
        return Family(np.concatenate([self.masks, other.masks]), np.vstack([self.witnesses, other.witnesses]))

    def minimal(self) -> "Family":
        return self.take(minimal(self.masks))


def hit(masks: Packed, selection: int) -> Bools:
    return np.asarray((masks & bits.from_ints([selection], 64 * masks.shape[1])).any(axis=1))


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


def _distinct(masks: Packed) -> Indices:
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
    rest = _distinct(masks)
    rest = rest[np.argsort(sizes[rest], kind="stable")]
    kept, step = [], 64 if len(rest) > 512 else 512
    while len(rest) and sizes[rest[0]] < sizes[rest[-1]]:
        head, rest = rest[:step], rest[step:]
        index = Subsets(masks[head])
        kept.append(head[bits.sizes(index.within(masks[head])) == 1])
        larger = int(np.searchsorted(sizes[rest], sizes[head[0]], side="right"))
        rest = np.delete(rest, larger + np.flatnonzero(index.any_within(masks[rest[larger:]])))
        step = min(4 * step, 1024)
    return np.concatenate([*kept, rest])


class Subsets:
    """Says which of some sets lie within a query, by one table look-up for each byte of the query."""

    def __init__(self, sets: Packed) -> None:
        self.octets = np.flatnonzero(np.bitwise_or.reduce(sets, axis=0).view(np.uint8))
        holders = np.unpackbits(_octets(sets)[:, self.octets], axis=1, bitorder="little").view(bool)
        self.everyone = bits.pack(np.ones((1, len(sets)), bool))
        lacking = ~bits.pack(holders.T).reshape(len(self.octets), 8, 1, self.everyone.shape[1])
        tables = np.broadcast_to(self.everyone, (len(self.octets), *self.everyone.shape))
        for bit in range(8):
            tables = np.concatenate([tables & lacking[:, bit], tables], axis=1)
        self.tables = tables

    def within(self, queries: Packed) -> Packed:
        """For each query, the sets that lie within it, as bits."""
        found = np.repeat(self.everyone, len(queries), axis=0)
        octets = _octets(queries)
        for octet, table in zip(self.octets, self.tables, strict=True):
            found &= table.take(octets[:, octet], axis=0)
        return found

    def any_within(self, queries: Packed) -> Bools:
        found = np.empty(len(queries), bool)
        step = (1 << 15) // self.everyone.shape[1] + 1  # what stays in the processor's cache
        for start in range(0, len(queries), step):
            clock.check()
            found[start : start + step] = self.within(queries[start : start + step]).any(axis=1)
        return found


def _octets(packed: Packed) -> NDArray[np.uint8]:
    return np.ascontiguousarray(packed).view(np.uint8)


def irredundant(found: Packed, masks: Packed, width: int) -> Bools:
    """Whether each covering of a selection is the only one in it that hits some clause."""
    holders = bits.pack(bits.unpack(masks, width).T)
    rows, coverings = np.nonzero(bits.unpack(found, width))
    ranks = np.arange(len(rows)) - np.searchsorted(rows, rows)
    layers = [(rows[ranks == r], holders[coverings[ranks == r]]) for r in range(ranks.max(initial=-1) + 1)]
    once, twice = np.zeros((2, len(found), holders.shape[1]), np.uint64)
    for some, hits in layers:
        twice[some] |= once[some] & hits
        once[some] |= hits
    needed = np.ones(len(found), bool)
    for some, hits in layers:
        needed[some] &= (hits & ~twice[some]).any(axis=1)
    return needed
