"""The contexts that the benchmarks of concepts and implications share, as boolean arrays."""

import csv
import random

import numpy as np
from harness import DATA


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
