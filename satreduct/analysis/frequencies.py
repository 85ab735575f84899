"""The results of `summary`, and how they read."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

from satreduct.analysis.results import NO_COVERING, Names, Result, core_line, digits
from satreduct.analysis.structure import Structure, Structured
from satreduct.errors import IncompleteError, InputError, by_interface
from satreduct.model.names import counted
from satreduct.report.document import Block, Document, Grid, Tabular, paragraphs
from satreduct.report.escape import listed
from satreduct.report.layout import abridged, incomplete, share
from satreduct.report.plots import drawn, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 100  # of coverings, in text
BAR, LONG = 24, 40  # characters
FREQUENCIES = "Reducts that hold each covering:"
_NONE = "No reduct passes the filters."


@dataclass(repr=False)
class Summary(Result, Structured):
    """The figures of the reducts, or of those that pass the filters if it is `filtered`. All are exact.

    `sizes` says how many reducts have each size, and `frequencies` how many hold each covering. The `core`
    is in all of them, and the `unused` coverings in none. If the run was `stopped`, these four are None and
    `count` is a lower bound. `interchangeable` and `parts` are those of all reducts, whatever the filters.
    """

    count: int
    complete: bool
    core: Names | None = None
    unused: Names | None = None
    sizes: dict[int, int] | None = None
    frequencies: dict[str, int] | None = None
    structure: Structure | None = None

    @property
    def mean_size(self) -> Fraction | None:
        if not self.sizes:
            return None
        return Fraction(sum(size * many for size, many in self.sizes.items()), self.count)

    def ranking(self) -> list[tuple[str, int]]:
        """The coverings that occur, with their frequencies: the most frequent first, and then in order."""
        if self.frequencies is None:
            raise IncompleteError(f"stopped by the {self.stopped}, so there are no frequencies", self.count)
        return sorted((item for item in self.frequencies.items() if item[1]), key=lambda item: -item[1])

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """Draw the sizes and frequencies. They are saved if there is a path: a pdf, svg, png or eps file."""
        from satreduct.report.summary_plot import draw

        ranking = [(name, 100 * many / self.count) for name, many in self.ranking()]
        if not self.sizes:
            raise InputError("no reduct passes the filters, so there is nothing to draw")
        sizes = {size: 100 * many / self.count for size, many in self.sizes.items()}
        mark = "in all" if self.filtered else "core"
        return drawn(lambda: draw(_title(self), sizes, ranking, self.core or (), mark), path)

    def document(self) -> Document:
        frequencies = self.frequencies or dict.fromkeys(self.coverings)
        records = (
            {"covering": name, "reducts": many, "share": None if many is None else many / (self.count or 1)}
            for name, many in frequencies.items()
        )
        headline = _headline(self)
        data = self.data(
            "keep relaxations objects coverings preserved filtered count complete stopped engine encoding "
            "notices core unused sizes frequencies mean_size interchangeable parts"
        )
        blocks = paragraphs(
            [*self.heading(), *headline],
            self.structure_lines(self.filtered),
            _sizes(self),
            _frequencies(self),
        )
        return self._document(blocks, data, records, remarks=headline if self.stopped else [])


@dataclass(repr=False)
class Core(Result):
    """The `core` alone. It is None if the run was `stopped`, or if no reduct passes the filters."""

    core: Names | None

    @property
    def complete(self) -> bool:
        return self.stopped is None

    def document(self) -> Document:
        if self.core is not None:
            line = core_line(self.core, self.filtered)
        else:
            line = f"{incomplete(self.stopped)}: the core is not known." if self.stopped else _NONE
        header = [] if self.stopped else ["covering"]  # A header alone would say that the core is empty.
        return self._document(
            [*self.heading(), line],
            self.data("keep preserved filtered complete stopped core"),
            grid=Grid(header, ([name] for name in self.core or ())),
            remarks=[line] if self.core is None else [],
        )


def _title(result: Summary) -> str:
    count = f"{result.count:,}" if result.count < 10**15 else f"about {Decimal(result.count):.2e}"
    title = f"{count} {label(Path(result.keep).name)} {'reduct' if result.count == 1 else 'reducts'}"
    if result.relaxations:
        title += f" ({label(', '.join(result.relaxations), 50)})"
    if result.filtered:
        title += " that pass the filters"
    if result.unused:
        title += f"; {len(result.unused):,} of {len(result.coverings):,} coverings in none"
    return title


def _headline(result: Summary) -> list[str]:
    if result.stopped:
        return [
            f"{incomplete(result.stopped)}: at least {counted(result.count, 'reduct')}. "
            f"Sizes and frequencies need them all; {by_interface('the core', '--core')} alone does not."
        ]
    if not result.count:
        return [_NONE]
    if result.sizes == {0: 1}:
        return ["Reducts: 1", NO_COVERING]
    return [
        f"Reducts: {digits(result.count)}",
        core_line(result.core or (), result.filtered),
        f"{'In none of these' if result.filtered else 'In no reduct'}: {abridged(result.unused or (), 40)}",
    ]


def _sizes(result: Summary) -> Sequence[Block]:
    if not result.sizes or not result.mean_size:
        return []
    rows = [(str(size), many) for size, many in result.sizes.items()]
    return [_bars(f"Sizes (mean {float(result.mean_size):.2f}):", rows, result.count)]


def _frequencies(result: Summary) -> Sequence[Block]:
    rows = [(listed(name), many) for name, many in result.ranking()] if result.complete else []
    return [_bars(FREQUENCIES, rows[:MOST_ROWS], result.count), *left_out(len(rows))] if rows else []


def left_out(coverings: int) -> Iterator[str]:
    """The line below a table of frequencies that has only the first `MOST_ROWS`."""
    if coverings > MOST_ROWS:
        csv = by_interface("CSV", "--format csv")
        yield f"  ... and {coverings - MOST_ROWS:,} more; {csv} lists them all"


def _bars(title: str, rows: list[tuple[str, int]], count: int) -> Tabular:
    """Long names and long counts go last, so that the shares stay in sight."""
    top = max(many for _, many in rows)
    cells = [
        [name, digits(many), share(Fraction(many, count)), "█" * (BAR * many // top) or "▏"]
        for name, many in rows
    ]
    long = [max(len(row[place]) for row in cells) > LONG for place in range(4)]
    order = sorted(range(4), key=long.__getitem__)
    numbers = frozenset(order.index(place) for place in (1, 2))
    return Tabular(title, (), [[row[place] for place in order] for row in cells], numbers)
