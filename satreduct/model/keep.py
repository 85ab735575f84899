"""A criterion as a declaration: how a selection granulates the objects, and what must stay.

- A selection granulates by its coverings together, as a partition, a relation or a sum of gaps; or by `each`
  covering alone, and then a vote.
- What must stay is a `view` of the classes' shares, a `score`, or one of the forms below.

Our criteria and users' are declared alike. `compile` lowers a declaration to a problem for the engines.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np

from satreduct.errors import InputError
from satreduct.model.bits import Bools, Indices
from satreduct.model.budgets import Loss
from satreduct.model.columns import Sums

Amount = int | Fraction | float

# From the classes' counts in a neighbourhood to (weights, least): other counts give the same view exactly
# when `weights @ others >= least`.
CountBounds = Callable[[Indices], tuple[Indices, Indices]]


def lower(shares: Sums) -> Bools:
    """The lower approximations: the classes that hold the whole neighbourhood."""
    return np.equal(shares, 1)


def upper(shares: Sums) -> Bools:
    """The upper approximations: the classes that the neighbourhood meets."""
    return shares > 0


class Granules(Protocol):
    """What a score is given of a selection B."""

    @property
    def shares(self) -> Sums:
        """For each object x and each class or label, the share of N_B(x) that has it."""

    @property
    def sizes(self) -> Indices:
        """|N_B(x)| for each object."""

    @property
    def selected(self) -> Bools:
        """For each column of the system, whether a covering of B holds it."""


class Apart(NamedTuple):
    """Objects that all coverings tell apart stay so: those of different classes, or `also_of_one_class`."""

    also_of_one_class: bool = False


class ClassIntervals(NamedTuple):
    """Under dominance, l(x) and u(x) stay, or `only_whether_equal` they are."""

    only_whether_equal: bool = False


class NearestOfAnotherClass(NamedTuple):
    """Each object's least distance to another class stays, up to 1. The `metric` adds up the gaps."""

    metric: str


class SameOpenSets:
    """The smallest open set around each object stays."""


class BlockError(NamedTuple):
    """The sum of a loss over the blocks of the partition stays within a bound."""

    loss: Loss


class ClausesHit:
    """Every clause of a hypergraph stays hit."""


class Accepted(NamedTuple):
    """A user's function accepts the selection. Another may give its `quality`."""

    preserves: Callable[[int], object]
    quality: Callable[[int], Amount] | None = None


class AspViews(NamedTuple):
    """The views that a user's ASP program defines stay."""

    path: str
    constants: Mapping[str, Any]


Form = (
    Apart
    | ClassIntervals
    | NearestOfAnotherClass
    | SameOpenSets
    | BlockError
    | ClausesHit
    | Accepted
    | AspViews
)


@dataclass(frozen=True, eq=False)
class Keep:
    """What a definition returns. It has exactly one of `criterion`, `view` and `score`.

    criterion: the name of a built-in criterion.
    view: a function from `shares`, with a row for each of some objects and a column for each class, to an
        entry or a row for each of those objects. Every object's view must stay.
    score: a function from `granules` to one number, or to one for each object, of which the mean is taken.
        It must be at least that of all coverings, less epsilon; or `exactly` that.
    gap: a function from two equally long arrays of row numbers to a row of gaps for each pair, one for each
        column: truth values, or numbers from 0. It replaces the system's own neighbourhoods: y is in N_B(x)
        when their gaps in the columns of B sum to at most `radius`.
    labels: a 0/1 matrix of objects by labels, which take the place of the classes. A frame names them.
    monotone: your promise that every superset of a preserving selection preserves.
    each: `all` or `any`. The view, `lower` or `upper`, is taken under each covering alone, and a class is in
        it if all or any of the selected coverings say so.
    inequalities: the view again, as bounds on the classes' counts. It makes the search faster, and shows that
        the view is monotone on partitions.
    facts: what the criterion's ASP program is given in place of some parameters.
    """

    criterion: str | Form | None = None
    _: KW_ONLY
    view: Callable[[Sums], Any] | None = None
    score: Callable[[Granules], Any] | None = None
    gap: Callable[[Indices, Indices], Any] | None = None
    radius: Any = 0
    labels: Any = None
    monotone: bool = False
    exactly: bool = False
    each: Callable[..., bool] | None = None
    inequalities: CountBounds | None = None
    facts: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = [name for name in ("criterion", "view", "score") if getattr(self, name) is not None]
        if len(given) != 1:
            has = " and ".join(given) or "none"
            raise InputError(f"Keep takes exactly one of a criterion, view= and score=, and has {has}")
        if not isinstance(self.criterion, str | Form | None):
            raise InputError(
                f"Keep takes a criterion's name, not {self.criterion!r}; is view= or score= missing?"
            )
        if self.criterion is None and not callable(self.view or self.score):
            raise InputError(f"Keep takes a function for {given[0]}=, not {self.view or self.score!r}")
        if self.gap is not None and not callable(self.gap):
            raise InputError("Keep takes a function of two arrays of row numbers for gap=")
        if not isinstance(self.radius, Real | Decimal) or not 0 <= float(self.radius) < math.inf:
            raise InputError(f"Keep takes a finite number from 0 for radius=, not {self.radius!r}")
        if self.radius and self.gap is None:
            raise InputError(
                "radius= of Keep goes with gap=; the system's own radii are options of its input"
            )
        if self.each is not None and (self.each not in (all, any) or self.view not in (lower, upper)):
            raise InputError("each= is `all` or `any`, and goes with the views `lower` and `upper`")
        if self.exactly and self.score is None:
            raise InputError("exactly= goes with score=")
