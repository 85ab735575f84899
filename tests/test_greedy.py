"""The heuristics against their descriptions, carried out on the oracle."""

import json
import pickle
import random
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import oracle
import oracle_distances
import oracle_graded
import pytest

import satreduct
from satreduct import clock
from satreduct.analysis.greedy import ALGORITHMS, greedy
from satreduct.cli.main import run
from satreduct.criteria import criterion
from satreduct.errors import InputError
from satreduct.reading.load import load
from satreduct.theory import evidence
from satreduct.theory import greedy as theory
from satreduct.theory.neighbourhoods import Space

HOUSES = Path(__file__).parents[1] / "data" / "houses.csv"


@pytest.fixture
def houses():
    return load(HOUSES, decision="opinion")


def expected(case, algorithm, question):
    """The answer of each way to break ties, beginning with that of always taking the first."""
    everything = frozenset(case.coverings)
    preserving = {frozenset(s) for s in oracle.selections(case) if oracle.preserves(case, s, **question)}
    if algorithm == "elimination":
        selection = everything
        for c in case.coverings:
            selection -= {c} if selection - {c} in preserving else set()
        return [selection]
    hitting = [set(s) for s in oracle.selections(case) if everything - set(s) not in preserving]
    clauses = [clause for clause in hitting if not any(other < clause for other in hitting)]

    def cost(selection):
        if algorithm == "johnson":
            return sum(not clause & selection for clause in clauses)
        return len(oracle.changed(case, selection, **question))

    answers = {}

    def follow(selection):
        if selection not in answers:
            answers[selection] = selection in preserving
            costs = {c: cost(selection | {c}) for c in case.coverings if c not in selection}
            for c in [] if answers[selection] else costs:
                if costs[c] == min(costs.values()):
                    follow(selection | {c})

    follow(frozenset(c for c in everything if algorithm == "belief" and everything - {c} not in preserving))
    return [selection for selection, done in answers.items() if done]


@pytest.mark.parametrize("keep", oracle.MONOTONE)
def test_answers_and_verdicts(tmp_path, regime, keep):
    rng = random.Random(f"{keep} {regime}")
    for _ in range(8):
        case = oracle.random_case(rng)
        system, question = load(case.write(tmp_path), **case.options), oracle.random_question(rng, case, keep)
        reducts = oracle.reducts(case, **question)
        for algorithm in ALGORITHMS:
            found = greedy(system, algorithm=algorithm, ties=algorithm != "elimination", **question)
            assert found.complete
            answers, wanted = (
                [frozenset(a.selection) for a in found.answers],
                expected(case, algorithm, question),
            )
            assert answers[0] == wanted[0] and Counter(answers) == Counter(wanted)
            for answer in found.answers:
                assert answer.verdict == ("reduct" if answer.selection in reducts else "not-minimal")
                assert answer.reduct in reducts and set(answer.reduct) <= set(answer.selection)
                spare = [
                    c
                    for c in answer.selection
                    if oracle.preserves(case, {*answer.selection} - {c}, **question)
                ]
                assert list(answer.redundant) == spare
        definitions = criterion(system, **question).plain
        core = theory.core(definitions, system.everything)
        selection = theory.algorithm_2(definitions, definitions.changed, system.everything, core).answer()
        found = greedy(system, **question)
        assert (system.names(core), system.names(selection)) == (tuple(found.core), found.selection)
        assert set(found.core) == set(case.coverings).intersection(*reducts)


@pytest.mark.parametrize("algorithm", ["belief", "quickreduct"])
def test_gains_are_the_papers_significance_from_the_empty_selection_on(tmp_path, algorithm):
    rng = random.Random(algorithm)
    for _ in range(30):
        case = oracle.random_case(rng)
        system = load(case.write(tmp_path), **case.options)
        space, found = Space(system), greedy(system, algorithm=algorithm, keep="pessimistic-lower")
        selection = system.selection(found.core or ())
        assert found.belief == evidence.total_belief(space, selection)
        assert found.full_belief == evidence.total_belief(space, system.everything)
        for name, gain in (found.core or {}).items():
            c = system.coverings.index(name)
            assert gain == evidence.significance(space, c, system.everything ^ 1 << c) > 0
        for step in found.steps:
            for name, gain in step.gains.items():
                assert gain == evidence.significance(space, system.coverings.index(name), selection)
            selection |= system.selection(step.covering)
            assert step.belief == evidence.total_belief(space, selection)


@pytest.mark.parametrize("algorithm", ["belief", "quickreduct"])
def test_the_upper_approximation_shows_plausibility(tmp_path, algorithm):
    rng = random.Random(algorithm)
    for _ in range(20):
        case = oracle.random_case(rng)
        system = load(case.write(tmp_path), **case.options)
        space, found = Space(system), greedy(system, algorithm=algorithm, keep="pessimistic-upper")
        selections = [system.selection(found.core or ())]
        for step in found.steps:
            selections.append(selections[-1] | system.selection(step.covering))
        expected = [sum(evidence.plausibility(space, s, each) for each in space.classes) for s in selections]
        assert [found.plausibility, *(step.plausibility for step in found.steps)] == expected
        assert found.full_plausibility == expected[-1] not in expected[:-1]
    assert "All coverings give a plausibility of" in found.render()
    assert greedy(system, keep="optimistic-upper").full_plausibility is None


KINDS = [
    *((oracle, keep) for keep in oracle.MONOTONE),
    *((oracle_distances, keep) for keep in ("fuzzy-rough", "positive-region", "discernibility")),
    *((oracle_graded, keep) for keep in (*oracle_graded.DOMINANCE, *oracle_graded.MEASURES)),
]


@pytest.mark.parametrize(("source", "keep"), KINDS)
def test_the_gains_of_one_pass_are_those_of_trying_each_covering(cases, tune, source, keep):
    make = oracle.random_case if source is oracle else lambda rng: source.random_case(rng, keep)
    judged = 0
    for rng, case, system in cases(keep, 40, make):
        tune(greedy_steps=1e9, heaviest_weight=rng.choice([200, 1 << 29]))
        if source is oracle_distances:
            question = source.random_question(rng, keep)
            tune(kept_terms=rng.choice([0, 1000, 1000]), pair_block=20)
        else:
            question = source.random_question(rng, case, keep)
        bound = criterion(system, **question)
        selections = [0, system.everything, *rng.choices(range(1 << system.width), k=3)]
        for selection in selections if bound.monotone else []:
            for c, gain in bound.lowering.gains(selection, system.everything).items():
                plain = bound.loss(selection & ~(1 << c)) - bound.loss(selection | 1 << c)
                assert gain == (pytest.approx(plain, abs=1e-11) if keep == "entropy" else plain), case
                judged += gain > 0
    assert judged


@pytest.mark.parametrize(("keep", "metric"), [("fuzzy-rough", None), ("positive-region", "manhattan")])
def test_wide_tables_take_the_steps_of_the_plain_algorithm(keep, metric):
    rng = np.random.default_rng(0)
    cells = rng.integers(0, 10**9, (20, 20))
    table = np.column_stack([cells, cells[:, ::-1], rng.integers(0, 2, 20)])
    system = load(table, decision=-1, radius="50%", metric=metric)
    bound = criterion(system, keep=keep)
    core = theory.core(bound.plain, system.everything)
    steps = list(theory.algorithm_2(bound.plain, bound.loss, system.everything, core).steps())
    found = greedy(system, keep=keep)
    assert [list(move.gains.values()) for move in found.steps] == [list(s.gains.values()) for s in steps]
    assert len(steps) > 2 and all(move.tied for move in found.steps)


def test_the_houses(houses):
    found = pickle.loads(pickle.dumps(greedy(houses)))
    assert (found.selection, found.verdict) == (("shared_area", "surroundings"), "reduct")
    assert found.core == {"surroundings": Fraction(1, 6)}
    assert found.steps[0].tied == ("color", "price")
    assert greedy(houses, algorithm="elimination").selection == ("price", "surroundings")


def test_a_limit_marks_the_list_unless_nothing_is_left(houses):
    two, three = (greedy(houses, ties=True, limit=limit) for limit in (2, 3))
    assert (len(two.answers), two.complete, two.stopped) == (2, False, "limit")
    assert (len(three.answers), three.complete) == (3, True)


def test_time_may_run_out_at_any_point(houses, monkeypatch):
    whole, lengths = greedy(houses, ties=True), set()
    for ticks in range(100):
        monkeypatch.setattr(clock, "now", iter(range(10_000)).__next__)
        found = greedy(houses, ties=True, timeout=ticks)
        assert found.answers == whole.answers[: len(found.answers)]
        assert found.stopped == (None if found.complete else "timeout")
        assert (found.verdict is None) == (not found.answers)
        lengths.add(len(found.answers))
    assert lengths == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": "topology"}, "monotone"),
        ({"algorithm": "jonson"}, "did you mean 'johnson'"),
        ({"algorithm": "elimination", "ties": True}, "ties="),
        ({"limit": "two"}, "limit="),
        ({"kep": "topology"}, "did you mean 'keep'"),
        ({"timeout": -1}, "timeout="),
    ],
)
def test_refusals(houses, options, message):
    with pytest.raises(InputError, match=message):
        greedy(houses, **options)


def test_the_command_names_what_is_redundant(tmp_path, capsys):
    path = tmp_path / "clauses.dat"
    path.write_text("1 2 4\n1 3 5\n2 6\n3 7\n")
    command = ["greedy", str(path), "--from", "hypergraph", "--algorithm", "johnson"]
    assert run(command) == 0
    assert "not minimal: 1 can go. It holds the reduct {2, 3}." in capsys.readouterr().out
    assert run([*command, "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["selection"], found["verdict"], found["redundant"]) == (
        ["1", "2", "3"],
        "not-minimal",
        ["1"],
    )


def test_the_command_marks_a_partial_answer(capsys):
    assert run(["greedy", str(HOUSES), "--ties", "--limit", "2"]) == 0
    assert "at least 2 answers" in capsys.readouterr().out
    assert run(["greedy", str(HOUSES), "--timeout", "1e-9"]) == 3
    assert "INCOMPLETE" in capsys.readouterr().out


def test_johnsons_ties_on_many_hypergraphs(tmp_path):
    def follow(clauses, selection):
        counts = Counter(v for clause in clauses if not clause & selection for v in clause)
        best = [v for v, count in counts.items() if count == max(counts.values())]
        return set().union(*(follow(clauses, selection | {v}) for v in best)) if best else {selection}

    rng = random.Random("johnson")
    for _ in range(60):
        edges = {frozenset(rng.sample("123456789", rng.randint(1, 3))) for _ in range(rng.randint(1, 9))}
        (tmp_path / "h.dat").write_text("".join(sorted(" ".join(sorted(edge)) + "\n" for edge in edges)))
        found = greedy(load(tmp_path / "h.dat", format="hypergraph"), algorithm="johnson", ties=True)
        minimal = [edge for edge in edges if not any(other < edge for other in edges)]
        assert Counter(frozenset(a.selection) for a in found.answers) == Counter(follow(minimal, frozenset()))


def test_johnson_does_not_try_every_order_of_a_large_core(tmp_path):
    (tmp_path / "h.dat").write_text("".join(f"{v}\n" for v in range(1, 41)) + "41 42\n")
    found = greedy(load(tmp_path / "h.dat", format="hypergraph"), algorithm="johnson", ties=True, timeout=60)
    assert (len(found.answers), found.complete) == (2, True)


def test_the_heading_has_the_relaxations(capsys):
    assert run(["greedy", str(HOUSES), "--class", "support", "--epsilon", "0.2"]) == 0
    assert (
        "pessimistic-lower, class support, up to 1 object may have a changed view" in capsys.readouterr().out
    )


@pytest.mark.parametrize(
    "answer", [{1, 2}, np.array([2, 1]), [1, -3], ["2", 2], np.array([0, 1, 1, 0, 0]) == 1]
)
def test_integers_are_positions_and_truth_values_are_a_mask(answer):
    system = satreduct.load({name: [0, 1] for name in "12345"}, no_id=True)
    assert greedy(system, keep="indiscernibility", algorithm=lambda _: answer).selection == ("2", "3")


@pytest.mark.parametrize(
    ("answer", "message"),
    [([0, 1, 1, 0], "truth values"), ([True], "one for each"), ([9], "from 0 to"), ([1.0], "no name")],
)
def test_an_answer_that_could_be_misread_is_refused(houses, answer, message):
    with pytest.raises(InputError, match=message):
        greedy(houses, algorithm=lambda _: answer)
