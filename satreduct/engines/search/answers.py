"""From the kernel's pairs of sets to what was asked for, with the twins multiplied out.

A pair stands for each set that has one twin of every member of its first set, and one twin of one member
of its second, if that has any.
"""

import math

import numpy as np

from satreduct.engines.base import Tally
from satreduct.engines.search.kernel import Integers
from satreduct.engines.search.machine import Words, address, after, lowest
from satreduct.engines.search.parts import Part
from satreduct.jit import helper, jit
from satreduct.model import bits
from satreduct.model.bits import Packed

_DIGIT = 30  # bits of a digit in a long number: a word holds the sum of 2**33 digits


class Listing:
    """Collects reducts as rows over the original coverings, up to a number of them."""

    def __init__(self, part: Part, width: int, capacity: int) -> None:
        self._part = part
        self._rows = np.empty((capacity, bits.words(width)), np.uint64)
        self._scratch = np.empty(2 * (width + bits.words(width)), np.int64)
        self.count = 0

    def add(self, pairs: Packed, skip: int = 0) -> tuple[Packed, int]:
        """Add the pairs' reducts but the first `skip`. Returns what does not fit, in the same terms."""
        part = self._part
        self.count, done, skip = _list(
            pairs, part.starts, part.twins, skip, self._rows, self.count, self._scratch
        )
        return pairs[done:].copy(), skip

    def rows(self) -> Packed:
        rows = self._rows[: self.count]
        return rows.copy() if 2 * self.count < len(self._rows) else rows


@jit
def _list(
    pairs: Packed, starts: Integers, twins: Integers, skip: int, rows: Packed, count: int, scratch: Integers
) -> tuple[int, int, int]:
    start, twin, out, span = address(starts), address(twins), address(rows), rows.shape[1]
    words, base = pairs.shape[2], address(scratch)
    several, lasts = after(base, span), after(base, span + len(twins))
    for index in range(len(pairs)):
        pair = after(address(pairs), 2 * words * index)
        choices = endings = 0
        for word in range(span):
            base[word] = 0
        for word in range(words):
            members = pair[word]
            while members:
                covering = 64 * word + lowest(members)
                _toggle(base, twin[start[covering]])
                several[choices] = covering
                choices += start[covering + 1] - start[covering] > 1
                members &= members - 1
            members = pair[words + word]
            while members:
                covering = 64 * word + lowest(members)
                for place in range(start[covering], start[covering + 1]):
                    lasts[endings] = twin[place]
                    endings += 1
                members &= members - 1
        turn, ending, number = 0, 0, skip
        if skip:
            turn, ending = divmod(skip, max(1, endings))
        skip = 0
        # The turn's digits say which twin each covering of `several` takes.
        while _turn_over(base, start, twin, several, choices, turn):
            while ending < max(1, endings):
                if count == len(rows):
                    return count, index, number
                row = after(out, span * count)
                for word in range(span):
                    row[word] = base[word]
                if endings:
                    _toggle(row, lasts[ending])
                count, number, ending = count + 1, number + 1, ending + 1
            _turn_over(base, start, twin, several, choices, turn)
            turn, ending = turn + 1, 0
    return count, len(pairs), 0


@helper
def _toggle(row: Words, covering: int) -> None:
    row[covering >> 6] ^= 1 << (covering & 63)


@helper
def _turn_over(row: Words, start: Words, twin: Words, several: Words, choices: int, turn: int) -> bool:
    """Swap first twins with those that the turn names, or back. False once the turns are used up."""
    for choice in range(choices):
        if not turn:
            break
        covering = several[choice]
        turn, digit = divmod(turn, start[covering + 1] - start[covering])
        _toggle(row, twin[start[covering]])
        _toggle(row, twin[start[covering] + digit])
    return turn == 0


class Counting:
    """Tallies reducts in long numbers, each a row of digits whose carries wait until the end."""

    def __init__(self, part: Part, width: int, summary: bool) -> None:
        self._part, self._width, self._summary = part, width, summary
        self._weights = np.diff(part.starts)
        most = math.prod(self._weights.tolist()) * (len(part.twins) + 1)
        # By size, or all in one row; then for each covering, how many reducts hold any of its twins.
        self._sums = np.zeros(
            (2 * part.width + 1 if summary else 1, most.bit_length() // _DIGIT + 1), np.int64
        )
        self._scratch = np.empty((2, self._sums.shape[1]), np.int64)

    def add(self, pairs: Packed) -> None:
        _weigh(pairs, self._weights, self._sums, self._scratch)

    def tally(self) -> Tally:
        places = np.flatnonzero(self._sums.any(axis=0)).tolist()
        if not places:
            return Tally(0, (), (0,) * self._width if self._summary else ())
        sums = sum(self._sums[:, place].astype(object) << _DIGIT * place for place in places)
        sums = np.asarray(sums)
        if not self._summary:
            return Tally(sums[0])
        sizes, held = np.split(sums, [self._part.width + 1])
        frequencies = np.zeros(self._width, object)
        frequencies[self._part.twins] = np.repeat(held // self._weights.astype(object), self._weights)
        return Tally(sizes.sum(), tuple(sizes[: np.flatnonzero(sizes)[-1] + 1]), tuple(frequencies))


@jit
def _weigh(pairs: Packed, weights: Integers, sums: Integers, scratch: Integers) -> None:
    weight, words, digits, summary = address(weights), pairs.shape[2], sums.shape[1], len(sums) > 1
    by_size, product = address(sums), address(scratch)
    by_covering, share = after(by_size, digits * (len(weights) + 1)), after(product, digits)
    for index in range(len(pairs)):
        pair = after(address(pairs), 2 * words * index)
        product[0], length, members_in_all, endings = 1, 1, 0, 0
        for word in range(words):
            members = pair[word]
            while members:
                length = _multiply(product, length, weight[64 * word + lowest(members)], product)
                members_in_all += 1
                members &= members - 1
        for word in range(words):
            members = pair[words + word]
            while members:
                covering = 64 * word + lowest(members)
                endings += weight[covering]
                if summary:
                    _add(
                        share,
                        _multiply(product, length, weight[covering], share),
                        by_covering,
                        digits * covering,
                    )
                members &= members - 1
        length = _multiply(product, length, max(1, endings), product)
        _add(product, length, by_size, digits * (members_in_all + (endings > 0)) if summary else 0)
        for word in range(words if summary else 0):
            members = pair[word]
            while members:
                _add(product, length, by_covering, digits * (64 * word + lowest(members)))
                members &= members - 1


@helper
def _multiply(number: Words, length: int, factor: int, result: Words) -> int:
    """Multiply a long number by a factor of one digit, and return the result's length."""
    carry = 0
    for place in range(length):
        carry += number[place] * factor
        result[place] = carry & (1 << _DIGIT) - 1
        carry >>= _DIGIT
    if not carry:
        return length
    result[length] = carry
    return length + 1


@helper
def _add(number: Words, length: int, sums: Words, at: int) -> None:
    for place in range(length):
        sums[at + place] += number[place]
