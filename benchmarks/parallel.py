"""Time one core against all, and estimate from the measured steps what more cores would give.

    python benchmarks/parallel.py

The estimate replays the recorded tree of steps: a cube can start once the step that made it has ended, and
each step also costs the coordinator a fixed time, during which it serves no other.
"""

import heapq
import time
from functools import partial

import generated
import harness

import satreduct
from satreduct.criteria.build import criterion
from satreduct.engines import schedule
from satreduct.engines.base import Bounds, Engine
from satreduct.engines.search import Search
from satreduct.model.target import Target

KEEP = "positive-region"
COORDINATION = 0.002  # seconds a step, assumed


def system(rows: int, columns: int) -> satreduct.System:
    return satreduct.load(generated.table(rows, columns, 3, seed=7), decision=-1)


def scaling(engine: str, rows: int, columns: int) -> list[object]:
    count = partial(satreduct.count, system(rows, columns), keep=KEEP, engine=engine)
    one, every = harness.call(partial(count, jobs=1)), harness.call(count)
    assert one.result == every.result
    return [
        engine,
        f"{rows} x {columns}",
        f"{one.result:,}",
        harness.seconds(one.wall),
        harness.against(one.wall, every.wall),
    ]


def record(engine: Engine, seconds: float) -> tuple[list[float], list[list[int]]]:
    """Each step's time, and the steps on the cubes that it left. Step 0 is the start."""
    times, children = [0.0], [list[int]()]
    pending = [(cube, 0) for cube in engine.start()]
    while pending:
        cube, parent = pending.pop()
        start = time.perf_counter()
        rest = engine.advance(cube, seconds).rest
        children[parent].append(len(times))
        pending += [(piece, len(times)) for piece in rest]
        times.append(time.perf_counter() - start)
        children.append([])
    return times, children


def replay(times: list[float], children: list[list[int]], cores: int) -> float:
    ready, running, now = [0], [], 0.0
    while ready or running:
        while ready and len(running) < cores:
            now += COORDINATION
            step = ready.pop()
            heapq.heappush(running, (now + times[step], step))
        end, step = heapq.heappop(running)
        now = max(now, end)
        ready += children[step]
    return now


def estimate(rows: int, columns: int) -> list[object]:
    clauses = criterion(system(rows, columns), Target(KEEP)).clauses()
    times, children = record(Search(clauses, columns, Bounds(), "count"), schedule.REMOTE_STEP)
    gains = [f"{sum(times) / replay(times, children, cores):.1f}x" for cores in (2, 64, 1024)]
    return [f"{rows} x {columns}", harness.seconds(sum(times)), f"{len(times) - 1:,}", *gains]


def main() -> None:
    satreduct.count(system(20, 5), keep=KEEP, engine="search")
    cases = [("search", 200, 46), ("sat", 150, 29), ("asp", 150, 27)]
    header = ["Engine", "Table", "Reducts", "One core", f"{schedule.cores()} cores"]
    harness.table("Measured", header, (scaling(*case) for case in cases))
    header = ["Table", "One core", "Steps", "2 cores", "64 cores", "1,024 cores"]
    harness.table("Estimated", header, [estimate(200, 60)])


if __name__ == "__main__":
    main()
