"""How like a row is to the columns below it, which tells names from objects."""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase, digits
from typing import NamedTuple

from satreduct.reading import spelling
from satreduct.reading.decimals import all_numbers, is_number, readings
from satreduct.reading.identifiers import DECISION_HEADERS, HEADERS, are_numbered
from satreduct.reading.table import MISSING

Row = Sequence[str]

_SAMPLE = 200  # columns that are compared, half at each end
_HANDFUL = 8  # fewer rows do not show the range of a column
_HEADER_WORDS = HEADERS | DECISION_HEADERS
_YEAR = re.compile(r"(1[89]|20)[0-9]{2}")
_BOUND = re.compile(r"[<>≤≥]|[0-9]+[^/]")  # values such as <5 and 5more


class Likeness(NamedTuple):
    """The places of a row's cells, by how each stands to its column. A cell may be in several, or in none."""

    shared: set[int]  # it occurs below, or has the form of the cells there
    numbers: set[int]  # a number above numbers
    fitting: set[int]  # of those, one within the column's range, widened by its span
    titles: set[int]  # text above numbers
    foreign: set[int]  # unlike every value of a column that has few

    @classmethod
    def of(cls, row: Row, body: Sequence[Row]) -> "Likeness":
        found = cls(set(), set(), set(), set(), set())
        width = min(map(len, (row, *body)))
        for place in {*range(width)[: _SAMPLE // 2], *range(width)[-_SAMPLE // 2 :]}:
            cell, below = row[place], [other[place] for other in body]
            values = set(below).difference(MISSING)
            if cell in MISSING or not values:
                continue
            numeric = all_numbers(values)
            if numeric and is_number(cell):
                found.numbers.add(place)
                if _fits(cell, values):
                    found.fitting.add(place)
            elif numeric and not _BOUND.match(cell):
                found.titles.add(place)
            if cell in values or (not numeric and _same_form(cell, values)):
                found.shared.add(place)
            elif 2 * len(values) <= len(below) and place not in found.fitting:
                found.foreign.add(place)
        return found


def floats(cells: Sequence[str]) -> list[float]:
    """Roughly, the numbers in a column that holds nothing else but missing cells."""
    spellings = readings([cell for cell in cells if cell not in MISSING])
    return list(map(float, next(iter(spellings.values()), ())))


def _fits(cell: str, values: set[str]) -> bool:
    number, *others = floats([cell, *values]) or [0, 0]
    span = max(others) - min(others) or 1
    return min(others) - span <= number <= max(others) + span


def _same_form(cell: str, values: set[str]) -> bool:
    """Whether a cell is a set or a member above sets, or a numbered name, such as x1, above others."""
    stem = cell.rstrip(digits)
    numbered = stem != cell and {other.rstrip(digits) for other in values} == {stem}
    sets = [spelling.parts(other, None) for other in values if other.startswith("{")]
    return numbered or any(cell.startswith("{") or cell in members for members in sets)


def is_worded(row: Row) -> bool:
    return any(cell.casefold() in _HEADER_WORDS for cell in row)


def is_counting(named: list[str]) -> bool:
    """Whether names run 0, 1, 2, or a, b, c, or x1, x2, x3."""
    letters = [cell.lower() for cell in named] == list(ascii_lowercase[: len(named)])
    return len(named) > 2 and (letters or are_numbered(named))


def _is_scale(row: Row, body: Sequence[Row], like: Likeness) -> bool:
    """Whether a row's numbers name columns: years above other numbers, or even steps far from the values."""
    places = sorted(like.numbers)
    if all(_YEAR.fullmatch(row[c]) and not all(_YEAR.fullmatch(x[c]) for x in body) for c in places):
        return len({row[c] for c in places}) == len(places) and len(places) + len(like.titles) > 1
    steps = [b - a for a, b in pairwise(floats([row[c] for c in places]))]
    return not like.fitting and len(steps) > 1 and 0 < min(steps) <= max(steps) < 1.5 * min(steps)


def _is_numbered(row: Row, body: Sequence[Row], like: Likeness) -> bool:
    """Whether a row counts the columns, but for words such as the decision's name."""
    if not row[0]:  # pandas heads its index with nothing
        numbers, index = floats(list(filter(is_number, row))), [other[0] for other in body]
        from_zero = len(numbers) > 1 and numbers == list(range(len(numbers)))
        rising = bool(numbers) and numbers == sorted(set(numbers))
        if (rising and is_counting(index)) or (from_zero and len(set(index)) == len(index)):
            return True
    last = set() if len(row) - 1 in like.shared else {len(row) - 1}
    words = {c for c in like.foreign | like.titles if not is_number(row[c])}
    return any(
        is_counting([cell for c, cell in enumerate(row) if cell and c not in others])
        for others in (last, last | words)
    )


def may_be_data(row: Row, body: Sequence[Row]) -> bool:
    """Whether a first row has a number that fits its column, or is more like its columns than unlike."""
    body = [other for other in body if len(other) >= len(row)]
    if row in body and max(map(len, row)) > 2 and may_be_names(row, [x for x in body if x != row]):
        return False  # a header that comes again
    like, named = Likeness.of(row, body), [cell for cell in row if cell]
    if _is_numbered(row, body, like) or is_worded([x for c, x in enumerate(row) if c not in like.shared]):
        return False
    numbers = set() if _is_scale(row, body, like) else like.numbers
    alike = len(like.shared - like.numbers | numbers)
    repeated = like.shared and len(set(named)) < len(named)
    mostly = alike > len(like.foreign - numbers) and (alike > 1 or 2 * alike >= len(named))
    return bool(numbers & like.fitting or ((mostly or repeated) and not like.titles))


def may_be_names(row: Row, body: Sequence[Row], surely: bool = False) -> bool:
    like = Likeness.of(row, body)
    unlike = not like.shared and not like.numbers
    if surely:
        return len(body) > 1 and unlike and (is_worded(row) or len(like.titles) > 1)
    foreign = unlike and (2 * len(like.foreign) > min(len(row), _SAMPLE) or is_worded(row))
    return len(body) > 1 and (len(like.titles) > len(like.numbers) or foreign or _are_labels(row, body, like))


def _are_labels(row: Row, body: Sequence[Row], like: Likeness) -> bool:
    """Whether a row's numbers may name columns: a scale, or beside a new word, a count or far-off numbers."""
    if len(like.numbers) < 2 or like.shared - like.numbers:
        return False
    worded = any(not is_number(row[c]) for c in like.foreign | like.titles)
    return _is_scale(row, body, like) or (worded and (not like.fitting or _is_numbered(row, body, like)))


def stray_cells(row: Row, body: Sequence[Row]) -> set[int]:
    """The places that mark a row as no object, if it shares no value with the columns that have few."""
    like = Likeness.of(row, body)
    if not like.numbers and (len(like.titles) > 1 or any(row[c][0] in "([" for c in like.titles)):
        return like.titles
    of_a_kind = like.numbers if len(body) < _HANDFUL and not like.titles else set()
    marks = (like.foreign | like.titles) - of_a_kind
    varied = {c for c in marks | like.shared if any(other[c] != body[0][c] for other in body)}
    if like.shared & varied and not (is_counting(list(row)) and len(marks) > len(like.shared)):
        return set()
    # Above constant columns alone, the row may be the one exception.
    return marks if marks & varied and len(marks) > len((like.numbers | like.shared) - marks) else set()
