"""One reduct of each table by scikit-rough. Runs in that package's own environment."""

import json
import time

import pandas as pd
import tables
from harness import DATA, best_time
from skrough.algorithms.reducts import get_approx_reduct_greedy_heuristic
from skrough.disorder_measures import conflicts_count


def reduct(cells, decisions):
    [found] = get_approx_reduct_greedy_heuristic(cells, decisions, conflicts_count, 0.0, seed=0)
    return [int(attribute) for attribute in found.attrs]


def from_frame(frame):
    cells = frame.to_numpy()
    return reduct(cells[:, :-1], cells[:, -1])


def small(name, table):
    seconds, found = best_time(lambda: reduct(*table))
    result = {"array": seconds, "frame": seconds, "reduct": found}
    if DATA.is_dir():
        frame = pd.read_csv(tables.uci_path(name))
        result["frame"] = best_time(lambda: from_frame(frame))[0]
    return result


def large(arguments):
    """One run, as it takes seconds. A frame of integers is its array, at no cost."""
    table = tables.generated(*arguments)
    start = time.perf_counter()
    found = reduct(*table)
    seconds = time.perf_counter() - start
    return {"array": seconds, "frame": seconds, "reduct": found}


if __name__ == "__main__":
    results = {name: small(name, table) for name, table in tables.small_tables().items()}
    print(json.dumps(results | {name: large(shape) for name, shape in tables.LARGE.items()}))
