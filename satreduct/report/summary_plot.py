"""A summary as bars: the sizes of the reducts, and how often each covering occurs."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from satreduct.report.plots import ACCENT, INK, figure, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_NAMED = 45  # coverings


def draw(
    title: str,
    sizes: dict[int, float],
    ranking: list[tuple[str, float]],
    core: Collection[str],
    mark: str,
) -> "Figure":
    """The sizes beside the frequencies, both as percentages, so that any count fits. The core is marked."""
    wide = len(ranking) > MOST_NAMED
    named = ranking[: 2 * MOST_NAMED // 3] if wide else ranking
    layout: Any = [["sizes", "named"], ["ranks", "named"]] if wide else [["sizes", "named"]]
    if len({label(name) for name, _ in named}) < len(named):  # Shortened, the names would mislead.
        named, layout = [], [["sizes", "ranks"]]
    drawing = figure(height=max(2.4, 0.9 + 0.125 * len(named)))
    panels = drawing.subplot_mosaic(layout)
    _sizes(panels["sizes"], sizes)
    if "named" in panels:
        _named(panels["named"], named, core, mark)
        panels["named"].set_title(f"The {len(named)} most frequent" if wide else "Coverings")
    if "ranks" in panels:
        _ranks(panels["ranks"], [share for _, share in ranking])
    drawing.suptitle(title, wrap=True)
    return drawing


def _sizes(axes: "Axes", shares: dict[int, float]) -> None:
    axes.bar(list(shares), list(shares.values()), color=INK, edgecolor=INK, linewidth=0.6)
    title = f"Sizes, from {min(shares)} to {max(shares)}" if len(shares) > 1 else "Size"
    axes.set(title=title, xlabel="coverings in the reduct", ylabel="% of reducts")
    axes.set_xlim(min(shares) - 0.9, max(shares) + 0.9)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.grid(axis="y")


def _named(axes: "Axes", ranking: list[tuple[str, float]], core: Collection[str], mark: str) -> None:
    colours = [ACCENT if name in core else INK for name, _ in ranking]
    bars = axes.barh(range(len(ranking)), [share for _, share in ranking], color=colours)
    marks = [mark if name in core else "" for name, _ in ranking]
    axes.bar_label(bars, marks, label_type="center", color="white", size=7)
    axes.set_yticks(range(len(ranking)), [label(name) for name, _ in ranking])
    axes.set(xlabel="% of reducts that hold it", ylim=(max(len(ranking), 4) - 0.4, -0.6))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _ranks(axes: "Axes", shares: list[float]) -> None:
    edges = [rank + 0.5 for rank in range(len(shares) + 1)]
    axes.stairs(shares, edges, fill=True, color=INK)
    axes.set(
        title=f"The {len(shares):,} coverings that occur",
        xlabel="rank by frequency",
        ylabel="% of reducts that hold it",
    )
    axes.set_xlim(0.5, edges[-1])
    axes.locator_params(axis="x", integer=True)
    axes.grid(axis="y")
