"""Every figure of a summary against the oracle, and its plot."""

import csv
import json
import os
import pickle
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import oracle
import pytest

import satreduct
from satreduct import IncompleteError, InputError
from satreduct.analysis.summary import core
from satreduct.cli.main import run
from satreduct.report import plots


def random_filters(rng, case, reducts):
    """Keywords, and the reducts that they leave."""
    name, size = rng.choice(case.coverings), rng.randrange(4)
    filters, wanted = rng.choice(
        [
            *[({}, reducts)] * 3,
            ({"require": name}, [names for names in reducts if name in names]),
            ({"forbid": name}, [names for names in reducts if name not in names]),
            ({"max_size": size}, [names for names in reducts if len(names) <= size]),
        ]
    )
    if rng.random() < 0.25:
        return filters | {"shortest": True}, [names for names in wanted if len(names) == len(wanted[0])]
    return filters, wanted


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_figures(cases, regime, keep):
    for rng, case, system in cases(f"summary {keep} {regime}", 8):
        question = oracle.random_question(rng, case, keep)
        filters, wanted = random_filters(rng, case, oracle.reducts(case, **question))
        engine = rng.choice(["sat", "asp", "direct", "auto" if keep == "topology" else "search"])
        result = satreduct.summary(system, engine=engine, **question, **filters)
        frequencies = {c: sum(c in names for names in wanted) for c in case.coverings}
        common = tuple(c for c in case.coverings if wanted and frequencies[c] == len(wanted))
        assert (result.count, result.complete, result.filtered) == (len(wanted), True, bool(filters))
        assert (result.sizes, result.frequencies) == (Counter(map(len, wanted)), frequencies)
        assert result.unused == tuple(c for c in case.coverings if not frequencies[c])
        assert result.mean_size == (Fraction(sum(map(len, wanted)), len(wanted)) if wanted else None)
        assert result.core == common == core(system, engine=engine, **question, **filters)


def test_the_core_of_a_criterion_that_is_not_monotone(cases):
    for _, case, system in cases("core", 4, oracle.non_monotone_case):
        reducts = oracle.reducts(case, keep="topology")
        assert set(core(system, keep="topology")) == set(case.coverings).intersection(*reducts)


def test_huge_counts_are_exact(tmp_path, capsys):
    path = tmp_path / "pairs.dat"
    path.write_text("201\n" + "".join(f"{2 * k + 1} {2 * k + 2}\n" for k in range(100)))
    words = ["summary", str(path), "--from", "hypergraph"]
    assert run([*words, "--format", "json", "--plot", str(tmp_path / "pairs.pdf")]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["count"], answer["sizes"], answer["core"]) == (2**100, {"101": 2**100}, ["201"])
    assert answer["frequencies"]["7"] == 2**99
    assert (tmp_path / "pairs.pdf").read_bytes().startswith(b"%PDF")
    assert run([*words, "--core", "--engine", "search", "--forbid", "1"]) == 0
    assert "In all of these: {2, 201}" in capsys.readouterr().out


@pytest.mark.parametrize("options", [{"limit": 2}, {"timeout": 0}])
def test_a_partial_run_derives_nothing(options, tmp_path):
    result = satreduct.summary(satreduct.example("houses"), **options)
    assert not result.complete and "INCOMPLETE" in repr(result)
    assert {result.core, result.unused, result.sizes, result.frequencies, result.mean_size} == {None}
    with pytest.raises(IncompleteError):
        result.plot(tmp_path / "plot.png")


def test_results_pickle_and_show():
    result = satreduct.summary(satreduct.example("houses"))
    assert pickle.loads(pickle.dumps(result)) == result
    assert "Core: {surroundings}" in repr(result)


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ([], 0, "Reducts: 3\nCore: {surroundings}\nIn no reduct: {}\n"),
        (["--core"], 0, "Core: {surroundings}"),
        (["--require", "price"], 0, "In none of these: {shared_area, color}"),
        (["--max-size", "1"], 0, "No reduct passes"),
        (["--max-size", "1", "--core"], 0, "No reduct passes"),
        (["--epsilon", "1"], 0, "No covering is needed"),
        (["--limit", "1"], 0, "INCOMPLETE"),
        (["--timeout", "0"], 3, "INCOMPLETE"),
        (["--timeout", "0", "--core", "--shortest"], 3, "INCOMPLETE"),
        (["--plot", "plot.doc"], 2, "must end in .pdf"),
        (["--plot", "no/such/folder.png"], 2, "cannot be written"),
        (["--plot", "plot.png", "--core"], 2, "does not go with --core"),
    ],
)
def test_the_command(houses, capsys, words, status, text):
    assert run(["summary", houses, *words]) == status
    assert text in capsys.readouterr()[status == 2]


def test_names_stay_text(tmp_path, command):
    (tmp_path / "t.csv").write_text("=1+1,$\\oops$,価格,class\nu,u,u,p\nv,v,v,q\n", encoding="utf-8")
    no_home = {name: value for name, value in os.environ.items() if not name.startswith(("MPL", "XDG"))}
    no_home["HOME"] = str(tmp_path / "t.csv")
    done = command("summary", "t.csv", "--format", "csv", "--plot", "t.svg", cwd=tmp_path, env=no_home)
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert [row[0] for row in csv.reader(done.stdout.splitlines())][1:] == ["'=1+1", "$\\oops$", "価格"]
    assert "$\\oops$" in (tmp_path / "t.svg").read_text(encoding="utf-8")


def test_a_failed_figure_leaves_the_file(tmp_path, monkeypatch):
    path = tmp_path / "plot.png"
    path.write_text("before")
    with pytest.raises(KeyError):
        plots.drawn(lambda: {}["figure"], path)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(InputError, match=r"satreduct\[plot\]"):
        plots.check(path)
    assert path.read_text() == "before"


def test_a_count_of_any_length_shows():
    huge, small = 10**5000, satreduct.summary(satreduct.example("houses"))
    result = replace(small, count=huge, sizes={2: huge}, frequencies={"price": huge})
    assert repr(result).count("100" + ",000" * 1666) == 3


def test_a_partial_sheet_does_not_look_like_an_empty_answer(houses, capsys):
    words = ["summary", houses, "--format", "csv", "--timeout", "0"]
    assert run(words) == 3 and "\nprice,,\n" in capsys.readouterr().out
    assert run([*words, "--core"]) == 3 and capsys.readouterr().out == ""


def test_what_a_filter_forces_is_not_called_the_core(tmp_path):
    result = satreduct.summary(satreduct.example("houses"), require="surroundings", class_="support")
    result.plot(tmp_path / "plot.svg")
    for text in (repr(result).lower(), (tmp_path / "plot.svg").read_text(encoding="utf-8")):
        assert "in all" in text and "class support" in text and "core:" not in text


def structure(reducts, names):
    """From the list alone: its minimal transversals are the minimal clauses."""
    subsets = [set(s) for size in range(len(names) + 1) for s in combinations(names, size)]
    hitting = [s for s in subsets if all(s & set(reduct) for reduct in reducts)]
    clauses = [s for s in hitting if len(s) > 1 and not any(other < s for other in hitting)]
    holders = {name: [name in clause for clause in clauses] for name in names}
    twins = {tuple(n for n in names if holders[n] == own) for own in holders.values() if any(own)}
    parts = []
    for clause in clauses:
        parts = [p for p in parts if not p & clause] + [clause.union(*(p for p in parts if p & clause))]
    return {group for group in twins if len(group) > 1}, {tuple(n for n in names if n in p) for p in parts}


@pytest.mark.parametrize("keep", ["positive-region", "pessimistic-lower", "indiscernibility"])
def test_interchangeable_coverings_and_parts_agree_with_the_list(cases, regime, keep):
    twinned = 0
    for _, case, system in cases(keep, 25):
        result = satreduct.summary(system, keep=keep)
        expected = structure(oracle.reducts(case, keep=keep), system.coverings)
        assert (set(result.interchangeable), set(result.parts)) == expected
        twinned += bool(result.interchangeable)
    assert twinned


def test_a_short_product_is_spelled_out():
    clauses = [{"k"}, {"a", "b"}, {"c", "d", "e"}, {"c", "d", "f"}]
    result = satreduct.summary(satreduct.load(clauses), max_size=3)
    assert "each of 2 independent parts:\n  a or b\n  (c or d), or e and f\n" in result.render()
    assert "Without the filters" in result.render()
    assert json.loads(result.render("json"))["interchangeable"] == [["a", "b"], ["c", "d"]]
    relaxed = satreduct.summary(satreduct.example("houses"), keep="positive-region", epsilon=0.2)
    assert relaxed.interchangeable is relaxed.parts is None


def test_an_endless_list_has_its_structure_too():
    ring = [{f"v{v}", f"v{(v + 1) % 200}"} for v in range(200)]
    system = satreduct.load([*ring, {"p", "q"}])
    for result in (
        satreduct.summary(system, timeout=0.3),
        satreduct.summary(system, estimate=True, seconds=0.01),
    ):
        assert result.interchangeable == (("p", "q"),) and sorted(map(len, result.parts)) == [2, 200]
        assert "  p or q\n" in result.render()


def test_the_command_keeps_its_count_and_the_parts_at_a_timeout(tmp_path, capsys):
    ring = "".join(f"{v} {(v + 1) % 200}\n" for v in range(200))
    (tmp_path / "ring.txt").write_text(ring + "300 301\n")
    words = ["summary", str(tmp_path / "ring.txt"), "--from", "hypergraph", "--engine", "sat"]
    assert run([*words, "--timeout", "1"]) == 3
    out = capsys.readouterr().out
    assert "at least" in out and "  300 or 301\n" in out
