import random
import signal
import subprocess
import sys
from contextlib import ExitStack

import oracle
import pytest

import satreduct
from satreduct import resources, tuning
from satreduct.cli import main
from satreduct.kernels import compiling, jit, stored

# A script's background jobs start with Ctrl-C ignored, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart(session):
    """No test should wait for the compiler, or find its notice on standard error."""
    if jit.available() and (missing := [recipe for recipe in jit.all_recipes() if not stored.read(recipe)]):
        compiling.Compilation(missing).finish()


@pytest.fixture
def cases(tmp_path):
    """`cases(seed, many)` yields random (generator, the oracle's case, the loaded system)."""

    def generate(seed, many, make=oracle.random_case):
        for number in range(many):
            rng = random.Random(f"{seed} {number}")
            case = make(rng)
            yield rng, case, satreduct.load(case.write(tmp_path), **case.options)

    return generate


@pytest.fixture
def tune():
    """`tune(name=value)` changes a threshold of `Tuning` for the rest of the test."""
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(tuning.using(tuning.active._replace(**changes)))


@pytest.fixture(params=["small", "cubes", "learning"])
def regime(request, tune):
    """Send small systems down the paths of long lists and of tall tables."""
    if request.param != "small":
        tune(
            whole_facts=0,
            long_for_programs=0 if request.param == "cubes" else 1000,
            whole_facts_without_witnesses=0,
            cube_literals=12,
            bounded_cube_literals=8,
            heavy_literals=9,
            heavy_quota=2,
            unrotated=1,
            rotation_seeds=1,
            asp_quota=2,
            sat_quota=2,
            pair_block=6,
        )
    if request.param == "learning":
        tune(pair_work=1e9, collisions=1, failures_before_detour=2)
    return request.param


@pytest.fixture
def houses():
    return str(resources.folder("data") / "houses.csv")


@pytest.fixture
def command():
    """Run the real command, as its own process."""

    def run(*words, **keywords):
        line = [sys.executable, "-m", "satreduct", *map(str, words)]
        return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=120, **keywords)

    return run


@pytest.fixture
def compare(capsys):
    """Run that command in this process. Gives its status, its output and its standard error."""

    def run(*words):
        return main.run(["compare", *map(str, words)]), *capsys.readouterr()

    return run


@pytest.fixture
def ring(tmp_path):
    """`ring(n)` is a cycle's edges as a hypergraph file, with its number of minimal covers (Perrin's)."""

    def write(size):
        path = tmp_path / f"ring{size}.dat"
        path.write_text("".join(f"{v + 1} {(v + 1) % size + 1}\n" for v in range(size)))
        perrin = [3, 0, 2]
        while len(perrin) <= size:
            perrin.append(perrin[-2] + perrin[-3])
        return path, perrin[size]

    return write
