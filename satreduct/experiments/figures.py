"""The plots of a comparison: what each shows. `report` draws them."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from satreduct.experiments.rows import ALL, Findings, Measured, Trial, point_of, swept
from satreduct.experiments.scoreboards import Entry, Scoreboard, merged, short_name, title_of, units_of
from satreduct.experiments.significance import Ranking
from satreduct.report import experiment_plots, gap_plot, plots
from satreduct.report.experiment_plots import Point, Points
from satreduct.report.gap_plot import Panel, Tile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Drawing = Callable[[], "Figure"]

MOST_METHODS = 12  # for each criterion
PLOTTED = ("size", "accuracy", "excess")
_NUMBER = re.compile(r"[-+]?(\d+/[1-9]\d*|(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?)%?")


def figures(found: Findings, rankings: list[Ranking]) -> dict[str, Drawing]:
    drawings: dict[str, Drawing] = {}
    if panels := [panel for panel in _panels(found) if panel.tiles]:
        tables = list(dict.fromkeys(_place(row) for row in found.criteria))
        drawings["gaps"] = partial(gap_plot.draw, panels, tables, found.interrupted)
    for board, ranks, friedman in rankings:
        if board.measure == "percentile" and (clouds := _clouds(found, board)):
            name = f"reducts-{short_name(board.keep)}-{board.classifier}"
            axes = units_of(board.exact), board.words("accuracy of {classifier}, %")
            drawings[name] = partial(experiment_plots.clouds, clouds, axes)
        if board.measure not in PLOTTED:
            continue
        if critical := friedman.critical_difference:
            places = {board.title(rank.method): rank.rank for rank in ranks}
            label = f"mean rank on {friedman.tables} tables"
            drawings[f"ranks-{board.name}"] = partial(experiment_plots.ranks, places, critical, label)
        for option, curves in _sweeps(board).items():
            name = f"sweep-{option.replace(', %', '-percent')}-{board.name}"
            axes = option, board.words(board.metric.axis)
            drawings[name] = partial(experiment_plots.sweep, curves, axes, board.measure == "size")
    return drawings


def _sweeps(board: Scoreboard) -> dict[str, dict[str, dict[str, Points]]]:
    """For each swept option, each method's curve on each table, averaged over the other options."""
    words = {name for name, texts in swept(board.settings).items() if not all(map(_NUMBER.fullmatch, texts))}
    points: dict[tuple[str, float | str, str, str], list[Entry]] = defaultdict(list)
    for table, setting, method, entry in sorted(board.observed, key=lambda one: one.method == ALL):
        for option, text in point_of(setting).items():
            if option != "draw" and (method != ALL or board.measure != "size"):
                axis, x = (option, text) if option in words else _coordinate(option, text)
                points[axis, x, table, method].append(entry)
    found: dict[str, dict[str, dict[str, Points]]] = {}
    for (axis, x, table, method), entries in points.items():
        mean = merged(entries)
        y = math.nan if mean.value is None or math.isinf(mean.value) else mean.value
        curves = found.setdefault(axis, {}).setdefault(table, {})
        curves.setdefault(board.title(method), []).append(Point(x, y, mean.preserves))
    return found


def _coordinate(option: str, text: str) -> tuple[str, float]:
    """The axis of a swept number, and its place there. Only for a radius is 5% other than 0.05."""
    number = float(Fraction(text.removesuffix("%")))
    if not text.endswith("%"):
        return option, number
    return (option, number / 100) if option in ("epsilon", "beta") else (f"{option}, %", number)


def _clouds(found: Findings, board: Scoreboard) -> dict[str, dict[str, Points]]:
    """The reducts, which have no name, and the methods: on the tables that have several, if any has."""
    clouds: dict[str, dict[str, Points]] = {}
    rows = [("", row) for row in found.scored] + [(board.title(row.method), row) for row in found.percentiles]
    totals = {_place(row): row.reducts for row in found.criteria if row.keep == board.keep}
    drawn = {_place(row): row.among for row in found.percentiles if row.keep == board.keep}
    for name, row in rows:
        if (row.keep, row.classifier) == (board.keep, board.classifier) and row.score is not None:
            total, some = totals.get(_place(row)), drawn.get(_place(row)) or 0
            many = f"{Decimal(total):,.7g}" if total else "many"
            part = f"all {some}" if some == total else f"{some} of {many}"
            cloud = clouds.setdefault(f"{_place(row)}: {part}", {})
            cloud.setdefault(name, []).append(Point(row.size or 0, 100 * row.score))
    return {table: cloud for table, cloud in clouds.items() if len(cloud.get("", ())) > 1} or clouds


def _panels(found: Findings) -> Iterator[Panel]:
    vacuous = {(_place(row), row.keep) for row in found.criteria if row.vacuous}
    methods = list(dict.fromkeys(row.method for row in found.methods))
    trials = [row for row in found.methods if row.method in methods[:MOST_METHODS]]
    largest, alone = max([3, *(row.gap or row.gap_to_bound or 0 for row in trials)]), len(methods) == 1
    units = units_of(found.criteria)
    title = f"{plots.label(title_of(methods[0], methods), 12)}: {units}" if alone else units.capitalize()
    cut = f"\n(the first {MOST_METHODS} of {len(methods)} methods)" if len(methods) > MOST_METHODS else ""
    gaps: dict[tuple[str, gap_plot.Key], Tile] = {}
    for row in trials:
        key = ("", _short(row.keep)) if alone else (_short(row.keep), title_of(row.method, methods))
        place = _place(row), key
        gap = row.gap_to_bound if row.gap is None else row.gap
        tile = Tile(_gap(row), None if gap is None else gap / largest, (_place(row), row.keep) in vacuous)
        gaps[place] = max(gaps.get(place, tile), tile, key=_badness)
    yield Panel(f"{title} more\nthan the shortest{cut}", gaps)

    def shares(title: str, rows: Sequence[tuple[Measured, list[str], float | None]]) -> Panel:
        tiles = {}
        for row, keeps, share in rows:
            hatched = any((_place(row), keep) in vacuous for keep in keeps)
            tiles[_place(row), ("", " / ".join(map(_short, keeps)))] = _share(share, hatched)
        return Panel(title, tiles)

    yield shares("Reducts that\nties reach, %", [(row, [row.keep], row.share) for row in found.ties])
    overlaps = [(row, [row.keep, row.other], row.jaccard) for row in found.overlaps]
    yield shares("Reducts shared,\n% of either list", overlaps)


def _place(row: Measured) -> str:
    return f"{row.table} {row.setting}".strip()


def _gap(trial: Trial) -> str:
    if trial.verdict == "not-preserving":
        return "×"
    mark = "*" if trial.verdict == "not-minimal" else ""
    if trial.gap is not None:
        return f"{trial.gap}{mark}"
    return f"t{mark}" if trial.gap_to_bound is None else f"≤{trial.gap_to_bound}{mark}"


def _badness(tile: Tile) -> tuple[bool, bool, bool, float, bool]:
    """Of several runs, the worst is shown. One whose gap is not known may be the worst."""
    return "×" in tile.text, "t" in tile.text, "≤" in tile.text, tile.shade or 0, "*" in tile.text


def _share(share: float | None, vacuous: bool) -> Tile:
    if share is None:
        return Tile("t", None, vacuous)
    text = "<1" if 0 < share < 0.01 else ">99" if 0.99 < share < 1 else f"{100 * share:.0f}"
    return Tile(text, share, vacuous)


def _short(keep: str) -> str:
    return short_name(keep).replace("pessimistic-", "pess. ").replace("optimistic-", "opt. ")
