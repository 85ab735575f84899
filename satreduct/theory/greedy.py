"""The heuristics: Algorithms 1 and 2 of the multigranulation paper, QuickReduct and Johnson's algorithm.

They ask a `Judge` about selections, so they run on the definitions and on a fast criterion alike.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from satreduct import clock
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.keep import Amount

Gains = dict[int, Amount]  # for each covering outside a selection, what adding it would gain
Loss = Callable[[int], Amount]  # how far a selection is from all coverings, such as its changed views


class Judge(Protocol):
    def preserves(self, selection: int) -> bool: ...


def core(judge: Judge, everything: int) -> int:
    """The coverings without which the rest do not preserve: those with Sig(c, C − c) > 0."""
    return everything & ~redundant(judge, everything)


def redundant(judge: Judge, selection: int) -> int:
    """The coverings of a selection of which any one can go."""
    return bits.mask(c for c in bits.members(selection) if judge.preserves(selection & ~(1 << c)))


def significances(loss: Loss, everything: int, selection: int) -> Gains:
    """For each covering c outside B, how much less is lost under B + c than under B.

    With the changed views of `pessimistic-lower` this is |U| · Sig(c, B), but for a constant when B is empty.
    """
    before = loss(selection)
    return {c: before - loss(selection | 1 << c) for c in bits.members(everything & ~selection)}


def algorithm_1(judge: Judge, selection: int, order: list[int] | None = None) -> Iterator[tuple[int, int]]:
    """Try to remove each covering once, in order. Yields each covering, and the selection after its turn."""
    for c in bits.members(selection) if order is None else order:
        clock.check()
        if judge.preserves(selection & ~(1 << c)):
            selection &= ~(1 << c)
        yield c, selection


def shrink(judge: Judge, selection: int, order: list[int] | None = None) -> int:
    """What Algorithm 1 leaves of a preserving selection: a reduct, if the criterion is monotone.

    Unless an `order` is given, the last covering is tried first.
    """
    order = bits.members(selection)[::-1] if order is None else order
    return min((after for _, after in algorithm_1(judge, selection, order)), default=selection)


@dataclass(frozen=True)
class Addition:
    """One addition to `selection`: the first of the `best` coverings, which tie for the greatest gain."""

    selection: int
    gains: Gains

    @cached_property
    def best(self) -> list[int]:
        greatest = max(self.gains.values())
        return [c for c, gain in self.gains.items() if gain == greatest]

    @property
    def result(self) -> int:
        return self.selection | 1 << self.best[0]


class Forward(NamedTuple):
    """From `start`, add the covering of greatest gain until the selection is `done`. Nothing is pruned.

    `rivals` are those of a step's best coverings that have to be tried in turn to reach every answer.
    """

    start: int
    done: Callable[[int], bool]
    gains: Callable[[int], Gains]
    rivals: Callable[[Addition], list[int]] = lambda step: step.best

    def steps(self) -> Iterator[Addition]:
        selection = self.start
        while not self.done(selection):
            step = self._step(selection)
            yield step
            selection = step.result

    def answer(self) -> int:
        return next(self.answers())

    def answers(self) -> Iterator[int]:
        """The answer of every way to break the ties, each once, beginning with that of `steps`."""
        stack, seen = [self.start], set()
        while stack:
            selection = stack.pop()
            if selection in seen:
                continue
            seen.add(selection)
            if self.done(selection):
                yield selection
            else:
                stack += [selection | 1 << c for c in reversed(self.rivals(self._step(selection)))]

    def _step(self, selection: int) -> Addition:
        clock.check()
        return Addition(selection, self.gains(selection))


def algorithm_2(judge: Judge, loss: Loss, everything: int, core: int) -> Forward:
    """From the core, add the most significant covering until the original family's views are kept.

    QuickReduct is the same loop from the empty set.
    """
    return Forward(core, judge.preserves, lambda selection: significances(loss, everything, selection))


def johnson(clauses: Packed, width: int) -> Forward:
    """Add the covering that occurs in the most unhit clauses, which are distinct and minimal."""

    def unhit(selection: int) -> Packed:
        return clauses[~(clauses & bits.from_ints([selection], width)).any(axis=1)]

    def gains(selection: int) -> Gains:
        counts = bits.unpack(unhit(selection), width).sum(axis=0).tolist()
        return {c: count for c, count in enumerate(counts) if not selection >> c & 1}

    def rivals(step: Addition) -> list[int]:
        """Only coverings that unhit clauses link to the first can change its gain. The others can wait."""
        left, linked = unhit(step.selection), bits.from_ints([1 << step.best[0]], width)
        while (touched := (left & linked).any(axis=1)).any():
            left, linked = left[~touched], linked | np.bitwise_or.reduce(left[touched], axis=0)
        near = bits.to_ints(linked)[0]
        return [c for c in step.best if near >> c & 1]

    return Forward(0, lambda selection: len(unhit(selection)) == 0, gains, rivals)
