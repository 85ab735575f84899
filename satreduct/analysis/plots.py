"""Figures ready for print. They need matplotlib, which the `plot` extra installs."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

from satreduct.errors import InputError
from satreduct.io import escape
from satreduct.io.output import replacing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from satreduct.analysis.summary import Summary

MOST_NAMED = 45  # coverings in a summary's figure
FORMATS = ("pdf", "svg", "png", "eps")
INK, ACCENT = "#8fa9c4", "#1f3b5c"  # They differ in grey too.
_WIDE_FONTS = ("CJK", "YaHei", "Hiragino Sans", "Malgun", "WenQuanYi", "Arial Unicode")
_STYLE: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e3e3e3",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "ps.fonttype": 42,
    "svg.fonttype": "none",  # The viewer then finds a font for any script.
    "savefig.dpi": 300,
}


def check(path: str | os.PathLike[str]) -> str:
    """The format of a figure's file. Call it before long work: it fails if the figure could not be saved."""
    form = Path(path).suffix.lower().lstrip(".")
    if form not in FORMATS:
        raise InputError(f"{path}: a plot's name must end in {', '.join('.' + form for form in FORMATS)}")
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        raise InputError(f"{path}: a file cannot be written there")
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)  # Without a writable home it works, but complains.
    try:
        import matplotlib.figure  # noqa: F401
    except ImportError:
        raise InputError("plots need matplotlib: pip install 'satreduct[plot]'") from None
    finally:
        logger.setLevel(level)
    return form


@contextmanager
def figure(path: str | os.PathLike[str], width: float = 6.5, height: float = 3.0) -> Iterator["Figure"]:
    """An empty figure, in inches, which replaces the file if the block ends well. Text is never mathtext."""
    form = check(path)
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.font_manager import fontManager

    fonts = {font.name for font in fontManager.ttflist if any(part in font.name for part in _WIDE_FONTS)}
    style = _STYLE | {"font.family": ["sans-serif", *sorted(fonts)]}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        drawing = Figure(figsize=(width, height), layout="constrained")
        yield drawing
        with replacing(path) as stream:
            drawing.savefig(stream, format=form)


def label(name: str, most: int = 28) -> str:
    """A user's name for an axis: on one line, and shortened in the middle if it is long."""
    name = escape.terminal(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def summary(result: "Summary", path: str | os.PathLike[str]) -> None:
    """The sizes beside the frequencies, as shares of all the reducts, so that any count fits."""
    ranking = [(name, 100 * many / result.count) for name, many in result.ranking()]
    if not result.sizes:
        raise InputError("no reduct passes the filters, so there is nothing to draw")
    sizes = {size: 100 * many / result.count for size, many in result.sizes.items()}
    wide = len(ranking) > MOST_NAMED
    named = ranking[: 2 * MOST_NAMED // 3] if wide else ranking
    layout: Any = [["sizes", "named"], ["ranks", "named"]] if wide else [["sizes", "named"]]
    if len({label(name) for name, _ in named}) < len(named):  # Shortened, the names would mislead.
        named, layout = [], [["sizes", "ranks"]]
    with figure(path, height=max(2.4, 0.9 + 0.125 * len(named))) as drawing:
        panels = drawing.subplot_mosaic(layout)
        _sizes(panels["sizes"], sizes)
        if "named" in panels:
            _named(panels["named"], named, set(result.core or ()))
            panels["named"].set_title(f"The {len(named)} most frequent" if wide else "Coverings")
        if "ranks" in panels:
            _ranks(panels["ranks"], [share for _, share in ranking])
        count = f"{result.count:,}" if result.count < 10**15 else f"about {Decimal(result.count):.2e}"
        title = f"{count} {label(Path(result.keep).name)} reduct{'s' * (result.count != 1)}"
        unused = (
            f"; {len(result.unused):,} of {len(result.coverings):,} coverings in none"
            if result.unused
            else ""
        )
        drawing.suptitle(title + " that pass the filters" * result.filtered + unused)


def _sizes(axes: "Axes", shares: dict[int, float]) -> None:
    axes.bar(list(shares), list(shares.values()), color=INK, edgecolor=INK, linewidth=0.6)
    title = f"Sizes, from {min(shares)} to {max(shares)}" if len(shares) > 1 else "Size"
    axes.set(title=title, xlabel="coverings in the reduct", ylabel="% of reducts")
    axes.set_xlim(min(shares) - 0.9, max(shares) + 0.9)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.grid(axis="y")


def _named(axes: "Axes", ranking: list[tuple[str, float]], core: set[str]) -> None:
    colours = [ACCENT if name in core else INK for name, _ in ranking]
    bars = axes.barh(range(len(ranking)), [share for _, share in ranking], color=colours)
    axes.bar_label(
        bars, ["core" * (name in core) for name, _ in ranking], label_type="center", color="white", size=7
    )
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
