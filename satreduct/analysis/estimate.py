"""Estimates of lists that are too long to count."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Any, Unpack

from satreduct import clock, progress
from satreduct.analysis.frequencies import FREQUENCIES, MOST_ROWS, left_out
from satreduct.analysis.results import Result, digits, whole_or_error
from satreduct.analysis.structure import Structure, Structured, structure_of
from satreduct.estimation.figures import estimate_figures
from satreduct.estimation.intervals import CONFIDENCE, Interval
from satreduct.flags import checked
from satreduct.model.cubes import Task
from satreduct.model.system import Source
from satreduct.report.document import Block, Document, Tabular, paragraphs
from satreduct.report.escape import listed
from satreduct.report.layout import share
from satreduct.solve.question import EffortOptions, Question, RunOptions

SECONDS = 2


@dataclass(repr=False)
class Estimate(Result, Structured):
    """About `value` reducts, and between `low` and `high` with 95% confidence.

    `high` is None if the estimate can vouch only for its low end.

    The `method` is "estimated"; or "counted", and then all three are equal; or "bounded", where there was no
    estimate: `low` reducts were found, and there cannot be more than `high`.

    A summary that is not bounded also has intervals for the `sizes`, for the `frequencies` of the coverings,
    and for their `shares` of the reducts. Its `interchangeable` coverings and its `parts` are exact.
    """

    value: int
    low: int
    high: int | None
    method: str
    seed: int
    sizes: dict[int, Interval[int]] | None = None
    frequencies: dict[str, Interval[int]] | None = None
    shares: dict[str, Interval[float]] | None = None
    structure: Structure | None = None

    @property
    def exact(self) -> bool:
        return self.method == "counted"

    def document(self) -> Document:
        count = Interval(self.value, self.low, self.high)
        headline = f"Reducts: {how_many(count)}"
        if self.method == "bounded":
            headline = f"Reducts: at least {digits(self.low)}. INCOMPLETE: there is no estimate."
        data = self.data("keep filtered method exact seed engine")
        data |= {"estimate": count._asdict(), "confidence": CONFIDENCE if self.method == "estimated" else 1}
        for name in ("sizes", "frequencies", "shares"):
            if (figures := getattr(self, name)) is not None:
                data[name] = {key: interval._asdict() for key, interval in figures.items()}
        if self.structure or self.frequencies is not None:
            data |= {"interchangeable": self.interchangeable, "parts": self.parts}
        blocks = paragraphs(
            [*self.heading(), headline],
            self.structure_lines(self.filtered),
            self._sizes(),
            self._frequencies(),
        )
        return self._document(blocks, data, self._records(count), remarks=[] if self.exact else [headline])

    def _records(self, count: Interval[int]) -> Iterator[dict[str, Any]]:
        def record(many: Interval[int]) -> dict[str, Any]:
            return {"method": self.method, "estimate": many.value, "low": many.low, "high": many.high}

        if self.frequencies is None or self.shares is None:
            yield record(count)
            return
        for name, part in self.shares.items():
            shares = {"share": part.value, "share_low": part.low, "share_high": part.high}
            yield {"covering": name, **record(self.frequencies[name]), **shares}

    def _sizes(self) -> Iterator[Block]:
        if self.sizes:
            rows = [[str(size), *_cells(many)] for size, many in self.sizes.items()]
            yield Tabular("Sizes:", (), rows, frozenset({1}))

    def _frequencies(self) -> Iterator[Block]:
        frequencies, shares = self.frequencies or {}, self.shares or {}
        ranking = sorted(
            (name for name in shares if shares[name].value), key=lambda name: -shares[name].value
        )
        rows = [[listed(name), _cells(frequencies[name])[0], *_percent(shares[name])] for name in ranking]
        if rows:
            yield Tabular(FREQUENCIES, (), rows[:MOST_ROWS], frozenset({1, 2}))
        yield from left_out(len(rows))


def how_many(count: Interval[int]) -> str:
    if count.low == count.high:
        return f"{digits(count.value)} (counted)"
    value, ends = _cells(count)
    return f"{value} (ESTIMATE; {CONFIDENCE:.0%} interval: {ends[1:]}"


def _cells(many: Interval[int]) -> tuple[str, str]:
    if many.low == many.high:
        return digits(many.value), ""
    high = "or more" if many.high is None else f"to {_rounded(many.high, ROUND_CEILING)}"
    ends = f"({_rounded(many.low, ROUND_FLOOR)} {high})"
    return f"about {_rounded(many.value, ROUND_HALF_EVEN)}", ends


def _percent(part: Interval[float]) -> tuple[str, str]:
    if part.low == part.high:
        return share(part.value), ""
    return f"{part.value:.1%}", f"({part.low:.1%} to {part.high:.1%})"


def _rounded(many: int, rounding: str) -> str:
    """Three digits, so that it does not look like a count."""
    number = Context(3, rounding, Emax=10**9).plus(Decimal(many))
    return f"{number:,f}" if number < 10**6 else f"{number:.2e}".replace("e+", "e")


def effort(question: Question, seconds: float, seed: int) -> tuple[float, int]:
    """The two keywords, checked. The work leaves room to finish within a timeout."""
    given = checked({"seconds": seconds, "seed": seed}, EffortOptions)
    timeout = float(question.asked.get("timeout") or math.inf)
    return min(given["seconds"], timeout / 4), given["seed"]


@progress.in_notebook("estimating")
def estimate(
    system: Source, *, seconds: float = SECONDS, seed: int = 0, **options: Unpack[RunOptions]
) -> Estimate:
    """About how many reducts there are, or exactly how many if they can be counted in the time.

    `seconds` sets an amount of work that takes about so long, once the clauses are known. The same `seed` and
    `seconds` give the same estimate. It takes the keywords of `reducts`, but for `limit` and `checkpoint`.
    """
    with whole_or_error("an estimate"):
        return estimated(Question.of(system, **options), "count", seconds, seed)


def estimated(question: Question, task: Task, seconds: float, seed: int) -> Estimate:
    seconds, seed = effort(question, seconds, seed)
    with clock.until(question.deadline):
        found = estimate_figures(question, task, seconds, seed)
    names = question.system.coverings
    result = Estimate.of(
        question,
        found.outcome,
        **found.count._asdict(),
        method=found.method,
        seed=seed,
        stopped="timeout" if found.method == "bounded" else None,
        sizes=found.sizes,
        frequencies=None if found.frequencies is None else dict(zip(names, found.frequencies, strict=True)),
        shares=None if found.shares is None else dict(zip(names, found.shares, strict=True)),
    )
    if task == "summary":
        result.structure = structure_of(question)
    result.notices += tuple(found.notices)
    return result
