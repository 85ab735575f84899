"""A file of costs: a name and a cost on each row, or the names on one row and the costs on the next."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from satreduct.errors import InputError, located, option
from satreduct.model.names import quoted, some, tidy
from satreduct.model.system import find
from satreduct.reading import delimited, text
from satreduct.reading.decimals import is_number, readings
from satreduct.reading.source import WORKBOOKS, contents
from satreduct.reading.table import MISSING, Table

_ASSIGNMENT = re.compile(rb"(?m)^([^\n,;\t\"]+?) *[=:][ \t]*([0-9.][0-9.,eE+-]*)[ \t]*$")
_NO_VALUE = {marker.casefold() for marker in MISSING} | {"inf", "none", "null"}


class _Entry(NamedTuple):
    line: int
    name: str
    cost: str


def read_costs(path: str, coverings: Sequence[str] = (), others: Iterable[str] = ()) -> dict[str, str]:
    """The costs by name, as decimals. A header, and titles above it, are skipped.

    Each of the coverings needs a cost, but for the `others` that have one already.
    """
    with located(path):
        table = _table(contents(path)[0])
        costs = _costs(_below_header(_entries(table), coverings), table.unit)
        if coverings:
            _check_complete([*costs, *others], coverings)
        return costs


def _check_complete(names: Sequence[str], coverings: Sequence[str]) -> None:
    """A covering without a cost would get one that the user never chose."""
    known = set(coverings)
    priced = {name if name in known else coverings[find("covering", name, coverings)] for name in names}
    if lacking := [quoted(name) for name in coverings if name not in priced]:
        raise InputError(
            f"there is no cost for {some(lacking)}; add each to the file, or see {option('cost')}"
        )


def _table(data: bytes) -> Table:
    if data.startswith(WORKBOOKS):
        from satreduct.reading import workbook

        return workbook.read(data, {"header": False})
    data, _ = text.decode(data, None)
    if data.lstrip().startswith(b"{"):
        raise InputError("costs are a table of names and costs, such as `price,2.5`, not JSON")
    if not _ASSIGNMENT.sub(b"", data).strip():  # price=2.5, as --cost takes it, or UCI's price: 2.5
        data = _ASSIGNMENT.sub(rb"\1\t\2", data)
    return delimited.read(data, {"header": False}, header=False)


def _entries(table: Table) -> list[_Entry]:
    """The costs are the only column of numbers, or the one headed so, or the second of two."""
    columns, lines = [cells.spelled() for cells in table.columns], table.lines.tolist()
    if len(lines) == 2 and len(columns) > 1:
        across = [_Entry(lines[1], *column) for column in columns]
        numbers = sum(is_number(entry.cost) for entry in across)
        if numbers > 1 and (len(columns) > 2 or not is_number(across[1].name)):
            return across
    numeric = [c for c, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) >= len(cells)]
    headed = [c for c in numeric if "cost" in columns[c][0].casefold()]
    found = headed or numeric
    if len(columns) == 2 and not headed and len(numeric) != 1:
        found = [1]
    if len(found) != 1 or len(columns) < 2:
        raise InputError("expected a column of names and a column of costs, as in `price,2.5`")
    others = [c for c in range(len(columns)) if c != found[0]]
    names = next((c for c in others if c not in numeric), others[0])
    return list(map(_Entry, lines, columns[names], columns[found[0]]))


def _below_header(entries: list[_Entry], coverings: Sequence[str]) -> list[_Entry]:
    """The header has a word above the costs, or no name, as pandas writes it. A title has no cost."""
    top = next((place for place, entry in enumerate(entries) if entry.cost), 0)
    word = entries[top].cost.casefold()
    known = tidy(entries[top].name).casefold() in map(str.casefold, coverings)
    worded = "cost" in word or (not known and word not in _NO_VALUE and re.fullmatch(r"[^\W\d]\D*", word))
    return entries[top + 1 :] if worded or not entries[top].name else entries


def _costs(entries: Sequence[_Entry], unit: str) -> dict[str, str]:
    """Under each decimal mark that fits every cost, each must mean the same."""
    if not entries:
        raise InputError("there are no costs below the header")
    marks = {".", ","}
    for line, name, cost in entries:
        marks &= readings([cost]).keys()
        if not marks or not name:
            raise InputError(
                f"{unit} {line}: expected a name and a number written like the other costs, "
                f"not {quoted(name)} and {quoted(cost)}"
            )
    costs: dict[str, str] = {}
    for line, name, cost in entries:
        spellings = readings([cost])
        if len(marks) == 2 and "," in cost:
            whole, decimal = spellings["."][0], spellings[","][0]
            raise InputError(f"{unit} {line}: the cost {cost} is ambiguous; write {whole} or {decimal}")
        if tidy(name) in costs:
            raise InputError(f"{unit} {line}: {quoted(name)} has two costs")
        costs[tidy(name)] = spellings[max(marks)][0]
    return costs
