"""Time `load` on generated files, beside a bare `csv.reader` pass and `pandas.read_csv`.

    python benchmarks/reading.py [--rows N] [CASE ...]

Each reader runs in a fresh process. Times are CPU seconds after imports, and memory is the process's peak.
"""

import argparse
import csv
import importlib.util
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

WORDS = ["low", "medium", "high", "very high", "unknown"]
CASES = {  # columns, and either their values or a number of decimals
    "digits": (30, list("01234")),
    "words": (30, WORDS),
    "quoted": (30, [f'"{word}"' for word in WORDS]),
    "sets": (30, ["{a}", "{b}", '"{a,b}"', '"{b,c}"']),
    "wide": (50, WORDS),
    "decimals": (10, 6),
    "floats": (10, 17),
}


def generate(path: Path, case: str, rows: int) -> None:
    width, values = CASES[case]
    rng = np.random.default_rng(0)
    with path.open("w") as file:
        print(*(f"c{column}" for column in range(width)), "class", sep=",", file=file)
        for start in range(0, rows, 10_000):
            shape = min(10_000, rows - start), width
            if isinstance(values, int):
                block = rng.random(shape).round(values).astype(str)
            else:
                block = np.array(values, object)[rng.integers(len(values), size=shape)]
            file.writelines(f"{','.join(row)},{k % 3}\n" for k, row in enumerate(block.tolist()))


def bare_pass(path: Path) -> None:
    with path.open(newline="") as file:
        for _ in csv.reader(file):
            pass


def measure(reader: str, path: Path, case: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    if reader == "satreduct":
        from satreduct import load

        run = partial(load, decision=-1, radius=0.1 if isinstance(CASES[case][1], int) else None)
    elif reader == "pandas":
        from pandas import read_csv as run
    else:
        run = bare_pass
    start = time.process_time()
    run(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--rows", type=int, default=1_000_000)
    args = parser.parse_args()
    readers = ["satreduct", "csv.reader", *["pandas"] * bool(importlib.util.find_spec("pandas"))]
    print("| Case | Size |", " | ".join(readers), "| satreduct ÷ csv.reader |")
    print("|---" * (len(readers) + 3) + "|")
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "table.csv")
        for case in args.cases or CASES:
            generate(path, case, args.rows)
            results = [pool.submit(measure, reader, path, case).result() for reader in readers]
            cells = " | ".join(f"{seconds:.2f} s, {megabytes:,.0f} MB" for seconds, megabytes in results)
            ratio = results[0][0] / results[1][0]
            print(f"| {case} | {args.rows:,} × {CASES[case][0]} | {cells} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
