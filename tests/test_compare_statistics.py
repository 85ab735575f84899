"""Ranks and tests, against enumeration."""

from itertools import permutations, product
from types import SimpleNamespace

import numpy as np
import pytest
from comparing import QUICK, table

import satreduct
from satreduct.experiments import significance
from satreduct.experiments.scoreboards import Entry, Observed, Scoreboard


def board(values, measure="accuracy"):
    observed = [
        Observed(f"t{t}", "", f"m{m}", Entry(v, preserves=v != np.inf))
        for t, row in enumerate(values)
        for m, v in enumerate(row)
    ]
    return Scoreboard(
        "k", measure, None, observed, [SimpleNamespace(table=one.table, setting="") for one in observed]
    )


def test_ranks_and_tests_on_many_tables():
    values = np.random.default_rng(0).permuted(np.tile(np.arange(5), (30, 1)), axis=1) + np.arange(5) / 0.9
    _, ranks, friedman = significance.ranking(board([*values.tolist(), [None, 1, 2, 3, 4]]), "m1")
    places = np.mean([[sum(other >= value for other in row) for value in row] for row in values], axis=0)
    assert [rank.rank for rank in ranks] == pytest.approx(places)
    statistic = 12 * 30 / (5 * 6) * (sum(places**2) - 5 * 6**2 / 4)
    tail = np.exp(-statistic / 2) * (1 + statistic / 2)  # of chi-square with four degrees of freedom
    assert (friedman.statistic, friedman.p) == pytest.approx((statistic, tail))
    assert friedman.critical_difference == pytest.approx(2.728 * (5 * 6 / (6 * 30)) ** 0.5, abs=1e-3)
    for m in (0, 2, 3, 4):
        lead, rank = values[:, m] - values[:, 1], ranks[m]
        assert (rank.wins, rank.ties, rank.losses) == (sum(lead > 0), sum(lead == 0), sum(lead < 0))
        assert rank.p <= rank.holm
    assert significance.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def enumerated_wilcoxon(differences):
    sizes = [abs(d) for d in differences if d]
    ranks = [(sum(s < size for s in sizes) + sum(s <= size for s in sizes) + 1) / 2 for size in sizes]
    seen = abs(np.dot(ranks, np.sign([d for d in differences if d])))
    return np.mean([abs(np.dot(ranks, signs)) >= seen for signs in product((1, -1), repeat=len(ranks))])


def test_wilcoxons_p_is_that_of_all_signs_however_many_tables_tie():
    for ties in (9, 10, 60):
        assert significance.ranking(board([[1, 2]] * 4 + [[1, 1]] * ties), "m0").ranks[1].p == 0.125
    rng = np.random.default_rng(0)
    for _ in range(40):
        right = rng.integers(0, 5, (rng.integers(6, 12), 2))
        _, ranks, _ = significance.ranking(board((100 * right / 30).tolist()), "m0")
        assert ranks[1].p == pytest.approx(enumerated_wilcoxon(right[:, 1] - right[:, 0]))


def test_friedmans_p_is_that_of_all_orders_where_few_tables_tell():
    telling = [[1, 1, 2], [1, 1, 2], [1, 2, 3]]
    places = [[1.5, 1.5, 3], [1.5, 1.5, 3], [1, 2, 3]]
    spreads = [sum(np.sum(rows, axis=0) ** 2) for rows in product(*map(permutations, places))]
    friedman = significance.ranking(board(telling + [[1, 1, 1]] * 10), "m0").friedman
    assert friedman.p == pytest.approx(np.mean(np.array(spreads) >= spreads[0]))


def test_a_mean_over_a_part_of_a_sweep_is_not_ranked():
    def fussy(system, epsilon):
        assert epsilon == 0
        return system.coverings

    given = {"methods": ["belief", fussy], "sweep": "epsilon=0,20 %", "bins": 3}
    result = satreduct.compare([table(0)], **QUICK, **given)
    assert [row.method for row in result.methods] == ["belief", "fussy", "belief"]
    assert "fussy" not in {rank.method for rank in result.ranks}
    assert "n/a is not known" in result.render()
    assert [name for name in result.figures if "sweep" in name] == ["sweep-epsilon-size-positive-region"]


def test_the_statistics_say_why_there_is_no_test(monkeypatch):
    few = significance.ranking(board([[3, np.inf, 2]] * 5, "size"), "m0")
    assert [(rank.rank, rank.p) for rank in few.ranks] == [(2, None), (3, None), (1, None)]
    assert "too few tables" in few.friedman.note
    assert "tie on every table" in significance.ranking(board([[1, 1, 1]] * 6), "m0").friedman.note
    monkeypatch.setattr(significance, "find_spec", lambda name: None)
    assert "satreduct[statistics]" in significance.ranking(board([[1, 2, 3]] * 6), "m0").friedman.note
