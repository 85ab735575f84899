import csv
import hashlib
import io
import json
import pickle
import random
import shutil
import subprocess
from itertools import combinations

import numpy as np
import oracle
import pytest

import satreduct
from satreduct import clock, resources
from satreduct.analysis.results import Interrupted
from satreduct.cli import main
from satreduct.experiments import shared, work
from satreduct.experiments.cells import Unfinished
from satreduct.model import bits
from satreduct.report.document import Document, Tabular
from satreduct.report.formats import render
from satreduct.solve.question import Question

DATA = resources.folder("data")
MAJORITY = str(resources.folder("encodings") / "majority.lp")
AWKWARD = ["=1+1", "@a|b", "[x]_$y$ 5% & #~^\\", "<b>{c}</b> --", "\x1b[2Jé漢", "*ŋ`'\""]


@pytest.fixture
def run(capsys):
    def go(*words):
        status = main.run(["compare", *map(str, words)])
        return status, *capsys.readouterr()

    return go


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


def test_no_time_gives_no_figures(run, houses):
    status, out, _ = run(houses, "--timeout", 0, "--set", "price", "--format", "json")
    found = json.loads(out)
    assert status == 3 and not found["complete"]
    for row in found["criteria"] + found["methods"] + found["ties"] + found["overlaps"]:
        assert "seconds" in row["timed_out"] and all(row[name] is None for name in row["timed_out"])
    assert "timeout: not known within" in run(houses, "--timeout", 0)[1]


def test_nothing_is_derived_from_a_count_that_timed_out(monkeypatch):
    def count(instance):
        raise clock.TimeUp

    def shortest(instance):
        raise Unfinished(1)

    monkeypatch.setattr(work, "count", count)
    monkeypatch.setattr(work, "shortest", shortest)
    result = satreduct.compare(satreduct.example("houses"), methods="belief")
    assert {(row.reducts, row.shortest, row.preserved > 0) for row in result.criteria} == {(None, None, True)}
    assert {(row.gap, row.gap_to_bound, row.timed_out) for row in result.methods} == {
        (None, 1, ("gap", "percentile"))
    }
    assert "≥1" in repr(result) and "≤1" in repr(result) and r"$\ge$1" in result.render("latex")
    assert {(row.reached, row.share, row.not_shortest) for row in result.ties} == {(3, None, None)}
    assert {(row.shared, row.jaccard) for row in result.overlaps} == {(3, None)}
    assert {(row.tables, row.unfinished) for row in result.totals} == {(1, 1)}


def test_what_does_not_fit_loses_only_its_own_rows(run, houses, tmp_path):
    (tmp_path / "ragged.csv").write_text("a,b,c\n1,2,3\n1,2,3,4\n1,2,3\n")
    files = [tmp_path / "ragged.csv", tmp_path / "absent.csv", DATA / "greedy-not-minimal.json", houses]
    words = ["--keep", "positive-region", "--keep", "discernibility", "--set", "price", "--format", "json"]
    status, out, err = run(*files, *words)
    found = json.loads(out)
    assert status == 2 and "absent.csv: No such file" in err
    assert [row["table"] for row in found["problems"]] == ["ragged", "absent", "greedy-not-minimal"]
    assert len(found["criteria"]) == 4 and len(found["methods"]) == 18
    system = satreduct.example("houses")
    result = satreduct.compare(system, keep=["topology", "positive-region"], class_=system.classes[0])
    assert [row.keep for row in result.problems + result.criteria] == ["topology", "positive-region"]


@pytest.mark.parametrize(
    "words",
    [
        ["--keep", "pessimistic"],
        ["--keep", "absent.lp"],
        ["--keep", "topology"],
        ["--method", "jonson"],
        ["--timeout", "-1"],
        ["--timeout", "nan"],
        ["--epsilon", "x"],
        ["--jobs", "0"],
        ["--missing", "some"],
        ["--plot", "gaps.txt"],
        ["--decision", "absent"],
    ],
)
def test_bad_usage_gets_one_message(run, houses, words):
    status, out, err = run(houses, *words)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_each_table_has_its_own_file_of_sets(run, houses, tmp_path):
    (tmp_path / "houses.txt").write_text("price, surroundings\nprice\n")
    (tmp_path / "greedy-not-minimal.txt").write_text("C1 C2 C3 C4 C5\n")
    words = ["--sets", tmp_path / "{table}.txt", "--method", "none", "--keep", "pessimistic-lower"]
    status, out, _ = run(houses, DATA / "greedy-not-minimal.json", *words, "--format", "json")
    assert status == 0
    assert [row["verdict"] for row in json.loads(out)["methods"]] == [
        "reduct",
        "not-preserving",
        "not-minimal",
    ]


def test_ctrl_c_keeps_finished_rows_and_an_earlier_file(run, houses, tmp_path, monkeypatch):
    def press(instance):
        raise KeyboardInterrupt

    monkeypatch.setattr(work, "ties", press)
    with pytest.raises(Interrupted) as stop:
        satreduct.compare(houses, decision=-1)
    assert len(stop.value.result.methods) == 16 and not stop.value.result.complete
    assert run(houses, "-o", tmp_path / "out")[:2] == (130, "")
    assert "INTERRUPTED" in (tmp_path / "out").read_text()
    (tmp_path / "out").write_text("earlier")
    assert run(houses, "-o", tmp_path / "out")[0] == 130
    assert "johnson" in (tmp_path / "out.partial").read_text()
    assert (tmp_path / "out").read_text() == "earlier"


@pytest.mark.parametrize("form", ["text", "csv", "json", "markdown", "latex"])
def test_every_format_says_how_to_repeat_it(run, houses, form):
    status, out, _ = run(houses, "--format", form, "--subsets", 2)
    digest = hashlib.sha256((DATA / "houses.csv").read_bytes()).hexdigest()
    assert status == 0 and digest in out and satreduct.__version__ in out and "subsets" in out


def test_the_recorded_options_repeat_the_run(run, houses):
    found = json.loads(run(houses, "--format", "json", "--group", "g=color,price", "--set", "g")[1])
    again = json.loads(satreduct.compare(houses, **found["options"]).render("json"))
    for row in (
        row for each in (found, again) for rows in each.values() if type(rows) is list for row in rows
    ):
        for name in ("seconds", "shortest_seconds"):
            row.pop(name, None)
    for each in (found, again):
        for name in ("ranks", "friedman"):
            each[name] = [row for row in each[name] if row["measure"] != "seconds"]
    assert again == found


def test_a_pipe_is_hashed_as_it_is_read(command):
    text = (DATA / "houses.csv").read_text()
    assert hashlib.sha256(text.encode()).hexdigest() in command("compare", "-", input=text).stdout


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


@pytest.fixture(scope="module")
def awkward():
    system = satreduct.example("houses")
    sets = {name: ["price"] for name in AWKWARD[:2]}
    keep = ["pessimistic-lower", "topology"]
    return satreduct.compare(dict.fromkeys(AWKWARD, system), keep=keep, methods="belief", sets=sets)


def test_results_are_plain(awkward):
    assert pickle.loads(pickle.dumps(awkward)) == awkward
    frame = awkward.to_pandas("criteria")
    assert list(frame["reducts"]) == [row.reducts for row in awkward.criteria]
    assert frame.attrs["complete"] and set(frame.attrs["sha256"]) == set(AWKWARD)
    assert awkward.to_pandas("problems").empty


def test_names_stay_text(awkward):
    rows = list(csv.reader(io.StringIO(awkward.render("csv"))))
    assert len(set(map(len, rows))) == 1 and "'=1+1" in rows[1]
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    for page in (*map(awkward.render, ("text", "csv", "json", "markdown", "latex")), awkward._repr_html_()):
        assert "\x1b" not in page
    assert "<b>" not in awkward._repr_html_()
    assert r"\@a\|b" in awkward.render("markdown") and r"\<b\>" in awkward.render("markdown")
    assert r"{[}x{]}\_\$y\$ 5\% \& \#" in awkward.render("latex")


def test_wide_characters_line_up():
    text = render(
        Document([Tabular("T", ["name", "n"], [["漢字", "1"], ["e\u0301", "10"]], frozenset({1}))], {}),
        "text",
    )
    assert text == "T\n  name   n\n  漢字   1\n  e\u0301     10\n"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs a TeX")
def test_latex_compiles(awkward, tmp_path):
    every = Tabular("T", ["c"], [[chr(code)] for code in range(0x190)])
    body = awkward.render("latex") + render(Document([every], {}), "latex")
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n", "utf-8")
    done = subprocess.run(
        ["pdflatex", "-draftmode", "-halt-on-error", "a.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-600:]


def test_the_plot_holds_the_names_as_text(awkward, tmp_path):
    awkward.plot(tmp_path / "gaps.svg")
    drawn = (tmp_path / "gaps.svg").read_text(encoding="utf-8")
    assert "_$y$ 5%" in drawn and "Reducts shared" in drawn


@pytest.mark.parametrize("form", ["pdf", "svg", "png", "eps"])
def test_a_plot_says_how_to_repeat_it(houses, tmp_path, form):
    result = satreduct.compare(houses, decision="opinion", keep="positive-region", methods="belief")
    result.plot(tmp_path / f"plot.{form}")
    content = (tmp_path / f"plot.{form}").read_bytes()
    for text in (f"satreduct {satreduct.__version__}", result.inputs[0].sha256, "opinion"):
        assert text.encode() in content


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


def test_a_plain_table_needs_a_criterion(run, houses):
    with pytest.raises(satreduct.InputError, match=r"(?s)iris: .*keep='positive-region'"):
        satreduct.compare([houses, DATA / "iris.csv"], decision=-1)
    status, out, err = run(DATA / "iris.csv")
    assert (status, out) == (2, "") and "--keep positive-region" in err


def test_a_parameter_goes_to_the_criteria_that_take_it():
    keeps, iris = ["variable-precision", "entropy", "dominance"], DATA / "iris.csv"
    given = {"decision": -1, "bins": 3, "methods": ()}
    order = {"species": list(satreduct.example("iris").classes)}
    result = satreduct.compare(iris, keep=keeps, beta=0.7, order=order, **given)
    system = satreduct.example("iris", bins=3)
    assert result.complete and [row.reducts for row in result.criteria] == [
        satreduct.count(system, keep="variable-precision", beta=0.7),
        satreduct.count(system, keep="entropy"),
        satreduct.count(satreduct.example("iris", bins=3, order=order), keep="dominance"),
    ]
    near = {"radius": "15%", "metric": "euclidean"}
    result = satreduct.compare(
        iris, decision=-1, keep=["positive-region", "fuzzy-rough"], t_norm="minimum", **near
    )
    assert result.complete and result.criteria[0].preserved == (
        satreduct.reducts(satreduct.example("iris", **near), keep="positive-region").preserved
    )
    with pytest.raises(satreduct.InputError, match="beta= goes with none"):
        satreduct.compare(iris, keep="entropy", beta=0.7, **given)


@pytest.mark.parametrize("monotone", [False, True])
def test_a_python_criterion_is_asked_once_about_each_selection(monotone):
    asked, system = [], satreduct.example("houses")

    def two(names):
        asked.append(names)
        return len(names) >= 2

    methods = ["belief", {"mine": lambda system: system.coverings[:3]}]
    keep = [satreduct.Criterion(two, monotone), "positive-region"]
    result = satreduct.compare(system, keep=keep, methods=methods, sets=[["price"]])
    assert len(asked) == len(set(asked)) and result.complete
    assert (result.criteria[0].reducts, result.criteria[0].shortest) == (
        system.width * (system.width - 1) // 2,
        2,
    )
    totals = {row.method: (row.not_minimal, row.not_preserving) for row in result.totals if row.keep == "two"}
    assert totals == {"mine": (1, 0), "set 1": (0, 1)} | ({"belief": (0, 0)} if monotone else {})


def test_an_exception_keeps_its_traceback_and_the_other_rows(run, houses, tmp_path):
    code = tmp_path / "own.py"
    code.write_text("def broken(names):\n    return 1 / 0\ndef every(system):\n    return system.coverings\n")
    words = ["--keep", "positive-region", "--format", "json", "--method", f"{code}:every"]
    for flag in ("--method", "--keep"):
        status, out, err = run(houses, *words, flag, f"{code}:broken")
        assert status == 2 and "return 1 / 0" in err and "ZeroDivisionError" in err
        found = json.loads(out)
        assert [(row["method"], row["verdict"]) for row in found["methods"]] == [("every", "not-minimal")]
        assert found["programs"] == {str(code): hashlib.sha256(code.read_bytes()).hexdigest()}
    with pytest.raises(ZeroDivisionError) as stop:
        satreduct.compare(houses, decision=-1, keep=[f"{code}:broken", "positive-region"])
    assert [row.keep for row in stop.value.result.criteria] == ["positive-region"]


def test_a_heuristic_that_never_ends_is_timed_out():
    def endless(system):
        while True:
            pass

    methods = [endless, "belief", {"typo": lambda system: ["prize"]}]
    result = satreduct.compare(
        satreduct.example("houses"), keep="positive-region", methods=methods, timeout=0.3
    )
    assert (result.methods[0].size, result.methods[0].timed_out[0]) == (None, "size")
    assert [row.method for row in result.methods] == ["endless", "belief"]
    assert "typo: it returned an unknown covering 'prize'" in result.problems[0].message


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
