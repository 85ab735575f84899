"""A user's view of the shares, of which nothing is known beforehand.

On partitions, and if every view must stay, two families of clauses enclose it. To keep apart the objects with
different *views* is necessary. To keep apart those with different *shares* is sufficient, since blocks with
equal shares merge into a block with those shares. Where the two agree, the reducts are their hitting sets.
Under monotony, a sufficient clause is also necessary if its complement fails.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from satreduct import tuning
from satreduct.compile.pair_clauses import PairClauses
from satreduct.compile.problems import Problem
from satreduct.compile.scores import Answers, about_monotony
from satreduct.compile.shares import ShareBounds, ShareViews
from satreduct.errors import Notice
from satreduct.model import bits
from satreduct.model.clauses import Family, absorbed, hit
from satreduct.model.columns import Sums
from satreduct.model.keep import Keep
from satreduct.model.system import System

MADE_UP = 24  # neighbourhoods


def made_up_shares(system: System) -> Sums:
    """Those of some neighbourhoods from pure to well mixed, the same each time."""
    random, classes = np.random.default_rng(0), len(system.classes)
    counts = random.integers(0, 5, (MADE_UP, classes))
    counts *= random.random(counts.shape) < np.linspace(0, 1, MADE_UP)[:, None]
    counts[np.arange(MADE_UP), random.integers(0, classes, MADE_UP)] += 1
    return system.shares(counts)


class Enclosure(NamedTuple):
    """A selection must hit the `necessary` clauses, and preserves if it also hits the `doubtful` ones."""

    necessary: Family
    doubtful: Family


class OwnViews(ShareViews):
    takes = ("object", "epsilon")

    @property
    def _enclosed(self) -> bool:
        return self.on_partitions and self.scope.only_object is None and not self.scope.tolerance

    @cached_property
    def _shares(self) -> ShareViews:
        return ShareViews(self.name, Keep(view=lambda shares: shares), self.system, self.scope)

    @cached_property
    def enclosure(self) -> Enclosure | None:
        """None if there is none, or the pairs are too many."""
        if not self._enclosed or (by_views := PairClauses(self)).finishing > tuning.active.shares_work:
            return None
        by_shares = PairClauses(self._shares)
        unsettled = ~absorbed(by_views.clauses(), by_shares.clauses())
        return Enclosure(by_views.known, by_shares.known.take(unsettled))

    @cached_property
    def by_pairs(self) -> bool:
        if self._enclosed and self.kinds().max() == self._shares.kinds().max():
            return True  # Different shares have different views.
        return self.enclosure is not None and not self.enclosure.doubtful.size

    def problem(self) -> Problem:
        return super().problem() if self.by_pairs else EnclosedViews(self)

    def samples(self) -> list[object]:
        assert self.keep.view is not None
        return [self.keep.view(made_up_shares(self.system)).tolist(), self.kinds().tolist()]

    @property
    def notices(self) -> tuple[Notice, ...]:
        return () if self.by_pairs else (about_monotony(self.name, self.keep.monotone),)


class EnclosedViews(ShareBounds):
    encoding = "clauses learned from the view"

    def __init__(self, views: OwnViews) -> None:
        super().__init__(views)
        self._enclosure, self._judge = views.enclosure, super().preserves
        if self.monotone:
            self._judge = Answers(self.system, views.name, self._judge, monotone=True).preserves
        if self._enclosure:
            self.known, doubtful = self._enclosure
            if self.monotone:
                self._settle(doubtful)

    def _settle(self, doubtful: Family) -> None:
        complements = (self.system.everything & ~clause for clause in bits.to_ints(doubtful.masks))
        needed = np.array([not self._judge(selection) for selection in complements])
        self.known, self.complete = self.known.join(doubtful.take(needed)).minimal(), bool(needed.all())

    def preserves(self, selection: int) -> bool:
        if not hit(self.known.masks, selection).all():
            return False
        if self._enclosure and hit(self._enclosure.doubtful.masks, selection).all():
            return True
        return self._judge(selection)
