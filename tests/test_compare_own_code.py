"""Users' code in a comparison: it cannot harm the run, and may bring definitions and parameters."""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tracemalloc
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import satreduct
from satreduct import InputError, Keep, clock, resources
from satreduct.cli import main
from satreduct.experiments import classifiers, journal, work
from satreduct.report import plots

DATA = resources.folder("data")
IRIS = {"tables": DATA / "iris.csv", "decision": -1, "keep": "positive-region", "ties": False}


@satreduct.definition
def confident(system, alpha=1.0):
    return Keep(view=lambda shares: shares >= alpha)


def first(system, many=1):
    return system.coverings[:many]


@pytest.mark.skipif(os.name != "posix", reason="it forks, and calls the C library")
def test_a_file_may_crash_hang_and_print_from_the_first_cell_on(command, houses, tmp_path):
    (code := tmp_path / "own.py").write_text(
        "import ctypes, os, re\n"
        "print('loading')\n"
        "def crash(system): ctypes.string_at(0)\n"
        "def stuck(system):\n    os.fork()\n    ctypes.PyDLL(None).sleep(600)\n"
        "def loud(system):\n    print('thinking')\n    os.write(1, b'aloud')\n    return system.coverings\n"
    )
    words = [f"--method={code}:{name}" for name in ("crash", "stuck", "loud")]
    done = command("compare", houses, "--keep=positive-region", *words, "--timeout=1", "--format=json")
    found = json.loads(done.stdout)
    assert [(row["method"], row["size"]) for row in found["methods"]] == [("stuck", None), ("loud", 4)]
    assert [row["message"][:26] for row in found["problems"]] == ["crash: its process crashed"]
    assert done.returncode == 2 and "thinking" in done.stderr and "aloud" in done.stderr


def test_a_file_that_crashes_as_it_loads_is_bad_input(tmp_path):
    (code := tmp_path / "own.py").write_text("import os\nos._exit(7)\n")
    with pytest.raises(InputError, match="crashed, with status 7"):
        satreduct.compare(**IRIS, methods=f"{code}:mine")


def test_seeded_methods_answer_alike_on_threads():
    def careless(system, seed):
        drawn = [random.random() + np.random.random() for _ in range(20_000)]
        return [c for c in range(system.width) if drawn[-c] < 1]

    given = IRIS | {"methods": [careless], "repeats": 6}
    with ThreadPoolExecutor(2) as threads:
        spread = satreduct.compare(**given, executor=threads, jobs=2).methods
    alone = [row.selection for row in satreduct.compare(**given).methods]
    assert [row.selection for row in spread] == alone and len(set(alone)) > 1


def test_a_method_cannot_change_the_table():
    def shuffling(system):
        np.random.shuffle(system.columns[0].codes)

    def meddling(system):
        vars(system)["columns"] = ()
        return ()

    def reading(system):
        best = satreduct.reducts(system, keep="positive-region", engine="search")[0]
        return best if satreduct.quality(system, best, keep="positive-region") == 1 else ()

    system = satreduct.example("iris")
    before = system.columns[0].codes.copy()
    result = satreduct.compare(system, keep="positive-region", methods=[shuffling, meddling, reading])
    assert "read-only" in result.problems[0].traceback and len(result.problems) == 1
    assert result.methods[-1].verdict == "reduct" and (system.columns[0].codes == before).all()


def test_code_is_read_once(tmp_path):
    shutil.copy(resources.folder("encodings") / "majority.lp", included := tmp_path / "part.lp")
    (program := tmp_path / "own.lp").write_text('#include "part.lp".\n')
    (code := tmp_path / "own.py").write_text("def mine(system):\n    return [0, 1]\n")
    system = satreduct.example("houses")
    expected = satreduct.count(system, keep=program)

    def edit(status):
        included.unlink(missing_ok=True)
        program.write_text("view(X, 1) :- object(X).")
        code.write_text("raise SystemExit")

    result = satreduct.compare(system, keep=program, methods=f"{code}:mine", watch=edit)
    assert result.complete and (result.criteria[0].reducts, result.methods[0].size) == (expected, 2)


def test_the_timeout_bounds_a_python_criterion():
    def endless(names):
        while True:
            pass

    keep = [satreduct.Criterion(endless), "positive-region"]
    result = satreduct.compare(**IRIS | {"keep": keep}, methods="none", overlaps=False, timeout=0.2)
    assert [row.reducts for row in result.criteria] == [None, 4] and not result.methods + result.problems


@pytest.mark.parametrize("rows", [150, 75])
def test_the_timeout_bounds_the_cuts_of_a_table_and_of_a_fold(monkeypatch, rows):
    apply = work.cuts.apply

    def slow(system, *given):
        while len(system.objects) == rows:
            clock.check()
        return apply(system, *given)

    monkeypatch.setattr(work.cuts, "apply", slow)
    given = {"binning": "entropy", "methods": (), "classifiers": "bayes", "folds": 2, "jobs": 1}
    result = satreduct.compare(**IRIS, **given, timeout=0.3)
    if rows == 150:
        assert "the cuts were not found within 0.3 s" in result.problems[0].message
    else:
        assert [row.size for row in result.accuracy] == [4, None] and result.timed_out


def test_an_executor_that_gives_up_ends_the_run():
    class Dying(Executor):
        left = 4

        def submit(self, function, *given):
            future, self.left = Future(), self.left - 1
            if self.left < 0:
                future.cancel()  # as Dask does when its scheduler is gone
            else:
                future.set_result(function(*given))
            return future

    result = satreduct.compare(**IRIS, executor=Dying(), jobs=1)
    assert len(result.criteria) == 1 and "scheduler was lost" in result.problems[0].message


def test_a_folder_that_cannot_be_written_is_found_first(houses, tmp_path, monkeypatch, capsys):
    def refuse(dir):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    assert main.run(["compare", houses, "--save", str(tmp_path), "--figures", "none"]) == 2
    assert capsys.readouterr() == (
        "",
        f"satreduct: {tmp_path}: files cannot be written there (Permission denied)\n",
    )


def test_a_column_of_many_values_takes_little_memory(monkeypatch):
    codes, rng = np.arange(6000) % 3000, np.random.default_rng(0)
    features = classifiers.Features((rng.random(6000), codes), codes % 2, np.arange(6000) // 3000)
    tree = DecisionTreeClassifier(max_depth=3)
    tracemalloc.start()
    classifiers.score(tree, features, 0, 0)
    classifiers.score(GaussianNB(), features, 0, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # The whole matrix has 144 MB.
    small = (codes[:90] % 7, rng.random(90), codes[:90] % 3)
    dense = classifiers._encoded(small, codes[:90] < 60, True, True)
    monkeypatch.setattr(classifiers, "DENSE", 0)
    assert (classifiers._encoded(small, codes[:90] < 60, True, True).toarray() == dense).all()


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


def test_a_method_may_have_a_definition_of_its_own():
    def exact(system, keep):
        return satreduct.reducts(system, keep=keep)[0]

    methods = {"Ours": {"method": exact, "keep": confident}, "belief": "belief"}
    result = satreduct.compare(**IRIS, bins=4, methods=methods, sweep={"alpha": [0.5, 1.0]}, jobs=1)
    system = satreduct.example("iris", bins=4)
    shared = satreduct.reducts(system, keep="positive-region")
    assert result.complete and {row.keep for row in result.methods if row.method == "belief"} == {
        "positive-region"
    }
    for alpha in (0.5, 1.0):
        own = satreduct.reducts(system, keep=confident, const={"alpha": alpha})
        rows = {
            row.keep: row for row in result.methods if (row.method, row.setting) == ("Ours", f"alpha={alpha}")
        }
        assert rows["confident"].selection == rows["positive-region"].selection == own[0]
        assert (rows["confident"].verdict, rows["confident"].gap) == ("reduct", 0)
        assert (rows["positive-region"].verdict == "reduct") == (own[0] in shared)
    assert len({row.selection for row in result.methods if row.method == "Ours"}) == 2
    methods["Ours"]["const"] = {"alpha": 0.7}
    with pytest.raises(InputError, match="a value of its own"):
        satreduct.compare(**IRIS, methods=methods, sweep={"alpha": [0.5, 1.0]})


def test_a_definition_is_called_on_each_training_fold():
    heights = []

    @satreduct.definition
    def noting(system):
        heights.append(len(system.objects))
        return Keep(view=lambda shares: shares == 1)

    given = {"bins": 3, "methods": (), "classifiers": "cart", "folds": 3, "jobs": 1}
    own, ours = (satreduct.compare(**IRIS | {"keep": keep}, **given) for keep in (noting, "positive-region"))
    assert heights.count(100) >= 3 and set(heights) == {100, 150}
    assert [row.folds for row in own.accuracy] == [row.folds for row in ours.accuracy]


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


def test_captions_state_the_criterion_and_nothing_of_the_tool():
    tables = dict.fromkeys("ab", DATA / "iris.csv")
    given = {
        "radius": "10%",
        "metric": "euclidean",
        "methods": ["belief", first],
        "sweep": "many=1,2",
        "jobs": 1,
    }
    result = satreduct.compare(**IRIS | {"tables": tables}, **given)
    lines = result.render("latex").splitlines()
    comments, body = (
        "\n".join(one for one in lines if one.startswith("%") == kind) for kind in (True, False)
    )
    assert "(positive-region, Euclidean distance, radius 10\\%) at many=2" in re.sub(
        r"\\allowbreak(\{\}| )", "", body
    )
    for text in ("oo few tables", "side by side"):
        assert text in comments and text not in body
    assert "acuous" not in body and "milliseconds" not in body


def test_a_checkpoint_of_the_release_opens_whole(tmp_path):
    stored = (Path(__file__).parent / "checkpoints" / "experiment-1.cells").read_bytes()
    (path := tmp_path / "cells").write_bytes(stored)
    records = [json.loads(line.partition(b" ")[2]) for line in stored.splitlines()[2:]]
    with path.open("rb") as file:
        restored = {key: done.value for key, done in journal.restored(file, 10)}
    assert restored == {record["cell"]: record["value"] for record in records}
    result = satreduct.compare(**IRIS, bins=3, methods="belief", classifiers="cart", folds=2, checkpoint=path)
    assert result.complete and len(records) > 10 and path.read_bytes().startswith(stored + b"\n")


def test_a_checkpoint_notices_a_change_to_what_a_method_or_a_definition_imports(tmp_path, houses):
    (code := tmp_path / "own.py").write_text(
        "import helper, satreduct\n"
        "def first(system):\n    return system.coverings[: helper.MANY]\n"
        "@satreduct.definition\n"
        "def sure(system):\n    return satreduct.Keep(view=lambda shares: shares >= helper.LEAST)\n"
    )
    given = {"decision": -1, "keep": f"{code}:sure", "methods": f"{code}:first", "checkpoint": tmp_path / "c"}

    def run():
        result = satreduct.compare(houses, **given)
        return result.methods[0].size, result.criteria[0].shortest, given["checkpoint"].read_bytes()

    (tmp_path / "helper.py").write_text("MANY, LEAST = 1, 0\n")
    assert (before := run())[:2] == (1, 0) and run() == before
    (tmp_path / "helper.py").write_text("MANY, LEAST = 2, 1.0\n")
    size, shortest, _ = run()
    assert size == 2 and shortest > 0


def test_a_checkpoint_keeps_nothing_from_a_module_that_was_edited_after_its_import(tmp_path, houses):
    (tmp_path / "mine.py").write_text("def first(system):\n    return system.coverings[:1]\n")
    script = (
        "import mine, pathlib, sys\n"
        "pathlib.Path('mine.py').write_text('def first(system):\\n    return system.coverings[0:2]\\n')\n"
        "import satreduct\n"
        "given = {'decision': -1, 'keep': 'positive-region', 'methods': mine.first, 'checkpoint': 'cells'}\n"
        "print(satreduct.compare(sys.argv[1], **given).methods[0].size)\n"
    )
    line, environment = [sys.executable, "-c", script, houses], resources.child_environment()
    sizes = [int(subprocess.check_output(line, cwd=tmp_path, env=environment)) for _ in range(2)]
    assert sizes == [1, 2]


def test_two_folders_may_each_have_a_module_of_one_name(tmp_path, houses):
    for many in (1, 2):
        (folder := tmp_path / str(many)).mkdir()
        (folder / "utils.py").write_text(f"MANY = {many}\n")
        (folder / "own.py").write_text("import utils\ndef first(system):\n    return range(utils.MANY)\n")
    methods = {name: f"{tmp_path / name / 'own.py'}:first" for name in "12"}
    result = satreduct.compare(houses, decision=-1, keep="positive-region", methods=methods)
    assert [row.size for row in result.methods] == [1, 2]
