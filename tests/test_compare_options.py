"""What `compare` is asked: flags, sweeps, draws and an experiment's file."""

import json
import shutil
import subprocess

import pytest
from comparing import DATA, QUICK, first, table

import satreduct
from satreduct import InputError
from satreduct.cli import main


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
def test_bad_usage_gets_one_message(compare, houses, words):
    status, out, err = compare(houses, *words)
    assert (status, out, err.count("\n")) == (2, "", 1)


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


def test_a_folder_that_cannot_be_written_is_found_first(houses, tmp_path, monkeypatch, capsys):
    def refuse(dir):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    assert main.run(["compare", houses, "--save", str(tmp_path), "--figures", "none"]) == 2
    assert capsys.readouterr() == (
        "",
        f"satreduct: {tmp_path}: files cannot be written there (Permission denied)\n",
    )


def test_a_sweep_reaches_methods_programs_and_input_options(tmp_path):
    (program := tmp_path / "own.lp").write_text(
        "#const k = 1.\nview(X, 1) :- object(X), #count { C : selected(C) } >= k.\n"
    )
    sweep = ["many=1:2:1", "k=1,2", "ignore=price,color"]
    keep = {"own": program, "positive-region": {}}
    result = satreduct.compare(
        DATA / "houses.csv", decision=-1, keep=keep, methods=[first], sweep=sweep, jobs=1
    )
    found = {(row.keep, row.setting): row for row in result.methods}
    assert result.complete and len(found) == 8 + 4
    assert [row.shortest for row in result.criteria if row.keep == "own"] == [1, 1, 2, 2] * 2
    for ignored in ("price", "color"):
        names = satreduct.example("houses", ignore=ignored).coverings
        assert found["positive-region", f"many=2 ignore={ignored}"].selection == names[:2]
    assert "houses, many=2 k=1 ignore=color" in result.render()
    assert [label.get_text() for label in result.plot(figure="sweep-ignore").axes[0].get_xticklabels()] == [
        "price",
        "color",
    ]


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
