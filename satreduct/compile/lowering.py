"""What a declaration comes to on one system: its problem, its ASP facts, and what results say about it.

There is one subclass for each kind of thing that must stay. What it does not state is assumed the safe way.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from satreduct.asp import facts
from satreduct.asp.facts import LogicProgram
from satreduct.asp.gap_facts import GapFacts, of_distant_pairs
from satreduct.compile.problems import Problem, Refutation
from satreduct.errors import Notice
from satreduct.model.bits import Bools, Indices
from satreduct.model.gaps import add_up
from satreduct.model.keep import Amount, Keep
from satreduct.model.names import counted
from satreduct.model.scope import Scope
from satreduct.model.system import Source, System


class Extent(NamedTuple):
    """The approximations under all coverings hold `objects`, and their sizes sum to `memberships`.

    They are `vacuous` if they say nothing: the lower ones are empty, or each upper one holds every object.
    """

    objects: int
    memberships: int
    vacuous: bool

    @classmethod
    def lower(cls, held: Bools, decision: Indices, scope: Scope) -> "Extent":
        """`held` says whether each object is in the lower approximation of its class."""
        held = held if scope.only_class is None else held & (decision == scope.only_class)
        many = int(np.count_nonzero(held & scope.objects(len(held))))
        return cls(many, many, not many)

    @classmethod
    def upper(cls, held: Bools, scope: Scope) -> "Extent":
        """`held` has a row for each object and a column for each class."""
        held = held if scope.only_class is None else held[:, [scope.only_class]]
        held = held if scope.only_object is None else held[[scope.only_object]]
        return cls(int(held.any(axis=1).sum()), int(held.sum()), bool(held.all()))


class Lowering(ABC):
    """Making one does no work; all of that waits until it is asked for. `name` is the criterion's."""

    takes: ClassVar[Collection[str]] = ()  # of the relaxations: class_, object and epsilon
    merges_rows: ClassVar[bool] = False  # whether one object may stand for its equals in ASP, with a weight
    gain = "views"  # what the forward heuristics climb: views, significance or quality
    reason = "the view of {x} changes at {at}"  # see `explain`

    def __init__(self, name: str, keep: Keep, system: Source, scope: Scope) -> None:
        self.name, self.system, self.scope = name, system, scope

    @abstractmethod
    def problem(self) -> Problem:
        """A new one, which has learned nothing."""

    @property
    def monotone(self) -> bool:
        return False

    @property
    def meaning(self) -> list[object]:
        """Whatever the reducts depend on, beside the system, the definition's text and its options."""
        return []

    @property
    def reads_neighbourhoods(self) -> bool:
        """A user's score may instead work on the selected columns' numbers."""
        return True

    def samples(self) -> list[object]:
        """Some values of a user's view, score or predicate. If they change, so has the definition."""
        return []

    # The criterion in ASP.

    @property
    def own_program(self) -> LogicProgram | None:
        """The user's, where that is the declaration."""
        return None

    def program(self, rules: str, parameters: str) -> LogicProgram:
        """Our rules with the facts that they read, of which those of the `parameters` are given."""
        wanted = facts.mentioned(rules)
        gaps = self.gap_facts if "pair" in wanted else None
        exact = gaps is None or gaps.exact

        def given(named: bool) -> str:
            if not exact and not self.monotone:
                return ""  # Rounded gaps could then reject a reduct. Without objects, nothing is rejected.
            whole = facts.whole(self.granulated, self.scope, wanted, named, self.merges_rows)
            terms = facts.terms_of(self.system.coverings, named)
            return whole + parameters + self.own_facts() + (gaps.text(terms) + gaps.rules if gaps else "")

        return LogicProgram(f"{self.name}.lp", rules, facts.estimate(self.system, wanted), given, exact)

    @property
    def granulated(self) -> Source:
        """The system whose neighbourhoods are meant."""
        return self.system

    def own_facts(self) -> str:
        """What the program reads beside the documented facts."""
        return f"tolerance({self.scope.tolerance}).\n"

    @cached_property
    def gap_facts(self) -> GapFacts | None:
        """Those that a program over pairs of objects needs, if any."""
        return of_distant_pairs(self.system) if isinstance(self.system, System) and self.gaps_add_up else None

    @property
    def gaps_add_up(self) -> bool:
        """Whether N_B(x) may be smaller than the intersection of the neighbourhoods in single columns."""
        return isinstance(self.system, System) and add_up(self.system.columns, self.system.metric)

    # Numbers for a selection.

    def quality(self, selection: int) -> Amount | None:
        """More is better. None leaves it at the share of objects whose view is unchanged."""
        return None

    def gains(self, selection: int, coverings: int) -> Mapping[int, Amount]:
        """By how much the loss is lower with a covering than without it, beside the rest of the selection.

        These are for as many coverings as one pass can judge. The other `coverings` are tried one by one.
        """
        return {}

    def belief(self, selection: int, changed: int) -> Fraction | None:
        """Σ Bel(D_j), where there is a belief function, given how many views the selection changes."""
        return None

    def plausibility(self, selection: int) -> Fraction | None:
        """Σ Pl(D_j), where that is what the criterion keeps."""
        return None

    # What a result says.

    @cached_property
    def extent(self) -> Extent | None:
        """None unless the views are approximations."""
        return None

    @property
    def notices(self) -> tuple[Notice, ...]:
        return ()

    @property
    def caveats(self) -> tuple[Notice, ...]:
        """What belongs in the answer itself, since it would mislead without."""
        return ()

    @property
    def allowance(self) -> str:
        """What epsilon allows, in words."""
        if not self.scope.tolerance:
            return "epsilon allows no changed view"
        return f"up to {counted(self.scope.tolerance, 'object')} may have a changed view"

    def explain(self, refutation: Refutation) -> str:
        """A refutation in the user's terms, with {x} for its object and {at} for the place."""
        if refutation.at_object is None or refutation.value is None:
            return self.reason
        return f"{self.reason}; {refutation.value}"

    def vacuous(self, meaning: str, advice: str) -> tuple[Notice, ...]:
        """The notice for approximations that say nothing."""
        if not self.extent or not self.extent.vacuous or self.scope.only_object is not None:
            return ()
        fact = "holds every object in every class" if self.extent.objects else "is empty"
        return (Notice(f"the preserved approximation {fact}, so {meaning}. Try {advice}", "vacuous", "keep"),)


class TableLowering(Lowering):
    """One of a table, and not of a hypergraph."""

    system: System

    @property
    def decision(self) -> Indices:
        assert self.system.decision is not None
        return self.system.decision

    @property
    def all_columns(self) -> range:
        return range(len(self.system.columns))

    @property
    def on_partitions(self) -> bool:
        return all(column.partition for column in self.system.columns)


def distinctly(*numbers: Amount) -> list[str]:
    """Two numbers, with enough digits to differ."""
    spellings = ([f"{float(number):.{digits}g}" for number in numbers] for digits in range(4, 18))
    return next((texts for texts in spellings if len(set(texts)) > 1), [f"{float(n):.4g}" for n in numbers])
