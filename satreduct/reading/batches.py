"""Gathering rows of text into columns, without a Python object for each cell."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct import clock
from satreduct.errors import InputError
from satreduct.model.bits import Bools, Indices
from satreduct.model.names import counted
from satreduct.reading import limits
from satreduct.reading.table import Cells, Integers, Table, narrow

CELL_END = b"\0"
ROW_END = b"\xff"  # never part of UTF-8

Octets = NDArray[np.uint8]

_SHORT = 32  # fewer rows are not searched for repeats. This settles the codes, which old checkpoints hash.
_WORDS = 8  # cells of more 8-byte words than this are not searched for repeats
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class RaggedError(InputError):
    """A row has too few cells, or too many."""


class Batch(NamedTuple):
    """Rows in UTF-8, and the line of each. `ROW_END` follows a row's last cell, and `CELL_END` the others."""

    data: bytes
    lines: Indices

    def rows(self, most: int) -> list[list[str]]:
        """The first rows, with their cells stripped."""
        return [_cells(row) for row in self.data.split(ROW_END, most)[:-1]]

    def after(self, rows: int) -> "Batch":
        return Batch(self.data.split(ROW_END, rows)[-1], self.lines[rows:])

    def padded(self, width: int) -> "Batch":
        rows = self.data.split(ROW_END)[:-1]
        filled = [row + CELL_END * (width - 1 - row.count(CELL_END)) + ROW_END for row in rows]
        return Batch(b"".join(filled), self.lines)

    def from_first_text(self) -> "Batch":
        blank = len(self.data) - len(self.data.lstrip(CELL_END + ROW_END + b" \t"))
        return self.after(self.data.count(ROW_END, 0, blank))


def _cells(row: bytes) -> list[str]:
    return [cell.strip() for cell in row.decode().split("\0")]


def batched(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Batch]:
    """Batches of numbered rows."""
    lines: list[int] = []
    data, size = bytearray(), 0
    for line, row in rows:
        size = size or batch_size(len(row))
        lines.append(line)
        data += "\0".join(row).encode(errors="replace") + ROW_END
        if len(data) > size:
            yield Batch(bytes(data), np.array(lines))
            lines, data = [], bytearray()
    if lines:
        yield Batch(bytes(data), np.array(lines))


def batch_size(width: int) -> int:
    """Bytes that fit the cache, but more for wide rows, since each column of a batch has a fixed cost."""
    return min(max(1 << 20, 32768 * width), 1 << 24)


def gather(batches: Iterable[Batch], width: int, unit: str = "line") -> Table:
    """A table without names. Blank rows are skipped, and ragged ones refused."""
    limits.check_table(0, width)
    pools = [bytearray() for _ in range(width)]
    sizes = [0] * width  # how many texts each pool has
    parts: list[list[Integers]] = [[np.empty(0, np.uint8)] for _ in range(width)]
    lines, height = [np.empty(0, np.intp)], 0
    blank_lines: list[int] = []
    for batch in batches:
        clock.check()
        limits.check_table(height + len(batch.lines), width)
        octets = np.frombuffer(batch.data + bytes(8 * _WORDS), np.uint8)
        bounds, found, blank = _split(batch, octets, width, unit)
        blank_lines += blank.tolist()
        if not len(found):
            continue
        lines.append(found)
        height += len(found)
        for column in range(width):
            starts = bounds[column] + 1
            lengths = bounds[column + 1] - starts
            if lengths.max() > limits.CELL_BYTES:
                raise too_long(found[lengths.argmax()], unit)
            kept, codes = _repeats(octets, starts, lengths)
            pools[column] += _joined(octets, starts[kept], lengths[kept])
            parts[column].append(narrow(codes + sizes[column], sizes[column] + len(kept)))
            sizes[column] += len(kept)
    columns = [Cells(pools.pop().decode(), np.concatenate(parts.pop())) for _ in range(width)]  # frees each
    return Table([""] * width, columns[::-1], np.concatenate(lines), unit, blank_lines=blank_lines)


def rows_like(table: Table, row: Sequence[str]) -> Bools:
    """The table's rows that equal a row."""
    same = np.ones(len(table.lines), bool)
    for text, cells in sorted(zip(row, table.columns, strict=True), key=lambda pair: len(pair[1].pool)):
        if not same.any():
            break
        same &= cells.holding({text})
    return same


def drop_blanks(table: Table) -> list[int]:
    """Drop rows of spaces, and columns with neither a name nor a value. Gives the other columns' places."""
    blank = rows_like(table, [""] * len(table.names))
    if blank.any():
        table.columns = [cells.take(~blank) for cells in table.columns]
        table.blank_lines += table.lines[blank].tolist()
        table.lines = table.lines[~blank]
    kept = [
        c for c, name in enumerate(table.names) if name or table.columns[c].pool.replace("\0", "").strip()
    ]
    if not kept or not len(table.lines):
        raise InputError("the table has no rows")
    table.names, table.columns = [table.names[c] for c in kept], [table.columns[c] for c in kept]
    return kept


def too_long(line: int, unit: str = "line") -> InputError:
    return InputError(
        f"{unit} {line}: a cell is longer than the limit of {limits.CELL_BYTES:,} bytes; is a quote open?"
    )


def is_remark(cells: Sequence[str]) -> bool:
    """Whether a row that does not fit the table is blank, a comment or a Markdown fence."""
    if not any(cells[1:]):
        return not cells[0] or cells[0].startswith(("#", "% ", "```"))
    return cells[0].partition(" ")[0] == "#"


def _split(batch: Batch, octets: Octets, width: int, unit: str) -> tuple[Indices, Indices, Indices]:
    """The rows' bounds and lines, and the lines of the rows that have every cell but no value.

    Cell c of row r lies strictly between bounds[c, r] and bounds[c + 1, r].
    """
    text = octets[: len(batch.data)]
    ends = np.append(-1, np.flatnonzero(text + np.uint8(1) < 2))  # both marks, since 0xff wraps to 0
    last = np.searchsorted(ends, np.flatnonzero(text == ROW_END[0]))
    first = np.append(0, last)[:-1]
    counts = last - first
    kept = ends[last] - ends[first] > counts  # a row of bare separators is blank
    blank = batch.lines[~kept & (counts >= width)]
    surplus = ends[last] - ends[np.minimum(first + width, last)] > counts - width
    for row in np.flatnonzero(kept & surplus).tolist():
        cells = _cells(batch.data[ends[first[row]] + 1 : ends[last[row]]])
        if is_remark(cells):
            kept[row] = False
        elif len(cells) < width or any(cells[width:]):
            found, wanted = counted(len(cells), "cell"), counted(width, "column")
            raise RaggedError(f"{unit} {batch.lines[row]} has {found}, but the table has {wanted}")
    bounds = ends[first[kept] + np.arange(width + 1)[:, None]]
    return bounds, batch.lines[kept], blank


def _repeats(octets: Octets, starts: Indices, lengths: Indices) -> tuple[Indices, Indices]:
    """Some cells that stand for all, and each cell's place among them.

    Cells are hashed into slots, and each is compared with the one cell that its slot kept. A cell that
    differs from it stands for itself, so a collision costs a repeat in the pool and never merges two values.
    """
    rows = np.arange(len(starts))
    if len(rows) < _SHORT or (longest := int(lengths.max())) > 8 * _WORDS:
        return rows, rows
    words = np.ndarray(len(octets) - 7, "<u8", octets, strides=(1,))
    keys = [words[at:][starts] & _MASKS.take(lengths - at, mode="clip") for at in range(0, longest or 1, 8)]
    mixed = keys[0] * _MIX
    for key in keys[1:]:
        mixed = ((mixed >> np.uint64(32)) ^ mixed ^ key) * _MIX
    slots = (mixed >> np.uint64(48)).view(np.int64)
    holders = np.empty(1 << 16, np.intp)
    holders[slots] = rows
    twins = holders.take(slots)
    for key in keys:
        np.copyto(twins, rows, where=key.take(twins) != key)
    kept = np.flatnonzero(twins == rows)
    places = np.empty_like(rows)
    places[kept] = rows[: len(kept)]
    return kept, places.take(twins)


def _joined(octets: Octets, starts: Indices, lengths: Indices) -> bytes:
    """Some cells, each ended by NUL."""
    ends = np.cumsum(lengths + 1)
    found = octets.take(np.repeat(starts + lengths + 1 - ends, lengths + 1) + np.arange(ends[-1]))
    found[ends - 1] = 0
    return found.tobytes()
