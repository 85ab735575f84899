"""The compiled loop of `Bounded`: a depth-first search for small or cheap hitting sets.

It keeps no record of minimality. Each *level* has chosen one more covering than the one above, and lists
the clauses that are still unhit. The lists are lazy: a level reads on in the list above only when it needs
more clauses. Near the leaves a few dozen refute a node, so most clauses are never looked at there.

A list holds the clauses themselves if they are of one word, and otherwise the places where they start.
The coverings are numbered by rising price.
"""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from satreduct.kernels.jit import Array, helper, jit
from satreduct.kernels.machine import (
    LANES,
    Words,
    address,
    after,
    every,
    first,
    load,
    lowest,
    size,
    store,
    store_only,
    structure,
    union,
    where,
    which,
)
from satreduct.model.bits import Packed


class BoundedJob:
    """One run on one cube."""

    clauses: Words
    words: int
    prices: Words
    levels: Words
    stride: int  # from one level to the next
    depth: int  # the level at work
    floor: int  # the levels up to this one only chose the cube's own coverings
    work: int  # roughly in nanoseconds
    column: Words  # scratch


class BoundedLevel:
    """One node. Its children each choose one of `branch`, which the node then gives up."""

    covering: int
    size: int  # how many more coverings it may choose
    cost: int  # and how much more it may pay
    unhit: Words
    count: int  # of `unhit`, so far
    read: int  # how much of the list above has been read
    candidates: Words
    branch: Words
    word: int  # the branch has nothing before this word


as_job: Callable[[Words], BoundedJob] = structure(BoundedJob)
as_level: Callable[[Words], BoundedLevel] = structure(BoundedLevel)

_HEADER = 16
_SCREEN = 256  # clauses that screen the last two choices
_COMPARED = 48  # clauses that a node with two choices left compares, to branch on the tightest
_CHUNK = 8 * LANES


def memory_size(rows: int, words: int, depth: int) -> int:
    return _HEADER + _SCREEN + 64 + words + LANES + (depth + 1) * (_HEADER + rows + 2 * words + 3 * LANES)


@jit
def descend(
    clauses: Annotated[Packed, Array(2)],
    items: Packed,
    prices: NDArray[np.int64],
    memory: Packed,
    chosen: NDArray[np.int64],
    candidates: Annotated[Packed, Array(2)],
    most: tuple[int, int],
    begin: bool,
    work: int,
    found: Annotated[Packed, Array(2)],
) -> tuple[int, int, int]:
    """Work so much, or until `found` is full. Returns the sets found, the work so far, and the open levels.

    `items` is the list of all clauses, and `most` the size and cost left beyond `chosen`. Both `items` and
    `clauses` have `LANES` rows of padding.
    """
    job, count = as_job(address(memory)), 0
    if begin:
        job.clauses, job.words, job.prices = address(clauses), clauses.shape[1], address(prices)
        job.column, job.depth, job.floor, job.work = after(address(memory), _HEADER), 0, len(chosen), 0
        job.levels = after(job.column, _SCREEN + 64 + job.words + LANES)
        job.stride = _HEADER + len(items) + 2 * job.words + 2 * LANES
        level = _enter(job, 0)
        level.unhit, level.count = address(items), len(items) - LANES
        for place in range(len(chosen)):
            job.depth += 1
            level = _enter(job, chosen[place])
        level.size, level.cost = most
        for word in range(job.words):
            level.candidates[word] = address(candidates)[word]
    stop = job.work + work
    while job.depth >= job.floor and count < len(found):
        if (begin or _next_child(job)) and _open(job):
            _write_chosen(job, job.depth, after(address(found), job.words * count))
            count += 1
        if job.work >= stop and not begin:  # one child at least, so that the cube gets smaller
            break
        begin = False
    return count, job.work, job.depth - job.floor + 1


@jit
def waiting(memory: Packed, nodes: Annotated[Packed, Array(3)]) -> int:
    """Write the chosen coverings and the candidates of each level that has children left, outermost first."""
    job, count = as_job(address(memory)), 0
    for depth in range(job.floor, job.depth + 1):
        level, node, children = _level(job, depth), after(address(nodes), 2 * job.words * count), 0
        _write_chosen(job, depth, node)
        for word in range(job.words):
            node[job.words + word] = level.candidates[word]
            children |= level.branch[word] if word >= level.word else 0
        count += children != 0
    return count


@helper
def _level(job: BoundedJob, depth: int) -> BoundedLevel:
    return as_level(after(job.levels, depth * job.stride))


@helper
def _enter(job: BoundedJob, covering: int) -> BoundedLevel:
    start = after(job.levels, job.depth * job.stride)
    level = as_level(start)
    level.covering, level.count, level.read, level.word = covering, 0, 0, job.words
    level.candidates = after(start, _HEADER)
    level.branch = after(level.candidates, job.words + LANES)
    level.unhit = after(level.branch, job.words + LANES)
    return level


@helper
def _write_chosen(job: BoundedJob, depth: int, target: Words) -> None:
    for word in range(job.words):
        target[word] = 0
    for above in range(1, depth + 1):
        covering = _level(job, above).covering
        target[covering >> 6] |= 1 << (covering & 63)


@helper
def _clause(job: BoundedJob, level: BoundedLevel, row: int) -> Words:
    return after(level.unhit, row) if job.words == 1 else after(job.clauses, level.unhit[row])


@helper
def _next_child(job: BoundedJob) -> bool:
    """Go down to the next child, or else up."""
    parent = _level(job, job.depth)
    while parent.word < job.words and not parent.branch[parent.word]:
        parent.word += 1
    if parent.word == job.words:
        job.depth -= 1
        return False
    word = parent.word
    member = parent.branch[word] & -parent.branch[word]
    parent.branch[word] ^= member
    parent.candidates[word] ^= member
    job.depth += 1
    child = _enter(job, 64 * word + lowest(member))
    child.size, child.cost = parent.size - 1, parent.cost - job.prices[child.covering]
    for word in range(job.words):
        child.candidates[word] = parent.candidates[word]
    return True


@helper
def _open(job: BoundedJob) -> bool:
    """Say whether the new level hits every clause. If not, find its children."""
    level = _level(job, job.depth)
    choices = _afford(job, level)
    job.work += 30 + 2 * job.words
    wanted = 1 if choices < 2 else _COMPARED << min(2 * (choices - 2), 40)
    row = 0
    for word in range(job.words):
        level.branch[word] = level.candidates[word]
    while _fill(job, wanted if choices != 1 else row + LANES) > row and choices == 1:
        left = 0
        for word in range(job.words):  # the last covering is in every unhit clause
            common = level.branch[word]
            for other in range(row, level.count if common else row):
                common &= _clause(job, level, other)[word]
            level.branch[word] = common
            left |= common
        if not left:
            return False
        row = level.count
    if choices and level.count:
        level.word = 0
    if choices > 1 and level.count:
        clause = _clause(job, level, _tightest(job, level))
        for word in range(job.words):
            level.branch[word] &= clause[word]
        if choices == 2:
            if job.words == 1:
                _screen_lanes(job, level)
            else:
                _screen_words(job, level)
    return not level.count


@helper
def _afford(job: BoundedJob, level: BoundedLevel) -> int:
    """Drop the candidates that cost too much, and say how many of the others could be chosen together."""
    prices, candidates = job.prices, level.candidates
    if not prices[64 * job.words - 1]:
        return level.size
    choices, left = 0, level.cost
    for word in range(job.words):
        members = candidates[word]
        while members and choices < level.size and prices[64 * word + lowest(members)] <= left:
            choices, left = choices + 1, left - prices[64 * word + lowest(members)]
            members &= members - 1
        if prices[64 * word + 63] > level.cost:
            cheap = 0
            for start in range(0, 64, LANES):
                cheap |= which(load(prices, 64 * word + start) < level.cost + 1) << start
            candidates[word] &= cheap
    return choices


@helper
def _fill(job: BoundedJob, wanted: int) -> int:
    """Extend the list of the level at work to so many clauses, if there are, and say how long it is."""
    level, depth = _level(job, job.depth), job.depth
    while level.count < wanted and depth:
        below, above = _level(job, depth), _level(job, depth - 1)
        if below.read == above.count:
            depth -= 1
            continue
        start, count, source, target = below.read, below.count, above.unhit, below.unhit
        stop = min(above.count, start + _CHUNK)
        if job.words == 1:
            for row in range(start, stop, LANES):
                clauses = load(source, row)
                kept = first(stop - row) & (clauses & 1 << below.covering == 0)
                store_only(target, count, clauses, kept)
                count += size(which(kept))
        else:
            tested = after(job.clauses, below.covering >> 6)
            for row in range(start, stop):
                target[count] = source[row]
                count += ~tested[source[row]] >> (below.covering & 63) & 1
        job.work += 5 + (stop - start >> 2 * (job.words == 1))
        below.read, below.count, depth = stop, count, min(depth + 1, job.depth)
    return level.count


@helper
def _tightest(job: BoundedJob, level: BoundedLevel) -> int:
    """The listed clause with the fewest candidates. Of wide ones, fewer are compared."""
    best, rows = 1 << 62, min(level.count, max(16, level.count // job.words))
    if job.words == 1:
        unhit, candidates = level.unhit, level.candidates[0]
        for row in range(rows):
            best = min(best, size(unhit[row] & candidates) << 32 | row)
    else:
        for row in range(level.count if job.words < 8 else rows):
            clause, members = _clause(job, level, row), 0
            for word in range(job.words):
                members += size(clause[word] & level.candidates[word])
            best = min(best, members << 32 | row)
    job.work += level.count * min(job.words, 8) >> 1
    return best & (1 << 32) - 1


@helper
def _screen_lanes(job: BoundedJob, level: BoundedLevel) -> None:
    """Skip the children that no one more covering can finish, by the first clauses. A lane holds one."""
    members, left, hopeless = level.branch[0], level.candidates[0], 0
    unhit, batch = level.unhit, job.column
    while members:
        count = 0
        while members and count < LANES:
            batch[count] = members & -members
            members &= members - 1
            count += 1
        chosen = where(first(count), load(batch, 0), every(0))
        among = where(first(count), every(left) & ~((chosen - 1) & level.branch[0]), every(0))
        row = 0
        while row < min(level.count, _SCREEN) and which(among != 0):
            for clause in range(row, min(row + LANES, level.count)):
                among = where(chosen & unhit[clause] == 0, among & unhit[clause], among)
            row = min(row + LANES, level.count)
            if row == level.count and which(among != 0):
                _fill(job, row + LANES)
        hopeless |= union(where(among == 0, chosen, every(0)))
        job.work += 20 + row
    level.branch[0] ^= hopeless


@helper
def _screen_words(job: BoundedJob, level: BoundedLevel) -> None:
    """The same for wide clauses, a child at a time. The lanes hold its candidates."""
    rows, column, candidates = min(_fill(job, _SCREEN), _SCREEN), job.column, level.candidates
    words, unhit, common = job.words, level.unhit, after(job.column, _SCREEN + 64)
    store(candidates, words, every(0))
    for word in range(words):
        members = level.branch[word]
        if not members:
            continue
        for row in range(rows):
            column[row] = job.clauses[unhit[row] + word]
        while members:
            member, row, source, left = members & -members, 0, candidates, every(1)
            members ^= member
            while row < rows and which(left != 0):
                missed, left = 0, every(0)
                for lane in range(0, 64, LANES):
                    missed |= which(load(column, row + lane) & member == 0) << lane
                missed &= -1 if rows - row >= 64 else (1 << rows - row) - 1
                for start in range(0, words, LANES):
                    among = load(source, start)
                    others = missed if which(among != 0) else 0
                    while others:
                        among &= load(job.clauses, unhit[row + lowest(others)] + start)
                        others &= others - 1
                    store(common, start, among)
                    left |= among
                row, source = row + 64, common
                job.work += 10 + words
            if not which(left != 0):
                level.branch[word] ^= member
                candidates[word] ^= member
