"""The criteria that look at the joint neighbourhood N_B(x), and which kind of problem each comes to.

Each demands that some objects y stay outside N_B(x), if they are outside under all coverings.
"""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from satreduct import clock, tuning
from satreduct.compile import budgets, gains
from satreduct.compile.lowering import TableLowering
from satreduct.compile.own_gaps import OnePass, at_least, pass_over
from satreduct.compile.pair_clauses import GapClauses, PairClauses, PartitionPairs
from satreduct.compile.problems import Budget, Problem
from satreduct.model import neighbourhoods
from satreduct.model.bits import Bools, Indices
from satreduct.model.budgets import Errors, Loss, SoftClauses
from satreduct.model.columns import Sums
from satreduct.model.keep import Amount
from satreduct.model.rows import Rows
from satreduct.model.system import System

if TYPE_CHECKING:
    from satreduct.compile.distances.separation import Separation


class Pairs(TableLowering):
    """The view of x stays exactly when each y that it `demands` stays outside N_B(x), if any covering can."""

    separable = True  # whether all coverings together separate every demanded pair
    by_class = True  # whether objects with equal cells and different classes have to stay distinct

    @property
    def monotone(self) -> bool:
        return True

    @abstractmethod
    def demands(self, xs: Indices, ys: Indices) -> Bools:
        """Whether y must stay outside N_B(x), for a watched x. The arrays broadcast."""

    @abstractmethod
    def kinds(self) -> Indices:
        """A number for each of the merged `rows`, such that nothing is demanded of two with the same one.

        On partitions, something is demanded of any two with different ones.
        """

    @abstractmethod
    def measure(self, numbers: Sequence[int]) -> Sums:
        """A number for each view under these columns, which is that under all exactly when the view is."""

    def pair_facts(self, xs: Indices, ys: Indices) -> list[str] | None:
        """For each pair, the ASP facts beside `apart` from which the program derives that it is demanded."""
        return None

    def barred(self, xs: Indices, met: Bools) -> Bools:
        """For each x, the classes whose objects it `demands`, given just the classes that its N_C(x) has met.

        With it, one pass over the pairs of a user's gap gives the views and the clauses together.
        """
        return np.ones_like(met)

    @cached_property
    def one_pass(self) -> OnePass | None:
        gap = self.system.gap
        return pass_over(self.system, self.scope, self.barred) if gap and gap.counts_columns else None

    @cached_property
    def met(self) -> tuple[Indices, Bools]:
        """The classes that each N_C(x) meets, as `neighbourhoods.met` gives them."""
        if self.one_pass:
            return np.arange(len(self.system.objects)), self.one_pass.met
        return neighbourhoods.met(self.system, self.all_columns)

    @property
    def has_losses(self) -> bool:
        """Whether `losses` can say how many views change."""
        return self.on_partitions

    def losses(self) -> budgets.Losses:
        """How many views change in a block. Unless a criterion has its own, all do once it mixes kinds."""
        return Loss.PENALTIES, self.kinds(), self.rows.weights * self.watched[self.rows.objects]

    def sides(self, xs: Indices, ys: Indices) -> list[Bools]:
        """As `budgets.by_pairs` takes them."""
        return [self.demands(xs, ys)]

    @cached_property
    def budget(self) -> Budget:
        """The changed views as an error, unless gaps add up."""
        if self.has_losses:
            return budgets.partitions(self.rows, self.losses, self.scope.tolerance)
        return budgets.by_pairs(self.rows, self.watched, self.sides, self.scope.tolerance)

    def problem(self) -> Problem:
        tolerance = self.scope.tolerance
        if not tolerance and self.one_pass and (clauses := at_least(self.one_pass, self.system)) is not None:
            return GapClauses(self, clauses)
        if self.gaps_add_up:
            from satreduct.compile.distances.problems import FarPairs

            return FarPairs(self)
        if tolerance:
            return budgets.Tolerant(PairClauses(self), self.budget)
        if self.on_partitions and self.scope.only_object is None:
            return PartitionPairs(self)
        return PairClauses(self)

    @property
    def granulated(self) -> System:
        return self.system

    @cached_property
    def rows(self) -> Rows:
        return Rows(self.granulated, self.by_class)

    @cached_property
    def watched(self) -> Bools:
        """The objects whose view could change, and counts."""
        return self.scope.objects(len(self.system.objects))

    def changed(self, selection: int) -> int:
        views = self.measure(self.system.columns_of(selection))
        return int(np.count_nonzero((views != self._reference) & self.watched))

    def gains(self, selection: int, coverings: int) -> Mapping[int, Amount]:
        if self.scope.only_object is not None:
            return {}
        whole = selection == self.system.everything
        if self.gaps_add_up:
            from satreduct.compile.distances.gains import counted_gains, removal_losses

            pairs = self.each_way
            return removal_losses(pairs, coverings) if whole else counted_gains(pairs, selection)
        if whole:
            return {}
        if isinstance(errors := self._errors, SoftClauses):
            return gains.of_clauses(
                [(errors.masks, errors.owners)], errors.penalties, errors.width, selection
            )
        after = gains.of_partitions(errors, selection) if errors else {}
        before = self.changed(selection) if after else 0
        return {c: before - round(changed) for c, changed in after.items()}

    @cached_property
    def _errors(self) -> Errors | None:
        """None if a few steps of trying the coverings one by one cost less than all pairs."""
        if self.has_losses:
            return self.budget.make()
        if len(self.rows.objects) > tuning.active.greedy_rows:
            return None
        counter = clock.WorkCounter()
        self.measure(self.system.columns_of(self.system.everything & 7))
        worth = tuning.active.greedy_steps * self.system.width * counter.work - tuning.active.loading
        return self.budget.make() if self.budget.work < worth else None

    @cached_property
    def each_way(self) -> "Separation":
        """Where gaps add up: the pairs of every watched object, so that its loss counts the changed views."""
        from satreduct.compile.distances.problems import far_apart

        return far_apart(self, mirrored=False)

    @cached_property
    def _reference(self) -> Sums:
        return self.measure(self.all_columns)
