"""What a notebook shows."""

import sys
import threading
from types import ModuleType

import pandas as pd
import pytest

import satreduct
from satreduct import InputError, progress

HOUSES = satreduct.example("houses")


def test_a_system_shows_how_it_was_read():
    frame = pd.DataFrame({"<b>": ["u", None, "v"], "n": [1, 2, 3], "churn": [0, 1, 0]})
    system = satreduct.load(frame, decision="churn", bins=2)
    assert all(
        part in repr(system) for part in ("decision 'churn'", "1 missing cell", "notice: 'n' is cut at 2")
    )
    html = system._repr_html_()
    assert (
        "<td>&lt;b&gt;</td><td>labels</td><td>2</td><td>1</td>" in html
        and "intervals" in html
        and "<b>" not in html
    )


def test_a_plot_needs_no_path():
    assert satreduct.summary(HOUSES).plot()._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "make",
    [
        satreduct.reducts,
        satreduct.summary,
        satreduct.estimate,
        satreduct.greedy,
        satreduct.approximate,
        satreduct.cross_check,
        satreduct.rules,
        lambda system: satreduct.sample(system, 2),
        lambda system: satreduct.summary(system, estimate=True),
        lambda system: satreduct.verify(system, [["color"], ["color", "surroundings"]]),
    ],
)
def test_each_result_is_a_frame_of_its_csv(make):
    result = make(HOUSES)
    header, *lines = result.render("csv").splitlines()
    frame = result.to_pandas()
    assert ",".join(frame.columns) == header and len(frame) == len(lines) > 0


def test_long_work_shows_its_progress_only_in_a_notebook(monkeypatch, tune, capsys):
    tune(progress_seconds=0.001)
    said = []

    def until_shown(names):
        for _ in range(1000 if "ipykernel" in sys.modules and not said else 0):
            threading.Event().wait(0.01)
            if "reducts so far" in (text := capsys.readouterr().out):
                said.append(text)
                break
        return "color" in names

    keep = satreduct.Criterion(
        lambda names: until_shown(names) if 0 < len(names) < 2 else "color" in names, True
    )
    satreduct.reducts(HOUSES, keep=keep)
    assert not capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    assert list(satreduct.reducts(HOUSES, keep=keep)) == [("color",)]
    assert said and capsys.readouterr().out.endswith(" \r")
    tune(progress_seconds=60)
    with progress.in_notebook("working"):
        pass
    assert not capsys.readouterr().out


@pytest.mark.parametrize("function", [satreduct.reducts, satreduct.rules, satreduct.approximate])
def test_a_keyword_of_load_points_there(function):
    with pytest.raises(InputError, match=r"'decision'.*satreduct\.load\(table, decision="):
        function(pd.DataFrame({"a": [1], "churn": [0]}), decision="churn")
    with pytest.raises(InputError, match="did you mean 'timeout'"):
        function(HOUSES, timeuot=1)
