"""Sets of objects: an `int` whose bit x stands for object x.

`a & b` is the intersection, `a | b` the union, `a & ~b` the difference and `a.bit_count()` the size.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np

from satreduct.model import bits
from satreduct.model.bits import Bools

Objects = int
Value = TypeVar("Value")


def as_set(flags: Bools) -> Objects:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def as_flags(objects: Objects, size: int) -> Bools:
    octets = np.frombuffer(objects.to_bytes(-(-size // 8), "little"), np.uint8)
    return np.unpackbits(octets, count=size, bitorder="little").view(bool)


def members(objects: Objects) -> list[int]:
    if objects.bit_count() < 16:
        return bits.members(objects)
    return list(np.flatnonzero(as_flags(objects, objects.bit_length())).tolist())


def subset(a: Objects, b: Objects) -> bool:
    return a & b == a


def union(sets: Iterable[Objects]) -> Objects:
    found = 0
    for objects in sets:
        found |= objects
    return found


def intersection(sets: Iterable[Objects], universe: Objects) -> Objects:
    for objects in sets:
        universe &= objects
    return universe


class Approximation(NamedTuple):
    """The objects that surely belong to a set, and those that possibly do."""

    lower: Objects
    upper: Objects

    @property
    def boundary(self) -> Objects:
        return self.upper & ~self.lower

    @property
    def accuracy(self) -> Fraction:
        """|lower| / |upper|, and 1 for the empty set."""
        return Fraction(self.lower.bit_count(), self.upper.bit_count()) if self.upper else Fraction(1)


class Memo(dict[int, Value]):
    """The values of a function, forgotten all at once when there are `limit` of them."""

    def __init__(self, function: Callable[[int], Value], limit: int) -> None:
        self._function = function
        self._limit = limit

    def __missing__(self, key: int) -> Value:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._function(key)
        return value
