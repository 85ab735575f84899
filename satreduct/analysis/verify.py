"""Judge claimed reducts, and the claim that there are no others."""

import os
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import accumulate
from operator import or_
from typing import Unpack

from satreduct import clock
from satreduct.criteria.base import Criterion
from satreduct.engines import learning
from satreduct.engines import options as keywords
from satreduct.engines.base import Bounds
from satreduct.engines.run import Run
from satreduct.errors import InputError
from satreduct.io import escape
from satreduct.io.sets import parse_set, read_sets
from satreduct.model import bits
from satreduct.model.system import Hypergraph, Source, System
from satreduct.model.target import TargetOptions

Names = tuple[str, ...]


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


def judge(criterion: Criterion, selection: int) -> Judgement:
    """One verdict, from the criterion alone: it needs no list of reducts."""
    if not criterion.preserves(selection):
        return _failing(criterion, selection, _witness(criterion, selection))
    reduct = criterion.shrink(selection)
    while not criterion.target.monotone and (less := learning.smaller(criterion, reduct, reduct)) is not None:
        reduct = less
    return _preserving(criterion, selection, reduct)


def _failing(criterion: Criterion, selection: int, witness: Witness) -> Judgement:
    return Judgement(criterion.system.names(selection), "not-preserving", witness)


def _preserving(criterion: Criterion, selection: int, reduct: int) -> Judgement:
    names = criterion.system.names
    if reduct == selection:
        return Judgement(names(selection), "reduct")
    return Judgement(names(selection), "not-minimal", smaller=names(reduct))


def _witness(criterion: Criterion, selection: int) -> Witness:
    system, found = criterion.system, criterion.witness(selection)
    assert found is not None
    classes = system.classes if isinstance(system, System) else ()
    return Witness(
        system.objects[found.x],
        None if found.at_class is None else classes[found.at_class],
        None if found.at_object is None else system.objects[found.at_object],
        found.value,
        system.names(found.mend),
        criterion.changed(selection) if criterion.target.tolerance else None,
    )
