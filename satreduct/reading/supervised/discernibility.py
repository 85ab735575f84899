"""Nguyen and Skowron's cuts: always the one that separates most pairs of objects of different classes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from satreduct import clock
from satreduct.model.bits import Bools, Indices
from satreduct.model.columns import Column, Integers
from satreduct.model.domain import Floats


class Together(NamedTuple):
    """The pairs of objects of different classes that nothing separates yet, without listing them.

    Entry i puts object `rows[i]` on one of the two `sides` of one of the `blocks`. Each pair lies across one
    block, and each block has both sides.
    """

    rows: Indices
    sides: Bools
    blocks: Indices

    @classmethod
    def of(cls, decision: Indices, columns: Sequence[Column], others: Sequence[Column]) -> "Together":
        """The pairs before any of the `columns` is cut. The `others` separate if they compare values.

        Two classes meet at the highest bit in which their numbers differ.
        """
        levels = max(1, int(decision.max()).bit_length())
        level, rows = np.divmod(np.arange(levels * len(decision)), len(decision))
        high = decision[rows] >> level
        pairs = cls._settled(rows, high % 2 == 1, (high >> 1) * levels + level)
        for column in others:
            if type(column) is Column:
                pairs = pairs._split(column, column.codes[pairs.rows], column.size)
        for column in columns:
            if column.missing is not None and not column.wildcard:  # it differs from every interval
                pairs = pairs.cut(column, column.size)
        return pairs

    @classmethod
    def _settled(cls, rows: Indices, sides: Bools, keys: Indices) -> "Together":
        distinct, blocks = np.unique(keys, return_inverse=True)
        ones = np.bincount(blocks[sides], minlength=len(distinct))
        mixed = (ones > 0) & (ones < np.bincount(blocks))
        kept = mixed[blocks]
        return cls(rows[kept], sides[kept], (np.cumsum(mixed) - 1)[blocks[kept]])

    def cut(self, column: Column, gap: int) -> "Together":
        codes = column.codes[self.rows]
        return self._split(column, np.where(codes == len(column.domain.texts), 2, codes > gap), 3)

    def _split(self, column: Column, values: Integers, size: int) -> "Together":
        """The pairs with equal values, or with a missing cell that matches any. Its value is the last."""
        rows, sides, keys = self.rows, self.sides, self.blocks * size + values
        if not column.wildcard:
            return self._settled(rows, sides, keys)
        blank = values == size - 1
        # One side's known cells meet the other's missing ones, and its missing ones meet all the other's.
        first, second = np.flatnonzero(sides != blank), np.flatnonzero(blank | ~sides)
        entries = np.concatenate([np.flatnonzero(~blank), first, second])
        keys = np.concatenate([keys[~blank], -1 - 2 * self.blocks[first], -2 - 2 * self.blocks[second]])
        return self._settled(rows[entries], sides[entries], keys)

    def separated(self, column: Column) -> Floats:
        """For each gap, how many of the pairs a cut there separates.

        A cut that moves past an object separates it from the partners above, and joins it with those below.
        """
        codes = column.codes[self.rows]
        known = np.flatnonzero(codes != len(column.domain.texts))
        order = known[np.argsort(self.blocks[known] * column.size + codes[known])]
        blocks, sides = self.blocks[order], self.sides[order]
        if not len(order):
            return np.zeros(len(column.domain.texts) - 1)
        counts = np.bincount(2 * blocks + sides, minlength=2 * blocks[-1] + 2).reshape(-1, 2)
        ends = (2 * np.cumsum(counts, axis=0) - counts).ravel()
        ones = np.cumsum(sides)
        below = np.where(sides, np.arange(1, len(order) + 1) - ones, ones)
        change = ends[2 * blocks + ~sides] - 2 * below
        return np.cumsum(np.bincount(codes[order], change, len(column.domain.texts)), dtype=np.float64)[:-1]

    def batches(self, size: int) -> Iterator[tuple[Indices, Indices]]:
        """All the pairs, as two arrays of objects. Each batch is spread evenly over them."""
        counts = np.bincount(2 * self.blocks + self.sides).reshape(-1, 2)
        rows = self.rows[np.argsort(2 * self.blocks + self.sides, kind="stable")]
        starts = (np.cumsum(counts) - counts.ravel()).reshape(-1, 2)
        bounds = np.append(0, np.cumsum(counts.prod(axis=1)))
        stride = int(bounds[-1]) // size + 1
        for start in range(stride):
            clock.check()
            pairs = np.arange(start, bounds[-1], stride)
            blocks = np.searchsorted(bounds, pairs, "right") - 1
            x, y = np.divmod(pairs - bounds[blocks], counts[blocks, 1])
            yield rows[starts[blocks, 0] + x], rows[starts[blocks, 1] + y]


def gaps(columns: Sequence[Column], pairs: Together) -> list[list[int]]:
    """The gaps to cut in. A tie goes to the first column, and to its lowest gap."""
    chosen: list[list[int]] = [[] for _ in columns]
    bounds = np.full(len(columns), np.inf)  # a column's best cut never gets better
    best: dict[int, int] = {}  # the columns whose bound is up to date
    while len(pairs.rows) and bounds[c := int(bounds.argmax())]:
        clock.check()
        if c in best:
            chosen[c].append(best[c])
            pairs, best = pairs.cut(columns[c], best[c]), {}
        else:
            gains = np.append(pairs.separated(columns[c]), 0)
            best[c], bounds[c] = int(gains.argmax()), gains.max()
    return list(map(sorted, chosen))
