"""The third phase: how well each selection predicts."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import combinations
from statistics import fmean, stdev
from typing import Any, cast

from satreduct.analysis.results import Names
from satreduct.errors import InputError, Notice
from satreduct.experiments import classifiers, selecting
from satreduct.experiments.cases import Case
from satreduct.experiments.cells import Done
from satreduct.experiments.classifiers import Features
from satreduct.experiments.judging import percentile
from satreduct.experiments.rows import ALL, SHORTEST, Accuracy, Fault, Percentile, Scored, grouped, known
from satreduct.experiments.runner import Runner
from satreduct.experiments.selecting import Attempt, RandomReducts
from satreduct.model.system import System

Test = tuple[Case, Names | None, int | None]  # the coverings, or None for every column, and the fold


def testable(case: Case) -> bool:
    """Whether it has folds for a classifier."""
    try:
        _ = case.features
    except InputError as error:
        case.found.add(Fault(case.table, message=str(error)))
        return False
    return True


def _scores(tests: Iterable[Test], runner: Runner) -> dict[tuple[Test, str], Done]:
    """By each classifier. A cell's key is of the columns' values, so methods and criteria share it."""

    @cache
    def seen(case: Case, names: Names | None) -> Features:
        system, features = cast(System, case.system), case.features
        return features if names is None else features.only(system.columns_of(system.selection(names)))

    cells = {}
    for test in tests:
        case, names, fold = test
        for one in case.design.classifiers:
            arguments = one.code, seen(case, names), fold, case.design.seed
            cells[test, one.name] = case.cell(one.name, classifiers.score, *arguments)
    return runner.map(cells)


def accuracy(cases: list[Case], runner: Runner) -> None:
    """Each method selects on the training rows of each fold, and is tested on the rest."""

    def tests(run: list[Attempt]) -> list[Test]:
        if any(one.selection is None for one in run):
            return []
        return [(one.case, None if one.method == ALL else one.selection, one.fold) for one in run]

    runs = selecting.on_folds(cases, runner)
    scores = _scores((test for run in runs for test in tests(run)), runner)
    for run in runs:
        case, method = run[0].row
        for classifier in case.design.classifiers:
            keys = [(test, classifier.name) for test in tests(run)]
            if all(key in scores for key in keys):
                figures = _figures(run, [scores[key] for key in keys]) if keys else {}
                case.add(Accuracy, method=method, classifier=classifier.name, **figures)
        if case.claims:
            text = "your sets get no accuracy, since they were not chosen from the training rows alone"
            case.found.notices.append(Notice(text, "sets-not-validated", "sets"))


def _figures(run: list[Attempt], scores: list[Done]) -> dict[str, Any]:
    by_seed = [
        [set(one.selection or ()) for one in some] for some in grouped(run, lambda one: one.seed).values()
    ]
    pairs = [pair for sets in by_seed for pair in combinations(sets, 2)]
    figures: dict[str, Any] = {
        "size": fmean(len(names) for sets in by_seed for names in sets),
        "stability": fmean(len(a & b) / len(a | b) if a | b else 1.0 for a, b in pairs),
        "seconds": round(fmean(one.seconds or 0 for one in run), 6),
    }
    if not any(done.late for done in scores):
        right, f1 = zip(*(done.value for done in scores), strict=True)
        figures |= {"accuracy": fmean(right), "accuracy_sd": stdev(right), "folds": right}
        figures |= {"f1": fmean(f1), "f1_sd": stdev(f1)}
    return figures


def percentiles(cases: list[Case], attempts: list[Attempt], runner: Runner) -> None:
    """The `attempts` on the whole table among its reducts, each with the same coverings in every fold."""
    drawn = selecting.samples(cases, runner)
    attempts = selecting.answered([Attempt(case, SHORTEST) for case in drawn], runner) + attempts
    answers = grouped((one for one in attempts if one.case in drawn and not one.costs), lambda one: one.case)
    chosen = {
        case: sorted({*drawn[case].reducts, *(one.selection for one in some if one.selection is not None)})
        for case, some in answers.items()
    }
    tests = ((case, names, k) for case in chosen for names in chosen[case] for k in range(case.design.folds))
    scores = _scores(tests, runner)
    for case in filter(answers.__contains__, cases):
        for name in (classifier.name for classifier in case.design.classifiers):
            folds = {
                names: [scores.get(((case, names, fold), name)) for fold in range(case.design.folds)]
                for names in chosen[case]
            }
            if all(map(all, folds.values())):
                means = {names: _mean(some) for names, some in folds.items()}
                _place(case, name, answers[case], drawn[case], means)


def _mean(folds: list[Any]) -> float | None:
    """Equal means of different folds must come out equal."""
    return None if any(done.late for done in folds) else round(fmean(done.value[0] for done in folds), 12)


def _place(
    case: Case, classifier: str, answers: list[Attempt], drawn: RandomReducts, scores: Mapping[Any, Any]
) -> None:
    for names in drawn.reducts:
        case.add(
            Scored, classifier=classifier, size=len(names), selection=names, **known(score=scores[names])
        )
    among = Counter(scores[names] for names in drawn.reducts)
    common = {"classifier": classifier, "among": len(drawn.reducts) or None, "basis": drawn.basis}
    for one in answers:
        size, score = None if one.selection is None else len(one.selection), scores.get(one.selection)
        place = None if score is None or None in among else percentile(score, among)
        figures = known(size=size, score=score, percentile=place)
        case.add(Percentile, method=one.method, seed=one.seed, **common, **figures)
