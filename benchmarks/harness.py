"""What every benchmark shares: the public data, timing, peers and the table of results."""

import compileall
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
DATA = Path(os.environ.get("REDUCTA_DATA", HERE.parent.parent / "shared" / "data"))
PEERS = Path(os.environ.get("REDUCTA_PEERS", HERE.parent / ".peers"))

# As pip does when it installs. Under PYTHONDONTWRITEBYTECODE, each process that is timed would
# otherwise compile a checkout's source anew, though not that of Numba or Polars.
compileall.compile_dir(HERE.parent / "src", quiet=1)

# A process inherits its parent's peak memory, so a small one starts the command.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def best_time(job, repeats=5, budget=3.0):
    """The shortest of some runs of a warm `job`, in seconds, and its result."""
    times, spent = [], 0.0
    while len(times) < 2 or (len(times) <= repeats and spent < budget):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        spent = sum(times[1:])
    return min(times), result


def peer_python(name, *requirements):
    """The interpreter of a peer's own environment, which is made on first use."""
    home = PEERS / name
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *requirements], check=True)
        (home / "ready").touch()
    return python


def ask_peer(python, script, *arguments, timeout=None):
    """Run a script of this folder in a peer's environment, and read the JSON that it prints."""
    command = [python, HERE / script, *map(str, arguments)]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=timeout)
    return json.loads(done.stdout)


def measure_process(*command, stdin=None):
    """Wall seconds and peak megabytes of one command. Needs Linux."""
    launcher = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    done = subprocess.run(launcher, stdin=stdin, capture_output=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr.decode()}")
    return tuple(map(float, done.stdout.split()))


@contextmanager
def scratch_folder():
    with TemporaryDirectory() as folder, chdir(folder):
        yield Path(folder)


def show_growth(title, unit, sizes, measure):
    """`measure(size)` gives each job's seconds, and perhaps its peak megabytes, by name.

    It is first run on a tiny input, to load the kernels. "Growth" is between the last two sizes.
    """
    runs = []
    for size in (200, *sizes):
        with scratch_folder():
            runs.append(measure(size))
    rows = []
    for name in runs[0]:
        figures = [run[name] for run in runs[1:]]
        seconds = [each[0] for each in figures]
        rows.append([name, *seconds, seconds[-1] / seconds[-2], *figures[-1][1:]])
    headers = ["Job", *(f"{size:,} {unit} (s)" for size in sizes), "Growth", "Peak MB"]
    show(title, headers[: len(rows[0])], rows)


def run_named(**tables):
    """Print the tables that the command line names, or all."""
    for name in sys.argv[1:] or tables:
        tables[name]()


def show(title, headers, rows):
    """Print a Markdown table, ready for docs/benchmarks.md."""

    def cell(value):
        if isinstance(value, float):
            return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    print(f"\n{title}\n")
    for row in (headers, ["---"] * len(headers), *rows):
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
