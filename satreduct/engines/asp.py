"""The `asp` engine: the programs in `encodings`, on clingo.

A small system is given to the criterion's program whole. A larger one is given as the facts about the
witnesses of its constraints, from which the program still works out the views. The solver takes up bare
clauses only for a long list, where twins and rotation pay, and for what has no witnesses or refines a
relaxation.
"""

from collections.abc import Iterator

import clingo

from satreduct import clock, tuning
from satreduct.asp import facts
from satreduct.asp.assembly import Assembly
from satreduct.asp.facts import LogicProgram, Witnesses
from satreduct.asp.grounding import Program
from satreduct.asp.where import Where
from satreduct.compile.cnf import Formula
from satreduct.compile.problems import Problem
from satreduct.engines.base import Backend
from satreduct.engines.solver import PATIENCE, ByParts, CubeSolver, Residue, limits
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.cubes import Bounds, Engine, Task
from satreduct.model.length import looks_long
from satreduct.model.system import Hypergraph, Source

NARROW = 20  # coverings; more can have so many reducts that merging twins and rotating models pay
DIGITS = 30  # coverings spelled by one cost
WORK_A_MODEL = 2e-5
RESOLUTION = 1 << 16  # clingo's sums have 32 bits


def _whole(problem: Problem) -> LogicProgram | None:
    """The criterion's program, if it is to have all facts."""
    system, program = problem.system, problem.program
    if program is None or not problem.has_cnf:
        return program
    if problem.hitting_sets and (system.width > NARROW or isinstance(system, Hypergraph)):
        return None
    if problem.hitting_sets or problem.has_witnesses:
        return program if program.exact and program.size <= tuning.active.whole_facts else None
    return program if program.size <= tuning.active.whole_facts_without_witnesses else None


def _on_witnesses(problem: Problem) -> LogicProgram | None:
    """The criterion's program without facts, if it is to read those of the witnesses."""
    program = problem.program
    if not program or not problem.has_witnesses:
        return None
    if problem.hitting_sets and looks_long(
        problem.clauses(), problem.system.width, tuning.active.long_for_programs
    ):
        return None
    return program._replace(facts=lambda named: "tolerance(0).\n", named=False)


class AnswerSets:
    """The program's minimal selections that hold all of `require` and none of `forbid`, in bounds."""

    def __init__(self, program: Program, bounds: Bounds, where: Where | None) -> None:
        self.program, literals = program, program.literals
        self._atoms = list(literals)  # for the variables of a formula
        self._found: list[int] = []
        if where:
            program.attach(where.ground, where.terms, where.path)
        with program.control.backend() as backend:
            for literal in [*self.literals(bounds.require, -1), *self.literals(bounds.forbid)]:
                backend.add_rule([], [literal])
            for weights, most in limits(bounds, len(literals), RESOLUTION):
                backend.add_weight_rule([], most + 1, list(zip(literals, weights, strict=True)))
            # Nothing is optimised. The costs spell the selection in binary, the quickest way to read it.
            for level in range(0, len(literals), DIGITS):
                backend.add_minimize(
                    level, [(x, 1 << i) for i, x in enumerate(literals[level : level + DIGITS])]
                )

    def literals(self, selection: int, sign: int = 1) -> list[int]:
        return [sign * self.program.literals[c] for c in bits.members(selection)]

    def _bodies(self, masks: Packed, sign: int) -> list[list[int]]:
        literals = [sign * literal for literal in self.program.literals]
        return bits.spell(bits.unpack(masks, len(literals)), literals)

    def _forbid(self, bodies: list[list[int]]) -> None:
        with self.program.control.backend() as backend:
            for body in bodies:
                backend.add_rule((), body)

    def hit(self, clauses: Packed) -> None:
        self._forbid(self._bodies(clauses, -1))

    def block(self, selections: Packed) -> None:
        self._forbid(self._bodies(selections, 1))

    def require(self, clauses: list[list[int]], variables: int) -> None:
        """Add the clauses of a `Formula` over all coverings, whose auxiliary variables are free choices."""
        atoms = self._atoms
        with self.program.control.backend() as backend:
            while len(atoms) < variables:
                atoms.append(backend.add_atom())
                backend.add_rule([atoms[-1]], choice=True)
            for clause in clauses:
                backend.add_rule([], [-atoms[v - 1] if v > 0 else atoms[-v - 1] for v in clause])

    def leave_unhit(self, clauses: Packed) -> None:
        """One of the clauses must stay unhit."""
        with self.program.control.backend() as backend:
            unhit = backend.add_atom()
            for body in self._bodies(clauses, -1):
                backend.add_rule([unhit], body)
            backend.add_rule([], [-unhit])

    def irredundant(self, clauses: Packed) -> None:
        """Each selected covering of these clauses is the only selected one in some clause."""
        literals = self.program.literals
        with self.program.control.backend() as backend:
            twice = [backend.add_atom() for _ in range(len(clauses))]
            for atom, body in zip(twice, self._bodies(clauses, 1), strict=True):
                backend.add_weight_rule([atom], 2, [(literal, 1) for literal in body])
            for literal, own in zip(
                literals, bits.spell(bits.unpack(clauses, len(literals)).T, twice), strict=True
            ):
                if own:
                    backend.add_rule([], [literal, *own])

    def find(self, most: int, work: float) -> tuple[list[int], bool]:
        if self._found:  # clingo forgets its answers between calls.
            self.block(bits.from_ints(self._found, len(self.program.literals)))
        self._found, exhausted = self.search(0, most, work)
        return self._found, exhausted

    def search(self, avoid: int, most: int, work: float) -> tuple[list[int], bool]:
        """Like `find`, but among those that lack `avoid`, and without blocking any."""
        found: list[int] = []
        most = int(min(most, max(work, 0) / WORK_A_MODEL + 1))

        def note(model: clingo.Model) -> bool:
            selection = 0
            for digits in model.cost:
                selection = selection << DIGITS | digits
            found.append(selection)
            return len(found) < most

        exhausted = self.program.solve(self.literals(avoid, -1), note, work=work + PATIENCE)
        clock.spend(2e-4 + WORK_A_MODEL * len(found))
        return found, exhausted


class Asp(CubeSolver):
    """The clauses split cubes and test minimality. The solver has them, or else the criterion's `program`.

    That has the facts of the whole system, or is given those of the `witnesses`, one for each clause.
    """

    def __init__(
        self,
        clauses: Packed,
        width: int,
        bounds: Bounds,
        task: Task,
        program: Assembly | None = None,
        witnesses: Witnesses | None = None,
        where: Where | None = None,
    ) -> None:
        super().__init__(clauses, width, bounds, task)
        self.program, self.witnesses, self.where = program, witnesses, where
        self.rotates = not program and not where

    @property
    def quota(self) -> int:
        return tuning.active.asp_quota

    def session(self, residue: Residue) -> AnswerSets:
        inside, assembly = residue.cube.inside, self.program or Assembly(facts.numerals(self.width))
        bounds = self.bounds._replace(require=inside, forbid=(1 << self.width) - 1 - inside - residue.free)
        given = self.witnesses.text(assembly.terms, residue.rows) if self.witnesses else ""
        solver = AnswerSets(assembly.solver(given), bounds, self.where)
        if not self.program:
            solver.hit(residue.clauses)
        for family in residue.critical:
            solver.leave_unhit(family)
        if self.where:  # The user's constraints would have minimal models padded to meet them.
            solver.irredundant(residue.clauses)
        return solver


class AspProposer:
    """clingo cannot add to rules that it has solved with, so new witnesses mean a new solver."""

    def __init__(self, problem: Problem, bounds: Bounds, where: Where | None) -> None:
        self.problem, self.bounds, self.where = problem, bounds, where
        program = (whole := _whole(problem)) or _on_witnesses(problem)
        self.assembly = Assembly(problem.system.coverings, program)
        self._by_witnesses = bool(program and not whole)
        self._as_they_are = not whole.exact if whole else not program
        self._blocked: list[int] = []
        self._solver: AnswerSets | None = None
        self._clauses: list[list[int]] = []
        width = problem.system.width
        self._formula = Formula(list(range(width)), width, self._clauses.append)
        self._taken, self._witnessed, self._blocks = (0, 0), 0, 0

    def block(self, selection: int) -> None:
        self._blocked.append(selection)

    def propose(self, avoid: int) -> list[int]:
        problem = self.problem
        witnessed = problem.known.size + len(problem.others) if self._by_witnesses else 0
        if self._solver is None or self._witnessed < witnessed:
            known = problem.witnesses().text(self.assembly.terms) if witnessed else ""
            self._solver = AnswerSets(self.assembly.solver(known), self.bounds, self.where)
            self._witnessed, self._blocks = witnessed, 0
        if self._as_they_are:
            self._taken = problem.encode(self._formula, self._taken)
            self._solver.require(self._clauses, self._formula.top)
            self._clauses.clear()
        self._solver.block(bits.from_ints(self._blocked[self._blocks :], problem.system.width))
        self._blocks = len(self._blocked)
        while True:
            found, exhausted = self._solver.search(avoid, 64 + len(self._blocked), PATIENCE)
            if found or exhausted:
                return found


def unaided(system: Source, program: LogicProgram, bounds: Bounds) -> Iterator[int]:
    """The minimal answer sets of a program on all facts. No constraint from Python has a part in them.

    They include the reducts within the bounds. `require` is ignored, and costs are rounded down.
    """
    solver = AnswerSets(Assembly(system.coverings, program).solver(), bounds._replace(require=0), None)
    while True:
        found, exhausted = solver.find(10_000, PATIENCE)
        yield from found
        if exhausted:
            return


class AspBackend(Backend):
    reads_where = True

    def encoding(self, problem: Problem) -> str:
        if whole := _whole(problem):
            relaxed = "" if whole.exact else ", a relaxation that the exact check refines"
            return f"{whole.name} on all facts{relaxed}"
        if program := _on_witnesses(problem):
            return f"{program.name} on the facts of witnesses"
        return problem.encoding

    def cubes(self, problem: Problem, bounds: Bounds, task: Task, where: Where | None) -> Engine:
        family = problem.clauses(), problem.system.width, bounds, task
        program = (whole := _whole(problem)) or _on_witnesses(problem)
        assembly = Assembly(problem.system.coverings, program) if program else None
        witnesses = problem.witnesses() if program and not whole else None
        return ByParts(Asp, *family, Asp(*family, assembly, witnesses, where) if program or where else None)

    def proposer(self, problem: Problem, bounds: Bounds, where: Where | None) -> AspProposer:
        return AspProposer(problem, bounds, where)
