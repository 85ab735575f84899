"""What each covering would gain a selection under distances, from one pass over the near pairs.

Only coverings of one column are judged here.
"""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from satreduct import clock
from satreduct.compile.distances.blocks import PairBlock, Weights
from satreduct.compile.distances.separation import Separation
from satreduct.model import bits
from satreduct.model.bits import Indices
from satreduct.model.gaps import Gaps

CACHED = 1 << 18  # columns x pairs that are worked on together


class _Additions(NamedTuple):
    """With the column `numbers[k]`, the pair at `places[i]` of the block falls short by `needs[k, i]`."""

    block: PairBlock
    places: Indices
    numbers: Indices
    needs: Weights


def _candidates(separation: Separation, selection: int) -> dict[int, int]:
    """The coverings that would add just one column, with that column."""
    held, groups = set(separation.system.columns_of(selection)), separation.system.groups
    return {c: group[0] for c, group in enumerate(groups) if len(group) == 1 and group[0] not in held}


def _additions(separation: Separation, selection: int, candidates: dict[int, int]) -> Iterator[_Additions]:
    if not candidates:
        return
    held, columns = separation.system.columns_of(selection), np.unique([*candidates.values()])
    for block in separation.pairs.nearest(held, separation.levels, columns.tolist()):
        places, needs = separation.needs(block, held)
        if not len(places):
            continue
        levels, step = separation.levels[block.xs[places]], CACHED // (len(places) + 1) + 1
        for start in range(0, len(columns), step):
            clock.check()
            numbers = columns[start : start + step]
            weights = block.weights[numbers].take(places, axis=1)
            clock.spend(5e-5 + 4e-9 * weights.size)
            left = np.minimum(needs, levels - weights) if separation.gaps.largest else needs - weights
            yield _Additions(block, places, numbers, left)


def removal_losses(separation: Separation, coverings: int) -> dict[int, int]:
    """On a tall table, how much more is lost without each of some coverings than with all.

    They are judged in two halves, so that the columns of the other half still narrow the pairs.
    """
    system = separation.system
    held = system.columns_of(system.everything)
    if separation.gaps.largest or not separation.pairs.compiled(held):
        return {}
    holders = Counter(number for group in system.groups for number in group)
    groups = ((c, system.groups[c]) for c in bits.members(coverings))
    alone = [(c, group[0]) for c, group in groups if len(group) == 1 and holders[group[0]] == 1]
    found = {c: 0 for c, _ in alone}
    for half in filter(None, (dict(alone[::2]), dict(alone[1::2]))):
        for block in separation.pairs.nearest(held, separation.levels, [*half.values()]):
            near = separation.within(block)
            before = near.loss(system.everything)
            for c in half:
                found[c] += near.loss(system.everything & ~(1 << c)) - before
    return found


def counted_gains(separation: Separation, selection: int) -> dict[int, int]:
    """The penalties that a covering saves. It is left out if rounding could matter."""
    candidates, rounding = _candidates(separation, selection), separation.pairs.rounding
    margin = rounding.margin(separation.system.columns_of(selection)) + 2 * rounding.rounded
    sure, possible = np.zeros((2, len(margin)), np.intp)
    for block, places, numbers, needs in _additions(separation, selection, candidates):
        starts = bits.run_starts(block.xs[places])
        needs = np.maximum.reduceat(needs, starts, axis=1)
        penalties = separation.penalties[block.xs[places[starts]]]
        sure[numbers] += (needs > 0) @ penalties
        possible[numbers] += (needs > -margin[numbers, None]) @ penalties
    gains, known = (separation.loss(selection) - sure).tolist(), (sure == possible).tolist()
    return {c: gains[number] for c, number in candidates.items() if known[number]}


def graded_gains(separation: Separation, selection: int, shortfall: Fraction) -> dict[int, Fraction]:
    """By how much a covering lowers the objects' mean `shortfall` from a distance of 1, exactly.

    The weights leave few pairs that may be an object's nearest. Those are compared in the unit of just the
    selection and the new column, since that of all columns can have thousands of digits.
    """
    gaps, held = separation.gaps, separation.system.columns_of(selection)
    candidates, margin = _candidates(separation, selection), separation.pairs.rounding.margin(held) + 2
    own, objects = Gaps([gaps.columns[number] for number in held], gaps.metric), len(separation.penalties)
    radii = [one.radius for one in gaps.rulers]
    whole = np.int64 if 4 * own.unit * max(radii) * objects < 1 << 62 else object
    marks, units = np.array([one.marks for one in gaps.rulers]), np.array(radii, whole)
    lost = np.zeros(len(radii), whole)
    for block, places, numbers, needs in _additions(separation, selection, candidates):
        starts = bits.run_starts(block.xs[places])
        least = np.maximum.reduceat(needs, starts, axis=1).clip(min=0) - margin
        rows, near = bits.places(needs > least.repeat(np.diff(starts, append=len(places)), axis=1))
        pairs, columns = places[near], numbers[rows]
        xs, ys, radius = block.xs[pairs], block.ys[pairs], units[columns]
        steps = np.abs(marks[columns, xs] - marks[columns, ys]) * (block.weights[columns, pairs] > 0)
        asked = np.flatnonzero(np.bincount(near, minlength=len(places)))
        before = np.zeros(len(places), whole)
        exact = own.exact(range(len(held)), block.xs[places[asked]], block.ys[places[asked]])
        before[asked] = np.minimum(exact, own.unit)
        distances = gaps.combine(before[near] * radius, steps.astype(whole) * own.unit)
        firsts = bits.run_starts(rows * objects + xs)
        short = np.maximum(radius[firsts] * own.unit - np.minimum.reduceat(distances, firsts), 0)
        np.add.at(lost, columns[firsts], short * separation.penalties[xs[firsts]])
        clock.spend(1e-4 + len(near) * (3e-7 if whole is object else 5e-8))
    total, unit = int(shortfall * objects * own.unit), objects * own.unit
    return {c: Fraction(total * radii[k] - int(lost[k]), unit * radii[k]) for c, k in candidates.items()}
