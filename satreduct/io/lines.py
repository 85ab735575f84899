"""Many sets as lines of text, as fast as a file takes them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from satreduct.jit import jit_if_possible
from satreduct.model import bits
from satreduct.model.bits import Indices, Packed

Octets = NDArray[np.uint8]

# Loading the compiled writer takes about as long as writing this many members without it.
_WORTH_COMPILING = 200_000

# The powers of two below 2**64 differ modulo 67, so the remainder tells which bit a word holds.
_BIT = np.zeros(67, np.intp)
_BIT[[2**bit % 67 for bit in range(64)]] = range(64)


class Lines:
    """Writes each set as `opening + separator.join(tokens of its members) + closing`, in UTF-8."""

    def __init__(self, tokens: Sequence[str], opening: str, separator: str, closing: str) -> None:
        texts = [*(token + separator for token in tokens), opening, closing]
        pieces = [text.encode(errors="backslashreplace") for text in texts]
        self._lengths = np.array([len(piece) for piece in pieces], np.intp)
        padded = [piece + bytes(8 - len(piece) % 8) for piece in pieces]
        self._starts = np.cumsum([0, *(len(piece) // 8 for piece in padded)], dtype=np.intp)
        self._text = np.frombuffer(bytearray().join(padded), np.uint64)
        self._separator = len(separator.encode(errors="backslashreplace"))
        self._members = 0

    def __call__(self, found: Packed) -> memoryview:
        members = int(np.bitwise_count(found).sum(dtype=np.intp))
        self._members += members
        write = _write if self._members < _WORTH_COMPILING else jit_if_possible(_write)
        room = members * int(self._lengths[:-2].max(initial=0)) + len(found) * int(self._lengths[-2:].sum())
        out = np.empty(room + 9, np.uint8)
        windows = np.ndarray(room + 2, np.uint64, out, strides=(1,))
        rows = np.ascontiguousarray(found)
        return out[: write(rows, self._text, self._starts, self._lengths, self._separator, windows)].data


def _write(
    found: Packed, text: Packed, starts: Indices, lengths: Indices, separator: int, windows: Packed
) -> int:
    """Write the lines and return their length.

    `windows[at]` is the eight bytes of the output that start at byte `at`. Pieces are copied in whole words,
    and each overwrites the padding of the last. The last two pieces are the opening and the closing.
    """

    def put(piece: int, at: int) -> int:
        for word in range(starts[piece + 1] - starts[piece]):
            windows[at + 8 * word] = text[starts[piece] + word]
        return int(at + lengths[piece])

    at = 0
    for row in range(len(found)):
        at = opened = put(len(lengths) - 2, at)
        for word in range(found.shape[1]):
            left = found[row, word]
            while left:
                rest = left & (left - np.uint64(1))
                at = put(64 * word + _BIT[(left ^ rest) % np.uint64(67)], at)
                left = rest
        at = put(len(lengths) - 1, max(opened, at - separator))
    return at


def indicator_rows(found: Packed, width: int) -> memoryview:
    """Each set as a CSV row of zeros and ones, such as `0,1,1`."""
    if not width:
        return memoryview(b"\n" * len(found))
    cells = bits.unpack(found, width) + np.array(ord("0") + 256 * ord(","), "<u2")
    out = cells.view(np.uint8)
    out[:, -1] = ord("\n")
    return memoryview(out.reshape(-1).data)
