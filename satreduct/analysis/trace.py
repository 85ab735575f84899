"""The result of `greedy`, and how it reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from satreduct.analysis.results import Names, Result
from satreduct.model.keep import Amount
from satreduct.model.names import counted
from satreduct.report.document import Block, Document, Tabular, paragraphs
from satreduct.report.escape import braced, listed
from satreduct.report.layout import abridged, amount, incomplete

_TITLES = {
    "belief": "Algorithm 2",
    "elimination": "Algorithm 1",
    "quickreduct": "QuickReduct",
    "johnson": "Johnson's algorithm",
}
_MEASURES = {
    "significance": ("Sig", "Sig is the drop in the belief, summed over the classes."),
    "views": (
        "gain",
        "The gain is the drop in changed views: our generalisation of the paper's significance.",
    ),
    "quality": ("gain", "The gain is the rise in the criterion's quality."),
    "clauses": ("clauses", "The gain is the number of unhit minimal clauses that hold the covering."),
}
_AMOUNTS = ("belief", "plausibility", "quality")
_FIELDS = """algorithm keep relaxations measure preserved core changed belief full_belief plausibility
    full_plausibility quality full_quality seconds steps answers stopped notices encoding selection verdict
    redundant complete"""
_MOST_STEPS = 60


@dataclass(frozen=True)
class Move:
    """A covering was added, removed or kept (`action` is add, remove or keep).

    An addition has the `gains` of all the candidates, and names those `tied` with it. `changed` counts the
    changed views after the addition or removal, or after the removal that was refused. `belief` is
    Σ Bel(D_j) at the same point, where the paper defines it, and `plausibility` is Σ Pl(D_j) under
    `pessimistic-upper`. Where the heuristic climbs the criterion's `quality`, that takes the place of the
    changed views.
    """

    action: str
    covering: str
    gains: dict[str, Amount]
    tied: Names
    changed: int | None
    belief: Fraction | None
    quality: Amount | None
    plausibility: Fraction | None = None


@dataclass(frozen=True)
class Answer:
    """The `verdict` is reduct, not-minimal or, from a user's heuristic, not-preserving.

    Any one of the `redundant` coverings can go, and `reduct` is what Algorithm 1 leaves of the selection.
    """

    selection: Names
    verdict: str
    redundant: Names
    reduct: Names


@dataclass(repr=False)
class Greedy(Result):
    """The result of `greedy`.

    `measure` says what the steps' gains are: significance (the paper's Sig), views (the drop in changed
    views), quality (its rise), clauses (the unhit ones that hold the covering) or, for a user's heuristic,
    none. Algorithm 2 starts from the `core`, given with each member's gain against all the other coverings.
    `changed`, `belief`, `plausibility` and `quality` are those of the starting selection, and `full_belief`,
    `full_plausibility` and `full_quality` those of all coverings. The first answer took `seconds`.

    `answers` holds the answer of the steps, then those of the other ways to break ties if they were asked
    for. If the run was `stopped` before the first, it is empty, and `selection` and `verdict` are None.
    """

    algorithm: str
    measure: str
    core: dict[str, Amount] | None = None
    changed: int | None = None
    belief: Fraction | None = None
    full_belief: Fraction | None = None
    quality: Amount | None = None
    full_quality: Amount | None = None
    seconds: float | None = None
    steps: list[Move] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    ties: bool = False  # whether they were followed
    plausibility: Fraction | None = None
    full_plausibility: Fraction | None = None

    @property
    def complete(self) -> bool:
        return self.stopped is None

    @property
    def selection(self) -> Names | None:
        return self.answers[0].selection if self.answers else None

    @property
    def verdict(self) -> str | None:
        return self.answers[0].verdict if self.answers else None

    @property
    def redundant(self) -> Names | None:
        return self.answers[0].redundant if self.answers else None

    def document(self) -> Document:
        others = _ties(self) if self.ties and self.answers else []
        return self._document(
            paragraphs(_heading(self), _steps(self), _verdict(self), others),
            self.data(_FIELDS),
            map(vars, self.answers),
            remarks=[incomplete(self.stopped)] if self.stopped else [],
        )


def _heading(result: Greedy) -> Iterator[str]:
    held = (
        "" if result.preserved is None else f" ({counted(result.preserved, 'object')} in the approximation)"
    )
    title = result.algorithm if result.measure == "none" else _TITLES.get(result.algorithm, result.algorithm)
    yield f"{title}, keeping {', '.join([result.keep, *result.relaxations])}{held}."
    yield from result.caveats
    if result.algorithm != "elimination" and result.measure in _MEASURES:
        yield _MEASURES[result.measure][1]
    full = result.full_belief, result.full_plausibility, result.full_quality
    for name, value in zip(_AMOUNTS, full, strict=True):
        if value is not None:
            yield f"All coverings give a {name} of {amount(value)}."


def _steps(result: Greedy) -> Iterator[Block]:
    """A column that would be empty is left out."""
    if result.changed is None and result.quality is None:
        return
    eliminating = result.algorithm == "elimination"
    figures = [f"{name} without it" if eliminating else name for name in (*_AMOUNTS, "changed views")]
    rows = [["step", "covering", _MEASURES[result.measure][0], *figures, "tied with"]]
    rows += [["core", listed(name), amount(value), *[""] * 5] for name, value in (result.core or {}).items()]
    start = "(all)" if eliminating else "(the core)" if result.core else "(none)"
    rows.append(["start", start, "", *_figures(result), ""])
    hidden = len(result.steps) > _MOST_STEPS and eliminating
    rows += [_row(step) for step in result.steps if not (hidden and step.action == "remove")]
    header, *body = zip(*(cells for cells in zip(*rows, strict=True) if any(cells[1:])), strict=True)
    yield Tabular("", header, body)
    if hidden:
        yield f"  Not shown: {counted(sum(step.action == 'remove' for step in result.steps), 'removal')}."


def _figures(of: Greedy | Move) -> list[str]:
    values = of.belief, of.plausibility, of.quality, of.changed
    return ["" if value is None else amount(value) for value in values]


def _row(step: Move) -> list[str]:
    gain = amount(step.gains[step.covering]) if step.gains else ""
    return [
        step.action,
        listed(step.covering),
        gain,
        *_figures(step),
        abridged(step.tied, 6) if step.tied else "",
    ]


def _verdict(result: Greedy) -> list[str]:
    if result.stopped and not result.answers:
        return [f"{incomplete(result.stopped)}: there is no answer yet."]
    answer = result.answers[0]
    lines = [f"Answer: {braced(answer.selection)}, {counted(len(answer.selection), 'covering')}."]
    if answer.verdict == "reduct":
        return [*lines, "It is a reduct."]
    if answer.verdict == "not-preserving":
        return [*lines, "It is not preserving."]
    if not answer.redundant:
        return [*lines, f"It is not minimal: it holds the reduct {braced(answer.reduct)}."]
    needless = (
        listed(answer.redundant[0])
        if len(answer.redundant) == 1
        else f"any one of {braced(answer.redundant)}"
    )
    return [*lines, f"It is not minimal: {needless} can go. It holds the reduct {braced(answer.reduct)}."]


def _ties(result: Greedy) -> list[str]:
    count, wrong = len(result.answers), sum(bool(answer.redundant) for answer in result.answers)
    reach = f"The ties reach {'' if result.complete else 'at least '}{counted(count, 'answer')}"
    lines = [f"{reach}, {wrong:,} of them not minimal:"]
    for answer in result.answers:
        verdict = f"not minimal, redundant: {braced(answer.redundant)}" if answer.redundant else "reduct"
        lines.append(f"  {braced(answer.selection)}  {verdict}")
    if result.stopped:
        lines.append(f"{incomplete(result.stopped)}.")
    return lines
