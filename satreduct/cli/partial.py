"""Running an analysis so that Ctrl-C still leaves an answer, marked as incomplete."""

from collections.abc import Callable
from typing import TypeVar

from satreduct.analysis.results import Interrupted
from satreduct.cli import running
from satreduct.cli.listing import CAUSES

T = TypeVar("T")


def outcome(work: Callable[[], T], status: Callable[[], str]) -> T:
    """The result of the work, whole or not. Its status is shown meanwhile."""
    try:
        with running.ticking(status):
            return work()
    except Interrupted as stop:
        result: T = stop.result
        return result


def incomplete(stopped: str) -> str:
    return f"INCOMPLETE ({CAUSES[stopped]})"
