"""Columns of numbers, compared exactly on the decimals as typed.

Floats do the bulk of the work, and every comparison that is too close for them is made again on decimals.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from satreduct.model import limits
from satreduct.model.bits import Indices
from satreduct.model.table import Cells

Floats = NDArray[np.float64]

_DIGITS = 15  # a float tells apart all decimals of so many digits
_FORM = r"[+-]?(?:(?:[1-9][0-9]{0,2}(?:[G' ][0-9]{3})+|[0-9]+)(?:D[0-9]*)?|D[0-9]+)(?:[eE][+-]?[0-9]+)?"
NUMBER = {
    ".": re.compile(_FORM.replace("G", ",").replace("D", r"\.")),
    ",": re.compile(_FORM.replace("G", ".").replace("D", ",")),
}
_EITHER = re.compile("|".join(form.pattern for form in NUMBER.values()))
_STANDARD = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_WIDE = {0x2212: "-", **{code + 0xFEE0: chr(code) for code in b"0123456789+-.,"}}
_SURE_COMMA = re.compile(r",(?:(?<=[0-9],)[0-9]{1,2}|(?<=[0-9],)[0-9]{4,}|(?<=\b0,)[0-9]{3}) *\0")
_LONG_EXPONENT = re.compile(r"[eE][+-]?0*[1-9][0-9]{3}")


def is_number(text: str) -> bool:
    return bool(_EITHER.fullmatch(text if text.isascii() else text.translate(_WIDE)))


def is_quantity(text: str) -> bool:
    """Whether a text is a number, perhaps with a currency or percent sign."""
    return is_number(text.strip("$€£¥% "))


def shows_decimal_commas(columns: Iterable[Cells]) -> bool:
    """Whether some column of numbers has a comma that cannot be grouping thousands."""
    for cells in columns:
        if "," in cells.pool and _SURE_COMMA.search(cells.pool):
            texts = cells.texts()[:1000]
            if 2 * sum(bool(NUMBER[","].fullmatch(text)) for text in texts) > len(texts):
                return True
    return False


def readings(texts: Sequence[str]) -> dict[str, Sequence[str]]:
    """For each decimal mark under which all the texts are numbers, their spellings for Python."""
    if not texts or not is_number(texts[0]):
        return {}
    joined = "\0".join(texts)
    if not joined.isascii():
        joined = joined.translate(_WIDE)
        texts = joined.split("\0")
    # Whether a text is a number depends only on its shape, and a column has few shapes.
    shapes = set(joined.translate(str.maketrans("23456789", "11111111")).split("\0"))
    found = {}
    for mark, form in NUMBER.items():
        if all(map(form.fullmatch, shapes)):
            standard = joined.translate(_STANDARD[mark])
            found[mark] = texts if standard == joined else standard.split("\0")
    return found


@dataclass(frozen=True)
class Numbers:
    """Distinct numbers in rising order.

    `order` has their places in `spellings`, and `floats` the nearest floats, which determine `short` numbers.
    """

    spellings: Sequence[str]
    order: Indices
    floats: Floats
    short: bool

    @classmethod
    def of(cls, spellings: Sequence[str]) -> tuple["Numbers", Indices]:
        """The numbers, and the place of each spelling among them. OverflowError holds a spelling's index."""
        longest = max(spellings, key=len)
        if len(longest) > limits.NUMBER_LENGTH:
            raise OverflowError(spellings.index(longest))
        floats = np.fromiter(map(float, spellings), np.float64, len(spellings))
        for suspect in np.flatnonzero((floats == 0) | (np.abs(floats) >= limits.NUMBER)).tolist():
            if floats[suspect] or _LONG_EXPONENT.search(spellings[suspect]):
                raise OverflowError(suspect)
        order = np.argsort(floats)
        rising = floats[order]
        fresh = np.append(True, rising[1:] != rising[:-1])
        if not fresh.all():
            tied = np.flatnonzero(~fresh | np.append(~fresh[1:], False))
            exact = sorted((Decimal(spellings[index]), index) for index in order[tied].tolist())
            order[tied] = [index for _, index in exact]
            fresh[tied[1:]] = [exact[k][0] != exact[k - 1][0] for k in range(1, len(exact))]
        places = np.empty_like(order)
        places[order] = np.cumsum(fresh) - 1
        return cls(spellings, order[fresh], rising[fresh], len(longest) <= _DIGITS), places

    def __len__(self) -> int:
        return len(self.order)

    def __getitem__(self, place: int) -> Fraction:
        return Fraction(Decimal(self.spellings[self.order[place]]))

    @property
    def span(self) -> Fraction:
        return self[-1] - self[0]

    def within(self, radius: Fraction) -> Indices:
        """For each number, the place of the last one that exceeds it by at most the radius."""
        radius = min(radius, self.span)
        if scale := self._scale():
            whole: NDArray[np.int64] = np.rint(self.floats * scale).astype(np.int64)
            return np.searchsorted(whole, whole + int(radius * scale), "right") - 1
        bounds = self.floats + float(radius)
        slack = 4 * np.spacing(np.abs(self.floats) + float(radius))
        least = np.searchsorted(self.floats, bounds - slack, "left")
        most = np.searchsorted(self.floats, bounds + slack, "right")
        least = np.maximum(least, np.arange(1, len(self) + 1))
        for place in np.flatnonzero(least < most).tolist():
            least[place] = bisect_right(self, self[place] + radius, least[place], most[place])
        return np.asarray(least - 1)

    def _scale(self) -> int | None:
        """A power of ten that makes every number a whole one of few digits, if there is one."""
        largest = np.abs(self.floats).max()
        if not self.short or any(self[zero] for zero in np.flatnonzero(self.floats == 0).tolist()):
            return None
        for scale in (10**power for power in range(_DIGITS + 1)):
            if largest * scale >= 10**_DIGITS:
                break
            if (np.rint(self.floats * scale) / scale == self.floats).all():
                return int(scale)
        return None


def shown(number: Fraction) -> str:
    """A number in a notice, marked with ≈ unless twelve digits give it exactly."""
    text = f"{float(min(number, Fraction(10 * limits.NUMBER))):.12g}"
    return text if Fraction(text) == number else f"≈{float(text):.6g}"
