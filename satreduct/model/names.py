"""Names of objects and columns, and phrases that mention them."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, overload

from numpy.typing import NDArray

from satreduct.model.bits import Indices

_SPACES = re.compile("[\u00a0\u2007\u202f]")
_INVISIBLE = re.compile("[\u200b\ufeff]")


def plain(text: str) -> str:
    """One spelling for texts that look the same: composed accents, ordinary spaces, nothing invisible."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", _SPACES.sub(" ", text)))


def tidy(name: str) -> str:
    """A name as it is kept: on one line, and safe to encode."""
    return " ".join(plain(name).replace("\0", "").encode(errors="backslashreplace").decode().split())


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def some(phrases: Sequence[str], most: int = 5) -> str:
    rest = len(phrases) - most
    return ", ".join(phrases[:most]) + (f" and {rest:,} more" if rest > 0 else "")


class LazyTexts(Sequence[str]):
    """A text for each of some numbers, made only when asked for. Millions of strings take much memory."""

    def __init__(self, text: Callable[[Any], str], numbers: NDArray[Any]) -> None:
        self._text, self._numbers = text, numbers

    def __len__(self) -> int:
        return len(self._numbers)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[str]: ...
    def __getitem__(self, place: int | slice) -> str | Sequence[str]:
        if isinstance(place, slice):
            return tuple(map(self._text, self._numbers[place]))
        return self._text(self._numbers[place])

    def __iter__(self) -> Iterator[str]:
        return map(self._text, self._numbers)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LazyTexts | tuple | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{some(self)}>"


def picked(texts: Sequence[str], places: Indices) -> LazyTexts:
    return LazyTexts(texts.__getitem__, places)


def numbered(numbers: Indices) -> LazyTexts:
    """The names x1, x2, ..., for objects that have none."""
    return LazyTexts("x{}".format, numbers)
