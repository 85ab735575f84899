"""A scikit-learn feature selector that keeps a reduct."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted

from satreduct import clock, criteria, progress, tuning
from satreduct.engines.schedule import cores
from satreduct.errors import IncompleteError, InputError, Notice, option
from satreduct.flags import checked
from satreduct.model.bits import Bools
from satreduct.model.domain import Floats
from satreduct.model.numbers import Number
from satreduct.model.system import System
from satreduct.reading import cuts
from satreduct.reading.identifiers import without_identifiers
from satreduct.reading.options import several
from satreduct.sklearn import candidates, inputs, screening
from satreduct.sklearn.relevance import Relevance
from satreduct.solve.question import Question, TimeoutOptions

_READING = ("radius", "metric", "bins", "binning", "cuts", "nominal", "missing")
_CRITERION = ("keep", "epsilon", "beta", "t_norm", "const")


class ReductSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the features of a reduct: the one that should generalise best, or a shortest or cheapest one.

    A fit is repeatable. A feature is given by its name in a frame, or by its position.

    Parameters
    ----------
    keep : str or satreduct.Criterion, default="positive-region"
        The criterion to preserve: a name, the path of an ASP program, or your own.
    class_, epsilon, beta, t_norm, const : optional
        The criterion's keywords, as in `satreduct.reducts`.
    shortest : bool, default=False
        Choose among the reducts that are proven shortest.
    cost : dict or array of shape (n_features,), optional
        Choose among those of least total cost. A feature that a dict leaves out costs 1.
    scoring : callable, optional
        `scoring(X, y)` rates the training columns of a candidate, and more is better. The default is the
        leave-one-out likelihood of naive Bayes.
    require, forbid : feature or list of features, optional
        Choose among the reducts that hold, or lack, these features.
    radius, metric, bins, binning, cuts, nominal, order : optional
        How numbers compare, as in `satreduct.load`. By default a feature of more than ten numbers is cut so
        that it keeps what it could tell. `order` has the classes' order under the key "decision".
    missing : {"value", "any", "drop"}, default="value"
        A missing cell is a value of its own, matches any value, or leaves its sample out of the fit.
    no_id : bool, default=False
        Let features that look like identifiers be chosen too.
    engine : {"auto", "sat", "asp", "search", "direct"}, default="auto"
    timeout : float, optional
        Seconds after which `fit` keeps its best reduct so far, and warns. If it has none five seconds later,
        it raises `satreduct.IncompleteError`.
    n_jobs : int, optional
        Cores to use. None means 1, and -1 all.

    Attributes
    ----------
    support_ : ndarray of shape (n_features,)
        Which features are kept.
    reduct_ : tuple of str
        Their names.
    proven_ : bool
        False if the timeout came first, so that a better reduct may have been missed.
    preserved_ : int or None
        For an approximation, how many training samples it holds.
    cuts_ : dict
        The exact cuts of each feature that was cut.
    notices_ : tuple of str
        What the command would say about the data.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Only if `X` has names.
    """

    def __init__(
        self,
        keep: Any = "positive-region",
        *,
        class_: object = None,
        epsilon: Number | None = None,
        beta: Number | None = None,
        t_norm: str | None = None,
        const: Any = None,
        shortest: bool = False,
        cost: Any = None,
        scoring: Callable[[Any, Any], float] | None = None,
        require: Any = None,
        forbid: Any = None,
        radius: Number | Mapping[Any, Number] | None = None,
        metric: str | None = None,
        bins: Any = None,
        binning: str | None = None,
        cuts: Any = None,
        nominal: Any = None,
        order: Any = None,
        missing: str = "value",
        no_id: bool = False,
        engine: str = "auto",
        timeout: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.keep = keep
        self.class_ = class_
        self.epsilon = epsilon
        self.beta = beta
        self.t_norm = t_norm
        self.const = const
        self.shortest = shortest
        self.cost = cost
        self.scoring = scoring
        self.require = require
        self.forbid = forbid
        self.radius = radius
        self.metric = metric
        self.bins = bins
        self.binning = binning
        self.cuts = cuts
        self.nominal = nominal
        self.order = order
        self.missing = missing
        self.no_id = no_id
        self.engine = engine
        self.timeout = timeout
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the reduct. `y` holds the classes; `indiscernibility` and `topology` ignore it."""
        self.__dict__.pop("support_", None)
        checked({"timeout": self.timeout}, TimeoutOptions)
        if self.scoring is not None and not callable(self.scoring):
            raise InputError(f"{option('scoring')} takes a function of X and y, not {self.scoring!r}")
        deadline = clock.after(self.timeout)
        try:
            with clock.until(deadline + tuning.active.selector_grace), progress.in_notebook("selecting"):
                self._fit(inputs.checked(self, X, reset=True), y, deadline)
        except clock.TimeUp:
            raise IncompleteError("stopped by the timeout, before any reduct was found") from None
        inputs.warn(self.notices_)
        return self

    def _fit(self, X: Any, y: Any, deadline: float) -> None:
        whole = self._system(X, y)
        system, gains = self._cut(whole)
        places = {name: c for c, name in enumerate(whole.coverings)}
        question = self._question(system, whole.coverings)

        def mask(selection: int) -> Bools:
            return np.isin(range(whole.width), [places[name] for name in system.names(selection)])

        def score(selection: int) -> float:
            assert self.scoring
            rating = float(self.scoring(inputs.kept(X, mask(selection)), y))
            return -math.inf if math.isnan(rating) else rating

        reduct, self.proven_ = candidates.choose(
            question, Relevance(system, gains), self.scoring and score, deadline
        )
        self.preserved_, self.cuts_ = question.criterion.preserved, system.cuts
        self.notices_ = (
            *question.criterion.input_notices,
            *self._notices(question, reduct),
        )
        self.support_ = mask(reduct)
        self.reduct_ = tuple(compress(inputs.features(self), self.support_))

    def transform(self, X: Any) -> Any:
        """The kept features, with their values as given."""
        if not inputs.is_frame(X):
            return super().transform(X)
        check_is_fitted(self)
        kept = inputs.kept(inputs.checked(self, X, reset=False), self.support_)
        if not self.support_.any():
            return np.empty((X.shape[0], 0))
        if _get_output_config("transform", self)["dense"] == type(kept).__module__.partition(".")[0]:
            return kept
        return inputs.as_array(kept)

    def _system(self, X: Any, y: Any) -> System:
        traits = criteria.traits(self.keep)
        texts = (str(text).rpartition("=")[::2] for text in several(self.order))
        order = dict(self.order if isinstance(self.order, Mapping) else texts)
        options = {name: getattr(self, name) for name in _READING}
        cells = [inputs.in_seconds(column, dates=True) for column in inputs.columns(X)]
        if traits.ignores_decision or (y is None and traits.decision == "optional"):
            return inputs.system_of(self, cells, None, order=order, **options)
        classes, codes = inputs.labels(self, X, y)
        given = None if "decision" in inputs.features(self) else order.pop("decision", None)
        system = inputs.system_of(self, cells, codes, order=order, **options)
        classes = classes[list(map(int, system.classes))]
        ranks, ordered = inputs.ranks(classes, y, given), system.order_given or given is not None
        return replace(system, classes=tuple(map(str, classes)), class_ranks=ranks, order_given=ordered)

    def _cut(self, whole: System) -> tuple[System, Floats]:
        """The system with default cuts and without identifiers, and the gains that screening found."""
        uncut = whole.binning is not None or criteria.traits(self.keep).compares_numbers
        if not uncut and not criteria.definition_of(self.keep).built_in:
            uncut = self._question(self._features(whole), whole.coverings).criterion.compares_numbers
        if uncut:
            system = self._features(whole)
            return system, np.zeros(system.width)
        system = self._features(cuts.with_ordinals(whole, above=cuts.PLAIN))
        forbidden = {whole.coverings[inputs.place(self, key)] for key in several(self.forbid)}
        system, gains, blind = screening.cut(system, forbidden)
        if blind:
            text = "no feature or pair of features tells the classes better than chance; numbers get 5 bins"
            system = replace(system, notices=(*system.notices, Notice(text, "vacuous-cuts", "binning")))
        return system, gains

    def _features(self, whole: System) -> System:
        system = whole if self.no_id else without_identifiers(whole)
        if not system.width:
            raise InputError(f"no feature is left to select: {system.notices[-1]}")
        return system

    def _question(self, system: System, names: tuple[str, ...]) -> Question:
        """`names` has the covering of each feature, though the system may lack it."""
        require, forbid = (
            [names[inputs.place(self, key)] for key in several(keys)] for keys in (self.require, self.forbid)
        )
        costs = {names[inputs.place(self, key)]: cost for key, cost in self._costs().items()}
        used = set(system.coverings)
        if unused := set(require) - used:
            raise InputError(
                f"{min(unused)!r} names the samples, so it is never selected; see {option('no_id', True)}"
            )
        return Question.of(
            system,
            **{name: getattr(self, name) for name in _CRITERION},
            class_=self.class_,
            require=require,
            forbid=[name for name in forbid if name in used],
            shortest=self.shortest,
            cheapest=self.cost is not None,
            cost={name: cost for name, cost in costs.items() if name in used},
            engine=self.engine,
            jobs=_jobs(self.n_jobs),
        )

    def _costs(self) -> dict[Any, Number]:
        if self.cost is None or hasattr(self.cost, "items"):
            return {} if self.cost is None else dict(self.cost.items())
        if np.shape(self.cost) != (self.n_features_in_,):
            raise InputError(f"cost must be a dict, or one number for each of {self.n_features_in_} features")
        return dict(enumerate(self.cost))

    def _notices(self, question: Question, reduct: int) -> Iterator[Notice]:
        said = (*question.criterion.notices, *question.criterion.caveats)
        yield from said
        if not reduct and not any(notice.code == "vacuous" for notice in said):
            text = (
                f"no feature is kept, since the empty selection preserves {question.criterion.name} already"
            )
            yield Notice(text, "vacuous", "keep")
        if not self.proven_:
            goal = " and ".join(question.goals) or "best of its candidates"
            yield Notice(
                f"stopped by the timeout: this is a reduct, but it is unproven as the {goal}",
                "unproven",
                "timeout",
            )

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self)
        return self.support_

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        with suppress(InputError):  # Only `fit` may refuse a parameter.
            tags.target_tags.required = criteria.traits(self.keep).decision == "needed"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _jobs(n_jobs: int | None) -> int:
    if n_jobs is None or n_jobs >= 0:
        return 1 if n_jobs is None else n_jobs
    return max(1, cores() + 1 + n_jobs)
