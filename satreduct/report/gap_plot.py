"""A comparison as shaded grids, with a row for each table and the figure written in each cell."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from satreduct.report import plots

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CELL_WIDTH, CELL_HEIGHT, LETTER = 0.27, 0.19, 0.055  # inches
_MARKS = {"*": "not minimal", "×": "not preserving", "t": "timed out", "≤": "gap to a bound"}

Key = tuple[str, str]  # a group of columns, and a column in it


class Tile(NamedTuple):
    """`shade` runs from 0 to 1. A failure has none, and a colour of its own."""

    text: str
    shade: float | None
    vacuous: bool


class Panel(NamedTuple):
    title: str
    tiles: dict[tuple[str, Key], Tile]

    @property
    def columns(self) -> list[Key]:
        keys = list(dict.fromkeys(key for _, key in self.tiles))
        groups = [group for group, _ in keys]
        return sorted(keys, key=lambda key: groups.index(key[0]))


def draw(panels: list[Panel], tables: list[str], interrupted: bool) -> "Figure":
    widths = [max(len(panel.columns), 4) for panel in panels]
    above, below = (max(min(len(key[part]), 44) for one in panels for key in one.columns) for part in (0, 1))
    left = LETTER * max(len(plots.label(table)) for table in tables)
    height = 1.0 + LETTER * (above + below) + CELL_HEIGHT * len(tables)
    figure = plots.figure(max(6.5, 0.4 + left + CELL_WIDTH * sum(widths)), height)
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False, width_ratios=widths)
    for axes, panel in zip(grid[0], panels, strict=True):
        _grid(axes, panel, tables)
    figure.align_xlabels()
    tiles = [tile for panel in panels for tile in panel.tiles.values()]
    legend = [f"{mark} {words}" for mark, words in _MARKS.items() if any(mark in tile.text for tile in tiles)]
    if any(tile.vacuous for tile in tiles):
        legend.append("hatched: the approximations say nothing")
    if interrupted:
        legend.append("INTERRUPTED")
    figure.supxlabel("    ".join(legend), fontsize=7)
    return figure


def _grid(axes: "Axes", panel: Panel, tables: list[str]) -> None:
    from matplotlib.colors import to_rgb
    from matplotlib.patches import Rectangle

    columns = panel.columns
    for (table, key), tile in panel.tiles.items():
        x, y = columns.index(key), tables.index(table)
        shade = tile.shade or 0
        tint = 0.96 + shade * (np.array(to_rgb(plots.ACCENT)) - 0.96)
        colour = to_rgb(plots.FAILURE) if tile.shade is None else tuple(tint)
        hatch, edge = ("////", "white" if shade else "#d0d0d0") if tile.vacuous else ("", "none")
        box = Rectangle((x - 0.47, y - 0.45), 0.94, 0.9, facecolor=colour, edgecolor=edge, hatch=hatch, lw=0)
        axes.add_artist(box).set_in_layout(False)
        ink = "white" if shade > 0.55 else "black"
        axes.text(x, y, tile.text, ha="center", va="center", fontsize=6.5, color=ink, in_layout=False)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(len(tables) - 0.5, -0.5))
    axes.set_xlabel(panel.title, fontsize=8)
    axes.set_yticks(range(len(tables)), list(map(plots.label, tables)))
    labels = [plots.label(name, 44) for _, name in columns]
    axes.set_xticks(range(len(columns)), labels, rotation=90, fontsize=7)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    groups = [group for group, _ in columns]
    if any(groups):
        starts = {group: groups.index(group) for group in groups}
        for start in filter(None, starts.values()):
            axes.axvline(start - 0.5, color="black", linewidth=0.6)
        above = axes.secondary_xaxis("top")
        centres = [start + (groups.count(group) - 1) / 2 for group, start in starts.items()]
        upright = len(starts) > 1 and any(len(group) > 4.5 * groups.count(group) for group in starts)
        above.set_xticks(centres, [plots.label(g) for g in starts], fontsize=7, rotation=90 if upright else 0)
        above.tick_params(length=0)
        above.spines[:].set_visible(False)
