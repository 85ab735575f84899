"""Time `sat` beside PySAT's Hitman, and `asp` beside plain domRec, on one core.

    python benchmarks/solvers.py --tables DIR

Both peers are given the minimal clauses. We start from the loaded table. Every side collects its answers.
"""

import argparse
from functools import partial
from pathlib import Path

import clingo
import harness
from pysat.examples.hitman import Hitman

import satreduct

CASES = [
    ("dermatology", "pessimistic-upper", None),
    ("breast-w", "pessimistic-lower", 3),
    ("soybean", "pessimistic-upper", None),
    ("tic-tac-toe", "pessimistic-lower", 7),
    ("ionosphere", "positive-region", None),
    ("zoo", "optimistic-upper", 13),
    ("audiology", "pessimistic-upper", None),
    ("zoo", "optimistic-lower", 2),
    ("vote", "pessimistic-lower", 2),
    ("dermatology", "positive-region", None),
]


def hitman(clauses: list[list[int]]) -> int:
    with Hitman(bootstrap_with=clauses, htype="lbx") as solver:
        return len(list(solver.enumerate()))


def domrec(clauses: list[list[int]]) -> int:
    control = clingo.Control(["0", "--heuristic=Domain", "--enum-mode=domRec"])
    vertices = ";".join(map(str, {vertex for clause in clauses for vertex in clause}))
    control.add(f"v({vertices}). {{ s(V) }} :- v(V). #heuristic s(V) : v(V). [1,false] #show s/1.")
    control.add("".join(f":- {','.join(f'not s({vertex})' for vertex in clause)}." for clause in clauses))
    control.ground()
    found = []
    control.solve(on_model=lambda model: found.append(list(model.symbols(shown=True))))
    return len(found)


def row(folder: Path, name: str, keep: str, subsets: int | None) -> list[object]:
    system = satreduct.load(folder / f"{name}.csv", decision=-1, subsets=subsets)
    lines = satreduct.export(system, "hypergraph", keep=keep).splitlines()
    clauses = [list(map(int, line.split())) for line in lines]
    cells = []
    for peer, engine in ((hitman, "sat"), (domrec, "asp")):
        theirs = harness.call(partial(peer, clauses))
        ours = harness.call(partial(satreduct.reducts, system, keep=keep, engine=engine, jobs=1))
        assert theirs.result == len(ours.result)
        cells += [harness.seconds(theirs.wall), harness.against(theirs.wall, ours.wall)]
    return [name + f" --subsets {subsets}" * bool(subsets), keep, f"{theirs.result:,}", *cells]


def long_list(folder: Path, engine: str) -> list[object]:
    words = ["--keep", "positive-region", "--engine", engine, "--count", "--jobs", 1]
    timing = harness.process(harness.satreduct("reducts", folder / "satimage-test.csv", *words), 600, 1)
    count = int(timing.result.split()[-1])
    rate = f"{count / timing.wall:,.0f}"
    return [engine, f"{count:,}", harness.seconds(timing.wall), rate, harness.megabytes(timing.peak)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=Path, required=True)
    folder = parser.parse_args().tables
    header = ["Table", "Criterion", "Reducts", "Hitman", "sat", "domRec", "asp"]
    harness.table("Solvers", header, (row(folder, *case) for case in CASES))
    header = ["Engine", "Reducts", "Time", "A second", "Peak"]
    harness.table("satimage-test, whole process", header, (long_list(folder, e) for e in ("sat", "asp")))


if __name__ == "__main__":
    main()
