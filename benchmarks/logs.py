"""Join a log of ten million events, against a bare Polars parse and group-by; and on the page.

Each runs in a process of its own. The jobs are timed after the imports, and memory is the peak.
"""

import json
import subprocess
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
from harness import best_time, show

STUDENTS, DAYS, PART = 20_000, 120, 500_000
ISO, MOODLE = "%Y-%m-%d %H:%M:%S", "%d/%m/%y, %H:%M:%S"

TIMED = """
import json, re, sys, time, polars as pl
{imports}
start = time.perf_counter()
{job}
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(json.dumps([time.perf_counter() - start, int(peak) / 1024]))
"""
BARE = """
file, _, spelling = sys.argv[1:]
log = pl.scan_csv(file) if spelling else pl.scan_parquet(file)
when = pl.col("Time").str.to_datetime(spelling) if spelling else pl.col("Time")
log.group_by(pl.nth(1), when.dt.date()).len().collect(engine="streaming")
"""
OURS = "reducta.watch_list(sys.argv[2], join=[sys.argv[1]])"


def class_list(size):
    number = pl.int_range(size)
    return pl.select(
        **{"Student ID": number + 20_260_000, "Name": "Given Family" + number.cast(pl.String)}
    )


def events(students, count, seed):
    """Newest first, and some students far busier than others."""
    random = np.random.default_rng(seed)
    keenness = np.random.default_rng(0).gamma(2, size=len(students))
    rows = random.choice(len(students), count, p=keenness / keenness.sum())
    start = int(datetime(2026, 9, 14).timestamp())
    seconds = np.sort(random.integers(DAYS * 86_400, size=count))[::-1] + start
    return students[rows].with_columns(Time=pl.from_epoch(pl.Series(seconds)))


def as_extract(log):
    return log.select(pl.col("Time").dt.strftime(ISO), "Student ID")


def as_moodle(log):
    return log.select(
        pl.col("Time").dt.strftime(MOODLE),
        **{
            "User full name": "Name",
            "Affected user": pl.lit("-"),
            "Event context": pl.lit("Course: Algebra"),
            "Component": pl.lit("System"),
            "Event name": pl.lit("Course viewed"),
            "Description": pl.format(
                "The user with id '{}' viewed the course with id '2'.", "Student ID"
            ),
            "Origin": pl.lit("web"),
            "IP address": pl.lit("192.0.2.1"),
        },
    )


def write(path, students, count, shape):
    parts = (shape(events(students, PART, seed)) for seed in range(count // PART))
    if path.suffix == ".parquet":
        return pl.concat(parts).write_parquet(path)
    with path.open("wb") as stream:
        for place, part in enumerate(parts):
            part.write_csv(stream, include_header=not place)
    return None


def timed(job, imports, *arguments):
    command = [sys.executable, "-c", TIMED.format(job=job, imports=imports), *map(str, arguments)]
    return min(json.loads(subprocess.check_output(command)) for _ in range(3))


def joins(folder, count):
    students, rows = class_list(STUDENTS), []
    students.write_csv(book := folder / "class.csv")
    for name, shape, spelling in (
        ("moodle.csv", as_moodle, MOODLE),
        ("extract.csv", as_extract, ISO),
        ("extract.parquet", lambda log: log.select("Time", "Student ID"), ""),
    ):
        write(log := folder / name, students, count, shape)
        bare, _ = timed(BARE, "", log, book, spelling)
        ours, peak = timed(OURS, "import reducta; reducta.watch_list", log, book)
        rows.append((name, log.stat().st_size / 2**20, bare, ours, ours / bare, peak))
        log.unlink()
    headers = ["Log", "MB", "Bare Polars (s)", "watch (s)", "watch / bare", "Peak MB"]
    show(f"{count:,} events of {STUDENTS:,} students", headers, rows)


def on_the_page():
    from page import server

    students = class_list(500)
    log = as_moodle(events(students, PART, 0)).write_csv().encode()
    unit, _ = best_time(lambda: subprocess.run([sys.executable, "-c", "import numba, polars"]))
    with tempfile.TemporaryDirectory() as home, server(home) as tab:
        book = {"content": students.write_csv().encode(), "headers": {"X-File-Name": "class.csv"}}
        tab.post("/file/watch", **book).raise_for_status()
        headers = {"X-File-Name": "log.csv"}
        seconds, page = best_time(lambda: tab.post("/join/watch", content=log, headers=headers))
    assert "<student-ranking>" in page.text
    rows = [(len(log) / 2**20, seconds, seconds / unit)]
    show(f"A Moodle log of {PART:,} rows on the page", ["MB", "Seconds", "Units"], rows)


def main(count=10_000_000):
    if count:
        with tempfile.TemporaryDirectory() as folder:
            joins(Path(folder), count)
    on_the_page()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
