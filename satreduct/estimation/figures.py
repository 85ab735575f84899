"""The count, sizes and frequencies of the reducts, with their intervals."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from satreduct.errors import Notice, option
from satreduct.estimation import intervals
from satreduct.estimation.estimator import ROUNDS, Estimator
from satreduct.estimation.first_run import FirstRun, first_run, sperner_bound
from satreduct.estimation.intervals import Interval
from satreduct.estimation.knuth import scaled
from satreduct.estimation.probes import pick
from satreduct.model import bits
from satreduct.model.cubes import Tally, Task
from satreduct.solve.folding import Folding
from satreduct.solve.question import Question
from satreduct.solve.run import Outcome

if TYPE_CHECKING:
    from satreduct.asp.where import Where

DRAWS = 4000  # reducts that are tested against the user's constraints
SUMMARY_PACE = 0.45  # its probes take longer than their work says


@dataclass(frozen=True)
class Figures:
    """The `method` is counted, estimated, or bounded: then the count's ends are certain, and far apart.

    The other figures are there for a summary that is not bounded. `shares` are frequencies over the count.
    """

    outcome: Outcome
    method: str
    count: Interval[int]
    sizes: dict[int, Interval[int]] | None = None
    frequencies: list[Interval[int]] | None = None
    shares: list[Interval[float]] | None = None
    notices: tuple[Notice, ...] = ()


class _Rounds(NamedTuple):
    """What each round makes of all reducts, with the rounds' weights, and the reducts that are `known`."""

    tallies: list[Tally]
    weights: list[int]
    known: Tally


def estimate_figures(question: Question, task: Task, seconds: float, seed: int) -> Figures:
    if folding := Folding.of(question):
        inner = estimate_figures(folding.question, task, seconds, seed)
        return replace(
            inner,
            sizes=inner.sizes and {size + folding.extra_size: many for size, many in inner.sizes.items()},
            frequencies=inner.frequencies and folding.spread(inner.frequencies),
            shares=inner.shares and folding.spread(inner.shares),
        )
    first, width = first_run(question, task, seconds), question.system.width
    outcome = first.outcome
    if outcome.complete:
        return _counted(outcome, outcome.tally, width, task)
    if first.engine is None:
        text = f"the reducts were counted for {seconds:g} s and not estimated: {first.reason}"
        return _bounded(first, outcome.count, Notice(text, "no-estimate", "seconds"))
    estimator = Estimator(first.engine, seconds * (SUMMARY_PACE if task == "summary" else 1), seed)
    estimator.run()
    if estimator.exact and not estimator.known.count:
        return _counted(outcome, Tally(), width, task)
    if question.where:
        rounds = _filtered(estimator, question.where, width, task, seed)
    elif estimator.exact:
        return _counted(outcome, estimator.known, width, task)
    else:
        rounds = _Rounds(estimator.estimates(), estimator.populations, estimator.known)
    counts, known = [tally.count for tally in rounds.tallies], max(rounds.known.count, outcome.count)
    if not any(counts):
        text = f"the estimate met no reduct, though some may exist; more {option('seconds')} may find one"
        return _bounded(first, known, Notice(text, "none-met", "seconds"))
    count = intervals.of_count(counts, rounds.weights, known, estimator.rounds_agree)
    figures = Figures(outcome, "estimated", count, notices=intervals.notices(count))
    return _with_summary(figures, rounds, width) if task == "summary" else figures


def _counted(outcome: Outcome, tally: Tally, width: int, task: Task) -> Figures:
    figures = Figures(outcome, "counted", Interval.exactly(tally.count))
    if task != "summary":
        return figures
    held = tally.frequencies or (0,) * width
    return replace(
        figures,
        sizes={size: Interval.exactly(many) for size, many in enumerate(tally.sizes) if many},
        frequencies=[Interval.exactly(many) for many in held],
        shares=[Interval.exactly(many / (tally.count or 1)) for many in held],
    )


def _bounded(first: FirstRun, found: int, notice: Notice) -> Figures:
    count = Interval(found, found, max(sperner_bound(first.question), found + 1))
    return Figures(first.outcome, "bounded", count, notices=(notice,))


def _filtered(estimator: Estimator, where: "Where", width: int, task: Task, seed: int) -> _Rounds:
    """Each round is scaled by the share of some of its reducts that meet the user's constraints."""
    if estimator.exact:
        weights = [1] * (2 * ROUNDS)
        totals = [estimator.known.count] * len(weights)
    else:
        weights, totals = estimator.populations, [tally.count for tally in estimator.estimates()]
    rng, each = random.Random(seed), DRAWS // len(weights) + 1
    ranks = []
    for number, total in enumerate(totals):
        reservoir = estimator.reservoir([number])
        ranks.append([reservoir.ranks(rng.randrange(reservoir.size)) for _ in range(each)] if total else [])
    drawn = iter(pick(estimator.engine, list(chain.from_iterable(ranks))))
    tallies, met = [], set()
    for some, total in zip(ranks, totals, strict=True):
        kept = where.passing(bits.from_ints(islice(drawn, len(some)), width))
        tallies.append(scaled(Tally.of(kept, width, task), total, each))
        met.update(bits.to_ints(kept))
    return _Rounds(tallies, weights, Tally.of(bits.from_ints(met, width), width, task))


def _with_summary(figures: Figures, rounds: _Rounds, width: int) -> Figures:
    counts, most = [tally.count for tally in rounds.tallies], figures.count.high

    def part(known: int, values: Sequence[int]) -> tuple[Interval[int], Interval[float]]:
        """The intervals of some of the reducts, and of their share, which limits those seldom met."""
        share = intervals.of_share(values, counts, rounds.weights)
        many = intervals.of_count(values, rounds.weights, known, most is not None)
        if many.high is None and most is not None:
            many = many._replace(high=max(many.value + 1, math.ceil(most * Fraction(share.high or 1))))
        return many, share

    tallies = [rounds.known, *rounds.tallies]
    by_size = zip_longest(*(tally.sizes for tally in tallies), fillvalue=0)
    by_covering = zip(*(tally.frequencies or (0,) * width for tally in tallies), strict=True)
    held = [part(known, values) for known, *values in by_covering]
    return replace(
        figures,
        sizes={size: part(known, values)[0] for size, (known, *values) in enumerate(by_size) if any(values)},
        frequencies=[frequency for frequency, _ in held],
        shares=[share for _, share in held],
    )
