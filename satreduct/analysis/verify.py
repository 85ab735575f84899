"""Judge claimed reducts, and the claim that there are no others."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import compress
from typing import Annotated, TypedDict, Unpack

from satreduct import clock, progress
from satreduct.analysis import confirm
from satreduct.analysis import proof as proofs
from satreduct.analysis.results import Names, filling
from satreduct.analysis.verdicts import judge_all
from satreduct.analysis.verification import Verification
from satreduct.criteria.options import CriterionOptions
from satreduct.flags import Flag, among, checked
from satreduct.model.system import Source
from satreduct.reading.sets import Claims, given_sets, read_sets
from satreduct.solve.enumeration import some
from satreduct.solve.question import EngineOptions, File, Question, TimeoutOptions
from satreduct.solve.run import Run


class ClaimOptions(TypedDict, total=False):
    complete: Annotated[bool, Flag(None, "also claim that there are no other reducts")]
    proof: Annotated[File | None, Flag("DIR", "as --complete, and write a CNF and a DRAT proof here")]
    shortest: Annotated[bool, Flag(None, "also give the least size of any reduct")]


class JudgingOptions(CriterionOptions, EngineOptions, TimeoutOptions, total=False):
    """The keywords that `verify` shares with `reducts`."""


class VerifyOptions(ClaimOptions, JudgingOptions, total=False):
    """The keywords of `verify`."""


@progress.in_notebook("verifying")
def verify(
    system: Source, sets: Iterable[Iterable[str]] | File, **options: Unpack[VerifyOptions]
) -> Verification:
    """Judge sets of names, or those in a file. The result is true if every claim is shown to hold.

    `complete` also claims that there are no other reducts, and `proof` does so and names a folder for the
    certificate. `shortest` asks for a reduct of least size, to compare with. The other keywords are those of
    `reducts`: `keep`, `class_`, `object`, `epsilon`, `engine`, `jobs` and `timeout`.
    """
    checked(options, VerifyOptions)
    question = Question.of(system, **among(options, JudgingOptions))
    claims = (
        read_sets(sets, system) if isinstance(sets, str | os.PathLike) else Claims(given_sets(sets, system))
    )
    verifier = Verifier(question, claims.selections, **among(options, ClaimOptions))
    verifier.result.notices += claims.notices
    return verifier.work()


class Verifier:
    """Fills in its `result` as it works, so that an interruption loses nothing. `stage` says where it is."""

    def __init__(
        self,
        question: Question,
        selections: Iterable[int],
        complete: bool = False,
        shortest: bool = False,
        proof: File | None = None,
    ) -> None:
        self.question, criterion = question, question.criterion
        self.start = Run(question).outcome  # what is known before any work
        self._selections = list(selections)
        self._complete, self._shortest, self._proof = complete or proof is not None, shortest, proof
        if proof is not None and not self.start.stopped:
            proofs.prepare(proof, criterion)
        self.stage = "judging"
        asked = compress(("complete", "shortest", "proof"), (self._complete, shortest, proof is not None))
        self.result = Verification.of(question, self.start, claimed=len(self._selections), asked=tuple(asked))

    def work(self) -> Verification:
        with filling(self.result, self.question.deadline):
            if self.start.stopped:
                raise clock.TimeUp
            self.result.encoding = self.question.criterion.problem.encoding
            self._settle()
        return self.result

    def _settle(self) -> None:
        result, criterion = self.result, self.question.criterion
        self._judge()
        judged = zip(self._selections, result.sets, strict=True)
        reducts = dict.fromkeys(selection for selection, one in judged if one.verdict == "reduct")
        if self._complete:
            self.stage = "looking for a missing reduct"
            missing = self._missing(reducts)
            if missing is None:
                result.confirmed["completeness"] = confirm.completeness(criterion, reducts)
            result.missing, result.complete = self._confirmed(missing), missing is None
        if self._shortest:
            self.stage = "looking for a shortest reduct"
            best = min(reducts, key=int.bit_count, default=None)
            if not result.complete:
                question = replace(self.question, goals=("shortest",), limit=0, jobs=1)
                outcome = Run(question, "count", best).finish()
                if not outcome.proven:
                    raise clock.TimeUp
                best = outcome.best
            result.shortest = self._confirmed(best)
        if self._proof is not None and result.complete:
            self.stage = "proving"
            result.proof = proofs.prove(self.question, result.data("keep"), reducts, self._proof)

    def _judge(self) -> None:
        result, criterion = self.result, self.question.criterion
        within: list[int | None] = []
        for selection, one in zip(self._selections, judge_all(criterion, self._selections), strict=True):
            result.sets.append(one)
            reduct = selection if one.smaller is None else criterion.system.selection(one.smaller)
            within.append(None if one.witness else reduct)
        self.stage = "confirming by the definition"
        result.confirmed["verdicts"] = confirm.verdicts(
            criterion, [*zip(self._selections, within, strict=True)]
        )

    def _confirmed(self, reduct: int | None) -> Names | None:
        """The names of a reduct that the answer itself brings up."""
        if reduct is None:
            return None
        confirm.verdicts(self.question.criterion, [(reduct, reduct)])
        return self.question.system.names(reduct)

    def _missing(self, reducts: Collection[int]) -> int | None:
        """A reduct within a set that is not minimal; or else, if a count shows more than these, any other."""
        question = self.question
        within = (question.system.selection(j.smaller) for j in self.result.sets if j.smaller is not None)
        if (found := next((reduct for reduct in within if reduct not in reducts), None)) is not None:
            return found
        outcome = Run(replace(question, limit=len(reducts)), "count").finish()
        if outcome.stopped == "timeout":
            raise clock.TimeUp
        if outcome.complete:
            return None
        return next(reduct for reduct in some(question, len(reducts) + 1) if reduct not in reducts)
