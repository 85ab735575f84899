"""What the tests of `compare` share."""

from dataclasses import replace

import numpy as np

from satreduct import resources

DATA = resources.folder("data")
IRIS = {"tables": DATA / "iris.csv", "decision": -1, "keep": "positive-region", "ties": False}
QUICK = {"decision": -1, "keep": "positive-region", "ties": False, "jobs": 1}


def first(system, many=1):
    return system.coverings[:many]


def table(seed, height=40, width=5):
    """Columns of numbers and one of text, of which the class depends on two."""
    rng = np.random.default_rng(seed)
    columns = {f"a{c}": rng.integers(0, 50, height).tolist() for c in range(width)}
    columns["a1"] = rng.choice(["w", "u", "v"], height).tolist()
    noisy = np.array(columns["a0"]) + np.array(columns["a2"]) + rng.integers(0, 25, height)
    return columns | {"class": [["low", "mid", "high"][min(2, n // 42)] for n in noisy]}


def figures(result):
    untimed = {"seconds": None}
    return [
        [replace(row, **untimed) for row in rows] for rows in (result.methods, result.accuracy, result.ties)
    ]
