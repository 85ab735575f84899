"""What rules are made of, on plain arrays: conditions, conclusions, and batches of rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import ceil
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from satreduct import clock
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.columns import narrow

Premises = NDArray[np.int32]  # a row of conditions for each rule, padded with NONE
NONE = -1
_CHUNK = 1 << 18  # words that are worked on at once


class Demands(NamedTuple):
    """When a rule holds, and which of the minimal rules are wanted.

    A classifier also takes rules that could not reach the confidence, unless it is `strict`.
    """

    min_confidence: Fraction = Fraction(1)
    min_support: int = 1
    max_size: int | None = None
    strict: bool = True

    def scaled(self, factor: float) -> "Demands":
        """For so many times the objects. A support of 1 demands nothing, and stays."""
        return self._replace(min_support=ceil(self.min_support * factor)) if self.min_support > 1 else self

    def exceptions(self, positives: int, negatives: int) -> Indices:
        """For each support up to `positives`, how many of the negatives a rule may match."""
        p, q = self.min_confidence.as_integer_ratio()
        supports = np.arange(positives + 1, dtype=np.intp if q < 1 << 31 else object)
        return np.asarray(np.minimum(supports * (q - p) // p, negatives), np.intp)

    def hold(self, support: Indices, matched: Indices) -> Bools:
        allowed = self.exceptions(int(support.max(initial=0)), int(matched.max(initial=0)))
        return np.asarray((support > 0) & (matched - support <= allowed[support]))

    def allow(self, support: Indices, matched: Indices) -> Bools:
        return (support >= self.min_support) & (self.hold(support, matched) | (not self.strict))

    def accepted(self, rules: "RuleBatch") -> "RuleBatch":
        """Those that a classifier may have."""
        return rules.take(self.allow(rules.support, rules.matched) & (rules.sizes > 0))


class RuleBatch(NamedTuple):
    """Rules by the numbers of their conditions and conclusions."""

    premises: Premises
    conclusions: Indices
    support: Indices
    matched: Indices

    @classmethod
    def join(cls, batches: Sequence["RuleBatch"]) -> Self:
        width = max((batch.premises.shape[1] for batch in batches), default=0)
        premises = np.full((sum(len(batch.support) for batch in batches), width), NONE, np.int32)
        start = 0
        for batch in batches:
            rules, size = batch.premises.shape
            premises[start : start + rules, :size] = batch.premises
            start += rules
        return cls(premises, *np.hstack([np.zeros((3, 0), np.intp), *(batch[1:] for batch in batches)]))

    def take(self, rules: Indices | Bools | slice) -> "RuleBatch":
        return RuleBatch._make(array[rules] for array in self)

    def laplace(self, outcomes: int) -> NDArray[np.float64]:
        return (self.support + 1) / (self.matched + outcomes)

    def strongest(self, outcomes: int) -> Indices:
        """An order by Laplace's estimate, and then by support, size, conclusion and conditions."""
        ranks = np.unique(-self.laplace(outcomes), return_inverse=True)[1]
        lacking = self.support.max(initial=0) - self.support
        keys = (ranks, lacking, self.sizes, self.conclusions, *self.premises.T + 1)[::-1]
        return np.lexsort([narrow(key, key.max(initial=0)) for key in keys])  # Narrow keys sort by radix.

    @property
    def sizes(self) -> Indices:
        return np.asarray((self.premises != NONE).sum(axis=1))


def pad(premises: Sequence[Sequence[int]]) -> Premises:
    width = max(map(len, premises), default=0)
    rows = [[*premise, *[NONE] * (width - len(premise))] for premise in premises]
    return np.array(rows, np.int32).reshape(len(rows), width)


def in_order(premises: Premises) -> Premises:
    """The same premises, each with its conditions in rising order before its padding."""
    ordered = np.sort(premises.view(np.uint32), axis=1).view(np.int32)
    return ordered[:, : (ordered != NONE).any(axis=0).sum()]


def merged(rules: RuleBatch) -> tuple[RuleBatch, Indices]:
    """The distinct rules, and how often each occurs."""
    rules = rules._replace(premises=in_order(rules.premises))
    order = np.lexsort([*rules.premises.T[::-1], rules.conclusions])
    keys = np.column_stack([rules.premises, rules.conclusions.astype(np.int32)])[order]
    starts = np.flatnonzero(np.append(True, (keys[1:] != keys[:-1]).any(axis=1))[: len(order)])
    return rules.take(order[starts]), np.diff(starts, append=len(order))


@dataclass(frozen=True, eq=False)
class RuleSpace:
    """Conditions and conclusions, each as the set of the objects that meet it.

    The bounds on one side of a column form a chain, from the widest to the narrowest: `narrows[c]` says that
    condition c follows c - 1 in one. Condition c contradicts those in `range(*rivals[c])`. Likewise
    `strengthens[k]` says that conclusion k is the next stronger after k - 1, and `usable[k]` holds the
    conditions that a rule for k may use.
    """

    objects: int
    conditions: Packed
    own: Packed  # the same, without the objects that only a wildcard lets in
    narrows: Bools
    rivals: Indices
    conclusions: Packed
    strengthens: Bools
    usable: Bools

    @cached_property
    def by_object(self) -> Packed:
        """For each object, the conditions that it meets."""
        return bits.transpose(self.conditions, self.objects)

    @cached_property
    def extents(self) -> Packed:
        """The objects of each condition, and all objects at the place NONE."""
        return np.vstack([self.conditions, bits.pack(np.ones((1, self.objects), bool))])

    def take(self, objects: Indices) -> "RuleSpace":
        met, own, inside = (within(sets, objects) for sets in (self.conditions, self.own, self.conclusions))
        return replace(self, objects=len(objects), conditions=met, own=own, conclusions=inside)

    def members(self, conclusion: int) -> Bools:
        return bits.unpack(self.conclusions[[conclusion]], self.objects).ravel()

    def supported(self, rules: RuleBatch) -> Bools:
        """The objects that support one of the rules."""
        found = np.zeros((1, self.extents.shape[1]), np.uint64)
        for some in map(rules.take, chunks(len(rules.support), found.size)):
            found |= np.bitwise_or.reduce(
                matches(self.extents, some.premises) & self.conclusions[some.conclusions]
            )
        return bits.unpack(found, self.objects).ravel()

    def count(self, premises: Premises, conclusions: Indices) -> RuleBatch:
        """These rules with their support and matches."""
        support, matched = np.zeros((2, len(premises)), np.intp)
        for part in chunks(len(premises), self.extents.shape[1]):
            clock.check()
            found = matches(self.extents, premises[part])
            matched[part] = bits.sizes(found)
            support[part] = bits.sizes(found & self.conclusions[conclusions[part]])
        return RuleBatch(premises, conclusions, support, matched)


def matches(extents: Packed, premises: Premises) -> Packed:
    """The objects that meet each premise."""
    found = np.tile(extents[NONE], (len(premises), 1))
    for conditions in premises.T:
        found &= extents.take(conditions, axis=0)
    return found


def chunks(rows: int, words: int) -> list[slice]:
    """Slices of so many rows of so many words, each small enough to stay in the cache."""
    step = max(1, _CHUNK // max(1, words))
    return [slice(start, start + step) for start in range(0, rows, step)]


def within(sets: Packed, members: Indices) -> Packed:
    """The sets with only these members, which are numbered anew."""
    return bits.transpose(bits.transpose(sets, 64 * sets.shape[1])[members], len(sets))
