"""Views that each covering gives alone, as in the multigranulation models. They never need pairs of objects.

Whether class D is in the view of x depends on whether the selection hits one set of coverings:

    lower, all (pessimistic)   those with N_c(x) not within D      lower, any   those with N_c(x) within D
    upper, any (pessimistic)   those with N_c(x) meeting D         upper, all   those with N_c(x) missing D

All coverings together hit every such set that is not empty, so these sets are the clauses.
"""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from satreduct import clock
from satreduct.asp.facts import Witnesses, fill
from satreduct.compile import bit_matrices, gains
from satreduct.compile.lowering import Extent, Lowering, TableLowering
from satreduct.compile.own_gaps import meets_by_pairs
from satreduct.compile.problems import Clauses, Problem, Refutation
from satreduct.errors import InputError, Notice, option
from satreduct.model import bits, neighbourhoods
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.clauses import Family, distinct, hit
from satreduct.model.keep import Keep, lower
from satreduct.model.scope import Scope
from satreduct.model.system import Hypergraph, Source

MOST_BYTES = 1 << 32

Layer = tuple[Packed, Indices]  # for each object, a clause and the class that it is about, or -1
Facts = Callable[[Indices, Indices], Witnesses]  # those of some objects, each with a class


def _asked(masks: Packed, classes: Indices, scope: Scope) -> Bools:
    asked = masks.any(axis=1) & scope.objects(len(masks))
    return np.asarray(asked if scope.only_class is None else asked & (classes == scope.only_class))


def _gains(system: Source, scope: Scope, layers: list[Layer], selection: int) -> Mapping[int, int]:
    owners = (np.flatnonzero(_asked(masks, classes, scope)) for masks, classes in layers)
    pieces = ((masks[xs], xs) for (masks, _), xs in zip(layers, owners, strict=True))
    return gains.of_clauses(pieces, np.ones(len(system.objects), np.intp), system.width, selection)


class ObjectClauses(Clauses):
    """Clauses that are all known at once, since each belongs to one object. An empty one asks nothing."""

    def __init__(self, system: Source, scope: Scope, layers: list[Layer], facts: Facts | None) -> None:
        super().__init__(system, scope)
        self._facts, self.has_witnesses, self.layers = facts, facts is not None, []
        for masks, classes in layers:
            asked = _asked(masks, classes, scope)
            xs = np.flatnonzero(asked)
            self.layers.append((masks, asked))
            layer = Family(masks[xs], np.stack([xs, classes[xs]], axis=1))
            self.known = self.known.join(layer.take(distinct(layer.masks)))
        self.known = self.known.minimal()
        self.complete = True

    def preserves(self, selection: int) -> bool:
        return bool(hit(self.known.masks, selection).all())

    def changed(self, selection: int) -> int:
        found = np.zeros(len(self.system.objects), bool)
        for masks, asked in self.layers:
            clock.spend(1e-5 + 3e-9 * masks.size)
            found |= asked & ~hit(masks, selection)
        return int(np.count_nonzero(found))

    def refute(self, selection: int) -> Refutation | None:
        unhit = self.known.take(np.flatnonzero(~hit(self.known.masks, selection))[:1])
        if not unhit.size:
            return None
        x, class_ = unhit.witnesses[0].tolist()
        return Refutation(x, bits.to_ints(unhit.masks)[0], at_class=class_ if class_ >= 0 else None)

    def witnesses(self) -> Witnesses:
        return self._facts(*self.known.witnesses.T) if self._facts else super().witnesses()


def _problem(system: Source, scope: Scope, layers: list[Layer], facts: Facts | None = None) -> Problem:
    exact = ObjectClauses(system, scope, layers, facts)
    if not scope.tolerance:
        return exact
    from satreduct.compile.budgets import Tolerant, by_layers

    return Tolerant(exact, by_layers(exact.layers, system.width, scope.tolerance))


class HittingSets(Lowering):
    """A hypergraph gives its clauses outright, one for each of its objects."""

    system: Hypergraph
    takes = ("object", "epsilon")
    monotone = True
    reason = "the clause {x} is not hit"

    def problem(self) -> Problem:
        return _problem(self.system, self.scope, self._layers())

    def gains(self, selection: int, coverings: int) -> Mapping[int, int]:
        return _gains(self.system, self.scope, self._layers(), selection)

    def _layers(self) -> list[Layer]:
        return [(self.system.clauses, np.full(len(self.system.clauses), -1))]


class EachCovering(TableLowering):
    takes = ("class_", "object", "epsilon")
    monotone = merges_rows = True

    def __init__(self, name: str, keep: Keep, system: Source, scope: Scope) -> None:
        super().__init__(name, keep, system, scope)
        self.by_all, is_lower = keep.each is all, keep.view is lower
        self.pessimistic = self.by_all == is_lower
        moves, side = "enters" if self.by_all else "leaves", "lower" if is_lower else "upper"
        self.reason = f"{{x}} {moves} the {side} approximation of class {{at}}"
        if self.pessimistic and is_lower and scope.only_object is None:
            self.gain = "significance"

    def problem(self) -> Problem:
        return self.clauses(with_facts=True)

    def clauses(self, with_facts: bool) -> Problem:
        return _problem(self.system, self.scope, self._layers(), self._witnesses if with_facts else None)

    def gains(self, selection: int, coverings: int) -> Mapping[int, int]:
        return _gains(self.system, self.scope, self._layers(), selection)

    @abstractmethod
    def _layers(self) -> list[Layer]: ...

    @abstractmethod
    def _facts(self, xs: Indices, classes: Indices) -> tuple[str, Packed]:
        """A predicate, and the coverings of which it holds for each of these objects and classes."""

    def _witnesses(self, xs: Indices, classes: Indices) -> Witnesses:
        heads = fill("weight({0},1). asked({0},{1}). ", xs + 1, classes)
        return Witnesses(heads, *self._facts(xs, classes), fill("{},{}", xs + 1, classes))

    @property
    def _everything(self) -> Packed:
        return bits.from_ints([self.system.everything], self.system.width)

    def _deciding(self, holding: Packed) -> Packed:
        """From the coverings that put a class in a view, those of which any one settles the vote."""
        return holding ^ self._everything if self.by_all else holding

    def _voted(self, holding: Packed, selection: int) -> Bools:
        return np.asarray(hit(self._deciding(holding), selection) != self.by_all)

    def _planes(self, many: int) -> NDArray[np.uint8]:
        shape = (many, 8 * bits.words(self.system.width), len(self.system.objects))
        if shape[0] * shape[1] * shape[2] > MOST_BYTES:
            raise InputError(
                f"{shape[2]:,} objects, {self.system.width:,} coverings and {many:,} classes are past the "
                f"limit of {MOST_BYTES >> 30} GB for multigranulation clauses"
            )
        return np.zeros(shape, np.uint8)

    @property
    def notices(self) -> tuple[Notice, ...]:
        found = []
        if self.system.metric_given and self.gaps_add_up and not self.system.gaps_add_up_in_groups:
            text = (
                f"{option('metric')} changes nothing here: {self.name} takes one covering at a time, and "
                f"none has two columns with a radius; see {option('group')}"
            )
            found.append(Notice(text, "idle-metric", "metric"))
        uncertain = (
            "these reducts keep coverings that make objects uncertain, and select no predictive features"
        )
        advice = (
            f"coverings that each tell more ({option('group')}, {option('subsets')}), "
            f"or {option('keep', 'positive-region')}"
        )
        return *found, *self.vacuous(uncertain if self.pessimistic else "no covering is needed", advice)


class EachLower(EachCovering):
    @cached_property
    def _within(self) -> Packed:
        """For each object, the coverings c with N_c(x) within the class of x."""
        if self.system.gap:
            meets = enumerate(meets_by_pairs(self.system))
            others = (coverings * (self.decision != j)[:, None] for j, coverings in meets)
            return np.asarray(reduce(np.bitwise_or, others) ^ self._everything)
        if bit_matrices.worth_it(self.system):
            found = np.repeat(self._everything, len(self.decision), axis=0)
            for j in range(len(self.system.classes)):
                xs, ys = np.flatnonzero(self.decision != j), np.flatnonzero(self.decision == j)
                found[xs] &= ~bit_matrices.meeting(self.system, xs, ys)
            return found
        octets = self._planes(1)[0]
        for c, group in enumerate(self.system.groups):
            octets[c // 8] |= neighbourhoods.certain(self.system, group).view(np.uint8) << c % 8
        return np.ascontiguousarray(octets.T).view(np.uint64)

    def _layers(self) -> list[Layer]:
        decision, classes, only = self.decision, len(self.system.classes), self.scope.only_class
        layers = [(self._deciding(self._within), decision)]
        if self.by_all and classes > 1:  # The empty selection alone puts x in other classes' approximations.
            other = (decision + 1) % classes
            other = other if only is None else np.where(decision == only, other, only)
            layers.append((np.broadcast_to(self._everything, self._within.shape), other))
        return layers

    def _facts(self, xs: Indices, classes: Indices) -> tuple[str, Packed]:
        return "within", self._within[xs] * (self.decision[xs] == classes)[:, None]

    def held(self, selection: int) -> Bools:
        """Whether each object is in the lower approximation of its class."""
        return self._voted(self._within, selection)

    @cached_property
    def extent(self) -> Extent:
        return Extent.lower(self.held(self.system.everything), self.decision, self.scope)

    def quality(self, selection: int) -> Fraction | None:
        """The dependency degree, unless that falls as coverings are added."""
        if self.by_all:
            return None
        held = Extent.lower(self.held(selection), self.decision, self.scope).objects
        return Fraction(held, len(self.system.objects))

    def belief(self, selection: int, changed: int) -> Fraction | None:
        """The lower approximations hold the preserved objects and those with a changed view, each once.

        But under no covering, every class has all of U.
        """
        if self.gain != "significance":
            return None
        if not selection and self.scope.only_class is None:
            return Fraction(len(self.system.classes))
        return Fraction(self.extent.objects + changed, len(self.system.objects))


class EachUpper(EachCovering):
    @cached_property
    def meets(self) -> list[Packed]:
        """For each class and object, the coverings c with N_c(x) meeting the class."""
        if self.system.gap:
            return meets_by_pairs(self.system)
        octets = self._planes(len(self.system.classes))
        if bit_matrices.worth_it(self.system):
            classes = (np.flatnonzero(self.decision == j) for j in range(len(octets)))
            return [bit_matrices.meeting(self.system, np.arange(len(self.decision)), ys) for ys in classes]
        for c, group in enumerate(self.system.groups):
            places, table = neighbourhoods.met(self.system, group)
            flags = table.T.view(np.uint8) << c % 8
            always = table.all(axis=0)
            octets[always, c // 8] |= 1 << c % 8
            octets[~always, c // 8] |= flags[~always].take(places, axis=1)
        return [np.ascontiguousarray(planes.T).view(np.uint64) for planes in octets]

    @cached_property
    def holding(self) -> list[Packed]:
        """For each class and object, the coverings that put the class in the object's view."""
        return self.meets

    def _layers(self) -> list[Layer]:
        return [(self._deciding(some), np.broadcast_to(j, len(some))) for j, some in enumerate(self.holding)]

    def _facts(self, xs: Indices, classes: Indices) -> tuple[str, Packed]:
        meets = np.array([self.meets[j][x] for x, j in zip(xs, classes, strict=True)], np.uint64)
        return "meets", meets.reshape(len(xs), bits.words(self.system.width))

    def _extent(self, selection: int) -> Extent:
        held = [self._voted(meets, selection) for meets in self.meets]
        return Extent.upper(np.transpose(held), self.scope)

    @cached_property
    def extent(self) -> Extent:
        return self._extent(self.system.everything)

    def plausibility(self, selection: int) -> Fraction | None:
        if not self.pessimistic or self.scope.only_object is not None:
            return None
        return Fraction(self._extent(selection).memberships, len(self.system.objects))
