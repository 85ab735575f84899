"""What a result says, apart from how any format writes it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from satreduct.report.lines import Sets

T = TypeVar("T")
PIECE = 10_000  # rows


class Bold(str):
    """A cell that stands out, in the formats that can show it."""


class Tabular(NamedTuple):
    """A table for people. The title and the header may be empty. The columns numbered in `right` hold
    numbers, and `label` is what LaTeX refers to it by. The last `footer` rows sum the others up. A `floating`
    table is set as in a paper: in one piece, and fitted to a column or to the page.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    right: frozenset[int] = frozenset()
    label: str = ""
    footer: int = 0
    floating: bool = False

    def pieces(self) -> Iterator[Sequence[Sequence[str]]]:
        """The rows, in pieces that are laid out one after another. There is at least one."""
        return (self.rows[start : start + PIECE] for start in range(0, len(self.rows) or 1, PIECE))


class Grid(NamedTuple):
    """A table for programs, of plain values. None is an empty cell."""

    header: Sequence[str]
    rows: Iterable[Iterable[object]]


Block = str | Tabular | Sets


class Document(NamedTuple):
    """A format reads only the parts that it needs, once and in order. So each may be a generator, which
    costs nothing if it is not read, and can say after a long list how that list ended.

    - `blocks` are for people. A string is a line, and an empty one ends a paragraph. `notes` follow them.
    - `data` is the JSON object. A value that is an iterator, or `Sets`, is written an item a line.
    - `records` are the lines of JSONL, and the rows of CSV unless there is a `grid`. By default the data
      is the one record.
    - `notices` show only in Python's displays, since the command prints them to standard error.
    - `remarks` are what the blocks say of the answer as a whole. The command repeats them on standard error
      where they would otherwise go unseen.
    - `printed` takes the place of the blocks in LaTeX, where a paper needs another form than a screen.

    All text is given raw, and each format escapes it.
    """

    blocks: Iterable[Block]
    data: Mapping[str, Any] | Iterable[tuple[str, Any]]
    records: Iterable[Mapping[str, Any]] | Sets | None = None
    grid: Grid | None = None
    notes: Sequence[str] = ()
    notices: Sequence[str] = ()
    remarks: Iterable[str] = ()
    printed: Iterable[Block] | None = None

    def fields(self) -> Iterable[tuple[str, Any]]:
        return self.data.items() if isinstance(self.data, Mapping) else self.data

    def rows(self) -> Iterable[Mapping[str, Any]] | Sets:
        return [dict(self.fields())] if self.records is None else self.records


def paragraphs(*parts: Iterable[Block]) -> Iterator[Block]:
    """The parts, with a break after each. An empty part leaves no trace."""
    for part in parts:
        yield from part
        yield ""


class Computed(Sequence[T]):
    """A function of each item, computed when it is read, so that a long table is never held whole."""

    def __init__(self, function: Callable[[Any], T], items: Sequence[Any]) -> None:
        self._function, self._items = function, items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        found = self._items[index]
        return list(map(self._function, found)) if isinstance(index, slice) else self._function(found)

    def __iter__(self) -> Iterator[T]:
        return map(self._function, self._items)
