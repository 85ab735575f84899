"""The criteria, read directly: each object's view under a selection, against its view under all coverings.

Nothing here knows of clauses, so it can judge the engines.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

import numpy as np

from satreduct import clock, tuning
from satreduct.model import bits
from satreduct.model.bits import Indices
from satreduct.model.scope import Scope
from satreduct.model.system import Hypergraph, Source, System
from satreduct.theory.multigranulation import Model
from satreduct.theory.neighbourhoods import Granulation, Neighbourhoods, Space
from satreduct.theory.sets import Approximation, Memo, Objects, as_set, subset, union
from satreduct.theory.topology import Topology


class Views(ABC):
    """A selection preserves when at most ε · |U| views have changed."""

    def __init__(self, system: Source, scope: Scope) -> None:
        self.scope, self.size = scope, len(system.objects)
        self.watched: Objects = (1 << self.size) - 1 if scope.only_object is None else 1 << scope.only_object
        self._allowed = math.floor(scope.epsilon * self.size)

    @abstractmethod
    def _changes(self, selection: int, enough: int) -> int:
        """Count the changed views. It may stop once there are more than `enough`."""

    def changed(self, selection: int) -> int:
        """How many objects have another view than under all coverings."""
        return self._changes(selection, self.size)

    def preserves(self, selection: int) -> bool:
        return self._changes(selection, self._allowed) <= self._allowed


def _classes(space: Space, scope: Scope) -> list[Objects]:
    return space.classes if scope.only_class is None else [space.class_(scope.only_class)]


class Hits(Views):
    """The view of a hypergraph's clause is whether the selection hits it."""

    def __init__(self, hypergraph: Hypergraph, scope: Scope) -> None:
        super().__init__(hypergraph, scope)
        self._hit = Memo(partial(self._holding, hypergraph), hypergraph.width)

    @staticmethod
    def _holding(hypergraph: Hypergraph, vertex: int) -> Objects:
        return as_set(hypergraph.clauses[:, vertex // 64] & np.uint64(1 << vertex % 64) > 0)

    def _changes(self, selection: int, enough: int) -> int:
        clock.spend(selection.bit_count() * (2e-7 + 4e-11 * self.size))
        hit = union(self._hit[vertex] for vertex in bits.members(selection))
        return (self.watched & ~hit).bit_count()


class Memberships(Views):
    """The view of x is the classes whose `lower`, or else upper, multigranulation approximation holds x.

    The classes' approximations are laid end to end in one set of (class, object) pairs.
    """

    def __init__(self, system: System, scope: Scope, model: Model, lower: bool) -> None:
        super().__init__(system, scope)
        space = Space(system)
        classes = _classes(space, scope)
        self._model, self._lower = model, lower
        self._pairs = (1 << self.size * len(classes)) - 1
        self._each = []
        for c in range(system.width):
            lowers, uppers = zip(*Neighbourhoods(space, 1 << c).approximations(classes), strict=True)
            self._each.append(Approximation(self._end_to_end(lowers), self._end_to_end(uppers)))
        self._wanted = self._views(system.everything)

    def _end_to_end(self, sets: Iterable[Objects]) -> int:
        return sum(objects << j * self.size for j, objects in enumerate(sets))

    def _views(self, selection: int) -> int:
        found = self._model([self._each[c] for c in bits.members(selection)], self._pairs)
        return found.lower if self._lower else found.upper

    def _changes(self, selection: int, enough: int) -> int:
        clock.spend(selection.bit_count() * (3e-7 + 1e-10 * self._pairs.bit_length()))
        pairs, changed = self._views(selection) ^ self._wanted, 0
        while pairs:
            changed |= pairs & self.watched
            pairs >>= self.size
        return changed.bit_count()


class Blocks(NamedTuple):
    """A partition against the decision. Object x lies in block `of[x]`, and in part `part[x]` of it.

    A part is the objects of one class within one block: part p has `members[p]`, of class `class_[p]`,
    in block `block[p]`. The parts come in the order of their blocks.
    """

    of: Indices
    part: Indices
    block: Indices
    class_: Indices
    members: Indices

    @classmethod
    def under(cls, space: Space, selection: int) -> "Blocks":
        kinds, classes = Neighbourhoods(space, selection).kinds, len(space.system.classes)
        assert space.system.decision is not None
        keys = kinds * classes + space.system.decision
        parts, part, count = np.unique(keys, return_inverse=True, return_counts=True)
        return cls(kinds, part, parts // classes, parts % classes, count)

    @property
    def sizes(self) -> Indices:
        return np.bincount(self.of)


class JointViews(Views):
    """The view of x is N_B(x). Subclasses say what else is seen of it.

    Where N_B(x) is an equivalence class, `nested` views only grow or only shrink with the selection. They
    are then equal when their `sizes` are, and those are counted for all objects at once.
    """

    granulation: ClassVar[type[Granulation]] = Neighbourhoods
    nested: ClassVar[bool] = True

    def __init__(self, system: System, scope: Scope) -> None:
        super().__init__(system, scope)
        self.space = Space(system)
        self.classes = _classes(self.space, scope)
        self._order = list(range(self.size)) if scope.only_object is None else [scope.only_object]
        self._wanted = Memo(self.granulation(self.space, system.everything).of, self.space.memo_limit)
        self._wanted_views = Memo(lambda x: self.view(x, self._wanted[x]), self.space.memo_limit)
        self._boxed = self.nested and system.metric != "chebyshev" and not system.gap
        plain = all(cells.plain for cells in self.space.cells) and not system.labels
        self._together = (
            self.nested and plain and len(self._order) >= max(tuning.active.counted_together, self.size)
        )

    def view(self, x: int, near: Objects) -> object:
        return near

    def sizes(self, selection: int) -> Indices:
        kinds = Neighbourhoods(self.space, selection).kinds
        return np.bincount(kinds)[kinds]

    @cached_property
    def _wanted_sizes(self) -> Indices:
        return self.sizes(self.space.system.everything)

    def _changes(self, selection: int, enough: int) -> int:
        if self._together:
            return int(np.count_nonzero(self.sizes(selection) != self._wanted_sizes))
        granulation, order, changed = self.granulation(self.space, selection), self._order, 0
        for place, x in enumerate(order):
            if place % 256 == 255:
                clock.check()
            if self._differs(x, granulation):
                changed += 1
                if changed > enough:
                    if place:  # x is likely to refute the next selection too; other threads may hold `order`
                        self._order = [x, *order[:place], *order[place + 1 :]]
                    break
        return changed

    def _differs(self, x: int, granulation: Granulation) -> bool:
        """Under a metric, N_B(x) lies between N_C(x) and its box. If those look alike, so does it."""
        if self._boxed and isinstance(granulation, Neighbourhoods):
            box = granulation.box(x)
            return not (self._alike(x, box) or self._alike(x, granulation.within_distance(x, box)))
        return not self._alike(x, granulation.of(x))

    def _alike(self, x: int, near: Objects) -> bool:
        return near == self._wanted[x] or self.view(x, near) == self._wanted_views[x]

    def _classes_among(self, blocks: Blocks, parts: bits.Bools) -> Indices:
        """For each object, how many of these parts lie in its block and are of a class that counts."""
        if self.scope.only_class is not None:
            parts = parts & (blocks.class_ == self.scope.only_class)
        return np.bincount(blocks.block[parts], minlength=self.size)[blocks.of]


class CertainClasses(JointViews):
    """The classes D with N_B(x) ⊆ D."""

    def view(self, x: int, near: Objects) -> Sequence[bool]:
        return [subset(near, members) for members in self.classes]

    def sizes(self, selection: int) -> Indices:
        blocks = Blocks.under(self.space, selection)
        return self._classes_among(blocks, blocks.members == blocks.sizes[blocks.block])


class PossibleClasses(JointViews):
    """The classes that N_B(x) meets."""

    def view(self, x: int, near: Objects) -> Sequence[bool]:
        return [near & members != 0 for members in self.classes]

    def sizes(self, selection: int) -> Indices:
        blocks = Blocks.under(self.space, selection)
        return self._classes_among(blocks, blocks.members > 0)


class ConflictingObjects(JointViews):
    """The objects of other classes in N_B(x)."""

    def view(self, x: int, near: Objects) -> Objects:
        assert self.space.system.decision is not None
        return near & ~self.classes[int(self.space.system.decision[x])]

    def sizes(self, selection: int) -> Indices:
        blocks = Blocks.under(self.space, selection)
        return np.asarray(blocks.sizes[blocks.of] - blocks.members[blocks.part])


class SmallestOpenSets(JointViews):
    """The smallest open set around x in τ_B."""

    granulation = Topology
