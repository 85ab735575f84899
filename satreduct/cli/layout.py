"""Text and JSON for results that hold sets of names and exact fractions."""

import dataclasses
import json
from collections.abc import Sequence
from fractions import Fraction

from satreduct.io.escape import braced

MOST_NAMES = 12  # of a set of objects, in text


def abridged(names: Sequence[str], most: int = MOST_NAMES) -> str:
    """A braced set; of a long one, its first names and its size."""
    if len(names) <= most:
        return braced(names)
    return f"{braced(names[: most // 2])[:-1]}, ...}} ({len(names):,})"


def amount(value: Fraction | int) -> str:
    """An exact number, with its decimal value if it is a fraction."""
    return f"{int(value):,}" if value.denominator == 1 else f"{value} = {float(value):.3f}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Indented lines whose cells line up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [("  " + "  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]


def paragraphs(*parts: Sequence[str]) -> str:
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def as_json(result: object) -> str:
    return json.dumps(result, default=_plain) + "\n"


def _plain(value: object) -> object:
    if isinstance(value, Fraction):
        return {"exact": str(value), "value": float(value)}
    assert dataclasses.is_dataclass(value)
    return vars(value)
