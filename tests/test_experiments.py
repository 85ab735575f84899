"""`compare` as an experiment: accuracy, the yardstick, sweeps, resuming, statistics and the paper's pages."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations, permutations, product
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import satreduct
from satreduct import InputError, resources
from satreduct.analysis.results import Interrupted
from satreduct.cli import main
from satreduct.experiments import cells, runner, significance, work
from satreduct.experiments.components import Code
from satreduct.experiments.scoreboards import Entry, Observed, Scoreboard

DATA = resources.folder("data")
QUICK = {"decision": -1, "keep": "positive-region", "ties": False, "jobs": 1}


def table(seed, height=40, width=5):
    """Columns of numbers and one of text, of which the class depends on two."""
    rng = np.random.default_rng(seed)
    columns = {f"a{c}": rng.integers(0, 50, height).tolist() for c in range(width)}
    columns["a1"] = rng.choice(["w", "u", "v"], height).tolist()
    noisy = np.array(columns["a0"]) + np.array(columns["a2"]) + rng.integers(0, 25, height)
    return columns | {"class": [["low", "mid", "high"][min(2, n // 42)] for n in noisy]}


def rows_of(columns, rows):
    return {name: [cells[row] for row in rows] for name, cells in columns.items()}


def reference(columns, select, estimator, scaled, seed, folds=3):
    """Each fold's accuracy, macro-F1 and selection, with scikit-learn's own encoders."""
    y, found = np.array(columns["class"]), []
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y):
        chosen, parts = select(rows_of(columns, train)), []
        for name in (name for name in columns if name in chosen):
            x = np.array(columns[name])[:, None]
            coder = (
                OneHotEncoder(handle_unknown="ignore", sparse_output=False)
                if name == "a1"
                else MinMaxScaler()
            )
            parts.append(coder.fit(x[train]).transform(x) if scaled or name == "a1" else x)
        x = np.hstack(parts)
        said = estimator.fit(x[train], y[train]).predict(x[test])
        found.append(((said == y[test]).mean(), f1_score(y[test], said, average="macro"), set(chosen)))
    return list(zip(*found, strict=True))


@pytest.mark.parametrize("cutting", [{"bins": 4}, {"binning": "discernibility"}, {"radius": "15%"}])
def test_accuracy_is_that_of_scikit_learn_on_the_training_rows_alone(cutting):
    columns, keep = table(1), "positive-region"
    estimators = {
        "knn": KNeighborsClassifier(3),
        "cart": DecisionTreeClassifier(random_state=7),
        "svm": SVC(),
        "bayes": GaussianNB(),
        "SGDClassifier": SGDClassifier(random_state=7),
    }

    def load(rows):
        return satreduct.load(rows, decision="class", **cutting)

    methods = {
        "all": lambda rows: list(rows)[:-1],
        "shortest": lambda rows: satreduct.reducts(load(rows), keep=keep, shortest=True)[0],
        "belief": lambda rows: satreduct.greedy(load(rows), keep=keep).selection,
    }
    classifiers = [*list(estimators)[:4], SGDClassifier()] if "bins" in cutting else ["cart"]
    result = satreduct.compare(
        load(columns), keep=keep, methods="belief", classifiers=classifiers, folds=3, seed=7, jobs=1
    )
    assert result.complete and len(result.accuracy) == 3 * len(classifiers)
    for row in result.accuracy:
        right, f1, chosen = reference(
            columns, methods[row.method], estimators[row.classifier], row.classifier != "cart", 7
        )
        alike = np.mean([len(a & b) / len(a | b) for a, b in combinations(chosen, 2)])
        assert row.folds == pytest.approx(right)
        assert (row.accuracy, row.accuracy_sd, row.f1, row.size, row.stability) == pytest.approx(
            (np.mean(right), np.std(right, ddof=1), np.mean(f1), np.mean([*map(len, chosen)]), alike)
        )


def test_shuffled_labels_show_chance():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 2, (60, 3000)), rng.permutation(60) % 2

    def likest(system):
        agreement = [abs((column.codes == system.decision).mean() - 0.5) for column in system.columns]
        return [system.coverings[c] for c in np.argsort(agreement)[-15:]]

    system = satreduct.load(x, decision=y)
    peeking = likest(system)
    methods = {"honest": likest, "peeking": lambda system: peeking}
    keep = satreduct.Criterion(lambda names, system: True, monotone=True)
    result = satreduct.compare(system, keep=keep, methods=methods, classifiers="bayes", folds=5, jobs=1)
    found = {row.method: row.accuracy for row in result.accuracy}
    assert found["peeking"] > 0.85 and all(
        0.3 < found[method] < 0.68 for method in ("honest", "all", "shortest")
    )


def test_a_criterion_that_cannot_be_kept_to_the_training_rows_gets_no_accuracy():
    keep = satreduct.Criterion(lambda names: len(names) > 1, monotone=True)
    result = satreduct.compare([table(0)], **QUICK | {"keep": keep}, classifiers="cart", folds=2, sets=["a0"])
    assert [row.method for row in result.accuracy] == ["all"] and "`system`" in result.problems[0].message


def test_missing_cells_blocks_and_an_empty_selection_can_be_scored(houses):
    holes = table(2) | {"a3": [None, *range(39)], "a4": ["{p,q}", "p", "?", "q"] * 10}
    tables = {"holes": holes, "blocks": DATA / "houses.json"}
    given = {"keep": "positive-region", "methods": {"none": lambda system: ()}, "jobs": 1}
    result = satreduct.compare(tables, unmarked="last", classifiers="bayes", folds=2, **given)
    commonest = max(map(holes["class"].count, holes["class"])) / 40
    assert result.complete and len(result.accuracy) == 6
    assert result.accuracy[2].accuracy == pytest.approx(commonest, abs=0.03)
    assert "largest class" in satreduct.compare(houses, **QUICK, classifiers="knn").problems[0].message


def test_the_first_shortest_reduct_is_the_same_on_every_engine(monkeypatch):
    monkeypatch.setattr(work, "FEW", 2)
    for seed in range(4):
        system = satreduct.load(table(seed, 12, 8), decision=-1, bins=3)
        first = satreduct.reducts(system, keep="positive-region", shortest=True)[0]
        assert work.first_shortest(work.Instance(system, Code("positive-region", ""), {})) == first


def test_each_answer_is_placed_among_all_reducts():
    columns = table(3)
    given = {"classifiers": "cart", "folds": 3, "sample": 50, "methods": "belief", "sets": {"mine": "a0 a2"}}
    result = satreduct.compare([columns], **QUICK, **given)

    def score(names):
        return round(
            np.mean(reference(columns, lambda _: names, DecisionTreeClassifier(random_state=0), False, 0)[0]),
            9,
        )

    reducts = satreduct.reducts(satreduct.load(columns, decision=-1), keep="positive-region")
    scores = {names: score(names) for names in reducts}
    assert len(scores) > 3 and {row.selection: round(row.score, 9) for row in result.scored} == scores
    chosen = {"shortest": reducts[0]} | {row.method: row.selection for row in result.methods}
    assert [row.method for row in result.percentiles] == list(chosen)
    for row in result.percentiles:
        place = stats.percentileofscore([*scores.values()], score(chosen[row.method]), kind="mean")
        assert (row.percentile, row.among, row.basis) == (pytest.approx(place), len(scores), "all")
    few = satreduct.compare([columns], **QUICK, **given | {"sample": 2})
    assert {(row.among, row.basis) for row in few.percentiles} == {(2, "uniform")}


def test_the_start_of_a_list_is_no_sample(monkeypatch):
    monkeypatch.setattr(work.sampling, "draw", lambda *_: work.sampling.Drawn(None, [3], False, None))
    result = satreduct.compare([table(3)], **QUICK, methods=(), classifiers="cart", folds=2, sample=5)
    assert [(row.percentile, row.timed_out) for row in result.percentiles] == [(None, ("percentile",))]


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


def test_sweeps_with_options_by_table_and_by_criterion():
    tables = {"one": table(1), "two": table(2)}
    keep = {
        "near": {"keep": "positive-region", "sweep": {"radius": "10%:30%:10%"}},
        "variable-precision": {"bins": 3, "methods": []},
    }
    given = {
        "sweep": ["beta=0.6,0.9"],
        "by_table": {"two": {"ignore": "a0", "beta": 0.7}},
        "methods": "johnson",
    }
    result = satreduct.compare(tables, **QUICK | {"keep": keep}, **given)
    expected = []
    for name, betas, own in (("one", (0.6, 0.9), {}), ("two", (0.7,), {"ignore": "a0"})):
        for radius in ("10%", "20%", "30%"):
            system = satreduct.load(tables[name], decision=-1, radius=radius, **own)
            expected.append((name, f"radius={radius}", satreduct.count(system, keep="positive-region")))
        for beta in betas:
            system = satreduct.load(tables[name], decision=-1, bins=3, **own)
            many = satreduct.count(system, keep="variable-precision", beta=beta)
            expected.append((name, f"beta={beta}" * (name == "one"), many))
    assert [(row.table, row.setting, row.reducts) for row in result.criteria] == expected and result.complete
    assert [row.keep for row in result.methods] == ["near"] * 6
    loaded = satreduct.compare(satreduct.example("iris"), keep="entropy", sweep={"bins": [2, 3]})
    assert not loaded.criteria and "loaded already" in loaded.problems[0].message


def test_drawn_groups_are_seeded_and_give_the_same_reducts_by_name():
    def rows(**given):
        given |= {"keep": "optimistic-lower", "methods": (), "bins": 3}
        return satreduct.compare([table(0)], **QUICK | given).criteria

    first, second = rows(random_groups=6, group_size=3, sweep={"draw": "0:1:1"})
    assert rows(random_groups=6, group_size=3)[0].groups == first.groups != second.groups
    assert rows(random_groups=6, group_size=3, seed=1)[0].groups != first.groups
    assert [len(group) for group in first.groups.values()] == [3] * 6
    (dealt,) = rows(disjoint_groups=2)
    assert sorted(name for group in dealt.groups.values() for name in group) == [f"a{c}" for c in range(5)]
    system = satreduct.load(table(0), decision=-1, bins=3, group=first.groups)
    assert first.reducts == satreduct.count(system, keep="optimistic-lower") and not first.attributes


def figures(result):
    untimed = {"seconds": None}
    return [
        [replace(row, **untimed) for row in rows] for rows in (result.methods, result.accuracy, result.ties)
    ]


def test_an_interrupted_experiment_resumes_without_repeating_a_cell(tmp_path, monkeypatch):
    given = QUICK | {"classifiers": "cart", "folds": 2, "methods": "belief", "sweep": {"bins": [3, 5]}}
    path, keys, execute = tmp_path / "cells", [], runner.execute

    def counted(cell, *rest):
        if len(keys) == 15 and not (tmp_path / "pressed").exists():
            (tmp_path / "pressed").touch()
            raise KeyboardInterrupt
        keys.append(cell.key)
        return execute(cell, *rest)

    whole = satreduct.compare([table(0)], **given)
    monkeypatch.setattr(runner, "execute", counted)
    with pytest.raises(Interrupted):
        satreduct.compare([table(0)], **given, checkpoint=path)
    path.write_bytes(path.read_bytes() + b'\n0badc0de {"cell": "torn')
    assert figures(satreduct.compare([table(0)], **given, checkpoint=path)) == figures(whole)
    assert len(keys) == len(set(keys)) > 20
    keys.clear()
    assert figures(satreduct.compare([table(0)], **given, checkpoint=path)) == figures(whole) and not keys
    assert figures(satreduct.compare([table(1)], **given, checkpoint=path)) != figures(whole)


def test_a_checkpoint_notices_changed_code_and_a_longer_timeout(tmp_path, houses):
    code, path = tmp_path / "own.py", tmp_path / "cells"
    given = QUICK | {"methods": f"{code}:first", "checkpoint": path}
    for size, timeout in ((1, 0), (1, 9), (2, 9)):
        code.write_text(f"def first(system):\n    return system.coverings[:{size}]\n")
        assert satreduct.compare(houses, **given, timeout=timeout).methods[0].size == (
            size if timeout else None
        )
    assert path.read_text().startswith("satreduct experiment, format 1\n")
    for content, cause in (("a,b\n", "not the checkpoint"), ("satreduct experiment, format 2\n", "format 2")):
        path.write_text(content)
        with pytest.raises(InputError, match=cause):
            satreduct.compare(houses, **given)
        assert path.read_text() == content


def test_workers_give_the_same_rows_and_a_crash_costs_one_cell(monkeypatch):
    parent, stream = os.getpid(), (n for n in ())

    def crash(system):
        assert os.getpid() != parent
        os._exit(1)

    def unshipped(system):
        assert os.getpid() == parent and stream
        return system.coverings

    given = {"decision": -1, "keep": "positive-region", "bins": 3, "methods": ["belief", unshipped]}
    alone = satreduct.compare([table(0)], **given)
    with ThreadPoolExecutor(2) as threads:
        assert figures(satreduct.compare([table(0)], **given, executor=threads, jobs=2)) == figures(alone)
    monkeypatch.setattr(runner, "ALONE", 0)
    spread = satreduct.compare(
        [table(0)], **given | {"methods": [crash, *given["methods"]]}, jobs=2, timing=False
    )
    assert figures(spread) == figures(alone) and spread.side_by_side and not alone.side_by_side
    assert [problem.message[:25] for problem in spread.problems] == ["crash: its process crashe"]


def board(values, measure="accuracy"):
    observed = [
        Observed(f"t{t}", "", f"m{m}", Entry(v, preserves=v != np.inf))
        for t, row in enumerate(values)
        for m, v in enumerate(row)
    ]
    return Scoreboard(
        "k", measure, None, observed, [SimpleNamespace(table=one.table, setting="") for one in observed]
    )


def test_ranks_and_tests_on_many_tables():
    values = np.random.default_rng(0).permuted(np.tile(np.arange(5), (30, 1)), axis=1) + np.arange(5) / 0.9
    _, ranks, friedman = significance.ranking(board([*values.tolist(), [None, 1, 2, 3, 4]]), "m1")
    places = np.mean([[sum(other >= value for other in row) for value in row] for row in values], axis=0)
    assert [rank.rank for rank in ranks] == pytest.approx(places)
    statistic = 12 * 30 / (5 * 6) * (sum(places**2) - 5 * 6**2 / 4)
    tail = np.exp(-statistic / 2) * (1 + statistic / 2)  # of chi-square with four degrees of freedom
    assert (friedman.statistic, friedman.p) == pytest.approx((statistic, tail))
    assert friedman.critical_difference == pytest.approx(2.728 * (5 * 6 / (6 * 30)) ** 0.5, abs=1e-3)
    for m in (0, 2, 3, 4):
        lead, rank = values[:, m] - values[:, 1], ranks[m]
        assert (rank.wins, rank.ties, rank.losses) == (sum(lead > 0), sum(lead == 0), sum(lead < 0))
        assert rank.p <= rank.holm
    assert significance.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def enumerated_wilcoxon(differences):
    sizes = [abs(d) for d in differences if d]
    ranks = [(sum(s < size for s in sizes) + sum(s <= size for s in sizes) + 1) / 2 for size in sizes]
    seen = abs(np.dot(ranks, np.sign([d for d in differences if d])))
    return np.mean([abs(np.dot(ranks, signs)) >= seen for signs in product((1, -1), repeat=len(ranks))])


def test_wilcoxons_p_is_that_of_all_signs_however_many_tables_tie():
    for ties in (9, 10, 60):
        assert significance.ranking(board([[1, 2]] * 4 + [[1, 1]] * ties), "m0").ranks[1].p == 0.125
    rng = np.random.default_rng(0)
    for _ in range(40):
        right = rng.integers(0, 5, (rng.integers(6, 12), 2))
        _, ranks, _ = significance.ranking(board((100 * right / 30).tolist()), "m0")
        assert ranks[1].p == pytest.approx(enumerated_wilcoxon(right[:, 1] - right[:, 0]))


def test_friedmans_p_is_that_of_all_orders_where_few_tables_tell():
    telling = [[1, 1, 2], [1, 1, 2], [1, 2, 3]]
    places = [[1.5, 1.5, 3], [1.5, 1.5, 3], [1, 2, 3]]
    spreads = [sum(np.sum(rows, axis=0) ** 2) for rows in product(*map(permutations, places))]
    friedman = significance.ranking(board(telling + [[1, 1, 1]] * 10), "m0").friedman
    assert friedman.p == pytest.approx(np.mean(np.array(spreads) >= spreads[0]))


def test_a_mean_over_a_part_of_a_sweep_is_not_ranked():
    def fussy(system, epsilon):
        assert epsilon == 0
        return system.coverings

    given = {"methods": ["belief", fussy], "sweep": "epsilon=0,20 %", "bins": 3}
    result = satreduct.compare([table(0)], **QUICK, **given)
    assert [row.method for row in result.methods] == ["belief", "fussy", "belief"]
    assert "fussy" not in {rank.method for rank in result.ranks}
    assert "n/a is not known" in result.render()
    assert [name for name in result.figures if "sweep" in name] == ["sweep-epsilon-size-positive-region"]


def test_a_cheapest_reduct_that_is_not_proved_leaves_the_comparison_incomplete(houses, monkeypatch):
    def cheapest(*_):
        raise cells.Unfinished("1")

    monkeypatch.setattr(work, "cheapest", cheapest)
    result = satreduct.compare(houses, **QUICK, methods="belief", random_costs=1, timeout=None)
    assert result.costs[0].to_bound and "cheapest" in result.costs[0].timed_out and not result.complete
    assert "≤" in result.render() and "timeout: not known in time" in result.render()


def test_the_gap_plot_hides_no_run_that_timed_out(houses, tmp_path):
    def slow(system, seed):
        time.sleep(9 * seed)
        return system.coverings

    satreduct.compare(houses, **QUICK, methods=[slow], repeats=2, timeout=0.3).plot(tmp_path / "a.svg")
    assert ">t<" in (tmp_path / "a.svg").read_text()


def test_a_baseline_that_no_file_names_is_a_problem(houses, tmp_path):
    (tmp_path / "sets.txt").write_text(f"GA: {satreduct.load(houses, decision=-1).coverings[0]}\n")
    given = QUICK | {"methods": (), "sets_file": tmp_path / "sets.txt"}
    assert satreduct.compare(houses, **given, baseline="GA").complete
    assert str(satreduct.compare(houses, **given, baseline="GB").problems[0]).startswith("unknown baseline")


def test_a_search_runs_again_only_if_it_had_to_load_code(monkeypatch):
    runs = []
    cell = cells.Cell("", {}, "", lambda: runs.append(cells.cores.get()) or 7, (), {}, searches=True)
    assert cells.execute(cell, 10, 1).value == 7 and runs == [1]
    assert cells.execute(cell, 0, 1).late

    def loading():
        monkeypatch.setitem(sys.modules, "just loaded", sys)
        runs.append("loading")

    cells.execute(cell._replace(work=loading), 10, 1)
    assert runs.count("loading") == 2


def test_names_stay_text_in_a_sweep_and_no_method_hides_another(tmp_path):
    names = [
        "_mine",
        "Johnson",
        "a long name, the first of its own kind",
        "a long name, the last of its own kind",
    ]
    methods = {"johnson": "johnson"} | dict.fromkeys(names, "belief")
    given = {"methods": methods, "sweep": "bins=2,3"}
    satreduct.compare({"$\\x$\x1b": table(0)}, **QUICK | given).plot(tmp_path / "a.svg", "sweep")
    texts = [text.text for text in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")]
    assert {"_mine", "Johnson", "johnson"} <= set(texts) and "$\\x$\\x1b" in texts
    assert sum(text.startswith("a long") for text in texts) == 2


def test_the_statistics_say_why_there_is_no_test(monkeypatch):
    few = significance.ranking(board([[3, np.inf, 2]] * 5, "size"), "m0")
    assert [(rank.rank, rank.p) for rank in few.ranks] == [(2, None), (3, None), (1, None)]
    assert "too few tables" in few.friedman.note
    assert "tie on every table" in significance.ranking(board([[1, 1, 1]] * 6), "m0").friedman.note
    monkeypatch.setattr(significance, "find_spec", lambda name: None)
    assert "satreduct[statistics]" in significance.ranking(board([[1, 2, 3]] * 6), "m0").friedman.note


@pytest.fixture
def experiment(tmp_path):
    for seed in range(6):
        columns = table(seed, 20, 4)
        lines = [list(columns), *zip(*columns.values(), strict=True)]
        (tmp_path / f"t_{seed}.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    (tmp_path / "own.py").write_text("def every(system):\n    return system.coverings\n")
    (tmp_path / "paper.toml").write_text(
        'tables = ["t_*.csv"]\nkeep = "positive-region"\nmethods = ["belief", "own.py:every", "all"]\n'
        "jobs = 1\n"
        'classifiers = "bayes"\nfolds = 2\nsample = 3\nbins = 5\n[by_table.t_0]\nsweep = {bins = [4, 5]}\n'
    )
    return tmp_path / "paper.toml"


def test_one_file_gives_a_whole_section(experiment, capsys):
    folder = experiment.parent / "out"
    assert main.run(["compare", str(experiment), "--save", str(folder), "--figures", "none"]) == 0
    assert "Number of attributes selected (positive-region" in capsys.readouterr().out
    found = json.loads((folder / "results.json").read_text())
    assert {row["method"] for row in found["accuracy"]} == {"all", "shortest", "belief", "every"}
    assert {row["baseline"] for row in found["ranks"]} == {"every"} and len(found["criteria"]) == 7
    grid = (folder / "size-positive-region.tex").read_text()
    for text in ("Algorithm 2", r"\label{tab:size-positive-region}", r"\textbf{", "Mean rank", r"t\_0"):
        assert text in grid
    result = satreduct.compare(experiment)
    assert [row.accuracy for row in result.accuracy] == [row["accuracy"] for row in found["accuracy"]]
    assert folder / "results.md" in result.save(folder, None)
    for kind, text in (("ranks", "CD = "), ("sweep-bins-accuracy", ">bins<"), ("reducts", "Algorithm 2")):
        result.plot(folder / "plot.svg", kind)
        assert text in (folder / "plot.svg").read_text()
    if shutil.which("pdflatex"):
        preamble = r"\documentclass[twocolumn]{article}\usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}"
        (folder / "a.tex").write_text(preamble + r"\begin{document}\input{results}\end{document}")
        line = ["pdflatex", "-draftmode", "-halt-on-error", "a.tex"]
        done = subprocess.run(line, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0 and b"Overfull" not in done.stdout, done.stdout[-600:]


def test_nothing_that_an_experiment_reads_is_overwritten(experiment, capsys):
    for name in ("t_3.csv", "own.py", "paper.toml"):
        assert main.run(["compare", str(experiment), "-o", str(experiment.parent / name)]) == 2
        assert "would be overwritten" in capsys.readouterr().err
    (section := experiment.parent / "results.tex").write_text("Our results")
    assert main.run(["compare", str(experiment), "--save", str(experiment.parent)]) == 2
    assert "would be overwritten" in capsys.readouterr().err and section.read_text() == "Our results"
    section.unlink()
    shutil.copy(experiment.parent / "t_0.csv", own := experiment.parent / "results.csv")
    assert main.run(["compare", str(experiment), str(own), "--save", str(own.parent)]) == 2
    assert "would be overwritten" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fold = 3", "did you mean 'folds'"),
        ("folds = 1", "from 2 to"),
        ("folds = ", "line 3"),
        ("classifiers = 'forest'", "unknown classifier"),
        ("sweep = {radius = '0.4:0.1:0.1'}", "rising range"),
        ("sweep = {mising = ['any']}", "did you mean 'missing'"),
        ("sweep = {missing = ['some']}", "unknown rule"),
        ("const = {k = 1}", "none of these"),
        ("methods.Ours = {method = 'belief', k = 1}", "no parameter 'k'"),
        ("methods.Best = 'shortest'", "compared already"),
        ("bins = 3\nsweep = {bins = [2]}", "also swept"),
        ("[by_table.t_9]\nbins = 3", "unknown table"),
        ("[by_table.t_0]\nfolds = 3", "in the options of the table t_0"),
        ("baseline = 'mine'", "unknown baseline"),
        ("ties = 'no'", "true or false"),
    ],
)
def test_a_mistake_in_the_file_is_named(experiment, line, cause):
    experiment.write_text(f"tables = ['t_0.csv']\nkeep = 'entropy'\n{line}\n")
    with pytest.raises(InputError, match=cause):
        satreduct.compare(experiment)


@pytest.mark.parametrize(
    "text",
    [
        "seed = " + "[" * 5000 + "]" * 5000,
        "seed = " + "{a = " * 5000 + "1" + "}" * 5000,
        "[by_table" + ".a.by_table" * 2000 + "]",
        "seed" + ".a" * 5000 + " = 1",
        "cost" + ".a" * 450 + " = 1",
        "seed = " + "9" * 5000,
    ],
    ids=range(6),
)
def test_an_experiment_that_is_nested_too_deeply(text, tmp_path):
    (path := tmp_path / "deep.toml").write_text(text)
    with pytest.raises(satreduct.InputError, match=r"deep\.toml"):
        satreduct.compare(path)
