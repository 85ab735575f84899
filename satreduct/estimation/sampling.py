"""Distinct reducts at random: uniformly where all can be counted, and otherwise nearly so."""

import hashlib
import heapq
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from satreduct import clock, tuning
from satreduct.errors import Notice, option
from satreduct.estimation import intervals
from satreduct.estimation.estimator import Estimator
from satreduct.estimation.first_run import FirstRun, first_run
from satreduct.estimation.intervals import Interval
from satreduct.estimation.probes import pick
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.solve.folding import Folding
from satreduct.solve.question import Question
from satreduct.solve.run import Outcome
from satreduct.solve.state import Optimum

PROBES_A_REDUCT = 20  # so that few reducts of an approximate sample are neighbours in the tree
MOST_DRAWS = 200_000  # beyond the sample itself, to find those that meet the user's constraints


@dataclass(frozen=True)
class Drawn:
    """If it is `uniform`, every set of so many `reducts` was as likely. `total` is how many there are."""

    outcome: Outcome
    reducts: list[int]
    uniform: bool
    total: Interval[int] | None
    notices: tuple[Notice, ...] = ()


def draw(question: Question, many: int, seconds: float = 10, seed: int = 0) -> Drawn:
    """Fewer come only if there are no more, or if the notices say why."""
    if folding := Folding.of(question):
        inner = draw(folding.question, many, seconds, seed)
        found = folding.unfold(bits.from_ints(inner.reducts, folding.question.system.width))
        ended = inner.outcome
        bounds, _, best, bound = folding.optimum(Optimum(ended.bounds, ended.open, ended.best, ended.bound))
        outcome = replace(ended, bounds=bounds, best=best, bound=bound)
        return replace(inner, outcome=outcome, reducts=bits.to_ints(found))
    listed: list[int] = []

    def keep(batches: Iterator[Packed]) -> None:
        listed[:] = _by_hash((reduct for found in batches for reduct in bits.to_ints(found)), many, seed)

    with clock.until(question.deadline):
        first = first_run(question, "list", seconds, keep)
        outcome = first.outcome
        if outcome.complete:
            return Drawn(outcome, listed, True, Interval.exactly(outcome.count))
        if first.engine is None:
            text = f"this sample is of the {outcome.count:,} reducts listed in {seconds:g} s: {first.reason}"
            return Drawn(outcome, listed, False, None, (Notice(text, "no-estimate", "seconds"),))
        estimator = Estimator(first.engine, seconds, seed)
        estimator.run(least=2 * many, probes=PROBES_A_REDUCT * many)
        return _from_reservoir(first, estimator, many, seed)


def _by_hash(reducts: Iterable[int], many: int, seed: int) -> list[int]:
    """A uniform sample that does not depend on the order of the list, nor so on its engine."""
    return heapq.nsmallest(
        many, reducts, key=lambda reduct: hashlib.sha256(b"%d %x" % (seed, reduct)).digest()
    )


def _from_reservoir(first: FirstRun, estimator: Estimator, many: int, seed: int) -> Drawn:
    where, width, rng = first.question.where, first.question.system.width, random.Random(seed)
    reservoir = estimator.reservoir(range(len(estimator.populations)))
    tries = reservoir.size if estimator.exact and reservoir.size <= tuning.active.shuffled_whole else many
    while True:
        # Each try starts afresh, so that what it keeps is uniform if the reservoir is.
        found = list(dict.fromkeys(pick(estimator.engine, reservoir.draw(tries, rng))))
        repeats = len(found) < many
        if where:
            found = bits.to_ints(where.passing(bits.from_ints(found, width)))
        if len(found) >= many or tries >= reservoir.size or (not repeats and tries >= many + MOST_DRAWS):
            break
        if repeats and tries > many:  # a few probes hold nearly all the weight, and too few reducts
            reservoir = reservoir.flattened()
        tries = min(4 * tries, 4 * many + MOST_DRAWS)
    if estimator.exact and tries >= reservoir.size:
        return Drawn(first.outcome, _by_hash(found, many, seed), True, Interval.exactly(len(found)))
    notices: tuple[Notice, ...] = ()
    if len(found) < many:
        text = f"only {len(found):,} of {tries:,} reducts drawn meet {option('where')}"
        notices += (Notice(text, "few-met", "where"),)
    if where:
        total = None
    elif estimator.exact:
        total = Interval.exactly(reservoir.size)
    else:
        counts = [tally.count for tally in estimator.estimates()]
        known = max(estimator.known.count, first.outcome.count)
        total = intervals.of_count(counts, estimator.populations, known, estimator.rounds_agree)
        notices += intervals.notices(total)
    return Drawn(first.outcome, found[:many], estimator.exact, total, notices)
