"""One measure of every method on every table, under one criterion: what a grid shows and a test ranks."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from statistics import fmean
from typing import Any, NamedTuple

from satreduct.experiments.classifiers import CLASSIFIERS
from satreduct.experiments.rows import ALL, REFERENCES, SHORTEST, Exact, Excess, Findings, Trial, grouped

_TITLES = {
    ALL: "All",
    SHORTEST: "Shortest",
    "belief": "Algorithm 2",
    "elimination": "Algorithm 1",
    "quickreduct": "QuickReduct",
    "johnson": "Johnson",
}


def title_of(method: str, among: Collection[str]) -> str:
    """A method's name in a paper, unless one of the user's has that name."""
    return method if (title := _TITLES.get(method, method)) in among else title


def units_of(exact: list[Exact]) -> str:
    return "attributes" if all(row.attributes for row in exact) else "coverings"


class Metric(NamedTuple):
    """`caption` and `axis` speak of {units} and a {classifier}."""

    caption: str
    axis: str
    digits: int
    more_is_better: bool = False


METRICS = {
    "size": Metric("Number of {units} selected", "{units} selected", 1),
    "quality": Metric("Quality reached", "quality", 3, True),
    "size-percentile": Metric("Percentile of the size among all reducts", "percentile of the size", 1),
    "seconds": Metric("Time to select, in milliseconds", "milliseconds", 1),
    "accuracy": Metric("Accuracy of {classifier} in percent", "accuracy, %", 1, True),
    "f1": Metric("Macro-F1 of {classifier} in percent", "macro-F1, %", 1, True),
    "fold-size": Metric("Mean number of {units} selected in the folds", "{units} selected", 1),
    "stability": Metric(
        "Stability of the selection: the mean Jaccard index of two folds", "stability", 2, True
    ),
    "percentile": Metric(
        "Percentile among the reducts by the accuracy of {classifier}", "percentile", 1, True
    ),
    "excess": Metric("Mean excess over the cost of the cheapest reduct, in percent", "excess, %", 1),
    "found": Metric("Runs that find a cheapest reduct, in percent", "cheapest found, %", 0, True),
}


class Entry(NamedTuple):
    """The `value` is None if it is not known, and infinite if a set has none since it does not preserve.

    Where a value is not exact, `sign` says how it stands to the truth. A `bound` is shown but never ranked.
    """

    value: float | None
    spread: float | None = None
    sign: str = ""
    bound: float | None = None
    minimal: bool = True
    preserves: bool = True


class Observed(NamedTuple):
    table: str
    setting: str
    method: str
    entry: Entry


def merged(entries: list[Entry]) -> Entry:
    """The mean over seeds and settings, if all of them are known."""
    values = [entry.bound if entry.value is None else entry.value for entry in entries]
    if None in values:
        return Entry(None)
    mean = fmean(value or 0 for value in values)
    exact = all(entry.value is not None for entry in entries)
    spreads = [entry.spread for entry in entries if entry.spread is not None]
    return Entry(
        value=mean if exact else None,
        spread=fmean(spreads) if spreads else None,
        sign=max(entry.sign for entry in entries),
        bound=None if exact else mean,
        minimal=all(entry.minimal for entry in entries),
        preserves=all(entry.preserves for entry in entries),
    )


def criterion_of(exact: list[Exact]) -> str:
    """A criterion for a caption, with all that its cases have in common, and what differs by table."""
    words = list(dict.fromkeys(word for row in exact for word in row.stated))
    common = [word for word in words if all(word in row.stated for row in exact)]
    settings = grouped(exact, lambda row: row.setting).values()
    varies = (word for word in words for rows in settings if len({word in row.stated for row in rows}) > 1)
    by_table = list(dict.fromkeys(varies))
    text = ", ".join([short_name(exact[0].keep), *common])
    return f"{text}; by table, {', '.join(by_table)}" if 0 < len(by_table) <= 6 else text


def short_name(keep: str) -> str:
    """A file's folder is no part of a paper."""
    return PurePath(keep).name if keep.endswith(".lp") or ".py:" in keep else keep


@dataclass(frozen=True)
class Scoreboard:
    """`exact` has the criterion's cases. The references take part in the ranks only if they are `ranked`."""

    keep: str
    measure: str
    classifier: str | None
    observed: list[Observed]
    exact: list[Exact]
    ranked: Collection[str] = ()
    setting: str = ""  # if it is of one point of the sweep

    @property
    def settings(self) -> list[str]:
        return list(dict.fromkeys(row.setting for row in self.exact if row.setting))

    def at(self, setting: str) -> "Scoreboard":
        observed = [one for one in self.observed if one.setting == setting]
        exact = [row for row in self.exact if row.setting == setting]
        return replace(self, observed=observed, exact=exact, setting=setting)

    @property
    def metric(self) -> Metric:
        return METRICS[self.measure]

    @property
    def name(self) -> str:
        return "-".join(filter(None, (self.measure, short_name(self.keep), self.classifier, self.setting)))

    def title(self, method: str) -> str:
        return title_of(method, self.methods)

    def words(self, text: str) -> str:
        known = CLASSIFIERS.get(self.classifier or "")
        return text.format(units=units_of(self.exact), classifier=known.title if known else self.classifier)

    @cached_property
    def entries(self) -> dict[tuple[str, str], Entry]:
        """A mean over a part of the sweep would not compare with the others, so it is not known."""
        sweeps, found = grouped(self.exact, lambda row: row.table), {}
        for (table, method), some in grouped(self.observed, lambda one: (one.table, one.method)).items():
            whole = {one.setting for one in some} == {row.setting for row in sweeps[table]}
            found[table, method] = merged([one.entry for one in some]) if whole else Entry(None)
        return found

    @cached_property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(table for table, _ in self.entries))

    @cached_property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(method for _, method in self.entries))

    @cached_property
    def rivals(self) -> list[str]:
        """The methods that are ranked. One with figures on under half of the tables would cost too many."""
        known = Counter(method for (_, method), entry in self.entries.items() if entry.value is not None)
        usual = (method for method in self.methods if 2 * known[method] >= len(self.tables))
        return [method for method in usual if method not in REFERENCES or method in self.ranked]

    @cached_property
    def whole(self) -> dict[str, dict[str, Entry]]:
        """The tables on which every rival has a figure, with the figures that there are."""
        rows: dict[str, dict[str, Entry]] = defaultdict(dict)
        for (table, method), entry in self.entries.items():
            if entry.value is not None:
                rows[table][method] = entry
        return {table: row for table, row in rows.items() if row.keys() >= set(self.rivals)}

    def loss(self, entry: Entry) -> float:
        """Less is better. A set that does not preserve comes last, however small it is."""
        assert entry.value is not None
        if not entry.preserves:
            return math.inf
        return -entry.value if self.metric.more_is_better else entry.value


def scoreboards(found: Findings) -> Iterator[Scoreboard]:
    """Times that do not compare get none, and neither does a quality that no method has."""
    boards: dict[tuple[str, str, str | None], list[Observed]] = defaultdict(list)
    for row, method, entries in _entries(found):
        for measure, entry in entries.items():
            classifier = row.classifier if measure in ("accuracy", "f1", "percentile") else None
            boards[row.keep, measure, classifier].append(Observed(row.table, row.setting, method, entry))
    exact = grouped(found.criteria, lambda row: row.keep)
    for key in sorted(boards, key=lambda key: (list(exact).index(key[0]), list(METRICS).index(key[1]))):
        keep, measure, classifier = key
        unknown = all(one.method == ALL or one.entry.value is None for one in boards[key])
        if not (measure == "seconds" and found.side_by_side) and not (measure == "quality" and unknown):
            yield Scoreboard(keep, measure, classifier, boards[key], exact[keep], found.ranked)


def _entries(found: Findings) -> Iterator[tuple[Any, str, dict[str, Entry]]]:
    """Each row, with a method and its entry under each measure."""
    for row in found.criteria:
        least = Entry(row.shortest, sign="" if row.bound is None else "≥", bound=row.bound)
        yield row, ALL, {"size": Entry(row.coverings), "quality": Entry(row.quality)}
        yield row, SHORTEST, {"size": least, "seconds": Entry(_times(1000, row.shortest_seconds))}
    for trial in found.methods:
        yield trial, trial.method, _of_trial(trial)
    for test, *others in grouped(found.accuracy, lambda r: (r.table, r.keep, r.setting, r.method)).values():
        if test.method != ALL:  # All classifiers get the same selections.
            yield test, test.method, {"fold-size": Entry(test.size), "stability": Entry(test.stability)}
        for one in (test, *others):
            accuracy = Entry(_times(100, one.accuracy), _times(100, one.accuracy_sd))
            f1 = Entry(_times(100, one.f1), _times(100, one.f1_sd))
            yield one, one.method, {"accuracy": accuracy, "f1": f1}
    for place in found.percentiles:
        entry = Entry(place.percentile, sign="" if place.basis == "all" else "≈")
        yield place, place.method, {"percentile": entry}
    for cost in found.costs:
        yield cost, cost.method, _of_costs(cost)


def _of_trial(trial: Trial) -> dict[str, Entry]:
    wrong, minimal = trial.verdict == "not-preserving", trial.verdict != "not-minimal"
    place = math.inf if wrong else trial.percentile
    entries = {
        "size": Entry(trial.size if trial.verdict else None, minimal=minimal, preserves=not wrong),
        "quality": Entry(trial.quality),
        "size-percentile": Entry(place, sign="≈" if trial.estimated else "", preserves=not wrong),
    }
    return entries if trial.claimed else entries | {"seconds": Entry(_times(1000, trial.seconds))}


def _of_costs(cost: Excess) -> dict[str, Entry]:
    def entry(value: float | None, sign: str) -> Entry:
        known = Entry(None, sign=sign, bound=value) if cost.to_bound else Entry(value)
        return known._replace(preserves=value != math.inf)

    excess = math.inf if cost.not_preserving else _times(100, cost.excess)
    return {"excess": entry(excess, "≤"), "found": entry(_times(100, cost.found), "≥")}


def _times(factor: int, value: float | None) -> float | None:
    return None if value is None else factor * value
