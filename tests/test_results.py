"""The Python interface and what it returns."""

import itertools
import pickle

import pandas
import pytest

import satreduct


@pytest.fixture
def found():
    return satreduct.reducts(satreduct.example("houses"))


def test_a_result_is_a_sequence(found):
    assert (len(found), found[-1], found[:1]) == (
        3,
        ("price", "surroundings"),
        [("shared_area", "surroundings")],
    )
    assert ("surroundings", "color") in found
    assert ("color",) not in found
    assert found.core == ("surroundings",)


def test_a_result_converts_pickles_and_shows(found):
    assert found.to_numpy().tolist()[1] == [False, True, False, True]
    assert found.to_pandas().sum().to_dict() == {"shared_area": 1, "color": 1, "price": 1, "surroundings": 3}
    assert list(pickle.loads(pickle.dumps(found))) == list(found)
    assert repr(found).startswith("3 pessimistic-lower reducts, complete")
    marked = satreduct.reducts(satreduct.load({"coverings": {"<b>": [[1], [2]]}}), keep="indiscernibility")
    assert "{&lt;b&gt;}" in marked._repr_html_()


def test_a_partial_answer_never_looks_whole():
    houses = satreduct.example("houses")
    partial = satreduct.reducts(houses, limit=2)
    assert (partial.complete, "INCOMPLETE" in repr(partial)) == (False, True)
    for attempt in (
        lambda: partial.core,
        lambda: satreduct.reducts(houses, forbid="color").core,
        lambda: satreduct.count(houses, limit=2),
        lambda: list(satreduct.iter_reducts(houses, timeout=0)),
    ):
        with pytest.raises(satreduct.IncompleteError):
            attempt()


def test_huge_families_count_and_stream(tmp_path):
    (tmp_path / "pairs.dat").write_text("".join(f"{2 * i} {2 * i + 1}\n" for i in range(100)))
    pairs = satreduct.load(tmp_path / "pairs.dat", format="hypergraph")
    assert satreduct.count(pairs) == 2**100
    first = list(itertools.islice(satreduct.iter_reducts(pairs), 20_000))
    assert (len(set(first)), set(map(len, first))) == (20_000, {100})


def test_a_mistyped_keyword_is_refused():
    with pytest.raises(satreduct.InputError, match="did you mean 'max_size'"):
        satreduct.reducts(satreduct.example("houses"), maxsize=2)
    with pytest.raises(satreduct.InputError, match="unknown keyword 'criterion'"):
        satreduct.export(satreduct.example("houses"), "cnf", criterion="positive-region")


def test_names_and_costs_come_in_any_collection():
    houses, expected = satreduct.example("houses"), [("price", "surroundings")]
    assert list(satreduct.reducts(houses, forbid=pandas.Index(["color", "shared_area"]))) == expected
    assert list(satreduct.reducts(houses, cheapest=True, cost=pandas.Series({"price": 0.5}))) == expected
    assert satreduct.cross_check(houses, require=iter(["price"])).passed
