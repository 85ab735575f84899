"""Which column of a table is the decision, which names the objects, and which are in use."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from satreduct.errors import InputError, option
from satreduct.model.columns import Column
from satreduct.model.names import quoted, tidy
from satreduct.reading.coding import sketch
from satreduct.reading.identifiers import HEADERS, counts_rows, is_identifier, mostly_distinct
from satreduct.reading.options import LoadOptions, locate, locator, several
from satreduct.reading.table import Table

LAST = " (the last column)"
_UNNAMED = re.compile(r"(Unnamed: [0-9]+(\.[0-9]+)?)?", re.IGNORECASE)


def column_names(table: Table, rename: bool) -> list[str]:
    """Distinct names. A column without one is named by its number."""
    names = [tidy(name) for name in table.names]
    taken = set(names)
    first: dict[str, int] = {}
    for place, name in enumerate(names):
        if name and first.setdefault(name, place) == place:
            continue
        if name and not rename:
            raise InputError(
                f"columns {first[name] + 1} and {place + 1} are both named {quoted(name)}; rename one, "
                f"or pass {option('rename_duplicates', True)} to call the second "
                f"{quoted(f'{name}.{place + 1}')}"
            )
        names[place] = name or str(place + 1)
        while names[place] in taken:
            names[place] += f".{place + 1}"
        taken.add(names[place])
    return names


class Roles(NamedTuple):
    """Places of columns. `how` says why these are the `decisions`, and `indexes` were left out unasked."""

    id: int | None
    indexes: list[int]
    decisions: list[int]
    how: str
    used: list[int]

    @classmethod
    def of(
        cls, table: Table, names: list[str], options: LoadOptions, wanted: Collection[int | None], apart: bool
    ) -> "Roles":
        """`wanted` has the columns that other options treat as coverings. The decision may come `apart`."""
        ignored = set(locator(names)(options.get("ignore")))
        id_column = None if options.get("id") is None else locate(options.get("id"), names)
        keys = [] if apart else several(options.get("decision"))
        decisions, how = list(dict.fromkeys(locate(key, names) for key in keys)), ""
        if clashes := [c for c in decisions if c == id_column or c in ignored]:
            both = f"{option('decision')} and {option('ignore' if clashes[0] in ignored else 'id')}"
            raise InputError(f"{quoted(names[clashes[0]])} is given to both {both}")
        open_question = not (decisions or apart or options.get("no_decision"))
        if open_question:
            decisions = [column for column in table.decisions if column not in {id_column, *ignored}]
            how = " (marked in the file)"
        left_out = {id_column, *decisions, *ignored, *(c for c in table.unused if c not in wanted)}
        used = [column for column in range(len(names)) if column not in left_out]
        if open_question and not decisions and used and _takes_last(table, names, used[-1], options):
            decisions, how = [used.pop()], LAST
        taken = {id_column, *decisions, *wanted}
        found = {} if options.get("no_id") else _indexes(table, used, id_column, taken, options)
        if id_column is None:
            naming = [c for c, column in found.items() if c == table.id or _names_objects(column)]
            id_column = min(naming, key=lambda c: (c != table.id, counts_rows(found[c])), default=None)
        indexes = [column for column in found if column not in left_out]
        return cls(id_column, indexes, decisions, how, sorted(set(used).difference(indexes)))


def is_vector(decision: Any, names: Sequence[str] | None = None) -> bool:
    """Whether a decision is one value a row, and not one column or a list of distinct `names` of columns."""
    if not isinstance(decision, Iterable) or isinstance(decision, str):
        return False
    if not isinstance(decision, list | tuple) or not all(isinstance(key, str) for key in decision):
        return True
    if names is None:
        return len(set(decision)) < len(decision) or not decision
    known = {(tidy(name) or str(place)).casefold() for place, name in enumerate(names, 1)}
    return is_vector(decision) or not all(tidy(key).casefold() in known for key in decision)


def _takes_last(table: Table, names: list[str], last: int, options: LoadOptions) -> bool:
    """Whether the last column is the decision of a table for which none is named or marked."""
    rule = options.get("unmarked")
    if rule == "refuse":
        raise InputError(
            f"this criterion uses no decision, and the table marks none: pass {option('decision', 'COL')} to "
            f"leave a column out (the last is {quoted(names[last])}), or {option('no_decision', True)} "
            "to use them all"
        )
    if rule == "last" and len(table.lines) > 2 and not options.get("no_id"):
        column = sketch(table, last, options)
        if is_identifier(column) and mostly_distinct(column):  # Many classes may be headed `class_id`.
            raise InputError(
                f"the last column, {quoted(names[last])}, looks like the objects' names and not like a "
                f"decision; say which is which with {option('id')} and {option('decision')}"
            )
    return rule == "last"


def _indexes(
    table: Table, used: list[int], id_column: int | None, taken: set[int | None], options: LoadOptions
) -> dict[int, Column]:
    """The leading columns that have no name or are identifiers, and one that the source marks.

    Where that would leave no column in use, only a first one of names goes.
    """
    found, in_use = {}, set(used)
    for c in range(max(used, default=-1) + 1):
        if c == id_column:
            continue
        if c in taken:
            break
        column = sketch(table, c, options)
        if _UNNAMED.fullmatch(column.name) or is_identifier(column):
            found[c] = column
        elif c in in_use and c != table.id:
            break
    if in_use <= found.keys():
        found = {c: found[c] for c in list(found)[:1] if _is_headed(found[c]) and _names_objects(found[c])}
    if table.id is not None and table.id not in taken:
        found[table.id] = sketch(table, table.id, options)
    return found


def _names_objects(column: Column) -> bool:
    """Under another header, numbers that count the rows add nothing to the names x1, x2, and so on."""
    distinct = len(column.domain.texts) == len(column.known)
    return distinct and is_identifier(column) and (_is_headed(column) or not counts_rows(column))


def _is_headed(column: Column) -> bool:
    return column.name.casefold() in {*HEADERS, "", "u"}


def naming_column(table: Table, places: Iterable[int], options: LoadOptions) -> int | None:
    """The column that names the objects best, of some that have no other use, wherever they stand."""
    found = {c: sketch(table, c, options) for c in places}
    naming = [c for c in found if c == table.id or _names_objects(found[c])]
    return min(
        naming, key=lambda c: (c != table.id, not _is_headed(found[c]), counts_rows(found[c])), default=None
    )
