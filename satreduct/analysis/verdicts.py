"""Whether a selection is a reduct and, if not, why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import or_

from satreduct import clock
from satreduct.analysis.results import Names
from satreduct.compile.problems import Clauses, Refutation
from satreduct.criteria import BoundCriterion
from satreduct.model import bits
from satreduct.report.escape import listed, terminal
from satreduct.solve.plan import refinement
from satreduct.theory.greedy import shrink

VERDICTS = ("reduct", "not-minimal", "not-preserving")
REMEMBERED = 1 << 14  # clauses, of a criterion that is not complete


@dataclass(frozen=True)
class Witness:
    """A place where the view of `object` is not the one under all coverings.

    The views differ at a `class_`, at an `other` object or, under a user's criterion, at a `value`. In a
    hypergraph the object is a clause that is not hit. Adding any one covering of `mend` restores the view at
    that place. Under a tolerance, `changed` says how many objects have a changed view. A measure or a Python
    criterion has no `object`, and `mend` then makes the selection preserve. `reason` says it in words.
    """

    object: str | None
    class_: str | None
    other: str | None
    value: str | None
    mend: Names
    changed: int | None = None
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Judgement:
    """The `verdict` is reduct, not-minimal with a `smaller` reduct in the set, or not-preserving with a
    `witness`.
    """

    set: Names
    verdict: str
    witness: Witness | None = None
    smaller: Names | None = None


def judge(criterion: BoundCriterion, selection: int) -> Judgement:
    """One verdict, from the criterion alone: it needs no list of reducts."""
    problem = criterion.problem
    if not problem.preserves(selection):
        found = problem.refute(selection)
        assert found is not None
        changed = problem.changed(selection) if criterion.scope.tolerance else None
        return _failing(criterion, selection, witness_of(criterion, found, changed))
    reduct = shrink(problem, selection)
    if not criterion.monotone:
        while (smaller := refinement(problem).smaller(reduct, reduct)) is not None:
            reduct = smaller
    return _preserving(criterion, selection, reduct)


def judge_all(criterion: BoundCriterion, selections: Sequence[int]) -> Iterator[Judgement]:
    """`judge` for many. Once asking the criterion has cost as much as its clauses would, they take over."""
    problem = criterion.problem
    known, spent = _KnownClauses(criterion) if isinstance(problem, Clauses) else None, 0.0
    for done, selection in enumerate(selections, 1):
        clock.check()
        counter = clock.WorkCounter()
        judgement = known.judge(selection) if known else judge(criterion, selection)
        spent += counter.work + 2e-5
        yield judgement
        if known and not known.whole and done < len(selections):
            problem.finish(min(spent, spent / done * (len(selections) - done)))
            if problem.complete:
                known = _KnownClauses(criterion)


class _KnownClauses:
    """Clauses that save questions to the criterion: all of them if it is complete, else its answers so far.

    Bit i of `hits[c]` says that covering c is in clause i, and `clauses` has the bits of them all.
    """

    def __init__(self, criterion: BoundCriterion) -> None:
        self.criterion, self.whole = criterion, criterion.problem.complete
        masks = criterion.problem.known.masks[: None if self.whole else 0]
        self.clauses = (1 << len(masks)) - 1
        self.hits = bits.to_ints(bits.transpose(masks, criterion.system.width))
        self.witnesses: dict[int, Witness] = {}

    def judge(self, selection: int) -> Judgement:
        members, hits = bits.members(selection), self.hits
        before = list(accumulate(map(hits.__getitem__, members), or_, initial=0))
        if unhit := before.pop() ^ self.clauses:
            first = (unhit & -unhit).bit_length()
            witness = self.witnesses.get(first) or self._ask(selection)
            assert witness is not None
            return _failing(self.criterion, selection, self.witnesses.setdefault(first, witness))
        if not self.whole and (witness := self._ask(selection)):
            return _failing(self.criterion, selection, witness)
        reduct, after = selection, 0
        for c in reversed(members):
            if before.pop() | after == self.clauses and (self.whole or not self._ask(reduct ^ 1 << c)):
                reduct ^= 1 << c
            else:
                after |= hits[c]
        return _preserving(self.criterion, selection, reduct)

    def _ask(self, selection: int) -> Witness | None:
        """The coverings that would fix a failure are a clause."""
        found = self.criterion.problem.refute(selection)
        if found is None:
            return None
        witness = witness_of(self.criterion, found)
        if not self.whole and len(self.witnesses) < REMEMBERED:
            bit = self.clauses + 1
            self.clauses |= bit
            self.witnesses[bit.bit_length()] = witness
            for c in bits.members(found.fixes):
                self.hits[c] |= bit
        return witness


def _failing(criterion: BoundCriterion, selection: int, witness: Witness) -> Judgement:
    return Judgement(criterion.system.names(selection), "not-preserving", witness)


def _preserving(criterion: BoundCriterion, selection: int, reduct: int) -> Judgement:
    names = criterion.system.names
    if reduct == selection:
        return Judgement(names(selection), "reduct")
    return Judgement(names(selection), "not-minimal", smaller=names(reduct))


def witness_of(criterion: BoundCriterion, found: Refutation, changed: int | None = None) -> Witness:
    """A refutation in the user's names."""
    system = criterion.system
    x, other = (None if y is None else system.objects[y] for y in (found.x, found.at_object))
    class_ = None if found.at_class is None else criterion.classes[found.at_class]
    place = next((listed(name) for name in (class_, other) if name is not None), terminal(found.value or ""))
    reason = criterion.lowering.explain(found).format(x=listed(x or ""), at=place)
    mend = system.names(found.fixes) if found.one_is_enough else ()
    return Witness(x, class_, other, found.value, mend, changed, reason)
