"""Running an analysis so that Ctrl-C still leaves an answer, marked as incomplete."""

import os
from argparse import Namespace
from collections.abc import Callable
from typing import TypeVar

from satreduct.analysis.results import Interrupted
from satreduct.cli import running
from satreduct.cli.listing import CAUSES

T = TypeVar("T")


def outcome(args: Namespace, work: Callable[[], T], status: Callable[[], str]) -> T:
    """The result of the work, whole or not. Its status is shown meanwhile."""
    try:
        with running.ticking(status):
            return work()
    except Interrupted as stop:
        if would_replace(args):
            raise
        result: T = stop.result
        return result


def would_replace(args: Namespace) -> bool:
    """Whether -o names an earlier answer, which is worth more than part of this one."""
    return args.output is not None and os.path.isfile(args.output)


def incomplete(stopped: str) -> str:
    return f"INCOMPLETE ({CAUSES[stopped]})"
