"""Claimed sets of coverings: what our own commands write, and lists as people type them."""

import csv
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from satreduct.errors import InputError
from satreduct.io import escape, text
from satreduct.model.system import Source

T = TypeVar("T")
Line = tuple[int, str]

_SEPARATORS = (",", ";", "\t", " ")
_BRACKETED = re.compile(r"\{(.*)\}[,;.]?|\[(.*)\][,;.]?|\((.*)\)[,;.]?", re.DOTALL)
_JSON_NAME = re.compile(r'\s*(?:("(?:[^"\\]|\\.)*")\s*|([^",]*))(?:,|$)')
_FLAGS = {"1": True, "true": True, "0": False, "false": False, "": False}


def read_sets(path: str | os.PathLike[str], system: Source) -> list[int]:
    """The selections in a file, in its order; "-" is standard input."""
    try:
        data, _ = text.decode(sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes(), None)
        return _sets(data.decode(), system, os.fspath(path).lower().endswith(".csv"))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_set(line: str, system: Source) -> int:
    """One set: names with commas, semicolons, tabs or spaces between them, perhaps quoted or in brackets."""
    return _Parser(system).selection(line)


def _sets(content: str, system: Source, spreadsheet: bool) -> list[int]:
    if (arrays := _document(content)) is not None:
        return _each("set", enumerate(arrays, 1), lambda names: _array(names, system))
    parser = _Parser(system)
    lines = [(number, line) for number, line in enumerate(content.split("\n"), 1) if line.strip(",; \t")]
    if lines and lines[0][1].startswith("Preserved: "):
        lines = [(number, line) for number, line in lines if line.lstrip().startswith("{")]
    elif lines and (matrix := parser.matrix(lines, spreadsheet)) is not None:
        return matrix
    return _each("line", (line for line in lines if not parser.is_comment(line[1])), parser.selection)


def _each(unit: str, items: Iterable[tuple[int, T]], read: Callable[[T], int]) -> list[int]:
    found = []
    for number, item in items:
        try:
            found.append(read(item))
        except InputError as error:
            raise InputError(f"{unit} {number}: {error}") from None
    return found


def _document(content: str) -> list[Any] | None:
    """The arrays of names, if the whole text is one JSON document that holds several."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        if re.match(r'\s*(\{\s*"\w+"\s*:|\[\s*\[)', content):
            raise InputError(f"this is not valid JSON: {error}") from None
        return None
    if isinstance(document, list):
        return document if any(isinstance(item, list) for item in document) else None
    if not isinstance(document, dict) or not document:
        return None
    for key, inner in (("reducts", ""), ("answers", "selection"), ("sets", "set")):
        if isinstance(document.get(key), list):
            return [item.get(inner) if isinstance(item, dict) else item for item in document[key]]
    if "selection" in document:
        return [document["selection"]]
    raise InputError('expected an array of sets, or an object with "reducts", "sets" or "selection"')


def _array(names: object, system: Source) -> int:
    if not isinstance(names, list) or not all(isinstance(name, str | int) for name in names):
        raise InputError("expected an array of names")
    return system.selection(names)


class _Parser:
    """A line may be read in several ways. The first in which every name is a covering's counts."""

    def __init__(self, system: Source) -> None:
        self.system = system
        own = {name: 1 << c for c, name in enumerate(system.coverings)}
        self.bits = {escape.spreadsheet(name): bit for name, bit in own.items()} | own

    def selection(self, line: str) -> int:
        with suppress(KeyError):
            return sum(set(map(self.bits.__getitem__, next(_readings(line)))))
        failures = []
        for names in _readings(line):
            try:
                return sum({self.bits.get(name) or self.system.selection(name) for name in names})
            except InputError as error:
                known = {name.casefold() for name in self.bits}
                failures.append((sum(name.casefold() in known for name in names), error))
        raise max(failures, key=lambda failure: failure[0])[1]

    def is_comment(self, line: str) -> bool:
        if line.lstrip().startswith("#"):
            try:
                self.selection(line)
            except InputError:
                return True
        return False

    def matrix(self, lines: list[Line], spreadsheet: bool) -> list[int] | None:
        """The rows under a header of names, if the next line holds a 0 or 1 for each."""
        header, *rows = lines
        ours = list(map(escape.spreadsheet, self.system.coverings))
        for separator in _SEPARATORS[:3]:
            names = _cells(header[1], separator)
            if not rows and spreadsheet and names == ours:
                return []
            cells = _cells(rows[0][1], separator) if rows else []
            indexed = names[:1] == [""]  # as pandas writes it
            flags = [cell.lower() for cell in cells[indexed:]]
            if len(cells) == len(names) and any(flags) and set(flags) <= _FLAGS.keys():
                if names == ours:
                    return self._rows(rows, separator, [1 << c for c in range(len(ours))])
                if len(set(names)) > 1:
                    each = [(header[0], name) for name in names]
                    return self._rows(rows, separator, _each("line", each, self._column))
        return None

    def _column(self, name: str) -> int:
        return self.bits.get(name) or (self.system.selection(name) if name else 0)

    def _rows(self, rows: list[Line], separator: str, columns: list[int]) -> list[int]:
        def read(line: str) -> int:
            cells = line.lower().replace('"', "").replace(" ", "").split(separator)
            try:
                return sum({bit for bit, cell in zip(columns, cells, strict=True) if bit and _FLAGS[cell]})
            except (KeyError, ValueError):
                raise InputError(f"expected {len(columns)} cells, each 0 or 1, as under the header") from None

        return _each("line", rows, read)


def _readings(line: str) -> Iterator[list[str]]:
    line = line.strip()
    bracketed = _BRACKETED.fullmatch(line)
    for body in (bracketed[bracketed.lastindex or 0].strip(), line) if bracketed else (line,):
        if '"' not in body:
            yield list(filter(None, map(str.strip, body.split(","))))
        else:
            with suppress(ValueError):
                yield list(map(str, json.loads(f"[{body}]")))
            with suppress(ValueError):
                if not _JSON_NAME.sub("", body):
                    pairs = _JSON_NAME.findall(body)
                    yield [json.loads(a) if a else b.strip() for a, b in pairs if a or b.strip()]
        for separator in _SEPARATORS:
            for quote in "\"'":
                yield list(filter(None, _cells(body, separator, quote)))
        yield [] if body == "∅" else [body]
    for separator in _SEPARATORS[:3]:  # A spreadsheet quotes a whole set that was typed into one cell.
        cells = list(filter(None, _cells(line, separator)))
        if len(cells) == 1 and cells[0] != line:
            yield from _readings(cells[0])


def _cells(line: str, separator: str, quote: str = '"') -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True))
    except csv.Error:
        return [line]
    return list(map(str.strip, cells))
