"""Reading hypergraphs: lines of vertices, PACE, matrices and Python lists."""

import numpy as np
import pandas as pd
import pytest
from loading import read

from satreduct.errors import InputError
from satreduct.model import bits
from satreduct.reading.load import load

MATRIX = "1 0 0 1 0\n0 1 1 0 0\n0 0 1 1 0\n1 1 0 0 0\n"
CLAUSES = [("1", "4"), ("2", "3"), ("3", "4"), ("1", "2")]


def clauses(graph):
    return [graph.names(clause) for clause in bits.to_ints(graph.clauses)]


def test_hypergraph():
    graph = read("# a comment\n10 2 2\n\n999999999999999999,002 \r\n0", format="hypergraph")
    assert graph.coverings == ("0", "2", "10", "999999999999999999")
    assert bits.to_ints(graph.clauses) == [0b0110, 0b1010, 0b0001]


def test_a_wide_hypergraph():
    rng = np.random.default_rng(0)
    clauses = [rng.integers(0, 300, rng.integers(1, 30)).tolist() for _ in range(200)]
    graph = read("\n".join(" ".join(map(str, clause)) for clause in clauses), format="hypergraph")
    found = [list(map(int, graph.names(clause))) for clause in bits.to_ints(graph.clauses)]
    assert found == [sorted(set(clause)) for clause in clauses]


@pytest.mark.parametrize(
    ("text", "message"), [("1 2\n3 -4", "line 2: '-4'"), ("1" * 19, "up to 18 digits"), ("#\n", "no clauses")]
)
def test_bad_hypergraphs(text, message):
    with pytest.raises(InputError, match=message):
        read(text, format="hypergraph")


@pytest.mark.parametrize(
    "text",
    [
        MATRIX,
        MATRIX.replace(" ", ""),
        MATRIX.replace(" ", ","),
        "4\n5\n" + MATRIX,
        "4 5\n" + MATRIX.replace(" ", ""),
        "# a basic matrix\n" + MATRIX,
    ],
)
def test_a_matrix_is_never_taken_for_vertices(text):
    graph = read(text, format="matrix")
    assert (clauses(graph), graph.width) == (CLAUSES, 5)
    with pytest.raises(InputError, match="--from matrix"):
        read(text, format="hypergraph")


def test_vertices_that_only_resemble_a_matrix():
    assert clauses(read("0 1\n1\n", format="hypergraph")) == [("0", "1"), ("1",)]
    assert clauses(read("10 11\n1 100\n", format="hypergraph")) == [("10", "11"), ("1", "100")]


def test_matrices_with_names():
    frame = pd.DataFrame({"a": [1, 0], "b": [True, True]})
    for graph in (load(frame, format="matrix"), read(frame.to_csv(), format="matrix")):
        assert clauses(graph) == [("a", "b"), ("b",)]
    assert clauses(load(np.eye(2), format="matrix")) == [("1",), ("2",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0\n0 0\n", "line 2 has no 1"),
        ("1 0\n0 2\n", "line 2: '2' is neither"),
        ("9 5\n" + MATRIX, "counts"),
    ],
)
def test_bad_matrices(text, message):
    with pytest.raises(InputError, match=message):
        read(text, format="matrix")


def test_pace(tmp_path):
    text = "c an instance\np hs 5 4\n1 4\nc half way\n2 3\n3 4\n1 2\n"
    assert (clauses(read(text)), read(text).width) == (CLAUSES, 5)
    for old, new in [("5 4", "5 5"), ("5 4", "3 4"), ("hs", "ds")]:
        with pytest.raises(InputError, match="declare"):
            read(text.replace(old, new), format="hypergraph")
    (path := tmp_path / "hmetis.hgr").write_text("4 5\n1 4\n2 3\n3 4\n1 2\n")
    with pytest.raises(InputError, match="skip_rows"):
        load(path, format="hypergraph")
    assert clauses(load(path, format="hypergraph", skip_rows=1)) == CLAUSES


def test_clauses_from_python():
    assert clauses(load([["b", "a", "b"], ("c",)], format="hypergraph")) == [("a", "b"), ("c",)]
    assert clauses(load([{10, 2}, frozenset({1})])) == [("2", "10"), ("1",)]
    for given, message in [
        ([["a"], []], "clause 2 is empty"),
        (["ab"], "clause 1 must be a list"),
        ([], "no clauses"),
    ]:
        with pytest.raises(InputError, match=message):
            load(given, format="hypergraph")
    with pytest.raises(InputError, match="format='hypergraph'"):
        load([["a", "b"], ["c"]])
