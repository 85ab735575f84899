"""Headers that declare types and roles: Orange's three rows or `cD#name`, and ROSETTA's row of types."""

import re
from collections.abc import Sequence

from satreduct.errors import Notice
from satreduct.model.names import plain
from satreduct.reading.spelling import alike
from satreduct.reading.table import Declaration, Table

_ROSETTA = re.compile(r"string|integer|float(\([0-9]+\))?", re.IGNORECASE)
_DISCRETE, _STRING = ("d", "discrete"), ("s", "string", "text")
_TYPES = {*_DISCRETE, *_STRING, "c", "continuous", "t", "time", "basket"}
_FLAGS = ("class", "ignore", "meta", "weight")
_FLAG = re.compile("|".join([*_FLAGS, "[cimw]", ".+=.*"]))
_PREFIXED = re.compile(r"(?=\w)([cimw]?)([CDST]?)([cimw]?)#(\S.*)", re.DOTALL)
_ORANGE_MISSING = ("?", "~", ".", "NA", "nan")


def rows(names: list[str], below: list[list[str]]) -> list[list[str]]:
    """The rows under a header that declare its columns: none, the types, or the types and the flags."""
    if len(below) < 2 or not any(below[0] + below[1]) or any(below[0][len(names) :] + below[1][len(names) :]):
        return []
    types, third, *body = (row + [""] * (len(names) - len(row)) for row in below)
    marked = [third] if any(third) else [third, *body[:1]]  # a blank line may come before the flags
    named = any(word in _FLAGS for cell in marked[-1] for word in _words(cell))
    if named and _are_flags(marked[-1]) and all(x in _TYPES or " " in x or not x for x in types):
        return [types, *marked]
    if _is_rosetta(types) and not _is_rosetta(third):
        return [types]
    columns = (set(column).difference(["", *_ORANGE_MISSING]) for column in zip(*body, strict=False))
    for kind, values in zip(types, columns, strict=False):
        if kind in values or not (kind in _TYPES or not kind or (" " in kind and values <= {*_words(kind)})):
            return []
    if _are_flags(third) and any(types) and any(map(any, body)):
        return [types, third]
    return [types] if all(len(kind) > 1 and kind in _TYPES for kind in types) else []


def _are_flags(row: Sequence[str]) -> bool:
    return all(_FLAG.fullmatch(word) for cell in row for word in _words(cell))


def _is_rosetta(types: Sequence[str]) -> bool:
    return any(types) and all(map(_ROSETTA.fullmatch, filter(None, types)))


def _words(cell: str) -> list[str]:
    """Spaces separate them, unless a backslash comes before."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell) if word]


def declare(table: Table, annotations: list[list[str]], kept: Sequence[int]) -> None:
    """Apply the rows that `rows` found, or else the names' prefixes, to the columns that were `kept`."""
    given = annotations[0] if annotations else [], annotations[-1] if len(annotations) > 1 else []
    types, flags = ([row[c] if c < len(row) else "" for c in kept] for row in given)
    if len(annotations) == 1 and _is_rosetta(types):
        table.markers = ("Undefined", "undefined")
        _declare_labels(table, [c for c, kind in enumerate(types) if kind.lower() == "string"])
        return
    for c, name in enumerate(table.names):
        if not annotations and (match := _PREFIXED.fullmatch(name)):
            types[c], flags[c], table.names[c] = match[2].lower(), match[1] or match[3], match[4]
    if any(types + flags):
        _declare_orange(
            table, types, [{flag[0] for flag in _words(cell) if "=" not in flag} for cell in flags]
        )


def _declare_orange(table: Table, types: list[str], flags: list[set[str]]) -> None:
    """As in Orange, strings, metas, weights and ignored columns are no attributes."""
    table.markers = _ORANGE_MISSING
    table.unused = {c for c, kind in enumerate(types) if kind in _STRING or flags[c] & {"i", "m", "w"}}
    table.decisions = [c for c in range(len(types)) if flags[c] == {"c"}]
    _declare_labels(table, [c for c, kind in enumerate(types) if kind in _DISCRETE])
    for c, kind in enumerate(types):
        if " " in kind:
            table.declarations[c] = Declaration(set(map(plain, _words(kind))) - {"?"})
    if any("w" in found for found in flags):
        table.notices.append(Notice("the rows' weights are not used", "weights"))


def _declare_labels(table: Table, columns: list[int]) -> None:
    """No list vouches for the values, so a column with one that may be mistyped is checked as any other."""
    for c in columns:
        if not alike(table.columns[c].texts()):
            table.declarations[c] = Declaration(())
