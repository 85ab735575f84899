"""Columns: coded cells, and the rule that says which cells are near which.

Object y is in the neighbourhood of x when `column.near(column.codes[x], column.codes[y])`.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import tuning
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.domain import Domain
from satreduct.model.names import picked
from satreduct.model.own_gap import OwnGap

Codes = NDArray[np.unsignedinteger[Any]]
Integers = NDArray[np.integer[Any]]
Sums = NDArray[np.float64]


def narrow(codes: Integers, size: int) -> Codes:
    return codes.astype(np.min_scalar_type(size), copy=False)


class Scaled(NamedTuple):
    """Code a stands for exactly `integers[a] / scale`. The missing cell has the first code's integer."""

    integers: NDArray[Any]
    scale: int


@dataclass(frozen=True, eq=False)
class Column:
    """A plain column, in which a cell is near the cells equal to it.

    `codes` gives each object a number below `size`, in the smallest unsigned type that holds `size`.
    With `wildcard`, the last code is a missing cell that is near every cell, in both directions.
    `domain` says what the codes stand for, and a column that was cut keeps the `uncut` one.
    """

    name: str
    codes: Codes
    size: int
    wildcard: bool
    domain: Domain = field(default=Domain(), kw_only=True)
    uncut: "Column | None" = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        self.codes.setflags(write=False)

    @property
    def missing(self) -> int | None:
        """The code of the missing cell."""
        return self.size - 1 if self.domain.incomplete or self.wildcard else None

    @property
    def known(self) -> Codes:
        """The codes of the cells that are not missing."""
        return self.codes if self.missing is None else self.codes[self.codes != self.missing]

    def text(self, code: int) -> str:
        """A value as it was typed, or an interval such as `[0.8, 1.75)`. The missing cell is `?`."""
        if code != self.missing:
            return self.domain.texts[code]
        return "?" if "?" in self.domain.notation.markers else ""

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple(map(self.text, range(self.size)))

    @cached_property
    def scaled(self) -> Scaled | None:
        """The exact values of a column of numbers that is neither nominal nor cut."""
        if self.domain.numbers is None or not self.domain.measurable:
            return None
        integers, scale = self.domain.numbers.scaled()
        return Scaled(np.concatenate([integers, integers[: self.size - len(integers)]]), scale)

    @cached_property
    def radius(self) -> Fraction | None:
        """The absolute radius, also where it joins no two values."""
        radius, numbers = self.domain.radius, self.domain.numbers
        return radius.over(numbers, self.known) if radius and numbers else None

    @property
    def floats(self) -> Sums:
        """Each cell as a float: a number as it is, anything else as its code or rank, and NaN if missing."""
        domain, values = self.domain, np.arange(self.size, dtype=float)
        if domain.numbers is not None and domain.measurable:
            values[: len(domain.numbers)] = domain.numbers.floats
        elif isinstance(domain.order, np.ndarray):
            values[: len(domain.order)] = domain.order
        if self.missing is not None:
            values[self.missing] = np.nan
        return values[self.codes]

    @cached_property
    def ranks(self) -> Indices | None:
        """Each code's rank, where higher is better and the missing cell has -1. None without an order."""
        return self.domain.ranks()

    @property
    def cuts(self) -> tuple[Fraction, ...] | None:
        """None unless the column was cut. It may have been cut nowhere, into one interval."""
        return self.domain.cuts

    @property
    def symmetric(self) -> bool:
        """Whether b is near a whenever a is near b."""
        return True

    def take(self, rows: Indices) -> "Column":
        """The column of some rows alone. Cuts stay, and a relative radius is measured again."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        old, known = self.domain, used[used != self.missing].astype(np.intp)
        domain = replace(
            old,
            texts=picked(old.texts, known),
            incomplete=len(known) < len(used),
            numbers=old.numbers.take(known) if old.numbers and len(known) else None,
            members=old.members and [old.members[code] for code in known],
            intervals=old.intervals and tuple(old.intervals[code] for code in known),
            order=old.order[known] if isinstance(old.order, np.ndarray) else old.order,
        )
        parts = self.name, narrow(codes, len(used)), len(used), self.wildcard and domain.incomplete
        if isinstance(self, SetColumn):
            return SetColumn(*parts, tuple(self.cells[code] for code in used), domain=domain)
        return Column(*parts, domain=domain, uncut=self.uncut and self.uncut.take(rows)).measured()

    def measured(self) -> "Column":
        """The column in which numbers within the domain's radius are near. It stays plain if no two are."""
        numbers, radius, size = self.domain.numbers, self.radius, self.size
        if numbers is None or radius is None:
            return self
        high = np.append(numbers.within(radius), np.arange(len(numbers), size))
        if (high == np.arange(size)).all():
            return self
        ending = np.bincount(high, minlength=size)
        low = np.cumsum(ending) - ending  # how many ranges end below each code
        ranges = narrow(low, size), narrow(high, size)
        return RadiusColumn(self.name, self.codes, size, self.wildcard, *ranges, domain=self.domain)

    @property
    def partition(self) -> bool:
        """Whether near means equal, so that rows can be hashed."""
        return type(self) is Column and not self.wildcard

    def near(self, a: Codes, b: Codes) -> Bools:
        """Whether cell b is in the neighbourhood of cell a; the arrays broadcast."""
        found = self._near(a, b)
        if self.wildcard:
            found |= a == self.size - 1
            found |= b == self.size - 1
        return found

    def total(self, values: Sums) -> Sums:
        """For each code, the sum of the rows of `values` over the codes in its neighbourhood."""
        if not self.wildcard:
            return self._total(values)
        known = values.copy()
        known[-1] = 0
        sums: Sums = self._total(known) + values[-1]
        sums[-1] = values.sum(axis=0)
        return sums

    def reach(self, a: Codes, b: Codes) -> Bools:
        """A mask over b that keeps at least the cells near some cell of a, in either direction."""
        if self.wildcard and a.max() == self.size - 1:
            return np.ones(len(b), bool)
        found = self._reach(a, b)
        if self.wildcard:
            found |= b == self.size - 1
        return found

    def _near(self, a: Codes, b: Codes) -> Bools:
        return np.asarray(a == b)

    def _total(self, values: Sums) -> Sums:
        return values

    def _reach(self, a: Codes, b: Codes) -> Bools:
        return np.asarray((a.min() <= b) & (b <= a.max()))


@dataclass(frozen=True, eq=False)
class RadiusColumn(Column):
    """Numbers, coded in rising order: code a is near the codes from `low[a]` to `high[a]`.

    A missing cell has the last code, and that code alone as its range. Both arrays have the codes' type.
    """

    low: Codes
    high: Codes

    def _near(self, a: Codes, b: Codes) -> Bools:
        return (self.low[a] <= b) & (b <= self.high[a])

    def _total(self, values: Sums) -> Sums:
        running = np.cumsum(values, axis=0)
        return np.asarray(running[self.high] - (running - values)[self.low])

    def _reach(self, a: Codes, b: Codes) -> Bools:
        return np.asarray((self.low[a.min()] <= b) & (b <= self.high[a.max()]))


@dataclass(frozen=True, eq=False)
class SetColumn(Column):
    """Sets of values, or of the blocks that hold an object. A value's block is the objects that have it.

    `cells[a]` is the set that code a stands for, and is never empty. A missing cell has the last code and
    holds a value that no other cell has.

    The domain's covering operator picks some of a cell's blocks, and takes their intersection or their union.
    By default that makes a cell near its supersets.
    """

    cells: tuple[frozenset[int], ...]

    @property
    def symmetric(self) -> bool:
        return False

    @cached_property
    def _holders(self) -> dict[int, set[int]]:
        holders = defaultdict(set)
        for code, cell in enumerate(self.cells):
            for value in cell:
                holders[value].add(code)
        return holders

    @property
    def _unites(self) -> bool:
        return self.domain.operator in ("n2", "n4")

    @cached_property
    def _picked(self) -> Sequence[frozenset[int]]:
        """For each cell, its minimal or maximal blocks. Where all its blocks give the same, it is those."""
        if self.domain.operator in ("n1", "n4"):
            return self.cells
        # The blocks that hold all objects of a block are those that all its cells have.
        around = {
            value: frozenset.intersection(*(self.cells[code] for code in codes))
            for value, codes in self._holders.items()
        }
        larger = {value: {other for other in around[value] if value not in around[other]} for value in around}
        if self.domain.operator == "n3":
            return [frozenset(value for value in cell if not larger[value]) for cell in self.cells]
        return [cell.difference(*(larger[value] for value in cell)) for cell in self.cells]

    def _neighbours(self, code: int) -> Indices:
        holders = sorted((self._holders[value] for value in self._picked[code]), key=len)
        return np.fromiter(set.union(*holders) if self._unites else set.intersection(*holders), np.intp)

    @cached_property
    def _as_bits(self) -> tuple[Packed, Packed] | None:
        """The picked blocks and all blocks of each cell, with a row for each word, if they are few enough."""
        if len(self._holders) > tuning.active.set_bits:
            return None
        bit = {value: 1 << place for place, value in enumerate(self._holders)}

        def packed(cells: Sequence[frozenset[int]]) -> Packed:
            return bits.from_ints((sum(map(bit.__getitem__, cell)) for cell in cells), len(bit)).T.copy()

        return packed(self._picked), packed(self.cells)

    def _near(self, a: Codes, b: Codes) -> Bools:
        if self._as_bits is None:
            pairs = [code * self.size + self._neighbours(code) for code in np.unique(a).tolist()]
            return np.isin(a.astype(np.intp) * self.size + b, np.concatenate([[-1], *pairs]))
        words = zip(*self._as_bits, strict=True)
        if self._unites:
            return np.asarray(reduce(np.logical_or, (picked[a] & held[b] != 0 for picked, held in words)))
        return np.asarray(reduce(np.logical_and, (picked[a] & ~held[b] == 0 for picked, held in words)))

    def _total(self, values: Sums) -> Sums:
        return np.array([values[self._neighbours(code)].sum(axis=0) for code in range(self.size)])

    def _reach(self, a: Codes, b: Codes) -> Bools:
        """Cells that are near, in either direction, share a value."""
        shared = frozenset[int]().union(*(self.cells[code] for code in np.unique(a).tolist()))
        found = np.zeros(self.size, bool)
        for value in shared:
            found[list(self._holders[value])] = True
        return found[b]


@dataclass(frozen=True, eq=False)
class GapColumn(Column):
    """The column with this `number` in a user's gap. Each object is its own code."""

    gap: OwnGap
    number: int

    @property
    def symmetric(self) -> bool:
        return False

    def _near(self, a: Codes, b: Codes) -> Bools:
        found = self.gap.near([self.number], a.astype(np.intp), b.astype(np.intp))
        return found.reshape(np.broadcast_shapes(a.shape, b.shape))

    def _reach(self, a: Codes, b: Codes) -> Bools:
        return np.ones(len(b), bool)


def own_gap(columns: Sequence[Column]) -> tuple[OwnGap, list[int]] | None:
    """If these are columns of a user's gap: that, and their numbers in it. It gives them all at once."""
    if not columns or not isinstance(columns[0], GapColumn):
        return None
    return columns[0].gap, [column.number for column in columns if isinstance(column, GapColumn)]
