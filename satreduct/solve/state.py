"""All that a run needs to go on, and its form as text."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from satreduct.model.bits import Packed
from satreduct.model.cubes import Bounds, Cube, Tally
from satreduct.solve.enumeration import Progress

Steps = Iterator[tuple[Packed, int]]  # new reducts, if a list is wanted, and how many are certain so far


class Optimum(NamedTuple):
    """The `goals` still to be minimised within the `bounds`, and the `best` reduct met on the way.

    No reduct does better than `bound` by the first of these goals, or if none is left, by the last there was.
    """

    bounds: Bounds
    goals: tuple[str, ...]
    best: int | None = None
    bound: int | None = None


@dataclass
class State:
    optimum: Optimum
    progress: Progress

    def dump(self) -> str:
        """JSON, with the numbers in hexadecimal, since they may be of any size."""
        (bounds, goals, best, bound), progress = self.optimum, self.progress
        tallies = [(part, t.count, t.sizes, t.frequencies) for part, t in progress.tallies.items()]
        numbers = [bounds.max_size, bounds.max_cost, best, progress.seen, progress.pending, tallies]
        stored = {"goals": goals, "bound": bound, "engine": progress.engine, "numbers": _map(hex, numbers)}
        return json.dumps(stored | {"order": progress.order})

    @classmethod
    def restore(cls, text: str, asked: Bounds) -> "State":
        stored = json.loads(text)
        size, cost, best, seen, cubes, tallies = _map(lambda digits: int(digits, 16), stored["numbers"])
        pending = None if cubes is None else [Cube(*cube) for cube in cubes]
        return cls(
            Optimum(
                asked._replace(max_size=size, max_cost=cost),
                tuple(stored["goals"]),
                best,
                stored.get("bound"),
            ),
            Progress(
                stored["engine"],
                list(seen),
                pending,
                {part: Tally(*rest) for part, *rest in tallies},
                stored.get("order", []),
            ),
        )


def _map(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_map(convert, item) for item in value)
    return None if value is None else convert(value)
