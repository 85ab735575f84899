"""Texts that have an order though they are no numbers: dates, and numbers among which some are infinite.

They are labels until they are cut, which needs only their order. A date then counts as seconds since 1970.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from fractions import Fraction

import numpy as np

from satreduct.model.columns import Column
from satreduct.model.domain import Notation
from satreduct.model.names import picked
from satreduct.reading import decimals
from satreduct.reading.table import Values

_TIME = r"(?:[T ](?P<time>[0-9].*))?"
_YEAR_FIRST = re.compile(r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})" + _TIME)
_DAY_FIRST = re.compile(r"(?P<day>[0-9]{1,2})[-/. ](?P<month>\w+)[-/. ](?P<year>[0-9]{4})" + _TIME)
_MONTH_FIRST = re.compile(r"(?P<month>\w+)[-/ ](?P<day>[0-9]{1,2}),?[-/ ](?P<year>[0-9]{4})" + _TIME)
_EITHER_FIRST = re.compile(r"([0-9]{1,2})[-/]([0-9]{1,2})[-/][0-9]{4}" + _TIME)
_CLOCK = re.compile(r"([0-9]{1,2})(:[0-9:.]+) ?([AP]M)?", re.IGNORECASE)
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {text: month for month, name in enumerate(_NAMES.split(), 1) for text in (name, name[:3])}
_INFINITE = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_EPOCH, _TICK = datetime(1970, 1, 1), timedelta(microseconds=1)


def seconds(text: str, day_first: bool | None = None) -> Fraction | None:
    """Of a date, perhaps with a time. Without a zone it counts as UTC.

    One such as 5/7/2024 is read only if it is known whether its column has the `day_first`.
    """
    if not needs_order(text):
        parts = _YEAR_FIRST.fullmatch(text) or _DAY_FIRST.fullmatch(text) or _MONTH_FIRST.fullmatch(text)
    elif day_first is None:
        return None
    else:
        parts = (_DAY_FIRST if day_first else _MONTH_FIRST).fullmatch(text)
    if not parts:
        return None
    try:
        month = _MONTHS.get(parts["month"].casefold()) or int(parts["month"])
        day = date(int(parts["year"]), month, int(parts["day"]))
        moment = datetime.combine(day, _time(parts["time"] or "00:00"))
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return Fraction((moment - _EPOCH) // _TICK, 10**6)


def _time(text: str) -> time:
    """As ISO 8601 has it, or as a spreadsheet does: 9:05, or 9:05 PM."""
    text = text.removesuffix(" UTC")
    if clock := _CLOCK.fullmatch(text):
        hour = int(clock[1])
        if clock[3]:
            hour = hour % 12 + (12 if clock[3].upper() == "PM" else 0)
        text = f"{hour:02}{clock[2]}"
    return time.fromisoformat(text)


def needs_order(text: str) -> bool:
    """Whether this is a date in a form that some write with the day first, and others with the month."""
    return bool(_EITHER_FIRST.fullmatch(text))


def has_day_first(texts: Sequence[str], otherwise: bool | None = None) -> bool | None:
    """What the days above 12 show of a column's dates. It is None if they contradict each other."""
    fields = [found for found in map(_EITHER_FIRST.fullmatch, texts) if found]
    first, second = (any(int(found[place]) > 12 for found in fields) for place in (1, 2))
    if first and second:
        return None
    return first if first or second else otherwise


def spelled(cut: Fraction, notation: Notation) -> str:
    """A cut exactly: as a date if its column holds dates, and a date can say it."""
    ticks = cut * 10**6
    if not notation.dates or ticks.denominator > 1 or not -6e10 < cut < 2.5e11:
        return decimals.spelled(cut)
    return (_EPOCH + int(ticks) * _TICK).isoformat().removesuffix("T00:00:00")


def infinity(text: str) -> int:
    """The sign of an infinite number, and 0 for any other text."""
    if not _INFINITE.fullmatch(text):
        return 0
    return -1 if text.startswith("-") else 1


def are_dates(texts: Sequence[str]) -> bool:
    if not texts or (seconds(texts[0]) is None and not needs_order(texts[0])):
        return False
    day_first = has_day_first(texts)
    return all(seconds(text, day_first) is not None for text in texts)


def are_unbounded(texts: Sequence[str]) -> bool:
    """Whether these are numbers, of which some are infinite."""
    if not all(infinity(text) or decimals.is_number(text) for text in texts):
        return False
    return any(map(infinity, texts)) and not all(map(infinity, texts))


def as_numbers(column: Column) -> Column:
    """A column that is about to be cut, with numbers in the order of its texts if they have one."""
    domain, notation = column.domain, column.domain.notation
    if domain.numbers or domain.cuts is not None or notation.nominal or isinstance(domain.order, np.ndarray):
        return column
    texts = domain.texts
    if are_dates(texts):
        notation = replace(notation, dates=True, day_first=has_day_first(texts))
        spellings = [decimals.spelled(seconds(text, notation.day_first) or Fraction()) for text in texts]
    else:
        spellings = _bounded(texts, notation.decimal) if are_unbounded(texts) else []
    if not spellings:
        return column
    try:
        numbers, firsts, places = decimals.parse(spellings)
    except OverflowError:
        return column
    numbers = replace(numbers, from_floats=not notation.dates)  # Only floats are ever infinite.
    values = Values(texts, column.codes, domain.incomplete).merged(places, picked(texts, firsts))
    order = None if domain.unordered else "up"
    domain = replace(
        domain, texts=values.texts, notation=notation, numbers=numbers, order=order, not_numbers=None
    )
    return Column(column.name, values.codes, values.size, column.wildcard, domain=domain)


def _bounded(texts: Sequence[str], mark: str) -> list[str]:
    """The numbers' spellings. An infinite one stands well beyond all others."""
    finite = [text for text in texts if not infinity(text)]
    spellings = decimals.readings(finite).get(mark)
    if not spellings:
        return []
    beyond = 2 * max(abs(float(text)) for text in spellings) + 1
    spelling = dict(zip(finite, spellings, strict=True))
    return [spelling.get(text) or f"{infinity(text) * beyond:.1e}" for text in texts]
