"""The selector's default cuts, which keep all that the table could tell.

Entropy sees one column at a time. So the columns that it leaves uncut are screened for what they tell
together with others: by score tests on the residuals of a linear model, for each column and for each product
of two. Then cuts by discernibility separate the pairs that are left, first in the columns that tell.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from satreduct import clock
from satreduct.model.bits import Indices
from satreduct.model.columns import Column
from satreduct.model.domain import Floats
from satreduct.model.system import System
from satreduct.reading import cuts
from satreduct.reading.cuts import PLAIN
from satreduct.reading.supervised import discernibility, entropy
from satreduct.reading.supervised.discernibility import Together

BINS = 5  # of equal frequency, where nothing tells the classes
_ROWS, _CLASSES, _ROUNDS = 4000, 8, 3  # at most, in the tests
_PRODUCTS = 1 << 33  # rows times classes times pairs of terms, beyond which products go untested
_MARGIN = 0.8  # standard deviations above the largest that chance would give
_ALONE = 3  # standard deviations, from which a column of labels tells something


class Screened(NamedTuple):
    """`gains` has for each column the log-likelihood an object that it adds only together with others.

    It is `blind` if no column was found to tell anything.
    """

    system: System
    gains: Floats
    blind: bool = False


def cut(system: System, unwanted: Collection[str]) -> Screened:
    """The cuts keep the positive region of the columns that are not `unwanted`."""
    columns, decision = system.columns, system.decision
    numeric = [c for c, column in enumerate(columns) if cuts.has_many_numbers(column)]
    if not numeric or decision is None:
        return Screened(cuts.cut(system, "frequency", BINS, above=PLAIN), np.zeros(len(columns)))
    gaps = dict(zip(numeric, entropy.gaps([columns[c] for c in numeric], decision), strict=True))
    wanted = [c for c, column in enumerate(columns) if column.name not in unwanted]
    telling = [c for c in wanted if (gaps[c] if c in gaps else _dependence(columns[c], decision) > _ALONE)]
    gains = _gains(columns, decision, telling, wanted)
    telling += np.flatnonzero(gains).tolist()
    for c in gaps.keys() & (telling or wanted):
        gaps[c] = gaps[c] or [start - 1 for start in cuts.quantiles(columns[c], 2 if telling else BINS)]
    for places in (sorted(telling), wanted):
        _separate(columns, decision, places, gaps)
    found = {columns[c].name: cuts.midpoints(columns[c], sorted(own)) for c, own in gaps.items()}
    return Screened(cuts.cut(system, cuts=found), gains, not telling)


def _separate(
    columns: tuple[Column, ...], decision: Indices, places: list[int], gaps: dict[int, list[int]]
) -> None:
    """Add gaps, until the columns at these places separate all the pairs that they would uncut."""
    numeric = {c: columns[c] for c in places if c in gaps}
    if not numeric:
        return
    pairs = Together.of(decision, list(numeric.values()), [columns[c] for c in places if c not in gaps])
    for c, column in numeric.items():
        for gap in gaps[c]:
            pairs = pairs.cut(column, gap)
    for c, more in zip(numeric, discernibility.gaps(list(numeric.values()), pairs), strict=True):
        gaps[c] += more


def _dependence(column: Column, decision: Indices) -> float:
    """Pearson's chi-square of its values and the classes, in standard deviations above chance."""
    cells, counts = np.unique(decision * column.size + column.codes, return_counts=True)
    classes, values = np.divmod(cells, column.size)
    expected = np.bincount(decision)[classes] * np.bincount(column.codes)[values] / len(decision)
    freedom = max(1, int(decision.max()) * (column.size - 1))
    ratio = max(0, (counts**2 / expected).sum() - len(decision)) / freedom
    return float((ratio ** (1 / 3) - 1 + 2 / (9 * freedom)) * math.sqrt(4.5 * freedom))  # Wilson and Hilferty


def _gains(columns: tuple[Column, ...], decision: Indices, telling: list[int], wanted: list[int]) -> Floats:
    """For each wanted column that tells nothing alone, what it adds to those that do."""
    rows = np.random.default_rng(0).permutation(len(decision))[:_ROWS]
    blocks = [_terms(columns[c], rows) for c in wanted]
    terms = np.hstack([np.zeros((len(rows), 0)), *blocks])
    owners = np.repeat(np.array(wanted, np.intp), [block.shape[1] for block in blocks])
    classes = np.argsort(-np.bincount(decision), kind="stable")[: min(_CLASSES, max(1, decision.max()))]
    targets, gains = decision[rows, None] == classes, np.zeros(len(columns))
    for step in range(_ROUNDS):
        clock.check()
        known = np.isin(owners, telling) | (gains[owners] > 0)
        if known.all() or 2 * known.sum() > len(rows):
            break
        model = np.column_stack([np.ones(len(rows)), terms[:, known]])
        residuals, rest = (side - model @ np.linalg.lstsq(model, side, 1e-8)[0] for side in (targets, terms))
        scores = _significant(rest.T @ residuals, (rest**2).T @ residuals**2).max(axis=1)
        if not step and targets.size * len(owners) ** 2 <= _PRODUCTS:
            for residual in residuals.T:
                weighed = terms * residual[:, None]
                products = _significant(terms.T @ weighed, (terms**2).T @ weighed**2, len(classes))
                scores = np.maximum(scores, products.max(axis=1))
        if not scores[~known].any():
            break
        np.maximum.at(gains, owners[~known], scores[~known] / (2 * len(rows)))
    return gains


def _significant(sums: Floats, variances: Floats, times: int = 1) -> Floats:
    """The squared scores that chance would not give among so many `times` as many tests, and 0 for others."""
    squares = sums**2 / (variances + 1e-9)
    return np.where(squares > (math.sqrt(2 * math.log(times * sums.size + 1)) + _MARGIN) ** 2, squares, 0)


def _terms(column: Column, rows: Indices) -> Floats:
    """The centred ranks of numbers, or an indicator for each common label."""
    codes = column.codes[rows]
    counts = np.bincount(codes, minlength=column.size)
    if column.domain.measurable:
        counts[len(column.domain.texts) :] = 0
        ranks = np.where(counts, np.cumsum(counts) - (counts + counts.sum()) / 2, 0) / len(rows)
        return np.asarray(ranks[codes, None])
    common = np.flatnonzero(2 * PLAIN * counts >= len(rows))
    return np.asarray((codes[:, None] == common) - counts[common] / len(rows))
