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


def nearest(
    ours: Floats, theirs: Floats, held: int, wanted: Bools, limits: Whole, power: int, largest: bool
) -> Bools:
    """The `wanted` pairs (x, y) that are within 1 of x's least distance, and no farther than its limit.

    That is under the first `held` columns, or under those with any one more. Of several at a distance of 0,
    one is enough. `ours[column, x]` and `theirs[column, y]` are places, and NaN is near every place.
    """
    found, buffers = np.zeros(wanted.shape, bool), np.empty((2, wanted.shape[1] + 1))
    _search(ours, theirs, held, wanted, limits, power, largest, buffers, buffers.view(np.int64), found)
    return found


@jit
def _search(
    ours: Annotated[Floats, Array(2)],
    theirs: Annotated[Floats, Array(2)],
    held: int,
    wanted: Annotated[Bools, Array(2)],
    limits: Whole,
    power: int,
    largest: bool,
    distances: Annotated[Floats, Array(2)],
    as_whole: Annotated[Whole, Array(2)],
    found: Annotated[Bools, Array(2)],
) -> None:
    """Row 0 of the `distances` is for the held columns, and row 1 for one more."""
    for x in range(len(wanted)):
        for y in range(wanted.shape[1]):
            distances[0, y] = 0.0 if wanted[x, y] else np.inf
        for column in range(held):
            _hold(distances[0], ours[column, x], theirs[column], power, largest)
        if not _mark(distances[0], as_whole[0], limits[x], found[x]):
            continue
        for column in range(held, len(ours)):
            for y in range(wanted.shape[1]):
                distances[1, y] = distances[0, y]
            _hold(distances[1], ours[column, x], theirs[column], power, largest)
            _mark(distances[1], as_whole[1], limits[x], found[x])


@helper
def _hold(distances: Floats, place: float, places: Floats, power: int, largest: bool) -> None:
    for y in range(len(places)):
        gap = abs(places[y] - place)
        gap = gap if gap > 0 else 0.0
        term = gap * gap if power == 2 else gap
        distances[y] = max(distances[y], term) if largest else distances[y] + term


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
