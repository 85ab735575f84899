"""Verdicts, witnesses and proofs against the oracle, and the forms that claimed sets come in."""

import csv
import json
import pickle
import random
from pathlib import Path

import dratify
import oracle
import pytest

import satreduct
from satreduct import InputError, clock, criteria, resources
from satreduct.analysis.verdicts import judge
from satreduct.cli.main import run
from satreduct.reading.sets import parse_set, read_sets

MAJORITY = str(resources.folder("encodings") / "majority.lp")
HOUSES = [("shared_area", "surroundings"), ("color", "surroundings"), ("price", "surroundings")]
AWKWARD = ["a, b", "a", "b", '"q" \\', "=1+1", "'=1+1", "цена", "{x}", "#1", "$x^2$", "1", "0", "e\x1b[1m"]


def check_witness(case, question, one):
    witness = one.witness
    place = witness.class_ if witness.other is None else witness.other
    wanted = oracle.views(case, case.coverings, **question)[witness.object]
    if question["keep"] == "positive-region":
        assert wanted and not oracle.views(case, one.set, **question)[witness.object]
    if question["keep"] == "generalized-decision":
        class_ = case.decision[case.rows[witness.other]]
        assert class_ in oracle.views(case, one.set, **question)[witness.object] - wanted

    def right(names):
        if question["keep"] in ("positive-region", "generalized-decision"):
            return place not in oracle.joint(case, names)[witness.object]
        return (place in oracle.views(case, names, **question)[witness.object]) == (place in wanted)

    assert not right(one.set)
    assert list(witness.mend) == [c for c in case.coverings if right({*one.set, c})]
    assert witness.changed in (None, len(oracle.changed(case, one.set, **question)))


def check_verdicts(rng, case, system, question):
    reducts, everything = oracle.reducts(case, **question), oracle.selections(case)
    claims = [*rng.sample(everything, min(10, len(everything))), *reducts[: rng.choice([1, 99])]]
    result = satreduct.verify(system, claims, complete=True, shortest=True, engine="sat", **question)
    assert [one.set for one in result.sets] == claims
    for one in result.sets:
        if not oracle.preserves(case, one.set, **question):
            assert one.verdict == "not-preserving"
            check_witness(case, question, one)
        elif one.set in reducts:
            assert (one.verdict, one.witness, one.smaller) == ("reduct", None, None)
        else:
            assert one.verdict == "not-minimal"
            assert one.smaller in reducts and set(one.smaller) < set(one.set)
    criterion = criteria.criterion(system, **question)
    for one in result.sets[:3]:
        alone = judge(criterion, system.selection(one.set))
        assert (alone.verdict, alone.smaller) == (one.verdict, one.smaller)
        if alone.witness:
            check_witness(case, question, alone)
    lacking = set(reducts) - set(claims)
    assert result.complete == (not lacking) and result.missing in (lacking or [None])
    assert result.shortest in reducts and len(result.shortest) == len(reducts[0])
    assert bool(result) == (set(claims) == set(reducts))


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_verdicts(cases, regime, keep):
    for rng, case, system in cases(f"verify {keep} {regime}", 8):
        check_verdicts(rng, case, system, oracle.random_question(rng, case, keep))


def test_verdicts_where_single_removals_mislead(cases):
    for rng, case, system in cases("verify", 4, oracle.non_monotone_case):
        check_verdicts(rng, case, system, {"keep": "topology"})
        judged = satreduct.verify(system, oracle.selections(case), keep="topology").sets
        assert [one.set for one in judged if one.verdict == "reduct"] == oracle.reducts(case, keep="topology")


def test_a_criterion_of_ones_own(cases):
    def lower(case, names):
        votes = {
            (x, d): sum(case.neighbourhoods[c][x] <= members for c in names)
            for x in case.objects
            for d, members in case.members.items()
        }
        return {place for place, many in votes.items() if 2 * many > len(names)}

    for _, case, system in cases("majority", 6):
        wanted, claims = lower(case, case.coverings), oracle.selections(case)
        good = [names for names in claims if lower(case, names) == wanted]
        reducts = [names for names in good if not any(set(other) < set(names) for other in good)]
        claims = list(dict.fromkeys([*claims[:8], *good[-4:], *reducts]))
        result = satreduct.verify(system, claims, keep=MAJORITY, complete=True)
        assert result.complete
        for one in result.sets:
            assert (one.verdict == "reduct") == (one.set in reducts)
            assert one.smaller in (reducts if one.set in good and one.set not in reducts else [None])
            if one.set not in good:
                assert (one.witness.object, one.witness.value) in lower(case, one.set) ^ wanted


def accepted(cnf, drat):
    return dratify.check_proof(dratify.parse_dimacs(cnf), drat).ok


def check_proof(rng, result):
    cnf, drat = (Path(path).read_text() for path in result.proof)
    assert accepted(cnf, drat)
    header, *clauses = (line for line in cnf.splitlines() if not line.startswith("c"))
    del clauses[-rng.randint(1, len(result.sets))]
    assert not accepted("\n".join([f"{header.rpartition(' ')[0]} {len(clauses)}", *clauses]), drat)


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_proofs_check_and_need_every_reduct(cases, regime, keep, tmp_path):
    for rng, case, system in cases(f"proof {keep} {regime}", 3):
        question = oracle.random_question(rng, case, keep)
        reducts, engine = oracle.reducts(case, **question), rng.choice(["sat", "asp", "direct"])
        check_proof(rng, satreduct.verify(system, reducts, proof=tmp_path / "p", engine=engine, **question))
        short = satreduct.verify(system, reducts[1:], proof=tmp_path / "q", engine=engine, **question)
        assert (short.missing, short.proof, list((tmp_path / "q").iterdir())) == (reducts[0], None, [])


def test_a_proof_over_several_budgets(ring, tmp_path, tune):
    tune(proof_conflicts=5)
    system = satreduct.load(ring(18)[0], format="hypergraph")
    listed = satreduct.reducts(system, engine="sat")
    check_proof(random.Random(0), satreduct.verify(system, listed, proof=tmp_path, engine="sat"))


def test_a_timeout_at_any_point_claims_nothing_false(monkeypatch, tmp_path):
    system, outcomes = satreduct.example("houses"), set()
    for patience in range(0, 200, 3):
        ticks = iter(range(patience))

        def check(ticks=ticks):
            if next(ticks, None) is None:
                raise clock.TimeUp

        monkeypatch.setattr(clock, "check", check)
        result = satreduct.verify(system, HOUSES[:2], proof=tmp_path, shortest=True, engine="sat")
        assert not result and not result.complete and result.proof is None
        assert result.stopped == "timeout" or (result.missing, len(result.shortest)) == (HOUSES[2], 2)
        outcomes.add(result.holds)
    assert outcomes == {None, False}


def test_results_pickle_and_show():
    result = satreduct.verify(satreduct.example("houses"), [HOUSES[0], ()], complete=True)
    assert pickle.loads(pickle.dumps(result)) == result
    assert "NOT complete" in repr(result) and "{}: not preserving" in repr(result)


@pytest.mark.parametrize(
    ("sets", "options", "message"),
    [
        (["price", "color"], {}, "collection of names"),
        ([["prize"]], {}, "did you mean 'price'"),
        ([], {"require": "price"}, "unknown keyword"),
        ([], {"keep": MAJORITY, "proof": "unused"}, "needs a CNF"),
    ],
)
def test_bad_calls(sets, options, message):
    with pytest.raises(InputError, match=message):
        satreduct.verify(satreduct.example("houses"), sets, **options)


# Files of sets


@pytest.fixture
def awkward(tmp_path):
    """A table with awkward names, each of which is in a reduct."""
    rows = [[*AWKWARD, "class"], [0] * 13 + ["p"], [1] * 6 + [0] * 7 + ["q"], [0] * 6 + [1] * 7 + ["q"]]
    with (tmp_path / "awkward.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return tmp_path / "awkward.csv"


@pytest.mark.parametrize("form", ["text", "json", "jsonl", "csv"])
@pytest.mark.parametrize("more", [[], ["--epsilon", "1"], ["--max-size", "0"], ["--limit", "1"]])
def test_our_lists_read_back(awkward, tmp_path, form, more):
    path, system = tmp_path / f"sets.{form}", satreduct.load(awkward, decision="class", header=True)
    words = [str(awkward), "--header", "--keep", "discernibility", "--engine", "sat", *more]
    assert run(["reducts", *words, "--format", form, "-o", str(path)]) == 0
    options = {more[0][2:].replace("-", "_"): int(more[1])} if more else {}
    wanted = satreduct.reducts(system, keep="discernibility", engine="sat", **options)
    assert list(map(system.names, read_sets(path, system).selections)) == list(wanted)


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("more", [[], ["--ties"]])
def test_greedy_answers_read_back(houses, tmp_path, form, more):
    path, system = tmp_path / "answer", satreduct.example("houses")
    assert run(["greedy", houses, "--format", form, "-o", str(path), *more]) == 0
    assert list(map(system.names, read_sets(path, system).selections)) == HOUSES[: 3 if more else 1]


@pytest.mark.parametrize("form", ["json", "jsonl", "csv"])
def test_verdicts_read_back(houses, tmp_path, form):
    path, system = tmp_path / "verdicts", satreduct.example("houses")
    assert (
        run(["verify", houses, "--set", "color,price", "--set", "", "--format", form, "-o", str(path)]) == 1
    )
    assert list(map(system.names, read_sets(path, system).selections)) == [("color", "price"), ()]


@pytest.mark.parametrize(
    "content",
    [
        "color,price\nsurroundings\n",
        "# mine\r\n\r\n Price ; COLOR ;\r\n;;\r\nsurroundings;;",
        "color\tprice\rsurroundings\t\r",
        "color price\nsurroundings",
        "{color, price},\n{ surroundings }\n",
        "('color', 'price')\n('surroundings',)\n",
        "R1 = {color, price}\nR2: {surroundings}\n",
        '"color, price"\nsurroundings\n',
        'Reduct\n"color, price"\nsurroundings\n',
        "size;reduct\n2;color, price\n1;surroundings\n",
        "sep=;\ncolor;price\nsurroundings;\n",
        '[["color", "price"], ["surroundings"]]',
        ",surroundings,price,color\n0,False,True,True\n1,True,False,False\n",
        "color;price;surroundings;\n1;1;0;\n0;0;1;\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_as_people_write_them(tmp_path, content, encoding):
    (tmp_path / "sets").write_bytes(content.encode(encoding))
    assert read_sets(tmp_path / "sets", satreduct.example("houses")).selections == [0b0110, 0b1000]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("color\n\ncolor;prize\n", "line 3: unknown covering 'prize'; did you mean 'price'"),
        ("color,price\n1,0\n1,2\n", "line 3: expected 2 cells"),
        ('{"reducts": [["color"], ', "not valid JSON"),
        ('{"reducts": [["color"], 3]}', "set 2: expected an array"),
        ("Preserved: all\n  {color}\n  {color, pri", "line 3: the set has no closing brace"),
        ("color,price\n1,0\n#N/A,1\n", "line 3: expected 2 cells"),
        ("prize\ncolor\n", "line 1: unknown covering"),
        ("colour prize\ncolor\n", "line 1: unknown covering"),
        ("shared aera\ncolor\n", "line 1: unknown covering"),
        ("width, height\ncolor\n", "line 1: unknown covering"),
        ("color, not a name at all\ncolor\n", "line 1: unknown covering"),
        ("Only a title\n", "line 1: unknown covering"),
        ('{"count": 3}', "expected an array of sets"),
    ],
)
def test_bad_lists(tmp_path, content, message):
    (tmp_path / "sets").write_text(content)
    with pytest.raises(InputError, match=message):
        read_sets(tmp_path / "sets", satreduct.example("houses"))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *((empty, ()) for empty in ("", "{}", "[]", "∅")),
        ("a, b", ("a", "b")),
        ('"a, b"', ("a, b",)),
        ('"a, b",ЦЕНА', ("a, b", "цена")),
        ("a, b;b", ("a, b", "b")),
        ("{x}", ("{x}",)),
    ],
)
def test_one_set(awkward, text, names):
    system = satreduct.load(awkward, decision="class", header=True)
    assert system.names(parse_set(text, system)) == names


@pytest.mark.parametrize("title", ["Reducts of the houses, May 2024", "Reducts:", "Table 3: by price;;"])
@pytest.mark.parametrize("body", ["color,price\n", "size;reduct\n2;color, price\n", "color,price\n1,1\n"])
def test_a_title_is_passed_over_with_a_notice(tmp_path, title, body):
    (tmp_path / "sets").write_text(f"{title}\n\n{body}")
    result = satreduct.verify(satreduct.example("houses"), tmp_path / "sets")
    assert [one.set for one in result.sets] == [("color", "price")]
    assert "line 1 is taken for a title" in result.notices[-1]


def test_vertices_are_not_taken_for_flags(ring, tmp_path):
    (tmp_path / "sets.csv").write_text("3,4\n1,\n")
    assert read_sets(tmp_path / "sets.csv", satreduct.load(ring(4)[0], format="hypergraph")).selections == [
        0b1100,
        1,
    ]


# The command


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["--set", "price,surroundings"], 0, "{price, surroundings}: reduct"),
        (["--set", "color,price"], 1, "x3 enters the lower approximation of class support; adding surr"),
        (["--set", "color,price,surroundings"], 1, "it holds the reduct {color, surroundings}"),
        (["--set", "price,surroundings", "--complete"], 1, "it lacks the reduct"),
        (["--set", "price,surroundings", "--complete", "--timeout", "0"], 3, "INCOMPLETE"),
        (["--set", "prize"], 2, "did you mean 'price'"),
        ([], 2, "nothing to verify"),
    ],
)
def test_statuses(houses, capsys, words, status, text):
    assert run(["verify", houses, *words]) == status
    assert text in capsys.readouterr()[status == 2]


def test_a_hypergraph_from_a_pipe(command, ring):
    words = [ring(4)[0], "--from", "hypergraph", "--sets", "-", "--complete", "--format", "json"]
    done = command("verify", *words, input="1 3\n2 4\n1 2\n")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["complete"], answer["holds"]) == (1, True, False)
    assert [one["verdict"] for one in answer["sets"]] == ["reduct", "reduct", "not-preserving"]
    assert answer["sets"][2]["witness"]["mend"] == ["3", "4"]
