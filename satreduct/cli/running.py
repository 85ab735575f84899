"""What `reducts` and `summary` share: their question, their progress, and the estimate in their place."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from satreduct.analysis.listing import gap
from satreduct.analysis.results import Result
from satreduct.cli import console, options
from satreduct.cli.answer import STATUS, answer
from satreduct.engines import schedule
from satreduct.errors import InputError
from satreduct.model.cubes import Task
from satreduct.model.system import Source
from satreduct.solve.question import (
    EffortOptions,
    FilterOptions,
    LongRunOptions,
    Question,
    RunOptions,
    StopOptions,
)
from satreduct.solve.run import Outcome, Run

if TYPE_CHECKING:
    from satreduct.estimation.forecast import Forecast


def add_question(parser: ArgumentParser) -> None:
    options.add_target(parser)
    group = options.add(parser, "which reducts", FilterOptions)
    group.add_argument("--costs", metavar="FILE", help="a table of names and costs")
    group = options.add(parser, "how to run", LongRunOptions)
    group.add_argument("--scheduler", metavar="ADDRESS", help="work on this Dask cluster")
    options.add(parser, "how to run", StopOptions)


def add_estimate(parser: ArgumentParser, samples: bool) -> None:
    add = parser.add_argument
    add(
        "--estimate", action="store_true", help="estimate the figures of an endless list, with 95%% intervals"
    )
    if samples:
        add("--sample", metavar="N", type=options.natural, help="draw N distinct reducts at random")
    options.add(parser, "arguments", EffortOptions)


def _costs(args: Namespace, system: Source) -> dict[str, str]:
    costs = named_costs(args.cost or ())
    if args.costs:
        from satreduct.reading.costs import read_costs

        costs = read_costs(args.costs, system.coverings, costs) | costs
    return costs


def named_costs(texts: Iterable[str]) -> dict[str, str]:
    costs: dict[str, str] = {}
    for text in texts:
        name, equals, cost = text.rpartition("=")
        if not equals:
            raise InputError(f"--cost takes NAME=COST, not {text!r}")
        if costs.setdefault(name, cost) != cost:
            raise InputError(f"--cost is given twice for {name!r}")
    return costs


def cluster_options(args: Namespace, stack: ExitStack) -> dict[str, Any]:
    """The keywords for `--scheduler`, which stays connected until the stack closes."""
    if not args.scheduler:
        return {}
    executor, jobs = stack.enter_context(schedule.cluster(args.scheduler))
    return {"executor": executor, "jobs": jobs}


class Job(ExitStack):
    """The question that the flags ask. Its cluster, if it has one, stays connected for the block."""

    def __init__(self, args: Namespace) -> None:
        super().__init__()
        self._args = args
        self._run: Run | None = None
        self._forecast: Forecast | None = None

    def question(self, system: Source) -> Question:
        args = self._args
        given = options.given(args, RunOptions)
        given["cost"] = _costs(args, system)
        return Question.of(system, **cluster_options(args, self) | given)

    def start(self, question: Question, task: Task) -> Run:
        self._run = Run(question, task)
        console.notify(self._run.outcome.notices)
        return self._run

    def status(self) -> str:
        if self._run is None:
            return "working out the constraints"
        outcome = self._run.outcome
        if not outcome.proven and outcome.best is not None:
            return gap(Result.of(self._run.question), outcome)
        return f"{outcome.count:,} reducts so far ({outcome.engine}){self._outlook(self._run)}"

    def _outlook(self, run: Run) -> str:
        from satreduct.estimation import forecast

        if (frontier := run.frontier) is None or run.question.limit < math.inf:
            return ""
        self._forecast = self._forecast or forecast.Forecast()
        outlook = self._forecast.outlook(frontier)
        if outlook is None:
            return ""
        share, left = _percent(outlook.share), _duration(outlook.seconds)
        if outlook.agree:
            return f"; about {share} done, {left} left"
        return f"; about {share} done or less, {left} left or more"


def _percent(share: float) -> str:
    return f"{min(share, 0.99):.0%}" if share >= 0.01 else f"{100 * share:.1g}%"


def _duration(seconds: float) -> str:
    for unit, length in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


def finished(run: Run) -> Outcome:
    """Ctrl-C leaves an outcome too."""
    try:
        return run.finish()
    except KeyboardInterrupt:
        return run.outcome.cut("interrupt")


def wants_estimate(args: Namespace, *rivals: str) -> bool:
    """Whether an estimate or a sample is wanted. The `rivals` are flags that go with neither."""
    given = {name for name, value in vars(args).items() if value is not None and value is not False}
    chosen = [name for name in ("estimate", "sample") if name in given]
    if not chosen:
        if stray := given & {"seconds", "seed"}:
            flags = "--estimate or --sample" if hasattr(args, "sample") else "--estimate"
            raise InputError(f"--{min(stray)} goes only with {flags}")
        return False
    if clashes := given & {*chosen[1:], *rivals, "scheduler"}:
        raise InputError(f"--{chosen[0]} does not go with --{min(clashes).replace('_', '-')}")
    return True


def run_estimate(args: Namespace, task: Task) -> int:
    from satreduct.analysis import estimate, sample

    def work(system: Source) -> estimate.Estimate | sample.Sample:
        question, seed = Job(args).question(system), args.seed or 0
        seconds = (estimate if args.estimate else sample).SECONDS if args.seconds is None else args.seconds
        if args.estimate:
            return estimate.estimated(question, task, seconds, seed)
        return sample.sampled(question, args.sample, seconds, seed)

    return STATUS[answer(args, work, lambda: "estimating" if args.estimate else "sampling").stopped]
