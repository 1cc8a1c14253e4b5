"""Decision tables for the benchmarks, as (cells, decisions) of integers. Needs NumPy only."""

import csv

import numpy as np
from harness import DATA

UCI = ("zoo", "vote", "soybean", "tic-tac-toe", "car", "kr-vs-kp", "mushroom", "nursery")


def generated(rows, columns, noise=0.0, seed=0, dtype="int64"):
    """Three values a column. Five columns decide, but a share `noise` of decisions is flipped."""
    random = np.random.default_rng(seed)
    cells = random.integers(0, 3, (rows, columns), np.int8)
    deciding = random.choice(columns, 5, replace=False)
    decisions = (cells[:, deciding].sum(axis=1) > 5) ^ (random.random(rows) < noise)
    return cells.astype(dtype), decisions.astype(dtype)


def uci_path(name):
    return DATA / "uci" / f"{name}.csv"


def uci(name):
    """A public table with each column's texts numbered, `?` among them."""
    with uci_path(name).open(newline="") as file:
        _header, *rows = csv.reader(file)
    coded = np.column_stack(
        [np.unique(cells, return_inverse=True)[1] for cells in np.array(rows).T]
    )
    return np.ascontiguousarray(coded[:, :-1]), coded[:, -1].copy()


def small_tables():
    """The public tables by name or, where they are not to be had, generated ones of like sizes."""
    if DATA.is_dir():
        return {name: uci(name) for name in UCI}
    shapes = [(100, 16), (1000, 9), (3000, 20), (8000, 22)]
    return {f"{rows:,} × {columns}": generated(rows, columns) for rows, columns in shapes}


# Name: the arguments of `generated`.
LARGE = {
    "1,000,000 × 30": (1_000_000, 30),
    "1,000,000 × 30, noisy": (1_000_000, 30, 0.05),
    "1,000 × 2,000": (1000, 2000),
}
