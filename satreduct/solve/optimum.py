"""The shortest and the cheapest reducts.

Where all the clauses come fast, this is a minimum hitting set. Otherwise it is branch and bound on top of
enumeration, which takes any criterion, filter and engine. Under monotony that starts from greedy reducts,
and refutes low bounds for a while before it descends, so that a stopped run has a lower bound to show.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from satreduct import clock, tuning
from satreduct.compile.problems import Clauses
from satreduct.engines.minimum import Means, Minimum, minimise
from satreduct.engines.search import OnLeastBounds
from satreduct.model import bits
from satreduct.solve.enumeration import Enumeration, Progress
from satreduct.solve.question import Question
from satreduct.solve.state import Optimum
from satreduct.solve.windows import window
from satreduct.theory.greedy import Forward, Gains, shrink

GLANCE = 10_000  # reducts of one batch, among which the best is taken
CLIMB, CLIMB_SHARE = 0.25, 0.25  # for the lower bound: work, or under a timeout this share of it
MOST_GAINS = 100_000  # that a forward heuristic may have to work out


def optimise(
    question: Question, optimum: Optimum, report: Callable[[Optimum], None]
) -> tuple[Optimum, Progress]:
    """Settle the goals, reporting each advance. In the end the bounds admit only the best reducts.

    Those that are known already begin their list.
    """
    while True:
        minimum = _settled(question, optimum, report)
        if minimum.best is None:
            return Optimum(optimum.bounds, ()), Progress(pending=[])
        bounds = minimum.within(minimum.measure(minimum.best))
        if len(optimum.goals) == 1:
            break
        report(optimum := Optimum(bounds, optimum.goals[1:], minimum.best))
    ties = [tie for tie in minimum.ties if tie != minimum.best and bounds.allow(tie)]
    progress = Progress(minimum.engine, [minimum.best, *ties], [] if minimum.listed else None)
    return Optimum(bounds, (), minimum.best, minimum.most + 1), progress


def _settled(question: Question, optimum: Optimum, report: Callable[[Optimum], None]) -> Minimum:
    """The first goal."""
    minimum = Minimum(question.system.width, optimum.bounds, by_size=optimum.goals[0] == "shortest")
    minimum.best, minimum.lower = optimum.best, max(minimum.lower, optimum.bound or 0)
    minimum.on_change = lambda: report(optimum._replace(best=minimum.best, bound=minimum.lower))
    minimum.on_change()
    _by_hitting_sets(question, minimum, last=len(optimum.goals) == 1)
    if not minimum.closed:
        _branch_and_bound(replace(question, goals=()), minimum)
    return minimum


def _by_hitting_sets(question: Question, minimum: Minimum, last: bool) -> None:
    problem = question.criterion.problem
    if question.engine not in ("auto", "sat", "search") or minimum.bounds.require or question.where:
        return
    if not isinstance(problem, Clauses):
        return
    if question.system.width >= tuning.active.wide_system and not problem.complete:
        _backward(question, minimum)
    if minimum.closed or (clauses := problem.unreduced()) is None:
        return
    means = Means(
        question.engine,
        ties=question.limit + 1 if last else 1,
        size_first="shortest" in question.goals and not minimum.by_size,
        jobs=question.jobs,
        executor=question.executor,
        search=partial(OnLeastBounds().cubes, problem, task="list"),
    )
    minimise(minimum, clauses, means)


def _branch_and_bound(question: Question, minimum: Minimum) -> None:
    """Start greedily, raise the bound for a while, and then look for better reducts until there is none."""
    alone = replace(question, jobs=1, executor=None)

    def descend(question: Question) -> None:
        while not minimum.closed:
            _try(question, minimum, minimum.most)

    def climb() -> None:
        while minimum.next_to_refute < minimum.most and minimum.best is not None:
            _try(alone, minimum, minimum.next_to_refute)

    if question.criterion.monotone and question.engine != "direct":  # which uses the definitions alone
        _backward(question, minimum)
        forward = _forward_work(question, minimum)
        if forward is not None and not clock.attempt(
            max(tuning.active.first_descent, forward), lambda: descend(alone)
        ):
            _forward(question, minimum)
    timeout = question.asked.get("timeout")
    clock.attempt(CLIMB if timeout is None else min(CLIMB_SHARE * float(timeout), 60), climb)
    descend(question)


def _try(question: Question, minimum: Minimum, most: int) -> None:
    """Find a reduct that measures at most so much, or prove that there is none."""
    for found in Enumeration(replace(question, bounds=minimum.within(most)), "list", need=1):
        if len(found):
            minimum.offer(min(bits.to_ints(found[:GLANCE]), key=minimum.measure))
            return
    minimum.refuted(most)


# Greedy reducts of a monotone criterion, which give the search something to beat.


def _backward(question: Question, minimum: Minimum) -> None:
    """From the fewest of the cheapest coverings that preserve. It is fast at any width."""
    order = sorted(bits.members(minimum.allowed), key=minimum.prices.__getitem__)
    selection = window(question.criterion.problem, order, minimum.bounds.require)
    if selection is None:
        minimum.refuted(minimum.most)
    else:
        _offer_pruned(question, minimum, selection)


def _forward_work(question: Question, minimum: Minimum) -> float | None:
    """About what `_forward` would take, or None if that is out of reach.

    Under a timeout it is at most a share of that, so that a stopped search has had its help.
    """
    deepest = minimum.allowed if minimum.best is None else minimum.best
    gains = minimum.allowed.bit_count() * deepest.bit_count()
    if minimum.closed or gains > MOST_GAINS:
        return None
    counter = clock.WorkCounter()
    question.criterion.loss(deepest)
    return min(gains * counter.work, CLIMB_SHARE * float(question.asked.get("timeout") or "inf"))


def _forward(question: Question, minimum: Minimum) -> None:
    """QuickReduct, and the same from the core, by gain for price. Some allowed selection has to preserve."""
    criterion, allowed, required = question.criterion, minimum.allowed, minimum.bounds.require
    preserves = criterion.problem.preserves

    def gains(selection: int) -> Gains:
        found = criterion.gains(selection, allowed & ~selection)
        return {c: gain / (minimum.prices[c] or 1e-9) for c, gain in found.items()}

    _offer_pruned(question, minimum, Forward(required, preserves, gains).answer())
    core = required | criterion.problem.needed(allowed, bits.members(allowed))
    minimum.refuted(minimum.measure(core) - 1)
    if core != required and not minimum.closed:
        _offer_pruned(question, minimum, Forward(core, preserves, gains).answer())


def _offer_pruned(question: Question, minimum: Minimum, selection: int) -> None:
    """Drop what a preserving selection does not need, the dearest first. Required ones must be needed."""
    problem, required, where = question.criterion.problem, minimum.bounds.require, question.where
    order = sorted(bits.members(selection & ~required), key=lambda c: (minimum.prices[c], c), reverse=True)
    reduct = shrink(problem, selection, order)
    padded = any(problem.preserves(reduct & ~(1 << c)) for c in bits.members(required))
    if not padded and (not where or where.allows(reduct)):
        minimum.offer(reduct)
