"""Users' own ASP files: criteria and constraints."""

import oracle
import pytest
from test_export import answer_sets

import satreduct
from satreduct import resources

MAJORITY = resources.folder("encodings") / "majority.lp"


def majority_reducts(case):
    def views(names):
        return {
            (x, d)
            for x in case.objects
            for d, members in case.members.items()
            if 2 * sum(case.neighbourhoods[c][x] <= members for c in names) > len(names)
        }

    good = [names for names in oracle.selections(case) if views(names) == views(case.coverings)]
    return [names for names in good if not any(set(other) < set(names) for other in good)]


@pytest.mark.parametrize("engine", ["auto", "direct"])
def test_majority_vote_with_and_without_filters(cases, engine):
    for rng, case, system in cases("majority", 40):
        expected, name = majority_reducts(case), rng.choice(case.coverings)
        assert list(satreduct.reducts(system, keep=MAJORITY, engine=engine)) == expected
        holding = [reduct for reduct in expected if name in reduct]
        found = satreduct.reducts(system, keep=MAJORITY, engine=engine, require=[name], shortest=True)
        assert list(found) == [reduct for reduct in holding if len(reduct) == len(holding[0])]


def test_a_criterion_of_ones_own_exports(cases):
    for _, case, system in cases("export", 10):
        assert answer_sets(satreduct.export(system, "lp", keep=MAJORITY)) == sorted(
            map(sorted, majority_reducts(case))
        )


@pytest.mark.parametrize("keep", oracle.CRITERIA)
def test_our_programs_work_as_a_users_own(cases, keep):
    for rng, case, system in cases(keep, 10):
        question = oracle.random_question(rng, case, keep)
        own = question | {"keep": resources.folder("encodings") / f"{keep}.lp"}
        assert list(satreduct.reducts(system, **own)) == oracle.reducts(case, **question)


def test_own_predicates_do_not_meet_ours(tmp_path):
    (tmp_path / "own.lp").write_bytes(
        b"\xef\xbb\xbfchanged(X) :- object(X), selected(C), neighbour(C, X, Y),\r\n"
        b"    decision(X, D), not decision(Y, D).\r\n"
        b"view(X, sure) :- object(X), not changed(X).\r\nweight(1, 9). tolerance(9).\r\n#show changed/1.\r\n"
    )
    (tmp_path / "where.lp").write_text('changed(1;2). covering2("x").\n:- selected("color"), changed(1).')
    found = satreduct.reducts(
        satreduct.example("houses"), keep=tmp_path / "own.lp", where=tmp_path / "where.lp"
    )
    assert list(found) == [("shared_area", "surroundings"), ("price", "surroundings")]


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("keep", "view(X, a) :- object(X)\nview(", r"own.lp:2.*syntax error"),
        ("keep", "\nview(X, Y) :- object(X).", r"own.lp:2.*unsafe"),
        ("keep", "{ view(X, a) } :- object(X).", "not determined"),
        (
            "keep",
            'view(1, a) :- selected("color"), not b. b :- selected("color"), not view(1, a).',
            "not determined",
        ),
        ("keep", "view(1, a) :- not view(1, a).", "not determined"),
        ("keep", 'view(1, a). :- selected("color"), not selected("price").', "--where"),
        ("keep", "seen(X) :- object(X).", "no rule defines view"),
        ("keep", "view(X, a) :- objekt(X).", "did you mean 'object/1'"),
        ("keep", "view(D, X) :- decision(X, D).", "not an object"),
        ("keep", "view(X, D + 1) :- decision(X, D).", "undefined"),
        ("where", ':- selected("colour").', "did you mean 'color'"),
        ("where", ":- selected(color).", "in quotes"),
        ("where", 'selected("color").', "no rule may define"),
        ("where", "#script (python)\nprint(1)\n#end.", "only rules"),
        ("where", "#minimize { 1, C : selected(C) }.", "only rules"),
    ],
)
def test_a_bad_program_gets_a_clear_error(tmp_path, option, text, message):
    (tmp_path / "own.lp").write_text(text)
    with pytest.raises(satreduct.InputError, match=message):
        satreduct.reducts(satreduct.example("houses"), **{option: tmp_path / "own.lp"})
