"""One question, worked to its last reduct: optimising, stopping, and saying how it ended."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np

from satreduct import clock, progress
from satreduct.engines import backend
from satreduct.errors import InputError, Notice
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.cubes import Bounds, Tally, Task
from satreduct.model.system import System
from satreduct.solve.enumeration import Enumeration, Frontier, Progress
from satreduct.solve.plan import solver_for
from satreduct.solve.question import Question
from satreduct.solve.state import Optimum, State, Steps

if TYPE_CHECKING:
    from satreduct.solve.folding import Folding

SORTED = 10_000  # lists up to this long are sorted

Cause = Literal["limit", "timeout", "interrupt", "memory"]


@dataclass(frozen=True)
class Outcome:
    """How a run stands, or how it ended.

    It has `count` reducts, which are all if it is `complete`; `stopped` says why they are not. The `best`
    reduct by the goals is `proven` once no goal is `open`. Until then none does better than `bound` by the
    first open goal, and from then on the `bounds` admit only the best. `tally` is that of a complete run.
    """

    engine: str
    bounds: Bounds
    open: tuple[str, ...] = ()
    best: int | None = None
    bound: int | None = None
    encoding: str = ""
    count: int = 0
    complete: bool = False
    stopped: Cause | None = None
    tally: Tally = field(default_factory=Tally)
    preserved: int | None = None
    notices: tuple[Notice, ...] = ()
    caveats: tuple[Notice, ...] = ()

    @property
    def proven(self) -> bool:
        return not self.open

    def cut(self, cause: Cause) -> "Outcome":
        """The outcome for a consumer that did not take all the reducts."""
        return replace(self, complete=False, stopped=cause)


class Run:
    """Iterate once, for batches of packed reducts if a list is wanted. `outcome` may be read at any time.

    A reduct that is known already may be given as the `best` to beat. After so much `work` it stops as at a
    timeout. Such a run, and a list with a limit, keep to one core, so that they have the same reducts each
    time.
    """

    def __init__(
        self, question: Question, task: Task = "list", best: int | None = None, work: float = math.inf
    ) -> None:
        self.question, self.task, self._work_left = question, task, work
        self._folding = folding = _folded(question)
        if folding:
            question, best = folding.question, best and folding.fold(best)
        if work < math.inf or (task == "list" and 0 < question.limit < math.inf):
            question = replace(question, jobs=1, executor=None)
        self._worked = question  # what the engines are asked
        self._state = State(Optimum(question.bounds, question.goals, best), Progress())
        self._outcome = Outcome(question.engine, self.question.bounds)
        self._enumeration: Enumeration | None = None  # once any optimum is known
        criterion = question.criterion
        try:
            with clock.until(question.deadline):
                clock.check()
                problem = criterion.problem  # Bad input shows now, before any output is begun.
                named = question.engine != "auto"
                if named and (reason := backend(question.engine).refusal(problem, question.bounds)):
                    raise InputError(reason)
                self._note(
                    preserved=criterion.preserved, notices=criterion.notices, caveats=criterion.caveats
                )
        except clock.TimeUp:
            self._note(stopped="timeout")

    @property
    def outcome(self) -> Outcome:
        optimum = self._state.optimum
        bounds, goals, best, bound = self._folding.optimum(optimum) if self._folding else optimum
        engine = self._state.progress.engine.partition(":")[0] or self.question.engine
        return replace(self._outcome, engine=engine, bounds=bounds, open=goals, best=best, bound=bound)

    @property
    def frontier(self) -> Frontier | None:
        return self._enumeration.frontier if self._enumeration else None

    def _note(self, **changes: object) -> None:
        self._outcome = replace(self._outcome, **changes)  # type: ignore[arg-type]

    def __iter__(self) -> Generator[Packed, None, None]:
        if self._outcome.stopped:
            return
        try:
            with closing(self._steps()) as steps:
                while not self._outcome.stopped:
                    step = self._next(steps)
                    if step is None:
                        self._note(complete=True)
                        return
                    yield from self._counted(*step)
        except (clock.TimeUp, KeyboardInterrupt) as stop:
            self._note(stopped="timeout" if isinstance(stop, clock.TimeUp) else "interrupt")
            if (optimum := self._state.optimum).goals and optimum.best is not None:
                yield from self._counted(bits.from_ints([optimum.best], self._worked.system.width), 1)
            if isinstance(stop, KeyboardInterrupt):
                raise
        finally:
            if engine := self._state.progress.engine:
                self._note(encoding=backend(engine).encoding(self._worked.criterion.problem))

    def _next(self, steps: Steps) -> tuple[Packed, int] | None:
        taken, counter = list[tuple[Packed, int]](), clock.WorkCounter()
        with clock.until(self.question.deadline):
            if not clock.attempt(self._work_left, lambda: taken.extend(islice(steps, 1))):
                raise clock.TimeUp
        self._work_left -= counter.work
        return taken[0] if taken else None

    def _counted(self, found: Packed, certain: int) -> Iterator[Packed]:
        """Apply the limit to the new reducts of a list, or to the number that are certain so far."""
        before, limit = self._outcome.count, self.question.limit
        count = before + len(found) if self.task == "list" else certain
        if count > limit:
            self._note(stopped=self._outcome.stopped or "limit")
        self._note(count=int(min(count, limit)))
        if self.task == "list" and self._outcome.count > before:
            found = found[: self._outcome.count - before]
            yield from self._folding.batches(found) if self._folding else [found]

    def followed(self) -> "Run":
        """The run, whose progress a notebook shows."""
        progress.follow(
            lambda: (
                f"{self._outcome.count:,} reducts so far" if self.outcome.proven else "looking for the best"
            )
        )
        return self

    def finish(self) -> Outcome:
        for _ in self:
            pass
        return self.outcome

    def in_order(self) -> Generator[Packed, None, None]:
        """The batches: a short list as one, sorted by size and then column order, and a long one as it comes.

        On Ctrl-C, what was held back is given before the interrupt goes on.
        """
        width = self.question.system.width
        held = [bits.from_ints([], width)]
        with closing(iter(self)) as batches:
            try:
                for found in batches:
                    held.append(found)
                    if self._outcome.count > SORTED:
                        break
            except KeyboardInterrupt:
                yield from _ordered(held, width)
                raise
            yield from _ordered(held, width)
            yield from batches

    def _steps(self) -> Generator[tuple[Packed, int], None, None]:
        if self.question.checkpoint is None:
            yield from self._work(lambda: None)
            return
        from satreduct.solve.checkpoint import Checkpoint

        with closing(Checkpoint(self.question, self.task)) as checkpoint:
            self._state = checkpoint.open(self._state)
            with closing(self._work(checkpoint.save_if_due)) as work:
                yield from checkpoint.resume(work)

    def _work(self, advanced: Callable[[], None]) -> Generator[tuple[Packed, int], None, None]:
        """New reducts, if a list is wanted, and how many are certain so far."""
        state, question, width = self._state, self._worked, self._worked.system.width
        nothing = bits.from_ints([], width)

        def report(optimum: Optimum) -> None:
            state.optimum = optimum
            advanced()

        if state.optimum.goals:
            from satreduct.solve.optimum import optimise

            state.optimum, state.progress = optimise(question, state.optimum, report)
            question = replace(question, engine=state.progress.engine or question.engine)
            if question.engine == "auto":
                state.progress.engine = solver_for(question.criterion.problem)
            seen = state.progress.seen
            yield bits.from_ints(seen, width) if self.task == "list" else nothing, len(seen)
        rest = replace(question, bounds=state.optimum.bounds, goals=())
        enumeration = self._enumeration = Enumeration(rest, self.task, question.limit + 1, state.progress)
        yield nothing, enumeration.count
        for found in enumeration:
            yield found if self.task == "list" else nothing, enumeration.count
        self._note(tally=self._folding.tally(enumeration.tally) if self._folding else enumeration.tally)


def _folded(question: Question) -> "Folding | None":
    if isinstance(question.system, System):  # A table need not wait for the import.
        return None
    from satreduct.solve.folding import Folding

    return Folding.of(question)


def _ordered(batches: list[Packed], width: int) -> list[Packed]:
    if sum(map(len, batches)) > SORTED:
        return list(filter(len, batches))
    return [sort(np.concatenate(batches), width)]


def sort(found: Packed, width: int) -> Packed:
    """Of two sets of one size, the first has the earliest covering in which they differ."""
    lacking = ~np.packbits(bits.unpack(found, width), axis=1)
    return found[np.lexsort([*lacking.T[::-1], bits.sizes(found)])]
