"""The conditions and conclusions that rules can have on a system, and which objects meet them."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from satreduct import clock, memory
from satreduct.errors import InputError, option
from satreduct.model import bits
from satreduct.model.bits import Indices, Packed
from satreduct.model.columns import Column
from satreduct.model.names import quoted
from satreduct.model.system import Source, System
from satreduct.reading import decimals, ordinals
from satreduct.rules.rule import AT_LEAST, AT_MOST, Conclusion, Condition
from satreduct.rules.space import RuleSpace, chunks

UP, DOWN, EITHER = 1, -1, 0


class _Term(NamedTuple):
    """A condition or a conclusion, which the levels from `low` to `high` meet. The missing cell has level -1.

    `side` tells whether it favours good or bad objects, and `rivals` are places among its column's terms.
    """

    relation: str
    value: str
    low: int
    high: int
    narrows: bool = False
    side: int = EITHER
    rivals: tuple[int, int] = (0, 0)


@dataclass(frozen=True, eq=False)
class Language:
    """The names of a space's conditions and conclusions. Each conclusion is `named` after a class."""

    conditions: tuple[Condition, ...]
    conclusions: tuple[Conclusion, ...]
    named: tuple[str, ...]
    space: RuleSpace

    @classmethod
    def of(cls, system: System, dominance: bool = False) -> Self:
        assert system.decision is not None
        _check_room(system)
        objects = len(system.objects)
        conditions: list[Condition] = []
        terms: list[_Term] = []
        rivals: list[tuple[int, int]] = []
        own: list[Packed] = [np.zeros((0, bits.words(objects)), np.uint64)]
        extents = own.copy()
        for column in system.columns:
            clock.check()
            found, met = _of_column(column, dominance)
            blank = bits.pack((column.codes == column.missing)[None]) if column.wildcard else np.uint64(0)
            own.append(met)
            extents.append(met | blank)
            rivals += [(len(terms) + term.rivals[0], len(terms) + term.rivals[1]) for term in found]
            conditions += [Condition(column.name, term.relation, term.value) for term in found]
            terms += found
        levels, unions = _of_decision(system, dominance)
        members = _meeting(unions, levels[system.decision])
        sides = np.outer([union.side for union in unions], [term.side for term in terms])
        space = RuleSpace(
            objects,
            np.vstack(extents),
            np.vstack(own),
            np.array([term.narrows for term in terms], bool),
            np.array(rivals, np.int64).reshape(-1, 2),
            members,
            np.array([union.narrows for union in unions], bool),
            sides >= 0,
        )
        outcomes = 2 if dominance else len(system.classes)
        texts = [Condition("", union.relation, union.value).phrase for union in unions]
        sizes = bits.sizes(members).tolist()
        conclusions = [Conclusion(*k, objects, outcomes) for k in zip(texts, sizes, strict=True)]
        return cls(tuple(conditions), tuple(conclusions), tuple(union.value for union in unions), space)


def table_of(source: Source, dominance: bool = False) -> System:
    """The source, if rules can be made of it."""
    if not isinstance(source, Source):
        raise InputError(f"rules are made of a loaded system, not of a {type(source).__name__}; see load")
    if not isinstance(source, System):
        raise InputError("rules need a table, not a hypergraph")
    if source.decision is None:
        raise InputError(f"rules need a decision; name it with {option('decision')}")
    if any(len(group) != 1 for group in source.groups):
        raise InputError(
            f"a rule's conditions test single columns, so {option('group')} and "
            f"{option('subsets')} do not apply"
        )
    if source.order_given and not dominance:
        raise InputError(f"{option('order')} applies to rules only with {option('keep', 'dominance')}")
    if dominance:
        source.check_numbers()
    else:
        source.check_classes()
    if source.metric_given:
        raise InputError(f"{option('metric')} does not apply to rules")
    if source.operator != "n1":
        raise InputError(f"{option('neighbourhood')} does not apply to rules, which ask what a set has")
    for column in source.columns:
        if column.domain.radius:
            raise InputError(
                f"{quoted(column.name)} has a {option('radius')}, but rules compare numbers with cuts; "
                f"see {option('binning')} and {option('cuts')}"
            )
    return source


def _check_room(system: System) -> None:
    """Each value has a set of objects, of which there are several copies."""
    if not memory.affords(sum(column.size for column in system.columns) * len(system.objects) // 4):
        widest = max(system.columns, key=lambda column: column.size)
        raise InputError(
            f"rules on so many values do not fit in memory: {quoted(widest.name)} has {widest.size:,}; "
            "leave it out or, if it holds numbers, cut it"
        )


def _of_column(column: Column, dominance: bool) -> tuple[list[_Term], Packed]:
    """A column's conditions, and the objects whose own cells meet each."""
    domain = column.domain
    levels = np.arange(len(domain.texts))
    if domain.cuts is not None and (domain.order is not None or not dominance):
        ends = [ordinals.spelled(cut, domain.notation) for cut in domain.cuts]
        side = DOWN if domain.order == "down" else UP
        levels, terms = np.array(domain.intervals, np.intp), _bounds(">=", ends, "<", ends, side)
    elif dominance and column.ranks is not None:
        levels, terms = _at_ranks(domain.texts, column.ranks[: len(levels)])
    elif domain.members is not None:
        return _of_sets(column, domain.members)
    else:
        rivals = (0, len(levels) if column.wildcard else 0)
        terms = [_Term("=", text, code, code, rivals=rivals) for code, text in enumerate(domain.texts)]
    if column.missing is not None and not column.wildcard:
        terms.append(_Term("missing", column.text(column.missing), -1, -1))
    return terms, _meeting(terms, np.append(levels, -1)[column.codes])


def _of_decision(system: System, dominance: bool) -> tuple[Indices, list[_Term]]:
    """Each class's level, and the conclusions."""
    if not dominance:
        terms = [_Term("=", text, k, k) for k, text in enumerate(system.classes)]
        return np.arange(len(terms)), terms
    system.check_order()
    assert system.class_ranks is not None
    return _at_ranks(system.classes, system.class_ranks)


def _meeting(terms: Sequence[_Term], cells: Indices) -> Packed:
    """For each term, the objects whose levels meet it."""
    low, high = np.array([term[2:4] for term in terms], np.intp).reshape(-1, 2).T[..., None]
    met = np.zeros((len(terms), bits.words(len(cells))), np.uint64)
    for part in chunks(*met.shape):
        clock.check()
        met[part] = bits.pack((low[part] <= cells) & (cells <= high[part]))
    return met


def _of_sets(column: Column, members: Sequence[frozenset[str]]) -> tuple[list[_Term], Packed]:
    values = sorted(frozenset[str]().union(*members))
    terms = [_Term("has", value, 0, 0) for value in values]
    holds = [[*(value in cell for cell in members), False] for value in values]
    if column.missing is not None and not column.wildcard:
        terms.append(_Term("missing", column.text(column.missing), -1, -1))
        holds.append([*[False] * len(members), True])
    return terms, np.vstack([bits.pack(np.array(row)[column.codes][None]) for row in holds])


def _at_ranks(texts: Sequence[str], ranks: Indices) -> tuple[Indices, list[_Term]]:
    """Each value's level, and the bounds "at least" and "at most".

    Levels follow the ranks, unless the values are numbers of which the least is the best.
    """
    order = np.argsort(ranks)
    numbers = next(iter(decimals.readings([texts[code] for code in order]).values()), ())
    falling = len(numbers) > 1 and all(a > b for a, b in pairwise(map(Decimal, numbers)))
    order = order[::-1] if falling else order
    rising = [texts[code] for code in order]
    return np.argsort(order), _bounds(AT_LEAST, rising[1:], AT_MOST, rising[:-1], DOWN if falling else UP)


def _bounds(above: str, lows: Sequence[str], below: str, highs: Sequence[str], side: int) -> list[_Term]:
    """The two chains of bounds. Level k lies between `lows[k - 1]` and `highs[k]`."""
    top = len(lows)
    lower = [_Term(above, lows[k], k + 1, top, k > 0, side, (2 * top - k - 1, 2 * top)) for k in range(top)]
    upper = [_Term(below, highs[k], 0, k, k < top - 1, -side, (k, top)) for k in reversed(range(top))]
    return lower + upper
