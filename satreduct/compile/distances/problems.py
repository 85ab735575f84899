"""Constraints for the criteria of distances, in which a pair of objects gives an inequality and no clause.

A solver is given each inequality that a candidate breaks, rounded up, as a pseudo-Boolean constraint. With it
comes a clause that rests on the exact check, so the candidate is excluded whatever the rounding.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from satreduct import tuning
from satreduct.compile.distances.blocks import PairBlock, PairBlocks, Rounding
from satreduct.compile.distances.learning import LearnedPairs
from satreduct.compile.distances.linear import PseudoBoolean
from satreduct.compile.distances.separation import Separation
from satreduct.compile.problems import Clauses, Inequalities, Problem, Refutation
from satreduct.model import bits, neighbourhoods
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.budgets import RoundedPairs
from satreduct.model.clauses import Family
from satreduct.model.gaps import Gaps
from satreduct.model.rows import Rows
from satreduct.model.scope import Scope
from satreduct.model.system import System

if TYPE_CHECKING:
    from satreduct.compile.pairs import Pairs

MOST_SUMMED = 16  # inequalities over many objects; further ones slow a solver more than they prune


def pairs_of(
    system: System, xs: Indices, others: Indices, wanted: Callable[[Indices, Indices], Bools]
) -> PairBlocks:
    rounding = Rounding(Gaps(system.columns, system.metric), max(map(len, system.groups), default=1))
    return PairBlocks(rounding, xs, others, wanted)


def subjects(rows: Rows, scope: Scope, watched: Bools) -> tuple[Indices, Indices]:
    """The watched objects with equal ones merged, and for each object how many of them it stands for."""
    xs, weights = rows.objects, rows.weights
    if scope.only_object is not None:
        xs, weights = np.array([scope.only_object]), np.ones(1, np.intp)
    penalties = np.zeros(len(watched), np.intp)
    penalties[xs] = weights * watched[xs]
    return xs[watched[xs]], penalties


class Separated(Problem):
    """Pairs must reach their targets.

    `spell` puts a pair that falls short into words, from the selection, its x and its exact distance.
    """

    system: System

    def __init__(
        self, system: System, scope: Scope, separation: Separation, spell: Callable[[int, int, int], str]
    ) -> None:
        super().__init__(system, scope)
        self.separation, self.spell = separation, spell

    def preserves(self, selection: int) -> bool:
        """All coverings set the targets, so they need no pass over the pairs."""
        return selection == self.system.everything or self.separation.preserves(selection)

    @cached_property
    def _holders(self) -> list[int]:
        """For each column, the coverings that hold it."""
        found = [0] * len(self.system.columns)
        for c, group in enumerate(self.system.groups):
            for number in group:
                found[number] |= 1 << c
        return found

    def learn(self, selection: int) -> bool:
        if self.scope.tolerance:  # One broken inequality is no failure here.
            return super().learn(selection)
        if self.separation.graded:
            if not (preserves := super().learn(selection)) and len(self.others) < MOST_SUMMED:
                self._refute_by_inequality(selection)
            return preserves
        if self.preserves(selection):
            return True
        failing = self._refute_by_inequality(selection)
        self.add_clause(self.system.everything & ~failing)
        return False

    def _refute_by_inequality(self, selection: int) -> int:
        """Add one that the selection breaks. The result is a superset of the selection that still fails."""
        weights = self.separation.inequality(selection)
        if weights is None:
            return selection
        inequality = PseudoBoolean.rounded(weights, self._holders)
        if (weights % 1).any() and inequality.broken(selection):
            self.others.append(inequality)
        return selection | self._widened(selection, weights)

    def _widened(self, selection: int, weights: NDArray[np.float64]) -> int:
        """The coverings within its columns and as many more as still break the inequality, if they do."""
        columns = np.zeros(len(weights), bool)
        columns[self.system.columns_of(selection)] = True
        order = np.argsort(np.where(columns, -1, weights))
        enough = order[weights[order].cumsum() >= 1 - 1e-9]
        if columns[enough].any():
            return 0
        return bits.mask(c for c, group in enumerate(self.system.groups) if set(enough).isdisjoint(group))

    def refute(self, selection: int) -> Refutation | None:
        if self.preserves(selection):
            return None
        gaps, targets = self.separation.gaps, self.separation.targets
        xs, ys, distances = next(self.separation.shortfalls(selection))
        worst = [int(np.argmax(targets[xs] - distances))]
        x, y = xs[worst], ys[worst]
        fixes = self.additions(
            selection, lambda larger: gaps.exact(self.system.columns_of(larger), x, y)[0] >= targets[x[0]]
        )
        value = self.spell(selection, int(x[0]), int(distances[worst[0]]))
        return Refutation(int(x[0]), fixes, at_object=int(y[0]), value=value)


class SummedGaps(Separated, Inequalities):
    @property
    def keeps_pairs(self) -> bool:
        return self.separation.pairs.whole is not None

    @cached_property
    def pairs(self) -> RoundedPairs:
        return self.separation if self.keeps_pairs else LearnedPairs(self.separation)

    @property
    def encoding(self) -> str:
        if self.others:
            return "learned pseudo-Boolean constraints, a rounded relaxation that the exact check refines"
        return super().encoding


class FarPairs(SummedGaps):
    """For a criterion of pairs under a metric: the distance of each demanded pair must exceed 1."""

    def __init__(self, demand: "Pairs") -> None:
        separation = demand.each_way if demand.scope.tolerance else far_apart(demand, mirrored=True)
        self._demand, gaps = demand, separation.gaps

        def spell(selection: int, x: int, distance: int) -> str:
            radii = (distance / gaps.unit) ** (1 / gaps.power)
            return f"their {gaps.metric.capitalize()} distance is {radii:.4g} of the radius"

        super().__init__(demand.system, demand.scope, separation, spell)

    def changed(self, selection: int) -> int:
        return self._demand.changed(selection) if self.keeps_pairs else self._demand.each_way.loss(selection)


def far_apart(demand: "Pairs", mirrored: bool) -> Separation:
    """If it is `mirrored`, a pair also stands for its mirror image, so that losses cannot be counted."""
    system, scope = demand.system, demand.scope
    xs, penalties = subjects(demand.rows, scope, demand.watched)
    pairs = pairs_of(
        system, xs, demand.rows.objects, _Wanted(demand, system, penalties > 0 if mirrored else None)
    )
    targets = np.full(len(penalties), pairs.gaps.unit + 1, pairs.gaps.whole)
    return Separation(system, pairs, targets, penalties, scope.tolerance)


class _Wanted:
    """The demanded pairs that all columns separate. Of two that mirror each other among `subjects`, one."""

    def __init__(self, demand: "Pairs", system: System, subjects: Bools | None) -> None:
        self.demand, self.system = demand, system
        self.subjects = subjects if all(column.symmetric for column in system.columns) else None

    def __call__(self, xs: Indices, ys: Indices) -> Bools:
        found = self.demand.demands(xs, ys)
        if self.subjects is not None:
            found &= ~((ys < xs) & self.subjects[ys] & self.demand.demands(ys, xs))
        if not self.demand.separable:
            found &= ~neighbourhoods.near(self.system.columns, xs[:, 0], ys, self.system.metric, among=found)
        return found


class ReachingColumns(Separated, Clauses):
    """Where a distance is the largest gap and nothing may be lost, a pair gives a clause after all.

    It holds the coverings in which the pair's gap reaches the target.
    """

    @property
    def finishing(self) -> float:
        pairs = self.separation.pairs
        terms = len(pairs.subjects) * len(pairs.others) * len(self.system.columns)
        return 0 if self.complete else terms * tuning.active.pair_work

    def finish(self, work: float = math.inf) -> None:
        if self.complete or self.finishing > max(work, tuning.active.always_finish):
            return
        pairs = self.separation.pairs
        found = Family.empty(len(self.system.columns))
        for block in pairs.everything():
            clauses = Family(self._clauses(block), np.stack([block.xs, block.ys], axis=1))
            asked = self.separation.targets[block.xs] > 0  # The empty selection reaches a target of 0.
            found = found.join(clauses.take(asked)).minimal()
        lifted = Rows(self.system, by_class=False).lift(found.masks)
        self.known, self.complete = Family(lifted, found.witnesses).minimal(), True

    def _clauses(self, block: PairBlock) -> Packed:
        separation = self.separation
        beyond = block.weights - separation.levels[block.xs]
        reaching = beyond >= 0
        for number in np.flatnonzero(separation.pairs.rounding.rounded).tolist():
            close = np.flatnonzero(reaching[number] & (beyond[number] < 2))
            xs, ys = block.xs[close], block.ys[close]
            reaching[number, close] = separation.gaps.exact_term(number, xs, ys) >= separation.targets[xs]
        return bits.pack(reaching.T)
