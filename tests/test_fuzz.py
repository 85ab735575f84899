"""Whatever the bytes and options, a reader gives a sound system or an InputError."""

import contextlib
import json
import random

import pytest
from loading import read
from test_formats import BLOCKS, CLEAN, SAMPLES, SHEET, workbook

from satreduct.errors import InputError

SEEDS = {
    **{name: text.encode() for name, text in SAMPLES.items()},
    "csv": CLEAN.encode(),
    "sets": b'Title\n\nid;a;b;c\np;"{u,v}";0,5;y\nq;{u};1,5;n\nr;{v};?;n\ns;u;2;y\nt;v;1e3;y\n',
    "spaces": b'a b c\n1 "x y" 3\n1 z 4\n2 z 4\n3 z 5\n4 z 5\n',
    "blocks": json.dumps(BLOCKS).encode(),
    "hypergraph": b"1 2 3\n2 40\n5\n",
    "xlsx": workbook(data=SHEET),
}
PIECES = [
    *(bytes([sign]) for sign in b'\0\t\n\n\r ""\'#%,,.:;<>?@[\\]{}|!*-+e019\xfd\xfe\xff'),
    *(
        text.encode()
        for text in ("é", "\u00a0", "\u2028", "１", "²", "1e999", "1e-999", "null", "{}", "[]", "\\ud800")
    ),
]
OPTIONS = [
    {"radius": "10%"},
    {"radius": {1: "0.5"}},
    {"bins": 3},
    {"bins": 2, "binning": "frequency"},
    {"missing": "any"},
    {"missing": "drop"},
    {"header": False},
    {"header": True},
    {"no_decision": True},
    {"id": 0},
    {"subsets": 2},
    {"ignore_case": True},
    {"set_separator": ","},
    {"decimal": ","},
    {"delimiter": ","},
    {"not_na": ["{}", "?"]},
    {"rename_duplicates": True},
]


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        start = rng.randrange(len(data) + 1)
        stop = start + rng.choice([0, 0, 1, 1, 3, 20, len(data)])
        other = rng.randrange(len(data) + 1)
        data = (
            data[:start] + rng.choice([b"", data[other : other + 12], *rng.sample(PIECES, 3)]) + data[stop:]
        )
    return data


@pytest.mark.parametrize("name", SEEDS)
def test_fuzz(name, rounds=250):
    rng = random.Random(name)
    form = {"hypergraph": "hypergraph", "records": "json"}.get(name)
    for _ in range(rounds):
        options = {
            key: value for some in rng.sample(OPTIONS, rng.randrange(3)) for key, value in some.items()
        }
        with contextlib.suppress(InputError):
            read(mutated(SEEDS[name], rng), format=form, **options)
