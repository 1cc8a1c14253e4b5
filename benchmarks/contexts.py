"""The contexts that the benchmarks of concepts and implications share, as boolean arrays."""

import csv
import json
import random
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from harness import DATA, ask_peer, peer_python


def uniform(height, width, density):
    """Independent crosses, drawn row by row."""
    draw = random.Random(0).random
    crosses = (draw() < density for _ in range(height * width))
    return np.fromiter(crosses, bool, height * width).reshape(height, width)


def baskets(height, width, size):
    """Rows of about `size` items, of which a few are popular and most are rare (Zipf's law)."""
    rng = np.random.default_rng(0)
    popularity = 1 / np.arange(10, width + 10)
    rows = np.repeat(np.arange(height), rng.poisson(size, height))
    table = np.zeros((height, width), bool)
    table[rows, rng.choice(width, len(rows), p=popularity / popularity.sum())] = True
    return table


def nominal(cells):
    """An attribute for each column and value."""
    return np.hstack([column[:, None] == np.unique(column) for column in np.asarray(cells).T])


def uci(name):
    """A UCI table scaled nominally, or a generated one of three-valued columns if there is none."""
    if not DATA.is_dir():
        return nominal(np.random.default_rng(list(name.encode())).integers(3, size=(1000, 10)))
    with (DATA / "uci" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return nominal(list(csv.reader(file))[1:])


def mushroom():
    """8,124 objects, 119 attributes and 238,710 concepts."""
    return uci("mushroom")


def label(name):
    """The name of a public data set, marked where generated input stands in for it."""
    return name if DATA.is_dir() else f"generated, in place of {name}"


def pyfim_times(table, min_support=0):
    """pyfim's seconds to "count" and to "list", and its number of "sets" and sum of "supports"."""
    objects, attributes = np.nonzero(table)
    ends = np.searchsorted(objects, np.arange(len(table) + 1)).tolist()
    attributes = attributes.tolist()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "rows.json"
        path.write_text(json.dumps([attributes[start:end] for start, end in pairwise(ends)]))
        return ask_peer(peer_python("pyfim", "pyfim"), "peer_pyfim.py", path, min_support)
