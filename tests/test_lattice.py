"""The search within a budget, on plain arrays, against a scan of all selections."""

import math
import pickle
import random
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

pytest.importorskip("numba")

from satreduct.kernels.lattice import LatticeSearch
from satreduct.model import bits
from satreduct.model.budgets import Loss, Partitions, SoftClauses
from satreduct.model.cubes import Bounds, Tally


def loss_of(problem, block):
    weights = Counter()
    for row in block:
        weights[problem.labels[row]] += problem.weights[row]
    whole = sum(weights.values())
    if len(weights) == 1:
        return 0
    if problem.loss == Loss.PENALTIES:
        return sum(problem.penalties[row] for row in block)
    if problem.loss == Loss.MINORITY:
        return whole - max(weights.values())
    if problem.loss == Loss.ENTROPY:
        return sum(weight * math.log2(whole / weight) for weight in weights.values())
    views = {k: len(weights) if problem.loss == Loss.LABELS else whole - weights[k] for k in weights}
    return sum(problem.weights[row] for row in block if problem.penalties[row] != views[problem.labels[row]])


def error_of(problem, selection):
    if isinstance(problem, SoftClauses):
        clauses = zip(bits.to_ints(problem.masks), problem.owners, strict=True)
        return sum(problem.penalties[x] for x in {x for clause, x in clauses if not clause & selection})
    blocks = defaultdict(list)
    columns = [problem.codes[c].tolist() for c in bits.members(selection)]
    for row, key in enumerate(zip([0] * len(problem.labels), *columns, strict=True)):
        blocks[key].append(row)
    return sum(loss_of(problem, block) for block in blocks.values())


def scan(problem):
    good = {s for s in range(1 << problem.width) if error_of(problem, s) <= problem.budget}
    return sorted(s for s in good if not any(s & ~(1 << c) in good for c in bits.members(s)))


def table(rng, loss, height, width):
    """Distinct rows, with penalties that make the error 0 under all columns where they are views."""
    cells = rng.geometric(rng.uniform(0.3, 0.9, width), (height, width)) * rng.choice([1, 1, 300], width)
    labels = (cells[:, : width // 2].sum(axis=1) + (rng.random(height) < 0.2)) % rng.integers(2, 6)
    rows = np.unique(np.column_stack([cells, labels]), axis=0)
    weights, labels = rng.geometric(rng.choice([1, 0.6, 0.05]), len(rows)), rows[:, -1]
    same = (rows[:, None, :-1] == rows[None, :, :-1]).all(axis=2)
    penalties = weights * (same.sum(axis=1) == 1)
    if loss in (Loss.LABELS, Loss.OTHERS):
        penalties = same.sum(axis=1) if loss == Loss.LABELS else same @ weights - weights
    codes = [column.astype(np.min_scalar_type(column.max())) for column in rows.T[:-1]]
    return Partitions(codes, labels, weights, penalties, loss, 0)


def random_problem(seed):
    rng = np.random.default_rng(seed)
    width, height = int(rng.integers(0, 9)), int(rng.choice([1, 8, 30, 120]))
    if seed % 6 == 5:
        masks = bits.pack(rng.random((height, width)) < rng.uniform(0.2, 0.7))
        problem = SoftClauses(masks, width, np.sort(rng.integers(0, 40, height)), rng.integers(1, 4, 40), 0)
    else:
        problem = table(rng, Loss(seed % 6), height, width)
    least, most = error_of(problem, (1 << width) - 1), error_of(problem, 0)
    budget = least + (most - least) * rng.choice([0, 0.03, 0.1, 0.3, 0.6, 1], p=[0.2] * 4 + [0.15, 0.05])
    return problem._replace(budget=int(budget) if seed % 6 != Loss.ENTROPY else budget + 1e-7)


def random_bounds(rng, width):
    def some():
        return bits.mask(c for c in range(width) if rng.random() < 0.15)

    require, costs = some(), tuple(rng.randrange(5) for _ in range(width))
    return Bounds(require, some() & ~require, rng.choice([None, 2, 4]), costs, rng.choice([None, 4, 9]))


def drain(search, step, order=None):
    """Work through the cubes, from the last or at random."""
    pending, found, tally = search.start(), [], Tally()
    while pending:
        more, rows, rest = step(pending.pop(order.randrange(len(pending)) if order else -1))
        pending, tally = pending + rest, tally + more
        found += [] if rows is None else bits.to_ints(rows)
    return sorted(found), tally


def listed(problem, bounds=Bounds(), work=1, order=None):  # noqa: B008
    search = LatticeSearch(problem, bounds, "list")
    return drain(search, lambda cube: search.advance(cube, work), order)[0]


@pytest.mark.parametrize("seed", range(90))
def test_it_equals_a_scan_in_any_order_of_cubes(seed, tune):
    problem, rng = random_problem(seed), random.Random(seed)
    expected = scan(problem)
    assert listed(problem) == expected
    for cells in (0, 2000, 1 << 16):
        tune(memo_cells=cells)
        assert listed(problem, work=0, order=rng) == expected
        bounds = random_bounds(rng, problem.width)
        assert listed(problem, bounds, rng.choice([0, 1]), rng) == list(filter(bounds.allow, expected))


def large(loss, seed=0):
    problem = table(np.random.default_rng(seed), loss, 300, 17)
    least = error_of(problem, (1 << 17) - 1)
    return problem._replace(budget=int(least + (error_of(problem, 0) - least) / 10))


@pytest.mark.parametrize("loss", Loss)
def test_neither_memory_nor_threads_change_the_list(loss, tune):
    problem = large(loss)
    expected = listed(problem)
    assert len(expected) > 300
    for reduct in expected[:: len(expected) // 5]:
        assert error_of(problem, reduct) <= problem.budget
        assert all(error_of(problem, reduct & ~(1 << c)) > problem.budget for c in bits.members(reduct))

    search, found = LatticeSearch(problem, Bounds(), "list"), []
    pending = search.start()
    with ThreadPoolExecutor(4) as pool:
        while pending:
            steps = list(
                pool.map(lambda cube: pickle.loads(pickle.dumps(search)).advance(cube, 3e-4), pending)
            )
            pending = [cube for step in steps for cube in step.rest]
            found += (reduct for step in steps for reduct in bits.to_ints(step.found))
    assert sorted(found) == expected

    tune(memo_cells=3000, lattice_words=0, lattice_states=0)
    assert listed(problem) == expected


def test_any_width():
    problem = large(Loss.PENALTIES)
    places = sorted(random.Random(1).sample(range(300), 17))
    codes = [np.zeros(len(problem.labels), np.uint8)] * 300
    for place, column in zip(places, problem.codes, strict=True):
        codes[place] = column
    expected = [bits.mask(places[c] for c in bits.members(reduct)) for reduct in listed(problem)]
    assert listed(problem._replace(codes=codes)) == expected


def test_a_summary_tallies_the_list():
    problem = large(Loss.MINORITY)
    search, found = LatticeSearch(problem, Bounds(), "summary"), listed(problem)
    _, tally = drain(search, lambda cube: search.advance(cube, 1e-3))
    assert tally == Tally.of(bits.from_ints(found, 17), 17, "summary")


@pytest.mark.parametrize("work", [0, 3000])
@pytest.mark.parametrize("seed", [3, 13, 14, 23])
def test_probes_repeat_and_lose_nothing(seed, work):
    problem = random_problem(seed)
    search = LatticeSearch(problem, Bounds(forbid=seed % 2), "list")

    def probe(cube):
        (step, spent), (again, more) = search.probe(cube, work), search.probe(cube, work)
        assert (step.found.tolist(), step.rest, spent) == (again.found.tolist(), again.rest, more)
        return step

    assert drain(search, probe)[0] == [reduct for reduct in scan(problem) if not reduct & seed % 2]
