"""The pairs of objects that are to stay apart, with their terms as small whole numbers, in bounded blocks."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import clock, tuning
from satreduct.kernels import jit
from satreduct.model import bits, neighbourhoods
from satreduct.model.bits import Bools, Indices
from satreduct.model.columns import Column, SetColumn, Sums, own_gap
from satreduct.model.gaps import Gaps, Numerators, Ruler

Weights = NDArray[np.int32]

STREAMED = 1 << 23  # terms in one block
CACHED = 1 << 15  # terms that are worked out together, so that they stay in the processor's cache
COMPILED_ROWS = 128  # objects in one compiled pass, which has to gather the places of their others first
FAR = (1 << 29) - 1  # no weight is greater, and so three more can be added to it


class Rounding:
    """A *weight* is a term times the `scale`, up to a cap that is past every target.

    The scale is a multiple of as many columns' denominators as fit, so that ties among those stay ties. The
    other columns are `rounded` up, but a term of 0 stays 0.
    """

    def __init__(self, gaps: Gaps, largest_group: int) -> None:
        self.gaps, self._own = gaps, own_gap(gaps.columns)
        sizes = np.array([column.size for column in gaps.columns])
        denominators = [one.radius**gaps.power for one in gaps.rulers] or [gaps.unit] * len(sizes)
        # With no finer unit than this, the floats' errors sum to half a weight at most.
        finest = (1 << 45) // (1 + int(sizes.sum()))
        limit, common = min(tuning.active.heaviest_weight // (3 * largest_group), finest), 1
        for denominator in sorted({each for each in denominators if each <= limit}):
            if math.lcm(common, denominator) <= limit:
                common = math.lcm(common, denominator)
        self.scale = limit // common * common
        self.rounded = np.array([self.scale % denominator != 0 for denominator in denominators], bool)
        self._cap = 3 * self.scale - 1
        self._bias = np.where(self.rounded, 1 + sizes * 2.0**-46 * self.scale, 0.5)[:, None]
        self._irregular = [
            number
            for number, one in enumerate(gaps.rulers)
            if isinstance(gaps.columns[number], SetColumn) or _collide(one, sizes[number])
        ]

    def margin(self, numbers: list[int] | slice) -> int:
        """The weights of these columns sum to less than this above their terms, or are exact if it is 0."""
        rounded = int(np.count_nonzero(self.rounded[numbers]))
        return rounded + 1 if rounded else 0

    def in_floats(self, numbers: list[int]) -> bool:
        """Whether the `places` give these columns' terms, and 0 only where it is 0."""
        return not self._own and set(numbers).isdisjoint(self._irregular)

    def up(self, numerators: Numerators) -> Numerators:
        """From the unit of the gaps to the scale."""
        return np.asarray(-(-numerators.astype(object) * self.scale // self.gaps.unit))

    def weights(self, xs: Indices, ys: Indices) -> Weights:
        """Those of some pairs, with a row for each column. They are worked out a tile at a time."""
        found = np.empty((len(self.rounded), len(xs)), np.int32)
        height = len(found) if self._own else CACHED // (len(xs) + 1) + 1
        length = max(CACHED // height, 1024)
        for top, left in product(range(0, len(found), height), range(0, len(xs), length)):
            clock.check()
            numbers, some = slice(top, top + height), slice(left, left + length)
            terms = self._terms(numbers, xs[some], ys[some])
            positive = terms > 0
            terms += self._bias[numbers]
            tile = found[numbers, some]
            np.fmin(terms, self._cap, out=tile, casting="unsafe")
            tile *= positive
            clock.spend(1e-5 + 3e-9 * terms.size)
        for number in self._irregular:
            terms, places = np.unique(self.gaps.exact_term(number, xs, ys), return_inverse=True)
            found[number] = np.minimum(self.up(terms), self._cap).astype(np.int32)[places]
        return found

    def _terms(self, numbers: slice, xs: Indices, ys: Indices) -> Sums:
        """Times the scale, and NaN at a cell that is near every cell."""
        if self._own:
            gap, own_numbers = self._own
            return np.asarray(gap.steps(xs, ys, float).T[own_numbers] * (self.scale / self.gaps.unit))
        places = self.places[numbers]
        terms: Sums = places.take(xs, axis=1, mode="wrap")
        terms -= places.take(ys, axis=1, mode="wrap")
        (np.square if self.gaps.power == 2 else np.abs)(terms, out=terms)
        return terms

    @cached_property
    def places(self) -> Sums:
        """Each object's place on each ruler, in such a unit that their terms come out scaled."""
        return np.array([one.floats for one in self.gaps.rulers]) * math.pow(self.scale, 1 / self.gaps.power)


def _collide(ruler: Ruler, size: int) -> bool:
    """Whether two different marks could become one float, or their term could become 0."""
    if ruler.radius * int(size) < 1 << 48:
        return False
    marks = np.unique(ruler.marks)
    steps = np.diff(marks)
    vanishing = len(steps) > 0 and int(steps.min()) <= ruler.radius >> 400
    return vanishing or bool((steps <= marks[1:] >> 49).any())


class PairBlock(NamedTuple):
    """Pair i is (`xs[i]`, `ys[i]`), and has the `weights[:, i]`. The pairs of one x lie side by side."""

    xs: Indices
    ys: Indices
    weights: Weights

    def take(self, places: Indices) -> "PairBlock":
        return PairBlock(self.xs[places], self.ys[places], self.weights.take(places, axis=1))

    def distances(self, numbers: list[int], largest: bool) -> Weights:
        """Under some columns. Those past every target are cut short."""
        found, combine = np.zeros(len(self.xs), np.int32), np.maximum if largest else np.add
        clock.spend(1e-5 + len(numbers) * (1e-6 + 2e-10 * len(found)))
        for place, number in enumerate(numbers):
            combine(found, self.weights[number], out=found)
            if place % 3 == 2:
                np.minimum(found, FAR, out=found)
        return found


def joined(blocks: list[PairBlock]) -> PairBlock:
    block = PairBlock(*(np.concatenate(parts, axis=-1) for parts in zip(*blocks, strict=True)))
    return block.take(np.argsort(block.xs, kind="stable"))


class PairBlocks:
    """The pairs of `subjects` and `others` that are `wanted`, which is asked of arrays that broadcast."""

    def __init__(
        self,
        rounding: Rounding,
        subjects: Indices,
        others: Indices,
        wanted: Callable[[Indices, Indices], Bools],
    ) -> None:
        self.rounding, self.gaps, self.subjects, self.others = rounding, rounding.gaps, subjects, others
        self._wanted = wanted

    def __getstate__(self) -> dict[str, object]:
        """Another process forms the pairs faster than they can be sent."""
        return {name: value for name, value in vars(self).items() if name != "whole"}

    @cached_property
    def whole(self) -> PairBlock | None:
        """All of them, if they are few enough to keep."""
        if len(self.subjects) * len(self.others) > tuning.active.kept_terms:
            return None
        wanted = self._wanted(self.subjects[:, None], self.others)
        if np.count_nonzero(wanted) * (len(self.gaps.columns) + 4) > tuning.active.kept_terms:
            return None
        xs, ys = _chosen(self.subjects, self.others, wanted)
        return PairBlock(xs, ys, self.rounding.weights(xs, ys))

    def everything(self) -> Iterator[PairBlock]:
        """All of them, block by block."""
        return self._blocks([], self._wanted_of)

    def nearest(
        self, numbers: list[int], levels: Weights, changes: Sequence[int] = ()
    ) -> Iterator[PairBlock]:
        """Blocks with at least a nearest pair of each x, unless that is past its level.

        That is under these columns, and after any one of the `changes`: columns that are all to be added, or
        all to be left out of a sum. Each x is in one block.
        """
        gaps, kept = self.gaps, sorted(set(numbers) - set(changes))
        columns = [gaps.columns[number] for number in kept]

        def within_one(xs: Indices, ys: Indices) -> Bools:
            return neighbourhoods.near(columns, xs, ys, gaps.metric, among=self._wanted_of(xs, ys))

        if not self.compiled([*kept, *changes]):
            return self._blocks(columns, within_one)
        from satreduct.kernels.nearest import nearest

        places, power = self.rounding.places[[*kept, *changes]], 0 if gaps.largest else gaps.power

        def least(xs: Indices, ys: Indices) -> Bools:
            clock.spend(5e-5 + (5e-10 + 1e-10 * len(places)) * len(xs) * len(ys))
            ours, theirs, limits = places.take(xs, axis=1), places.take(ys, axis=1), levels[xs] + np.int64(1)
            return nearest(ours, theirs, len(numbers), len(kept), self._wanted_of(xs, ys), limits, power)

        return self._blocks(columns, least, COMPILED_ROWS)

    def compiled(self, numbers: list[int]) -> bool:
        """Whether a compiled pass finds the nearest pairs under these columns."""
        return self.whole is None and jit.available() and self.rounding.in_floats(numbers)

    def _wanted_of(self, xs: Indices, ys: Indices) -> Bools:
        return self._wanted(xs[:, None], ys)

    def _blocks(
        self, columns: list[Column], choose: Callable[[Indices, Indices], Bools], rows: int = 1
    ) -> Iterator[PairBlock]:
        """The chosen pairs of those near in each column. The first blocks are short, to fail soon."""
        if self.whole is not None:
            yield self.whole
            return
        held, size, longest = list[Indices](), 1, STREAMED // len(self.gaps.columns)
        for xs, ys in neighbourhoods.blocks(columns, self.subjects, self.others, rows):
            held.append(_chosen(xs, ys, choose(xs, ys)))
            if sum(pairs.shape[1] for pairs in held) >= size:
                yield from self._weighed(np.hstack(held))
                held, size = [], min(8 * size, longest)
        if held:
            yield from self._weighed(np.hstack(held))

    def _weighed(self, pairs: Indices) -> Iterator[PairBlock]:
        """In blocks that end where an x does."""
        starts, longest = bits.run_starts(pairs[0]), STREAMED // len(self.gaps.columns) + 1
        for xs, ys in np.split(pairs, starts[bits.run_starts(starts // longest)], axis=1)[1:]:
            yield PairBlock(xs, ys, self.rounding.weights(xs, ys))


def _chosen(xs: Indices, ys: Indices, chosen: Bools) -> Indices:
    rows, columns = bits.places(chosen)
    return np.stack([xs[rows], ys[columns]])
