"""Ctrl-C in an analysis leaves what was finished, marked, and never replaces an earlier answer."""

import json

import pytest

import satreduct
from satreduct import clock
from satreduct.analysis.results import Interrupted
from satreduct.cli.main import run

COMMANDS = [["approximate"], ["greedy", "--ties"], ["verify", *["--set", "price,surroundings"] * 30]]


@pytest.fixture
def ctrl_c(monkeypatch):
    """It comes at the twentieth look at the clock."""
    looks = iter(range(19))

    def check():
        if next(looks, None) is None:
            raise KeyboardInterrupt

    monkeypatch.setattr(clock, "check", check)


@pytest.mark.parametrize("words", COMMANDS)
def test_the_answer_is_marked(houses, capsys, ctrl_c, words):
    assert run([*words, houses, "--format", "json"]) == 130
    out, err = capsys.readouterr()
    assert json.loads(out)["stopped"] == "interrupt" and "INCOMPLETE (interrupted)" in err


@pytest.mark.parametrize("words", COMMANDS)
@pytest.mark.parametrize("earlier", [True, False])
def test_an_earlier_answer_stays(houses, tmp_path, ctrl_c, words, earlier):
    path = tmp_path / "answer"
    if earlier:
        path.write_text("earlier")
    assert run([*words, houses, "-o", str(path)]) == 130
    assert path.read_text() == "earlier" if earlier else "INCOMPLETE" in path.read_text()


def test_python_gets_the_result_with_the_interrupt(ctrl_c):
    with pytest.raises(Interrupted) as stop:
        satreduct.greedy(satreduct.example("houses"), ties=True)
    assert not stop.value.result.complete and "INCOMPLETE (interrupted)" in repr(stop.value.result)
