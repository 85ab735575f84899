"""Confirming what the constraints say by the plain definition, which shares no code with them.

The definition is slow, so there is a limit on its work. Past that a seeded random part is confirmed.
"""

import random
from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, islice
from typing import NamedTuple

from satreduct import clock, tuning
from satreduct.criteria import BoundCriterion
from satreduct.errors import Disagreement
from satreduct.model import bits
from satreduct.model.clauses import hit
from satreduct.model.system import Source
from satreduct.report.escape import braced
from satreduct.theory.scan import transversals

MOST_SUBSETS = 1 << 16  # that are all tried, without monotony
DRAWS = 2000  # among more
MOST_CLAUSES = 200_000  # that are worked out from a list, and claims that are drawn


class Confirmed(NamedTuple):
    """The definition confirmed `part` of so many claims `in_all`, which is None if they were not counted."""

    part: int
    in_all: int | None

    @property
    def whole(self) -> bool:
        return self.part == self.in_all


def verdicts(criterion: BoundCriterion, judged: Sequence[tuple[int, int | None]]) -> Confirmed:
    """Each selection comes with the reduct that was found within it, or None if it does not preserve."""
    expect, counter, confirmed = cache(partial(_expect, criterion)), clock.WorkCounter(), 0

    def confirm(selection: int, reduct: int | None) -> None:
        nonlocal confirmed
        expect(selection, reduct is not None)
        if reduct is None:
            confirmed += 1
            return
        expect(reduct, True)
        exhaustive = not criterion.monotone and 2 ** reduct.bit_count() <= MOST_SUBSETS
        for smaller in subsets_without(reduct, reduct.bit_count() if exhaustive else 1):
            expect(smaller, False)
        confirmed += criterion.monotone or exhaustive

    for turn, claim in enumerate(random.Random(0).sample(judged, min(len(judged), MOST_CLAUSES))):
        work = tuning.active.confirming - counter.work if turn else tuning.active.confirming_first
        if not clock.attempt(work, partial(confirm, *claim)):
            break
    return Confirmed(confirmed, len(judged))


def completeness(criterion: BoundCriterion, reducts: Collection[int]) -> Confirmed:
    """That no selection preserves unless it holds one of the reducts.

    Under a monotone criterion it is enough that the largest such selections fail, which are the complements
    of the clauses. They are worked out from the list, so that no engine is trusted.
    """
    system, problem = criterion.system, criterion.problem
    if not criterion.monotone:
        selections, all_of_them = _without_a_reduct(system, reducts)
    else:
        clauses: list[int] = []
        implied = islice(
            transversals(sorted(reducts, key=int.bit_count, reverse=True), system.width), MOST_CLAUSES
        )
        ended = clock.attempt(tuning.active.confirming, lambda: clauses.extend(implied))
        all_of_them = ended and len(clauses) < MOST_CLAUSES
        if not all_of_them:
            clauses += bits.to_ints(problem.known.masks)
        selections = [system.everything & ~clause for clause in dict.fromkeys(clauses)]
    found = failures(criterion, selections)
    return found if all_of_them else found._replace(in_all=None)


def _without_a_reduct(system: Source, reducts: Collection[int]) -> tuple[list[int], bool]:
    """The selections that hold none of the reducts, or some random ones; and whether they are all."""
    listed, rng = bits.from_ints(reducts, system.width), random.Random(0)

    def within(selection: int) -> list[int]:
        clock.check()
        return bits.to_ints(listed[~hit(listed, system.everything & ~selection)][:1])

    if 0 in reducts:
        return [], True
    if system.everything < MOST_SUBSETS:
        return [selection for selection in range(system.everything + 1) if not within(selection)], True
    drawn = set()
    for _ in range(DRAWS):
        selection = rng.getrandbits(system.width)
        while held := within(selection):
            selection &= ~(1 << rng.choice(bits.members(held[0])))
        drawn.add(selection)
    return sorted(drawn), False


def failures(criterion: BoundCriterion, selections: Sequence[int]) -> Confirmed:
    """That none of these selections preserves."""
    return verdicts(criterion, [(selection, None) for selection in selections])


def subsets_without(selection: int, most: int) -> Iterator[int]:
    """The subsets that lack from one to `most` of its coverings."""
    members = [1 << c for c in bits.members(selection)]
    for many in range(1, most + 1):
        yield from (selection - sum(removed) for removed in combinations(members, many))


def _expect(criterion: BoundCriterion, selection: int, preserves: bool) -> None:
    clock.check()
    clock.spend(5e-6)
    if criterion.plain.preserves(selection) != preserves:
        raise Disagreement(
            f"by the definition of {criterion.name}, {braced(criterion.system.names(selection))} "
            f"{'does not preserve' if preserves else 'preserves'}, and its constraints say otherwise; "
            "this is a fault in satreduct, so no verdict is given"
        )
