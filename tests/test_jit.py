"""Compiled code, and how it is stored and loaded."""

import importlib
import os
import shutil
import struct
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import satreduct
from satreduct import clock
from satreduct.errors import InputError
from satreduct.kernels import compiling, jit, stored

pytestmark = pytest.mark.skipif(not jit.available(), reason="needs numba")

PACKAGE = Path(satreduct.__file__).parent
ADDEND = 0x123456789ABCDE
SOURCE = f"""
from typing import Annotated
import numpy as np
from numpy.typing import NDArray
from satreduct.kernels.jit import Array, helper, jit
from satreduct.kernels.machine import read, write
from satreduct.kernels.machine import address

@helper
def plus(x): return x + {ADDEND}

@jit
def add(x: int) -> int: return plus(x)

@jit
def corner(
    table: Annotated[NDArray[np.uint16], Array(2, contiguous=False)], pair: tuple[int, int], flag: bool
) -> tuple[np.uint64, int, bool]:
    if not pair[1]: raise ValueError
    return table[-1, 0], pair[0] // pair[1] + table.size, not flag

@jit
def spin(cells: NDArray[np.int64]) -> None:
    write(address(cells), 0, 1)
    while not read(address(cells), 1): pass
"""


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """A folder with the module `sample`, and with its code in `cache`."""
    folder = tmp_path_factory.mktemp("compiled")
    (folder / "sample.py").write_text(SOURCE)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    script = "import sample; from satreduct.kernels import compiling, jit; "
    script += "compiling.Compilation([entry.recipe for entry in jit.entry_points.values()]).finish()"
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture
def sample(compiled, tmp_path, monkeypatch):
    """`sample()` imports a copy of that module anew, as another run would."""
    shutil.copytree(compiled, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(jit, "entry_points", {})

    def load():
        stored._source.cache_clear()
        compiling._begun.clear()
        sys.modules.pop("sample", None)
        return importlib.import_module("sample")

    yield load
    sys.modules.pop("sample", None)


def test_arguments_and_results_keep_their_types(sample):
    module, table = sample(), np.arange(12, dtype=np.uint16).reshape(3, 4)
    assert module.add(-1) == ADDEND - 1 and not compiling._begun
    found = module.corner(table.T, (-7, 2), np.False_)
    assert found == (3, 8, True) and list(map(type, found)) == [np.uint64, int, bool]


def test_a_wrong_argument_never_reaches_the_code(sample):
    module = sample()
    for wrong in (np.ones(2, np.int32), np.ones((2, 1), np.int64), np.ones(4, np.int64)[::2], [1, 1]):
        with pytest.raises(TypeError):
            module.spin(wrong)
    with pytest.raises(OverflowError):
        module.add(1 << 63)
    with pytest.raises(ValueError):
        module.add(1, 2)


def test_an_exception_in_compiled_code_is_not_lost(sample):
    with pytest.raises(RuntimeError, match="corner raised"):
        sample().corner(np.ones((1, 1), np.uint16), (1, 0), True)


def test_the_gil_is_released(sample):
    cells = np.zeros(2, np.int32)
    thread = threading.Thread(target=sample().spin, args=[cells.view(np.int64)])
    thread.start()
    while not cells[0]:
        thread.join(0.001)
    cells[1] = 1
    thread.join()


def test_damaged_code_is_compiled_again(sample, tmp_path, caplog):
    (path,) = tmp_path.rglob("sample.add.*")
    intact = path.read_bytes()
    for damaged in (b"", intact[:-100], intact.replace(struct.pack("<q", ADDEND), b"8 others")):
        path.write_bytes(damaged)
        assert damaged == intact or not stored.read(sample().add.recipe)
    assert sample().add(0) == ADDEND and stored.read(sample().add.recipe)
    assert caplog.text.count("satreduct: compiling ") == 1


def test_changed_sources_are_compiled_again_but_never_mixed(sample, tmp_path):
    earlier = sample()
    (tmp_path / "sample.py").write_text(SOURCE.replace(str(ADDEND), "5"))
    assert sample().add(0) == 5
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(InputError, match="changed on disk"):
        earlier.add(0)


def test_the_sources_include_helpers_and_constants_in_other_folders():
    sources = importlib.import_module("satreduct.kernels.lattice.tree").walk.recipe.sources
    for path in ("kernels/lattice/pages.py", "kernels/machine.py", "model/budgets.py"):
        assert (PACKAGE / path).read_text(encoding="utf-8") in sources


def test_code_for_another_processor_is_not_loaded(sample, tmp_path, monkeypatch):
    entry = sample().add
    (path,) = tmp_path.rglob("sample.add.*")
    monkeypatch.setattr(stored, "processor", lambda: ("another", ""))
    monkeypatch.setattr(stored, "_platform", stored._platform.__wrapped__)
    path.rename(path.with_name(stored._file_name(entry.recipe)))
    assert not stored.read(entry.recipe)


def test_the_compiler_outlasts_a_deadline_but_not_ctrl_c(sample, tmp_path, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    shutil.rmtree(tmp_path / "cache")
    entry = sample().add
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(clock, "check", interrupt)
        entry(0)
    assert compiling._begun[entry.recipe]._process.returncode and not stored.read(entry.recipe)
    begun = set()
    for _ in range(2):
        with pytest.raises(clock.TimeUp), clock.until(0):
            entry(0)
        begun.add(compiling._begun[entry.recipe])
    (compilation,) = begun
    compilation.wait()
    with clock.until(0):
        assert sample().add(0) == ADDEND


def test_code_runs_where_it_cannot_be_stored(sample, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "sample.py"))
    assert sample().add(0) == ADDEND and compiling.NOT_STORED in caplog.text


@pytest.mark.skipif(os.name == "nt", reason="has no such modes")
def test_the_home_folder_is_trusted_only_if_it_is_private(sample, tmp_path, monkeypatch):
    entry, folder = sample().add, tmp_path / "home" / "satreduct"
    code = stored.read(entry.recipe)
    monkeypatch.delenv("NUMBA_CACHE_DIR")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.parent))
    monkeypatch.setattr(stored, "INSTALLED", tmp_path / "sample.py" / "unwritable")
    assert stored.write(entry.recipe, code) == folder and stored.read(entry.recipe) == code
    folder.chmod(0o777)
    assert not stored.read(entry.recipe) and not stored.write(entry.recipe, code)
    folder.chmod(0o700)
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    assert not stored.read(entry.recipe)


def test_a_moved_installation_with_no_home_folder_never_imports_numba(ring, command, tmp_path):
    installed, (path, many) = tmp_path / "satreduct", ring(36)
    shutil.copytree(PACKAGE, installed)
    for recipe in jit.all_recipes():
        code = stored.read(recipe)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(stored, "_folders", lambda: [(installed / "kernels" / "__pycache__", False)])
            assert stored.write(recipe, code)
    environment = os.environ | {"HOME": os.devnull, "NUMBA_CACHE_DIR": "", "PYTHONPROFILEIMPORTTIME": "1"}
    flags = "--from", "hypergraph", "--engine", "search", "--format", "jsonl"
    done = command("reducts", path, *flags, cwd=tmp_path, env=environment)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, many)
    assert "llvmlite" in done.stderr and " numba" not in done.stderr and "compiling" not in done.stderr


def test_the_command_compiles_ahead(sample, tmp_path, monkeypatch, capsys):
    from satreduct.cli.main import run

    shutil.rmtree(tmp_path / "cache")
    entry = sample().add
    monkeypatch.setattr(jit, "all_recipes", lambda: [entry.recipe])
    assert run(["compile"]) == 0 and stored.read(entry.recipe)
    assert capsys.readouterr().out == f"{tmp_path / 'cache' / 'satreduct'}\n"
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert run(["compile"]) == 2


def test_the_solvers_do_the_work_when_numba_is_switched_off(ring, command):
    (path, many), off = ring(36), os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = command("reducts", path, "--from", "hypergraph", "--format", "jsonl", "--jobs", 1, env=off)
    assert (done.returncode, len(done.stdout.splitlines())) == (0, many), done.stderr
