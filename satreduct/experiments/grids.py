"""The tables of a paper: for each measure, one grid of tables by methods. A caption is for the reader."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from satreduct.analysis.results import digits
from satreduct.experiments.options import FOLDS
from satreduct.experiments.rows import ALL, Findings, Measured, Spread, grouped, swept
from satreduct.experiments.scoreboards import (
    Entry,
    Scoreboard,
    criterion_of,
    merged,
    short_name,
    title_of,
    units_of,
)
from satreduct.experiments.significance import FEWEST, Ranking, ranking
from satreduct.model.names import counted
from satreduct.report.document import Bold, Tabular
from satreduct.report.layout import share

WIDEST = 8  # methods in one grid
_LEGEND = {
    "*": "* marks a set that is not minimal",
    "×": "× marks a set that does not preserve the criterion",
    "n/a": "n/a is not known",
    "≥": "≥ gives a proved bound",
    "≤": "≤ gives a proved bound",
    "≈": "≈ marks a figure from a sample of the reducts",
    "†": "† marks a table whose approximations say nothing",
}
_SPREAD = [
    *((name, name.capitalize(), "d") for name in ("runs", "shortest", "best", "worst")),
    ("mean", "Mean", ".2f"),
    ("sd", "SD", ".2f"),
    ("optimal", "Optimal", ".0%"),
    ("not_preserving", "Not preserving", "d"),
]


class Captioned(NamedTuple):
    """The `legend` continues the table's title. `name` suits a file."""

    name: str
    table: Tabular
    legend: str = ""

    @property
    def printed(self) -> Tabular:
        title = f"{self.table.title}. {self.legend}".strip()
        return self.table._replace(title=title, label=f"tab:{self.name}", floating=True)


def of_measure(mean: Ranking, found: Findings, printed: bool) -> Iterator[Captioned]:
    """The mean over any sweep, and then each setting: as a grid in print, and else as a row."""
    board = mean.board
    title = board.words(board.metric.caption)
    yield from _grids(mean, found)
    if len(board.settings) < 2:
        return
    boards = list(map(board.at, board.settings))
    if printed and len(board.tables) > 1:
        for one in boards:
            yield from _grids(ranking(one, found.baseline), found)
        return
    places = _places(boards)
    rows = [
        [f"{row[0]}, {one.setting}", *row[1:]]
        for table in board.tables
        for one in boards
        if table in one.tables and (row := _row(one, table, board.methods, places))
    ]
    title = f"{title} at each setting ({criterion_of(board.exact)})"
    yield from _split(f"{board.name}-settings", title, board, rows, [], " ".join(_marks(rows, found)))


def _grids(ranked: Ranking, found: Findings) -> Iterator[Captioned]:
    board = ranked.board
    rows = [_row(board, table, board.methods, _places([board])) for table in board.tables]
    footer = list(_footer(ranked)) if len(board.tables) > 1 and board.whole else []
    title = f"{board.words(board.metric.caption)} ({criterion_of(board.exact)})"
    legend = [*_marks(rows + footer, found), *(_summed_up(ranked) if footer else ())]
    if board.setting:
        title += f" at {board.setting}"
    elif board.settings:
        legend.insert(0, f"Mean over {_sweep(board.settings)}.")
    if rows:
        yield from _split(board.name, title, board, rows, footer, " ".join(legend))


def _sweep(settings: list[str]) -> str:
    words = []
    for name, texts in swept(settings).items():
        shown = texts if len(texts) <= 5 else [*texts[:2], "...", texts[-1]]
        words.append(f"{name} = {', '.join(shown)}")
    return " and ".join(words)


def _split(
    name: str, title: str, board: Scoreboard, rows: list[list[str]], footer: list[list[str]], legend: str
) -> Iterator[Captioned]:
    for part, start in enumerate(range(0, len(board.methods), WIDEST), 1):
        methods = board.methods[start : start + WIDEST]
        cut = [[row[0], *row[1 + start : 1 + start + WIDEST]] for row in (*rows, *footer)]
        header, right = ["Dataset", *map(board.title, methods)], frozenset(range(1, len(methods) + 1))
        table = Tabular(f"{title}, continued" if start else title, header, cut, right, footer=len(footer))
        yield Captioned(f"{name}-{part}" if start else name, table, legend)


def _places(boards: list[Scoreboard]) -> int:
    """Sizes get no decimals if they are all whole."""
    figures = (entry.value or entry.bound or 0 for board in boards for entry in board.entries.values())
    whole = boards[0].measure == "size" and all(figure == int(figure) for figure in figures)
    return 0 if whole else boards[0].metric.digits


def _row(board: Scoreboard, table: str, methods: list[str], places: int) -> list[str]:
    entries = {method: entry for method in methods if (entry := board.entries.get((table, method)))}
    vacuous = any(row.vacuous for row in board.exact if row.table == table)
    return [f"{table}†" if vacuous else table, *_cells(board, entries, methods, places)]


def _cells(board: Scoreboard, entries: Mapping[str, Entry], methods: list[str], places: int) -> Iterator[str]:
    """The best of the rivals are bold, as far as the digits shown can tell."""
    known = {m: entry for m, entry in entries.items() if m in board.rivals and entry.value is not None}
    losses = {method: round(board.loss(entry), places) for method, entry in known.items()}
    least = min(losses.values(), default=math.inf)
    for method in methods:
        entry = entries.get(method)
        count = method == ALL and board.measure == "size" and entry and entry.value == int(entry.value or 0)
        text = "-" if entry is None else _text(entry, 0 if count else places)
        yield Bold(text) if len(board.rivals) > 1 and losses.get(method) == least < math.inf else text


def _text(entry: Entry, places: int) -> str:
    figure = entry.bound if entry.value is None else entry.value
    if figure is None or math.isinf(figure):
        return "n/a" if figure is None else "×"
    mark = "×" if not entry.preserves else "" if entry.minimal else "*"
    spread = "" if entry.spread is None else f"±{entry.spread:.{places}f}"
    return f"{mark}{entry.sign}{figure:,.{places}f}{spread}"


def _footer(ranked: Ranking) -> Iterator[list[str]]:
    board, ranks = ranked.board, {rank.method: rank for rank in ranked.ranks}
    places = board.metric.digits + 1 if board.measure in ("size", "fold-size") else board.metric.digits
    means = {
        method: merged([board.entries.get((table, method), Entry(None)) for table in board.whole])
        for method in board.methods
    }
    means = {method: mean._replace(spread=None, minimal=True) for method, mean in means.items()}
    yield ["Mean", *_cells(board, means, board.methods, places)]
    top = min((rank.rank for rank in ranks.values()), default=0)
    lines = {
        "Mean rank": {m: (Bold if r.rank == top else str)(f"{r.rank:.2f}") for m, r in ranks.items()},
        "W/T/L": {m: f"{r.wins}/{r.ties}/{r.losses}" for m, r in ranks.items() if r.wins is not None},
        "p": {m: _p(r.holm) for m, r in ranks.items() if r.holm is not None},
    }
    yield from ([label, *(line.get(m, "") for m in board.methods)] for label, line in lines.items() if line)


def _p(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _marks(rows: Sequence[Sequence[str]], found: Findings) -> Iterator[str]:
    cells = " ".join(cell for row in rows for cell in row[1:])
    if any("†" in row[0] for row in rows):
        cells += "†"
    if "±" in cells:
        yield f"± gives the standard deviation over {found.options.get('folds', FOLDS)} stratified folds."
    if marks := [text for mark, text in _LEGEND.items() if mark in cells]:
        yield f"{'; '.join(marks)}."


def _summed_up(ranked: Ranking) -> Iterator[str]:
    board, ranks, friedman = ranked
    if len(board.whole) < len(board.tables):
        yield f"The last rows cover the {counted(len(board.whole), 'table')} with all figures."
    if ranks:
        tested = ", and Holm-corrected Wilcoxon p-values," if len(board.whole) >= FEWEST else ""
        yield f"Wins, ties and losses{tested} are against {board.title(ranks[0].baseline)}."
    if friedman.p is not None:
        p = "< 0.001" if friedman.p < 0.001 else f"= {_p(friedman.p)}"
        yield f"Friedman test: p {p}. Nemenyi critical difference: {friedman.critical_difference:.2f}."


def randomised(spreads: list[Spread], found: Findings) -> Iterator[Captioned]:
    """For each criterion, how the sizes of the randomised methods vary."""
    methods = {row.method for row in found.methods}
    for keep, own in grouped(spreads, lambda row: row.keep).items():
        exact = [row for row in found.criteria if row.keep == keep]
        columns = _SPREAD if any(row.not_preserving for row in own) else _SPREAD[:-1]
        rows = []
        for row in own:
            values = ((getattr(row, name), form) for name, _, form in columns)
            cells = ("n/a" if value is None else format(value, form) for value, form in values)
            rows.append([_place(row.table, row.setting), title_of(row.method, methods), *cells])
        header = ["Dataset", "Method", *(heading for _, heading, _ in columns)]
        title = f"Number of {units_of(exact)} selected over repeated runs ({criterion_of(exact)})"
        legend = " ".join(["Optimal runs give a shortest reduct.", *_marks(rows, found)])
        table = Tabular(title, header, rows, frozenset(range(2, len(header))))
        yield Captioned(f"randomised-{short_name(keep)}", table, legend)


def _place(table: str, setting: str) -> str:
    return f"{table}, {setting}" if setting else table


def overviews(found: Findings) -> Iterator[Captioned]:
    """The grids of tables by criteria."""
    counts = [(row, [row.keep], row.reducts) for row in found.criteria]
    yield from _overview("reducts", "Number of reducts", counts, found)
    reached = [(row, [row.keep], row.share) for row in found.ties]
    title = "Reducts that Algorithm 2 reaches by some way to break ties, in percent"
    yield from _overview("ties", title, reached, found)
    common = [(row, [row.keep, row.other], row.jaccard) for row in found.overlaps]
    title = "Reducts that two criteria share, in percent of those of either"
    yield from _overview("overlaps", title, common, found)


def _overview(
    name: str, title: str, figures: Sequence[tuple[Measured, list[str], float | None]], found: Findings
) -> Iterator[Captioned]:
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for row, keeps, figure in figures:
        text = "n/a" if figure is None else digits(figure) if isinstance(figure, int) else share(figure)
        cells[_place(row.table, row.setting)][" / ".join(map(short_name, keeps))] = text.rstrip("%")
    columns = list(dict.fromkeys(column for row in cells.values() for column in row))
    rows = [[place, *(row.get(column, "-") for column in columns)] for place, row in cells.items()]
    keeps = list(dict.fromkeys(keep for _, some, _ in figures for keep in some))
    stated = [criterion_of([row for row in found.criteria if row.keep == keep]) for keep in keeps]
    if stated != list(map(short_name, keeps)):
        title += f" ({'; '.join(stated)})"
    if rows:
        grid = Tabular(title, ["Dataset", *columns], rows, frozenset(range(1, len(columns) + 1)))
        yield Captioned(name, grid, " ".join(_marks(rows, found)))
