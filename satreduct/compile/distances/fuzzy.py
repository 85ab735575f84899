"""`fuzzy-rough`: the view of x is its least distance to an object of another class, and at most 1."""

import math
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

import numpy as np

from satreduct.asp.facts import LogicProgram
from satreduct.asp.gap_facts import GapFacts
from satreduct.compile.distances.blocks import PairBlocks
from satreduct.compile.distances.gains import graded_gains, removal_losses
from satreduct.compile.distances.problems import ReachingColumns, SummedGaps, pairs_of, subjects
from satreduct.compile.distances.separation import Separation
from satreduct.compile.lowering import TableLowering, distinctly
from satreduct.compile.problems import Problem, Refutation
from satreduct.errors import Notice, option
from satreduct.model.bits import Bools, Indices
from satreduct.model.columns import Column
from satreduct.model.domain import Radius
from satreduct.model.gaps import Numerators, graded
from satreduct.model.keep import Keep, NearestOfAnotherClass
from satreduct.model.rows import Rows
from satreduct.model.scope import Scope
from satreduct.model.system import System

WHOLE_RANGE = Radius("100%", Fraction(1), "range")


def _with_radius(column: Column) -> Column:
    if column.scaled is None or column.radius is not None:
        return column
    return replace(column, domain=replace(column.domain, radius=WHOLE_RANGE)).measured()


def _of_other_classes(decision: Indices, xs: Indices, ys: Indices) -> Bools:
    return np.asarray(decision[xs] != decision[ys])


def _from_the_greater(decision: Indices, ranks: Indices, xs: Indices, ys: Indices) -> Bools:
    """Of two pairs that mirror each other, the one with the greater target implies the other."""
    return _of_other_classes(decision, xs, ys) & (ranks[xs] > ranks[ys])


class FuzzyRough(TableLowering):
    takes = ("object", "epsilon")
    monotone = merges_rows = True
    gain = "quality"

    def __init__(self, name: str, keep: Keep, system: System, scope: Scope) -> None:
        super().__init__(name, keep, system, scope._replace(tolerance=0))
        assert isinstance(keep.criterion, NearestOfAnotherClass)
        self._metric, self._wanted = keep.criterion.metric, partial(_of_other_classes, self.decision)

    @cached_property
    def granulated(self) -> System:
        """The system in which the neighbours of an object are those within a distance of 1."""
        columns = tuple(map(_with_radius, self.system.columns))
        return replace(self.system, columns=columns, metric=self._metric)

    @cached_property
    def _from_one(self) -> Separation:
        """What the objects' views fall short of 1."""
        system, height = self.granulated, len(self.system.objects)
        rows = Rows(system, by_class=True)
        xs, penalties = subjects(rows, self.scope, self.scope.objects(height))
        pairs = pairs_of(system, xs, rows.objects, self._wanted)
        targets = np.full(height, pairs.gaps.unit, pairs.gaps.whole)
        return Separation(system, pairs, targets, penalties, graded=True)

    def _views(self, selection: int) -> Numerators:
        """Those of the objects that are watched, in the unit of the gaps."""
        found = self._from_one.targets.copy()
        for xs, _, distances in self._from_one.shortfalls(selection):
            found[xs] = distances
        return found

    def _sum(self, views: Numerators) -> int:
        return int(self._from_one.penalties.astype(object) @ views)

    def _dependency(self, total: int | Fraction) -> Fraction:
        return Fraction(total, self._from_one.gaps.unit * len(self.system.objects))

    def quality(self, selection: int) -> Fraction:
        """The dependency degree: the mean of the views."""
        views = self._reference if selection == self.system.everything else self._views(selection)
        return self._dependency(self._sum(views))

    def gains(self, selection: int, coverings: int) -> dict[int, Fraction]:
        if selection == self.system.everything:
            losses = removal_losses(self._from_one, coverings)
            return {c: self._dependency(loss) for c, loss in losses.items()}
        most = self._dependency(self._sum(self._from_one.targets))
        return graded_gains(self._from_one, selection, most - self.quality(selection))

    @cached_property
    def _reference(self) -> Numerators:
        return self._views(self.system.everything)

    @cached_property
    def _least(self) -> Fraction:
        """What the views must sum to."""
        return (1 - self.scope.epsilon) * self._sum(self._reference)

    def problem(self) -> Problem:
        pairs, budget = self._from_one.pairs, int(self.scope.epsilon * self._sum(self._reference))
        mirrored = self.scope.only_object is None and all(c.symmetric for c in self.system.columns)
        if mirrored and not budget and pairs.whole is None:  # Half of them may be few enough to keep.
            ranks = np.argsort(np.argsort(self._reference, kind="stable"))
            wanted = partial(_from_the_greater, self.decision, ranks)
            pairs = PairBlocks(pairs.rounding, pairs.subjects, pairs.others, wanted)
        separation = Separation(
            self.system, pairs, self._reference, self._from_one.penalties, budget, graded=budget > 0
        )
        kind = ReachingColumns if pairs.gaps.largest and not budget else SummedGaps
        return kind(self.system, self.scope, separation, self._spell)

    def _spell(self, selection: int, x: int, distance: int) -> str:
        unit = self._from_one.gaps.unit
        text = "a distance of {}; under all coverings, no other class is nearer than {}".format(
            *distinctly(Fraction(distance, unit), Fraction(int(self._reference[x]), unit))
        )
        if not self.scope.epsilon:
            return text
        both = distinctly(self.quality(selection), self._dependency(self._least))
        return text + "; the dependency degree is {}, below the bound of {}".format(*both)

    def explain(self, refutation: Refutation) -> str:
        return f"{{at}}, of another class, comes near {{x}}, to {refutation.value}"

    def program(self, rules: str, parameters: str) -> LogicProgram:
        program = super().program(rules, parameters)  # It has a rule for each pair and digit.
        return program._replace(size=program.size * self.gap_facts.unit.bit_length())

    @cached_property
    def gap_facts(self) -> GapFacts:
        return GapFacts(self.granulated, self._wanted, addends=len(self.system.objects))

    def own_facts(self) -> str:
        """Rounded views are too large, so they are held to the bound on their sum, not to the reference."""
        given = self.gap_facts
        least = math.ceil(self._least * given.unit / self._from_one.gaps.unit)
        return f"least({least}).\n" if self.scope.epsilon or not given.exact else "tolerance(0).\n"

    @property
    def notices(self) -> tuple[Notice, ...]:
        if graded(self.granulated.columns):
            return ()
        text = (
            "no two different numbers are within a radius of each other, so the views are 0 or 1, "
            f"as under {option('keep', 'positive-region')}"
        )
        return (Notice(text, "not-fuzzy", "keep"),)

    @property
    def allowance(self) -> str:
        bound, whole = distinctly(self._dependency(self._least), self._dependency(self._sum(self._reference)))
        return f"dependency degree down to {bound}, from {whole}"
