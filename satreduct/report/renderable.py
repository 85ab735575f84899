"""How every result shows and saves itself."""

import io
import os
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any

from satreduct.report import formats
from satreduct.report.document import Block, Document, Grid, Tabular
from satreduct.report.lines import Sets
from satreduct.report.output import replacing

if TYPE_CHECKING:
    import pandas

DISPLAYED = 60  # rows of a table or lines of a paragraph, in a repr or a notebook


class Renderable:
    """A result supplies its `document` and inherits the rest. Declare a dataclass with `repr=False`."""

    def document(self) -> Document:
        raise NotImplementedError

    def render(self, format: str = "text") -> str:
        """The whole result as text, json, jsonl, csv, markdown, latex or html."""
        return formats.render(self.document(), format)

    def write(self, to: str | os.PathLike[str] | IO[Any], format: str | None = None) -> None:
        """Save it to an open file, or to a path, whose suffix is the default format."""
        if isinstance(to, str | os.PathLike):
            with replacing(to) as stream:
                return self.write(stream, format or formats.of_path(to))
        for chunk in formats.chunks(self.document(), format or "text"):
            to.write(str(chunk, "utf-8") if isinstance(to, io.TextIOBase) else chunk)
        return None

    def to_pandas(self) -> "pandas.DataFrame":
        """The table that the CSV format has. Its `attrs` say whether anything `stopped` the work."""
        import pandas

        document = self.document()
        table = document.grid or document.rows()
        assert not isinstance(table, Sets)  # A list of reducts has a `to_pandas` of its own.
        if isinstance(table, Grid):
            frame = pandas.DataFrame(map(list, table.rows), columns=list(table.header))
        else:
            frame = pandas.DataFrame(list(table))
        frame.attrs["stopped"] = getattr(self, "stopped", None)
        return frame

    def _displayed(self) -> Document:
        """The document as Python displays it: short, and with its notices."""
        whole = self.document()
        notices = [f"notice: {notice}" for notice in whole.notices]
        return whole._replace(blocks=_abridged(whole.blocks), notes=[*whole.notes, *notices])

    def __repr__(self) -> str:
        return formats.render(self._displayed(), "text").rstrip()

    def _repr_html_(self) -> str:
        return formats.render(self._displayed(), "html")


def _abridged(blocks: Iterable[Block]) -> Iterator[Block]:
    lines = 0
    for block in (*blocks, ""):
        if isinstance(block, str) and block:
            lines += 1
            if lines <= DISPLAYED:
                yield block
            continue
        if lines > DISPLAYED:
            yield f"... and {lines - DISPLAYED:,} more lines"
        lines = 0
        if isinstance(block, Tabular) and len(block.rows) > DISPLAYED:
            title = f"{block.title.rstrip(':')}: the first {DISPLAYED} of {len(block.rows):,} rows"
            block = block._replace(title=title.lstrip(": "), rows=block.rows[:DISPLAYED])
        yield block
