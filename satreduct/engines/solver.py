"""What the `sat` and `asp` engines share: enumeration by cubes, for a complete family of clauses.

A solver blocks each answer it gives, and slows down as the blocks pile up. So a cube that has given its
quota is split in two, and each half starts a fresh solver with its own share of the blocks.

Within a cube, a minimal model may still hold a covering that was forced in and is redundant. Each such
covering therefore gets the constraint that one of its clauses is hit by nothing else. That is closed under
subsets, so the minimal models stay minimal, and they are exactly the reducts in the cube.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satreduct.criteria.clauses import hit, irredundant, minimal
from satreduct.engines.base import Bounds, Cube, Step, Tally, Want
from satreduct.model import bits
from satreduct.model.bits import Indices, Packed

QUOTA = 2000
PATIENCE = 0.5  # seconds without an answer, after which a cube is split


class Residue(NamedTuple):
    """What is left to solve in a cube.

    `rows` are the clauses that the coverings forced in leave unhit, and `free` the coverings that could
    hit them. Each family in `own` must keep one clause that no free covering hits.
    """

    cube: Cube
    rows: Indices
    free: int
    own: list[Packed]


def limits(bounds: Bounds, width: int, resolution: int) -> Iterator[tuple[list[int], int]]:
    """The bounds as (weights, most). Costs are rounded down to the resolution, which only lets more pass."""
    if bounds.max_size is not None and bounds.max_size < width:
        yield [1] * width, bounds.max_size
    if bounds.max_cost is not None:
        unit = bounds.max_cost // resolution + 1
        yield [min(cost // unit, resolution + 1) for cost in bounds.costs], bounds.max_cost // unit


class CubeSolver(ABC):
    def __init__(self, clauses: Packed, width: int, bounds: Bounds, want: Want) -> None:
        self.clauses, self.width, self.bounds, self.want = clauses, width, bounds, want

    @abstractmethod
    def models(self, residue: Residue, most: int, seconds: float) -> tuple[list[int], bool]:
        """Up to `most` minimal models that are not in `cube.done`, and whether none is left.

        Stop after `seconds` if there is one by then, and after `PATIENCE` more in any case.
        """

    def start(self) -> list[Cube]:
        return [Cube(self.bounds.require, self.bounds.forbid)]

    def advance(self, cube: Cube, seconds: float) -> Step:
        residue = self._residue(cube)
        models, exhausted = [], True
        if residue is not None:
            models, exhausted = self.models(residue, max(QUOTA - len(cube.done), QUOTA // 4, 1), seconds)
        found = bits.from_ints(self.wanted(models), self.width)
        found = found[irredundant(found, self.clauses, self.width)]
        rest = [] if exhausted else [cube._replace(done=(*cube.done, *models))]
        if rest and residue and residue.free and (not models or len(rest[0].done) >= QUOTA):
            rest = self._split(rest[0], residue)
        return Step(Tally.of(found, self.width, self.want), found if self.want == "list" else None, rest)

    def wanted(self, models: list[int]) -> list[int]:
        return models if self.bounds.max_cost is None else list(filter(self.bounds.allow, models))

    def _residue(self, cube: Cube) -> Residue | None:
        """None if the cube plainly holds no reduct."""
        inside, open_ = bits.from_ints(
            [cube.inside, ~(cube.inside | cube.outside) % (1 << self.width)], self.width
        )
        hits = bits.sizes(self.clauses & inside)
        rows = np.flatnonzero(hits == 0)
        left = self.clauses[rows] & open_
        if cube.inside & cube.outside or not left.any(axis=1).all():
            return None
        if cube.inside or cube.outside:
            rows = rows[minimal(left)]
        free = np.bitwise_or.reduce(self.clauses[rows] & open_, axis=0)
        single = self.clauses[hits == 1]
        own = [single[hit(single, 1 << c)] & free for c in bits.members(cube.inside)]
        if not all(map(len, own)):
            return None
        own = [family[minimal(family)] for family in own if family.any(axis=1).all()]
        return Residue(cube, rows, bits.to_ints(free[None])[0], own)

    def _split(self, cube: Cube, residue: Residue) -> list[Cube]:
        """Branch on the covering that weighs most in the short clauses."""
        left = self.clauses[residue.rows] & bits.from_ints([residue.free], self.width)
        bit = 1 << int(np.argmax(bits.sizes(left) ** -2.0 @ bits.unpack(left, self.width)))
        return [
            Cube(
                cube.inside, cube.outside | bit, done=tuple(model for model in cube.done if not model & bit)
            ),
            Cube(cube.inside | bit, cube.outside, done=tuple(model for model in cube.done if model & bit)),
        ]
