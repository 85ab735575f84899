"""Flags that several commands share, and the keywords they stand for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence

from satreduct.model.target import CRITERIA, TargetOptions


def natural(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError(f"expected a whole number, zero or more, not {text!r}")
    return int(text)


def add_file(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table, blocks or a hypergraph; - is standard input")


def add_target(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what to preserve")
    criteria = f"{CRITERIA[0]} (default), {', '.join(CRITERIA[1:])}, or your own FILE.lp"
    group.add_argument("--keep", metavar="CRITERION", help=criteria)
    group.add_argument("--class", dest="class_", metavar="J", help="only class J's approximation")
    group.add_argument("--object", metavar="X", help="only object X's view")
    group.add_argument("--epsilon", metavar="E", help="let this share of the objects change")


def target_options(args: Namespace) -> TargetOptions:
    return {"keep": args.keep, "class_": args.class_, "object": args.object, "epsilon": args.epsilon}


def add_limits(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("when to stop")
    group.add_argument("--limit", type=natural, metavar="N", help="after N answers")
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="after this time, with status 3")


def add_output(parser: ArgumentParser, formats: Sequence[str]) -> None:
    group = parser.add_argument_group("output")
    group.add_argument("-o", "--output", metavar="FILE", help="write here instead of standard output")
    if formats:
        group.add_argument("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")
