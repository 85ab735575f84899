"""Many sets as lines of text, as fast as a file takes them."""

import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satreduct.kernels.jit import Array, jit_if_possible
from satreduct.model import bits
from satreduct.model.bits import Packed

# Writing so many members takes as long as loading the compiled writer, without and with llvmlite imported.
_WORTH_IMPORTING, _WORTH_LOADING = 20_000, 2_000
_CHUNK = 1 << 18  # bytes, which are still in the cache when they are written
_WIDE = 32  # bytes that are copied at once
_WINDOW = np.dtype([("bytes", np.uint8, _WIDE)])

# A word of one bit, times this de Bruijn sequence, has six top bits that tell which bit it was.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_PLACES = [(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(64)]


class Sets(NamedTuple):
    """Sets of `names`, in batches that may still be on their way. Each chunk overwrites the one before."""

    names: Sequence[str]
    batches: Iterable[Packed]

    def lines(
        self, spell: Callable[[str], str], opening: str, separator: str, closing: str, between: str = ""
    ) -> Iterator[memoryview]:
        """Each set as `opening + separator.join(spelled names) + closing`, with `between` between two."""
        lines, skipped = Lines(list(map(spell, self.names)), between + opening, separator, closing), between
        for found in self.batches:
            for chunk in lines.chunks(found):
                yield chunk[len(skipped.encode()) :]
                skipped = ""


class Lines:
    """Writes each set as `opening + separator.join(tokens of its members) + closing`, in UTF-8.

    One buffer holds the pieces of text, and then the output.
    """

    def __init__(self, tokens: Sequence[str], opening: str, separator: str, closing: str) -> None:
        texts = [opening, closing, *[""] * (64 * bits.words(len(tokens)))]
        for covering, token in enumerate(tokens):
            texts[2 + covering - covering % 64 + _PLACES[covering % 64]] = token + separator
        pieces = [text.encode(errors="backslashreplace") for text in texts]
        self._starts = np.cumsum([0, *map(len, pieces)], dtype=np.uint64)
        self._separator = np.uint64(len(separator.encode(errors="backslashreplace")))
        size = int(self._starts[-1])
        self._begin = size + _WIDE
        self._buffer = np.empty(self._begin + _CHUNK + size + _WIDE, np.uint8)
        self._buffer[:size] = np.frombuffer(b"".join(pieces), np.uint8)
        self._windows = np.ndarray(len(self._buffer) - _WIDE + 1, _WINDOW, self._buffer, strides=(1,))
        self._members = 0

    def __call__(self, found: Packed) -> bytes:
        return b"".join(map(bytes, self.chunks(found)))

    def chunks(self, found: Packed) -> Iterator[memoryview]:
        found = np.ascontiguousarray(found)
        enough = _WORTH_LOADING if "llvmlite" in sys.modules else _WORTH_IMPORTING
        if self._members < enough:
            self._members += int(np.bitwise_count(found).sum(dtype=np.intp)) + len(found)
        write = _write if self._members >= enough else inspect.unwrap(_write)
        begin = np.uint64(self._begin)
        while len(found):
            with np.errstate(over="ignore"):
                done, end = write(found, self._starts, self._separator, begin, self._windows)
            found = found[done:]
            yield self._buffer[begin:end].data


@jit_if_possible
def _write(
    found: Annotated[Packed, Array(2)],
    starts: Packed,
    separator: np.uint64,
    begin: np.uint64,
    windows: Annotated[NDArray[np.void], Array(contiguous=False, dtype=_WINDOW)],
) -> tuple[int, np.uint64]:
    """Write about a chunk of lines. Returns how many, and where the text ends.

    `windows[at]` is the part of the buffer that starts at byte `at`. Text is copied in whole windows,
    and each copy overwrites the excess of the last. Pieces 0 and 1 are the opening and the closing. Each
    token ends in a separator. Places are unsigned, which saves numba a test.
    """
    zero, one, window = np.uint64(0), np.uint64(1), np.uint64(_WIDE)
    sequence, top = np.uint64(_DE_BRUIJN), np.uint64(58)

    def put(piece: np.uint64, at: np.uint64) -> np.uint64:
        source = starts[piece]
        end = at + (starts[piece + one] - source)
        windows[at] = windows[source]
        while at + window < end:
            source, at = source + window, at + window
            windows[at] = windows[source]
        return np.uint64(end)

    at, full = begin, begin + np.uint64(_CHUNK)
    for row in range(len(found)):
        if at >= full:
            return row, at
        at = opened = put(zero, at)
        for word in range(found.shape[1]):
            left = found[row, word]
            while left:
                rest = left & (left - one)
                at = put(np.uint64(2 + 64 * word) + ((left ^ rest) * sequence >> top), at)
                left = rest
        at = put(one, at - separator if at > opened else at)
    return len(found), at
