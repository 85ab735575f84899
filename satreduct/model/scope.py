"""Which part of the objects' views has to stay."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from satreduct.model.bits import Bools


class Scope(NamedTuple):
    """Views are cut down to `only_class`, and only that of `only_object` counts.

    `epsilon` is the share that may be lost, and `tolerance` how many views that comes to.
    """

    only_class: int | None = None
    only_object: int | None = None
    tolerance: int = 0
    epsilon: Fraction = Fraction(0)

    def objects(self, height: int) -> Bools:
        """Whether each object's view counts."""
        return np.ones(height, bool) if self.only_object is None else np.arange(height) == self.only_object
