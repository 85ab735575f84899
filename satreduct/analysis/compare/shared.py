"""How many reducts two criteria share. One list streams past the other criterion, and none is stored."""

import math

import numpy as np

from satreduct import clock
from satreduct.analysis.verify import judge
from satreduct.criteria.base import Criterion
from satreduct.criteria.clauses import Subsets, irredundant
from satreduct.engines.options import RunOptions
from satreduct.engines.run import Run
from satreduct.model import bits
from satreduct.model.bits import Indices, Packed
from satreduct.model.system import Hypergraph

_WORDS = 1 << 16  # candidates x words of clauses, tested at once


def shared(first: Run, second: Run) -> int:
    """The runs have counted their reducts, or tried to. Raises `TimeUp` at the deadline."""
    short, long = sorted((first, second), key=lambda run: run.count if run.complete else math.inf)
    if short.criterion is None or long.criterion is None:
        raise clock.TimeUp
    mine, theirs = _clauses(short), _clauses(long)
    if mine is None or theirs is None:
        return _by_verdicts(short, long.criterion)
    if short.complete and np.array_equal(np.unique(mine, axis=0), np.unique(theirs, axis=0)):
        return short.count
    return _by_clauses(mine, theirs, short.system.width, short.options.get("jobs"))


def _clauses(run: Run) -> Packed | None:
    """Clauses whose minimal hitting sets are the reducts. A finished enumeration has learned enough."""
    criterion = run.criterion
    if criterion is None or not run.target.monotone or not (run.complete or criterion.complete):
        return None
    return criterion.known.minimal().masks


def _by_verdicts(counted: Run, other: Criterion) -> int:
    run, total = Run(counted.system, "list", **counted.options), 0
    for found in run:
        for selection in bits.to_ints(found):
            clock.check()
            total += other.preserves(selection) and judge(other, selection).verdict == "reduct"
    if not run.complete:
        raise clock.TimeUp
    return total


def _by_clauses(mine: Packed, theirs: Packed, width: int, jobs: int | None) -> int:
    """The common minimal hitting sets.

    Coverings that lie in the same clauses of both families are merged, and multiplied out at the end.
    Each common set holds the other family's core, and nothing that is in none of its clauses.
    """
    kinds, twins = _merged(np.concatenate([mine, theirs]), width)
    mine, theirs, width = kinds[: len(mine)], kinds[len(mine) :], len(twins)
    names = tuple(map(str, range(width)))
    family = Hypergraph(objects=[""] * len(mine), coverings=names, clauses=mine)
    core = sum(bits.to_ints(theirs[bits.sizes(theirs) == 1]))
    (used,) = bits.to_ints(np.bitwise_or.reduce(theirs, axis=0)[None])
    options: RunOptions = {"require": family.names(core), "forbid": family.names(family.everything & ~used)}
    options["jobs"] = jobs
    run, total = Run(family, "list", **options), 0
    unhit, step = Subsets(theirs), _WORDS // bits.words(len(theirs)) + 1024
    for found in run:
        hitting = found[~unhit.any_within(~found)]
        for start in range(0, len(hitting), step):
            clock.check()
            some = hitting[start : start + step]
            total += _multiplied(some[irredundant(some, theirs, width)], twins)
    if not run.complete:
        raise clock.TimeUp
    return total


def _merged(clauses: Packed, width: int) -> tuple[Packed, Indices]:
    """The clauses over one covering of each kind, and how many coverings each kind has."""
    matrix = bits.unpack(clauses, width)
    columns = [column.tobytes() for column in bits.pack(matrix.T)]
    _, firsts, twins = np.unique(np.array(columns, object), return_index=True, return_counts=True)
    return bits.pack(matrix[:, firsts]), twins


def _multiplied(found: Packed, twins: Indices) -> int:
    """How many sets these stand for, exactly."""
    weights = np.ones(len(found), object)
    for many in np.unique(twins[twins > 1]).tolist():
        weights *= many ** bits.sizes(found & bits.pack((twins == many)[None])).astype(object)
    return int(weights.sum())
