"""A random sample of the minimal rules, for tables that have too many to list.

A draw starts from one object, the *seed*, and adds conditions that it meets: each time the best by Gini gain
of a few random ones, until no object of another class is matched that the seed's cells could exclude. Then
needless conditions go and bounds are widened. Objects that few rules cover so far are likelier seeds. Many
draws go on at once, as rows of arrays.
"""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from satreduct import clock
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.domain import Floats
from satreduct.rules.space import NONE, Demands, Premises, RuleBatch, RuleSpace, matches

LEAST_DRAWS = 2048
_WORK = 150_000_000  # draws, times the conditions tried in a step, times the words in a set of objects
_AT_ONCE = 256  # draws, or fewer if a step would not fit in `_STEP` words
_STEP = 1 << 19


class Sampler:
    """`decision` has each object's conclusion."""

    def __init__(self, space: RuleSpace, decision: Indices, demands: Demands, seed: int) -> None:
        self._space, self._decision, self._demands = space, decision, demands
        self._own = bits.transpose(space.own, space.objects)
        self._random = np.random.default_rng(seed)
        self._tries = max(2, isqrt(16 * int((~space.narrows).sum())))
        self._at_once = min(_AT_ONCE, max(8, _STEP // (self._tries * bits.words(space.objects))))
        self._widest = np.maximum.accumulate(np.where(space.narrows, 0, np.arange(len(space.narrows))))
        self._exceptions = demands.exceptions(space.objects, space.objects)

    def usual_draws(self, rows: int, share: float) -> int:
        """That share of two for each row, within a bound on the work."""
        affordable = _WORK // (self._tries * bits.words(self._space.objects))
        return max(LEAST_DRAWS, int(share * min(2 * rows, affordable)))

    def draw(self, draws: int, minimal: bool) -> Iterator[RuleBatch]:
        """Unless they are to be `minimal`, premises stay as they grew."""
        covered = np.zeros(self._space.objects)
        for done in range(0, draws, self._at_once):
            chances = 1 / (1 + covered) ** 2
            seeds = self._random.choice(
                len(covered), min(self._at_once, draws - done), p=chances / chances.sum()
            )
            drawn, support = self._from(seeds, minimal)
            covered += bits.unpack(support, len(covered)).sum(axis=0, dtype=np.int16)
            yield drawn

    def covering(self, objects: Bools) -> Iterator[RuleBatch]:
        """Rules that hold, until each of these objects supports one or has been a seed."""
        left = objects.copy()
        while left.any():
            seeds = self._random.permutation(np.flatnonzero(left))[: self._at_once]
            rules, support = self._from(seeds, minimal=True)
            good = self._demands.allow(rules.support, rules.matched)
            left &= ~bits.unpack(np.bitwise_or.reduce(support[good])[None], len(left))[0]
            left[seeds] = False
            yield rules.take(good)

    def _from(self, seeds: Indices, minimal: bool) -> tuple[RuleBatch, Packed]:
        """A rule for each seed, and the objects that support it."""
        inside = self._space.conclusions[self._decision[seeds]]
        grown = self._grow(seeds, inside)
        premises = self._generalised(grown, inside) if minimal else grown
        matched = matches(self._space.extents, premises)
        rules = RuleBatch(premises, self._decision[seeds], bits.sizes(matched & inside), bits.sizes(matched))
        return rules, matched & inside

    def _grow(self, seeds: Indices, inside: Packed) -> Premises:
        space, demands, extents = self._space, self._demands, self._space.extents
        met = bits.unpack(self._own[seeds], len(space.narrows))
        narrowest = self._narrowest(met)
        choices = (narrowest != NONE).sum(axis=1)
        inseparable = matches(extents, narrowest) & ~inside
        floor = bits.sizes(inseparable)
        active, positives, negatives = np.arange(len(seeds)), inside, extents[NONE] & ~inside & ~inseparable
        support, others = bits.sizes(positives), bits.sizes(negatives)
        steps: list[Indices] = []
        while len(steps) != demands.max_size:
            clock.check()
            going = (others > 0) & (others + floor[active] > self._exceptions[support])
            active, positives, negatives = active[going], positives[going], negatives[going]
            if not len(active):
                break
            tried = self._proposals(narrowest[active], choices[active], met[active], negatives)
            sets = extents[tried]
            p, n = (bits.sizes(sets & side[:, None]) for side in (positives, negatives))
            gains = _gini(p, n, support[going, None], others[going, None])
            gains[:, -1] = -1  # The last is sure to exclude a negative, and only stands by.
            gains[(n == others[going, None]) | (p < demands.min_support)] = -np.inf
            rows = np.flatnonzero(gains.max(axis=1) > -np.inf)
            best = rows, gains[rows].argmax(axis=1)
            positives, negatives = positives[rows] & sets[best], negatives[rows] & sets[best]
            active, support, others = active[rows], p[best], n[best]
            steps.append(np.full(len(seeds), NONE))
            steps[-1][active] = tried[best]
        return np.array(steps, np.int32).reshape(len(steps), len(seeds)).T

    def _narrowest(self, met: Bools) -> Premises:
        """For each seed, the narrowest condition that it meets in each chain."""
        last = met.copy()
        last[:, :-1] &= ~(met[:, 1:] & self._space.narrows[1:])
        counts = last.sum(axis=1)
        found = np.full((len(met), counts.max()), NONE, np.int32)
        found[np.arange(counts.max()) < counts[:, None]] = np.nonzero(last)[1]
        return found

    def _proposals(self, narrowest: Premises, choices: Indices, met: Bools, negatives: Packed) -> Indices:
        """Random conditions that each seed meets, and last one that its first negative does not."""
        random, rows = self._random, np.arange(len(met))
        last = narrowest[rows[:, None], random.integers(choices[:, None], size=(len(rows), self._tries))]
        word = (negatives != 0).argmax(axis=1)
        members = negatives[rows, word]
        first = 64 * word + np.bitwise_count(~members & (members - np.uint64(1)))
        separating = met & ~bits.unpack(self._space.by_object[first], met.shape[1])
        standby = (separating * random.integers(1, 256, met.shape[1], np.uint8)).argmax(axis=1)
        return np.column_stack([random.integers(self._widest[last], last + 1), standby])

    def _generalised(self, grown: Premises, inside: Packed) -> Premises:
        """From the last condition to the first, widen or drop it as long as that lets no negative in."""
        extents, narrows = self._space.extents, np.append(self._space.narrows, False)
        premises = grown.copy()
        passing = [extents[NONE] & ~inside & ~matches(extents, grown)]
        for conditions in grown.T[:-1]:
            passing.append(passing[-1] & extents[conditions])
        later = np.tile(extents[NONE], (len(grown), 1))
        for conditions in premises.T[::-1]:
            critical = passing.pop() & later
            conditions[~critical.any(axis=1)] = NONE
            rows = np.arange(len(grown))
            while len(rows := rows[narrows[conditions[rows]]]):
                rows = rows[~(critical[rows] & extents[conditions[rows] - 1]).any(axis=1)]
                conditions[rows] -= 1
            later &= extents[conditions]
        return premises


def _gini(p: Indices, n: Indices, positives: Indices, negatives: Indices) -> Floats:
    """Ranks keeping p positives and n negatives as Gini gain does, and is negative if confidence falls."""
    contrast, kept = p / positives - n / negatives, (p + n).astype(float)
    return np.asarray(contrast * np.abs(contrast) / np.maximum(1, kept * (positives + negatives - kept)))
