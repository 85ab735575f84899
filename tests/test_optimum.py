"""The shortest and cheapest reducts against brute force, and what a stopped search knows."""

import json
import random
import threading
from itertools import combinations

import numpy as np
import pytest

import satreduct
from satreduct import clock, tuning
from satreduct.compile import pair_clauses
from satreduct.kernels.optimum import engine as bounded
from satreduct.model import bits
from satreduct.model import clauses as families
from satreduct.model.cubes import Bounds, Cube
from satreduct.solve import optimum
from satreduct.solve.question import Question


def ones(selection):
    return [c for c in range(selection.bit_length()) if selection >> c & 1]


def minimal_hitting_sets(clauses, width, most):
    def hits(selection):
        return all(clause & selection for clause in clauses)

    found = (
        sum(1 << c for c in some) for size in range(most + 1) for some in combinations(range(width), size)
    )
    return [s for s in found if hits(s) and not any(hits(s ^ 1 << c) for c in ones(s))]


def family(rng, width, many, density):
    return [bits.mask(c for c in range(width) if rng.random() < density) or 1 for _ in range(many)]


def hypergraph(tmp_path, clauses):
    (path := tmp_path / "clauses.dat").write_text(
        "".join(f"{str(ones(clause))[1:-1]}\n" for clause in clauses)
    )
    return satreduct.load(path, format="hypergraph")


def table(rows, columns, seed=0):
    cells = np.random.default_rng(seed).integers(0, 3, (rows, columns + 1))
    return cells, satreduct.load(cells, decision=-1)


def separates(cells, columns):
    return len({tuple(row[columns]) for row in cells}) == len({tuple(row[[*columns, -1]]) for row in cells})


def is_reduct(cells, system, names):
    columns = [system.coverings.index(name) for name in names]
    return separates(cells, columns) and not any(
        separates(cells, [c for c in columns if c != d]) for d in columns
    )


@pytest.mark.parametrize(
    ("width", "many", "density", "most", "seeds"),
    [
        (9, 12, 0.3, 9, 60),
        (22, 700, 0.75, 4, 3),
        (66, 50, 0.6, 3, 1),
        (70, 400, 0.93, 2, 2),
        (1100, 12, 0.6, 1, 3),
    ],
)
def test_the_bounded_search_has_every_minimal_set_once(width, many, density, most, seeds):
    for seed in range(seeds):
        rng = random.Random(seed)
        clauses = family(rng, width, many, density)
        reducts = minimal_hitting_sets(clauses, width, most)
        costs = tuple(rng.choice([0, 1, 2, 3, 7]) for _ in range(width))
        for seconds, cost in ((0, None), (1, None), (1, rng.randint(0, 12))):
            bounds = Bounds(0, 1 << rng.randrange(width), rng.randint(min(2, most), most), costs, cost)
            engine, found = bounded.Bounded(bits.from_ints(clauses, width), width, bounds), []
            pending = engine.start()
            while pending:
                step = engine.advance(Cube(*json.loads(json.dumps(pending.pop()))[:2]), seconds)
                found, pending = found + bits.to_ints(step.found), pending + step.rest
            assert len(set(found)) == len(found)
            assert set(found) >= set(filter(bounds.allow, reducts))
            assert all(bounds.allow(s) and all(clause & s for clause in clauses) for s in found[::7])


def test_the_bounded_search_finds_all_pairs_among_many_words():
    clauses = np.random.default_rng(0).random((70, 1100)) < 0.7
    misses = (~clauses).astype(np.float32)
    expected = {1 << int(a) | 1 << int(b) for a, b in np.argwhere(misses.T @ misses == 0)}
    engine = bounded.Bounded(bits.pack(clauses), 1100, Bounds(max_size=2))
    pending, found = engine.start(), []
    while pending:
        step = engine.advance(pending.pop(), 1)
        found, pending = found + bits.to_ints(step.found), pending + step.rest
    assert sorted(found) == sorted(expected) != []


@pytest.mark.parametrize("engine", ["auto", "sat", "search"])
def test_the_optimum_equals_brute_force(tmp_path, monkeypatch, engine, tune):
    for seed in range(50):
        rng = random.Random(seed)
        tune(rc2_ties=rng.choice([2, 1000]))
        system = hypergraph(tmp_path, family(rng, 10, rng.choice([5, 15, 60]), rng.choice([0.25, 0.6])))
        names, costs = system.coverings, [rng.choice([rng.randint(0, 3), 5, 40]) for _ in system.coverings]
        goals = rng.choice([["shortest"], ["cheapest"], ["cheapest"], ["shortest", "cheapest"]])
        asked = dict.fromkeys(goals, True) | {
            "cost": dict(zip(names, costs, strict=True)) if "cheapest" in goals else None
        }
        expected = minimal_hitting_sets(bits.to_ints(system.clauses), len(names), len(names))
        if rng.random() < 0.3:
            asked["max_size"] = rng.randint(2, 5)
            expected = [s for s in expected if s.bit_count() <= asked["max_size"]]
        for keyword, held in (("forbid", 0), ("require", 1)):
            if rng.random() < 0.2:
                asked[keyword] = names[c := rng.randrange(len(names))]
                expected = [s for s in expected if s >> c & 1 == held]
        for goal in goals:
            measures = [sum(costs[c] if goal == "cheapest" else 1 for c in ones(s)) for s in expected]
            expected = [s for s, measure in zip(expected, measures, strict=True) if measure == min(measures)]
        asked["engine"] = engine
        found = satreduct.reducts(system, **asked)
        assert (sorted(bits.to_ints(found.packed)), found.complete) == (sorted(expected), True), seed
        assert satreduct.summary(system, **asked).count == len(expected)
        first = satreduct.reducts(system, limit=1, **asked)
        assert set(bits.to_ints(first.packed)) <= set(expected)
        assert (len(first), first.complete) == (min(1, len(expected)), len(expected) < 2)


def test_clauses_that_are_not_minimal_give_the_same_shortest(tmp_path, tune):
    cells, system = table(130, 24)
    asked = {"keep": "positive-region", "shortest": True}
    tune(tidy_words=1)
    found = satreduct.reducts(system, **asked)
    everything = satreduct.reducts(system, keep="positive-region", max_size=len(found[0]))
    assert (list(found), found.engine) == (list(everything), "search")
    assert is_reduct(cells, system, found[0])
    assert len(satreduct.reducts(system, limit=2, checkpoint=tmp_path / "run", **asked)) == 2 < len(found)
    assert list(satreduct.reducts(system, checkpoint=tmp_path / "run", **asked)) == list(found)


def test_the_best_reducts_of_a_tall_table_resume_without_its_clauses(monkeypatch, tmp_path, tune):
    """The first goal has the clauses completed, and the run that goes on has to do so again."""
    tune(always_gather=0, always_finish=0)
    monkeypatch.setattr(bounded, "_STEP_WORDS", 0)
    asked = {"keep": "positive-region", "shortest": True, "cheapest": True, "engine": "search"}
    found = satreduct.reducts(table(100, 14, 2)[1], **asked)
    asked["checkpoint"] = tmp_path / "run"
    assert satreduct.reducts(table(100, 14, 2)[1], limit=1, **asked).stopped == "limit"
    assert list(satreduct.reducts(table(100, 14, 2)[1], **asked)) == list(found)


@pytest.mark.parametrize("asked", [{}, {"engine": "sat"}, {"engine": "asp"}, {"epsilon": "0.05"}])
def test_the_optimum_lies_between_the_bounds_of_every_report(asked):
    _, system = table(50, 12)
    asked = asked | {"keep": "positive-region"}
    shortest = len(satreduct.reducts(system, **asked)[0])
    question = Question.of(system, shortest=True, **asked)
    reports = []
    last, _ = optimum.optimise(question, optimum.Optimum(question.bounds, question.goals), reports.append)
    assert all(one.bound <= shortest <= (one.best or system.everything).bit_count() for one in reports)
    assert last.bound == last.best.bit_count() == shortest and len(reports) > 2


def test_an_easy_optimum_does_not_wait_for_the_forward_heuristics(monkeypatch, tune):
    tune(first_descent=60)
    monkeypatch.delattr(optimum, "_forward")
    _, system = table(50, 12)
    asked = {"keep": "positive-region", "require": system.coverings[0], "engine": "sat"}
    found = satreduct.reducts(system, **asked)
    shortest = [reduct for reduct in found if len(reduct) == len(found[0])]
    assert list(satreduct.reducts(system, shortest=True, **asked)) == shortest


def test_a_stopped_search_is_no_worse_than_quickreduct(monkeypatch):
    def slow(question, minimum, most):
        clock.spend(1000)
        raise clock.TimeUp

    monkeypatch.setattr(optimum, "_try", slow)
    for seed in range(5):
        _, system = table(120, 20, seed)
        asked = {"keep": "positive-region", "epsilon": "0.05"}
        found = satreduct.reducts(system, shortest=True, **asked)
        assert not found.proven
        assert len(found[0]) <= len(satreduct.greedy(system, algorithm="quickreduct", **asked).selection)


@pytest.mark.parametrize("engine", ["auto", "sat"])
def test_a_timeout_gives_the_best_and_a_bound_and_leaves_no_thread(tmp_path, engine):
    rng, threads = random.Random(0), threading.active_count()
    system = hypergraph(tmp_path, [bits.mask(rng.sample(range(300), 4)) for _ in range(1500)])
    found = satreduct.reducts(system, shortest=True, engine=engine, timeout=0.7)
    assert (len(found), found.proven, threading.active_count()) == (1, False, threads)
    assert 40 < found.bound < len(found[0])
    assert satreduct.verify(system, [found[0]]).sets[0].verdict == "reduct"
    assert f"none is below {found.bound}." in found.render()
    assert json.loads(found.render("json"))["bound"] == found.bound


def test_a_wide_table_has_reducts_before_it_has_clauses(monkeypatch):
    cells, system = table(40, tuning.active.wide_system)
    monkeypatch.setattr(pair_clauses.PairClauses, "_all_pairs", None)
    found = satreduct.reducts(system, keep="positive-region", limit=3)
    assert len(set(found)) == 3
    assert all(is_reduct(cells, system, reduct) for reduct in found)


def test_the_first_reducts_of_a_wide_table_are_not_repeated(tune):
    _, system = table(25, 16)
    expected = list(satreduct.reducts(system, keep="positive-region"))
    tune(wide_system=16, widest_window=16)
    assert list(satreduct.reducts(system, keep="positive-region")) == expected
    assert satreduct.count(system, keep="positive-region") == len(expected)


def test_wide_clauses_are_formed_and_made_minimal():
    cells, system = table(12, 300)
    rows = [bits.mask(np.flatnonzero(a[:-1] != b[:-1])) for a, b in combinations(cells, 2) if a[-1] != b[-1]]
    formed = Question.of(system, keep="positive-region").criterion.problem.clauses()
    assert sorted(bits.to_ints(formed)) == sorted(rows)
    nearly = [row & row - 1 | 1 << 300 for row in rows[:9]] + [
        row ^ 1 << row.bit_length() - 1 | 1 << 301 for row in rows
    ]
    packed = bits.from_ints([*rows, *(row | 1 << 302 for row in rows[:20]), *nearly], 303)
    assert sorted(bits.to_ints(packed[families.minimal(packed)])) == sorted(rows + nearly)


@pytest.mark.parametrize("stuck", [-1000, 300])
def test_rc2_on_rings_and_triangles(tmp_path, stuck, tune):
    """Each of 30 triangles needs its two cheaper corners, and an odd ring of 41 needs 21 vertices."""
    tune(rc2_conflicts=stuck)
    triangles = [edge << 3 * place for place in range(30) for edge in (3, 5, 6)]
    system = hypergraph(tmp_path, triangles)
    costs = {name: 1 + int(name) % 3 for name in system.coverings}
    assert list(satreduct.reducts(system, cheapest=True, cost=costs)) == [
        tuple(n for n in costs if costs[n] < 3)
    ]
    ring = hypergraph(tmp_path, [1 << v | 1 << (v + 1) % 41 for v in range(41)])
    assert [len(reduct) for reduct in satreduct.reducts(ring, shortest=True)] == [21] * 41
    hard = hypergraph(tmp_path, [bits.mask(random.Random(n).sample(range(26), 3)) for n in range(90)])
    solved, searched = (satreduct.reducts(hard, shortest=True, engine=name) for name in ("sat", "search"))
    assert list(solved) == list(searched) != []
