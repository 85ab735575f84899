"""What the codes of a column stand for: texts, exact numbers, intervals, and their order."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.model.bits import Indices
from satreduct.model.names import counted, picked

Floats = NDArray[np.float64]
DIGITS = 15  # a float tells apart all decimals of so many digits


@dataclass(frozen=True, eq=False)
class Numbers:
    """Distinct numbers in rising order, compared exactly on the decimals as typed.

    `floats` has the nearest floats, which determine `short` numbers. They do the bulk of the work, and every
    comparison that is too close for them is made again on decimals. Numbers `from_floats` were never typed.
    """

    spellings: Sequence[str]
    floats: Floats
    short: bool
    from_floats: bool = False

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, place: int) -> Fraction:
        return Fraction(Decimal(self.spellings[place]))

    @cached_property
    def span(self) -> Fraction:
        return self[-1] - self[0]

    def deviation(self, counts: Indices) -> Fraction:
        """The sample standard deviation, to `DIGITS` digits, where each number occurs so many times."""
        integers, scale = self.scaled()
        values, times, many = integers.astype(object), counts.astype(object), int(counts.sum())
        squares = many * (times @ values**2) - (times @ values) ** 2
        if not squares:
            return Fraction(0)
        variance = Context(4 * DIGITS).divide(squares, many * (many - 1) * scale**2)
        return Fraction(Context(DIGITS).sqrt(variance))

    def take(self, places: Indices) -> "Numbers":
        return Numbers(picked(self.spellings, places), self.floats[places], self.short, self.from_floats)

    def scaled(self) -> tuple[NDArray[Any], int]:
        """The numbers times a common scale, and that scale. They are int64 below 2^62, else Python ints."""
        if scale := self._scale:
            return np.rint(self.floats * scale).astype(np.int64), scale
        ratios = [Decimal(text).as_integer_ratio() for text in self.spellings]
        scale = lcm(*{denominator for _, denominator in ratios})
        whole = [numerator * (scale // denominator) for numerator, denominator in ratios]
        return np.array(whole, np.int64 if max(-whole[0], whole[-1]) < 2**62 else object), scale

    def within(self, radius: Fraction) -> Indices:
        """For each number, the place of the last one that exceeds it by at most the radius."""
        radius = min(radius, self.span)
        if scale := self._scale:
            whole: NDArray[np.int64] = np.rint(self.floats * scale).astype(np.int64)
            return np.searchsorted(whole, whole + int(radius * scale), "right") - 1
        bounds = self.floats + float(radius)
        slack = 4 * np.spacing(np.abs(self.floats) + float(radius))
        least = np.searchsorted(self.floats, bounds - slack, "left")
        least = np.maximum(least, np.arange(1, len(self) + 1))
        close = np.flatnonzero(np.append(self.floats, np.inf)[least] <= bounds + slack)
        most = np.searchsorted(self.floats, bounds[close] + slack[close], "right")
        for place, stop in zip(close.tolist(), most.tolist(), strict=True):
            least[place] = bisect_right(self, self[place] + radius, least[place], stop)
        return np.asarray(least - 1)

    @cached_property
    def _scale(self) -> int | None:
        """A power of ten that makes every number a whole one of few digits, if there is one."""
        largest = np.abs(self.floats).max()
        if not self.short:
            return None
        samples = [self.floats[:99], self.floats] if len(self) > 99 else [self.floats]
        for scale in (10**power for power in range(DIGITS + 1)):
            if largest * scale >= 10**DIGITS:
                break
            if all((np.rint(some * scale) / scale == some).all() for some in samples):
                return int(scale)
        return None


class Radius(NamedTuple):
    """An amount in the column's own units, or in its range or its standard deviation."""

    text: str
    amount: Fraction
    unit: Literal["own", "range", "deviation"]

    def over(self, numbers: Numbers, codes: NDArray[Any]) -> Fraction:
        """In a column whose cells, as far as they are not missing, have these codes."""
        if self.unit == "deviation":
            return self.amount * numbers.deviation(np.bincount(codes, minlength=len(numbers)))
        return self.amount * numbers.span if self.unit == "range" else self.amount


@dataclass(frozen=True)
class Notation:
    """How the cells of a column were read, so that new ones can be read alike.

    `markers` stand for a missing cell, `nominal` values are exact labels, and the numbers of `dates` are
    seconds since 1970. Of dates such as 5/7/2024, it is known whether they had the `day_first`.
    """

    markers: frozenset[str] = frozenset(["", "?"])
    decimal: str = "."
    ignore_case: bool = False
    set_separator: str | None = None
    nominal: bool = False
    dates: bool = False
    day_first: bool | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Domain:
    """The values of a column, one for each code. If it is `incomplete`, one more code is the missing cell.

    A column of numbers has its `numbers`, and one of sets the `members` of each, with the covering
    `operator` that makes neighbourhoods of them. One that was cut has its
    `cuts`, and `intervals` tells how many of them lie below each code, since an empty interval has no code.
    `order` is "up" or "down" along the codes, or each code's rank. It is `unordered` if the user or the
    source said that it has none. `not_numbers` says why texts that look like numbers could not be read so.
    """

    texts: Sequence[str] = ()
    incomplete: bool = False
    notation: Notation = Notation()
    numbers: Numbers | None = None
    radius: Radius | None = None
    members: Sequence[frozenset[str]] | None = None
    operator: str = "n1"
    cuts: tuple[Fraction, ...] | None = None
    intervals: tuple[int, ...] = ()
    order: str | Indices | None = None
    unordered: bool = False
    not_numbers: str | None = None

    def __repr__(self) -> str:
        return f"<Domain: {counted(len(self.texts), 'value')}>"

    @property
    def kind(self) -> str:
        if self.cuts is not None:
            return "intervals"
        if self.members is not None:
            return "sets"
        if self.measurable:
            return f"numbers within {self.radius.text}" if self.radius else "numbers"
        return "labels" if self.order is None else "ordered labels"

    @property
    def measurable(self) -> bool:
        """Whether these are numbers that a radius or cuts apply to, which a listed order rules out."""
        return self.numbers is not None and not isinstance(self.order, np.ndarray)

    @property
    def fractional(self) -> bool:
        """Whether these are numbers, and not all whole."""
        return self.numbers is not None and bool((self.numbers.floats % 1).any())

    @property
    def looks_measured(self) -> bool:
        """Whether the texts are more than a few whole numbers beside a word, such as 2, 3 and 5more."""
        return len(self.texts) > 10 or any(re.search(r"[0-9][.,][0-9]", text) for text in self.texts)

    def ranks(self) -> Indices | None:
        """Each code's rank, from 0 and higher is better. The missing cell has -1."""
        if self.order is None:
            return None
        rising = np.arange(len(self.texts))
        ranks = (
            {"up": rising, "down": rising[::-1]}[self.order] if isinstance(self.order, str) else self.order
        )
        return np.append(ranks, np.full(int(self.incomplete), -1))
