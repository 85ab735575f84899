"""A resumed comparison repeats no cell, and reuses none whose data or code has changed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from comparing import IRIS, QUICK, figures, table

import satreduct
from satreduct import InputError, resources
from satreduct.analysis.results import Interrupted
from satreduct.experiments import journal, runner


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


@pytest.mark.skipif(os.name != "posix", reason="it calls the C library")
def test_a_checkpoint_keeps_no_cell_that_was_killed(tmp_path, houses):
    (code := tmp_path / "own.py").write_text("from helper import first\n")
    given = QUICK | {"methods": f"{code}:first", "checkpoint": tmp_path / "cells", "timeout": 0.5}
    for answer, size in (("ctypes.PyDLL(None).sleep(600)", None), ("[0]", 1)):
        (tmp_path / "helper.py").write_text(f"import ctypes\ndef first(system):\n    return {answer}\n")
        assert satreduct.compare(houses, **given).methods[0].size == size
