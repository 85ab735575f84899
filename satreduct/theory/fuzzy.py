"""Fuzzy-rough sets: objects are similar to the degree 1 − distance, and belong to approximations by degrees.

The distance of x and y is the sum of their gaps under Łukasiewicz's t-norm, and the largest under the
minimum, but at most 1. Degrees are multiples of 1 / `one`.
"""

from fractions import Fraction
from functools import cached_property, lru_cache

import numpy as np

from satreduct import clock
from satreduct.model.bits import Bools, Indices
from satreduct.model.columns import Sums
from satreduct.model.scope import Scope
from satreduct.model.system import System
from satreduct.theory.distances import Distances

_MEMO_GAPS = 1 << 21


class FuzzySpace:
    def __init__(self, system: System, t_norm: str) -> None:
        assert system.decision is not None
        self.system, self.decision, self._t_norm = system, system.decision, t_norm
        self._distances = Distances(system, by_range=True)
        self.one, self._all = self._distances.one, list(range(len(system.columns)))
        self._strangers = lru_cache(_MEMO_GAPS // (len(self.decision) * len(self._all)))(self._to_strangers)

    def _to_strangers(self, x: int) -> tuple[Indices, Sums]:
        ys = np.flatnonzero(self.decision != self.decision[x])
        return ys, self._distances.rough(x, ys, self._all)

    def _least(self, x: int, ys: Indices, columns: list[int], rough: Sums) -> int:
        clock.check()
        clock.spend(1e-5 + rough.size * 3e-9)
        return self._distances.least(
            x, ys, columns, rough, np.maximum if self._t_norm == "minimum" else np.add
        )

    def distance(self, x: int, objects: Bools, columns: list[int]) -> int:
        """From x to the nearest of some objects, and 1 if there is none."""
        ys = np.flatnonzero(objects)
        return self._least(x, ys, columns, self._distances.rough(x, ys, columns))

    def view(self, x: int, columns: list[int]) -> int:
        """The degree of x in the lower approximation of its class: its least distance to another class."""
        ys, rough = self._strangers(x)
        return self._least(x, ys, columns, rough[:, columns])

    def degrees(self, x: int, objects: Bools, columns: list[int]) -> tuple[Fraction, Fraction]:
        """Those of x in the lower and the upper approximation of a set."""
        outside, inside = (self.distance(x, side, columns) for side in (~objects, objects))
        return Fraction(outside, self.one), 1 - Fraction(inside, self.one)


class FuzzyViews:
    """B preserves when the views sum to at least 1 − `epsilon` times their sum under all coverings."""

    def __init__(self, space: FuzzySpace, scope: Scope, epsilon: Fraction) -> None:
        self._space, self._epsilon = space, epsilon
        self._xs = list(range(len(space.decision))) if scope.only_object is None else [scope.only_object]

    @cached_property
    def _wanted(self) -> dict[int, int]:
        columns = self._space.system.columns_of(self._space.system.everything)
        return {x: self._space.view(x, columns) for x in self._xs}

    def preserves(self, selection: int) -> bool:
        """No view is larger than under all coverings, so what they lose only adds up."""
        columns, xs = self._space.system.columns_of(selection), self._xs
        allowed, lost = int(self._epsilon * sum(self._wanted.values())), {}
        for x in xs:
            lost[x] = self._wanted[x] - self._space.view(x, columns)
            if (allowed := allowed - lost[x]) < 0:
                # Those that lost most may refute the next selection too.
                self._xs = sorted(lost, key=lost.__getitem__, reverse=True) + xs[len(lost) :]
                return False
        return True
