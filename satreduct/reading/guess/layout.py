"""Finding the table among the rows of a file or sheet: titles, the header, and rows that are not data."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from math import isclose

from satreduct.errors import InputError, Notice, by_interface, option
from satreduct.model.names import counted, quoted
from satreduct.reading import annotated, limits
from satreduct.reading.batches import CELL_END, Batch, drop_blanks, gather, is_remark, rows_like
from satreduct.reading.decimals import is_number
from satreduct.reading.guess import likeness
from satreduct.reading.guess.likeness import Likeness, Row, may_be_data, may_be_names
from satreduct.reading.options import LoadOptions, skipped
from satreduct.reading.table import Table

Rows = list[list[str]]

_RULE = re.compile(r"(?::*+-{3,}+:*+)++")  # the line under the header of a Markdown table
_COUNTS = re.compile(r"([0-9]{1,9})(?:\s+([0-9]{1,9})(?:\s.*)?)?")
_TOTAL = re.compile(r"(grand )?totals?:?|(sum|summe|gesamt|average|mean):?|合计|合計|итого", re.IGNORECASE)


def table(batches: Iterator[Batch], options: LoadOptions, usual: bool, unit: str) -> Table:
    """`usual` says whether such a file has a header, unless the options do."""
    first = next((batch for batch in map(Batch.from_first_text, batches) if batch.data), None)
    if first is None:
        raise InputError("the file is empty")
    cells_a_row = first.data.count(CELL_END) // len(first.lines) + 1
    limits.check_table(0, cells_a_row)
    rows, header = first.rows(max(12, min(200, 20_000 // cells_a_row))), options.get("header")
    headed = usual if header is None else header
    top = _top(rows, headed)
    titles = {
        int(first.lines[r]): " ".join(filter(None, row)) for r, row in enumerate(rows[:top]) if any(row)
    }
    annotations = annotated.rows(rows[top], rows[top + 1 :]) if header is not False else []
    ruled = headed and any(_RULE.fullmatch("".join(row)) for row in rows[top + 1 : top + 2])
    headed = headed or bool(annotations)
    start = top + headed + (len(annotations) or ruled)
    body = [row for row in rows[max(start, top + 1) :] if not is_remark(row)]
    names = _names(rows[top], body, headed)
    rest: Iterator[Batch] = chain([first.after(start)], batches)
    if len(annotations) > 1:  # Orange takes a short row to end in missing cells
        rest = (batch.padded(len(names)) for batch in rest)
    found = gather(rest, len(names), unit)
    found.names, found.typed = list(names) if headed else found.names, True
    line = int(first.lines[top])
    if not len(found.lines):
        raise InputError(f"there are no rows below the header in {unit} {line}")
    body = [row for row in body if len(row) >= len(names)]
    if header is not True and not annotations:
        _check_counts(found, options, {} if headed else titles)
        _check_first(found, options, names, body, line, headed, titles)
    kept = drop_blanks(found)
    if headed:
        found.names[0] = re.sub("^# (?!of )", "", found.names[0])  # numpy writes its header as a comment
        if header is None and len(found.lines) > 3 and len(body) > 3:
            _check_objects(found, options, [[row[c] for c in kept] for row in body], line)
        annotated.declare(found, annotations, kept)
    else:
        found.names = [str(number + 1) for number in range(len(found.columns))]
    if len(names) > len(rows[top]):
        text = "the header is one name short, so the first column names the objects, as in R"
        found.notices.append(Notice(text, "short-header"))
    if titles:
        text = f"skipped {counted(len(titles), unit)} above the table, from {quoted(titles[min(titles)])}"
        found.notices.append(Notice(text, "titles"))
    return found


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _top(rows: Rows, headed: bool) -> int:
    """The table's first row. A title above it fills few cells, or stands out and has names below it."""
    length = Counter(len(row) for row in reversed(rows) if any(row)).most_common(1)
    if not length:
        raise InputError("the file is empty")
    usual = length[0][0]
    width = max(_filled(row) for row in rows if len(row) == usual)
    for top, row in enumerate(rows):
        filled, below = _filled(row), [other for other in rows[top + 1 :] if any(other)]
        counts = len(row) < usual and _COUNTS.fullmatch(" ".join(row)) and not likeness.is_counting(row)
        comment = (is_remark(row) and len(row) != usual) or (row[0] == "%" and row[-1] != "%")
        if not filled or counts or comment:
            continue
        if not headed:  # a row of data may have many blanks, so only its length tells
            if len(row) == usual or filled > 2 or (filled == 2 and may_be_data(row, below)):
                return top
            continue
        ahead = next((other for other in rows[top:] if not any(other) or _filled(other) >= width), row)
        if filled >= width - (not row[0]) or (2 * filled > width and any(ahead)):
            odd = len(row) != usual or is_remark(row) or not any(map(any, rows[top + 1 : top + 2]))
            if not odd or likeness.is_worded(row) or not below or not may_be_names(below[0], below[1:], True):
                return top
        elif len(row) == usual and row[-1] and len(below) > 1 and may_be_data(below[0], below[1:]):
            return top  # a header that leaves most columns unnamed
    return next(top for top, row in enumerate(rows) if any(row))


def _names(first: list[str], body: Rows, headed: bool) -> list[str]:
    """The first row, as wide as the table. R writes no name above the names of the rows."""
    labels = {row[0] for row in body if len(row) == len(first) + 1 and row[-1]}
    if headed and len(labels) == len(body) > 1 and all(x.isdigit() or not is_number(x) for x in labels):
        return ["", *first]
    if any(len(row) < len(first) for row in body):
        last = max(c for row in (first, *body) for c, cell in enumerate(row[: len(first)]) if cell)
        return first[: last + 1]
    return first


def _skip(options: LoadOptions, lines: Iterable[int]) -> str:
    numbers = sorted({*map(int, lines), *skipped(options)})
    return by_interface(option("skip_rows", numbers), option("skip_rows", ",".join(map(str, numbers))))


def _shown(row: Row) -> str:
    return quoted(", ".join([cell for cell in row if cell][:8]))


def _repeats(row: Row) -> bool:
    return len(set(row) - {""}) < _filled(row)


def _check_counts(found: Table, options: LoadOptions, titles: dict[int, str]) -> None:
    """A short line of numbers could be an object that lacks cells."""
    height, width = len(found.lines), len(found.names)
    for line, title in titles.items():
        given = {int(x) for x in match.groups() if x} if (match := _COUNTS.fullmatch(title)) else set()
        if given - {height, width, width - 1} or (len(given) > 1 and height not in given):
            size = f"{counted(height, 'row')} and {counted(width, 'column')}"
            raise InputError(
                f"{found.unit} {line} looks like counts, {quoted(title)}, but the table has {size}; "
                f"complete it if it is an object, or pass {_skip(options, titles)}"
            )


def _check_first(
    found: Table, options: LoadOptions, first: Row, body: Rows, line: int, headed: bool, titles: Iterable[int]
) -> None:
    """Refuse a first row that holds the table's size, or is not what the format takes it for."""
    height, place = len(found.lines), f"{found.unit} {line} looks like"
    sizes = ([str(height - (not headed)), str(width)] for width in (len(first), len(first) - 1))
    if height > 3 and list(first[:2]) in sizes and 0 not in Likeness.of(first, body).fitting:
        also = f" and {option('header', False)}" if headed and may_be_data(body[0], body[1:]) else ""
        raise InputError(f"{place} counts, {_shown(first)}; pass {_skip(options, [line])}{also}")
    if options.get("header") is None and body and (may_be_data if headed else may_be_names)(first, body):
        kind = "data, not like column names" if headed else "column names, which such files lack"
        as_data = option("header", False) + (f" and {_skip(options, titles)}" if titles else "")
        as_names = option("header", True)
        if _repeats(first):
            as_names += f" and {option('rename_duplicates', True)}"
        advice = f"pass {as_data} if it is data, or {as_names} if it names the columns"
        raise InputError(f"{place} {kind}: {_shown(first)}; {advice}")


def _check_objects(found: Table, options: LoadOptions, body: Rows, header_line: int) -> None:
    """Refuse further headers, units and totals. A value that comes again anywhere marks an object."""

    def refusal(line: int, cause: str, unwanted: Iterable[int]) -> InputError:
        advice = f"pass {_skip(options, unwanted)}, or {option('header', True)} if it is an object"
        return InputError(f"{found.unit} {line} {cause}; {advice}")

    names, lines = found.names, found.lines
    if len(again := lines[rows_like(found, names)]) and max(map(len, names)) > 2:
        raise refusal(again[0], "repeats the header", again)
    for count in range(min(3, len(body) - 3), 0, -1):
        strays = [likeness.stray_cells(row, body[count:]) for row in body[:count]]
        marks = [(c, row[c]) for row, places in zip(body, strays, strict=False) for c in sorted(places)]
        if all(strays) and not any(found.columns[c].holding({cell})[count:].any() for c, cell in marks):
            groups = _repeats(names) or ("" in names[1:] and all(body[0][1:]))  # the second has the names
            cause = f"is unlike the rows below it, as units or a second header are: {_shown(body[0])}"
            unwanted = (
                [header_line, *range(lines[1], lines[count])] if groups else range(lines[0], lines[count])
            )
            raise refusal(lines[0], cause, unwanted)
    label = found.columns[0].take(lines == lines[-1]).texts()[0]
    if _TOTAL.fullmatch(label) and found.columns[0].holding({label}).sum() == 1 and _sums_up(found):
        raise refusal(lines[-1], f"starts with {quoted(label)}, like totals", lines[-1:])


def _sums_up(found: Table) -> bool:
    """Whether the last row's numbers are mostly sums or means, or the labels above it are no categories."""
    labels, *columns = (cells.spelled() for cells in found.columns)
    agree = []
    for *above, last in columns:
        if is_number(last) and len(numbers := likeness.floats([*above, last])) > 1:
            *parts, whole = numbers
            agree.append(any(isclose(whole, sum(parts) / count, rel_tol=0.02) for count in (1, len(parts))))
    counts = bool(likeness.floats(labels[:-1]))
    return 2 * sum(agree) >= len(agree) > 0 or len(set(labels)) == len(labels) or counts
