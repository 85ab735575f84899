"""Listing and counting reducts."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Unpack, overload

import numpy as np

from satreduct import memory, progress, tuning
from satreduct.analysis.listing import Listing, bound
from satreduct.analysis.results import SHOWN, Result
from satreduct.errors import IncompleteError, Notice, option
from satreduct.model import bits
from satreduct.model.bits import Bools, Packed
from satreduct.model.names import counted
from satreduct.model.system import Source
from satreduct.report import escape
from satreduct.report.document import Document
from satreduct.solve.question import Question, RunOptions
from satreduct.solve.run import Outcome, Run

if TYPE_CHECKING:
    import pandas

Reduct = tuple[str, ...]


@dataclass(eq=False, repr=False)
class Reducts(Result, Sequence[Reduct]):
    """A list of reducts, each a tuple of names, held as packed bits.

    `complete` is false if a limit, a timeout or want of memory `stopped` the run. `proven` is false if it
    also ended before the shortest or cheapest were certain. For an approximation, `preserved` says how many
    objects it holds.
    """

    packed: Packed
    outcome: Outcome

    @property
    def complete(self) -> bool:
        return self.outcome.complete

    @property
    def proven(self) -> bool:
        return self.outcome.proven

    def __len__(self) -> int:
        return len(self.packed)

    @overload
    def __getitem__(self, index: int) -> Reduct: ...
    @overload
    def __getitem__(self, index: slice) -> list[Reduct]: ...
    def __getitem__(self, index: int | slice) -> Reduct | list[Reduct]:
        if isinstance(index, slice):
            return list(named(self.packed[index], self.coverings))
        return next(named(self.packed[index][None], self.coverings))

    def __iter__(self) -> Iterator[Reduct]:
        return named(self.packed, self.coverings)

    def __contains__(self, reduct: object) -> bool:
        """The names may come in any order."""
        if not isinstance(reduct, tuple | list | set | frozenset) or not set(reduct) <= set(self.coverings):
            return False
        wanted = bits.from_ints([bits.mask(map(self.coverings.index, reduct))], len(self.coverings))
        return bool((self.packed == wanted).all(axis=1).any())

    @property
    def bound(self) -> int | Fraction | None:
        """A size or cost that no reduct is below: that of the shortest or cheapest, once it is `proven`."""
        return bound(self, self.outcome)

    @property
    def core(self) -> Reduct:
        """The coverings in every reduct. A partial or filtered list raises `IncompleteError`."""
        if not self.complete or self.filtered:
            raise IncompleteError("the list is not of all reducts, so it does not give the core", len(self))
        return (
            next(named(np.bitwise_and.reduce(self.packed, axis=0)[None], self.coverings)) if len(self) else ()
        )

    def to_numpy(self) -> Bools:
        """A row for each reduct and a column for each covering."""
        return bits.unpack(self.packed, len(self.coverings))

    def to_pandas(self) -> "pandas.DataFrame":
        """The same matrix with the coverings' names. Its `attrs` say whether it is complete."""
        import pandas

        frame = pandas.DataFrame(self.to_numpy(), columns=list(self.coverings))
        frame.attrs.update(keep=self.keep, complete=self.complete, proven=self.proven, stopped=self.stopped)
        return frame

    def listing(self) -> Listing:
        return Listing(self, [self.packed], lambda: self.outcome)

    def document(self) -> Document:
        return self.listing().document()

    @property
    def _headline(self) -> str:
        words = [counted(len(self), f"{self.keep} reduct")]
        if self.complete:
            words.append("complete")
        if not self.proven:
            words.append(f"unproven (lower bound {self.bound or 0})")
        if self.preserved is not None:
            words.append(f"preserving {self.preserved:,} of {self.objects:,} objects")
        if self.stopped:
            words.append(f"INCOMPLETE ({self.stopped})")
        return ", ".join(words)

    def __repr__(self) -> str:
        lines = [self._headline, *(f"  {escape.braced(reduct)}" for reduct in self[:SHOWN])]
        if len(self) > SHOWN:
            lines.append(f"  ... and {len(self) - SHOWN:,} more")
        lines += [f"notice: {notice}" for notice in self.notices]
        return "\n".join(map(escape.terminal, lines))

    def _repr_html_(self) -> str:
        import html

        head, _, rest = html.escape(repr(self)).partition("\n")
        return f"<p><strong>{head}</strong></p><pre>{rest}</pre>"


def named(found: Packed, coverings: Sequence[str]) -> Iterator[Reduct]:
    width = len(coverings)
    step = (1 << 18) // max(1, width) + 1
    for start in range(0, len(found), step):
        yield from map(tuple, bits.spell(bits.unpack(found[start : start + step], width), coverings))


def collect(run: Run) -> Reducts:
    """The whole list or, if it would not fit, as much as takes its share of the memory that is left."""
    question, system = run.question, run.question.system
    words, most, full = bytearray(), None, False
    with closing(run.in_order()) as batches:
        for found in batches:
            words += np.ascontiguousarray(found).reshape(-1).data
            if len(words) > tuning.active.unwatched_bytes:
                most = most or int(memory.SHARE * (memory.left() + len(words)))
                if full := len(words) > most:
                    break
    outcome = run.outcome.cut("memory") if full else run.outcome
    packed = np.frombuffer(words, np.uint64).reshape(-1, bits.words(system.width))
    result = Reducts.of(question, outcome, packed=packed, outcome=outcome)
    if full:
        text = (
            f"the list was stopped at {len(words) >> 20:,} MB, {memory.SHARE:.0%} of the memory that this "
            "process may use. satreduct.count and satreduct.iter_reducts store nothing, "
            f"and {option('limit')} stops sooner"
        )
        result.notices += (Notice(text, "memory", "limit"),)
    return result


@progress.in_notebook("working")
def reducts(system: Source, **options: Unpack[RunOptions]) -> Reducts:
    """All reducts of a system. Up to 10,000 come sorted by size, and then by column order.

    The keywords mirror the flags of `satreduct reducts`: `keep`, `class_`, `object`, `epsilon`; `require`,
    `forbid`, `max_size`, `where`, `shortest`, `cheapest`, `cost`; `engine`, `limit`, `timeout`, `jobs`,
    `checkpoint`; and `executor`, any `concurrent.futures.Executor` to do the work on.

    A list that would take more than a quarter of the memory that the process may use ends there, incomplete.
    """
    return collect(Run(Question.of(system, **options)).followed())


@progress.in_notebook("counting")
def count(system: Source, **options: Unpack[RunOptions]) -> int:
    """The number of reducts, without storing them. Raises `IncompleteError` if the run is cut short."""
    outcome = Run(Question.of(system, **options), "count").followed().finish()
    if not outcome.complete:
        cause = f"stopped by the {outcome.stopped}, with at least {outcome.count:,} reducts"
        raise IncompleteError(cause, outcome.count)
    return outcome.count


def iter_reducts(system: Source, **options: Unpack[RunOptions]) -> Iterator[Reduct]:
    """The reducts as they are found, in no set order. A timeout ends them with `IncompleteError`."""
    run = Run(Question.of(system, **options))

    def stream() -> Iterator[Reduct]:
        for found in run:
            if run.outcome.proven:
                yield from named(found, system.coverings)
        if run.outcome.stopped == "timeout":
            raise IncompleteError("stopped by the timeout", run.outcome.count)

    return stream()
