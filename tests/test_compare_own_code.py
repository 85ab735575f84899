"""Users' code in a comparison: it cannot harm the run, and may bring definitions and parameters."""

import hashlib
import json
import multiprocessing
import os
import random
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from comparing import IRIS

import satreduct
from satreduct import InputError, Keep, resources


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


def test_an_exception_keeps_its_traceback_and_the_other_rows(compare, houses, tmp_path):
    code = tmp_path / "own.py"
    code.write_text("def broken(names):\n    return 1 / 0\ndef every(system):\n    return system.coverings\n")
    words = ["--keep", "positive-region", "--format", "json", "--method", f"{code}:every"]
    for flag in ("--method", "--keep"):
        status, out, err = compare(houses, *words, flag, f"{code}:broken")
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


@satreduct.definition
def confident(system, alpha=1.0):
    return Keep(view=lambda shares: shares >= alpha)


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


def test_two_folders_may_each_have_a_module_of_one_name(tmp_path, houses):
    for many in (1, 2):
        (folder := tmp_path / str(many)).mkdir()
        (folder / "utils.py").write_text(f"MANY = {many}\n")
        (folder / "own.py").write_text("import utils\ndef first(system):\n    return range(utils.MANY)\n")
    methods = {name: f"{tmp_path / name / 'own.py'}:first" for name in "12"}
    result = satreduct.compare(houses, decision=-1, keep="positive-region", methods=methods)
    assert [row.size for row in result.methods] == [1, 2]


def test_an_executor_that_outlives_a_run_keeps_no_module_of_it(tmp_path, houses):
    (code := tmp_path / "own.py").write_text(
        "import sizes\ndef first(system):\n    return range(sizes.MANY)\n"
    )
    given = {"decision": -1, "keep": "positive-region", "methods": f"{code}:first", "jobs": 1}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        for many, text in ((1, "MANY = 1\n"), (2, "MANY = 1 + 1\n")):
            (tmp_path / "sizes.py").write_text(text)
            assert satreduct.compare(houses, **given, executor=executor).methods[0].size == many


@pytest.mark.parametrize("own_gap", [False, True])
def test_numbers_are_said_to_be_plain_values_only_if_a_definition_takes_them_so(own_gap):
    @satreduct.definition
    def mine(system):
        cells = system.to_numpy()
        return Keep("positive-region", gap=(lambda x, y: abs(cells[x] - cells[y]) > 0.5) if own_gap else None)

    result = satreduct.compare(satreduct.example("wine"), keep=mine, methods=["quickreduct"])
    codes = [notice.code for row in (*result.inputs, *result.criteria) for notice in row.notices]
    assert result.complete and codes.count("continuous") == (0 if own_gap else 1)
