"""Reducts by trying subsets, the smaller ones first."""

from collections.abc import Callable, Iterator

from satreduct.model import bits


def level_wise(candidates: int, preserves: Callable[[int], bool], max_size: int | None) -> Iterator[int]:
    """The subsets of `candidates` that preserve and have no preserving proper subset, by size.

    A selection is barren when no subset of it preserves, itself included. One is tried only when each
    single removal from it is barren, which covers all its proper subsets: monotony is never assumed.
    """
    if preserves(0):
        yield 0
        return
    singles = [1 << c for c in bits.members(candidates)]
    barren: dict[int, tuple[int, ...]] = {0: ()}  # each with its members, in rising order
    after = {single: singles[place + 1 :] for place, single in enumerate(singles)}
    for _ in range(len(singles) if max_size is None else max_size):
        smaller, barren = barren, {}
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
                        barren[selection] = (*members, single)
        if not barren:
            return
