"""Minimal rules by clingo, from `encodings/rules.lp`."""

from collections.abc import Callable, Iterator, Sequence

import clingo
import numpy as np

from satreduct import clock, resources
from satreduct.asp.grounding import MINIMAL, Program
from satreduct.errors import InputError, option
from satreduct.model import bits
from satreduct.rules.space import Demands, RuleBatch, RuleSpace, pad

MOST_FACTS = 5_000_000


def facts(space: RuleSpace, demands: Demands, conclusions: Sequence[int]) -> Iterator[str]:
    """The program's input, with conditions, conclusions and objects as numbers."""
    confidence = demands.min_confidence
    if space.objects * len(space.narrows) > MOST_FACTS or space.objects * confidence.denominator >= 1 << 31:
        raise InputError(f"this table is too large for {option('engine', 'asp')}; the search needs numba")
    yield f"object(0..{space.objects - 1}). confidence({confidence.numerator}, {confidence.denominator})."
    yield f"min_support({min(demands.min_support, space.objects + 1)})."
    if demands.max_size is not None:
        yield f"max_size({min(demands.max_size, len(space.narrows))})."
    for c, meets in enumerate(bits.unpack(space.conditions, space.objects)):
        clock.check()
        yield f"condition({c})."
        if space.narrows[c]:
            yield f"wider({c}, {c - 1})."
        yield from (f"fails({x}, {c})." for x in np.flatnonzero(~meets).tolist())
        yield from (
            f"rival({c}, {other})." for other in range(max(c + 1, space.rivals[c, 0]), space.rivals[c, 1])
        )
    for k in conclusions:
        yield f"conclusion({k})."
        if space.strengthens[k]:
            yield f"stronger({k - 1}, {k})."
        yield from (f"member({x}, {k})." for x in np.flatnonzero(space.members(k)).tolist())
        yield from (f"barred({k}, {c})." for c in np.flatnonzero(~space.usable[k]).tolist())


def solve(
    space: RuleSpace, demands: Demands, wanted: Sequence[int], take: Callable[[RuleBatch], bool]
) -> None:
    """Give the minimal rules for the wanted conclusions to `take`, until it returns false."""
    conclusions = range(len(space.conclusions)) if space.strengthens.any() else wanted
    source = (resources.folder("encodings") / "rules.lp").read_text(encoding="utf-8")
    program = Program(source + "\n".join(facts(space, demands, conclusions)), (), MINIMAL)
    program.add("#show if/1. #show then/1.")  # A long text is grounded apart, and then shows nothing.
    premise = {clingo.Function("if", [clingo.Number(c)]): c for c in range(len(space.narrows))}
    then = {clingo.Function("then", [clingo.Number(k)]): k for k in conclusions}
    pending: list[list[clingo.Symbol]] = []
    more = True

    def note(model: clingo.Model) -> bool:
        pending.append(list(model.symbols(shown=True)))
        return True

    def enough() -> bool:
        nonlocal more
        models = pending[:]
        del pending[: len(models)]
        if models and more:
            premises = pad([[premise[atom] for atom in model if atom in premise] for model in models])
            batch = space.count(premises, np.array([then[a] for model in models for a in model if a in then]))
            more = take(
                batch.take(np.isin(batch.conclusions, wanted) & (batch.support >= demands.min_support))
            )
        return not more

    program.solve((), note, enough)
    enough()
