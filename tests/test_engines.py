"""Every engine against the brute-force oracle."""

import random
import tempfile
from itertools import combinations

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satreduct
from satreduct import criteria
from satreduct.compile import bit_matrices
from satreduct.model import bits, clauses, length
from satreduct.model.system import Hypergraph


def engines(keep):
    return ["auto", "sat", "asp", "direct", *(["search"] if keep != "topology" else [])]


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_engines_equal_the_oracle(cases, regime, keep):
    for rng, case, system in cases((keep, regime), 40):
        question = oracle.random_question(rng, case, keep)
        expected = oracle.reducts(case, **question)
        for engine in engines(keep):
            found = satreduct.reducts(system, engine=engine, jobs=1, **question)
            assert (list(found), found.complete) == (expected, True), (engine, question, case)
            assert satreduct.count(system, engine=engine, jobs=1, **question) == len(expected)


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_other_covering_operators_and_deviations(cases, keep, tune):
    for rng, case, system in cases(keep, 25, oracle.operator_case):
        tune(set_bits=rng.choice([0, 1024]))
        question = oracle.random_question(rng, case, keep)
        expected = oracle.reducts(case, **question)
        for engine in engines(keep)[1:]:
            found = satreduct.reducts(system, engine=engine, jobs=1, **question)
            assert list(found) == expected, (engine, question, case)


def test_a_covering_operator_is_never_dropped_in_silence():
    assert "unused-neighbourhood" in [
        one.code for one in satreduct.example("iris", neighbourhood="n2").notices
    ]
    with pytest.raises(satreduct.InputError, match="does not apply to a hypergraph"):
        satreduct.load([{"a", "b"}], neighbourhood="n2")
    with pytest.raises(satreduct.InputError, match="does not apply to rules"):
        satreduct.rules(satreduct.example("houses", neighbourhood="n2"))


def test_topology_where_it_is_not_monotone(cases, regime):
    for _, case, system in cases(regime, 15, oracle.non_monotone_case):
        for engine in engines("topology"):
            assert list(satreduct.reducts(system, keep="topology", engine=engine)) == oracle.reducts(
                case, keep="topology"
            )


@pytest.mark.parametrize("keep", oracle.APPROXIMATIONS)
def test_preserved_is_the_size_of_the_approximation(cases, keep):
    for rng, case, system in cases(keep, 40):
        question = oracle.random_question(rng, case, keep)
        held = sum(map(bool, oracle.views(case, case.coverings, **question).values()))
        assert satreduct.reducts(system, **question).preserved == held


@pytest.mark.parametrize("width", [9, 70, 200])
def test_hypergraphs_of_any_width(regime, width):
    rng = random.Random(width)
    for _ in range(8):
        used = sorted(rng.sample(range(width), 9))
        edges = [set(rng.sample(used, rng.randint(2, 5))) for _ in range(rng.randint(1, 12))]
        hitting = [set(s) for k in range(10) for s in combinations(used, k) if all(e & set(s) for e in edges)]
        expected = [tuple(map(str, sorted(s))) for s in hitting if not any(other < s for other in hitting)]
        graph = Hypergraph(
            objects=list(map(str, edges)),
            coverings=tuple(map(str, range(width))),
            clauses=bits.from_ints(map(bits.mask, edges), width),
        )
        for engine in ("sat", "asp", "search"):
            assert list(satreduct.reducts(graph, engine=engine, jobs=1)) == expected


@pytest.mark.parametrize("engine", ["auto", "sat", "asp", "search"])
def test_a_long_list_has_each_reduct_once(ring, engine):
    path, many = ring(33)
    found = satreduct.reducts(satreduct.load(path, format="hypergraph"), engine=engine, jobs=1)
    assert len(set(found)) == len(found) == many > 10_000


@pytest.mark.parametrize("engine", ["sat", "asp", "search"])
def test_learning_gives_way_to_all_pairs_without_repeats(cases, monkeypatch, engine):
    from satreduct.compile.pair_clauses import PairClauses

    finish = PairClauses.finish
    for rng, case, system in cases("switch", 40):
        calls = iter(range(rng.randint(1, 5), -10_000, -1))
        monkeypatch.setattr(
            PairClauses, "finish", lambda self, work=0, calls=calls: next(calls) > 0 or finish(self)
        )
        assert list(satreduct.reducts(system, keep="discernibility", engine=engine)) == oracle.reducts(
            case, keep="discernibility"
        )


def test_a_hash_that_always_collides_changes_nothing(cases, regime, monkeypatch):
    monkeypatch.setattr("satreduct.model.clauses.hashes", lambda rows: rows[:, 0] * 0)
    monkeypatch.setattr("satreduct.model.rows.multipliers", lambda many: bits.from_ints([0] * many, 1)[:, 0])
    for rng, case, system in cases("collide", 40):
        question = oracle.random_question(rng, case, rng.choice(oracle.MONOTONE))
        assert list(satreduct.reducts(system, **question)) == oracle.reducts(case, **question)


def test_auto_uses_a_solver_for_small_jobs_and_where_numba_is_missing(ring, monkeypatch):
    assert satreduct.reducts(satreduct.example("houses")).engine == "sat"
    path, many = ring(30)
    graph = satreduct.load(path, format="hypergraph")
    assert satreduct.reducts(graph).engine == "search"
    monkeypatch.setattr("satreduct.kernels.jit.available", lambda: False)
    found = satreduct.reducts(graph, jobs=1)
    assert (found.engine, len(found)) == ("sat", many)


@pytest.mark.parametrize(("triples", "long"), [(5, False), (8, False), (16, True), (100, True)])
def test_the_guess_at_a_lists_length(triples, long):
    clauses = bits.from_ints((7 << 3 * place for place in range(triples)), 3 * triples)
    assert length.looks_long(clauses, 3 * triples, 50_000) == long


def test_refusals_give_their_reason():
    with pytest.raises(satreduct.InputError, match="distribution is not monotone"):
        satreduct.reducts(satreduct.example("houses"), keep="distribution", engine="search")
    with pytest.raises(satreduct.InputError, match="past its limit"):
        satreduct.reducts(satreduct.example("wdbc"), keep="positive-region", engine="direct")


@pytest.mark.parametrize(("width", "table"), [(14, 64), (100, 64), (200, 64), (200, 256)])
def test_minimal_clauses(width, table, tune):
    tune(subset_table=table)
    rng = random.Random(width)
    seeds = [bits.mask(rng.sample(range(width), rng.randint(5, 7))) for _ in range(400)]
    family = [rng.choice(seeds) | rng.getrandbits(width) & rng.getrandbits(width) for _ in range(1500)]
    family += seeds[:300] * 2
    expected = [a for a in set(family) if not any(b != a and a & b == b for b in family)]
    kept = [family[row] for row in clauses.minimal(bits.from_ints(family, width))]
    assert sorted(kept) == sorted(expected)
    assert list(map(int.bit_count, kept)) == sorted(map(int.bit_count, kept))


def test_sets_of_many_values(cases, regime, tune):
    tune(set_bits=0)
    for rng, case, system in cases("sparse", 30, lambda rng: oracle.random_case(rng, "sets")):
        question = oracle.random_question(rng, case, rng.choice(oracle.CRITERIA))
        assert list(satreduct.reducts(system, **question)) == oracle.reducts(case, **question)


@pytest.mark.parametrize(("most", "engine"), [(0, "asp"), (10**6, "search")])
def test_auto_tests_against_where_only_if_the_reducts_are_few(
    ring, tmp_path, monkeypatch, most, engine, tune
):
    tune(trial_under_where=1e-5, most_tested=most)
    graph = satreduct.load(ring(24)[0], format="hypergraph")
    (tmp_path / "long.lp").write_text(":- #count { C : selected(C) } < 15.")
    found = satreduct.reducts(graph, where=tmp_path / "long.lp")
    assert (list(found), found.engine) == ([r for r in satreduct.reducts(graph) if len(r) >= 15], engine)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.tuples(*[st.integers(0, 2)] * 5), min_size=1, max_size=8), st.sampled_from(oracle.CRITERIA)
)
def test_any_small_table(rows, keep):
    *columns, decision = (list(map(str, cells)) for cells in zip(*rows, strict=True))
    case = oracle.Case(decision, dict(zip("abcd", columns, strict=True)), options={"decision": "class"})
    with tempfile.TemporaryDirectory() as folder:
        system = satreduct.load(case.write(folder), header=True, **case.options)
    for engine in engines(keep):
        assert list(satreduct.reducts(system, keep=keep, engine=engine)) == oracle.reducts(case, keep=keep)


@pytest.mark.parametrize(
    "question",
    [
        *(
            {"keep": keep}
            for keep in criteria.REGISTRY
            if not keep.startswith(("variable-precision", "pessimistic-upper"))
        ),
        {"keep": "variable-precision", "beta": 0.5},
        {"keep": "variable-precision-quality", "beta": 0.6},
        {"keep": "fuzzy-rough", "t_norm": "minimum"},
        {"keep": "fuzzy-rough", "t_norm": "minimum", "object": "x1"},
    ],
    ids=str,
)
def test_the_empty_set_where_the_table_tells_nothing(regime, question):
    """Every row comes with each class. The pessimistic criteria need a covering unless there is one class."""
    keep, classes = question["keep"], [0] if question["keep"] == "pessimistic-lower" else [0, 1]
    cells = (
        [(0, 0)] if keep in ("indiscernibility", "topology", "discernibility") else [(0, 0), (1, 2), (3, 3)]
    )
    rows = [[*row, class_] for row in cells for class_ in classes]
    system = satreduct.load(rows, decision=-1, header=False, no_id=True)
    for engine in ("auto", "sat", "asp", "search", "direct"):
        if engine != "search" or criteria.criterion(system, **question).monotone:
            assert list(satreduct.reducts(system, engine=engine, **question)) == [()], engine
    assert satreduct.verify(system, [()], complete=True, **question)
    if criteria.criterion(system, **question).monotone:
        assert satreduct.export(system, "hypergraph", **question) == ""


@pytest.mark.parametrize("keep", oracle.MONOTONE)
def test_no_selection_has_a_greater_quality_than_all_coverings(cases, keep):
    for _, case, system in cases(keep, 15):
        best = satreduct.quality(system, case.coverings, keep=keep)
        assert all(satreduct.quality(system, names, keep=keep) <= best for names in oracle.selections(case))


@pytest.mark.parametrize("keep", oracle.MULTIGRANULATION)
def test_groups_by_bit_matrices_equal_the_oracle(cases, keep, tune):
    tune(tree_work=1e9)
    taken = 0
    for rng, case, system in cases((keep, "matrices"), 60):
        question, taken = oracle.random_question(rng, case, keep), taken + bit_matrices.worth_it(system)
        assert list(satreduct.reducts(system, **question)) == oracle.reducts(case, **question), case
    assert taken > 3


@pytest.mark.parametrize("keep", oracle.MULTIGRANULATION)
def test_bit_matrices_of_several_words_and_blocks(keep, tune):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 100, (2200, 5))
    system = satreduct.load(np.column_stack([cells, cells[:, 0] // 60]), decision=-1, radius=4, subsets=3)
    found = []
    for work in (0, 1e9):
        tune(tree_work=work)
        found.append(criteria.criterion(system, keep=keep).problem.layers)
    assert all(np.array_equal(a, b) and a.any() for (a, _), (b, _) in zip(*found, strict=True))
