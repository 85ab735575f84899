"""Judge claimed reducts, and the claim that there are no others."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from operator import or_
from typing import Unpack

from satreduct import clock
from satreduct.analysis import proof as proofs
from satreduct.criteria import base
from satreduct.criteria.base import Criterion
from satreduct.engines import learning
from satreduct.engines.base import Bounds
from satreduct.engines.enumeration import Enumeration, Progress
from satreduct.engines.run import Run
from satreduct.errors import InputError, unknown
from satreduct.io.escape import braced, terminal
from satreduct.io.sets import read_sets
from satreduct.model import bits
from satreduct.model.system import Source, System
from satreduct.model.target import TargetOptions

Names = tuple[str, ...]
VERDICTS = ("reduct", "not-minimal", "not-preserving")
SHOWN = 20
REMEMBERED = 1 << 14  # clauses, of a criterion that is not complete


class VerifyOptions(TargetOptions, total=False):
    engine: str
    jobs: int | None
    timeout: float | None


@dataclass(frozen=True)
class Witness:
    """A place where the view of `object` is not the one under all coverings.

    The views differ at a `class_`, at an `other` object or, under a user's criterion, at a `value`. In a
    hypergraph the object is a clause that is not hit. Adding any one covering of `mend` restores the view
    at that place. Under a tolerance, `changed` says how many objects have a changed view.
    """

    object: str
    class_: str | None
    other: str | None
    value: str | None
    mend: Names
    changed: int | None = None


@dataclass(frozen=True, slots=True)
class Judgement:
    """The `verdict` is reduct, not-minimal with a `smaller` reduct in the set, or not-preserving with a
    `witness`.
    """

    set: Names
    verdict: str
    witness: Witness | None = None
    smaller: Names | None = None


@dataclass(repr=False)
class Verification:
    """The result of `verify`. `sets` holds a judgement for each of the `claimed` sets, in their order.

    `complete` says whether every reduct is among them; if not, `missing` is one that is not. `shortest` is
    a reduct of least size, and `proof` the paths of a formula and its refutation. Each is None unless it was
    asked for and settled. If the run was `stopped`, something is unsettled, and `sets` may be short.
    """

    keep: str
    claimed: int
    preserved: int | None = None
    sets: list[Judgement] = field(default_factory=list)
    complete: bool | None = None
    missing: Names | None = None
    shortest: Names | None = None
    proof: tuple[str, str] | None = None
    stopped: str | None = None
    notices: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        """How many sets got each verdict."""
        return dict.fromkeys(VERDICTS, 0) | Counter(judgement.verdict for judgement in self.sets)

    @property
    def holds(self) -> bool | None:
        """Whether every claim is true; None if the run was stopped before any was found false."""
        if self.complete is False or self.counts["reduct"] < len(self.sets):
            return False
        return None if self.stopped else True

    def __bool__(self) -> bool:
        return self.holds is True

    def __repr__(self) -> str:
        outcome = {True: "every claim holds", False: "a claim is FALSE", None: "no verdict"}[self.holds]
        lines = [
            f"{self.keep}: {outcome}{f', INCOMPLETE ({self.stopped})' if self.stopped else ''}",
            *(f"  {braced(one.set)}: {one.verdict}" for one in self.sets[:SHOWN]),
            len(self.sets) > SHOWN and f"  ... and {len(self.sets) - SHOWN:,} more",
            self.complete and "no reduct is missing",
            self.missing is not None and f"missing: {braced(self.missing)}",
            self.shortest is not None and f"a shortest reduct: {braced(self.shortest)}",
            *(f"notice: {notice}" for notice in self.notices),
        ]
        return "\n".join(terminal(str(line)) for line in lines if line)


def verify(
    system: Source,
    sets: Iterable[Iterable[str]] | str | os.PathLike[str],
    *,
    complete: bool = False,
    shortest: bool = False,
    proof: str | os.PathLike[str] | None = None,
    **options: Unpack[VerifyOptions],
) -> Verification:
    """Judge sets of names, or those in a file. The result is true if every claim is shown to hold.

    `complete` also claims that there are no other reducts, and `proof` does so and names a folder for the
    certificate. `shortest` asks for a reduct of least size, to compare with. The other keywords are those of
    `reducts`: `keep`, `class_`, `object`, `epsilon`, `engine`, `jobs` and `timeout`.
    """
    verifier = Verifier(system, _selections(system, sets), complete, shortest, proof, **options)
    verifier.work()
    return verifier.result


def _selections(system: Source, sets: Iterable[Iterable[str]] | str | os.PathLike[str]) -> Iterator[int]:
    if isinstance(sets, str | os.PathLike):
        yield from read_sets(sets, system)
        return
    for names in sets:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise InputError(f'each set is a collection of names, as in [["a", "b"]], not {names!r}')
        yield system.selection(names)


class Verifier:
    """Fills in its `result` as it works, so that an interruption loses nothing. `stage` says where it is."""

    def __init__(
        self,
        system: Source,
        selections: Iterable[int],
        complete: bool = False,
        shortest: bool = False,
        proof: str | os.PathLike[str] | None = None,
        **options: Unpack[VerifyOptions],
    ) -> None:
        for name in options.keys() - VerifyOptions.__optional_keys__:
            raise unknown("keyword", name, sorted(VerifyOptions.__optional_keys__))
        self.run = run = Run(system, "count", shortest=shortest, limit=0, **options)
        self._selections = list(selections)
        self._complete, self._shortest, self._proof = complete or proof is not None, shortest, proof
        if proof is not None:
            proofs.prepare(proof, run.target)
        self.stage = "judging"
        self.result = Verification(
            run.target.keep, len(self._selections), run.preserved, notices=(*system.notices, *run.notices)
        )

    def work(self) -> None:
        self.result.stopped = "interrupt"
        try:
            with clock.until(self.run.deadline):
                if self.run.criterion is None:
                    raise clock.TimeUp
                self._settle(self.run.criterion)
            self.result.stopped = None
        except clock.TimeUp:
            self.result.stopped = "timeout"

    def _settle(self, criterion: Criterion) -> None:
        result, system = self.result, criterion.system
        for judgement in judge_all(criterion, self._selections):
            result.sets.append(judgement)
        judged = list(zip(self._selections, result.sets, strict=True))
        reducts = dict.fromkeys(selection for selection, one in judged if one.verdict == "reduct")
        if self._complete:
            self.stage = "looking for a missing reduct"
            inner = (system.selection(one.smaller) for one in result.sets if one.smaller is not None)
            missing = next((r for r in self._reducts(inner, len(reducts) + 1) if r not in reducts), None)
            result.complete = missing is None
            result.missing = None if missing is None else system.names(missing)
        if self._shortest:
            self.stage = "looking for a shortest reduct"
            state = self.run.state
            state.best = min(reducts, key=int.bit_count, default=None)
            if not result.complete and not self.run.finish().proven:
                raise clock.TimeUp
            assert state.best is not None
            result.shortest = system.names(state.best)
        if self._proof is not None and result.complete:
            self.stage = "proving"
            result.proof = proofs.prove(criterion, reducts, self._proof)

    def _reducts(self, known: Iterable[int], need: int) -> Iterator[int]:
        """The reducts already at hand, and then all of them."""
        assert self.run.criterion is not None
        yield from known
        for found in Enumeration(self.run.criterion, Bounds(), "list", self.run.means, need, Progress()):
            clock.check()
            yield from bits.to_ints(found[:need])


def judge(criterion: Criterion, selection: int) -> Judgement:
    """One verdict, from the criterion alone: it needs no list of reducts."""
    if not criterion.preserves(selection):
        found = criterion.witness(selection)
        assert found is not None
        changed = criterion.changed(selection) if criterion.target.tolerance else None
        return _failing(criterion, selection, _named(criterion.system, found, changed))
    reduct = criterion.shrink(selection)
    while not criterion.target.monotone and (less := learning.smaller(criterion, reduct, reduct)) is not None:
        reduct = less
    return _preserving(criterion, selection, reduct)


def judge_all(criterion: Criterion, selections: Sequence[int]) -> Iterator[Judgement]:
    """`judge` for many. Once asking the criterion has cost as much as its clauses would, they take over."""
    by_clauses = criterion.target.monotone and not criterion.target.tolerance
    memory, spent = _Memory(criterion), 0.0
    for done, selection in enumerate(selections, 1):
        clock.check()
        started = clock.now()
        judgement = memory.judge(selection) if by_clauses else judge(criterion, selection)
        spent += clock.now() - started
        yield judgement
        if by_clauses and not memory.whole and done < len(selections):
            criterion.finish(min(spent, spent / done * (len(selections) - done)))
            memory = _Memory(criterion) if criterion.complete else memory


class _Memory:
    """Clauses that spare questions to the criterion: all of them if it is complete, else its answers so far.

    Bit i of `hits[c]` says that covering c is in clause i, and `clauses` has the bits of them all.
    """

    def __init__(self, criterion: Criterion) -> None:
        self.criterion, self.whole = criterion, criterion.complete
        masks = criterion.known.masks if self.whole else criterion.known.masks[:0]
        self.clauses = (1 << len(masks)) - 1
        self.hits = bits.to_ints(bits.pack(bits.unpack(masks, criterion.system.width).T))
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
        """The coverings that would mend a failure are a clause."""
        found = self.criterion.witness(selection)
        if found is None:
            return None
        witness = _named(self.criterion.system, found)
        if not self.whole and len(self.witnesses) < REMEMBERED:
            bit = self.clauses + 1
            self.clauses |= bit
            self.witnesses[bit.bit_length()] = witness
            for c in bits.members(found.mend):
                self.hits[c] |= bit
        return witness


def _failing(criterion: Criterion, selection: int, witness: Witness) -> Judgement:
    return Judgement(criterion.system.names(selection), "not-preserving", witness)


def _preserving(criterion: Criterion, selection: int, reduct: int) -> Judgement:
    names = criterion.system.names
    if reduct == selection:
        return Judgement(names(selection), "reduct")
    return Judgement(names(selection), "not-minimal", smaller=names(reduct))


def _named(system: Source, found: base.Witness, changed: int | None = None) -> Witness:
    classes = system.classes if isinstance(system, System) else ()
    return Witness(
        system.objects[found.x],
        None if found.at_class is None else classes[found.at_class],
        None if found.at_object is None else system.objects[found.at_object],
        found.value,
        system.names(found.mend),
        changed,
    )
