"""The `reducts` command."""

import os
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from satreduct.cli import console, inputs, options, running
from satreduct.cli.listing import Listing, verdict
from satreduct.engines.run import SORTED, Run

if TYPE_CHECKING:
    from satreduct.analysis.crosscheck import CrossCheck

SUMMARY = "list or count all reducts"
EXAMPLE = "satreduct reducts data/houses.csv --keep pessimistic-lower --cross-check"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("--count", action="store_true", help="print only how many there are")
    parser.add_argument("--cross-check", action="store_true", help="check them by every other engine")
    options.add_target(parser)
    running.add_filters(parser)
    running.add_means(parser)
    options.add_limits(parser)
    options.add_output(parser, ("text", "json", "jsonl", "csv"))
    inputs.add_input(parser)


def run(args: Namespace) -> int:
    want_list = args.cross_check or not args.count
    with running.start(args, "list" if want_list else "count") as job, console.output(args) as stream:
        checked = _cross_check(job) if args.cross_check else None
        listing = Listing(job, "count" if args.count else args.format, stream)
        streaming = not args.count and stream.isatty()
        with running.ticking(lambda: "" if streaming and job.count > SORTED else running.status(job)):
            try:
                listing.write([checked.reducts.packed] if checked else job.in_order())
            except KeyboardInterrupt:
                if args.output and os.path.isfile(args.output):
                    raise  # An earlier answer is worth more than part of this one.
                job.stopped, job.complete = "interrupt", False
        listing.close()
    if job.stopped:
        console.say(verdict(job, listing.count))
    return max(running.STATUS[job.stopped], _report(checked) if checked else 0)


def _cross_check(job: Run) -> "CrossCheck":
    from satreduct.analysis.crosscheck import check

    stages: list[str] = []
    with running.ticking(lambda: f"checking by {stages[-1]}" if stages else running.status(job)):
        return check(job, stages.append)


def _report(checked: "CrossCheck") -> int:
    outcome = "FAILED" if checked.failures else "passed" if checked.finished else "UNFINISHED: time ran out"
    console.say(f"cross-check {outcome}")
    for label, lines in (("ok", checked.agreed), ("skipped", checked.skipped), ("FAILED", checked.failures)):
        for line in lines:
            console.say(f"  {label}: {line}")
    return 1 if checked.failures else 0 if checked.finished else 3
