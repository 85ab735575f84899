"""The first step to a question's figures: an ordinary run, where that is enough or all there is.

Otherwise it gives the engine whose tree is to be sampled.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from satreduct import clock, tuning
from satreduct.compile.problems import Clauses
from satreduct.engines import BUDGETED, SUMS, backend
from satreduct.engines.base import Backend
from satreduct.errors import InputError, option
from satreduct.estimation.probes import Merging, Probing
from satreduct.model.bits import Packed
from satreduct.model.cubes import Task
from satreduct.solve.question import Question
from satreduct.solve.run import Outcome, Run

LEAST_WORK = 0.5  # work for an ordinary run, since giving it up may mean forming all pairs of a tall table
PREPARING = 30  # times the seconds asked for, which working out the clauses may take

Consume = Callable[[Iterator[Packed]], object]


class FirstRun(NamedTuple):
    """The `outcome` of an ordinary run. Unless that is complete, there is an `engine` or a `reason` why not.

    The `question` has the bounds of the optimum in place of any goals.
    """

    question: Question
    outcome: Outcome
    engine: Probing | None = None
    reason: str = ""


def sperner_bound(question: Question) -> int:
    """No reduct holds another, so there are at most so many."""
    bounds = question.bounds
    free = (question.system.everything & ~bounds.require & ~bounds.forbid).bit_count()
    room = free if bounds.max_size is None else bounds.max_size - bounds.require.bit_count()
    return math.comb(free, max(0, min(free // 2, room)))


def first_run(question: Question, task: Task, seconds: float, consume: Consume = list) -> FirstRun:
    """Each ordinary run starts afresh, and is passed to `consume`."""
    for keyword in ("limit", "checkpoint"):
        if question.asked.get(keyword) is not None:
            raise InputError(f"an estimate or a sample takes no {option(keyword)}")
    question, outcome = _without_goals(question)

    def run(seconds: float, limit: float = math.inf) -> Outcome:
        attempt = Run(replace(question, limit=limit), task, work=seconds)
        consume(iter(attempt))
        return attempt.outcome

    search, problem = backend("search"), question.criterion.problem
    reason = (search.refusal(problem, question.bounds) or "").partition(";")[0]
    if question.engine not in ("auto", "search"):
        reason = f"only the search can estimate, and {option('engine', question.engine)} was given"
    if not reason:
        problem.finish(0)
        if isinstance(problem, Clauses):
            problem.unreduced()  # It completes them if that comes for free.
        clausal = problem.hitting_sets
        if question.where:
            outcome = run(seconds / 2)
        elif not clausal:
            outcome = run(max(seconds / 2, LEAST_WORK), limit=tuning.active.short_count)
        elif sperner_bound(question) <= tuning.active.short_count:
            outcome = run(math.inf)
        if outcome.complete:
            return FirstRun(question, outcome)
        for mode in [search] if clausal else [backend(BUDGETED), backend(SUMS), search]:
            if mode is search:
                problem.finish(PREPARING * max(1, seconds))
            if mode.has_cubes(problem) and (engine := _probing(mode, question, task)):
                outcome = replace(outcome, engine="search", encoding=mode.encoding(problem))
                return FirstRun(question, outcome, engine)
        reason = "its constraints are learned one by one, so the search has no tree to sample"
    outcome = run(seconds)
    clock.check()
    return FirstRun(question, outcome, None, reason)


def _without_goals(question: Question) -> tuple[Question, Outcome]:
    run = Run(replace(question, limit=0), "count")
    outcome = run.finish() if question.goals else run.outcome
    if outcome.stopped == "timeout" or not outcome.proven:
        raise clock.TimeUp
    return replace(question, bounds=outcome.bounds, goals=()), replace(outcome, complete=False)


def _probing(search: Backend, question: Question, task: Task) -> Probing | None:
    """Reducts are drawn to sample them, or to test them against the user's constraints."""
    draws = task == "list" or question.where
    engine = search.cubes(question.criterion.problem, question.bounds, "count" if draws else task, None)
    if draws and not isinstance(engine, Merging):
        engine = search.cubes(question.criterion.problem, question.bounds, "list", None)
    return engine if isinstance(engine, Probing) else None
