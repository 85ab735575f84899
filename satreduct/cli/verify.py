"""The `verify` command."""

from argparse import ArgumentParser, Namespace
from collections import Counter

from satreduct.analysis.verification import Verification
from satreduct.analysis.verify import ClaimOptions, JudgingOptions, Verifier
from satreduct.cli import console, options
from satreduct.cli.answer import STATUS, answer
from satreduct.errors import InputError, located
from satreduct.model.names import counted
from satreduct.model.system import Source
from satreduct.reading.sets import parse_set, read_sets
from satreduct.report.escape import braced
from satreduct.solve.question import EngineOptions, Question, TimeoutOptions

SUMMARY = "judge claimed reducts, and prove that none is missing"
EXAMPLE = "satreduct verify data/houses.csv --set price,surroundings --set color,price"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    add = parser.add_argument_group("claims").add_argument
    add("--set", action="append", default=[], metavar="A,B", help="a claimed reduct; {} is empty (repeats)")
    add("--sets", action="append", default=[], metavar="FILE", help="one set a line, or an output of ours")
    options.add(parser, "claims", ClaimOptions)
    options.add_target(parser)
    options.add(parser, "how to run", EngineOptions)
    options.add(parser, "how to run", TimeoutOptions)
    options.add_output(parser)
    options.add_input(parser)


def run(args: Namespace) -> int:
    if not args.set and not args.sets:
        raise InputError("nothing to verify: give --set a,b or --sets FILE")
    if [args.file, *args.sets].count("-") > 1:
        raise InputError("standard input can be read only once")
    verifier: Verifier | None = None

    def work(system: Source) -> Verification:
        nonlocal verifier
        claims, question = _claims(args, system), Question.of(system, **options.given(args, JudgingOptions))
        verifier = Verifier(question, claims, **options.given(args, ClaimOptions))
        console.notify(verifier.start.notices)
        return verifier.work()

    def status() -> str:
        if verifier is None:
            return "working out the constraints"
        return f"{len(verifier.result.sets):,} of {verifier.result.claimed:,} sets judged; {verifier.stage}"

    result = answer(args, work, status)
    return 1 if result.holds is False and result.stopped != "interrupt" else STATUS[result.stopped]


def _claims(args: Namespace, system: Source) -> list[int]:
    with located("--set"):
        claims = [parse_set(text, system) for text in args.set]
    for path in args.sets:
        found = read_sets(path, system)
        claims += found.selections
        console.notify(found.notices)
    if not claims and not args.complete and args.proof is None:
        raise InputError(f"{args.sets[0]} holds no sets; the empty set is written {{}}")
    if repeats := len(claims) - len(set(claims)):
        first = next(selection for selection, times in Counter(claims).items() if times > 1)
        console.notify([f"{counted(repeats, 'repeat')} among the sets, as of {braced(system.names(first))}"])
    return claims
