"""Criteria and heuristics that users bring in Python."""

import gc
import json
import random
import weakref
from collections import Counter
from itertools import combinations

import oracle
import pytest

import satreduct
from satreduct import Criterion, InputError


def table(width):
    return satreduct.load({name: ["u", "v"] for name in "abcdefg"[:width]}, no_decision=True, no_id=True)


def predicates(seed, monotone, many=25):
    """(generator, system, the good selections, the reducts by brute force), for arbitrary predicates."""
    for number in range(many):
        rng = random.Random(f"{seed} {number}")
        system = table(rng.randint(1, 7))
        every = [names for k in range(system.width + 1) for names in combinations(system.coverings, k)]
        density = rng.choice([0, 0.05, 0.2, 0.5])
        good = {names for names in every if rng.random() < density * (0.1 + len(names)) / 3}
        if monotone:
            good = {names for names in every if any(set(names) >= set(other) for other in good)}
        minimal = [a for a in every if a in good and not any(set(b) < set(a) for b in good)]
        yield rng, system, good, minimal


def counting(good, monotone):
    calls = Counter()

    def preserves(names):
        calls[names] += 1
        return names in good

    return Criterion(preserves, monotone=monotone), calls


@pytest.mark.parametrize("monotone", [True, False])
@pytest.mark.parametrize("engine", ["auto", "sat", "asp", "search", "direct"])
def test_any_predicate_equals_brute_force_and_is_asked_once(engine, monotone, tmp_path):
    if engine == "search" and not monotone:
        with pytest.raises(InputError, match="not monotone"):
            satreduct.reducts(table(2), keep=Criterion(bool), engine=engine)
        return
    (tmp_path / "w.lp").write_text(':- not selected("a").')
    for rng, system, good, expected in predicates(engine, monotone):
        name = rng.choice(system.coverings)
        options, wanted = rng.choice(
            [
                ({}, expected),
                ({"require": name}, [r for r in expected if name in r]),
                ({"forbid": name}, [r for r in expected if name not in r]),
                ({"max_size": 2}, [r for r in expected if len(r) <= 2]),
                ({"shortest": True}, [r for r in expected if len(r) == len(expected[0])]),
                ({"where": tmp_path / "w.lp"}, [r for r in expected if "a" in r]),
            ]
        )
        keep, calls = counting(good, monotone)
        found = satreduct.reducts(system, keep=keep, engine=engine, **options)
        assert (list(found), found.complete) == (wanted, True), (options, good)
        assert max(calls.values(), default=1) == 1


@pytest.mark.parametrize("monotone", [True, False])
def test_the_analyses_take_a_predicate(monotone):
    for rng, system, good, expected in predicates("analyses", monotone):
        sets = [tuple(name for name in system.coverings if rng.random() < 0.6) for _ in range(5)]
        keep, calls = counting(good, monotone)
        verified = satreduct.verify(system, [*expected, *sets], keep=keep, complete=True, shortest=True)
        assert verified.complete and max(calls.values()) == 1
        assert [one.verdict for one in verified.sets[len(expected) :]] == [
            "reduct" if names in expected else "not-minimal" if names in good else "not-preserving"
            for names in sets
        ]
        assert satreduct.summary(system, keep=keep).sizes == Counter(map(len, expected))
        assert satreduct.core(system, keep=keep) == tuple(
            name for name in system.coverings if expected and all(name in reduct for reduct in expected)
        )
        calls.clear()
        checked = satreduct.cross_check(system, keep=keep)
        assert checked.passed and checked.soundness and checked.completeness and max(calls.values()) == 1
        for algorithm in ("belief", "elimination", "quickreduct", "johnson") if monotone and expected else ():
            assert satreduct.greedy(system, keep=keep, algorithm=algorithm).answers[0].reduct in expected


@pytest.mark.parametrize("engine", ["sat", "asp", "search", "direct"])
def test_a_false_claim_of_monotony_shows_the_two_selections(engine):
    with pytest.raises(InputError, match=r"accepts \{\w, \w\} and rejects its superset \{\w, \w, \w"):
        satreduct.reducts(
            table(6), keep=Criterion(lambda names: len(names) == 2, monotone=True), engine=engine
        )


def test_a_predicate_that_returns_nothing_is_refused():
    with pytest.raises(InputError, match="returned None"):
        satreduct.reducts(table(2), keep=Criterion(lambda names: None))


def test_a_checkpoint_needs_the_predicate_in_a_file(tmp_path):
    with pytest.raises(InputError, match="put yours in a file"):
        satreduct.reducts(table(2), keep=Criterion(bool), checkpoint=tmp_path / "c.db")


OWN = """
import satreduct

def enough(names, system):
    return satreduct.quality(system, names, keep="positive-region") == 1

mine = satreduct.Criterion(enough, monotone=True)

def broken(names):
    return open("no such file")

def everything(system):
    return system.coverings
"""


def test_the_command_takes_a_file(command, houses, tmp_path):
    (own := tmp_path / "own.py").write_text(OWN)
    expected = satreduct.reducts(satreduct.load(houses, decision=-1), keep="positive-region")
    for name in ("mine", "enough"):
        done = command("reducts", houses, "--keep", f"{own}:{name}", "--format", "json")
        assert json.loads(done.stdout)["reducts"] == list(map(list, expected))
    done = command("reducts", houses, "--keep", f"{own}:broken")
    assert (
        done.returncode not in (0, 1) and "Traceback" in done.stderr and 'open("no such file")' in done.stderr
    )
    assert "did you mean 'mine'" in command("reducts", houses, "--keep", f"{own}:mien").stderr
    done = command("greedy", houses, "--method", f"{own}:everything", "--format", "json")
    assert {"algorithm": "everything", "verdict": "not-minimal"}.items() <= json.loads(done.stdout).items()


def test_a_users_heuristic_is_judged_under_any_criterion(cases):
    for rng, case, system in cases("heuristic", 30):
        keep, names = rng.choice(oracle.CRITERIA), rng.choice(oracle.selections(case))
        found = satreduct.greedy(system, keep=keep, methods={"mine": lambda _, names=names: names})
        good = oracle.preserves(case, names, keep=keep)
        verdict = "reduct" if names in oracle.reducts(case, keep=keep) else "not-minimal"
        assert (found.algorithm, found.verdict) == ("mine", verdict if good else "not-preserving")


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_quality_is_the_dependency_or_the_share_of_unchanged_views(cases, keep):
    for rng, case, system in cases(("quality", keep), 15):
        for names in rng.choices(oracle.selections(case), k=3):
            if keep in ("optimistic-lower", "positive-region"):
                many = sum(map(bool, oracle.views(case, names, keep).values()))
            else:
                many = len(case.objects) - len(oracle.changed(case, names, keep=keep))
            assert satreduct.quality(system, names, keep=keep) == many / len(case.objects)


def test_quality_does_not_keep_a_system_alive():
    system = satreduct.example("iris")
    assert satreduct.quality(system, system.coverings, keep="positive-region") == 1
    alive = weakref.ref(system)
    del system
    gc.collect()
    assert alive() is None


def test_the_quality_is_asked_once_too():
    calls = Counter()

    def quality(names):
        calls[names] += 1
        return min(len(names), 3)

    keep = Criterion(lambda names: len(names) >= 3, monotone=True, quality=quality)
    compared = satreduct.compare([table(6)], keep=keep, methods=["belief", "quickreduct"])
    assert [row.size for row in compared.methods] == [3, 3]
    assert set(calls.values()) == {1}


@pytest.mark.parametrize("ask", [satreduct.reducts, satreduct.compare, satreduct.cross_check])
def test_an_exhausted_iterator_in_a_function_ends_no_loop_of_ours(ask):
    with pytest.raises(RuntimeError, match="your function raised StopIteration") as caught:
        ask(table(3), keep=Criterion(lambda names: next(iter(names))))
    assert isinstance(caught.value.__cause__, StopIteration)


@pytest.mark.parametrize(
    ("name", "loading", "keep"),
    [
        ("grades", {"order": {"absences": "down"}}, "dominance-quality"),
        ("iris", {"radius": "10%", "metric": "euclidean"}, "positive-region"),
    ],
)
def test_a_function_may_read_orders_and_metrics(name, loading, keep):
    def preserves(names, system):
        return satreduct.quality(system, names, keep=keep) == best

    system = satreduct.example(name, **loading)
    best = satreduct.quality(system, system.coverings, keep=keep)
    assert list(satreduct.reducts(system, keep=Criterion(preserves))) == list(
        satreduct.reducts(system, keep=keep)
    )


@pytest.mark.parametrize(("file", "edited"), [("wanted/rare.py", "RARE = 'bc'"), ("least.txt", "2")])
def test_a_checkpoint_notices_what_a_function_imports_or_reads(file, edited, tmp_path):
    files = {
        "mine.py": "from pathlib import Path\nfrom wanted import rare\n"
        "least = int(Path(__file__).with_name('least.txt').read_text())\n"
        "def mine(names): return len(names) >= least and ''.join(names) != rare.RARE",
        "wanted/__init__.py": "",
        "wanted/rare.py": "RARE = 'ab'",
        "least.txt": "1",
    }
    (tmp_path / "wanted").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    system = satreduct.load({name: [1, 2] for name in "abc"}, no_id=True)
    options = {"keep": f"{tmp_path / 'mine.py'}:mine", "checkpoint": tmp_path / "c.db"}
    assert satreduct.count(system, **options) == satreduct.count(system, **options) == 3
    (tmp_path / file).write_text(edited)
    with pytest.raises(InputError, match="other input or options"):
        satreduct.count(system, **options)


@pytest.mark.parametrize(("cells", "order"), [([1, 9], None), ([1, 2], {"a": "down"})])
def test_a_checkpoint_covers_what_a_function_can_read(cells, order, tmp_path):
    (tmp_path / "mine.py").write_text("def mine(names, system): return len(names) > 0")
    options = {"keep": f"{tmp_path / 'mine.py'}:mine", "checkpoint": tmp_path / "c.db"}
    assert satreduct.count(satreduct.load({"a": [1, 2]}, no_id=True), **options) == 1
    with pytest.raises(InputError, match="other input or options"):
        satreduct.count(satreduct.load({"a": cells}, no_id=True, order=order), **options)


@pytest.mark.parametrize("to", ["cnf", "lp", "hypergraph"])
def test_export_advises_no_form_that_would_be_refused(to):
    with pytest.raises(InputError) as caught:
        satreduct.export(table(3), to, keep=Criterion(bool))
    assert "to=" not in str(caught.value)
