"""Each object's nearest others, in floats. It narrows a tall table's pairs to those worth an exact look.

The loops are plain, and LLVM turns them into vectors.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from satreduct.kernels.jit import Array, helper, jit
from satreduct.model.bits import Bools

Floats = NDArray[np.float64]
Whole = NDArray[np.int64]

ABOVE_ZERO = 1e-9  # for a difference of floats, whose 0 is not sure


def nearest(
    ours: Floats, theirs: Floats, held: int, kept: int, wanted: Bools, limits: Whole, power: int
) -> Bools:
    """The `wanted` pairs (x, y) that are within 1 of x's least distance, and no farther than its limit.

    That is under the first `held` columns, or once any one after the first `kept` is added or left out. Of
    several at a distance of 0, one is enough. `ours[column, x]` and `theirs[column, y]` are places, and NaN
    is near every place. A `power` of 0 stands for the largest gap, from which none can be left out.
    """
    found, buffers = np.zeros(wanted.shape, bool), np.empty((2, wanted.shape[1] + 1))
    _search(ours, theirs, held, kept, wanted, limits, power, buffers, buffers.view(np.int64), found)
    return found


@jit
def _search(
    ours: Annotated[Floats, Array(2)],
    theirs: Annotated[Floats, Array(2)],
    held: int,
    kept: int,
    wanted: Annotated[Bools, Array(2)],
    limits: Whole,
    power: int,
    distances: Annotated[Floats, Array(2)],
    as_whole: Annotated[Whole, Array(2)],
    found: Annotated[Bools, Array(2)],
) -> None:
    """Row 0 of the `distances` is for the held columns, and row 1 for one more or one less."""
    for x in range(len(wanted)):
        base, changed, cap = distances[0], distances[1], limits[x] + 2.0
        for y in range(wanted.shape[1]):
            base[y] = 0.0 if wanted[x, y] else np.inf
        for column in range(held):
            _add(base, ours[column, x], theirs[column], power, cap)
        if not _mark(base, as_whole[0], limits[x], found[x]) and kept == held:
            continue
        for column in range(kept, len(ours)):
            place, places = ours[column, x], theirs[column]
            if column < held:
                for y in range(len(places)):
                    changed[y] = max(base[y] - _term(places[y] - place, power, cap), ABOVE_ZERO)
            else:
                for y in range(len(places)):
                    changed[y] = base[y]
                _add(changed, place, places, power, cap)
            _mark(changed, as_whole[1], limits[x], found[x])


@helper
def _add(distances: Floats, place: float, places: Floats, power: int, cap: float) -> None:
    for y in range(len(places)):
        term = _term(places[y] - place, power, cap)
        distances[y] = distances[y] + term if power else max(distances[y], term)


@helper
def _term(difference: float, power: int, cap: float) -> float:
    """The cap keeps a sum so small that a term can be taken from it again."""
    term = difference * difference if power == 2 else abs(difference)
    term = term if term > 0 else 0.0
    return term if term < cap else cap


@helper
def _mark(distances: Floats, as_whole: Whole, limit: int, found: Bools) -> bool:
    """Whether any is within the limit. Floats above 0 are ordered as their bits, which vectors compare."""
    end, least = len(found), as_whole[0]
    for y in range(end):
        least = min(least, as_whole[y])
    as_whole[end] = least
    if distances[end] > limit:
        return False
    if not least:
        y = 0
        while as_whole[y]:
            y += 1
        found[y] = True
        return True
    bound = distances[end] + 1
    for y in range(end):
        found[y] |= distances[y] <= bound
    return True
