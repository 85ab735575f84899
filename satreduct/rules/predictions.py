"""A classifier's answers for the rows of a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from satreduct.analysis.results import Result
from satreduct.errors import Notice, option
from satreduct.model.bits import Indices
from satreduct.model.domain import Domain, Floats, Notation
from satreduct.model.names import counted, numbered, quoted, some
from satreduct.reading import decimals, recoding, spelling
from satreduct.reading.cuts import interval_names
from satreduct.reading.options import LoadOptions, locate, locator, several
from satreduct.reading.roles import column_names, naming_column
from satreduct.reading.table import Cells, Table
from satreduct.report.document import Computed, Document, Grid, Tabular
from satreduct.report.layout import share
from satreduct.rules.classifier import Classifier, NewRows, places_of

SETTLED = ("nominal", "order", "radius", "metric", "bins", "binning", "cuts", "group", "subsets", "missing")
"""The keywords of `load` that only a fit can use."""


@dataclass(kw_only=True, eq=False, repr=False)
class Predictions(Result):
    """For each row its name, its class, that class's probability, how many rules fired, and the strongest.

    If the table has the decision, `actual` has its cells, and `truth` their places among the classes.
    """

    model: Classifier
    rows: NewRows
    names: Sequence[str]
    winners: Indices
    probabilities: Floats
    fired: Indices
    reasons: Indices
    actual: Sequence[str] | None
    truth: Indices | None

    def document(self) -> Document:
        classes, rules, rows = self.model.classes, self.model.rules, range(self.objects)
        reasons = {r: str(rules[r]) for r in np.unique(self.reasons).tolist() if r >= 0}

        def record(row: int) -> dict[str, Any]:
            return {
                "object": self.names[row],
                "prediction": classes[self.winners[row]],
                "probability": float(self.probabilities[row]),
                **({} if self.actual is None else {"actual": self.actual[row]}),
                "fired": int(self.fired[row]),
                "rule": reasons.get(self.reasons[row]),
            }

        def cells(row: int) -> list[str]:
            found = record(row)
            found |= {"probability": f"{found['probability']:.3f}", "rule": found["rule"] or "none"}
            return list(map(str, found.values()))

        def records() -> Iterator[dict[str, Any]]:
            """All probabilities would take much memory, so they are worked out again."""
            shares = (one.tolist() for batch in self.rows.decisions() for one in batch.shares)
            for row, own in enumerate(shares):
                yield record(row) | {"probabilities": dict(zip(classes, own, strict=True))}

        known = 0 if self.truth is None else int((self.truth != recoding.BLANK).sum())
        right = int((self.winners == self.truth).sum()) if known else 0
        header = list(record(0))
        numbers = frozenset(map(header.index, ("probability", "fired")))
        accuracy = right / known if known else None
        return Document(
            [Tabular("", header, Computed(cells, rows), numbers, "predictions")],
            {
                "classes": classes,
                "accuracy": accuracy,
                "notices": list(self.notices),
                "predictions": records(),
            },
            records(),
            Grid(header, (record(row).values() for row in rows)),
            [f"Accuracy: {right:,} of {known:,} ({share(right / known)})."] if known else [],
            self.notices,
        )


def predict(model: Classifier, table: Table, options: LoadOptions) -> Predictions:
    """One answer for each row. Columns are matched by name, and those that no rule tests may be absent."""
    table, model = table.with_blank_rows(), _respelled(model, options)
    names = column_names(table, bool(options.get("rename_duplicates")))
    ignored = locator(names)(options.get("ignore"))
    heeded = ["" if c in ignored else name for c, name in enumerate(names)]
    rows = NewRows(
        model, {name: table.columns[c] for name, c in model.locate(heeded).items()}, len(table.lines)
    )
    notices = [*table.notices, *rows.checked()]
    if settled := [option(keyword) for keyword in SETTLED if options.get(keyword) is not None]:
        notices.append(
            Notice(f"the model settles this itself, so it has no effect: {some(settled)}", "settled")
        )
    batches = ((d.shares.argmax(axis=1), d.shares.max(axis=1), d.fired, d.reason) for d in rows.decisions())
    winners, probabilities, fired, reasons = map(np.concatenate, zip(*batches, strict=True))
    if unmatched := int((fired == 0).sum()):
        default = quoted(model.classes[model.voters.default.argmax()])
        text = f"{default} is predicted for {counted(unmatched, 'row')} that no rule matches"
        notices.append(Notice(text, "unmatched-rows"))
    places = places_of([*model.domains, *filter(None, [model.decision, model.id])], heeded)
    decision = None if options.get("no_decision") else places.get(model.decision or "")
    if given := several(options.get("decision")):
        decision = locate(given[0], names) if len(given) == 1 else None
    actual = None if decision is None else table.columns[decision]
    taken = {*places.values(), *ignored, decision}
    id_column = locate(options["id"], names) if options.get("id") is not None else places.get(model.id or "")
    if id_column is None and not options.get("no_id"):
        id_column = naming_column(table, [c for c in range(len(names)) if c not in taken], options)
    return Predictions(
        keep=model.rules.keep,
        objects=len(table.lines),
        coverings=tuple(model.used),
        notices=tuple(notices),
        model=model,
        rows=rows,
        names=_names(table, id_column),
        winners=winners,
        probabilities=probabilities,
        fired=fired,
        reasons=reasons,
        actual=actual.spelled() if actual else None,
        truth=_truth(model, actual, _notation(Notation(), options)) if actual else None,
    )


def _respelled(model: Classifier, options: LoadOptions) -> Classifier:
    """The model, for a file that spells its cells in another way than the training table did."""
    domains = {name: replace(d, notation=_notation(d.notation, options)) for name, d in model.domains.items()}
    return replace(model, domains=domains)


def _notation(old: Notation, options: LoadOptions) -> Notation:
    more, fewer = ({str(text).strip() for text in several(options.get(name))} for name in ("na", "not_na"))
    return replace(
        old,
        markers=(old.markers | more) - fewer | {""},
        decimal=options.get("decimal") or old.decimal,
        set_separator=options.get("set_separator") or old.set_separator,
    )


def _names(table: Table, column: int | None) -> Sequence[str]:
    if column is None:
        return numbered(np.arange(len(table.lines)) + 1) if table.objects is None else table.objects
    return [name or f"x{row}" for row, name in enumerate(table.columns[column].spelled(), 1)]


def _truth(model: Classifier, cells: Cells, notation: Notation) -> Indices:
    """Each cell's class. Classes that are intervals, distinct sets or distinct numbers compare as such."""
    classes = model.classes
    if model.decision_cuts is not None:
        points = tuple(map(decimals.ratio, model.decision_cuts))
        names = interval_names(points, notation)
        known = [classes.index(name) if name in classes else recoding.UNSEEN for name in names]
        places = np.append(known, [recoding.BLANK, recoding.UNSEEN])
        return np.asarray(places[recoding.intervals(Domain(notation=notation, cuts=points), cells)])
    labels = Domain(classes, notation=notation)
    sets = [frozenset(spelling.parts(name, None)) for name in classes]
    if any(name.startswith("{") for name in classes) and len(set(sets)) == len(sets):
        return recoding.encode(replace(labels, members=sets), cells)
    spellings = next(iter(decimals.readings(classes).values()), None)
    numbers, firsts, _ = decimals.parse(spellings) if spellings else (None, (), ())
    if numbers is None or len(firsts) < len(classes):
        return recoding.encode(labels, cells, respell=True)
    rising = replace(labels, texts=[classes[k] for k in firsts], numbers=numbers)
    return np.asarray(
        np.append(firsts, [recoding.BLANK, recoding.UNSEEN])[recoding.encode(rising, cells, respell=True)]
    )
