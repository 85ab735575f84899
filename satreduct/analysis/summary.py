"""Figures about all reducts, without storing them."""

from contextlib import closing
from dataclasses import replace
from typing import Literal, Unpack, overload

from satreduct import clock, progress
from satreduct.analysis.estimate import SECONDS, Estimate, estimated
from satreduct.analysis.frequencies import Core, Summary
from satreduct.analysis.results import Names, whole_or_error
from satreduct.analysis.structure import structure_of
from satreduct.errors import InputError, option
from satreduct.model import bits
from satreduct.model.system import Source
from satreduct.solve.enumeration import some
from satreduct.solve.question import Question, RunOptions
from satreduct.solve.run import Outcome, Run


@overload
def summary(
    system: Source, *, estimate: Literal[False] = False, **options: Unpack[RunOptions]
) -> Summary: ...
@overload
def summary(
    system: Source,
    *,
    estimate: Literal[True],
    seconds: float = ...,
    seed: int = ...,
    **options: Unpack[RunOptions],
) -> Estimate: ...
@progress.in_notebook("working")
def summary(
    system: Source,
    *,
    estimate: bool = False,
    seconds: float | None = None,
    seed: int | None = None,
    **options: Unpack[RunOptions],
) -> Summary | Estimate:
    """The count, core, sizes and frequencies of the reducts. It takes the keywords of `reducts`.

    With `estimate` it gives an `Estimate` instead, with intervals; see `satreduct.estimate`.
    """
    question = Question.of(system, **options)
    if estimate:
        with whole_or_error("an estimate"):
            return estimated(question, "summary", SECONDS if seconds is None else seconds, seed or 0)
    if (seconds, seed) != (None, None):
        raise InputError(f"{option('seconds')} and {option('seed')} go only with {option('estimate', True)}")
    return summarise(question, Run(question, "summary").followed().finish())


def summarise(question: Question, outcome: Outcome) -> Summary:
    system, tally = question.system, outcome.tally
    result = Summary.of(question, outcome, count=outcome.count, complete=outcome.complete)
    result.structure = structure_of(question, known_only=outcome.stopped not in (None, "limit"))
    if not outcome.complete:
        return result
    frequencies = dict(zip(system.coverings, tally.frequencies or [0] * system.width, strict=True))
    return replace(
        result,
        core=tuple(name for name, many in frequencies.items() if many == outcome.count > 0),
        unused=tuple(name for name, many in frequencies.items() if not many),
        sizes={size: many for size, many in enumerate(tally.sizes) if many},
        frequencies=frequencies,
    )


@progress.in_notebook("working out the core")
def core(system: Source, **options: Unpack[RunOptions]) -> Names:
    """The coverings in every reduct, without listing the reducts. A timeout raises `IncompleteError`."""
    with whole_or_error("a core"):
        return _core(Question.of(system, **options)) or ()


def core_result(run: Run) -> Core:
    """The core of a run that has not begun, as a result."""
    question, outcome = run.question, run.outcome
    try:
        found, stopped = _core(question), None
    except clock.TimeUp:
        found, stopped = None, "timeout"
    return Core.of(question, outcome, core=found, stopped=stopped)


def _core(question: Question) -> Names | None:
    """The core, or None if no reduct passes the filters."""
    for keyword in ("limit", "checkpoint"):
        if question.asked.get(keyword) is not None:
            raise InputError(f"the core lists no reducts, so it takes no {option(keyword)}")
    with clock.until(question.deadline):
        common = _common(question)
    return None if common is None else question.system.names(common)


def _common(question: Question) -> int | None:
    """Unless the criterion can tell, take one reduct, and look for one without each of its coverings."""
    run, criterion = Run(replace(question, limit=1)), question.criterion
    if criterion.monotone and not question.filtered and not run.outcome.stopped:
        criterion.problem.finish(0)
        return criterion.problem.core if criterion.problem.preserves(question.system.everything) else None
    with closing(iter(run)) as batches:
        first = next(batches, None)
    if run.outcome.stopped == "timeout":
        raise clock.TimeUp
    if first is None:
        return None
    common, bounds = bits.to_ints(first[:1])[0], run.outcome.bounds
    for c in bits.members(common):
        if common >> c & 1:
            without = replace(question, bounds=bounds._replace(forbid=bounds.forbid | 1 << c))
            for other in some(without, 1):
                common &= other
    return common
