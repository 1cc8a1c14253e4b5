"""Reducts against scikit-rough, warm, from data in memory, with the table's building included."""

import tracemalloc
from statistics import geometric_mean

import pandas as pd
import polars as pl
import tables
from harness import DATA, ask_peer, best_time, peer_python, show

from reducta import DecisionTable


def sources(name, cells, decisions):
    """The table as arrays, in pandas, in Polars and as objects. Public tables keep their text."""
    yield cells, decisions
    if name in tables.UCI:
        yield pd.read_csv(tables.uci_path(name)), -1
        yield pl.read_csv(tables.uci_path(name), infer_schema_length=None), -1
        yield pd.read_csv(tables.uci_path(name)).to_numpy(), -1
    else:
        yield pd.DataFrame(cells), decisions
        yield pl.DataFrame(cells), decisions


def one_reduct(name, cells, decisions, peer):
    """Seconds on each side, the ratio from each source, and the lengths of the two reducts."""
    table = DecisionTable(cells, decisions)
    reduct = table.reduct()
    assert table.is_reduct(reduct)
    assert table.dependency(reduct) == table.dependency(peer["reduct"]) == table.dependency()
    times = []
    for source in sources(name, cells, decisions):
        seconds, found = best_time(lambda source=source: DecisionTable(*source).reduct(), 20, 1.0)
        assert DecisionTable(*source).is_reduct(found)
        times.append(seconds)
    ratios = [peer["array"] / times[0], *(peer["frame"] / seconds for seconds in times[1:])]
    ratios += [""] * (4 - len(ratios))
    return [name, peer["array"], times[0], *ratios, len(peer["reduct"]), len(reduct)]


def all_reducts(name, cells, decisions, peer):
    seconds, count = best_time(lambda: sum(1 for _ in DecisionTable(cells, decisions).reducts()))
    proving, shortest = best_time(lambda: DecisionTable(cells, decisions).shortest_reduct())
    assert shortest.proven and (name != "mushroom" or count == 292)
    return [name, count, seconds, seconds / peer["array"], len(shortest), proving]


def growth(rows, noise):
    cells, decisions = tables.generated(rows, 30, noise, dtype="int8")

    def job():
        return DecisionTable(cells, decisions).reduct()

    seconds, reduct = best_time(job, 3, 1.0)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [rows, noise, len(reduct), seconds, seconds / rows * 1e9, peak / 2**20, peak / rows]


def main():
    python = peer_python("scikit-rough", "scikit-rough", "scikit-learn<1.7")
    peer, small = ask_peer(python, "peer_skrough.py"), tables.small_tables()
    rows = [one_reduct(name, *table, peer[name]) for name, table in small.items()]
    for name, arguments in tables.LARGE.items():
        rows.append(one_reduct(name, *tables.generated(*arguments), peer[name]))
    means = [geometric_mean(row[at] for row in rows) for at in (3, 4, 5)]
    show(
        "One reduct" if DATA.is_dir() else "One reduct (generated tables only)",
        [
            *("Table", "scikit-rough, s", "reducta, s"),
            *("Times as fast: arrays", "pandas", "Polars", "Objects", "Its length", "Our length"),
        ],
        [*rows, ["Geometric mean", "", "", *means, "", "", ""]],
    )
    show(
        "All reducts, and a proven shortest one",
        ["Table", "Reducts", "Seconds", "Times scikit-rough's one", "Shortest", "Seconds"],
        [all_reducts(name, *table, peer[name]) for name, table in small.items()],
    )
    show(
        "One reduct as rows grow (30 attributes, one byte a cell)",
        ["Rows", "Noise", "Length", "Seconds", "ns a row", "Peak MB beyond input", "Bytes a row"],
        [growth(rows, noise) for noise in (0.0, 0.05) for rows in (10**5, 10**6, 10**7)],
    )


if __name__ == "__main__":
    main()
