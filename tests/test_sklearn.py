"""The selector, against scikit-learn's own checks and the oracle."""

import pickle
from fractions import Fraction

import numpy as np
import oracle
import pandas
import polars
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from satreduct import IncompleteError, InputError, sklearn
from satreduct.sklearn import ReductSelector

pytestmark = pytest.mark.filterwarnings("ignore:.*bins=", "ignore:No features were selected")
PARITY = np.array([[a, b, a ^ b, a ^ b] for a in (0, 1) for b in (0, 1)]), [0, 1, 1, 0]


@parametrize_with_checks([ReductSelector(), ReductSelector("indiscernibility", bins=3)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("ties", [1, 256])
def test_it_takes_the_first_of_the_best_reducts(cases, monkeypatch, ties):
    monkeypatch.setattr(sklearn, "TIES", ties)
    for rng, case, _ in cases("selector", 60, lambda rng: oracle.random_case(rng, "mixed")):
        if {"group", "subsets"} & set(case.options) or "?" in case.decision:
            continue
        keep = rng.choice(oracle.CRITERIA)
        cost = rng.choice([None, {name: rng.choice(["0", "0.1", "0.2", "0.3"]) for name in case.columns}])
        options = {key: value for key, value in case.options.items() if key != "decision"}
        selector = ReductSelector(keep, cost=cost, engine="sat", **options)
        selector.fit(pandas.DataFrame(case.columns), case.decision)
        ranked = [
            (sum(Fraction(cost[name]) for name in names) if cost else len(names), names)
            for names in oracle.reducts(case, keep=keep)
        ]
        assert tuple(selector.get_feature_names_out()) == selector.reduct_ == min(ranked)[1]


def test_in_a_grid_search():
    X, y = load_iris(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(ReductSelector(radius="10%"), DecisionTreeClassifier(random_state=0))
    grid = {"reductselector__radius": ["5%", "10%"], "reductselector__epsilon": [None, 0.1]}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).score(X, y) == search.score(X, y)


@pytest.mark.parametrize("frames", [pandas, polars])
def test_frames_keep_their_names_and_a_column_of_names_is_no_feature(frames):
    X = frames.DataFrame({"id": ["p", "q", "r"], "a, b": ["u", "u", None], "Größe": ["Aa", "AA", "AA"]})
    selector = ReductSelector(cost=[0, 1, 1]).set_output(transform=frames.__name__).fit(X, ["k", "NA", "NA"])
    assert selector.get_support().tolist() == [False, False, True]
    assert list(selector.transform(X).columns) == ["Größe"]


@pytest.mark.parametrize(
    ("options", "reduct"),
    [
        ({}, ("x2",)),
        ({"forbid": 2}, ("x3",)),
        ({"require": "x0"}, ("x0", "x1")),
        ({"cost": [1, 1, 3, 2.5]}, ("x0", "x1")),
        ({"cost": {2: 3}}, ("x3",)),
        ({"radius": {2: 1}, "n_jobs": -1}, ("x3",)),
        ({"radius": {"x2": 1}}, ("x3",)),
    ],
)
def test_features_by_position(options, reduct):
    assert ReductSelector(**options).fit(*PARITY).reduct_ == reduct


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": [0, 2]}, "no reduct"),
        ({"forbid": 4}, "no feature at position 4"),
        ({"cost": [1, 2]}, "each of 4 features"),
        ({"keep": "positive"}, "positive-region"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        ReductSelector(**options).fit(*PARITY)


def test_a_timeout_leaves_it_unfitted():
    selector = ReductSelector().fit(*PARITY).set_params(timeout=0)
    with pytest.raises(IncompleteError):
        selector.fit(*PARITY)
    with pytest.raises(NotFittedError):
        selector.transform(PARITY[0])


def test_continuous_numbers():
    X = np.random.default_rng(0).random((60, 3))
    with pytest.warns(UserWarning, match="bins="):
        ReductSelector().fit(X, X[:, 1] > 0.5)
    with pytest.raises(InputError, match="continuous"):
        ReductSelector().fit(X, X[:, 1])


@pytest.mark.parametrize(
    "options", [{"cost": {" b ": 2}}, {"forbid": " b "}, {"radius": {" b ": 1}}, {"radius": {1: 1}}]
)
def test_every_option_takes_a_feature_as_the_frame_names_it(options):
    X = pandas.DataFrame({"id": ["p", "q"], " b ": [0, 1], "c ": [0, 1]})
    assert ReductSelector().fit(X, [0, 1]).reduct_ == (" b ",)
    assert ReductSelector(**options).fit(X, [0, 1]).reduct_ == ("c ",)


def test_a_missing_class_is_refused():
    with pytest.raises(InputError, match="no class"):
        ReductSelector().fit(PARITY[0], ["p", None, "q", "p"])
