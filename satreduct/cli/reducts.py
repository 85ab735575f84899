import csv
import io
import json
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from satreduct.cli import console, inputs, options, running
from satreduct.engines.run import SORTED, Run
from satreduct.io import escape
from satreduct.io.lines import Lines, indicator_rows
from satreduct.model import bits
from satreduct.model.bits import Packed
from satreduct.model.system import System

if TYPE_CHECKING:
    from satreduct.analysis.crosscheck import CrossCheck

SUMMARY = "list or count all reducts"
EXAMPLE = "satreduct reducts data/houses.csv --keep pessimistic-lower --cross-check"
CAUSES = {"limit": "stopped at --limit", "timeout": "stopped by --timeout", "interrupt": "interrupted"}
CELLS = 1 << 21  # reducts x coverings, formatted at once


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
        streaming = not args.count and stream is sys.stdout.buffer and sys.stdout.isatty()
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


def verdict(job: Run, count: int) -> str:
    many = f"{count:,} reduct{'s' * (count != 1)}"
    if job.stopped is None:
        return f"{many}; the list is complete."
    unproven = "" if job.proven else f" UNPROVEN: not known to be the {' or '.join(job.state.goals)}."
    return f"{many}; the list is INCOMPLETE ({CAUSES[job.stopped]}).{unproven}"


def question(job: Run) -> list[str]:
    """What is preserved, and which reducts are wanted, in words."""
    system, target, given = job.system, job.target, job.options
    asked = [target.keep]
    if target.only_class is not None and isinstance(system, System):
        asked.append(f"class {system.classes[target.only_class]}")
    if target.only_object is not None:
        asked.append(f"object {system.objects[target.only_object]}")
    if given.get("epsilon") is not None:
        asked.append(f"up to {target.tolerance:,} objects may change")
    held = (
        f"; the approximations hold {job.preserved:,} of {len(system.objects):,} objects"
        if job.preserved is not None
        else ""
    )
    bounds = job.state.bounds
    filters = [
        bounds.require and f"with {escape.braced(system.names(bounds.require))}",
        bounds.forbid and f"without {escape.braced(system.names(bounds.forbid))}",
        given.get("max_size") is not None and f"of at most {given['max_size']} coverings",
        given.get("where") and f"that meet {given['where']}",
        *(given.get(goal) and f"the {goal}" for goal in ("shortest", "cheapest")),
    ]
    only = [f"Only: {', '.join(map(str, filter(None, filters)))}"] if any(filters) else []
    return list(map(escape.terminal, [f"Preserved: {', '.join(asked)}{held}", *only]))


class Listing:
    """Writes reducts as they come. Whatever ends the run, `close` leaves a valid document that says so."""

    def __init__(self, job: Run, form: str, stream: BinaryIO) -> None:
        self.job, self.form, self.stream = job, form, stream
        self._written = 0
        self._common = bits.from_ints([job.system.everything], job.system.width)[0]
        self._rows: Callable[[Packed], memoryview] = lambda found: indicator_rows(found, job.system.width)
        names = job.system.coverings
        if form == "text":
            self._rows = Lines(list(map(escape.listed, names)), "  {", ", ", "}\n")
            self._put("\n".join(question(job)) + "\nReducts:\n")
        elif form == "jsonl":
            self._rows = Lines(list(map(escape.json_text, names)), "[", ",", "]\n")
        elif form == "json":
            self._rows = Lines(list(map(escape.json_text, names)), ",\n  [", ", ", "]")
            head = {"keep": job.target.keep, "objects": len(job.system.objects), "coverings": names}
            self._put(json.dumps(head | {"preserved": job.preserved})[:-1] + ',\n "reducts": [')
        elif form == "csv":
            header = io.StringIO()
            csv.writer(header, lineterminator="\n").writerow(map(escape.spreadsheet, names))
            self._put(header.getvalue())

    @property
    def count(self) -> int:
        return self.job.count if self.form == "count" else self._written

    def _put(self, text: str) -> None:
        self.stream.write(text.encode())

    def write(self, batches: Iterable[Packed]) -> None:
        step = CELLS // max(1, self.job.system.width) + 1
        for found in batches:
            for start in range(0, 0 if self.form == "count" else len(found), step):
                some = found[start : start + step]
                rows = self._rows(some)
                with console.uninterrupted():
                    console.progress("")
                    self.stream.write(rows[self.form == "json" and not self._written :])
                    self._written += len(some)
                self._common &= np.bitwise_and.reduce(some, axis=0)

    def close(self) -> None:
        job = self.job
        common = (
            job.system.names(bits.to_ints(self._common[None])[0]) if job.complete and self.count else None
        )
        filtered = len(question(job)) > 1
        if self.form == "count":
            self._put(f"{'' if job.complete else '>='}{self.count}\n")
        elif self.form == "text":
            if common == () and self.count == 1:
                self._put("No covering is needed: the empty selection preserves this already.\n")
            elif common is not None:
                self._put(f"{'In all of these' if filtered else 'Core'}: {escape.braced(common)}\n")
            self._put(verdict(job, self.count) + "\n")
        elif self.form == "json":
            tail = {
                "count": self.count,
                "complete": job.complete,
                "stopped": job.stopped,
                "proven": job.proven,
            }
            more = {"core": None if filtered else common, "engine": job.engine}
            self._put("\n ],\n " + json.dumps(tail | more)[1:] + "\n")
