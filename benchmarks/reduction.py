"""Attribute reduction: the direct method against the paper's, and how it grows."""

import contexts
import numpy as np
from harness import best_time, show

from reducta import Context


def against_the_paper():
    for name in ("zoo", "tic-tac-toe", "mushroom"):
        table = contexts.uci(name)
        quick, direct = best_time(lambda table=table: Context(table).reduction())
        slow, classes = best_time(lambda table=table: Context(table).reduction("classes"), 1)
        assert direct == classes
        assert all(direct.is_reduct(run.reduct) for run in classes.steps.runs)
        yield contexts.label(name), classes.steps.concept_count, slow, quick, slow / quick


def planted(height, width):
    """Random crosses, with every tenth column the intersection of the two before it."""
    table = np.random.default_rng(0).random((height, width), np.float32) < 0.3
    table[:, 9::10] = table[:, 8::10] & table[:, 7::10]
    return table


def by_rows():
    for height in (10_000, 100_000, 1_000_000):
        table = planted(height, 100)
        seconds, reduction = best_time(lambda table=table: Context(table).reduction())
        assert reduction.unnecessary == tuple(range(9, 100, 10))
        yield height, seconds, 1e9 * seconds / height


def other_shapes():
    tables = {
        "40 × 40, all but the diagonal (2^40 concepts)": ~np.eye(40, dtype=bool),
        "2,000 × 2,000, a chain": np.tri(2000, dtype=bool),
        "1,000 × 10,000": planted(1000, 10_000),
        "100 × 100,000": planted(100, 100_000),
    }
    for name, table in tables.items():
        seconds, reduction = best_time(lambda table=table: Context(table).reduction(), 2)
        yield name, len(reduction.reduct), seconds


if __name__ == "__main__":
    show(
        "Reduction from an array, in seconds (target: 100 times on mushroom)",
        ["Context", "Concepts", "classes", "direct", "Times as fast"],
        list(against_the_paper()),
    )
    show(
        "Direct reduction of 100 attributes (target: linear in rows)",
        ["Rows", "Seconds", "Nanoseconds a row"],
        list(by_rows()),
    )
    show("Direct reduction of other shapes", ["Context", "Reduct", "Seconds"], list(other_shapes()))
