"""`compare`: every table, criterion and method, so that one failure costs only its own rows."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, Unpack

from satreduct import progress
from satreduct.analysis.results import Interrupted
from satreduct.errors import InputError, option, unknown
from satreduct.experiments import experiment, judging, scoring, selecting, settings
from satreduct.experiments.cases import Case
from satreduct.experiments.design import Design
from satreduct.experiments.options import CompareOptions
from satreduct.experiments.result import Comparison
from satreduct.experiments.rows import REFERENCES, Fault
from satreduct.experiments.runner import Runner
from satreduct.experiments.tables import Dataset


@progress.in_notebook("comparing")
def compare(tables: Any, **options: Unpack[CompareOptions]) -> Comparison:
    """Hold heuristics and your own sets against the exact reducts, and criteria against each other.

    tables: a path, a frame or a system; a list of them; a dict that names them; or an experiment's .toml
        file, whose keys are these keywords. Those of `load`, such as decision=-1, apply to all but the
        systems, which are loaded already.
    keep: criteria: one, a list, or a dict that names them. In a dict, one may be a dict of its own options.
        The default is the four multigranulation criteria. Parameters and const go to those that take them.
    methods: the algorithms of `greedy`, and your functions from a system to names. A dict names them.
        One with a parameter `seed` is run under `repeats` seeds, and one with `keep` or `cost` is given that.
        {"Ours": {"method": function, "keep": definition}} gives one a criterion of its own. "all" and
        "shortest" are always shown, and are ranked and tested if they are named here.
    ties, overlaps: whether to follow every tie of Algorithm 2, and to count the reducts that criteria share.
    sets, sets_file: your own sets of names, and files of more. {table} in a path stands for a table's name.
    classifiers, folds, seed: "knn", "cart", "svm", "bayes" or estimators, under stratified cross-validation.
    sample: place each answer among up to so many reducts, by how well it predicts.
    cost, costs, random_costs: costs by name, a file of them, or so many draws.
    sweep: {"radius": "2%:40%:2%"} or {"k": [1, 2]}, for any input option or parameter.
    random_groups, group_size, disjoint_groups: draw groups of columns as the coverings.
    by_table: {"iris": {"bins": 3}} gives a table options of its own.
    baseline: the method that the others are tested against.
    timeout: the seconds for each cell, 10 by default, or None for no limit.
    timing: run cells one after another, so that their times compare. A plain comparison does.
    jobs, executor: the cores to use, or a `concurrent.futures.Executor` with so many workers.
    checkpoint: a file of finished cells, which are not worked out again.
    watch: is called with a few words before each cell.

    A table, criterion, set or method that fails is listed in `problems`, and the rest goes on. An exception
    from your own criterion is then raised, with the comparison as its `result`. So is `Interrupted`, a
    `KeyboardInterrupt`, at Ctrl-C.
    """
    sources, given = experiment.expanded(tables, options)
    design = Design(given)
    _check(design, sources)
    result = Comparison(design.recorded, design.programs, side_by_side=not design.timing)
    result.baseline, result.ranked = design.baseline, design.ranked
    with Runner(design, result.problems) as runner:
        try:
            cases = (Dataset(name, source, design, result).cases() for name, source in sources.items())
            for batch in _batches(list(cases) if design.default else cases, runner):  # It may be refused.
                _work(design, batch, runner)
        except KeyboardInterrupt:
            runner.interrupted = True
    # In an order that does not depend on the batches.
    result.problems = sorted(dict.fromkeys(result.problems), key=lambda one: list(sources).index(one.table))
    result.notices = sorted(set(result.notices))
    if runner.interrupted:
        raise Interrupted(replace(result, interrupted=True))
    if runner.lost:
        text = f"the scheduler was lost ({runner.lost}), so rows are missing; {option('checkpoint')} resumes"
        result.problems.append(Fault(message=text))
    known = dict.fromkeys([*REFERENCES, *(row.method for row in result.methods)])
    if design.files and "baseline" in design.given and design.baseline not in known:  # A file names its sets.
        result.problems.append(Fault(message=str(unknown("baseline", design.baseline, known))))
    if error := next((done.fatal for done in runner.known.values() if done.fatal), None):
        vars(error)["result"] = result
        raise error
    return result


def _batches(tables: Iterable[list[Case]], runner: Runner) -> Iterator[list[Case]]:
    """The cases of enough tables to keep the workers busy. A table is read when its turn comes."""
    batch: list[Case] = []
    for cases in tables:
        batch += cases
        if len(batch) > 4 * (runner.workers - 1):
            yield batch
            batch = []
        if runner.stopped:
            return
    yield batch


def _work(design: Design, cases: list[Case], runner: Runner) -> None:
    """Select, judge and score. Each step adds rows to the result."""
    cases = selecting.exact(cases, runner)
    attempts = judging.verdicts(selecting.on_tables(cases, runner), runner)
    judging.trials(cases, attempts, runner)
    judging.costs(cases, attempts, runner)
    if design.given.get("ties", True):
        judging.ties(attempts, runner)
    if design.given.get("overlaps", True):
        judging.overlaps(cases, runner)
    if design.classifiers:
        cases = list(filter(scoring.testable, cases))
        scoring.accuracy(cases, runner)
        if design.given.get("sample"):
            scoring.percentiles(cases, attempts, runner)


def _check(design: Design, sources: Mapping[str, Any]) -> None:
    piped = sum(isinstance(source, str) and source == "-" for source in sources.values())
    if design.files.count("-") * len(sources) + piped > 1:
        raise InputError("standard input can be read only once; save the sets in a file")
    if strays := design.by_table.keys() - sources.keys():
        raise unknown("table", min(strays), sources)
    settings.check(design)
