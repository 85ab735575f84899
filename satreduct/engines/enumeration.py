"""One enumeration within fixed bounds: choosing the engine, learning, and then working through cubes."""

import functools
import importlib.util
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from satreduct import clock
from satreduct.criteria.base import Criterion
from satreduct.criteria.clauses import keys
from satreduct.engines import learning, schedule
from satreduct.engines.base import Bounds, Cube, Engine, Step, Tally, Want
from satreduct.model import bits
from satreduct.model.bits import Packed

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from satreduct.engines.users import Where

# How long `auto` gives the SAT solver: less than it takes to load the kernel, and little once it is loaded.
PROMPT = {False: 0.2, True: 0.005}
SECONDS_A_LITERAL = 2e-7  # to hand a clause to the solver


@dataclass(frozen=True)
class Means:
    """What an enumeration may use."""

    engine: str = "auto"
    jobs: int | None = None
    executor: "Executor | None" = None
    where: "Where | None" = None


@dataclass
class Progress:
    """All that is needed to go on with an enumeration.

    `seen` are the reducts reported before the cubes began; `pending` is None until then.
    """

    engine: str = ""
    seen: list[int] = field(default_factory=list)
    pending: list[Cube] | None = None
    tallies: dict[int, Tally] = field(default_factory=dict)


def has_kernel() -> bool:
    return importlib.util.find_spec("numba") is not None


@functools.cache
def load_kernel() -> None:
    """Load the search kernel, or on its first use compile it, in a way that can be stopped."""

    def load() -> None:
        from satreduct.engines.search import Search

        for want in ("list", "count"):
            search = Search(bits.from_ints([3, 6, 12, 9, 5], 4), 4, Bounds(), want)
            search.advance(search.start()[-1], 0.001)

    clock.call(load)


class Enumeration:
    """Iterate to work. Each turn gives new reducts, perhaps none; `progress` then accounts for them all.

    `need` says that the consumer will stop once it has that many.
    """

    def __init__(
        self, criterion: Criterion, bounds: Bounds, want: Want, means: Means, need: float, progress: Progress
    ) -> None:
        self.criterion, self.bounds, self.want, self.means = criterion, bounds, want, means
        self.need, self.progress = need, progress
        self.width = criterion.system.width
        self._nothing = bits.from_ints([], self.width)

    @property
    def count(self) -> int:
        """How many reducts are certain so far."""
        counts = [tally.count for tally in self.progress.tallies.values()]
        return max(len(self.progress.seen), math.prod(counts) if counts else 0)

    @property
    def tally(self) -> Tally:
        """The figures of a finished enumeration."""
        if not self.progress.tallies:
            return Tally.of(bits.from_ints(self.progress.seen, self.width), self.width, self.want)
        return functools.reduce(operator.mul, self.progress.tallies.values())

    def __iter__(self) -> Iterator[Packed]:
        criterion, progress = self.criterion, self.progress
        if progress.pending == [] or self.bounds.require & self.bounds.forbid:
            progress.engine = progress.engine or self._solver
            return
        if self.means.engine != "direct":
            criterion.finish(0 if progress.pending is None else math.inf)
        if self.means.engine == "direct" or not self._cubes_possible():
            progress.engine = self._solver
            for reduct in self._one_by_one():
                progress.seen.append(reduct)
                yield bits.from_ints([reduct], self.width)
            if self.means.engine == "direct" or not self._cubes_possible():
                progress.pending = []
                return
        seen = keys(bits.from_ints(progress.seen, self.width))
        for found in self._by_cubes():
            yield found[~np.isin(keys(found), seen)] if len(seen) else found

    @property
    def _solver(self) -> str:
        if self.means.engine != "auto":
            return self.means.engine
        return "asp" if self.means.where or self.criterion.target.custom else "sat"

    def _cubes_possible(self) -> bool:
        return self.criterion.complete and self.criterion.monotone

    def _one_by_one(self) -> Iterator[int]:
        engine, where, seen = self._solver, self.means.where, set(self.progress.seen)
        if engine == "direct":
            from satreduct.engines import direct

            found = direct.reducts(self.criterion, self.bounds)
        else:
            if engine == "search":
                load_kernel()
            native = where if engine == "asp" else None
            found = learning.reducts(self.criterion, engine, self.bounds, native, seen, until_complete=True)
        return (reduct for reduct in found if reduct not in seen and (not where or where.allows(reduct)))

    def _by_cubes(self) -> Iterator[Packed]:
        progress, means = self.progress, self.means
        if progress.pending is None:
            name, early = self._solver, list[Packed]()
            if means.engine == "auto" and name == "sat" and self.criterion.target.monotone and has_kernel():
                name, early = self._try_solver()
            try:
                if name == "search":
                    load_kernel()
            except clock.TimeUp:
                known = set(progress.seen)
                late = [reduct for found in early for reduct in bits.to_ints(found) if reduct not in known]
                progress.seen += late
                yield bits.from_ints(late, self.width)
                raise
            progress.engine = name
            if progress.pending is not None:
                yield np.concatenate([self._nothing, *early])
        elif progress.engine == "search":
            load_kernel()
        if progress.pending == []:
            return
        engine = self._engine(progress.engine)
        if progress.pending is None:
            progress.pending = engine.start()
            progress.tallies = {cube.part: Tally() for cube in progress.pending}
        pace = schedule.KERNEL if progress.engine == "search" else schedule.SOLVER
        for cube, step in schedule.steps(engine, progress.pending, pace, means.jobs, means.executor):
            step = self._sieve(step)
            progress.tallies[cube.part] += step.tally
            yield self._nothing if step.found is None else step.found

    def _try_solver(self) -> tuple[str, list[Packed]]:
        """Which engine to use, and what `sat` found. If it was prompt, `progress` holds its work."""
        seconds = PROMPT[bool(load_kernel.cache_info().currsize)]
        found: list[Packed] = []
        if self.means.executor or bits.sizes(self.criterion.clauses()).sum() * SECONDS_A_LITERAL > seconds:
            return "search", found
        engine = self._engine("sat", "list")
        end, pending, tally = clock.after(seconds), engine.start(), Tally()
        try:
            with clock.until(end):
                while pending and tally.count < self.need:
                    clock.check()
                    _, batch, rest = engine.advance(pending.pop(), end - clock.now())
                    assert batch is not None
                    found.append(batch)
                    pending, tally = pending + rest, tally + Tally.of(batch, self.width, self.want)
        except clock.TimeUp:
            return "search", found
        self.progress.pending, self.progress.tallies = pending, {0: tally}
        return "sat", found

    def _engine(self, name: str, want: Want | None = None) -> Engine:
        if name == "asp":
            from satreduct.engines.asp import Asp

            return Asp(self.criterion, self.bounds, self.want, self.means.where)
        want = want or ("list" if self.means.where else self.want)
        if name == "sat":
            from satreduct.engines.sat import Sat

            return Sat(self.criterion.clauses(), self.width, self.bounds, want)
        from satreduct.engines.search import Search

        return Search(self.criterion.clauses(), self.width, self.bounds, want)

    def _sieve(self, step: Step) -> Step:
        """Only `asp` can take a user's constraints into its search. The others ask about each reduct."""
        if not self.means.where or self.progress.engine == "asp":
            return step
        assert step.found is not None
        found = bits.from_ints(filter(self.means.where.allows, bits.to_ints(step.found)), self.width)
        return Step(Tally.of(found, self.width, self.want), found, step.rest)
