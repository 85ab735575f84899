"""Neighbourhoods, and the approximations that one family of them gives.

With plain columns N_B(x) is the equivalence class of x, and these are Pawlak's definitions. With one
covering they are Definitions 2 and 4 of the multigranulation paper.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from satreduct import clock, tuning
from satreduct.model.bits import Indices
from satreduct.model.system import System
from satreduct.theory.cells import Nearness
from satreduct.theory.distances import Distances
from satreduct.theory.sets import Approximation, Memo, Objects, as_flags, as_set

_SETS_AT_ONCE = 32


class Space:
    """A covering system as sets: the universe U, the decision classes, and what is near each cell."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.size = len(system.objects)
        self.universe: Objects = (1 << self.size) - 1
        self.memo_limit = 1 + tuning.active.memo_bits // self.size
        limit = 1 + self.memo_limit // max(1, len(system.columns))
        self.codes = [column.codes.data for column in system.columns]
        self.cells = [Nearness(column) for column in system.columns]
        self.near = [Memo(partial(self._near, c, False), limit) for c in range(len(self.cells))]
        self.converse = [Memo(partial(self._near, c, True), limit) for c in range(len(self.cells))]

    def _near(self, number: int, converse: bool, code: int) -> Objects:
        column = self.system.columns[number]
        clock.spend(1e-5 + 2e-9 * self.size)
        near = np.zeros(column.size, bool)
        near[self.cells[number].near(code, converse)] = True
        return as_set(near.take(column.codes))

    @cached_property
    def classes(self) -> list[Objects]:
        return [self.class_(j) for j in range(len(self.system.label_names))]

    @cached_property
    def distances(self) -> Distances:
        return Distances(self.system)

    def class_(self, j: int) -> Objects:
        """The objects of a class or, if the system has labels, those with a label."""
        labels = self.system.labels
        return as_set(labels.held[:, j] if labels else np.asarray(self.system.decision == j))


class Granulation:
    """A neighbourhood for each object, which depends only on the object's cells under a selection."""

    def __init__(self, space: Space, selection: int) -> None:
        self.space = space
        self.selection = selection
        self.columns = space.system.columns_of(selection)

    def of(self, x: int) -> Objects:
        """The neighbourhood of x."""
        raise NotImplementedError

    @property
    def partition(self) -> bool:
        """Whether the neighbourhoods are the equivalence classes, as they are when all columns are plain."""
        return all(self.space.cells[c].plain for c in self.columns)

    @cached_property
    def kinds(self) -> Indices:
        """Numbers from 0 that are equal for objects with equal cells: the equivalence classes."""
        clock.spend(2e-5 + self.space.size * (2e-8 + 2e-9 * len(self.columns)))
        keys, bound = np.zeros(self.space.size, np.intp), 1
        for column in (self.space.system.columns[c] for c in self.columns):
            if bound * column.size >= 1 << 62:
                keys, bound = np.unique(keys, return_inverse=True)[1], self.space.size
            keys *= column.size
            keys += column.codes
            bound *= column.size
        if bound <= self.space.size:
            return np.asarray((np.cumsum(np.bincount(keys) > 0) - 1)[keys])
        return np.unique(keys, return_inverse=True)[1]

    @cached_property
    def representatives(self) -> Indices:
        """The first object of each kind."""
        first = np.full(self.kinds.max() + 1, self.space.size)
        np.minimum.at(first, self.kinds, np.arange(self.space.size))
        return first

    def distinct(self) -> set[Objects]:
        """The family {N(x) : x in U}."""
        return {self.of(x) for x in self.representatives.tolist()}

    def overlaps(self, sets: Sequence[Objects]) -> Indices:
        """|N(x) ∩ X|, with a row for each set X and a column for each object x."""
        if self.partition:
            kinds, size = self.kinds, self.space.size
            return np.array(
                [np.bincount(kinds[as_flags(other, size)], minlength=size)[kinds] for other in sets]
            )
        counts = np.empty((len(self.representatives), len(sets)), np.intp)
        for kind, near in enumerate(map(self.of, self.representatives.tolist())):
            clock.check()
            counts[kind] = [(near & other).bit_count() for other in sets]
        return counts.T[:, self.kinds]

    def approximations(self, sets: Sequence[Objects]) -> list[Approximation]:
        """For each set X, the lower {x : N(x) ⊆ X} and the upper {x : N(x) ∩ X ≠ ∅}."""
        found = []
        for start in range(0, len(sets), _SETS_AT_ONCE):
            clock.check()
            size, *inside = self.overlaps([self.space.universe, *sets[start : start + _SETS_AT_ONCE]])
            found += [Approximation(as_set(count == size), as_set(count > 0)) for count in inside]
        return found

    def membership(self, x: int, objects: Objects) -> Fraction:
        """The rough membership of x in X: |N(x) ∩ X| / |N(x)|."""
        near = self.of(x)
        return Fraction((near & objects).bit_count(), near.bit_count())


class Neighbourhoods(Granulation):
    """N_B(x), the intersection of N_c(x) over the coverings c of B. It is U when B is empty.

    Under a metric other than Chebyshev's, it keeps of those objects the ones within a distance of 1. With a
    user's gap, it is the objects whose gaps from x sum to the radius at most.
    """

    def of(self, x: int) -> Objects:
        if self.space.system.gap:
            return self._within_radius(np.full(self.space.size, x), np.arange(self.space.size))
        return self.within_distance(x, self.box(x))

    def box(self, x: int) -> Objects:
        """The objects that are near x in each column."""
        return self._intersection(self.space.near, x)

    def holding(self, x: int) -> Objects:
        """{z : x in N_B(z)}, which is N_B(x) where nearness is symmetric."""
        if self.space.system.gap:
            return self._within_radius(np.arange(self.space.size), np.full(self.space.size, x))
        return self.within_distance(x, self._intersection(self.space.converse, x))

    def _within_radius(self, xs: Indices, ys: Indices) -> Objects:
        gap = self.space.system.gap
        assert gap is not None
        clock.spend(3e-5 + 4e-9 * len(xs) * gap.width)
        return as_set(gap.function(xs, ys)[:, self.columns].sum(axis=1) <= gap.radius * (1 + 1e-9))

    def _intersection(self, near: list[Memo[Objects]], x: int) -> Objects:
        found, codes = self.space.universe, self.space.codes
        clock.spend(2e-6 + len(self.columns) * (1e-7 + 4e-11 * self.space.size))
        for c in self.columns:
            found &= near[c][codes[c][x]]
        return found

    def within_distance(self, x: int, found: Objects) -> Objects:
        """The objects are near in each column. So sets add no gap, and the other gaps are symmetric."""
        if (metric := self.space.system.metric) == "chebyshev" or found.bit_count() == 1:
            return found
        flags = as_flags(found, self.space.size)
        columns = [c for c in self.columns if self.space.system.columns[c].domain.members is None]
        flags[flags] = self.space.distances.within(x, np.flatnonzero(flags), columns, metric)
        return as_set(flags)

    def overlaps(self, sets: Sequence[Objects]) -> Indices:
        """A single column is counted without forming any neighbourhood."""
        if len(self.columns) != 1 or self.space.system.gap:
            return super().overlaps(sets)
        clock.spend(len(sets) * (2e-5 + 4e-9 * self.space.size))
        column = self.space.system.columns[self.columns[0]]
        cells = (column.codes[as_flags(other, self.space.size)] for other in sets)
        tally = np.array([np.bincount(codes, minlength=column.size) for codes in cells])
        return self.space.cells[self.columns[0]].totals(tally.T).T[:, column.codes]


class EquivalenceClasses(Granulation):
    """[x]_B: the objects whose cells under B equal those of x, whatever else counts as near."""

    @property
    def partition(self) -> bool:
        return True

    def of(self, x: int) -> Objects:
        return as_set(self.kinds == self.kinds[x])
