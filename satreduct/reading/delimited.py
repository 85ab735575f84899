"""Delimited text: CSV and its kin, with the quoting of RFC 4180."""

import contextlib
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from satreduct.errors import InputError, option
from satreduct.reading.batches import CELL_END, ROW_END, Batch, RaggedError, batch_size, too_long
from satreduct.reading.guess import layout
from satreduct.reading.guess.delimiter import ENCLOSED, delimiter_of
from satreduct.reading.options import LoadOptions
from satreduct.reading.table import Table

_NAMES = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\n')
_SHIELD = b"\xfe"  # stands in for a delimiter within a cell; like the next, it is never part of UTF-8
_SENTINEL = "\xfd"


def read(data: bytes, options: LoadOptions, header: bool) -> Table:
    """`header` says whether such a file has one, unless the user says otherwise."""
    delimiter = options.get("delimiter")
    if hint := _HINT.match(data):
        delimiter, data = delimiter or hint[1].decode(), data[hint.end() - 1 :]
    delimiter = _NAMES.get(delimiter.lower(), delimiter) if delimiter else delimiter_of(data)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise InputError(f"{option('delimiter')} is one ASCII character, or tab or space, not {delimiter!r}")
    try:
        return layout.table(_batches(data, delimiter.encode()), options, header, "line")
    except InputError as error:
        if options.get("format") is None and re.fullmatch(rb"\s*+[0-9][0-9\s]*+", data[:10_000]):
            form = option("format", "hypergraph" if data[-1000:].translate(None, b"01 \t\n") else "matrix")
            raise InputError(f"{error}; if the lines are clauses, pass {form}") from None
        if not isinstance(error, RaggedError):
            raise
        advice = f"quote a cell that holds {delimiter!r}, or see {option('delimiter')}"
        if delimiter == "\t":
            advice = f"pass {option('delimiter', 'space')} if runs of tabs and spaces separate the cells"
        raise InputError(f"{error}; {advice}; {option('skip_rows')} leaves lines out") from None


def _batches(data: bytes, delimiter: bytes) -> Iterator[Batch]:
    start, line, size = 0, 1, 1 << 19
    while start < len(data):
        stop = data.find(b"\n", start + size) + 1 or len(data)
        text = data[start:stop] if data[stop - 1] == ord("\n") else data[start:stop] + b"\n"
        batch, open_line = _parse(text, delimiter, line)
        if not open_line:
            yield batch
            line += text.count(b"\n")
            start, size = stop, batch_size(text.count(delimiter, text.rfind(b"\n", 0, -1) + 1))
        elif stop < len(data):
            size *= 2
        else:
            raise InputError(f"line {open_line}: a quote is opened and never closed")


def _double_quoted(text: bytes, delimiter: bytes) -> bytes:
    """Put double quotes for the single ones that wrap a whole cell, as Weka and SQL write them."""
    if not any(before + b"'" in b"\n" + text for before in (b"\n", b" ", delimiter)):
        return text
    opening = ENCLOSED.sub("x", text[: 1 << 14].decode(errors="ignore")).encode().split(b"\n")
    [(usual, _)] = Counter(line.count(delimiter) for line in opening if line).most_common(1) or [(0, 0)]

    def requoted(cell: re.Match[bytes]) -> bytes:
        if cell[1] is None:
            return cell[0]
        if delimiter in cell[1]:
            start, stop = text.rfind(b"\n", 0, cell.start()) + 1, text.find(b"\n", cell.end())
            if text.count(delimiter, start, stop) == usual:  # apostrophes in two cells: '80s,rockin'
                return cell[0]
        return b'"%b"' % cell[1].replace(b"''", b"'").replace(b"\\'", b"'").replace(b'"', b'""')

    quoted = rb"""(?<![^%b\n]) *+(?:"(?:[^"]|"")*+"|'((?:\\'(?![%b\n])|''|[^'\n])*+)'(?= *[%b\n]))"""
    return re.sub(quoted % ((re.escape(delimiter),) * 3), requoted, text)


def _parse(text: bytes, delimiter: bytes, line: int) -> tuple[Batch, int | None]:
    """Whole lines as a batch, and the line of a last row whose quote is still open."""
    if delimiter == b" ":
        text = b"\n".join([b" ".join(row.split()) for row in text.split(b"\n")])
    if b"'" in text:
        text = _double_quoted(text, delimiter)
    if b"{" in text:  # a set that was typed without quotes is one cell
        bare_set = rb'\{(?<![^%b\n ]\{)[^{}"\n%b]*+%b[^{}"\n]*+\}' % ((re.escape(delimiter),) * 3)
        text = re.sub(bare_set, lambda found: found[0].replace(delimiter, _SHIELD), text)
    lines = np.arange(line, line + text.count(b"\n") + 1)
    if b'"' not in text:  # the csv module would only split, which needs no string for each cell
        marks = bytes.maketrans(delimiter + b"\n" + _SHIELD, CELL_END + ROW_END + delimiter)
        return Batch(text.translate(marks), lines[:-1]), None
    # Latin-1 carries the bytes through the csv module unchanged.
    source = io.StringIO(text.decode("latin-1") + _SENTINEL)
    reader = csv.reader(source, delimiter=delimiter.decode(), skipinitialspace=delimiter != b" ")
    rows: list[str] = []
    with contextlib.suppress(csv.Error):  # raised by a cell past the module's limit, which is above ours
        rows.extend(map("\0".join, reader))
    if len(rows) < len(lines):
        lines = line + np.cumsum([0, *(row.count("\n") + 1 for row in rows)])
    if not rows or not rows[-1].endswith(_SENTINEL):
        raise too_long(lines[len(rows)])
    closed = rows.pop() == _SENTINEL
    data = ROW_END.decode("latin-1").join([*rows, ""]).encode("latin-1").replace(_SHIELD, delimiter)
    return Batch(data, lines[: len(rows)]), None if closed else int(lines[len(rows)])
