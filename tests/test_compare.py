"""`compare`: its figures against the oracle, and the sets that are given to it."""

import json
import random
import re
import statistics
from itertools import combinations

import numpy as np
import oracle
import pytest
from comparing import DATA, IRIS, QUICK, table
from matplotlib.colors import to_rgb

import satreduct
from satreduct import clock, resources
from satreduct.cli import main
from satreduct.experiments import shared, work
from satreduct.experiments.components import Code
from satreduct.model import bits
from satreduct.report import plots
from satreduct.solve.question import Question

MAJORITY = str(resources.folder("encodings") / "majority.lp")


def tie_answers(case, reducts, question):
    """Algorithm 2 from the core, along every tie."""
    found, pending = set(), {frozenset.intersection(*map(frozenset, reducts))}
    while pending:
        chosen = pending.pop()
        if oracle.preserves(case, chosen, **question):
            found.add(chosen)
            continue
        larger = [chosen | {c} for c in case.coverings if c not in chosen]
        left = {names: len(oracle.changed(case, names, **question)) for names in larger}
        pending |= {names for names in larger if left[names] == min(left.values())}
    return found


def check(case, system, keeps, claim, **relaxed):
    result = satreduct.compare(system, keep=keeps, sets=[claim], timeout=None, **relaxed)
    assert result.complete and [row.keep for row in result.criteria] == keeps
    lists = {keep: oracle.reducts(case, keep=keep, **relaxed) for keep in keeps}
    for row in result.criteria:
        assert (row.reducts, row.shortest) == (len(lists[row.keep]), len(lists[row.keep][0]))
        if row.keep in oracle.APPROXIMATIONS:
            views = oracle.views(case, case.coverings, row.keep, **relaxed).values()
            assert (row.preserved, row.memberships) == (sum(map(bool, views)), sum(map(len, views)))
            lower = row.keep.endswith(("lower", "region"))
            most = len(views) * (1 if "class_" in relaxed else len(case.classes))
            assert row.vacuous == (row.memberships == (0 if lower else most))
    monotone = [row.keep for row in result.criteria if row.monotone]
    assert set(keeps) - set(monotone) <= {"topology"} and len(result.methods) == len(keeps) + 4 * len(
        monotone
    )
    for row in result.methods:
        good = oracle.preserves(case, row.selection, keep=row.keep, **relaxed)
        assert good or row.method == "set 1"
        verdict = (
            "reduct" if row.selection in lists[row.keep] else "not-minimal" if good else "not-preserving"
        )
        gap = len(row.selection) - len(lists[row.keep][0]) if good else None
        assert (row.size, row.verdict, row.gap) == (len(row.selection), verdict, gap)
        sizes = [len(reduct) for reduct in lists[row.keep]]
        place = 100 * (sum(size < row.size for size in sizes) + sizes.count(row.size) / 2) / len(sizes)
        assert row.percentile == (pytest.approx(place) if good else None)
    assert [row.keep for row in result.ties] == monotone
    for row in result.ties:
        reducts = lists[row.keep]
        answers = tie_answers(case, reducts, {"keep": row.keep, **relaxed})
        reached = len(answers & set(map(frozenset, reducts)))
        assert (row.answers, row.reached, row.not_minimal) == (len(answers), reached, len(answers) - reached)
        assert row.not_shortest == sum(len(answer) > len(reducts[0]) for answer in answers)
        assert row.share == reached / len(reducts)
    assert [(row.keep, row.other) for row in result.overlaps] == list(combinations(keeps, 2))
    for row in result.overlaps:
        first, second = set(lists[row.keep]), set(lists[row.other])
        assert (row.shared, row.jaccard) == (len(first & second), len(first & second) / len(first | second))


def test_every_figure_agrees_with_the_oracle(cases, regime):
    for rng, case, system in cases(f"compare {regime}", 20):
        relaxed = oracle.random_question(rng, case, "positive-region")
        del relaxed["keep"]
        allowed = (
            oracle.APPROXIMATIONS if "class_" in relaxed else oracle.MONOTONE if relaxed else oracle.CRITERIA
        )
        check(
            case, system, rng.sample(allowed, 4), [c for c in case.coverings if rng.random() < 0.6], **relaxed
        )


def test_a_criterion_that_is_not_monotone(cases):
    for rng, case, system in cases("compare topology", 4, oracle.non_monotone_case):
        check(case, system, ["topology", "indiscernibility"], rng.sample(case.coverings, 3))


def test_a_users_criterion():
    system = satreduct.example("iris", subsets=2)
    result = satreduct.compare(system, keep=[MAJORITY, "optimistic-lower"], sets={"all": system.coverings})
    own, other = (set(satreduct.reducts(system, keep=keep)) for keep in (MAJORITY, "optimistic-lower"))
    assert (result.criteria[0].reducts, result.overlaps[0].shared) == (len(own), len(own & other))
    assert [row.method for row in result.methods if row.keep == MAJORITY] == ["all"]
    assert result.programs[MAJORITY] in result.render("csv") and result.programs[MAJORITY] in repr(result)


def counted(clauses, width):
    names = tuple(map(str, range(width)))
    family = satreduct.Hypergraph(
        objects=[""] * len(clauses), coverings=names, clauses=bits.from_ints(clauses, width)
    )
    return shared.Counted(Question.of(family), satreduct.count(family))


def test_shared_sets_of_related_families():
    rng = random.Random(1)
    for _ in range(150):
        pool = [rng.randrange(1, 256) & rng.randrange(256) or 1 for _ in range(8)]
        families = [rng.sample(pool, rng.randint(1, 7)) for _ in range(2)]
        first, second = (counted(family, 8) for family in families)
        lists = [set(satreduct.reducts(each.question.system)) for each in (first, second)]
        assert shared.shared(first, second) == len(lists[0] & lists[1])


def test_shared_reducts_past_two_to_the_64_are_counted_without_listing():
    pairs = [3 << 2 * k for k in range(70)]
    first, second = counted([*pairs, 3 << 140], 143), counted([*pairs, 6 << 140], 143)
    assert shared.shared(first, second) == 2**70
    assert shared.shared(first, first) == 2**71


def test_each_table_has_its_own_file_of_sets(compare, houses, tmp_path):
    (tmp_path / "houses.txt").write_text("price, surroundings\nprice\n")
    (tmp_path / "greedy-not-minimal.txt").write_text("C1 C2 C3 C4 C5\n")
    words = ["--sets", tmp_path / "{table}.txt", "--method", "none", "--keep", "pessimistic-lower"]
    status, out, _ = compare(houses, DATA / "greedy-not-minimal.json", *words, "--format", "json")
    assert status == 0
    assert [row["verdict"] for row in json.loads(out)["methods"]] == [
        "reduct",
        "not-preserving",
        "not-minimal",
    ]


def test_tables_are_named_and_hashed():
    array = np.array([[0, 1, 0], [1, 1, 1], [1, 0, 0]])
    tables = [DATA / "houses.csv", DATA / "houses.json", DATA / "iris.csv", array, array.copy(), array[:2]]
    inputs = satreduct.compare(tables, unmarked="last", keep="positive-region", methods=()).inputs
    assert [row.table for row in inputs] == [*map(str, tables[:2]), "iris", "table 4", "table 5", "table 6"]
    assert inputs[3].sha256 == inputs[4].sha256 != inputs[5].sha256


def test_a_hypergraph_needs_no_criterion(ring):
    path, count = ring(9)
    assert satreduct.compare(path, format="hypergraph").criteria[0].reducts == count


def test_totals_keep_vacuous_tables_apart():
    tables = {name: satreduct.example(name) for name in ("houses", "greedy-not-minimal")}
    totals = satreduct.compare(tables, keep="pessimistic-lower", methods="belief").totals
    assert [(row.vacuous, row.tables, row.not_minimal) for row in totals] == [(False, 1, 0), (True, 1, 1)]


def test_every_file_of_sets_counts(houses, tmp_path, capsys):
    (tmp_path / "a").write_text("What we found\ncolor,price\n")
    (tmp_path / "b").write_text("price,surroundings\n")
    words = ["--sets", tmp_path / "a", "--sets", tmp_path / "b", "--keep", "pessimistic-lower"]
    assert main.run(["compare", houses, *map(str, words), "--method", "none", "--format", "json"]) == 0
    out, err = capsys.readouterr()
    assert [row["verdict"] for row in json.loads(out)["methods"]] == ["not-preserving", "reduct"]
    assert "taken for a title" in err


def test_an_inconsistent_table_is_called_so_once(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("a,class\nu,p\nu,q\nv,p\n")
    words = ["--keep", "positive-region", "--keep", "discernibility"]
    assert main.run(["compare", str(tmp_path / "t.csv"), *words]) == 0
    assert capsys.readouterr().err.count("the table is inconsistent") == 1


def test_a_plain_table_needs_a_criterion(compare, houses):
    with pytest.raises(satreduct.InputError, match=r"(?s)iris: .*keep='positive-region'"):
        satreduct.compare([houses, DATA / "iris.csv"], decision=-1)
    status, out, err = compare(DATA / "iris.csv")
    assert (status, out) == (2, "") and "--keep positive-region" in err


def test_named_sets_join_the_totals(houses, tmp_path):
    (tmp_path / "sets.txt").write_text(
        "GA: price, surroundings\nGA: price, color, surroundings\nPSO: price\n"
    )
    tables = {"one": houses, "two": houses}
    result = satreduct.compare(
        tables, decision=-1, keep="pessimistic-lower", methods=(), sets_file=tmp_path / "sets.txt"
    )
    assert [
        (row.method, row.tables, row.runs, row.not_minimal, row.not_preserving) for row in result.totals
    ] == [
        ("GA", 2, 4, 2, 0),
        ("PSO", 2, 2, 0, 2),
    ]


def test_the_references_are_ranked_only_if_they_are_named(monkeypatch):
    finished = work._finished

    def late_on_iris(run):
        if len(run.question.system.objects) == 150:
            raise clock.TimeUp
        return finished(run)

    monkeypatch.setattr(work, "_finished", late_on_iris)
    tables = {name: satreduct.example(name, bins=3) for name in ("iris", "houses", "wine")}

    def ranked(*more):
        result = satreduct.compare(
            tables, keep="positive-region", methods=["belief", "johnson", *more], ties=False
        )
        return [(row.method, row.tables) for row in result.ranks if row.measure == "size"]

    assert ranked() == [("belief", 3), ("johnson", 3)]
    assert ranked("all", "shortest") == [("all", 2), ("shortest", 2), ("belief", 2), ("johnson", 2)]


def test_a_set_that_does_not_preserve_has_its_size_and_quality():
    methods = {"petal": lambda system: ["petal_length"], "belief": "belief"}
    tables = dict.fromkeys("ab", DATA / "iris.csv")
    result = satreduct.compare(**IRIS | {"tables": tables}, methods=methods, sweep="radius=5%,8%", jobs=1)
    reached = satreduct.quality(
        satreduct.example("iris", radius="5%"), ["petal_length"], keep="positive-region"
    )
    row = result.methods[0]
    assert (row.verdict, row.size, row.quality) == ("not-preserving", 1, reached)
    assert re.search(r"Mean +4 +\S+ +×1\.00", result.render()) and f"{reached:.3f}" in result.render()
    assert (result.ranks[0].mean, result.ranks[0].rank) == (1, 2)
    assert [(row.runs, row.not_preserving) for row in result.totals] == [(4, 4), (4, 0)]
    axes = result.plot(figure="sweep").axes[0]
    assert [*map(list, (line.get_ydata() for line in axes.lines))].count([1, 1]) == 1
    assert all(tick == int(tick) for tick in axes.get_yticks()) and not axes.figure.get_suptitle()
    colours = [box.get_facecolor()[:3] for box in result.plot().axes[0].patches]
    assert colours[0] == to_rgb(plots.FAILURE) != colours[1]


def test_a_randomised_method_has_its_best_worst_and_rate():
    def drawn(system, seed):
        return random.sample(system.coverings, random.randint(2, 4))

    result = satreduct.compare(**IRIS, methods=[drawn, "belief"], repeats=12)
    runs, (row,) = result.methods[:12], result.randomised
    sizes, wrong = [run.size for run in runs], sum(run.verdict == "not-preserving" for run in runs)
    assert (row.runs, row.best, row.worst, row.not_preserving) == (
        12,
        min(sizes),
        max(sizes),
        wrong,
    ) and wrong
    assert (row.mean, row.sd) == pytest.approx((statistics.mean(sizes), statistics.stdev(sizes)))
    assert row.optimal == sizes.count(3) / 12 and "Worst" in result.render("latex")


def test_the_first_shortest_reduct_is_the_same_on_every_engine(monkeypatch):
    monkeypatch.setattr(work, "FEW", 2)
    for seed in range(4):
        system = satreduct.load(table(seed, 12, 8), decision=-1, bins=3)
        first = satreduct.reducts(system, keep="positive-region", shortest=True)[0]
        assert work.first_shortest(work.Instance(system, Code("positive-region", ""), {})) == first


def test_randomised_methods_repeat_under_seeds():
    def drawn(system, seed, keep):
        assert keep == "positive-region"
        return random.Random(seed).sample(system.coverings, 3)

    def careless(system):
        return random.sample(system.coverings, 3)

    state = random.getstate()
    first, second = (
        satreduct.compare([table(0)], **QUICK, methods=[drawn, careless], repeats=3, seed=5).methods
        for _ in "12"
    )
    assert [(row.method, row.seed) for row in first] == [
        ("drawn", 5),
        ("drawn", 6),
        ("drawn", 7),
        ("careless", None),
    ]
    assert [row.selection for row in first] == [
        row.selection for row in second
    ] and random.getstate() == state
    assert len({row.selection for row in first[:3]}) > 1
    system = satreduct.load(table(0), decision=-1)
    alone = satreduct.greedy(system, keep="positive-region", algorithm=drawn).selection
    assert set(alone) == set(drawn(system, 0, "positive-region"))


def test_the_excess_over_the_cheapest_reduct():
    system, seen = satreduct.load(table(4), decision=-1, bins=6), []
    reducts = list(satreduct.reducts(system, keep="positive-region"))

    def best(system, cost):
        seen.append(cost)
        return min(reducts, key=lambda names: sum(map(cost.get, names)))

    methods = {"best": best, "last": lambda system: reducts[-1], "wrong": lambda system: ()}
    result = satreduct.compare(system, keep="positive-region", methods=methods, random_costs=8, jobs=1)
    least = [min(sum(map(cost.get, names)) for names in reducts) for cost in seen]
    excess = [sum(map(cost.get, reducts[-1])) / low - 1 for cost, low in zip(seen, least, strict=True)]
    assert len(seen) == 8 and max(excess) > 0
    assert [(row.found, row.excess, row.largest_excess, row.not_preserving) for row in result.costs] == [
        (1, 0, 0, 0),
        pytest.approx((excess.count(0) / 8, np.mean(excess), max(excess), 0)),
        (0, None, None, 8),
    ]
    given = satreduct.compare(system, keep="positive-region", methods=[best], cost={"a0": "0.25"})
    assert given.costs[0].cheapest == min(len(names) - 0.75 * ("a0" in names) for names in reducts)


def test_a_baseline_that_no_file_names_is_a_problem(houses, tmp_path):
    (tmp_path / "sets.txt").write_text(f"GA: {satreduct.load(houses, decision=-1).coverings[0]}\n")
    given = QUICK | {"methods": (), "sets_file": tmp_path / "sets.txt"}
    assert satreduct.compare(houses, **given, baseline="GA").complete
    assert str(satreduct.compare(houses, **given, baseline="GB").problems[0]).startswith("unknown baseline")
