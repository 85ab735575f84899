"""What every criterion offers the engines."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

from satreduct.criteria.clauses import Family, hit
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.system import Source
from satreduct.model.target import Target


class Witness(NamedTuple):
    """Why a selection fails: the view of `x` differs at a class, at another object, or at some `value`.

    Adding any covering of `mend` restores the view at that place.
    """

    x: int
    mend: int
    at_class: int | None = None
    at_object: int | None = None
    value: str | None = None


class Criterion(ABC):
    """A criterion on one system.

    Every preserving selection meets the constraints known so far. Once the criterion is `complete`, the
    converse holds too. Until then a failed `learn` adds constraints that exclude the selection; `known`
    only grows at its end, so an engine can take up what is new.
    """

    def __init__(self, system: Source, target: Target) -> None:
        self.system = system
        self.target = target
        self.known = Family.empty(system.width)
        self.complete = False

    @property
    def constraints(self) -> int:
        """How many are known."""
        return self.known.size

    @property
    def preserved(self) -> int | None:
        """For an approximation, how many objects it holds under all coverings."""
        return None

    @property
    def notices(self) -> tuple[str, ...]:
        return ()

    @abstractmethod
    def changed(self, selection: int) -> int:
        """How many objects have another view than under all coverings."""

    @abstractmethod
    def witness(self, selection: int) -> Witness | None:
        """Why the selection fails, or None if it preserves."""

    def preserves(self, selection: int) -> bool:
        return self.witness(selection) is None

    def excludes(self, selection: int) -> bool:
        """Whether the constraints known so far rule the selection out."""
        return not hit(self.known.masks, selection).all()

    def learn(self, selection: int) -> bool:
        """Whether the selection preserves; if not, learn why."""
        return self.preserves(selection)

    def finish(self, seconds: float = math.inf) -> None:
        """Become complete if that is likely to take no more than these seconds, over all calls."""
        return

    def clauses(self) -> Packed:
        """The whole minimal family of a monotone criterion."""
        self.finish()
        assert self.complete and self.target.monotone
        return self.known.masks

    def core(self) -> int:
        """The coverings in every reduct of a monotone criterion, which needs no enumeration."""
        return self._core

    @cached_property
    def _core(self) -> int:
        assert self.target.monotone
        if self.complete:
            return sum(bits.to_ints(self.known.masks[bits.sizes(self.known.masks) == 1]))
        everything = self.system.everything
        return bits.mask(c for c in range(self.system.width) if not self.learn(everything & ~(1 << c)))

    def shrink(self, selection: int) -> int:
        """Drop coverings from a preserving selection, last first, while it still preserves."""
        for c in reversed(bits.members(selection)):
            if self.preserves(selection & ~(1 << c)):
                selection &= ~(1 << c)
        return selection
