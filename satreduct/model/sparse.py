"""Hypergraphs from lists of vertices, and those in which many clauses are single vertices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from satreduct import tuning
from satreduct.errors import InputError
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.names import counted, numbered
from satreduct.model.system import Hypergraph

MOST_SINGLES = 30_000  # in clauses that are packed
CLAUSE_BITS = 8_000_000_000


class Incidence(NamedTuple):
    """The clauses take their `sizes` of `vertices` in turn, and those are places among the `names`."""

    names: Sequence[str]
    vertices: Indices
    sizes: Indices

    def packed(self) -> Packed:
        words = bits.words(len(self.names))
        if len(self.sizes) * words * 64 > CLAUSE_BITS:
            size = f"{len(self.sizes):,} × {len(self.names):,}"
            raise InputError(f"too many clauses × vertices: {size}, and the limit is {CLAUSE_BITS:,}")
        slots = np.repeat(np.arange(len(self.sizes)) * words, self.sizes) + (self.vertices >> 6)
        runs = np.flatnonzero(np.append(True, slots[1:] != slots[:-1]))
        masks = np.bitwise_or.reduceat(np.uint64(1) << (self.vertices & 63).astype(np.uint64), runs)
        clauses = np.zeros(len(self.sizes) * words, np.uint64)
        np.bitwise_or.at(clauses, slots[runs], masks)
        return clauses.reshape(-1, words)

    def without(self, aside: Bools) -> "Incidence":
        """Without some vertices, and the clauses that hold any of them."""
        left = ~np.logical_or.reduceat(aside[self.vertices], np.cumsum(self.sizes) - self.sizes)
        vertices = (np.cumsum(~aside) - 1)[self.vertices[np.repeat(left, self.sizes)]]
        return Incidence([self.names[c] for c in np.flatnonzero(~aside).tolist()], vertices, self.sizes[left])

    def hypergraph(self) -> Hypergraph:
        objects, names = numbered(np.arange(1, len(self.sizes) + 1)), tuple(self.names)
        account = f"a hypergraph of {counted(len(objects), 'clause')} over {len(names):,} vertices"
        alone = self.vertices[np.cumsum(self.sizes)[self.sizes == 1] - 1]
        singles = np.flatnonzero(np.bincount(alone))  # `np.unique` would first spend 10 ms on imports.
        if len(singles) < tuning.active.many_singles:
            return Hypergraph(objects=objects, coverings=names, account=account, clauses=self.packed())
        return Forced(objects=objects, coverings=names, account=account, incidence=self, singles=singles)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Forced(Hypergraph):
    """A hypergraph with many `singles`: vertices that are a clause alone, and so are in every reduct.

    As bits, its clauses would take room for their number squared, so they are packed only on demand.
    """

    incidence: Incidence
    singles: Indices
    clauses: Packed = field(init=False, default=cast(Packed, cached_property(lambda it: it._packed())))

    def _packed(self) -> Packed:
        if len(self.singles) > MOST_SINGLES:
            raise InputError(
                f"{len(self.singles):,} clauses are single vertices, and this question allows at most "
                f"{MOST_SINGLES:,}; such a vertex is in every reduct, so remove the clauses that hold one"
            )
        return self.incidence.packed()

    @cached_property
    def aside(self) -> Bools:
        """The singles but the first, which stands for them all."""
        found = np.zeros(self.width, bool)
        found[self.singles[1:]] = True
        return found

    @cached_property
    def rest(self) -> Hypergraph:
        """Its reducts are those of the whole, without the vertices that are set `aside`."""
        return self.incidence.without(self.aside).hypergraph()
