"""The `topology` criterion: the smallest open set O_B(x) around each object must stay as it is.

y is outside O_B(x) when some neighbourhood N_B(z) holds x and not y. That can begin to hold when a covering
is added (y leaves) and cease to hold when another is (x leaves), so the criterion is not monotone and its
constraints are not clauses. They are learned, one `Pair` of objects at a time.
"""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from satreduct import clock
from satreduct.criteria.base import Criterion, Witness
from satreduct.criteria.clauses import hit, minimal
from satreduct.criteria.rows import Rows
from satreduct.errors import InputError
from satreduct.model import bits, neighbourhoods
from satreduct.model.bits import Bools, Indices
from satreduct.model.system import System
from satreduct.model.target import Target

MOST_EXPORTED = 200  # distinct objects; the complete encoding is cubic in them
PAIRS_A_CHECK = 2


class Cut(NamedTuple):
    """N_B(z) holds x and not y when B has none of `losing` and one of `parting`."""

    z: int
    losing: int
    parting: int


class Pair(NamedTuple):
    """If `separated`, one of the cuts must apply; otherwise none may."""

    x: int
    y: int
    separated: bool
    cuts: list[Cut]


class Topology(Criterion):
    system: System

    def __init__(self, system: System, target: Target) -> None:
        super().__init__(system, target)
        self.rows = Rows(system, by_class=False)
        self.pairs: list[Pair] = []
        self._reference = lru_cache(maxsize=1024)(lambda block: self._opens(system.everything, block))

    @property
    def constraints(self) -> int:
        return len(self.pairs)

    @cached_property
    def _blocks(self) -> list[Indices]:
        """The watched objects, in blocks that lie close together."""
        if self.target.only_object is not None:
            return [np.array([self.target.only_object])]
        rows = self.rows.objects
        return [xs for xs, _ in neighbourhoods.blocks(self.system.columns, rows, rows)]

    def _opens(self, selection: int, block: int) -> tuple[Indices, Bools]:
        """(ys, inside): O_B of the block's object i is the ys where `inside[i]` is true."""
        columns = [self.system.columns[number] for number in self.system.columns_of(selection)]
        xs, close = self._blocks[block], self.rows.objects
        if len(xs) < len(close):
            for column in columns:
                close = close[column.reach(column.codes[xs], column.codes[close])]
        if len(xs) == len(close) == len(self.rows.objects) and self.target.only_object is None:
            near = neighbourhoods.near(columns, xs, xs).astype(np.float32)
            return xs, near.T @ (1 - near) == 0
        ys, inside = close, neighbourhoods.near(columns, xs, close)
        holds = neighbourhoods.near(columns, close, xs)
        zs, holds = close[holds.any(axis=1)], holds[holds.any(axis=1)]
        while len(zs):
            clock.check()
            ys, inside = ys[inside.any(axis=0)], inside[:, inside.any(axis=0)]
            step = 4 * neighbourhoods.BLOCK // len(ys) + 1
            misses = ~neighbourhoods.near(columns, zs[:step], ys)
            inside &= holds[:step].T.astype(np.float32) @ misses.astype(np.float32) == 0
            zs, holds = zs[step:], holds[step:]
        return ys[inside.any(axis=0)], inside[:, inside.any(axis=0)]

    def _differences(self, selection: int) -> Iterator[tuple[Indices, Indices, Bools]]:
        """For each block that differs, the pairs (x, y) that do, and whether they should be separated."""
        height = len(self.system.objects)
        for block, xs in enumerate(self._blocks):
            clock.check()
            mine, theirs = (
                places // len(ys) * height + ys[places % len(ys)]
                for ys, inside in (self._opens(selection, block), self._reference(block))
                for places in [np.flatnonzero(inside)]
            )
            extra, lost = np.setdiff1d(mine, theirs, True), np.setdiff1d(theirs, mine, True)
            if len(keys := np.concatenate([extra, lost])):
                yield xs[keys // height], keys % height, np.arange(len(keys)) < len(extra)

    def _closest(self, selection: int, many: int) -> list[Pair]:
        """Some pairs that the selection gets wrong. Those that few coverings part constrain the most."""
        for xs, ys, separated in self._differences(selection):
            sample = np.arange(0, len(xs), len(xs) // 4096 + 1)
            closest = sample[np.argsort(bits.sizes(self.rows.apart(xs[sample], ys[sample])), kind="stable")]
            return [self._pair(int(xs[i]), int(ys[i]), bool(separated[i])) for i in closest[:many]]
        return []

    def _pair(self, x: int, y: int, separated: bool) -> Pair:
        """A cut is left out when, whichever covering parts y, another cut applies whenever it does."""
        zs, width = self.rows.objects, self.system.width
        both = self.rows.apart(zs, np.array([[x], [y]]))
        losing, parting = both[: len(zs)], both[len(zs) :] & ~both[: len(zs)]
        direct = np.bitwise_or.reduce(parting[~losing.any(axis=1)], axis=0)
        parting[losing.any(axis=1)] &= ~direct
        places, coverings = np.nonzero(bits.unpack(parting, width))
        tagged = np.hstack([losing[places], bits.pack(coverings[:, None] == np.arange(width))])
        needed: dict[int, int] = {}
        for row in minimal(tagged).tolist():
            needed[places[row]] = needed.get(places[row], 0) | 1 << int(coverings[row])
        rows = list(needed)
        return Pair(
            x, y, separated, list(map(Cut, zs[rows].tolist(), bits.to_ints(losing[rows]), needed.values()))
        )

    def changed(self, selection: int) -> int:
        wrong = [x for xs, _, _ in self._differences(selection) for x in np.unique(xs).tolist()]
        if self.target.only_object is not None:
            return len(wrong)
        return int(self.rows.weights[np.isin(self.rows.objects, wrong)].sum())

    def preserves(self, selection: int) -> bool:
        return next(self._differences(selection), None) is None

    def witness(self, selection: int) -> Witness | None:
        for x, y, separated, _ in self._closest(selection, 1):
            zs = self.rows.objects
            losing, parting = self.rows.apart(zs, np.array([x])), self.rows.apart(zs, np.array([y]))
            holding = ~hit(losing, selection)
            if separated:
                mend = np.bitwise_or.reduce((parting & ~losing)[holding], axis=0)
            else:  # Only a covering that takes x out of every N_B(z) that misses y mends this.
                mend = np.bitwise_and.reduce(losing[holding & hit(parting, selection)], axis=0)
                mend &= ~np.bitwise_or.reduce((parting & ~losing)[holding], axis=0)
            return Witness(x, bits.to_ints(mend[None])[0], at_object=y)
        return None

    def excludes(self, selection: int) -> bool:
        return any(
            pair.separated != any(selection & cut.parting and not selection & cut.losing for cut in pair.cuts)
            for pair in self.pairs
        )

    def learn(self, selection: int) -> bool:
        found = self._closest(selection, PAIRS_A_CHECK)
        self.pairs += found
        return not found

    def finish(self, seconds: float = math.inf) -> None:
        """Learning always beats the complete encoding, which serves only for export."""
        if seconds < math.inf or self.complete:
            return
        if len(self.rows.objects) > MOST_EXPORTED:
            raise InputError(
                f"the complete encoding of topology is cubic in the objects; {len(self.rows.objects):,} "
                f"distinct ones are past the limit of {MOST_EXPORTED}"
            )
        self.pairs = []
        for block, xs in enumerate(self._blocks):
            ys, inside = self._reference(block)
            for x, row in zip(xs.tolist(), inside, strict=True):
                together = set(ys[row].tolist())
                self.pairs += [self._pair(x, y, y not in together) for y in self.rows.objects.tolist()]
        self.complete = True
