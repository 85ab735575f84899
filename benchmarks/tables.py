"""Time the work on tables themselves, on one core: tall tables, topology and start-up.

python benchmarks/tables.py [--tables DIR]
"""

import argparse
import csv
import sys
import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import generated
import harness
import numpy as np
import uci
from harness import against, megabytes, seconds

import satreduct
from satreduct import resources
from satreduct.criteria import REGISTRY, criterion
from satreduct.model import bits, neighbourhoods
from satreduct.theory.scan import level_wise

Rows = Iterator[list[object]]


def ours(system: satreduct.System, **options: object) -> harness.Timing:
    return harness.call(partial(satreduct.reducts, system, jobs=1, **options))


def peak(path: Path, *words: object) -> str:
    return megabytes(harness.process(harness.satreduct("reducts", path, "--jobs", 1, *words), 600, 1).peak)


def start_up() -> Rows:
    bare = harness.process([sys.executable, "-c", "import numpy"], repeats=10).wall
    house = harness.process(
        harness.satreduct("reducts", resources.folder("data") / "houses.csv"), repeats=10
    ).wall
    yield [seconds(bare), seconds(house), f"{house / bare:.1f}"]


def clauses(scratch: Path) -> Rows:
    path = generated.write(generated.experts(1_000_000, 50, seed=1), scratch / "experts.csv")
    with path.open(newline="") as file:
        bare = harness.call(lambda: (file.seek(0), deque(csv.reader(file), 0))).wall
    system = satreduct.load(path, decision=-1)
    for keep in list(REGISTRY)[:4]:
        timing = harness.call(lambda keep=keep: len(criterion(system, keep=keep).problem.clauses()))
        yield [
            keep,
            f"{timing.result:,}",
            seconds(bare),
            against(bare, timing.wall),
            peak(path, "--keep", keep, "--limit", 1),
        ]


def tall(scratch: Path) -> Rows:
    cells, first = generated.redundant(1_000_000, seed=2), None
    for rows in (100_000, 1_000_000):
        path = generated.write(cells[:rows], scratch / "tall.csv")
        timing = ours(satreduct.load(path, decision=-1), keep="positive-region")
        first = first or timing.wall
        memory = peak(path, "--keep", "positive-region", "--count")
        yield [f"{rows:,}", len(timing.result), seconds(timing.wall), f"{timing.wall / first:.1f}", memory]


def radii(scratch: Path) -> Rows:
    cells = np.random.default_rng(3).integers(0, 10**6, (1_000_000, 11))
    cells[:, -1] = cells[:, 0] // 400_000
    path = generated.write(cells, scratch / "numbers.csv")
    timing = ours(satreduct.load(path, decision=-1, radius="1%"), keep="optimistic-lower")
    yield [
        "1,000,000 x 10, --radius 1%",
        seconds(timing.wall),
        peak(path, "--radius", "1%", "--keep", "optimistic-lower"),
    ]


def scan(system: satreduct.System) -> list[int]:
    """A vectorised level-wise scan for `topology`: one matrix product for each subset."""
    objects = np.arange(len(system.objects))
    near = np.array([neighbourhoods.near([column], objects, objects) for column in system.columns])

    def opens(selection: int) -> np.ndarray:
        joint = near[bits.members(selection)].all(axis=0).astype(np.float32)
        return joint.T @ (1 - joint) == 0

    reference = opens(system.everything)
    return list(
        level_wise(system.everything, lambda selection: np.array_equal(opens(selection), reference), None)
    )


def topology(folder: Path | None) -> Rows:
    paths = uci.tables(folder, ["wine", "wdbc", "letter", "sonar"])

    def load(name: str) -> satreduct.System:
        return satreduct.load(paths[name], decision=-1, radius="10%")

    baseline = harness.call(partial(scan, load("wine")))
    yield ["wine", "vectorised scan", len(baseline.result), seconds(baseline.wall), ""]
    for name, engine, limit in [
        *(("wine", engine, None) for engine in ("sat", "asp", "direct")),
        *((name, engine, None) for name in ("wdbc", "letter") for engine in ("sat", "asp")),
        *(("sonar", engine, limit) for engine, limit in (("sat", 1), ("asp", 1), ("sat", 100))),
    ]:
        timing = ours(load(name), keep="topology", engine=engine, limit=limit, timeout=120)
        words = [
            "--keep",
            "topology",
            "--decision",
            load(name).decision_name,
            "--radius",
            "10%",
            "--engine",
            engine,
        ]
        memory = peak(paths[name], *words) if name == "letter" else ""
        found = f"first {len(timing.result)}" if limit else len(timing.result)
        yield [
            name,
            engine,
            found,
            against(baseline.wall, timing.wall) if name == "wine" else seconds(timing.wall),
            memory,
        ]


def long_lists(folder: Path | None) -> Rows:
    limits = {"splice": ["--limit", 1000], "promoters": ["--limit", 1000], "connect-4": []}
    for name, path in uci.tables(folder, limits).items():
        line = harness.satreduct("reducts", path, "--keep", "positive-region", "--jobs", 1, *limits[name])
        timing = harness.process(line)
        yield [" ".join(map(str, [name, *limits[name]])), seconds(timing.wall), megabytes(timing.peak)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=Path)
    args = parser.parse_args()
    satreduct.count(satreduct.example("houses"), engine="search")
    show = harness.table
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        show("Start-up", ["import numpy", "The house example", "Ratio"], start_up())
        show(
            "Clauses of 1,000,000 x 50",
            ["Criterion", "Clauses", "csv.reader", "Clauses in", "Peak"],
            clauses(scratch),
        )
        show("A tall table of 30 columns", ["Rows", "Reducts", "Time", "Ratio", "Peak"], tall(scratch))
        show("Radii", ["Table", "optimistic-lower", "Peak"], radii(scratch))
        show("Topology at 10%", ["Table", "Engine", "Reducts", "Time", "Peak"], topology(args.tables))
        show("positive-region, whole process", ["Question", "Time", "Peak"], long_lists(args.tables))


if __name__ == "__main__":
    main()
