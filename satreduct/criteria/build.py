"""From a question to its criterion."""

from satreduct.criteria.base import Criterion
from satreduct.criteria.joint import Joint
from satreduct.criteria.multigranulation import Edges, Multigranulation
from satreduct.criteria.tolerant import Tolerant
from satreduct.criteria.topology import Topology
from satreduct.model.system import Hypergraph, Source, System
from satreduct.model.target import MULTIGRANULATION, Target


def criterion(system: Source, target: Target) -> Criterion:
    exact = _exact(system, target)
    return Tolerant(exact) if target.tolerance else exact


def _exact(system: Source, target: Target) -> Criterion:
    if isinstance(system, Hypergraph):
        return Edges(system, target)
    assert isinstance(system, System) and not target.custom
    if target.keep == "topology" and not all(column.partition for column in system.columns):
        return Topology(system, target)
    return (Multigranulation if target.keep in MULTIGRANULATION else Joint)(system, target)
