"""The criteria, read directly: each object's view under a selection, against its view under all coverings.

Nothing here knows of clauses, so it can judge the engines.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from satreduct.errors import InputError
from satreduct.model import bits
from satreduct.model.bits import Indices
from satreduct.model.system import Hypergraph, Source, System
from satreduct.model.target import MULTIGRANULATION, Target
from satreduct.theory.multigranulation import model_of
from satreduct.theory.neighbourhoods import Neighbourhoods, Space
from satreduct.theory.sets import Approximation, Memo, Objects, as_set, subset, union
from satreduct.theory.topology import Topology

# Counts the objects whose view a selection changes. It may stop once the count passes its second argument.
Changes = Callable[[int, int], int]

_TALL = 300  # objects; from here on, equivalence classes are counted together faster than visited in turn


class Definitions:
    """Whether selections preserve a target, by the definitions alone."""

    def __init__(self, system: Source, target: Target) -> None:
        self.system = system
        self.target = target
        self._changes = _changes(system, target)

    def __reduce__(self) -> tuple[type["Definitions"], tuple[Source, Target]]:
        return Definitions, (self.system, self.target)

    def changed(self, selection: int) -> int:
        """How many objects have another view than under all coverings."""
        return self._changes(selection, len(self.system.objects))

    def preserves(self, selection: int) -> bool:
        return self._changes(selection, self.target.tolerance) <= self.target.tolerance


def _changes(system: Source, target: Target) -> Changes:
    if target.custom:
        raise InputError(f"{target.keep} is an ASP program, and has no definition in Python")
    if isinstance(system, Hypergraph):
        return _Clauses(system, target)
    assert isinstance(system, System)
    space = Space(system)
    if target.keep in MULTIGRANULATION:
        return _Multigranulation(space, target)
    plain = all(column.partition for column in system.columns)
    if plain and space.size >= _TALL and target.only_object is None:
        return _Partitions(space, target)
    return _Objects(space, target)


def _classes(space: Space, target: Target) -> list[Objects]:
    return space.classes if target.only_class is None else [space.class_(target.only_class)]


def _watched(system: Source, target: Target) -> Objects:
    return (1 << len(system.objects)) - 1 if target.only_object is None else 1 << target.only_object


class _Clauses:
    """The view of a clause is whether the selection hits it."""

    def __init__(self, hypergraph: Hypergraph, target: Target) -> None:
        self._watched = _watched(hypergraph, target)
        self._hit = Memo(partial(self._holding, hypergraph), hypergraph.width)

    @staticmethod
    def _holding(hypergraph: Hypergraph, vertex: int) -> Objects:
        return as_set(hypergraph.clauses[:, vertex // 64] & np.uint64(1 << vertex % 64) > 0)

    def __call__(self, selection: int, enough: int) -> int:
        hit = union(self._hit[vertex] for vertex in bits.members(selection))
        return (self._watched & ~hit).bit_count()


class _Multigranulation:
    """The view of x is the classes whose approximation holds x.

    The classes' approximations are laid end to end in one set of (class, object) pairs.
    """

    def __init__(self, space: Space, target: Target) -> None:
        classes = _classes(space, target)
        self._model = model_of(target.keep)
        self._lower = target.keep.endswith("lower")
        self._size = space.size
        self._watched = _watched(space.system, target)
        self._pairs = (1 << space.size * len(classes)) - 1
        self._each = []
        for c in range(space.system.width):
            lower, upper = zip(*Neighbourhoods(space, 1 << c).approximations(classes), strict=True)
            self._each.append(Approximation(self._end_to_end(lower), self._end_to_end(upper)))
        self._wanted = self._views(space.system.everything)

    def _end_to_end(self, sets: Iterable[Objects]) -> int:
        return sum(objects << j * self._size for j, objects in enumerate(sets))

    def _views(self, selection: int) -> int:
        found = self._model([self._each[c] for c in bits.members(selection)], self._pairs)
        return found.lower if self._lower else found.upper

    def __call__(self, selection: int, enough: int) -> int:
        pairs, changed = self._views(selection) ^ self._wanted, 0
        while pairs:
            changed |= pairs & self._watched
            pairs >>= self._size
        return changed.bit_count()


class _Objects:
    """The criteria on N_B(x), one object at a time. A view is a set of classes or of objects."""

    def __init__(self, space: Space, target: Target) -> None:
        self._space = space
        self._keep = target.keep
        self._classes = _classes(space, target)
        self._family = Topology if target.keep == "topology" else Neighbourhoods
        self._order = list(range(space.size)) if target.only_object is None else [target.only_object]
        self._wanted = Memo(self._family(space, space.system.everything).of, space.memo_limit)

    def _view(self, x: int, near: Objects) -> Objects | Sequence[bool]:
        match self._keep:
            case "positive-region":
                return [subset(near, members) for members in self._classes]
            case "generalized-decision":
                return [near & members != 0 for members in self._classes]
            case "discernibility":
                assert self._space.system.decision is not None
                return near & ~self._classes[int(self._space.system.decision[x])]
        return near

    def __call__(self, selection: int, enough: int) -> int:
        family, order, changed = self._family(self._space, selection), self._order, 0
        for place, x in enumerate(order):
            near, wanted = family.of(x), self._wanted[x]
            if near != wanted and self._view(x, near) != self._view(x, wanted):
                changed += 1
                if changed > enough:
                    if place:  # x is likely to refute the next selection too; other threads may hold `order`
                        self._order = [x, *order[:place], *order[place + 1 :]]
                    break
        return changed


class _Partitions:
    """The criteria on N_B(x) where that is an equivalence class, for all objects at once.

    The views under B and under all coverings are nested, so they are equal when their sizes are.
    """

    def __init__(self, space: Space, target: Target) -> None:
        self._space = space
        self._target = target
        self._wanted = self._sizes(space.system.everything)

    def _sizes(self, selection: int) -> Indices:
        kinds = Neighbourhoods(self._space, selection).kinds
        near = np.bincount(kinds)[kinds]
        decision, keep = self._space.system.decision, self._target.keep
        if decision is None or keep in ("indiscernibility", "topology"):
            return near
        classes = len(self._space.system.classes)
        met, pair, count = np.unique(kinds * classes + decision, return_inverse=True, return_counts=True)
        if keep == "discernibility":
            return np.asarray(near - count[pair])
        if keep == "positive-region":
            met = met[count == np.bincount(kinds)[met // classes]]
        if self._target.only_class is not None:
            met = met[met % classes == self._target.only_class]
        return np.bincount(met // classes, minlength=len(kinds))[kinds]

    def __call__(self, selection: int, enough: int) -> int:
        return int(np.count_nonzero(self._sizes(selection) != self._wanted))
