"""Plain searches: reducts by trying subsets, and the clauses that a list of reducts implies."""

from collections.abc import Callable, Iterator, Sequence

from satreduct import clock
from satreduct.model import bits


def level_wise(candidates: int, preserves: Callable[[int], bool], max_size: int | None) -> Iterator[int]:
    """The subsets of `candidates` that preserve and have no preserving proper subset, by size.

    A selection is `ruled_out` when no subset of it preserves, itself included. One is tried only when each
    single removal from it is ruled out, which covers all its proper subsets: monotony is never assumed.
    """
    if preserves(0):
        yield 0
        return
    singles = [1 << c for c in bits.members(candidates)]
    ruled_out: dict[int, tuple[int, ...]] = {0: ()}  # each with its members, in rising order
    after = {single: singles[place + 1 :] for place, single in enumerate(singles)}
    for _ in range(len(singles) if max_size is None else max_size):
        smaller, ruled_out = ruled_out, {}
        for base, members in smaller.items():
            for single in after[members[-1]] if members else singles:
                selection = base | single
                for member in members:
                    if selection ^ member not in smaller:
                        break
                else:
                    if preserves(selection):
                        yield selection
                    else:
                        ruled_out[selection] = (*members, single)
        if not ruled_out:
            return


def transversals(sets: Sequence[int], width: int) -> Iterator[int]:
    """The minimal selections that meet each of the sets, by Murakami and Uno's search.

    Each chosen covering has to keep a *critical* set, which it alone meets.
    """
    holding = bits.to_ints(bits.transpose(bits.from_ints(sets, width), width))
    stack: list[tuple[int, int, int, list[int]]] = [(0, (1 << width) - 1, (1 << len(sets)) - 1, [])]
    while stack:
        chosen, candidates, unmet, critical = stack.pop()
        if not unmet:
            yield chosen
            continue
        for c in bits.members(sets[unmet.bit_length() - 1] & candidates):
            clock.check()
            clock.spend((1 + len(critical)) * (5e-7 + 1e-10 * len(sets)))
            candidates &= ~(1 << c)
            if all(still := [own & ~holding[c] for own in critical]):
                stack.append((chosen | 1 << c, candidates, unmet & ~holding[c], [*still, unmet & holding[c]]))
