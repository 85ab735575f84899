"""Approximations of labels, which may overlap. The system's classes are the combinations that occur.

N(x) lies within a label just when it does not meet the label's complement. So both approximations ask which
of some *marked* sets N(x) meets: the labels for the upper, and their complements for the lower.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np

from satreduct.compile.each_covering import EachUpper
from satreduct.compile.lowering import Extent
from satreduct.compile.pairs import Pairs
from satreduct.compile.problems import Problem
from satreduct.errors import Notice, option
from satreduct.model import bits, neighbourhoods
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.clauses import keys
from satreduct.model.columns import Sums
from satreduct.model.keep import Keep, lower
from satreduct.model.scope import Scope
from satreduct.model.system import System


def _extent(held: Bools, scope: Scope, is_lower: bool) -> Extent:
    found = Extent.upper(held, scope)
    return found._replace(vacuous=not found.objects) if is_lower else found


class JointLabels(Pairs):
    takes = ("class_", "object", "epsilon")

    def __init__(self, name: str, keep: Keep, system: System, scope: Scope) -> None:
        super().__init__(name, keep, system, scope)
        self._is_lower = keep.view is lower
        self._marks = system.class_labels != self._is_lower
        self._asked = self._marks if scope.only_class is None else self._marks[:, [scope.only_class]]
        change = (
            "lacks a label that it was sure of" if self._is_lower else "has a label that it could rule out"
        )
        self.reason = f"{{x}} cannot be told from {{at}}, which {change}"

    def barred(self, xs: Indices, met: Bools) -> Bools:
        return np.asarray(~(met @ self._asked) @ self._asked.T)

    @cached_property
    def _barred(self) -> Bools:
        places, met = self.met
        return self.barred(places, met)

    def demands(self, xs: Indices, ys: Indices) -> Bools:
        return self._barred[self.met[0][xs], self.decision[ys]]

    def kinds(self) -> Indices:
        places, met = self.met
        numbers = np.unique(keys(bits.pack(met @ self._asked)), return_inverse=True)[1]
        return np.asarray(numbers[places[self.rows.objects]])

    def measure(self, numbers: Sequence[int]) -> Sums:
        places, met = neighbourhoods.met(self.system, numbers)
        return np.asarray((met @ self._asked).sum(axis=1, dtype=float)[places])

    @property
    def has_losses(self) -> bool:
        return False

    def _extent(self, places: Indices, met: Bools) -> Extent:
        return _extent((met @ self._marks != self._is_lower)[places], self.scope, self._is_lower)

    @cached_property
    def extent(self) -> Extent:
        return self._extent(*self.met)

    def quality(self, selection: int) -> Fraction | None:
        """The dependency degree: the share of the objects that are in some lower approximation."""
        if not self._is_lower:
            return None
        held = self._extent(*neighbourhoods.met(self.system, self.system.columns_of(selection)))
        return Fraction(held.objects, len(self.system.objects))

    @property
    def notices(self) -> tuple[Notice, ...]:
        return self.vacuous("no covering is needed", f"a smaller {option('radius')}, or other labels")


class EachLabels(EachUpper):
    def __init__(self, name: str, keep: Keep, system: System, scope: Scope) -> None:
        super().__init__(name, keep, system, scope)
        self._is_lower, self.gain = keep.view is lower, "views"

    def problem(self) -> Problem:
        return self.clauses(with_facts=False)

    @cached_property
    def holding(self) -> list[Packed]:
        nothing, found = np.zeros_like(self.meets[0]), []
        for marked in (self.system.class_labels != self._is_lower).T:
            meeting = reduce(np.bitwise_or, (self.meets[j] for j in np.flatnonzero(marked)), nothing)
            found.append(meeting ^ self._everything if self._is_lower else meeting)
        return found

    def _extent(self, selection: int) -> Extent:
        held = np.transpose([self._voted(holding, selection) for holding in self.holding])
        return _extent(held, self.scope, self._is_lower)

    def quality(self, selection: int) -> Fraction | None:
        if self.by_all or not self._is_lower:
            return None
        return Fraction(self._extent(selection).objects, len(self.system.objects))
