"""Asking a question of a smaller hypergraph, whose forced vertices are folded into one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import TypeVar

import numpy as np

from satreduct import criteria
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.cubes import Bounds, Tally
from satreduct.model.sparse import Forced
from satreduct.solve.question import Question
from satreduct.solve.state import Optimum

T = TypeVar("T")


class Folding:
    """The smaller `question`, and the way back from its answers."""

    def __init__(self, question: Question, system: Forced) -> None:
        self._given, self._width, self._kept = question.bounds, system.width, np.flatnonzero(~system.aside)
        self._aside = bits.pack(system.aside[None])
        costs = question.bounds.costs
        self._places = np.cumsum(~system.aside) - 1
        self._places[system.aside] = self._places[system.singles[0]]
        self.extra_size = len(system.singles) - 1
        self._extra = {"shortest": self.extra_size, "cheapest": sum(compress(costs, system.aside))}
        [aside], first = bits.to_ints(self._aside), 1 << int(system.singles[0])
        size, cost = self._shifted(self._given, -1)
        impossible = self._given.forbid & aside or min(size or 0, cost or 0) < 0
        bounds = Bounds(
            require=self.fold(self._given.require),
            forbid=self.fold(self._given.forbid | (first if impossible else 0)),
            max_size=size and max(size, 0),
            costs=tuple(compress(costs, ~system.aside)),
            max_cost=cost and max(cost, 0),
        )
        criterion = criteria.criterion(system.rest, **question.criterion.options)
        self.question = replace(question, criterion=criterion, bounds=bounds)

    @classmethod
    def of(cls, question: Question) -> "Folding | None":
        """None if nothing is forced, or the question needs every clause and vertex by its place."""
        system, scope = question.system, question.criterion.scope
        whole = question.where or question.checkpoint or scope.tolerance or scope.only_object is not None
        return cls(question, system) if isinstance(system, Forced) and not whole else None

    def _shifted(self, bounds: Bounds, sign: int) -> tuple[int | None, int | None]:
        size, cost = bounds.max_size, bounds.max_cost
        return (
            None if size is None else size + sign * self._extra["shortest"],
            None if cost is None else cost + sign * self._extra["cheapest"],
        )

    def fold(self, selection: int) -> int:
        members = bits.unpack(bits.from_ints([selection], self._width), self._width)
        return bits.to_ints(bits.pack(members[:, self._kept]))[0]

    def unfold(self, found: Packed) -> Packed:
        whole = np.repeat(self._aside, len(found), axis=0)
        for column, c in zip(bits.unpack(found, len(self._kept)).T, self._kept.tolist(), strict=True):
            whole[column, c // 64] |= np.uint64(1 << c % 64)
        return whole

    def batches(self, found: Packed) -> Iterator[Packed]:
        """The unfolded reducts, some megabytes at a time."""
        step = (1 << 20) // self._aside.size + 1
        return (self.unfold(found[start : start + step]) for start in range(0, len(found), step))

    def optimum(self, inner: Optimum) -> Optimum:
        bounds, best, bound = self._given, inner.best, inner.bound
        if inner.bounds != self.question.bounds:
            size, cost = self._shifted(inner.bounds, 1)
            bounds = bounds._replace(max_size=size, max_cost=cost)
        if best is not None:
            [best] = bits.to_ints(self.unfold(bits.from_ints([best], len(self._kept))))
        if bound is not None:
            bound += self._extra[(inner.goals or self.question.goals[-1:])[0]]
        return inner._replace(bounds=bounds, best=best, bound=bound)

    def tally(self, inner: Tally) -> Tally:
        if not inner.count or not inner.frequencies:
            return Tally(inner.count)
        frequencies = self.spread(inner.frequencies)
        return Tally(inner.count, (0,) * self.extra_size + inner.sizes, tuple(frequencies))

    def spread(self, figures: Sequence[T]) -> list[T]:
        """A figure for each vertex. Those set aside have that of the one that stands for them."""
        return [figures[place] for place in self._places.tolist()]
