"""`compare` with classifiers: accuracy in the folds, and the place of an answer among the reducts."""

import tracemalloc
from itertools import combinations

import numpy as np
import pytest
from comparing import DATA, IRIS, QUICK, table
from scipy import stats
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import satreduct
from satreduct import Keep
from satreduct.experiments import classifiers, work


def test_a_column_of_many_values_takes_little_memory(monkeypatch):
    codes, rng = np.arange(6000) % 3000, np.random.default_rng(0)
    features = classifiers.Features((rng.random(6000), codes), codes % 2, np.arange(6000) // 3000)
    tree = DecisionTreeClassifier(max_depth=3)
    tracemalloc.start()
    classifiers.score(tree, features, 0, 0)
    classifiers.score(GaussianNB(), features, 0, 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # The whole matrix has 144 MB.
    small = (codes[:90] % 7, rng.random(90), codes[:90] % 3)
    dense = classifiers._encoded(small, codes[:90] < 60, True, True)
    monkeypatch.setattr(classifiers, "DENSE", 0)
    assert (classifiers._encoded(small, codes[:90] < 60, True, True).toarray() == dense).all()


def test_a_definition_is_called_on_each_training_fold():
    heights = []

    @satreduct.definition
    def noting(system):
        heights.append(len(system.objects))
        return Keep(view=lambda shares: shares == 1)

    given = {"bins": 3, "methods": (), "classifiers": "cart", "folds": 3, "jobs": 1}
    own, ours = (satreduct.compare(**IRIS | {"keep": keep}, **given) for keep in (noting, "positive-region"))
    assert heights.count(100) >= 3 and set(heights) == {100, 150}
    assert [row.folds for row in own.accuracy] == [row.folds for row in ours.accuracy]


def rows_of(columns, rows):
    return {name: [cells[row] for row in rows] for name, cells in columns.items()}


def reference(columns, select, estimator, scaled, seed, folds=3):
    """Each fold's accuracy, macro-F1 and selection, with scikit-learn's own encoders."""
    y, found = np.array(columns["class"]), []
    for train, test in StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y):
        chosen, parts = select(rows_of(columns, train)), []
        for name in (name for name in columns if name in chosen):
            x = np.array(columns[name])[:, None]
            coder = (
                OneHotEncoder(handle_unknown="ignore", sparse_output=False)
                if name == "a1"
                else MinMaxScaler()
            )
            parts.append(coder.fit(x[train]).transform(x) if scaled or name == "a1" else x)
        x = np.hstack(parts)
        said = estimator.fit(x[train], y[train]).predict(x[test])
        found.append(((said == y[test]).mean(), f1_score(y[test], said, average="macro"), set(chosen)))
    return list(zip(*found, strict=True))


@pytest.mark.parametrize("cutting", [{"bins": 4}, {"binning": "discernibility"}, {"radius": "15%"}])
def test_accuracy_is_that_of_scikit_learn_on_the_training_rows_alone(cutting):
    columns, keep = table(1), "positive-region"
    estimators = {
        "knn": KNeighborsClassifier(3),
        "cart": DecisionTreeClassifier(random_state=7),
        "svm": SVC(),
        "bayes": GaussianNB(),
        "SGDClassifier": SGDClassifier(random_state=7),
    }

    def load(rows):
        return satreduct.load(rows, decision="class", **cutting)

    methods = {
        "all": lambda rows: list(rows)[:-1],
        "shortest": lambda rows: satreduct.reducts(load(rows), keep=keep, shortest=True)[0],
        "belief": lambda rows: satreduct.greedy(load(rows), keep=keep).selection,
    }
    classifiers = [*list(estimators)[:4], SGDClassifier()] if "bins" in cutting else ["cart"]
    result = satreduct.compare(
        load(columns), keep=keep, methods="belief", classifiers=classifiers, folds=3, seed=7, jobs=1
    )
    assert result.complete and len(result.accuracy) == 3 * len(classifiers)
    for row in result.accuracy:
        right, f1, chosen = reference(
            columns, methods[row.method], estimators[row.classifier], row.classifier != "cart", 7
        )
        alike = np.mean([len(a & b) / len(a | b) for a, b in combinations(chosen, 2)])
        assert row.folds == pytest.approx(right)
        assert (row.accuracy, row.accuracy_sd, row.f1, row.size, row.stability) == pytest.approx(
            (np.mean(right), np.std(right, ddof=1), np.mean(f1), np.mean([*map(len, chosen)]), alike)
        )


def test_shuffled_labels_show_chance():
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 2, (60, 3000)), rng.permutation(60) % 2

    def likest(system):
        agreement = [abs((column.codes == system.decision).mean() - 0.5) for column in system.columns]
        return [system.coverings[c] for c in np.argsort(agreement)[-15:]]

    system = satreduct.load(x, decision=y)
    peeking = likest(system)
    methods = {"honest": likest, "peeking": lambda system: peeking}
    keep = satreduct.Criterion(lambda names, system: True, monotone=True)
    result = satreduct.compare(system, keep=keep, methods=methods, classifiers="bayes", folds=5, jobs=1)
    found = {row.method: row.accuracy for row in result.accuracy}
    assert found["peeking"] > 0.85 and all(
        0.3 < found[method] < 0.68 for method in ("honest", "all", "shortest")
    )


def test_a_criterion_that_cannot_be_kept_to_the_training_rows_gets_no_accuracy():
    keep = satreduct.Criterion(lambda names: len(names) > 1, monotone=True)
    result = satreduct.compare([table(0)], **QUICK | {"keep": keep}, classifiers="cart", folds=2, sets=["a0"])
    assert [row.method for row in result.accuracy] == ["all"] and "`system`" in result.problems[0].message


def test_missing_cells_blocks_and_an_empty_selection_can_be_scored(houses):
    holes = table(2) | {"a3": [None, *range(39)], "a4": ["{p,q}", "p", "?", "q"] * 10}
    tables = {"holes": holes, "blocks": DATA / "houses.json"}
    given = {"keep": "positive-region", "methods": {"none": lambda system: ()}, "jobs": 1}
    result = satreduct.compare(tables, unmarked="last", classifiers="bayes", folds=2, **given)
    commonest = max(map(holes["class"].count, holes["class"])) / 40
    assert result.complete and len(result.accuracy) == 6
    assert result.accuracy[2].accuracy == pytest.approx(commonest, abs=0.03)
    assert "largest class" in satreduct.compare(houses, **QUICK, classifiers="knn").problems[0].message


def test_each_answer_is_placed_among_all_reducts():
    columns = table(3)
    given = {"classifiers": "cart", "folds": 3, "sample": 50, "methods": "belief", "sets": {"mine": "a0 a2"}}
    result = satreduct.compare([columns], **QUICK, **given)

    def score(names):
        return round(
            np.mean(reference(columns, lambda _: names, DecisionTreeClassifier(random_state=0), False, 0)[0]),
            9,
        )

    reducts = satreduct.reducts(satreduct.load(columns, decision=-1), keep="positive-region")
    scores = {names: score(names) for names in reducts}
    assert len(scores) > 3 and {row.selection: round(row.score, 9) for row in result.scored} == scores
    chosen = {"shortest": reducts[0]} | {row.method: row.selection for row in result.methods}
    assert [row.method for row in result.percentiles] == list(chosen)
    for row in result.percentiles:
        place = stats.percentileofscore([*scores.values()], score(chosen[row.method]), kind="mean")
        assert (row.percentile, row.among, row.basis) == (pytest.approx(place), len(scores), "all")
    few = satreduct.compare([columns], **QUICK, **given | {"sample": 2})
    assert {(row.among, row.basis) for row in few.percentiles} == {(2, "uniform")}


def test_the_start_of_a_list_is_no_sample(monkeypatch):
    monkeypatch.setattr(work.sampling, "draw", lambda *_: work.sampling.Drawn(None, [3], False, None))
    result = satreduct.compare([table(3)], **QUICK, methods=(), classifiers="cart", folds=2, sample=5)
    assert [(row.percentile, row.timed_out) for row in result.percentiles] == [(None, ("percentile",))]
