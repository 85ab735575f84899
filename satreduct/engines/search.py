"""The `search` engine: the compiled searches of `kernels`, which are imported only to run."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from satreduct import clock
from satreduct.compile.problems import Budgeted, Clauses, Inequalities, Lazy, Problem
from satreduct.engines import schedule
from satreduct.engines.base import Backend
from satreduct.errors import option
from satreduct.kernels import jit
from satreduct.model import bits
from satreduct.model.clauses import hit, minimal
from satreduct.model.cubes import Bounds, Engine, Task

if TYPE_CHECKING:
    from satreduct.kernels.optimum.engine import Bounded
    from satreduct.kernels.sums.engine import RowLayout

SHORT_STEPS = schedule.Pace(0.001, 0.001, 0, threads=True)

_laid_out: WeakKeyDictionary[Problem, tuple[object, "Bounded"]] = WeakKeyDictionary()
_rows_laid_out: WeakKeyDictionary[Problem, "RowLayout"] = WeakKeyDictionary()


class SearchProposer:
    """The kernel keeps nothing between searches, so each round skips what is known."""

    def __init__(self, problem: Problem, bounds: Bounds) -> None:
        self.problem, self.bounds = problem, bounds
        self._blocked: set[int] = set()

    def block(self, selection: int) -> None:
        self._blocked.add(selection)

    def propose(self, avoid: int) -> list[int]:
        from satreduct.kernels.hitting import Search

        given, known = self.bounds, self.problem.known.masks
        size = None if given.max_size is None else given.max_size - given.require.bit_count()
        cost = None if given.max_cost is None else given.max_cost - given.cost(given.require)
        if min(size or 0, cost or 0) < 0:
            return []
        unhit = known[~hit(known, given.require)]
        bounds = given._replace(require=0, forbid=given.forbid | avoid, max_size=size, max_cost=cost)
        search = Search(unhit[minimal(unhit)], self.problem.system.width, bounds, "list")
        clock.spend(5e-4 + 5e-7 * len(unhit))
        most = 256 + len(self._blocked)
        found: list[int] = []
        for _, step in schedule.steps(search, search.start(), SHORT_STEPS, 1, None):
            assert step.found is not None
            models = (model | given.require for model in bits.to_ints(step.found[: 2 * most]))
            found += (model for model in models if model not in self._blocked)
            if len(found) >= most:
                break
        return found[:most]


class OnClauses(Backend):
    """Minimal hitting sets."""

    where_slowdown = 4000

    def pace(self) -> schedule.Pace:
        return schedule.kernel_pace()

    def can_take_over(self, problem: Problem) -> bool:
        return self.has_cubes(problem)

    def refusal(self, problem: Problem, bounds: Bounds) -> str | None:
        if not problem.monotone and not (isinstance(problem, Lazy) and problem.inclusions):
            return (
                f"{problem.name} is not monotone here, as far as is known, and of such criteria search takes "
                "only topology, without a metric and on a short table; "
                f"use {option('engine', 'sat' if problem.has_cnf else 'asp')}"
            )
        return None if jit.available() else "search needs numba, which is not installed or is switched off"

    def cubes(self, problem: Problem, bounds: Bounds, task: Task, where: object) -> Engine:
        from satreduct.kernels.hitting import Search

        return Search(problem.clauses(), problem.system.width, bounds, task)

    def proposer(self, problem: Problem, bounds: Bounds, where: object) -> SearchProposer:
        return SearchProposer(problem, bounds)


class WithinBudget(OnClauses):
    """Minimal selections whose error is within a budget. It needs no clauses."""

    where_slowdown = 100

    def encoding(self, problem: Problem) -> str:
        assert isinstance(problem, Budgeted)
        return problem.budget.encoding

    def has_cubes(self, problem: Problem) -> bool:
        return isinstance(problem, Budgeted) and problem.budget.make() is not None

    def cubes(self, problem: Problem, bounds: Bounds, task: Task, where: object) -> Engine:
        from satreduct.kernels.lattice import LatticeSearch

        errors = problem.budget.make() if isinstance(problem, Budgeted) else None
        assert errors is not None
        return LatticeSearch(errors, bounds, task)


class OnSums(OnClauses):
    """Minimal selections whose sums of gaps reach their targets."""

    where_slowdown = 400

    def encoding(self, problem: Problem) -> str:
        assert isinstance(problem, Inequalities)
        kind = "inequalities" if problem.keeps_pairs else "learned inequalities"
        return f"{kind}, a rounded relaxation that the exact check refines"

    def has_cubes(self, problem: Problem) -> bool:
        return isinstance(problem, Inequalities)

    def cubes(self, problem: Problem, bounds: Bounds, task: Task, where: object) -> Engine:
        from satreduct.kernels.sums.engine import ProbingSumsSearch, RowLayout, SumsSearch

        assert isinstance(problem, Inequalities)
        if problem not in _rows_laid_out:
            _rows_laid_out[problem] = RowLayout(problem.pairs)
        kind = ProbingSumsSearch if problem.keeps_pairs else SumsSearch
        return kind(_rows_laid_out[problem], problem.system.width, bounds, task)


class OnInclusions(Backend):
    """Minimal selections that keep a topology. They come one by one, as from a solver."""

    def encoding(self, problem: Problem) -> str:
        return "the clauses of wrong pairs"

    def has_cubes(self, problem: Problem) -> bool:
        return False

    def one_by_one(
        self, problem: Problem, bounds: Bounds, where: object, seen: Collection[int]
    ) -> Iterator[int]:
        from satreduct.kernels.inclusions.engine import InclusionSearch

        assert isinstance(problem, Lazy) and problem.inclusions
        return InclusionSearch(problem.inclusions).reducts(bounds, seen)


class OnLeastBounds(OnClauses):
    """Under bounds that are known to be the least, where every hitting set is a reduct.

    It needs neither minimal clauses nor a record of minimality.
    """

    def encoding(self, problem: Problem) -> str:
        return "clauses"

    def has_cubes(self, problem: Problem) -> bool:
        return True

    def cubes(self, problem: Problem, bounds: Bounds, task: Task, where: object = None) -> "Bounded":
        """Laying the clauses out can take longer than the search, so that is kept for the next bounds."""
        from satreduct.kernels.optimum.engine import Bounded

        key = bounds.forbid, bounds.max_cost is not None and bounds.costs
        if problem not in _laid_out or _laid_out[problem][0] != key:
            clauses = problem.unreduced() if isinstance(problem, Clauses) else None
            clauses = problem.clauses() if clauses is None else clauses
            _laid_out[problem] = key, Bounded(clauses, problem.system.width, bounds)
        return _laid_out[problem][1].within(bounds, task)
