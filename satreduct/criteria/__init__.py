"""Criteria as declarations: ours, users', and what follows from one on a system."""

import os
from typing import Unpack

from satreduct import plugins
from satreduct.criteria import users
from satreduct.criteria.bound import BoundCriterion
from satreduct.criteria.built_in import DEFAULT, REGISTRY
from satreduct.criteria.definitions import Definition, Traits
from satreduct.criteria.options import CriterionOptions
from satreduct.errors import InputError, option, unknown
from satreduct.model.keep import ClausesHit, Keep
from satreduct.model.system import Source, System

__all__ = ["DEFAULT", "REGISTRY", "BoundCriterion", "criterion", "definition_of", "traits"]

_HYPERGRAPH = Definition("hypergraph", lambda system: Keep(ClausesHit()), built_in=True)


def definition_of(keep: object) -> Definition:
    """The definition that `keep` stands for."""
    if isinstance(keep, Definition):
        return keep
    if isinstance(keep, BoundCriterion):
        return keep.definition
    if isinstance(keep, users.Criterion):
        return users.of_predicate(keep)
    name = DEFAULT if keep is None else os.fspath(keep) if isinstance(keep, os.PathLike) else keep
    if not isinstance(name, str):
        kinds = "a name, a file, a definition or a satreduct.Criterion"
        hint = f"; {users.UNDECLARED}" if callable(keep) else ""
        raise InputError(f"{option('keep')} takes {kinds}, not {keep!r}{hint}")
    if plugins.file_of(name):
        return users.of_file(name)
    if name.lower().endswith(".lp"):
        return users.of_program(name)
    if name not in (*REGISTRY, _HYPERGRAPH.name):
        raise unknown("criterion", name, REGISTRY)
    return REGISTRY.get(name, _HYPERGRAPH)


def traits(keep: object) -> Traits:
    """Those of the criterion that `keep` stands for. No user's file is read."""
    return Traits() if plugins.file_of(keep) else definition_of(keep).traits


def may_compare_numbers(keep: object) -> bool:
    """Of a user's Python code this is known only once it has run, so its result gives the notice."""
    return isinstance(keep, Definition) or bool(plugins.file_of(keep)) or traits(keep).compares_numbers


def criterion(system: Source, **options: Unpack[CriterionOptions]) -> BoundCriterion:
    """The criterion that the keywords ask for. One that is made already starts afresh."""
    if not isinstance(system, Source):
        raise InputError(f"expected a system from satreduct.load, not a {type(system).__name__}")
    keep = options.get("keep")
    if isinstance(keep, BoundCriterion):
        return keep.afresh()
    if not isinstance(system, System):
        if keep not in (None, _HYPERGRAPH.name):
            raise InputError("a hypergraph gives its clauses outright, so it takes no criterion")
        return BoundCriterion(_HYPERGRAPH, system, options)
    if keep == _HYPERGRAPH.name:
        raise unknown("criterion", keep, REGISTRY)
    made = BoundCriterion(definition_of(keep), system, options)
    if keep is None:
        _check_default(made, system)
    return made


def _check_default(made: BoundCriterion, system: System) -> None:
    """On a plain table most people mean Pawlak's reducts, and the pessimistic ones are often the worst."""
    single = all(len(group) == 1 for group in system.groups)
    if not single or any(column.domain.members is not None for column in system.columns):
        return
    narrowed = made.scope.only_class is not None or made.scope.only_object is not None
    height, held = len(system.objects), (criterion(system, keep=DEFAULT) if narrowed else made).preserved or 0
    if 2 * held >= height:
        return
    certain = criterion(system, keep="positive-region").preserved
    raise InputError(
        "this is a plain table, on which the default criterion would mislead. Say which reducts you want:\n"
        f"  {option('keep', 'positive-region')}: Pawlak's classical reducts, for feature selection; "
        f"{certain:,} of {height:,} objects are certain of their class\n"
        f"  {option('keep', 'pessimistic-lower')}: multigranulation reducts, for coverings that each tell "
        f"much; {held:,} of {height:,} are certain under every covering alone"
    )
