"""The reader and the estimators agree on what an identifier is."""

import warnings

import numpy as np
import pandas
import pytest
from loading import read

import satreduct
from satreduct.sklearn import ReductSelector

ROWS = np.arange(24)
SHUFFLED = np.random.default_rng(0).permutation(24)


@pytest.mark.parametrize(
    ("name", "cells", "identifies"),
    [
        ("ID", np.minimum(SHUFFLED, 21) * 37, True),
        ("id", [7, 3, 9, 3, 12, 5], True),
        ("Sample ID", [f"s{k // 2}" for k in ROWS], True),
        ("customerId", [None, *SHUFFLED[1:] * 37], True),
        ("name", ["ann", "bob", "eve", "ann", "joe", "sue"], True),
        ("animal", [f"kind {k}" for k in SHUFFLED], True),
        ("n", ROWS[:6] + 1, True),
        ("row", ROWS + 1000, True),
        ("U", ["x1", "x2", "x3", "x4"], True),
        ("U", [1, 2, 3, 4], True),
        ("Patient", [f"p{k}" for k in range(1, 7)], True),
        ("grade", ["g2", "g1", "g3", "g5", "g4"], False),
        ("grade", ["g1", "g2", "g3", "g4"], False),
        ("GlobalID", [f"{{6F96-{k:04X}}}" for k in SHUFFLED[:6]], True),
        ("limit", ROWS * 500 + 1000, False),
        ("limit", ROWS[::-1] * 500, False),
        ("age", SHUFFLED + 20, False),
        ("u", [1.8, 7.4, 2.1, 8.8, 1.2, 6.9], False),
        ("u", ["1,8", "7,4", "2,1", "NA", "1,2", "6,9"], False),
        ("u", [18, 74, 21, 88, 12, 69], False),
        ("u", ["p", "q", "r", "p", "s", "t"], False),
        ("index", SHUFFLED / 7, False),
        ("index", [f"{k / 7:.2f}%" for k in SHUFFLED], False),
        ("weight", [f"{k} kg" for k in SHUFFLED], False),
        ("tags", [f"{{a,t{k}}}" for k in ROWS], False),
        ("region_id", ROWS % 4, False),
        ("object", [f"thing {k % 11}" for k in ROWS], False),
    ],
)
def test_what_an_identifier_is(name, cells, identifies):
    rows = ROWS[: len(cells)]
    X, y = pandas.DataFrame({name: cells, "a": rows % 2, "b": rows % 3}), rows % 2
    for system in (read(X.assign(d=y).to_csv(index=False)), satreduct.load(X, decision=y)):
        assert (name not in system.coverings) == identifies == (repr(name) in system.account)
    with warnings.catch_warnings(action="ignore"):
        notices = ReductSelector().fit(X, y).notices_
    assert any(notice.code == "identifier-left-out" for notice in notices) == identifies


def test_pawlaks_patients():
    text = """Patient,Headache,Muscle-pain,Temperature,Flu
        p1,no,yes,high,yes
        p2,yes,no,high,yes
        p3,yes,yes,very high,yes
        p4,no,yes,normal,no
        p5,yes,no,high,no
        p6,no,yes,very high,yes"""
    found = satreduct.reducts(system := read(text), keep="positive-region")
    assert list(found) == [("Headache", "Temperature"), ("Muscle-pain", "Temperature")]
    assert system.objects[4] == "p5"


def test_fractions_are_no_names():
    text = "u,v,w,regime\n1.8,0.2,0,calm\n7.4,0.2,1,gusty\n2.1,0.9,1,calm\n8.8,0.9,0,gusty\n1.2,0.2,1,calm\n"
    assert list(satreduct.reducts(read(text, bins=2), keep="positive-region")) == [("u",)]


def test_an_identifier_that_repeats_names_no_object():
    text = "ID,a,d\n7,u,y\n3,v,n\n9,u,y\n3,v,n\n12,w,y\n"
    assert list(read(text).objects) == ["x1", "x2", "x3", "x4", "x5"]
    assert read(text, no_id=True).coverings == read(text, nominal="ID").coverings == ("ID", "a")


def test_an_identifier_further_right_gets_a_notice():
    system = read("a,patient_id,d\n" + "".join(f"{k % 3},p{k // 2},{k % 2}\n" for k in ROWS))
    assert system.coverings == ("a", "patient_id") and [x.code for x in system.notices] == ["identifier"]


def test_an_identifier_that_repeats_is_not_taken_for_the_decision():
    with pytest.raises(satreduct.InputError, match="the last column, 'ID', looks like"):
        read("a,d,ID\nu,y,7\nv,n,3\nu,y,9\nv,n,3\nw,y,12\n")


def test_classes_may_be_headed_like_an_identifier():
    assert len(read("a,class_id\n" + "".join(f"{k % 3},c{k % 12}\n" for k in ROWS)).classes) == 12
