"""The first phase: the exact reducts, and what each method selects, on the whole table and in each fold."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from satreduct import criteria
from satreduct.analysis.results import Names
from satreduct.errors import Notice
from satreduct.experiments import work
from satreduct.experiments.cases import Case
from satreduct.experiments.cells import Cell, Done
from satreduct.experiments.options import GROUPED
from satreduct.experiments.rows import ALL, SHORTEST, Exact, Fault, grouped, known
from satreduct.experiments.runner import Runner
from satreduct.model.system import System
from satreduct.reading.measures import SUPERVISED
from satreduct.reading.options import several

SAMPLING = 10  # the most seconds' worth of counting, within which a sample is exactly uniform


class Attempt(NamedTuple):
    """One run of a method, or a set that the user `claimed`. What is None timed out.

    `costs` numbers the set of costs that it is given, and without a `fold` it sees all rows. The `verdict`
    and `quality` come from the next phase.
    """

    case: Case
    method: str
    seed: int | None = None
    costs: int = 0
    fold: int | None = None
    selection: Names | None = None
    seconds: float | None = None
    claimed: bool = False
    verdict: str | None = None
    quality: float | None = None

    @property
    def row(self) -> tuple[Case, str]:
        """What the attempts have in common that make one row."""
        return self.case, self.method


def exact(cases: list[Case], runner: Runner) -> list[Case]:
    """Count the reducts, and find the least size. Returns the cases whose criterion did not fail."""
    about = runner.map({case: case.cell("", work.about, case.instance()) for case in cases})
    counted = runner.map({case: case.cell("counting", work.count, case.instance()) for case in about})
    shortest = runner.map({case: case.cell(SHORTEST, work.shortest, case.instance()) for case in counted})
    for case in shortest:
        case.exact = _exact(case, about[case].value or {}, counted[case], shortest[case])
    return list(shortest)


def _exact(case: Case, about: dict[str, Any], counted: Done, shortest: Done) -> Exact:
    system = case.system
    figures = about | known(seconds=counted.seconds, shortest_seconds=shortest.seconds)
    figures["notices"] = tuple(Notice(*notice) for notice in about.get("notices", ()))
    figures["stated"] = tuple(dict.fromkeys([*_stated(case), *about.get("stated", ())]))
    if not counted.late:
        case.sizes = {size: int(many, 16) for size, many in counted.value}
        figures |= {"reducts": sum(case.sizes.values()), "shortest": min(case.sizes, default=None)}
    elif shortest.late:
        figures["bound"] = shortest.value
    else:
        figures["shortest"] = shortest.value
    if isinstance(system, System):
        columns = [[system.columns[c] for c in group] for group in system.groups]
        figures["attributes"] = all(len(group) == 1 and group[0].domain.texts for group in columns)
        if case.setting.options.keys() & GROUPED:
            names = (tuple(column.name for column in group) for group in columns)
            figures["groups"] = dict(zip(system.coverings, names, strict=True))
    return case.add(Exact, coverings=system.width, **figures)


def _stated(case: Case) -> Iterator[str]:
    """What a caption has to say, beside the criterion's name and what the criterion says of itself."""
    system, options, keep = case.system, case.setting.options, case.keep.code.value
    if case.keep.kind == "built-in" and keep != case.keep.name:
        yield keep
    if not isinstance(system, System):
        return
    asked = {str(one) for one in several(options.get("radius"))}  # for a table that has no numbers
    if radii := sorted({one.domain.radius.text for one in system.columns if one.domain.radius} or asked):
        if "metric" not in criteria.traits(keep).refused:
            yield f"{system.metric.capitalize()} distance"
        yield f"radius {' or '.join(radii)}" if len(radii) < 4 else "a radius for each column"
    if system.binning in SUPERVISED:
        yield f"{system.binning} cuts"
    for name, words in (("bins", f"{{}} bins of equal {system.binning}"), ("subsets", "subsets of {}")):
        if isinstance(value := options.get(name, system.origin.options.get(name)), int | str):
            yield words.format(value)
    for name in sorted(options.keys() & GROUPED):
        yield f"{options[name]} {name.replace('_', ' ')}"


def answered(attempts: list[Attempt], runner: Runner) -> list[Attempt]:
    """The attempts with their selections, but for those that fail or do not apply."""
    answers, found = runner.map({one: _cell(one) for one in attempts if one.selection is None}), []
    for one in attempts:
        if one not in answers:
            if one.selection is not None:
                found.append(one)
        elif (done := answers[one]).late:
            found.append(one)
        elif done.value is None:
            one.case.found.notices.append(_skipped(one))
        else:
            found.append(one._replace(selection=tuple(done.value), seconds=done.seconds))
    return found


def _cell(one: Attempt) -> Cell:
    """A method works under its own criterion, if it has one."""
    case, home = one.case, one.case.homes.get(one.method, one.case)
    if one.method == SHORTEST:
        return case.cell(SHORTEST, work.first_shortest, case.instance(one.fold))
    method = case.methods[one.method]
    if method.ours:
        return case.cell(method.name, work.ours, home.instance(one.fold), method.code)
    seed = case.design.seed if one.seed is None else one.seed
    costs = case.costs[one.costs] if case.costs else dict.fromkeys(case.system.coverings, 1)
    offered = home.asked | case.setting.parameters | home.setting.parameters
    offered |= {"cost": {name: float(cost) for name, cost in costs.items()}, "seed": seed, **method.options}
    given = {name: value for name, value in offered.items() if method.takes(name)}
    instance = home.instance(one.fold, with_keep=method.takes("keep"))
    return case.cell(method.name, work.theirs, instance, method.code, given, seed=seed)


def _skipped(attempt: Attempt) -> Notice:
    case = attempt.case.homes.get(attempt.method, attempt.case)
    text = f"{attempt.method} does not apply to {case.keep.name}, and is skipped"
    if not hasattr(case, "exact") or case.exact.monotone:
        return Notice(text, "skipped", "methods")
    return Notice(f"our heuristics need a monotone criterion, and skip {case.keep.name}", "skipped", "keep")


def on_tables(cases: list[Case], runner: Runner) -> list[Attempt]:
    """Every method and every set, under each seed and set of costs."""
    attempts = []
    for case in cases:
        for costs in range(len(case.costs) or 1):
            for name, method in case.methods.items():
                attempts += [Attempt(case, name, seed, costs) for seed in case.design.seeds(method)]
            for name, claim in case.claims:
                attempts.append(Attempt(case, name, costs=costs, selection=claim, claimed=True))
    return answered(attempts, runner)


def on_folds(cases: list[Case], runner: Runner) -> list[list[Attempt]]:
    """The attempts of each method and each reference, on the training rows of each fold.

    A method that times out in its first attempt makes no other. One that fails in any has none.
    """
    attempts = [one for case in cases for fold in range(case.design.folds) for one in _on_fold(case, fold)]
    planned = grouped(attempts, lambda one: one.row)
    firsts = answered([some[0] for some in planned.values()], runner)
    late = {one.row: [one] for one in firsts if one.selection is None}
    going = {one.row for one in firsts} - late.keys()
    made = grouped(answered([one for one in attempts if one.row in going], runner), lambda one: one.row)
    found = late | {row: some for row, some in made.items() if len(some) == len(planned[row])}
    return [found[row] for row in planned if row in found]


def _on_fold(case: Case, fold: int) -> Iterator[Attempt]:
    yield Attempt(case, ALL, fold=fold, selection=case.system.coverings, seconds=0.0)
    if _judges_by_rows(case):
        yield Attempt(case, SHORTEST, fold=fold)
    for name, method in case.methods.items():
        reads_keep = method.ours or method.takes("keep")
        if not reads_keep or _judges_by_rows(case.homes.get(name, case)):
            yield from (Attempt(case, name, seed, fold=fold) for seed in case.design.seeds(method))


def _judges_by_rows(case: Case) -> bool:
    if case.keep.kind != "bare predicate":
        return True
    text = (
        f"{case.keep.name} cannot be kept to the training rows, so its reducts get no accuracy; "
        "give its functions a parameter `system`, and let them judge by that"
    )
    case.found.add(Fault(**case.where, message=text))
    return False


class RandomReducts(NamedTuple):
    """Their `basis` is all, uniform or weighted. There are none if there was no time for them."""

    reducts: list[Names]
    basis: str | None


def samples(cases: list[Case], runner: Runner) -> dict[Case, RandomReducts]:
    cells, found = {}, {}
    for case in cases:
        seconds, many = max(1, round(min(SAMPLING, case.design.timeout / 3))), case.design.given["sample"]
        cells[case] = case.cell("sampling", work.sample, case.instance(), many, seconds, case.design.seed)
    for case, done in runner.map(cells).items():
        basis, reducts = done.value or (None, [])
        whole = len(reducts) == case.exact.reducts
        found[case] = RandomReducts([*map(tuple, reducts)], "all" if whole else basis)
    return found
