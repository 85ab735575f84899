"""How rules decide, on plain arrays, and how their probabilities are made to hold on new rows."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satreduct import clock
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.domain import Floats
from satreduct.rules.space import NONE, RuleBatch, chunks, matches

_FLOOR = 0.02  # the share of all votes that each class gets besides its own
_ROUNDS = 30
_STEADY = 5  # objects of each class that hold its base in place
_LEAD = 1.001  # of a rule's class over the next, at least


class Decisions(NamedTuple):
    """For each row: the classes' probabilities, how many rules fired, and the winner's strongest, or -1."""

    shares: Floats
    fired: Indices
    reason: Indices


class Voters(NamedTuple):
    """Rules with `weights`. A row that no rule matches gets the `default` shares.

    If they are `ordered`, the first that matches gives its weight to its class, and the rest of 1 to the
    `base` shares. Otherwise the weights add up, and a class's probability is in proportion to its `base`
    times a `power` of its votes over its default share, to which the `floor` adds a part of their sum.
    """

    rules: RuleBatch
    weights: Floats
    default: Floats
    base: Floats
    ordered: bool
    power: float = 1
    floor: float = 0

    def shares_by_rule(self) -> Floats:
        """Of ordered rules: the probabilities that each gives, and last the default."""
        shares = (1 - self.weights[:, None]) * self.base
        shares[np.arange(len(shares)), self.rules.conclusions] += self.weights
        return np.vstack([shares, self.default])

    def fired(self, extents: Packed, rows: int) -> Iterator[tuple[slice, Bools]]:
        """For some rules at a time, the rows on which each fires. Of ordered rules only the first does."""
        open_rows = extents[NONE]
        for part in chunks(len(self.weights), rows // 8):
            clock.check()
            found = matches(extents, self.rules.premises[part])
            if self.ordered:
                left = np.bitwise_and.accumulate(np.vstack([open_rows, ~found]))
                found, open_rows = found & left[:-1], left[-1]
            yield part, bits.unpack(found, rows)

    def votes(self, extents: Packed, rows: int) -> tuple[Floats, Indices, Indices]:
        """For each row: each class's votes, how many rules fired, and each class's first rule."""
        votes, fired = np.zeros((rows, len(self.default))), np.zeros(rows, np.intp)
        first = np.full(votes.shape, NONE)
        for part, fires in self.fired(extents, rows):
            rule, row = bits.places(fires)
            rule += part.start
            cell = row * len(self.default) + self.rules.conclusions[rule]
            np.add.at(votes.ravel(), cell, self.weights[rule])
            np.minimum.at(first.ravel().view(np.uintp), cell, rule.astype(np.uintp))
            fired += np.bincount(row, minlength=rows)
        return votes, fired, first

    def decide(self, extents: Packed, rows: int) -> Decisions:
        votes, fired, first = self.votes(extents, rows)
        if self.ordered:
            shares = self.shares_by_rule()[first.max(axis=1)]
        else:
            ratios = _evidence(votes / self.default, self.floor)
            shares = self.base * (ratios / ratios.max(axis=1, keepdims=True)) ** self.power
        shares = _scaled(np.where(fired[:, None], shares, self.default))
        return Decisions(shares, fired, first[np.arange(rows), shares.argmax(axis=1)])


def of_list(rules: RuleBatch, counts: Floats, doubt: float) -> Voters:
    """`counts` has the classes of the objects that each rule decides, and last of the others.

    Each estimate counts `doubt` more objects that follow the class shares. A rule's class stays on top.
    """
    prior = _scaled(counts.sum(axis=0) + 1e-3)
    shares = _scaled(counts + doubt * prior)
    own = prior[rules.conclusions]
    weights = (shares[np.arange(len(own)), rules.conclusions] - own) / np.maximum(1 - own, 1e-9)
    behind = _LEAD * prior.max() - own
    default, commonest = shares[-1], (counts[-1] + prior).argmax()
    if default.argmax() != commonest:
        default[commonest] = _LEAD * default.max()
    return Voters(rules, np.maximum(weights, behind / (1 + behind)), _scaled(default), prior, True)


def calibrated(voters: Voters, ratios: Floats, truth: Indices, keep_winners: bool) -> Voters:
    """With the power and base that fit held-out rows best. `ratios` has votes over default shares.

    Each round takes half a Newton step for the power, and scales each class's base towards its count.
    """
    prior, floor = voters.default, 0 if keep_winners else _FLOOR
    evidence = np.log(_evidence(ratios, floor) * (prior if keep_winners else 1))
    evidence -= evidence.max(axis=1, keepdims=True)
    true, seen = evidence[np.arange(len(truth)), truth], np.bincount(truth, minlength=len(prior))
    power, base = 1.0, np.ones(len(prior)) if keep_winners else prior
    for _ in range(_ROUNDS):
        clock.check()
        shares = _scaled(base * np.exp(power * evidence))
        means = (shares * evidence).sum(axis=1)
        slope = (true - means).sum() - (power - 1)
        bend = ((shares * evidence**2).sum(axis=1) - means**2).sum() + 1
        power = max(0.01, power + float(np.clip(slope / bend, -1, 1)) / 2)
        if not keep_winners:
            base = base * (seen + _STEADY) / (shares.sum(axis=0) + _STEADY * base / prior)
    return voters._replace(floor=floor, power=power, base=_scaled(prior**power if keep_winners else base))


def _evidence(ratios: Floats, floor: float) -> Floats:
    """Every row gives a tenth of a vote to the class shares."""
    return np.asarray(ratios + 0.1 + floor * ratios.sum(axis=1, keepdims=True))


def _scaled(shares: Floats) -> Floats:
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))
