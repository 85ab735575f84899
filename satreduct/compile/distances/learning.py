"""The pairs of a table that is too tall for all of them to be kept.

The search gets those that have refuted a selection, and has the exact check confirm whatever meets them. Once
that has cost as much as a pass over all pairs, one pass keeps those that a preserving selection could leave
short, if they fit. Then the search needs no more checks.
"""

from collections import deque

import numpy as np

from satreduct import clock, tuning
from satreduct.compile.distances.blocks import PairBlock, joined
from satreduct.compile.distances.separation import Separation
from satreduct.model.budgets import GapSums

LEARNED = 256  # pairs from one failure, unless a budget takes more
REMEMBERED = 4096  # selections that preserve
WORK_A_TERM = 6e-9


class LearnedPairs:
    """Threads may share it. At worst, one loses what another has learned."""

    def __init__(self, separation: Separation) -> None:
        self._all, pairs, none = separation, separation.pairs, np.zeros(0, np.intp)
        self._known = PairBlock(none, none, np.zeros((len(pairs.gaps.columns), 0), np.int32)), False
        self._preserving = deque[int](maxlen=REMEMBERED)
        self._spent, self._due = 0.0, len(pairs.subjects) * len(pairs.others) / 2 * WORK_A_TERM
        self._due *= len(pairs.gaps.columns)
        self.edition = 0

    def rounded(self) -> GapSums:
        block, complete = self._known
        return self._all.within(block).rounded()._replace(partial=not complete)

    def preserves(self, selection: int) -> bool:
        block, complete = self._known
        if not self._all.within(block).preserves(selection):
            return False
        if complete or any(not other & ~selection for other in self._preserving.copy()):
            return True
        counter, refuting = clock.WorkCounter(), self._refuting(selection)
        self._spent += counter.work
        if refuting is None:
            self._preserving.append(selection)
        else:
            self._learn(joined([block, refuting]), False)
        if self._spent > self._due:
            self._due = 4 * self._spent
            self._complete()
        return refuting is None

    def _learn(self, block: PairBlock, complete: bool) -> None:
        if not self._known[1]:
            self._known = block, complete
            self.edition += 1

    def _refuting(self, selection: int) -> PairBlock | None:
        """Pairs that are enough to make the selection fail, if it does."""
        separation, blocks = self._all, []
        for block in separation.refuting(selection):
            most = len(block.xs) if separation.budget else LEARNED
            blocks.append(block.take(np.argsort(separation.tightness(block), kind="stable")[:most]))
            if not separation.within(found := joined(blocks)).preserves(selection):
                return found
        return None

    def _complete(self) -> None:
        """The known pairs fail every selection of too few columns. Any other meets most pairs in any case."""
        separation, blocks = self._all, [self._known[0]]
        fewest, room = separation.fewest_columns(blocks[0]), tuning.active.kept_terms
        if separation.gaps.largest or not fewest:
            return
        margin = separation.pairs.rounding.margin(slice(None))
        for block in separation.pairs.everything():
            lightest = np.sort(block.weights.T.copy(), axis=1)[:, :fewest].sum(axis=1, dtype=np.int64)
            clock.spend(WORK_A_TERM / 2 * block.weights.size)
            blocks.append(block.take(np.flatnonzero(lightest < separation.levels[block.xs] + margin)))
            room -= blocks[-1].weights.size
            if room < 0:
                return
        self._learn(joined(blocks), True)
