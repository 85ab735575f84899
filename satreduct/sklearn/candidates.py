"""The reducts among which the selector chooses. They do not depend on the engine, the cores or the clock."""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from satreduct import clock, tuning
from satreduct.errors import InputError
from satreduct.model import bits
from satreduct.sklearn.relevance import Relevance
from satreduct.solve.enumeration import some
from satreduct.solve.question import Question
from satreduct.solve.run import Run

CLIMBS = 32  # or fewer, so that they cover about `_WORK` cells
_WORK = 1 << 23
_CAREFUL = 48  # coverings, up to which each step is ranked afresh


def choose(
    question: Question, relevance: Relevance, score: Callable[[int], float] | None, deadline: float
) -> tuple[int, bool]:
    """The candidate with the best score, and whether all was done before the deadline.

    The first reduct is sought until the caller's own, later deadline, so that there is one to keep.
    """
    more = climbed(question, relevance) if question.criterion.monotone else iter(())
    found, scores = list(islice(more, 1)), {}
    stopgap = some(replace(question, goals=()), 1) if not found and deadline < math.inf else []
    try:
        with clock.until(deadline):
            if question.goals:
                outcome = Run(
                    replace(question, limit=0, deadline=deadline), best=next(iter(found), None)
                ).finish()
                found = found if outcome.best is None else [outcome.best]
                if not outcome.proven:
                    raise clock.TimeUp
                found = found and listed(replace(question, bounds=outcome.bounds), relevance)
            else:
                for reduct in more:
                    found.append(reduct)
                found = found or listed(question, relevance)
            if len(found) > 1:
                for reduct in found:
                    clock.check()
                    scores[reduct] = (score(reduct) if score else 0, relevance.score(reduct))
        proven = True
    except clock.TimeUp:
        found, proven = found or stopgap, False
    if not found:
        raise InputError("no reduct holds every required feature and none of the forbidden ones")
    return max(scores, key=scores.__getitem__) if scores else max(found, key=relevance.score), proven


def climbed(question: Question, relevance: Relevance) -> Iterator[int]:
    """Promising reducts of a monotone criterion, within the question's bounds: all, if they are few.

    As in Reiter's hitting-set tree, each reduct leads to searches that also avoid one of its coverings. The
    best reduct's come first.
    """
    bounds, system = question.bounds, question.system
    climbs = max(1, min(CLIMBS, _WORK // max(1, relevance.cells, len(system.objects) * system.width)))
    scores: dict[int, float] = {}
    queue, seen = [(0.0, bounds.forbid)], {bounds.forbid}
    for _ in range(CLIMBS * climbs):
        if not queue or len(scores) == climbs:
            return
        _, avoided = heapq.heappop(queue)
        reduct = next((known for known in scores if not known & avoided), None)
        if reduct is None:
            if (reduct := _climb(question, relevance, system.everything & ~avoided)) is None:
                continue
            scores[reduct] = relevance.score(reduct)
            if not bounds.require & ~reduct:
                yield reduct
        for more in {avoided | 1 << c for c in bits.members(reduct & ~bounds.require)} - seen:
            seen.add(more)
            heapq.heappush(queue, (-scores[reduct], more))


def _climb(question: Question, relevance: Relevance, allowed: int) -> int | None:
    """Add the best coverings until the criterion is preserved, and then remove the worst that can go."""
    preserves, required = question.criterion.problem.preserves, question.bounds.require & allowed
    if not preserves(allowed):
        return None
    selection = required
    while not preserves(selection):
        clock.check()
        step = 1 if selection.bit_count() < _CAREFUL else selection.bit_count() // 2
        selection |= bits.mask(relevance.ranked(selection, bits.members(allowed & ~selection))[:step])
    for group in (selection & ~required, required):
        untried = relevance.ranked(selection, bits.members(group), -1)
        while untried:
            clock.check()
            if preserves(smaller := selection ^ 1 << untried.pop(0)):
                selection = smaller
                untried = relevance.ranked(selection, untried, -1) if len(untried) < _CAREFUL else untried
    return selection


def listed(question: Question, relevance: Relevance) -> list[int]:
    """All reducts within the bounds. Too many are narrowed to those with the most relevant coverings."""
    question = replace(question, goals=())
    found = some(question, tuning.active.compared_ties + 1)
    for c in relevance.ranked(0, range(question.system.width)):
        if len(found) <= tuning.active.compared_ties:
            break
        narrower = replace(
            question, bounds=question.bounds._replace(require=question.bounds.require | 1 << c)
        )
        if holding := some(narrower, tuning.active.compared_ties + 1):
            question, found = narrower, holding
    return sorted(found, key=bits.members)
