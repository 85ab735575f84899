"""A list of reducts as a document, which is written while the list is still being found."""

from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from satreduct import clock
from satreduct.analysis.results import NO_COVERING, Names, Result, core_line
from satreduct.errors import by_interface
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.names import counted
from satreduct.report.document import Block, Document
from satreduct.report.layout import incomplete
from satreduct.report.lines import Sets
from satreduct.solve.run import Cause, Outcome, sort


def bound(result: Result, outcome: Outcome) -> int | Fraction | None:
    """The proven lower bound by the first goal that is open, or else the last, in the user's units."""
    if not result.goals or outcome.bound is None:
        return None
    if (outcome.open or result.goals[-1:])[0] == "shortest":
        return outcome.bound
    total = _cost(result, (1 << len(result.coverings)) - 1)
    return outcome.bound * total / (sum(outcome.bounds.costs) or 1)


def gap(result: Result, outcome: Outcome) -> str:
    """How far an unproven best may be from the optimum."""
    if outcome.proven or outcome.best is None:
        return ""
    least = bound(result, outcome) or 0
    if outcome.open[0] == "shortest":
        return f"The best found has size {outcome.best.bit_count()}, and none is below {least}."
    cost = _spelled(_cost(result, outcome.best))
    return f"The best found has cost {cost}, and none is below {_spelled(least)}."


def _optimum(result: Result, best: int) -> str:
    least = {"shortest": f"size {best.bit_count()}", "cheapest": f"cost {_spelled(_cost(result, best))}"}
    return f"Each has {' and '.join(least[goal] for goal in result.goals)}."


def _cost(result: Result, selection: int) -> Fraction:
    return Fraction(sum(result.costs.get(1 << c, 1) for c in bits.members(selection)))


def _spelled(cost: Fraction | int) -> str:
    decimal = Decimal(cost.numerator) / cost.denominator
    return f"{decimal:f}" if decimal == cost else str(cost)


class Listing:
    """Its document can be written once. Whatever ends the `batches`, that is valid, and says so."""

    def __init__(self, result: Result, batches: Iterable[Packed], ending: Callable[[], Outcome]) -> None:
        self._result, self._ending, self._batches = result, ending, self._tallied(batches)
        self._count, self._width = 0, len(result.coverings)
        self._common = bits.from_ints([(1 << self._width) - 1], self._width)[0]
        self._cause: Cause | None = None
        self._shown: int | None = None

    @property
    def outcome(self) -> Outcome:
        return self._ending().cut(self._cause) if self._cause else self._ending()

    @property
    def stopped(self) -> str | None:
        return self.outcome.stopped

    def _tallied(self, batches: Iterable[Packed]) -> Iterator[Packed]:
        try:
            for found in batches:
                self._count += len(found)
                few = found[:: len(found) // 256 + 1]  # Mostly these show that there is no core.
                for rows in (few, found):
                    if self._common.any():
                        self._common &= np.bitwise_and.reduce(rows, axis=0)
                yield found
        except KeyboardInterrupt:
            self._cause = "interrupt"
        except clock.TimeUp:
            self._cause = "timeout"

    def begin(self) -> None:
        """Wait for the first reducts, so that a run that fails at once has written nothing."""
        first = next(self._batches, None)
        self._batches = chain([] if first is None else [first], self._batches)

    def abridge(self, most: int, shown: int) -> None:
        """Run to the end. Of more than `most` reducts, keep only the `shown` shortest."""
        kept = bits.from_ints([], self._width)
        for found in self._batches:
            kept = np.concatenate([kept, found])
            if self._count > most:
                sizes, self._shown = bits.sizes(kept), shown
                kept = sort(kept[sizes <= np.partition(sizes, shown - 1)[shown - 1]], self._width)[:shown]
        self._batches = iter([kept])

    def document(self) -> Document:
        sets = Sets(self._result.coverings, self._batches)
        return Document(self._blocks(sets), self._data(sets), sets, remarks=self._remarks())

    def _core(self) -> Names | None:
        if not self.outcome.complete or not self._count:
            return None
        return tuple(self._result.coverings[c] for c in bits.members(bits.to_ints(self._common[None])[0]))

    def _blocks(self, sets: Sets) -> Iterator[Block]:
        result = self._result
        yield from result.heading()
        if self._shown is None:
            yield from ("Reducts:", sets)
        else:
            advice = by_interface("write them to a file", "-o FILE or a pipe gets them all")
            yield f"Reducts, {self._shown} of the shortest{'' if self.outcome.complete else ' so far'}:"
            yield from (sets, f"  ... and {self._count - self._shown:,} more; {advice}")
        outcome, core = self.outcome, self._core()
        if core is not None:
            yield core_line(core, result.filtered) if core or self._count > 1 else NO_COVERING
        if outcome.proven and outcome.best is not None:
            yield _optimum(result, outcome.best)
        if line := gap(result, outcome):
            yield line
        yield verdict(outcome, self._count)

    def _data(self, sets: Sets) -> Iterator[tuple[str, Any]]:
        """What follows the sets is read only once they are all written."""
        result = self._result
        yield from result.data("keep objects coverings preserved").items()
        yield "reducts", sets
        outcome = self.outcome
        yield "count", self._count
        yield from ((name, getattr(outcome, name)) for name in ("complete", "stopped", "proven"))
        if result.goals:
            yield "bound", bound(result, outcome)
        yield "core", None if result.filtered else self._core()
        yield "engine", outcome.engine
        yield "encoding", outcome.encoding

    def _remarks(self) -> Iterator[str]:
        yield from self._result.caveats
        if self.stopped:
            if line := gap(self._result, self.outcome):
                yield line
            yield verdict(self.outcome, self._count)


class Count(NamedTuple):
    """The number alone, as a bound if the run was stopped."""

    outcome: Outcome

    @property
    def stopped(self) -> str | None:
        return self.outcome.stopped

    def document(self) -> Document:
        outcome = self.outcome
        line = f"{'' if outcome.complete else '>='}{outcome.count}"
        remarks = [verdict(outcome, outcome.count)] if self.stopped else []
        return Document([line], {}, remarks=remarks, notices=outcome.caveats)


def verdict(outcome: Outcome, count: int) -> str:
    many = counted(count, "reduct")
    if outcome.stopped is None:
        return f"{many}; the list is complete."
    unproven = "" if outcome.proven else f" UNPROVEN: not known to be the {' or '.join(outcome.open)}."
    return f"{many}; the list is {incomplete(outcome.stopped)}.{unproven}"
