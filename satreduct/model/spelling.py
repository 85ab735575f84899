"""Values that may be one value, typed in two ways."""

import unicodedata
from collections.abc import Sequence


def fold(text: str) -> str:
    """A text without its letter case, its runs of spaces and a final period."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return folded.removesuffix(".") if folded[-2:-1].isalnum() else folded


def alike(texts: Sequence[str]) -> list[tuple[str, str]]:
    """Pairs of distinct texts that fold to the same."""
    first: dict[str, str] = {}
    return [(other, text) for text in texts if (other := first.setdefault(fold(text), text)) != text]


def is_slip(a: str, b: str) -> bool:
    """Whether two such texts are most likely one word. Codes such as Aa and AA may really differ."""
    folded = fold(a)
    if not _in_case(a, b):
        return len(folded) > 2
    ordinary = all(text in (text.lower(), text.upper(), text.capitalize(), text.title()) for text in (a, b))
    return ordinary and (len(set(filter(str.isalpha, folded))) > 2 or folded in ("no", "off"))


def difference(a: str, b: str) -> str:
    if not _in_case(a, b):
        return "spaces or a final period"
    return "letter case" if a.casefold() == b.casefold() else "letter case or form"


def _in_case(a: str, b: str) -> bool:
    return a.removesuffix(".").split() != b.removesuffix(".").split()
