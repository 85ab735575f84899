"""95% intervals from the rounds of an estimate, each weighted by its population.

The rounds are skewed: most fall a little short, and a few far beyond. An estimate that has missed those few
also underrates its own variance. So Student's interval is taken on a logarithmic scale, and its upper arm is
lengthened the more, the larger the relative error. Past `_MOST_ERROR` a few rounds make up the estimate, and
there is no high end. benchmarks/estimates.py measures the coverage.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from satreduct.errors import Notice, option

N = TypeVar("N", int, float)

CONFIDENCE = 0.95
_NORMAL = 1.96
_SKEW = 4
_MOST_ERROR = 0.3


class Interval(NamedTuple, Generic[N]):
    """An estimated `value`, and the ends of its 95% interval. All three are equal if it was counted.

    `high` is None if the estimate can vouch only for its low end.
    """

    value: N
    low: N
    high: N | None

    @classmethod
    def exactly(cls, value: N) -> "Interval[N]":
        return cls(value, value, value)


def agree(values: Sequence[int], weights: Sequence[int]) -> bool:
    """Whether the rounds are near enough to each other to vouch for a high end."""
    return len(values) > 1 and any(values) and _relative_error(values, weights)[0] <= _MOST_ERROR


def of_count(values: Sequence[int], weights: Sequence[int], known: int, high_end: bool) -> Interval[int]:
    """The count is `known` to be at least so large. It gets a `high_end` only if the rounds agree, too."""
    if not any(values):
        return Interval(known, known, None)
    mean = Fraction(_weighted(values, weights), sum(weights))
    error, quantile = _relative_error(values, weights)
    arm = math.exp(quantile * error)
    value, low = max(known, round(mean)), max(known, math.floor(mean / Fraction(arm)))
    if not high_end or not agree(values, weights):
        return Interval(value, low, None)
    return Interval(value, low, math.ceil(value * Fraction(arm * (1 + _SKEW * quantile * error**2))))


def notices(count: Interval[int]) -> tuple[Notice, ...]:
    if count.high is not None:
        return ()
    text = (
        "the estimate rests on few paths, so there may be far more reducts and only a low end is given; "
        f"more {option('seconds')} may give a high end"
    )
    return (Notice(text, "rough", "seconds"),)


def of_share(parts: Sequence[int], wholes: Sequence[int], weights: Sequence[int]) -> Interval[float]:
    part, whole = _weighted(parts, weights), _weighted(wholes, weights)
    share, scale = part / whole, sum(weights)
    residuals = []
    for some, all_, weight in zip(parts, wholes, weights, strict=True):
        # A large round pulls the share towards its own, so each is compared with the others (the jackknife).
        others = max(0.05, 1 - all_ * weight / whole)
        residuals.append((some * scale / whole - share * (all_ * scale / whole)) / others)
    error, quantile = _error(residuals, weights)
    # Wilson's interval, for as many independent reducts as would give this error.
    size = max(share * (1 - share), error) / error**2
    spread = quantile**2 / size
    middle = (share + spread / 2) / (1 + spread)
    arm = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return Interval(share, max(0.0, min(share, middle - arm)), min(1.0, max(share, middle + arm)))


def _weighted(values: Sequence[int], weights: Sequence[int]) -> int:
    return sum(value * weight for value, weight in zip(values, weights, strict=True))


def _relative_error(values: Sequence[int], weights: Sequence[int]) -> tuple[float, float]:
    total, scale = _weighted(values, weights), sum(weights)
    return _error([value * scale / total - 1 for value in values], weights)


def _error(residuals: Sequence[float], weights: Sequence[int]) -> tuple[float, float]:
    """The standard error of the weighted mean, and Student's quantile for it.

    Rounds that all agree may all have missed something, so the error is never below that of one more path.
    """
    total = sum(weights)
    freedom = total**2 / sum(weight**2 for weight in weights) - 1
    variance = sum((r * w / total) ** 2 for r, w in zip(residuals, weights, strict=True)) * (1 + 1 / freedom)
    return math.hypot(math.sqrt(variance), 1 / total), _NORMAL + 2.4 / freedom + 3 / freedom**2
