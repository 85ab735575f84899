"""Hypergraphs with many single vertices are answered through a smaller one."""

import itertools
import random
import tracemalloc
from collections import Counter

import pytest
from loading import read

import satreduct
from satreduct.analysis.estimate import estimated
from satreduct.solve.question import Question


def brute_force(clauses, names):
    subsets = (set(some) for size in range(len(names) + 1) for some in itertools.combinations(names, size))
    hitting = [some for some in subsets if all(some & clause for clause in clauses)]
    return [some for some in hitting if not any(other < some for other in hitting)]


@pytest.mark.parametrize("seed", range(40))
def test_folding_keeps_every_answer(seed, tune):
    tune(many_singles=2)
    rng = random.Random(seed)
    clauses = [set(rng.sample("abcdefghi", size)) for size in (2, 2, 3, 3, rng.randint(1, 4))]
    clauses += [{name} for name in rng.sample("abcdefghi", rng.randint(2, 3))]
    system = satreduct.load(clauses)
    names, engine = system.coverings, rng.choice(["auto", "sat", "asp"])
    found = brute_force(clauses, names)
    cost = {name: rng.randrange(4) for name in names}
    size, one = rng.randrange(7), rng.choice(names)

    def least(measure, among=found):
        return [some for some in among if measure(some) == min(map(measure, among))]

    for options, expected in [
        ({}, found),
        ({"max_size": size}, [some for some in found if len(some) <= size]),
        ({"require": one}, [some for some in found if one in some]),
        ({"forbid": one, "shortest": True}, least(len, [some for some in found if one not in some])),
        ({"cheapest": True, "cost": cost}, least(lambda some: sum(map(cost.get, some)))),
    ]:
        listed = satreduct.reducts(system, engine=engine, **options)
        assert sorted(map(sorted, listed)) == sorted(map(sorted, expected))
        assert all(listed.outcome.bounds.allow(system.selection(reduct)) for reduct in listed)
    cheapest = satreduct.reducts(system, engine=engine, shortest=True, cheapest=True, cost=cost)
    assert cheapest.bound == sum(map(cost.get, cheapest[0]))
    assert satreduct.reducts(system, engine=engine, shortest=True).bound == min(map(len, found))
    drawn = satreduct.sample(system, 99, engine="sat")
    assert sorted(map(sorted, drawn)) == sorted(map(sorted, found))
    bounds = satreduct.sample(system, 1, engine="sat", shortest=True).outcome.bounds
    assert bounds.max_size == min(map(len, found))
    estimate = estimated(Question.of(system, engine="sat"), "summary", 5, 0)
    assert {name: many.value for name, many in estimate.frequencies.items()} == {
        name: sum(name in some for some in found) for name in names
    }
    assert {size: many.value for size, many in estimate.sizes.items()} == Counter(map(len, found))
    assert "clauses" not in vars(system)
    whole = satreduct.Hypergraph(objects=system.objects, coverings=names, clauses=system.clauses)
    assert repr(satreduct.summary(system)) == repr(satreduct.summary(whole))
    judged = (satreduct.verify(one, found[:1], shortest=True) for one in (system, whole))
    assert len(set(map(repr, judged))) == 1


def test_single_vertices_cost_memory_by_their_number():
    tracemalloc.start()
    try:
        system = read("".join(f"{v}\n" for v in range(2, 30_000)) + "0 1\n1 2\n", format="hypergraph")
        found = satreduct.reducts(system, engine="sat")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [(reduct[0], len(reduct)) for reduct in found] == [("0", 29_999), ("1", 29_999)]
    assert peak < 30_000_000  # the clauses as bits would take 112 MB


def test_clauses_too_large_to_pack_are_refused():
    system = read("".join(f"{v}\n" for v in range(40_000)), format="hypergraph")
    assert satreduct.estimate(system).value == 1
    with pytest.raises(satreduct.InputError, match="40,000 clauses are single vertices"):
        satreduct.verify(system, [system.coverings])
    with pytest.raises(satreduct.InputError, match="70,000 × 140,000"):
        read("".join(f"{2 * v} {2 * v + 1}\n" for v in range(70_000)), format="hypergraph")
