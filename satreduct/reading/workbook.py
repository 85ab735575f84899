"""Spreadsheets: xlsx, and also xls and ods, read by calamine."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from satreduct import clock
from satreduct.errors import InputError, Notice, located, option
from satreduct.model.names import quoted, some, tidy
from satreduct.reading import limits, text
from satreduct.reading.batches import batched
from satreduct.reading.guess import layout
from satreduct.reading.options import LoadOptions, locate, skipped
from satreduct.reading.source import damaged
from satreduct.reading.table import Table

_Merge = tuple[int, int, int]  # the first row, the column and the last row

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ADDRESS = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"')


def read(data: bytes, options: LoadOptions) -> Table:
    """The sheet that is named, else the first that holds a table. The others get a notice."""
    with damaged("this is no workbook, or it is damaged, or locked with a password"):
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None  # xls is no archive
        if archive:
            _check_size(archive)
        ods = archive.read("content.xml") if archive and "content.xml" in archive.namelist() else None
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet, others = _choose(book, options, with_merges=ods is None)
        if ods is None:
            merges = [(top, left, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
        else:
            merges = list(_ods_merges(ods, sheet.name))
    with located(f"sheet {quoted(sheet.name)}"):
        unwanted = skipped(options)
        text.check_skipped(unwanted, sheet.end[0] + 1 if sheet.end else 0, "row")
        rows = (row for row in _rows(sheet, merges) if row[0] not in unwanted)
        table = layout.table(batched(rows), options, True, "row")
    if others:
        remark = f"read sheet {quoted(sheet.name)}; {option('sheet')} picks another: {some(others)}"
        table.notices.append(Notice(remark, "other-sheets", "sheet"))
    return table


def _check_size(archive: zipfile.ZipFile) -> None:
    """calamine holds a sheet as a full rectangle, so one stray cell far away could take all the memory."""
    limits.check(sum(part.file_size for part in archive.infolist()), limits.BYTES, "bytes once unpacked")
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            height = width = 0
            with archive.open(name) as part:
                while chunk := part.read(1 << 22):
                    clock.check()
                    found = _ADDRESS.findall(chunk + part.readline(1 << 10))
                    height = max([height, *(int(row) for _, row in found)])
                    width = max([width, *map(_column_number, {letters for letters, _ in found})])
            limits.check(height * width, limits.SHEET_CELLS, "cells in a sheet, from A1 to the furthest")


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _choose(
    book: CalamineWorkbook, options: LoadOptions, with_merges: bool
) -> tuple[CalamineSheet, list[str]]:
    """The sheet, and the names of other visible ones if the user named none."""
    opened = partial(book.get_sheet_by_name, load_merged_cells=with_merges)
    if (key := options.get("sheet")) is not None:
        return opened(book.sheet_names[locate(key, list(map(tidy, book.sheet_names)), "sheet")]), []
    wanted = SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet
    visible = [sheet.name for sheet in book.sheets_metadata if (sheet.visible, sheet.typ) == wanted]
    filled = [sheet for sheet in map(opened, visible) if sheet.height > 1 and sheet.width > 1]
    if not filled:
        raise InputError(f"no visible sheet holds a table; see {option('sheet')}")
    names, sizes = [quoted(sheet.name) for sheet in filled], [sheet.height * sheet.width for sheet in filled]
    if 2 * sizes[0] < max(sizes):
        raise InputError(
            f"several sheets may hold the table; pick one with {option('sheet')}: {some(names, 12)}"
        )
    return filled[0], names[1:]


def _rows(sheet: CalamineSheet, merges: list[_Merge]) -> Iterator[tuple[int, list[str]]]:
    """Numbered rows. Cells that are merged down a column all hold its value."""
    below = defaultdict(list)
    for top, left, bottom in merges:
        below[top].append((left, bottom))
    carried: dict[int, tuple[int, str]] = {}
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for index, cells in enumerate(rows):
        row = list(map(_spell, cells))
        carried = {column: held for column, held in carried.items() if held[0] >= index}
        for column, (_, value) in carried.items():
            row[column] = value
        carried |= {left: (bottom, row[left]) for left, bottom in below.get(index, ()) if left < len(row)}
        yield index + 1, row[sheet.start[1] if sheet.start else 0 :]


def _ods_merges(content: bytes, name: str) -> Iterator[_Merge]:
    """calamine does not report these."""
    if b"number-rows-spanned" not in content:
        return
    tables = ElementTree.fromstring(content).iter(_ODS + "table")
    table = next(table for table in tables if table.get(_ODS + "name") == name)
    top = 0
    for row in table.iter(_ODS + "table-row"):
        left = 0
        for cell in row:
            if (span := int(cell.get(_ODS + "number-rows-spanned", 1))) > 1:
                yield top, left, top + span - 1
            left += int(cell.get(_ODS + "number-columns-repeated", 1))
        top += int(row.get(_ODS + "number-rows-repeated", 1))


def _spell(value: object) -> str:
    """A cell as the spreadsheet would save it in CSV: numbers have at most 15 digits."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}"
    if isinstance(value, CellError):
        return "" if value.value == "#N/A" else value.value
    return str(value).replace("\0", "")
