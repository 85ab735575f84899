"""The `greedy` command."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from satreduct.cli import console, inputs, options
from satreduct.cli.layout import abridged, amount, as_json, paragraphs, plural, table
from satreduct.io.escape import braced, listed

if TYPE_CHECKING:
    from satreduct.analysis.greedy import Greedy, Step

SUMMARY = "run a heuristic, show its steps and judge its answer"
EXAMPLE = "satreduct greedy data/houses.csv --ties"

_TITLES = {
    "belief": "Algorithm 2",
    "elimination": "Algorithm 1",
    "quickreduct": "QuickReduct",
    "johnson": "Johnson's algorithm",
}
_MEASURES = {
    "significance": ("Sig", "Sig is the drop in the belief, summed over the classes."),
    "views": (
        "gain",
        "The gain is the drop in changed views: our generalisation of the paper's significance.",
    ),
    "clauses": ("clauses", "The gain is the number of unhit minimal clauses that hold the covering."),
}
_MOST_STEPS = 60


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "--algorithm",
        choices=list(_TITLES),
        default="belief",
        help="belief is the paper's Algorithm 2 (the default), and elimination its Algorithm 1",
    )
    parser.add_argument("--ties", action="store_true", help="list the answer of every way to break the ties")
    inputs.add_input(parser)
    options.add_target(parser)
    options.add_limits(parser)
    options.add_output(parser, ("text", "json"))


def run(args: Namespace) -> int:
    from satreduct.analysis.greedy import greedy

    result = greedy(
        console.read(args),
        algorithm=args.algorithm,
        ties=args.ties,
        limit=args.limit,
        timeout=args.timeout,
        **options.target_options(args),
    )
    console.notify(result.notices)
    if args.format == "json":
        first = {"selection": result.selection, "verdict": result.verdict, "redundant": result.redundant}
        console.write(args, as_json(first | vars(result)))
    else:
        others = _ties(result) if args.ties and result.answers else []
        console.write(args, paragraphs(_heading(result), _steps(result), _verdict(result), others))
    return 3 if result.timed_out else 0


def _heading(result: Greedy) -> list[str]:
    held = "" if result.preserved is None else f" ({plural(result.preserved, 'object')} in the approximation)"
    lines = [f"{_TITLES[result.algorithm]}, keeping {result.keep}{held}."]
    if result.tolerance:
        lines.append(f"Up to {plural(result.tolerance, 'view')} may change.")
    if result.algorithm != "elimination":
        lines.append(_MEASURES[result.measure][1])
    if result.full_belief is not None:
        lines.append(f"All coverings give a belief of {amount(result.full_belief)}.")
    return lines


def _steps(result: Greedy) -> list[str]:
    if result.changed is None:
        return []
    eliminating, gain = result.algorithm == "elimination", _MEASURES[result.measure][0]
    rows = [["step", "covering", gain, "belief", "changed views", "tied with"]]
    rows += [["core", listed(name), amount(value), "", "", ""] for name, value in (result.core or {}).items()]
    start = "(all)" if eliminating else "(the core)" if result.core else "(none)"
    belief = "" if result.belief is None else amount(result.belief)
    rows.append(["start", start, "", belief, f"{result.changed:,}", ""])
    hidden = len(result.steps) > _MOST_STEPS and eliminating
    rows += [_row(step) for step in result.steps if not (hidden and step.action == "remove")]
    if eliminating:
        rows[0][3:5] = "belief without it", "changed views without it"
    lines = table(list(zip(*(cells for cells in zip(*rows, strict=True) if any(cells[1:])), strict=True)))
    if hidden:
        lines.append(
            f"  Not shown: {plural(sum(step.action == 'remove' for step in result.steps), 'removal')}."
        )
    return lines


def _row(step: Step) -> list[str]:
    return [
        step.action,
        listed(step.covering),
        amount(step.gains[step.covering]) if step.gains else "",
        "" if step.belief is None else amount(step.belief),
        f"{step.changed:,}",
        abridged(step.tied, 6) if step.tied else "",
    ]


def _verdict(result: Greedy) -> list[str]:
    if not result.answers:
        return ["INCOMPLETE: the time ran out before there was a judged answer."]
    answer = result.answers[0]
    lines = [f"Answer: {braced(answer.selection)}, {plural(len(answer.selection), 'covering')}."]
    if not answer.redundant:
        return [*lines, "It is a reduct."]
    spare = (
        listed(answer.redundant[0])
        if len(answer.redundant) == 1
        else f"any one of {braced(answer.redundant)}"
    )
    return [*lines, f"It is not minimal: {spare} can go. It holds the reduct {braced(answer.reduct)}."]


def _ties(result: Greedy) -> list[str]:
    count, wrong = len(result.answers), sum(bool(answer.redundant) for answer in result.answers)
    reach = f"The ties reach {'' if result.complete else 'at least '}{plural(count, 'answer')}"
    lines = [f"{reach}, {wrong:,} of them not minimal:"]
    for answer in result.answers:
        verdict = f"not minimal, redundant: {braced(answer.redundant)}" if answer.redundant else "reduct"
        lines.append(f"  {braced(answer.selection)}  {verdict}")
    if not result.complete:
        lines.append(f"INCOMPLETE: the {'time ran out' if result.timed_out else 'limit was reached'}.")
    return lines
