"""The result of `approximate`, with its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from satreduct.analysis.results import Names, Result
from satreduct.model.keep import Amount
from satreduct.model.names import counted
from satreduct.report.document import Block, Document, Tabular, paragraphs
from satreduct.report.escape import listed
from satreduct.report.layout import abridged, amount, decimal, incomplete, lined_up

_LINE = 120  # characters
_RANKED = 5  # selections of each level, in the text


@dataclass(frozen=True)
class Rough:
    """A set's approximations. `accuracy` is |lower| / |upper|, and 1 for the empty set."""

    lower: Names
    upper: Names
    boundary: Names
    accuracy: Fraction


@dataclass(frozen=True)
class Level:
    """The near-set approximations from r coverings at a time."""

    r: int
    classical: Rough
    generalized: Rough


@dataclass(frozen=True)
class Approximated(Rough):
    """One set. Only the pessimistic model has a `belief` and a `plausibility`."""

    members: Names
    belief: Fraction | None
    plausibility: Fraction | None
    levels: list[Level]


@dataclass(frozen=True)
class Neighbourhood:
    """Around one object: N_c(x) for `each` covering, their `union` and `intersection`, and the smallest
    open set. `membership` is the share of the intersection that lies in each approximated set.
    """

    object: str
    each: dict[str, Names]
    union: Names
    intersection: Names
    smallest_open: Names
    membership: dict[str, Fraction]


@dataclass(frozen=True)
class Informative:
    """A selection, with the entropy of the sizes of its equivalence classes."""

    selection: Names
    bits: float


@dataclass(frozen=True)
class Mass:
    """The heaviest focal sets with their masses, out of `count`."""

    focal: tuple[tuple[Names, Fraction], ...]
    count: int
    complete: bool


@dataclass(repr=False)
class Approximations(Result):
    """The result of `approximate`. A part is None or empty if it was not asked for, or the run was `stopped`.

    `model` names the approximations, such as pessimistic, classical or dominance. `dependency` is the share
    of the objects in some class's lower approximation, and `inconsistent` counts the objects whose N_B(x)
    meets another class. `whole` says that no selection was named, so that it is of all the coverings. `views`
    has what a criterion with approximations of its own sees of each object, such as its cones or its degrees.
    If `near_sets` were asked about, `information` ranks the selections at each level.
    """

    model: str
    selection: Names
    sets: dict[str, Approximated] = field(default_factory=dict)
    dependency: Amount | None = None
    inconsistent: int | None = None
    neighbourhoods: list[Neighbourhood] = field(default_factory=list)
    mass: Mass | None = None
    open_sets: tuple[Names, ...] | None = None
    views: dict[str, dict[str, Names | str | Amount]] = field(default_factory=dict)
    information: dict[int, tuple[Informative, ...]] = field(default_factory=dict)
    whole: bool = False
    near_sets: bool = False

    @property
    def complete(self) -> bool:
        return self.stopped is None

    def document(self) -> Document:
        records = ({"set": name} | vars(found) for name, found in self.sets.items())
        data = self.data(
            "keep model objects selection sets dependency inconsistent neighbourhoods mass open_sets stopped "
            "notices views information complete"
        )
        return self._document(_blocks(self), data, records)


def _blocks(result: Approximations) -> Iterator[Block]:
    size = counted(result.objects, "object")
    using = f"all coverings ({len(result.selection):,})" if result.whole else abridged(result.selection)
    parts = _decision, _views, _neighbourhoods, _memberships, _mass, _open_sets, _levels, _information
    yield from paragraphs(
        [f"{result.model.capitalize()} approximations over {size}, using {using}."],
        *(_set(name, found, result.model) for name, found in result.sets.items()),
        *(part(result) for part in parts),
        [f"{incomplete(result.stopped)}: the rest is missing."] if result.stopped else [],
    )


def _set(name: str, found: Approximated, model: str) -> Sequence[Block]:
    lower, upper = ("interior", "closure") if model == "topological" else ("lower", "upper")
    sets = {lower: found.lower, upper: found.upper, "boundary": found.boundary}
    figures = {"accuracy": found.accuracy, "belief": found.belief, "plausibility": found.plausibility}
    rows = [[label, abridged(names)] for label, names in sets.items()]
    rows += [[label, amount(value)] for label, value in figures.items() if value is not None]
    return [Tabular(f"{listed(name)} = {abridged(found.members)}", (), rows)]


def _decision(result: Approximations) -> Sequence[Block]:
    if result.dependency is None:
        return []
    lines = [f"Dependency degree: {amount(result.dependency)}"]
    if result.inconsistent:
        lines.append(
            f"Inconsistent: for {counted(result.inconsistent, 'object')} the neighbourhood meets another "
            "class, so the classical criteria may differ."
        )
    elif result.inconsistent == 0:
        lines.append("Consistent: every neighbourhood lies within one class.")
    return lines


def _views(result: Approximations) -> Sequence[Block]:
    def cell(value: Names | str | Amount) -> str:
        if isinstance(value, tuple):
            return abridged(value)
        return listed(value) if isinstance(value, str) else amount(value)

    rows = [[listed(x), *map(cell, view.values())] for x, view in result.views.items()]
    return [Tabular("Objects", ["", *map(listed, next(iter(result.views.values())))], rows)] if rows else []


def _neighbourhoods(result: Approximations) -> Sequence[Block]:
    """A row for each object if that fits on a line, and otherwise a row for each neighbourhood."""
    if not result.neighbourhoods:
        return []
    cells = [(listed(around.object), _cells(around, result.model)) for around in result.neighbourhoods]
    header = ["", *(label for label, _ in cells[0][1])]
    rows = [[name, *(text for _, text in row)] for name, row in cells]
    if max(map(len, lined_up([header, *rows]))) > _LINE:
        header = []
        rows = [["" if k else name, *cell] for name, row in cells for k, cell in enumerate(row)]
    return [Tabular("Neighbourhoods", header, rows)]


def _cells(around: Neighbourhood, model: str) -> list[tuple[str, str]]:
    sets = [(listed(covering), names) for covering, names in around.each.items()]
    if model == "pessimistic":
        sets.append(("(union)", around.union))
    elif model != "optimistic":
        sets.append(("(intersection)", around.intersection))
    if model == "topological":
        sets.append(("(smallest open set)", around.smallest_open))
    return [(label, abridged(names)) for label, names in sets]


def _memberships(result: Approximations) -> Sequence[Block]:
    if result.model != "classical" or not result.neighbourhoods or not result.sets:
        return []
    rows = [[listed(near.object), *map(amount, near.membership.values())] for near in result.neighbourhoods]
    return [Tabular("Rough membership", ["", *map(listed, result.sets)], rows)]


def _mass(result: Approximations) -> Sequence[Block]:
    if result.mass is None:
        return []
    focal, count = result.mass.focal, result.mass.count
    extent = (
        counted(count, "focal set")
        if result.mass.complete
        else f"the heaviest {len(focal):,} of {count:,} focal sets"
    )
    return [Tabular(f"Mass: {extent}", (), [[amount(share), abridged(names)] for names, share in focal])]


def _open_sets(result: Approximations) -> Sequence[Block]:
    if result.open_sets is None:
        return []
    return [
        Tabular(
            f"Topology: {len(result.open_sets):,} open sets", (), [[abridged(o)] for o in result.open_sets]
        )
    ]


def _levels(result: Approximations) -> Sequence[Block]:
    rows = [
        [
            listed(name) if level.r == 1 else "",
            str(level.r),
            _ratio(level.classical),
            _ratio(level.generalized),
        ]
        for name, found in result.sets.items()
        for level in found.levels
    ]
    header = ["", "r", "classical", "generalized"]
    title = "Near-set accuracy (lower/upper), r coverings at a time"
    return [Tabular(title, header, rows)] if rows and result.near_sets else []


def _information(result: Approximations) -> Sequence[Block]:
    rows = [
        [str(r) if place == 0 else "", f"{one.bits:.4f}", abridged(one.selection)]
        for r, ranking in result.information.items()
        for place, one in enumerate(ranking[:_RANKED])
    ]
    title = "Most information, in our reading: the entropy of the classes' sizes"
    return [Tabular(title, ["r", "bits", "features"], rows)] if rows else []


def _ratio(found: Rough) -> str:
    return f"{len(found.lower)}/{len(found.upper)} = {decimal(found.accuracy)}"
