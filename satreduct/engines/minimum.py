"""A hitting set of least size or cost, for the best reducts, the fewest rules and the fewest cuts alike.

It starts from a greedy one, and from disjoint clauses as a lower bound. A compiled search suits dense
clauses, whose optimum is small. RC2 suits sparse ones, of which many are disjoint. Which goes first is
settled by the clauses, and then they take turns, counted in work.
"""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import clock, tuning
from satreduct.engines import LEAST, schedule
from satreduct.kernels import jit
from satreduct.model import bits
from satreduct.model.bits import Bools, Indices, Packed
from satreduct.model.clauses import hit
from satreduct.model.cubes import Bounds

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from satreduct.kernels.optimum.engine import Bounded

MANY_DISJOINT = 8  # clauses, with which a family is sparse
DEEPEST = 20  # coverings: with a larger optimum it is not dense
NARROW = 64  # coverings, up to which the search keeps up with RC2 on sparse clauses too
FEW_LITERALS, MOST_LITERALS = 3000, 1_000_000  # of dense clauses: for RC2 to go first, and to join in
RC2_ALONE, SEARCH_ALONE, SHORT_TRIAL = 0.25, 0.5, 0.01  # work: on sparse clauses, dense ones, and few
SHARE = 8  # the method that suits the clauses works so many times as much as the other
CLIMB_SHARE = 0.25  # of the search's work, for the lower bound
MOST_WORDS = 1 << 29  # of address space for the search's lists, most of which is never touched
SAMPLE = 2048  # dense clauses, by which a greedy step is chosen

Prices = Sequence[int] | NDArray[np.int64]


class Minimum:
    """What is known of the least size, or else cost, within some bounds: the `best` set, and a `lower` bound.

    Once it is `closed`, `ties` may have other sets as good as the best. `engine` is then the one to list them
    all, unless they are `listed` already. `on_change` is called whenever a bound moves.
    """

    def __init__(self, width: int, bounds: Bounds, by_size: bool = True) -> None:
        self.bounds, self.by_size = bounds, by_size
        self.measure = int.bit_count if by_size else bounds.cost
        self.prices: Sequence[int] = (1,) * width if by_size else bounds.costs
        self.allowed = (1 << width) - 1 & ~bounds.forbid
        self.best: int | None = None
        self.lower = self.measure(bounds.require)
        self.ties: list[int] = []
        self.engine, self.listed = "", False
        self.on_change: Callable[[], object] = lambda: None
        limit = bounds.max_size if by_size else bounds.max_cost
        self._limit = sum(self.prices) if limit is None else limit

    @property
    def most(self) -> int:
        """What a better set may measure."""
        return self._limit if self.best is None else self.measure(self.best) - 1

    @property
    def closed(self) -> bool:
        return self.lower > self.most

    @property
    def next_to_refute(self) -> int:
        """A limit that is worth refuting on the way up."""
        return self.lower if self.by_size else self.lower + (self.most - self.lower) // 3

    def within(self, most: int) -> Bounds:
        return self.bounds._replace(max_size=most) if self.by_size else self.bounds._replace(max_cost=most)

    def offer(self, found: int) -> None:
        if self.within(self.most).allow(found):
            self.best = found
            self.on_change()

    def refuted(self, most: int) -> None:
        """Nothing measures so little."""
        if (lower := min(most, self.most) + 1) > self.lower:
            self.lower = lower
            self.on_change()


class Means(NamedTuple):
    """How to minimise. `engine` may say `sat` for RC2 alone, or `search`. So many `ties` are wanted.

    If the bound on the size is known to be the least, it is `size_first`. `search` may give the search for
    some bounds, where it is kept for later. `trial` is the work of RC2 alone on a small job, which may spare
    loading the search.
    """

    engine: str = "auto"
    ties: float = 1
    size_first: bool = False
    jobs: int | None = 1
    executor: "Executor | None" = None
    search: "Callable[[Bounds], Bounded] | None" = None
    trial: float = SHORT_TRIAL


def minimise(minimum: Minimum, clauses: Packed, means: Means) -> None:
    """The bounds must require nothing. It may stay open, where the only method in reach ignores a bound."""
    if minimum.bounds.forbid:
        clauses = clauses & bits.from_ints([minimum.allowed], len(minimum.prices))
    sizes = bits.sizes(clauses)
    shortest = np.argsort(sizes.astype(np.min_scalar_type(64 * clauses.shape[1])), kind="stable")[:4096]
    disjoint = bits.to_ints(clauses[shortest[disjoint_clauses(clauses[shortest])]])
    if not sizes.all() or len(disjoint) > (minimum.bounds.max_size or math.inf):
        minimum.refuted(minimum.most)
        return
    minimum.refuted(sum(min(minimum.prices[c] for c in bits.members(clause)) for clause in disjoint) - 1)
    if not minimum.closed:
        _Turns(minimum, clauses, int(sizes.sum()), means).run(len(disjoint))


def disjoint_clauses(clauses: Packed) -> list[int]:
    """The place of each clause that shares no covering with those taken before it."""
    found, used = [], 0
    for place, clause in enumerate(bits.to_ints(clauses)):
        if not clause & used:
            found.append(place)
            used |= clause
    return found


class _Turns:
    def __init__(self, minimum: Minimum, clauses: Packed, literals: int, means: Means) -> None:
        self.minimum, self.clauses, self.literals, self.means = minimum, clauses, literals, means
        self.searches = means.engine != "sat" and jit.available()
        self.solves = means.engine != "search" and any(minimum.prices)
        # Whether every hitting set that ties with the best is minimal.
        self.all_minimal = minimum.by_size or means.size_first or all(minimum.prices)
        self.greedy_size: int | None = None
        self.steps, self.searched = self._search(), 0.0

    def run(self, disjoint: int) -> None:
        """RC2 has no answer before its last. A greedy one is held back, so that only a timeout shows it."""
        sparse = self.solves and disjoint >= MANY_DISJOINT
        held = greedy(self.clauses, self.minimum.prices) if sparse and clock.left() < math.inf else None
        try:
            self._take_turns(sparse)
        except clock.TimeUp:
            if held is not None:
                self._offer(held)
            raise

    def _take_turns(self, sparse: bool) -> None:
        minimum, trial, dense = self.minimum, self.means.trial, False
        if not sparse:
            self._start_greedily()
            dense = (self.greedy_size or 0) <= DEEPEST and not minimum.closed
        with closing(self.steps):
            if not dense and len(minimum.prices) <= NARROW:
                self._solve(trial, 1)
            elif not (dense and self.searches):
                self._solve(RC2_ALONE if sparse else trial, 1 / SHARE)
            elif self.literals <= FEW_LITERALS:
                self._solve(trial, SHARE)
            elif self.literals <= MOST_LITERALS:
                self._search_until(SEARCH_ALONE)
                self._solve(-SEARCH_ALONE / SHARE, SHARE)
            self._search_until(math.inf)
        if self.searches and dense and self.all_minimal and not minimum.engine:
            minimum.engine = LEAST

    def _start_greedily(self) -> None:
        if self.greedy_size is None:
            found = greedy(self.clauses, self.minimum.prices)
            self.greedy_size = found.bit_count()
            self.searches = self.searches and len(self.clauses) * self.greedy_size <= MOST_WORDS
            self._offer(found)

    def _offer(self, hitting: int) -> None:
        self.minimum.offer(pruned(self.clauses, hitting, self.minimum.prices))

    def _solve(self, head_start: float, share: float) -> None:
        """Run RC2. After its head start, the search does `share` times its work."""
        minimum, means = self.minimum, self.means
        if not self.solves or minimum.closed:
            return
        from satreduct.engines.maxsat import CoreGuided

        # Among the shortest, each covering also bears a price that outweighs all costs.
        penalty = sum(minimum.prices) + 1 if means.size_first else 0
        rebate = penalty * (minimum.bounds.max_size or 0)
        solver = CoreGuided(self.clauses, [price + penalty for price in minimum.prices])
        many = min(means.ties, tuning.active.rc2_ties) if self.all_minimal else 1
        counter, searched = clock.WorkCounter(), self.searched

        def take_up() -> None:
            minimum.refuted(solver.bound - rebate - 1)
            if solver.found and minimum.measure(solver.found[0]) <= minimum.most:
                self._offer(solver.found[0])

        def goes_on() -> bool:
            take_up()
            work = counter.work - (self.searched - searched)
            if solver.bound - rebate > minimum.most:
                # Only ties are left, which the search lists faster if the clauses are dense.
                return many > 1 and minimum.best is not None and (share < SHARE or work < head_start)
            self._search_until((work - head_start) * share)
            return not minimum.closed

        solver.run(many, goes_on)
        take_up()
        if self.all_minimal and minimum.best is not None and solver.bound - rebate == minimum.most + 1:
            minimum.ties, minimum.listed = solver.found, solver.exhausted
            if solver.exhausted or len(solver.found) >= means.ties:
                minimum.engine = "sat"

    def _search_until(self, work: float) -> None:
        """Until the search has done so much in all."""
        while self.searched < work and not self.minimum.closed:
            counter = clock.WorkCounter()
            if not next(self.steps, False):
                return
            clock.spend(1e-4)
            self.searched += counter.work

    def _search(self) -> Generator[bool, None, None]:
        """One search looks for a better set, and another refutes lower limits while that is cheap."""
        minimum = self.minimum
        self._start_greedily()
        yield True
        if not self.searches:
            return
        from satreduct.kernels.optimum.engine import Bounded

        bounds = minimum.within(minimum.most)
        kept = self.means.search
        search = kept(bounds) if kept else Bounded(self.clauses, len(minimum.prices), bounds)
        with closing(self._descend(search, True)) as above, closing(self._descend(search, False)) as below:
            credit = 0.001
            while True:
                climbs, counter = credit > 0 and minimum.next_to_refute < minimum.most, clock.WorkCounter()
                next(below if climbs else above)
                credit += (counter.work + 1e-4) * (CLIMB_SHARE - 1 if climbs else CLIMB_SHARE)
                yield True

    def _descend(self, search: "Bounded", from_above: bool) -> Generator[None, None, None]:
        """Take one step a turn. When the best improves, the cubes that are left go on under the new limit."""
        minimum, pace = self.minimum, schedule.kernel_pace()._replace(first=0.0005)
        jobs, executor = (self.means.jobs, self.means.executor) if from_above else (1, None)
        while True:
            most, pending = minimum.most if from_above else minimum.next_to_refute, search.start()
            while pending and minimum.lower <= (most := min(most, minimum.most)):
                for _, step in schedule.steps(
                    search.within(minimum.within(most)), pending, pace, jobs, executor
                ):
                    assert step.found is not None
                    if len(step.found):
                        self._offer(min(bits.to_ints(step.found), key=minimum.measure))
                    if not pending:
                        minimum.refuted(most)
                    yield
                    if not minimum.lower <= most <= minimum.most:
                        break
            yield


def greedy(clauses: Packed, prices: Prices, start: int = 0) -> int:
    """A hitting set: again and again, the covering that hits most clauses for its price.

    Of many dense clauses, a sample is counted.
    """
    width, divisors = len(prices), np.maximum(np.array(prices, float), 1e-9)
    unhit, selection = np.flatnonzero(~hit(clauses, start)), start
    dense = len(unhit) > SAMPLE and 16 * bits.sizes(clauses[:: len(clauses) // SAMPLE + 1]).mean() > width

    def count(rows: Indices) -> NDArray[np.int64]:
        return _degrees(clauses[rows[:: len(rows) // SAMPLE + 1] if dense else rows], width)

    degrees = count(unhit)
    while len(unhit):
        c = int(np.argmax(degrees / divisors))
        held = _holding(clauses[unhit, c >> 6], c)
        now_hit, unhit, selection = unhit[held], unhit[~held], selection | 1 << c
        if dense or len(unhit) < len(now_hit):
            degrees = count(unhit)
        else:
            degrees -= count(now_hit)
    return selection


def pruned(clauses: Packed, hitting: int, prices: Prices) -> int:
    """A minimal hitting set within one, found by dropping the dearest coverings first, and the last."""
    clauses = clauses & bits.from_ints([hitting], len(prices))
    hits = bits.sizes(clauses)
    needed = bits.to_ints(np.bitwise_or.reduce(clauses[hits == 1], axis=0)[None])[0]
    if needed == hitting:
        return hitting
    open_ = ~hit(clauses, needed)
    clauses, hits = clauses[open_], hits[open_]
    for c in sorted(bits.members(hitting & ~needed), key=lambda c: (prices[c], c), reverse=True):
        held = _holding(clauses[:, c >> 6], c)
        if (hits[held] > 1).all():
            hitting, hits = hitting & ~(1 << c), hits - held
    return hitting


def _holding(words: Packed, c: int) -> Bools:
    return np.asarray(words & np.uint64(1 << (c & 63)) != 0)


def _degrees(clauses: Packed, width: int) -> NDArray[np.int64]:
    degrees, step = np.zeros(width, np.int64), min((1 << 22) // max(1, width) + 1, (1 << 16) - 1)
    for start in range(0, len(clauses), step):
        clock.check()
        matrix = bits.unpack(clauses[start : start + step], width)
        degrees += matrix.view(np.uint8).sum(axis=0, dtype=np.uint16)
    return degrees
