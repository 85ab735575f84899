"""A comparison in each format and figure."""

import csv
import hashlib
import io
import json
import pickle
import re
import shutil
import subprocess
import time
from xml.etree import ElementTree

import pytest
from comparing import DATA, IRIS, QUICK, first, table

import satreduct
from satreduct.report.document import Document, Tabular
from satreduct.report.formats import render

AWKWARD = ["=1+1", "@a|b", "[x]_$y$ 5% & #~^\\", "<b>{c}</b> --", "\x1b[2Jé漢", "*ŋ`'\""]


@pytest.mark.parametrize("form", ["text", "csv", "json", "markdown", "latex"])
def test_every_format_says_how_to_repeat_it(compare, houses, form):
    status, out, _ = compare(houses, "--format", form, "--subsets", 2)
    digest = hashlib.sha256((DATA / "houses.csv").read_bytes()).hexdigest()
    assert status == 0 and digest in out and satreduct.__version__ in out and "subsets" in out


def test_the_recorded_options_repeat_the_run(compare, houses):
    found = json.loads(compare(houses, "--format", "json", "--group", "g=color,price", "--set", "g")[1])
    again = json.loads(satreduct.compare(houses, **found["options"]).render("json"))
    for row in (
        row for each in (found, again) for rows in each.values() if type(rows) is list for row in rows
    ):
        for name in ("seconds", "shortest_seconds"):
            row.pop(name, None)
    for each in (found, again):
        for name in ("ranks", "friedman"):
            each[name] = [row for row in each[name] if row["measure"] != "seconds"]
    assert again == found


def test_a_pipe_is_hashed_as_it_is_read(command):
    text = (DATA / "houses.csv").read_text()
    assert hashlib.sha256(text.encode()).hexdigest() in command("compare", "-", input=text).stdout


@pytest.fixture(scope="module")
def awkward():
    system = satreduct.example("houses")
    sets = {name: ["price"] for name in AWKWARD[:2]}
    keep = ["pessimistic-lower", "topology"]
    return satreduct.compare(dict.fromkeys(AWKWARD, system), keep=keep, methods="belief", sets=sets)


def test_results_are_plain(awkward):
    assert pickle.loads(pickle.dumps(awkward)) == awkward
    frame = awkward.to_pandas("criteria")
    assert list(frame["reducts"]) == [row.reducts for row in awkward.criteria]
    assert frame.attrs["complete"] and set(frame.attrs["sha256"]) == set(AWKWARD)
    assert awkward.to_pandas("problems").empty


def test_names_stay_text(awkward):
    rows = list(csv.reader(io.StringIO(awkward.render("csv"))))
    assert len(set(map(len, rows))) == 1 and "'=1+1" in rows[1]
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row)
    for page in (*map(awkward.render, ("text", "csv", "json", "markdown", "latex")), awkward._repr_html_()):
        assert "\x1b" not in page
    assert "<b>" not in awkward._repr_html_()
    assert r"\@a\|b" in awkward.render("markdown") and r"\<b\>" in awkward.render("markdown")
    assert r"{[}x{]}\_\$y\$ 5\% \& \#" in awkward.render("latex")


def test_wide_characters_line_up():
    text = render(
        Document([Tabular("T", ["name", "n"], [["漢字", "1"], ["e\u0301", "10"]], frozenset({1}))], {}),
        "text",
    )
    assert text == "T\n  name   n\n  漢字   1\n  e\u0301     10\n"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs a TeX")
def test_latex_compiles(awkward, tmp_path):
    every = Tabular("T", ["c"], [[chr(code)] for code in range(0x190)])
    body = awkward.render("latex") + render(Document([every], {}), "latex")
    preamble = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n\\begin{{document}}\n{body}\\end{{document}}\n", "utf-8")
    done = subprocess.run(
        ["pdflatex", "-draftmode", "-halt-on-error", "a.tex"],
        cwd=tmp_path,
        capture_output=True,
        stdin=subprocess.DEVNULL,
    )
    assert done.returncode == 0, done.stdout[-600:]


def test_the_plot_holds_the_names_as_text(awkward, tmp_path):
    awkward.plot(tmp_path / "gaps.svg")
    drawn = (tmp_path / "gaps.svg").read_text(encoding="utf-8")
    assert "_$y$ 5%" in drawn and "Reducts shared" in drawn


@pytest.mark.parametrize("form", ["pdf", "svg", "png", "eps"])
def test_a_plot_says_how_to_repeat_it(houses, tmp_path, form):
    result = satreduct.compare(houses, decision="opinion", keep="positive-region", methods="belief")
    result.plot(tmp_path / f"plot.{form}")
    content = (tmp_path / f"plot.{form}").read_bytes()
    for text in (f"satreduct {satreduct.__version__}", result.inputs[0].sha256, "opinion"):
        assert text.encode() in content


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


def test_the_gap_plot_hides_no_run_that_timed_out(houses, tmp_path):
    def slow(system, seed):
        time.sleep(9 * seed)
        return system.coverings

    satreduct.compare(houses, **QUICK, methods=[slow], repeats=2, timeout=0.3).plot(tmp_path / "a.svg")
    assert ">t<" in (tmp_path / "a.svg").read_text()


def test_names_stay_text_in_a_sweep_and_no_method_hides_another(tmp_path):
    names = [
        "_mine",
        "Johnson",
        "a long name, the first of its own kind",
        "a long name, the last of its own kind",
    ]
    methods = {"johnson": "johnson"} | dict.fromkeys(names, "belief")
    given = {"methods": methods, "sweep": "bins=2,3"}
    satreduct.compare({"$\\x$\x1b": table(0)}, **QUICK | given).plot(tmp_path / "a.svg", "sweep")
    texts = [text.text for text in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")]
    assert {"_mine", "Johnson", "johnson"} <= set(texts) and "$\\x$\\x1b" in texts
    assert sum(text.startswith("a long") for text in texts) == 2
