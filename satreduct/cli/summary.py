"""The `summary` command."""

import csv
import io
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence

from satreduct.analysis import plots
from satreduct.analysis.summary import Summary, core_of, filtered, summarise
from satreduct.cli import console, inputs, options, running
from satreduct.cli.layout import abridged, as_json, paragraphs, plural
from satreduct.cli.listing import CAUSES, question
from satreduct.engines.run import Run
from satreduct.errors import IncompleteError, InputError
from satreduct.io.escape import braced, listed, spreadsheet

SUMMARY = "count, core, sizes, and how often each covering occurs"
EXAMPLE = "satreduct summary data/wine.csv --keep positive-region --bins 3 --plot wine.pdf"
MOST_ROWS = 100  # of coverings, in text
BAR, LONG = 24, 40  # characters


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--core", action="store_true", help="only the core, without listing the reducts")
    parser.add_argument(
        "--plot", metavar="FILE", help=f"draw sizes and frequencies: {', '.join(plots.FORMATS)}"
    )
    options.add_target(parser)
    running.add_filters(parser)
    running.add_means(parser)
    options.add_limits(parser)
    options.add_output(parser, ("text", "json", "csv"))
    inputs.add_input(parser)


def run(args: Namespace) -> int:
    if args.plot is not None:
        if args.core:
            raise InputError("--plot needs the sizes and frequencies, so it does not go with --core")
        plots.check(args.plot)
    with running.start(args, "list" if args.core else "summary") as job, console.output(args) as stream:
        stream.write((_core if args.core else _figures)(job, args).encode())
    if args.plot is not None:
        if job.complete and job.count:
            summarise(job).plot(args.plot)
        else:
            cause = "the run is incomplete" if job.stopped else "there is no reduct"
            console.say(f"{args.plot} was not drawn: {cause}")
    return running.STATUS[job.stopped]


def _core(job: Run, args: Namespace) -> str:
    try:
        with running.ticking(lambda: "working out the core"):
            core = core_of(job)
        job.stopped = None
        text = "No reduct passes the filters." if core is None else _core_line(core, filtered(job))
    except IncompleteError:
        core, job.stopped = None, "timeout"
        text = f"INCOMPLETE ({CAUSES['timeout']}): the core is not known."
    if args.format == "text":
        return paragraphs([*question(job), text])
    if core is None:
        console.say(text)
    if args.format == "csv":
        return _sheet(["covering"], ([spreadsheet(name)] for name in core or ()))
    head = {"keep": job.target.keep, "preserved": job.preserved, "filtered": filtered(job)}
    return as_json(head | {"complete": not job.stopped, "stopped": job.stopped, "core": core})


def _figures(job: Run, args: Namespace) -> str:
    try:
        with running.ticking(lambda: running.status(job)):
            job.finish()
    except KeyboardInterrupt:
        if args.output:
            raise
        job.stopped, job.complete = "interrupt", False
    result = summarise(job)
    if args.format == "text":
        return paragraphs([*question(job), *_headline(result)], _sizes(result), _frequencies(result))
    if not result.complete:
        console.say(_headline(result)[0])
    if args.format == "json":
        return as_json(vars(result) | {"mean_size": result.mean_size})
    rows = (result.frequencies or {}).items()
    return _sheet(
        ["covering", "reducts", "share"],
        ([spreadsheet(name), many, many / (result.count or 1)] for name, many in rows),
    )


def _sheet(header: list[str], rows: Iterable[Sequence[object]]) -> str:
    sheet = io.StringIO()
    csv.writer(sheet, lineterminator="\n").writerows([header, *rows])
    return sheet.getvalue()


def _core_line(core: Sequence[str], some: bool) -> str:
    return f"{'In all of these' if some else 'Core'}: {braced(core)}"


def _headline(result: Summary) -> list[str]:
    if result.stopped:
        return [
            f"INCOMPLETE ({CAUSES[result.stopped]}): at least {plural(result.count, 'reduct')}. "
            "Sizes and frequencies need them all; --core alone does not."
        ]
    if not result.count:
        return ["No reduct passes the filters."]
    if result.sizes == {0: 1}:
        return ["Reducts: 1", "No covering is needed: the empty selection preserves this already."]
    return [
        f"Reducts: {result.count:,}",
        _core_line(result.core or (), result.filtered),
        f"{'In none of these' if result.filtered else 'In no reduct'}: {abridged(result.unused or (), 40)}",
    ]


def _sizes(result: Summary) -> list[str]:
    if not result.sizes or result.mean_size is None or not result.mean_size:
        return []
    rows = [(str(size), many) for size, many in result.sizes.items()]
    return [f"Sizes (mean {float(result.mean_size):.2f}):", *_bars(rows, result.count)]


def _frequencies(result: Summary) -> list[str]:
    rows = [(listed(name), many) for name, many in result.ranking()] if result.complete else []
    if not rows:
        return []
    lines = ["Reducts that hold each covering:", *_bars(rows[:MOST_ROWS], result.count)]
    if len(rows) > MOST_ROWS:
        lines.append(f"  ... and {len(rows) - MOST_ROWS:,} more; --format csv lists them all")
    return lines


def _bars(rows: list[tuple[str, int]], count: int) -> list[str]:
    """Long names go last, so that the figures stay in sight."""
    top, width = max(many for _, many in rows), max(len(name) for name, _ in rows)
    lines = []
    for name, many in rows:
        figures = f"{many:>{len(f'{top:,}')},}  {_share(many, count):>6}"
        bar = "█" * (BAR * many // top) or "▏"
        lines.append(f"  {figures}  {name}" if width > LONG else f"  {name:<{width}}  {figures}  {bar}")
    return lines


def _share(many: int, count: int) -> str:
    """Rounding never makes it look like all or none."""
    text = f"{many / count:.1%}"
    return "100%" if many == count else {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)
