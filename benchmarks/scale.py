"""A whole platform: streaming against a bare Polars query, and a cluster against one thread.

Usage: python benchmarks/scale.py [STUDENTS]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import best_time, measure_process, show

STUDENTS = 50_000_000
QUIZZES = 12
ROUNDS = 3  # in turns, so that a slow spell of the machine falls on all alike

# Files are made in a process of their own, as a child's peak memory starts from its parent's.
GENERATE = f"""
import sys, numpy as np, polars as pl
path, students, kind = sys.argv[1], int(sys.argv[2]), getattr(pl, sys.argv[3])
random = np.random.default_rng(0)
normal, uniform = random.standard_normal(10**7, np.float32), random.random(10**7, np.float32)
def draw(pool, size):  # much quicker than new random numbers
    return pool[random.integers(len(pool) - size) :][:size]
def part(start, size):
    ability = 68 + 12 * draw(normal, size)
    def marks(spread, missed):
        cells = pl.Series((ability + spread * draw(normal, size)).clip(0, 100).round()).cast(kind)
        return cells.scatter(np.flatnonzero(draw(uniform, size) < missed), None)
    quizzes = {{f"Quiz{{n + 1}}": marks(12, 0.05) for n in range({QUIZZES})}}
    return pl.DataFrame({{"Student ID": np.arange(size) + start, **quizzes, "Final": marks(8, 0)}})
def parts(*_):
    return (part(start, min(10**6, students - start)) for start in range(0, students, 10**6))
pl.io.plugins.register_io_source(parts, schema=part(0, 1).schema).sink_parquet(path)
"""
BARE = """
import sys, polars as pl
passed = (pl.exclude("Student ID") >= 60).fill_null(False)
counts = pl.scan_parquet(sys.argv[1]).group_by(passed).len().collect(engine="streaming")
open(sys.argv[2], "w").write(str(counts.filter(~pl.col("Final"))["len"].sum()))
"""


def rules(path, method, folder):
    out = folder / "rules.json"
    figures = measure_process(
        sys.executable, "-m", "reducta", "rules", path, "--method", method, "--out", out
    )
    return *figures, json.loads(out.read_text("utf-8"))["failing_count"]


def streaming(students, folder):
    path, answer, rows = folder / "marks.parquet", folder / "answer", []
    for kind, methods in [
        ("Float64", ["dla", "validated"]),
        ("Float32", ["dla"]),
        ("UInt8", ["dla"]),
    ]:
        for size in (400_000, students):  # the first compiles the kernels
            subprocess.run([sys.executable, "-c", GENERATE, path, str(size), kind], check=True)
            rounds = [
                [
                    measure_process(sys.executable, "-c", BARE, path, answer),
                    *(rules(path, method, folder) for method in methods),
                ]
                for _ in range(ROUNDS)
            ]
        (bare, bare_peak), *results = map(min, zip(*rounds, strict=True))
        rows.append([kind, "Polars group-by", bare, 1.0, bare_peak])
        for method, (seconds, peak, failing) in zip(methods, results, strict=True):
            assert failing == int(answer.read_text())
            rows.append([kind, f"rules --method {method}", seconds, seconds / bare, peak])
    show(
        f"{students:,} students and {QUIZZES} marks in Parquet, as whole processes",
        ["Marks", "Job", "Seconds", "Against Polars", "Peak MB"],
        rows,
    )


def enumeration():
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np
    from distributed import Client, LocalCluster

    from reducta import Context, on_cluster, work

    context = Context(np.random.default_rng(0).random((1000, 64)) < 0.42)

    def count():
        return context.count_concepts(limit=10**12)

    with ThreadPoolExecutor(1) as thread, work.using(work.Workers(thread, 1)):
        alone, concepts = best_time(count, repeats=1)
    loopback = {"dashboard_address": "127.0.0.1:0", "host": "127.0.0.1"}
    with (
        LocalCluster(
            2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback
        ) as cluster,
        Client(cluster) as client,
        on_cluster(client),
    ):
        together, found = best_time(count, repeats=1)
    assert found == concepts
    show(
        f"Counting {concepts:,} concepts",
        ["Where", "Seconds", "Speed-up"],
        [["One thread", alone, 1.0], ["Two Dask workers", together, alone / together]],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        streaming(int(sys.argv[1]) if sys.argv[1:] else STUDENTS, Path(scratch))
    enumeration()
