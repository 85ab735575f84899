"""The course of a command: read the input, work, and write the result, whole or not."""

from argparse import Namespace
from collections.abc import Callable
from typing import Protocol, TypeVar

from satreduct import clock, criteria
from satreduct.analysis.results import Interrupted
from satreduct.cli import console, signals
from satreduct.cli.options import load_system
from satreduct.model.system import Source
from satreduct.report import formats
from satreduct.report.document import Document
from satreduct.report.layout import incomplete

STATUS = {None: 0, "limit": 0, "timeout": 3, "memory": 3, "interrupt": 130}


class Deliverable(Protocol):
    @property
    def stopped(self) -> str | None: ...
    def document(self) -> Document: ...


R = TypeVar("R", bound=Deliverable)


def read(args: Namespace) -> Source:
    system = load_system(args, args.file, keep := getattr(args, "keep", None))
    console.say(system.account)
    console.notify(system.notices_for(keep is not None and criteria.may_compare_numbers(keep)))
    return system


def answer(args: Namespace, work: Callable[[Source], R], status: Callable[[], str] = lambda: "working") -> R:
    """Do the work on FILE, with its `status` on the terminal, and write the result."""
    systems: list[Source] = []

    def whole() -> R:
        systems.append(read(args))
        return work(systems[0])

    return deliver(args, whole, lambda: status() if systems else "reading")


def deliver(args: Namespace, work: Callable[[], R], status: Callable[[], str] = lambda: "working") -> R:
    """Write the result of the work. The output is opened first, so that a bad path wastes no time."""
    console.notified.clear()
    result: R | None = None
    started = clock.now()
    with signals.held(), console.output(args, lambda: stopped) as stream:
        try:
            with console.ticking(status), signals.held(False):
                result = work()
        except Interrupted as stop:
            result = stop.result
        except clock.TimeUp:
            pass
        document = _unanswered(args) if result is None else result.document()
        console.notify([notice for notice in document.notices if notice not in console.notified])
        on_screen = stream.isatty()
        with console.ticking(lambda: "" if on_screen else status(), started):
            console.send(formats.chunks(document, args.format), stream)
        stopped = "timeout" if result is None else result.stopped
    if result is None:
        raise clock.TimeUp
    if args.format in formats.BARE or (stopped and not (on_screen and args.format == "text")):
        for remark in list(document.remarks) or ([incomplete(stopped)] if stopped else []):
            console.say(remark)
    return result


def _unanswered(args: Namespace) -> Document:
    """Time ran out before there was a result."""
    counting = getattr(args, "count", False)
    line = ">=0" if counting else f"{incomplete('timeout')}: there is no answer yet."
    return Document([line], {"complete": False, "stopped": "timeout"}, ())
