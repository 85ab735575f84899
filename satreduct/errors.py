"""The errors that users see."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message names the cause and the place; the command exits with status 2."""


class IncompleteError(RuntimeError):
    """A run was cut short where only a whole answer would do. At least `found` reducts exist."""

    def __init__(self, message: str, found: int = 0) -> None:
        super().__init__(message)
        self.found = found


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the nearest of them."""
    import difflib
    import itertools

    names = {other.casefold(): other for other in itertools.islice(known, 10_000)}
    if nearest := difflib.get_close_matches(str(name).casefold(), names, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {names[nearest[0]]!r}?")
    shown = ", ".join(itertools.islice(names.values(), 12)) + (", ..." if len(names) > 12 else "")
    return InputError(f"unknown {kind} {name!r}; choose from {shown}")
