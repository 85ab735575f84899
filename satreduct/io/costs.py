"""A file of costs: a name and a cost on each row, or the names on one row and the costs on the next."""

import re
from pathlib import Path

from satreduct.errors import InputError
from satreduct.io import delimited, text

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2},\d{3}")


def read_costs(path: str) -> dict[str, str]:
    """The costs by name, as typed. A header row is passed over."""
    try:
        data, _ = text.decode(Path(path).read_bytes(), None)
        if data.lstrip().startswith(b"{"):
            raise InputError("costs are a table of names and costs, such as `price,2.5`, not JSON")
        table = delimited.read(data, {"header": False}, header=False)
        return _costs([column.spelled() for column in table.columns])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _costs(columns: list[list[str]]) -> dict[str, str]:
    rows = list(zip(*columns, strict=True))
    if len(rows) == 2 and all(map(_NUMBER.fullmatch, rows[1])) and not any(map(_NUMBER.fullmatch, rows[0])):
        rows = list(zip(*rows, strict=True))
    elif len(columns) != 2:
        raise InputError(f"expected two columns, a name and a cost, and found {len(columns)}")
    elif rows[0][1] and not any(map(str.isdigit, rows[0][1])):
        rows = rows[1:]
    costs: dict[str, str] = {}
    for name, cost in rows:
        if name in costs:
            raise InputError(f"{name!r} has two costs")
        if _GROUPED.fullmatch(cost):
            plain, decimal = cost.replace(",", ""), cost.replace(",", ".")
            raise InputError(f"the cost {cost} of {name!r} is ambiguous; write {plain} or {decimal}")
        costs[name] = cost.replace(",", ".") if _NUMBER.fullmatch(cost) else cost
    return costs
