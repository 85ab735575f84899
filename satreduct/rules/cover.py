"""The fewest rules that cover every object that some rule covers.

This is set cover, and so a minimum hitting set: each object gives the clause of the rules that cover it. A
greedy cover is the upper bound. The objects are learned on demand, those that few rules cover first.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from satreduct import clock, memory, tuning
from satreduct.engines.implicit import ImplicitHittingSet, distinct_by_size
from satreduct.engines.minimum import disjoint_clauses, greedy, pruned
from satreduct.model import bits
from satreduct.model.bits import Indices, Packed
from satreduct.model.clauses import hit
from satreduct.rules.result import Covered, Rules
from satreduct.rules.sampling import Sampler
from satreduct.rules.space import NONE, Demands, RuleBatch, RuleSpace, chunks, matches, merged, within

_ADDED = 8  # objects a round, at least
_PAIRS = 200_000_000  # words that `_apart` may work through
_POOL = 1 << 21  # rules times words of objects, that are taken from an incomplete list


class SetCover:
    """`chosen` always covers the union of the sets, and no cover has fewer than `bound`.

    Of equal sets it takes the first. No set may be empty.
    """

    def __init__(self, sets: Packed) -> None:
        self._places = distinct_by_size(sets)
        clauses = bits.transpose(sets[self._places], 64 * sets.shape[1])
        sizes = bits.sizes(clauses)
        order = np.argsort(sizes, kind="stable")
        self._clauses = clauses[order[sizes[order] > 0]]
        self._prices = np.ones(len(self._places), np.int64)
        self._search = ImplicitHittingSet(len(self._places), self._completed(0), self._uncovered)

    @property
    def chosen(self) -> Indices:
        return self._places[bits.members(self._search.minimum.best or 0)]

    @property
    def bound(self) -> int:
        return self._search.minimum.lower

    def improve(self, work: float) -> None:
        """Bring the bounds together, for so much work."""
        clock.attempt(work, self._search.run)

    def _completed(self, start: int) -> int:
        return pruned(self._clauses, greedy(self._clauses, self._prices, start), self._prices)

    def _uncovered(self, selection: int) -> Packed:
        """The clauses of uncovered objects: all of which no two share a set, and at least a few.

        The selection is also completed to a cover, which may be the best so far.
        """
        if selection:
            self._search.minimum.offer(self._completed(selection))
        clauses = self._clauses[~hit(self._clauses, selection)]
        disjoint = disjoint_clauses(clauses)
        others = [place for place in range(min(_ADDED, len(clauses))) if place not in disjoint]
        return clauses[[*disjoint, *others][: max(len(disjoint), _ADDED)]]


def fits(found: Rules, space: RuleSpace) -> bool:
    """Whether there is room for the objects of every rule, twice, and once for each union that it serves."""
    return memory.affords(2 * len(found) * space.extents[0].nbytes * (1 + int(space.strengthens.sum())))


def of_all(found: Rules, space: RuleSpace) -> Iterator[Rules]:
    """Ever better covers. Each class gets the same effort, and only with a deadline does the proof go on."""
    problems = list(_problems(space, found.batch))

    def best() -> Rules:
        return _cover(found, space, problems, sum(problem.bound for _, problem in problems))

    yield best()
    efforts = [tuning.active.cover_work]
    if clock.left() < math.inf:
        efforts.append(math.inf)
    for effort in efforts:
        for _, problem in problems:
            try:
                problem.improve(effort)
            finally:  # What was reached counts, at a timeout or Ctrl-C too.
                yield best()


def of_some(
    found: Rules, space: RuleSpace, demands: Demands, wanted: Sequence[int], decision: Indices | None
) -> Iterator[Rules]:
    """A greedy cover, where the list is incomplete or too long.

    Given the `decision` of certain rules for single classes, sampled rules cover the objects that are left,
    and objects that no rule can share give a bound.
    """
    batch = found.batch.take(slice(_POOL // space.extents.shape[1]))
    if decision is not None:
        sampler = Sampler(space, decision, demands, 0)
        batch = merged(RuleBatch.join([batch, *sampler.covering(np.isin(decision, wanted))]))[0]
        batch = batch.take(batch.strongest(len(space.conclusions)))
    problems = list(_problems(space, batch))
    found = replace(found, batch=batch, total=max(found.total, len(batch.support)))
    found = _cover(found, space, problems, len(problems))
    yield found
    if decision is not None and found.covered:
        weak = space.supported(found.batch) & ~space.supported(found.batch.take(slice(len(found) // 2)))
        objects = np.concatenate([np.flatnonzero(weak), np.flatnonzero(space.supported(found.batch) & ~weak)])
        bound = sum(_apart(space, k, objects[decision[objects] == k]) for k in wanted)
        yield replace(found, covered=found.covered._replace(bound=bound))


def _cover(found: Rules, space: RuleSpace, problems: list[tuple[Indices, SetCover]], bound: int) -> Rules:
    chosen = sorted(place for places, problem in problems for place in places[problem.chosen])
    batch = found.batch.take(np.array(chosen, np.intp))
    covered = Covered(int(space.supported(batch).sum()), bound)
    return replace(found, batch=batch, kind="cover", covered=covered)


def _problems(space: RuleSpace, rules: RuleBatch) -> Iterator[tuple[Indices, SetCover]]:
    """The rules of each class, or of each chain of unions, and the problem of covering with them.

    A rule covers its support once for its own union of classes, and once for each weaker one.
    """
    chains = np.cumsum(~space.strengthens)
    for chain in np.unique(chains[rules.conclusions]):
        places = np.flatnonzero(chains[rules.conclusions] == chain)
        conclusions = np.flatnonzero(chains == chain)
        inside = np.flatnonzero(space.members(conclusions[0]))
        extents, members = within(space.extents, inside), within(space.conclusions, inside)
        sets = np.zeros((len(places), len(conclusions), extents.shape[1]), np.uint64)
        for part in chunks(len(places), extents.shape[1]):
            clock.check()
            some = rules.take(places[part])
            support = matches(extents, some.premises) & members[some.conclusions]
            sets[part] = support[:, None] * (some.conclusions[:, None] >= conclusions)[..., None]
        yield places, SetCover(sets.reshape(len(places), -1))


def _apart(space: RuleSpace, conclusion: int, objects: Indices) -> int:
    """How many of these objects, from the first on, can be picked so that no certain rule matches two.

    Such a rule exists if all the conditions that both objects meet leave no object of another class.
    """
    negatives = space.extents[NONE] & ~space.conclusions[conclusion]
    conditions = int(bits.sizes(space.by_object[objects[:1]]).sum()) + 1
    objects, picked = objects[: math.isqrt(_PAIRS // (conditions * len(negatives))) + 1], 0
    met = bits.unpack(space.by_object[objects], len(space.narrows))
    while len(met):
        clock.check()
        first, met, picked = met[0], met[1:], picked + 1
        left = np.tile(negatives, (len(met), 1))
        for c in np.flatnonzero(first):
            left[met[:, c]] &= space.conditions[c]
        met = met[left.any(axis=1)]
    return picked
