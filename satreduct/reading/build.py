"""From a table to a covering system."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from satreduct.errors import InputError, Notice, option
from satreduct.model.bits import Bools
from satreduct.model.columns import Column
from satreduct.model.domain import Notation
from satreduct.model.names import counted, numbered, plain, quoted, some, tidy
from satreduct.model.system import System
from satreduct.reading import cuts, findings, limits
from satreduct.reading.coding import Coder, Field
from satreduct.reading.decimals import in_bulk, shows_decimal_commas
from satreduct.reading.groups import Coverings, Decision, named_groups, not_in_use
from satreduct.reading.identifiers import DECISION_HEADERS, mostly_distinct
from satreduct.reading.measures import Measures
from satreduct.reading.options import LoadOptions, locate, several
from satreduct.reading.recoding import respelled
from satreduct.reading.roles import LAST, Roles, column_names, is_vector
from satreduct.reading.table import MISSING, Declaration, Table, Values

_RULES = {"value": "equal to each other and to nothing else", "any": "matching every value"}
_FRACTION = re.compile(r"[0-9][.,]0*[1-9]")
_FEW = 10  # classes


def build(table: Table, options: LoadOptions, apart: Table | None = None) -> System:
    """The system of a table, which is used up. `apart` holds a decision that was given apart from it."""
    if not len(table.lines):
        raise InputError("the table has no rows")
    limits.check_table(len(table.lines), len(table.names))
    names = column_names(table, bool(options.get("rename_duplicates")))
    if apart:
        _check_height(len(apart.lines), len(table.lines), options.get("decision"), names)
    extra = [tidy(name) or "decision" for name in apart.names] if apart else []
    measures = Measures.of(options, [*names, *(name for name in extra if name not in names)])
    grouped = [column for _, members in named_groups(options.get("group"), names) for column in members]
    wanted = {*measures.measured, *measures.orders, *measures.nominal, *grouped}
    roles = Roles.of(table, names, options, wanted, bool(apart))
    coverings = Coverings.of(names, roles.used, options)
    deciding = [*roles.decisions, *range(len(names), len(names) + len(extra))]
    for column in sorted(measures.measured.difference(roles.used)):
        if column in measures.radii or column not in deciding:
            raise not_in_use(measures.own(column)[0], [*names, *extra][column])

    fields = _Fields(table, options, measures)
    used = [fields.of(table, c, names[c], c) for c in roles.used]
    labels = [fields.of(table, c, names[c], c) for c in roles.decisions]
    labels += [fields.of(apart, c, name, len(names) + c) for c, name in enumerate(extra) if apart]
    name = "+".join(field.name for field in labels)
    origin = "decision" if apart and name == "decision" else f"decision {quoted(name)}{roles.how}"
    kept, dropped = _kept_rows(table, labels, used if options.get("missing") == "drop" else [], origin)
    objects = _objects(table, roles, kept)
    table.columns = []
    if not kept.all():
        table.lines = table.lines[kept]
        for field in (*labels, *used):
            field.cells = field.cells.take(kept)

    coder = Coder(table, options, measures)
    parts = [cuts.decision(coder.decision(field), measures, field.place) for field in labels]
    decision = _decision(parts, name, origin) if parts else None
    uncut = [part for part, c in zip(parts, deciding, strict=True) if c not in measures.measured]
    used.reverse()
    columns = [coder.column(used.pop()) for _ in roles.used]  # cells take more room than their codes
    remarks = _remarks(table, names, roles, dropped, columns, options)
    remarks += _radii(measures, names, roles.used, columns)
    notices = [*table.notices, *findings.notices(coder.findings), *_doubts(decision, uncut)]
    if roles.how == LAST:
        notices += _likelier_decision(name, columns)
    if options.get("neighbourhood") not in (None, "n1") and not any(c.domain.members for c in columns):
        text = f"{option('neighbourhood')} changes nothing here, since no column holds sets"
        notices.append(Notice(text, "unused-neighbourhood", "neighbourhood"))
    system = replace(
        coverings.system(objects, columns, decision, remarks, notices),
        metric=options.get("metric") or "chebyshev",
        metric_given=options.get("metric") is not None,
        order_given=bool(measures.orders),
        id_columns=tuple(names[c] for c in roles.indexes),
        measurement=next((part.name for part in uncut if _is_measurement(part)), None),
        decision_cuts={part.name: part.cuts for part in parts if part.cuts is not None},
    )
    return cuts.apply(system, measures, roles.used)


def _check_height(values: int, rows: int, decision: object, names: list[str]) -> None:
    if values == rows:
        return
    if not is_vector(decision) and values <= len(names):  # several columns, of which one is misspelled
        for key in several(decision):
            locate(key, names)
    raise InputError(f"the decision has {counted(values, 'value')} for {counted(rows, 'row')}")


class _Fields:
    """Settles how each column is read. The options overrule what the source declares."""

    def __init__(self, table: Table, options: LoadOptions, measures: Measures) -> None:
        self._measures, self._na = measures, _texts(options.get("na"))
        markers = {*MISSING, *table.markers, *self._na} - _texts(options.get("not_na"))
        self._usual = Notation(
            frozenset(respelled(markers, table.columns) | {""}),
            options.get("decimal") or ("," if shows_decimal_commas(table.columns) else "."),
            bool(options.get("ignore_case")),
            options.get("set_separator"),
        )

    def of(self, table: Table, column: int, name: str, place: int) -> Field:
        """`place` is the column's place in the options."""
        declared, notation = table.declarations.get(column) or Declaration(), self._usual
        if declared.words:
            notation = replace(notation, markers=notation.markers - (set(declared.words) - self._na))
        labels = declared.labels
        if labels is None and place in self._measures.nominal:
            labels = set(MISSING) - {"?"}
        if labels is not None:
            markers = notation.markers - (_texts(labels) - self._na - {""})
            notation = Notation(markers, notation.decimal, nominal=True)
        order = (
            None if place in self._measures.nominal and isinstance(declared.order, str) else declared.order
        )
        return Field(name, place, table.columns[column], notation, self._measures.orders.get(place, order))


def _texts(given: object) -> set[str]:
    return {plain(str(text)).strip() for text in several(given)}


def _kept_rows(table: Table, labels: list[Field], whole: list[Field], origin: str) -> tuple[Bools, int]:
    """The rows that have a decision and no cell missing in some fields, and how many fail just the latter."""

    def complete(fields: list[Field]) -> Bools:
        found = np.ones(len(table.lines), bool)
        for field in fields:
            markers = field.notation.markers
            values, _ = in_bulk(field.cells, markers, ".") or (Values.of(field.cells, markers), None)
            found &= values.codes != len(values.texts)
        return found

    decided = complete(labels)
    if not decided.any():
        raise InputError(f"no row has a value for the {origin}; see {option('decision')}")
    if origin.endswith(LAST) and 2 * decided.sum() < len(decided):
        raise InputError(
            f"most rows have no value for the {origin}; name the decision with {option('decision')}, "
            f"and leave out a column of notes with {option('ignore')}"
        )
    if not decided.all():
        lines = table.lines[~decided]
        places = f"{table.unit} {', '.join(map(str, lines[:5]))}{', ...' if len(lines) > 5 else ''}"
        text = f"left out {counted(len(lines), 'row')} without a decision value ({places})"
        table.notices.append(Notice(text, "undecided-rows", "decision"))
    kept = decided & complete(whole)
    if not kept.any():
        raise InputError(f"every row has a missing cell, so {option('missing', 'drop')} leaves none")
    return kept, int(decided.sum() - kept.sum())


def _objects(table: Table, roles: Roles, kept: Bools) -> Sequence[str]:
    rows = np.flatnonzero(kept)
    given = table.objects if roles.id is None else table.columns[roles.id].spelled()
    if given is None:
        return numbered(rows + 1)
    return tuple([tidy(given[row]) or f"x{row + 1}" for row in rows.tolist()])


def _decision(columns: list[Column], name: str, origin: str) -> Decision:
    """Several columns make one decision, whose classes are the combinations that occur, and have no order."""
    if len(columns) == 1:
        return Decision(columns[0].codes, columns[0].domain.texts, origin, name, columns[0].ranks)
    rows, codes = np.unique(np.column_stack([c.codes for c in columns]), axis=0, return_inverse=True)
    parts = [[column.text(code) for column, code in zip(columns, row, strict=True)] for row in rows.tolist()]
    classes = ["+".join(texts) for texts in parts]
    if len(set(classes)) < len(classes):
        classes = ["+".join(map(repr, texts)) for texts in parts]
    return Decision(codes.ravel(), classes, origin, name)


def _is_measurement(column: Column) -> bool:
    """A currency, a unit or a stray text does not make classes of its numbers."""
    domain = column.domain
    fractions = any(map(_FRACTION.search, domain.texts)) if domain.not_numbers else domain.fractional
    return fractions and (column.size > _FEW or mostly_distinct(column))


def _doubts(decision: Decision | None, uncut: list[Column]) -> list[Notice]:
    """`uncut` has the columns of the decision that no option cuts."""
    if decision is None or any(map(_is_measurement, uncut)):
        return []
    advice = f"if that is not the decision, see {option('decision')}"
    if len(decision.classes) > max(_FEW, len(decision.codes) // 2):
        return [Notice(f"most decision classes hold one object; {advice}", "many-classes", "decision")]
    if many := [column for column in uncut if column.domain.measurable and column.size > _FEW]:
        text = (
            f"each of the {many[0].size:,} numbers in the decision {quoted(many[0].name)} is a class; "
            f"{option('bins')} or {option('cuts')} may cut it, and {option('nominal')} keeps it so"
        )
        return [Notice(text, "many-classes", "decision")]
    if len(decision.classes) == 1:
        return [Notice(f"the decision has just one class; {advice}", "one-class", "decision")]
    return []


def _likelier_decision(last: str, columns: list[Column]) -> list[Notice]:
    headed = [column.name for column in columns if column.name.casefold() in DECISION_HEADERS]
    if not headed or last.casefold() in DECISION_HEADERS:
        return []
    text = (
        f"the last column, {quoted(last)}, is taken for the decision, and not {quoted(headed[0])}; "
        f"pass {option('decision', headed[0])} if that is wrong"
    )
    return [Notice(text, "likelier-decision", "decision")]


def _remarks(
    table: Table, names: list[str], roles: Roles, dropped: int, columns: list[Column], options: LoadOptions
) -> list[str]:
    """The account of the columns and rows that were left out, and of missing cells."""

    def named(column: int) -> str:
        return quoted(names[column]) if tidy(table.names[column]) else f"unnamed column {column + 1}"

    remarks = [] if roles.id is None else [f"objects named by {named(roles.id)}"]
    if others := [named(column) for column in roles.indexes if column != roles.id]:
        remarks.append(f"{some(others)} left out as an identifier ({option('no_id', True)} keeps it)")
    if dropped:
        remarks.append(f"{counted(dropped, 'row')} with missing cells left out ({option('missing', 'drop')})")
    if missing := sum(int(np.count_nonzero(c.codes == c.missing)) for c in columns if c.missing is not None):
        rule = options.get("missing") or "value"
        remarks.append(f"{counted(missing, 'missing cell')}, {_RULES[rule]} ({option('missing', rule)})")
    return remarks


def _radii(measures: Measures, names: list[str], used: list[int], columns: list[Column]) -> list[str]:
    own = [f"{radius.text} on {quoted(names[c])}" for c, radius in measures.radii.items() if c is not None]
    parts = [some(own)] if own else []
    if bare := measures.radii.get(None):
        others = sum(
            c not in measures.radii for c, column in zip(used, columns, strict=True) if column.domain.radius
        )
        parts.append(f"{bare.text} on {counted(others, 'other column' if own else 'column')} of numbers")
    return ["radius " + ", ".join(parts)] if parts else []
