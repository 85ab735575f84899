"""Headers of numbers, JSON in either direction, sets as rows of flags, and costs that are left out."""

import json

import numpy as np
import pandas
import pytest
from loading import read

import satreduct
from satreduct import InputError
from satreduct.cli.main import run

NUMBERS = np.random.default_rng(0).normal(1.5, 1, (10, 4)).round(2)
KINDS = list("pqprqrpqrp")
CLAUSES = np.array([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1]])
REDUCTS = [[1, 0, 1, 0], [0, 1, 1, 0], [0, 1, 0, 1]]


@pytest.mark.parametrize(
    ("frame", "index"),
    [
        (pandas.DataFrame(NUMBERS).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS).assign(kind=KINDS).sample(frac=1, random_state=0), True),
        (pandas.DataFrame(NUMBERS, index=[f"s{k}" for k in range(10)]).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS[:, :2]).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS[:, :1]).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS.round().astype(int)).assign(y=[0, 1] * 5), True),
        (pandas.DataFrame(NUMBERS, columns=[1, 2, 3, 4]).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS, columns=np.arange(4.0)).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS).drop(columns=1).assign(kind=KINDS), True),
        (pandas.DataFrame(NUMBERS).assign(site=["u", "v"] * 5, kind=KINDS), True),
        (pandas.DataFrame(NUMBERS).assign(site=["u", "v"] * 5, kind=KINDS), False),
        (pandas.DataFrame(NUMBERS).assign(kind=KINDS)[["kind", 0, 1, 2, 3]], False),
    ],
)
def test_a_header_that_pandas_numbered(frame, index):
    system = read(frame.to_csv(index=index))
    assert (*system.coverings, system.decision_name) == tuple(map(str, frame.columns))
    assert len(system.objects) == 10


def test_a_bare_member_above_its_sets_is_an_object():
    assert len(read('a,class\nv3,q\n{v1},p\n"{v1,v3}",?\n{v1},p\n').objects) == 3


def test_an_object_that_happens_to_count_is_no_header():
    with pytest.raises(InputError, match="looks like data"):
        read("ann,0,1,2,p\nbob,1,1,0,q\neve,0,2,2,p\njoe,1,0,1,q\n")


@pytest.mark.parametrize(
    "header", [[2019, 2020, 2021, "d"], [0, 1, 2, "d"], [10, 50, 200, "d"], ["2019", "2020", "2021", "2022"]]
)
def test_numbers_may_head_rows_that_usually_have_no_header(header, tmp_path):
    rows = [header, [1, 0, 1, "p"], [0, 0, 1, "q"], [1, 1, 0, "p"], [0, 1, 0, "q"]]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    (tmp_path / "a.data").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="looks like column names"):
            satreduct.load(path)
        assert len(satreduct.load(path, header=True).objects) == 4


@pytest.mark.parametrize(
    ("names", "width"), [(["x1", "x2", "x3", "x4"], 3), (["x1", "x2", "x3", "x4"], 5), (list("pqrs"), 3)]
)
def test_rows_by_name_with_numbered_columns(names, width):
    frame = pandas.DataFrame(np.eye(4, width, dtype=int), index=names)
    with pytest.raises(InputError, match="could be a column"):
        read(frame.to_json(orient="index"))
    assert list(read(frame.to_json(orient="index"), decision=str(width - 1)).objects) == names
    frame[width] = ["yes", "no", "no", "yes"]
    assert list(read(frame.to_json(orient="index")).objects) == names


def test_pandas_usual_json_needs_no_option():
    frame = pandas.DataFrame(NUMBERS.round(), columns=["x1", "x2", "x3", "x4"])
    assert read(frame.to_json()).coverings == ("x1", "x2", "x3")


def verified(tmp_path, text, names=(1, 2, 3, 4)):
    (tmp_path / "sets").write_text(text)
    clauses = satreduct.load(pandas.DataFrame(CLAUSES, columns=names), format="matrix")
    return satreduct.verify(clauses, tmp_path / "sets", complete=True)


FLAGS = [
    "1 0 1 0\n0 1 1 0\n0 1 0 1\n",
    "1,0,1,0\n0,1,1,0\n0,1,0,1\n",
    "1\t0\t1\t0\n0\t1\t1\t0\n0\t1\t0\t1\n",
    "[1 0 1 0]\n[0 1 1 0]\n[0 1 0 1]\n",
    "R1: 1 0 1 0\nR2: 0 1 1 0\nR3: 0 1 0 1\n",
    json.dumps(REDUCTS),
    json.dumps([list(map(str, row)) for row in REDUCTS]),
    '"1","0","1","0"\n"0","1","1","0"\n"0","1","0","1"\n',
]


@pytest.mark.parametrize("names", [(1, 2, 3, 4), list("abcd")])
@pytest.mark.parametrize(
    "text",
    [
        *FLAGS,
        "1010\n0110\n0101\n",
        FLAGS[1].replace("1", "1E+00"),
        "".join(" ".join(f"{flag:.18e}" for flag in row) + "\n" for row in REDUCTS),
        json.dumps(np.array(REDUCTS, bool).tolist()),
        "".join(f"{list(map(bool, row))}\n" for row in REDUCTS),
    ],
)
def test_sets_as_rows_of_flags(tmp_path, text, names):
    result = verified(tmp_path, text, names)
    assert result.holds and result.complete and result.claimed == 3


@pytest.mark.parametrize("text", FLAGS)
def test_flags_that_are_also_names(tmp_path, text):
    with pytest.raises(InputError, match="flags, or names"):
        verified(tmp_path, text, range(4))


@pytest.mark.parametrize(
    "text", ["0 1 2 3\n" + FLAGS[0], "0,1,2,3\n" + FLAGS[1], "0 2\n1 2\n1 3\n", "1010\n0110\n0101\n"]
)
def test_flags_and_names_that_can_be_told_apart(tmp_path, text):
    assert verified(tmp_path, text, range(4)).holds


def test_flags_of_another_width(tmp_path):
    with pytest.raises(InputError, match=r"line 1: .*3 flags.* 4 coverings"):
        verified(tmp_path, "1 0 1\n", range(4))
    assert verified(tmp_path, "1 1 1 1\n").sets[0].verdict == "not-minimal"


def test_flags_from_python():
    clauses = satreduct.load(CLAUSES, format="matrix")
    for sets in (REDUCTS, np.array(REDUCTS), np.array(REDUCTS, bool), [[1, 3], [2, 3], [2, 4]]):
        assert satreduct.verify(clauses, sets, complete=True)
    numbered = satreduct.load(pandas.DataFrame(CLAUSES), format="matrix")
    assert satreduct.verify(numbered, np.array(REDUCTS, bool), complete=True)
    with pytest.raises(InputError, match="flags, or names"):
        satreduct.verify(numbered, REDUCTS)


@pytest.mark.parametrize("form", ["text", "json", "jsonl", "csv"])
def test_our_own_lists_are_never_ambiguous(tmp_path, form):
    (tmp_path / "h").write_text("0\n1\n")
    given, path = [str(tmp_path / "h"), "--from", "hypergraph"], str(tmp_path / f"out.{form}")
    assert run(["reducts", *given, "--format", form, "-o", path]) == 0
    assert run(["verify", *given, "--sets", path, "--complete"]) == 0


@pytest.mark.parametrize("command", [["reducts", "--cheapest"], ["compare"]])
def test_a_file_of_costs_lists_every_covering(tmp_path, capfd, command):
    (tmp_path / "t.csv").write_text("a,b,c,d\nu,u,u,y\nv,v,v,n\nu,u,u,y\n")
    (tmp_path / "costs.csv").write_text("A,5\nb,7\n")
    given = [*command, str(tmp_path / "t.csv"), "--keep", "positive-region"]
    given += ["--costs", str(tmp_path / "costs.csv")]
    assert run(given) != 0
    assert "no cost for 'c'" in "".join(capfd.readouterr())
    assert run([*given, "--cost", "C=6"]) == 0


@pytest.mark.parametrize("kind", [dict, pandas.Series])
def test_flags_under_names_are_read_by_name(kind):
    clauses = satreduct.load(pandas.DataFrame(CLAUSES, columns=list("abcd")), format="matrix")
    flags = kind({"d": False, "c": True, "b": False, "a": True})
    assert satreduct.verify(clauses, [flags]).sets[0].set == ("a", "c")


@pytest.mark.parametrize("cells", ['"1,200"|800|"3,400"', "1.5|#DIV/0!|0.75", "1.5 g|2 g|3 g", "1.5|inf|2"])
def test_no_definition_gets_codes_for_measurements(cells):
    text = "a,d\n" + "".join(f"{cell},y\n" for cell in cells.split("|"))
    with pytest.raises(InputError, match=r"line \d, column 'a'"):
        read(text).to_numpy()
    assert sorted(read(text, nominal="a").to_numpy()[:, 0]) == [0, 1, 2]


def test_a_few_whole_numbers_beside_a_word_are_labels():
    assert read("doors,d\n2,y\n3,n\n4,y\n5more,n\n").to_numpy()[:, 0].tolist() == [0, 1, 2, 3]


def test_a_column_headed_class_that_is_not_the_last():
    text = "Class,a,b\np,u,v\nq,u,w\np,v,v\n"
    [notice] = read(text).notices
    assert notice.code == "likelier-decision" and "--decision Class" in notice
    assert not read(text, decision="b").notices and not read(text.replace(",b", ",target")).notices


@pytest.mark.parametrize("form", ["json", "arff", "isf", "hypergraph"])
def test_an_empty_file_is_called_so(form):
    with pytest.raises(InputError, match="the file is empty"):
        read("\n", format=form)
