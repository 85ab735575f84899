"""The classifiers, and what they see of a table. scikit-learn is imported only once one is asked for."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple, Self

import numpy as np

from satreduct.errors import InputError, option, unknown
from satreduct.experiments.cells import Argument, Place, tolerated
from satreduct.model.bits import Bools, Indices
from satreduct.model.columns import Column
from satreduct.model.domain import Floats
from satreduct.model.fingerprint import digest
from satreduct.model.system import System

DENSE = 10_000_000  # cells of a one-hot matrix, past which it is sparse
MOST_CATEGORIES = 100  # of a column, where such a matrix goes to an estimator that takes no sparse one
TALL = 2000  # rows, past which a fit runs apart, where it can be stopped


class Learner(NamedTuple):
    title: str
    module: str
    estimator: str
    parameters: dict[str, int]
    scaled: bool = True


CLASSIFIERS = {
    "knn": Learner("3-NN", "neighbors", "KNeighborsClassifier", {"n_neighbors": 3}),
    "cart": Learner("CART", "tree", "DecisionTreeClassifier", {}, scaled=False),
    "svm": Learner("SVM", "svm", "SVC", {}),
    "bayes": Learner("naive Bayes", "naive_bayes", "GaussianNB", {}),
}


def name_of(classifier: Any) -> str:
    return classifier.rpartition(":")[2] if isinstance(classifier, str) else type(classifier).__name__


def check(classifier: Any) -> None:
    if find_spec("sklearn") is None:
        raise InputError("classifiers need scikit-learn: pip install 'satreduct[sklearn]'")
    if isinstance(classifier, str):
        if classifier not in CLASSIFIERS:
            raise unknown("classifier", classifier, CLASSIFIERS)
    elif isinstance(classifier, type) or not hasattr(classifier, "fit"):
        raise InputError(f"a classifier is a name or an estimator, such as SVC(C=10), not {classifier!r}")


@dataclass(frozen=True, eq=False)
class Features(Argument):
    """The columns before any cut, each row's class, and the fold that tests it.

    A column of floats holds numbers, with NaN where one is missing. Any other holds the ranks of its texts.
    """

    columns: tuple[Floats | Indices, ...]
    classes: Indices
    folds: Indices

    @classmethod
    def of(cls, system: System, folds: int, seed: int) -> Self:
        from sklearn.model_selection import StratifiedKFold

        assert system.decision is not None
        labels: Any = system.classes
        with suppress(ValueError):
            labels = list(map(float, labels))
        classes = _ranks(labels)[system.decision]
        if (largest := np.bincount(classes).max()) < folds:
            raise InputError(
                f"{option('folds', folds)} is more than the {largest} objects of the largest class"
            )
        places = np.zeros(len(classes), np.intp)
        with warnings.catch_warnings(action="ignore"):  # A small class is absent from some folds.
            splits = StratifiedKFold(folds, shuffle=True, random_state=seed).split(classes, classes)
            for fold, (_, test) in enumerate(splits):
                places[test] = fold
        return cls(tuple(_values(column.uncut or column) for column in system.columns), classes, places)

    def only(self, columns: list[int]) -> "Features":
        return replace(self, columns=tuple(self.columns[c] for c in columns))

    @property
    def place(self) -> Place:
        return Place.APART if len(self.classes) > TALL else Place.OURS

    @cached_property
    def key(self) -> str:  # type: ignore[override]
        cells = (column.view(np.uint64) for column in self.columns)
        return digest([column.dtype.kind for column in self.columns], self.classes, self.folds, *cells)


def _ranks(values: Any) -> Indices:
    return np.argsort(sorted(range(len(values)), key=values.__getitem__)).astype(np.int64)


def _values(column: Column) -> Floats | Indices:
    numbers = column.domain.numbers
    if numbers is not None and not column.domain.notation.nominal:
        return np.append(numbers.floats, np.nan)[column.codes]
    return _ranks(column.texts)[column.codes] if column.domain.texts else column.codes.astype(np.int64)


def _encoded(columns: Sequence[Floats | Indices], train: Bools, scaled: bool, takes_sparse: bool) -> Any:
    """The columns in their order, as the training rows alone suggest."""
    from scipy import sparse
    from sklearn.impute import SimpleImputer
    from sklearn.preprocessing import MinMaxScaler, OneHotEncoder

    numbers = [c for c, column in enumerate(columns) if column.dtype.kind == "f"]
    texts = [c for c, column in enumerate(columns) if column.dtype.kind != "f"]
    widths = [len(np.unique(columns[c][train])) for c in texts]
    large = len(train) * sum(widths) > DENSE
    blocks, owners = [], list(numbers)
    if numbers:
        block = np.column_stack([columns[c] for c in numbers])
        if np.isnan(block).any():
            block = SimpleImputer(keep_empty_features=True).fit(block[train]).transform(block)
        blocks.append(MinMaxScaler().fit(block[train]).transform(block) if scaled else block)
    if texts:
        most = MOST_CATEGORIES if large and not takes_sparse else max(widths) + 1
        encoder = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=most, sparse_output=large and takes_sparse
        )
        block = np.column_stack([columns[c] for c in texts])
        blocks.append(encoder.fit(block[train]).transform(block))
        owners += np.repeat(texts, np.minimum(widths, most)).tolist()
    order = np.argsort(owners, kind="stable")
    if large and takes_sparse:
        return sparse.hstack([*map(sparse.csr_matrix, blocks)], "csr")[:, order]
    return np.hstack(blocks)[:, order]


def _estimator(classifier: Any, seed: int) -> Any:
    from sklearn.base import clone

    if isinstance(classifier, str):
        learner = CLASSIFIERS[classifier]
        made = getattr(import_module(f"sklearn.{learner.module}"), learner.estimator)(**learner.parameters)
    else:
        made = clone(classifier, safe=False)
    names = made.get_params() if hasattr(made, "get_params") else ()
    seeds = {name: seed for name in names if name.rpartition("__")[2] == "random_state"}
    return made.set_params(**seeds) if seeds else made


@cache
def thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    for module in ("impute", *(learner.module for learner in CLASSIFIERS.values())):
        import_module(f"sklearn.{module}")  # It finds only the libraries that are loaded.
    return ThreadpoolController()


def score(classifier: Any, features: Features, fold: int, seed: int) -> list[float]:
    """The accuracy and the macro-F1 on one fold. Without a column, the commonest class is predicted."""
    from sklearn import config_context
    from sklearn.metrics import accuracy_score, f1_score
    from sklearn.utils import get_tags

    train, classes, model = features.folds != fold, features.classes, _estimator(classifier, seed)
    scaled = not isinstance(classifier, str) or CLASSIFIERS[classifier].scaled
    predicted = np.full((~train).sum(), np.bincount(classes[train]).argmax())
    # On one thread, ties among neighbours fall alike on every machine.
    with (
        thread_pools().limit(limits=1),
        warnings.catch_warnings(action="ignore"),
        config_context(working_memory=64),  # MB, for the distances of sparse rows
    ):
        if features.columns:
            takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
            matrix = _encoded(features.columns, train, scaled, takes_sparse)
            tolerated(lambda: model.fit(matrix[train], classes[train]), "a classifier")
            predicted = np.ravel(tolerated(lambda: model.predict(matrix[~train]), "a classifier"))
        truth = classes[~train]
        return [float(accuracy_score(truth, predicted)), float(f1_score(truth, predicted, average="macro"))]
