"""The order of a column's values, from the worst to the best."""

from collections.abc import Sequence

import numpy as np

from satreduct.errors import InputError, option
from satreduct.model.bits import Indices
from satreduct.model.domain import Domain
from satreduct.model.names import quoted, some
from satreduct.reading import decimals, recoding
from satreduct.reading.table import Cells


def settle(name: str, domain: Domain, order: str | Sequence[str]) -> str | Indices | None:
    """The domain's order, given a direction or a list of values."""
    if order == "none":
        return None
    if not isinstance(order, str):
        return _listed(name, domain, order)
    if domain.numbers or not domain.texts:
        return order
    if spellings := decimals.readings(domain.texts).get(domain.notation.decimal):  # labels that are numbers
        places = decimals.parse(spellings)[2]
        return places if order == "up" else places.max() - places
    raise InputError(
        f"column {quoted(name)} is ordered {order}, but holds text ({quoted(domain.texts[0])}); "
        f"list its values from the worst to the best, as in {option('order', f'{name}=low,medium,high')}"
    )


def _listed(name: str, domain: Domain, values: Sequence[str]) -> Indices:
    """A listed value need not occur, but one that occurs has to be listed, and only once."""
    ranks = np.full(len(domain.texts), -1)
    for rank, code in enumerate(recoding.encode(domain, Cells.of(values)).tolist()):
        if 0 <= code < len(ranks):
            if ranks[code] >= 0:
                raise InputError(f"the order of {quoted(name)} lists {quoted(values[rank])} twice")
            ranks[code] = rank
    if len(unlisted := np.flatnonzero(ranks < 0)):
        lacking = some([quoted(domain.texts[code]) for code in unlisted[:1000]])
        raise InputError(
            f"the order of {quoted(name)} does not list {lacking}; {option('order')} takes up, down, none, "
            "or every value from the worst to the best"
        )
    return ranks
