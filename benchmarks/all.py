"""Run every benchmark, or those named, one after another: `python benchmarks/all.py [NAME]...`."""

import subprocess
import sys

from harness import HERE

SCRIPTS = [
    *("early_warning", "weekly", "logs", "survey", "caseload"),
    *("concepts", "reduction", "implications", "subgroups", "reducts", "rules", "noisy"),
    *("reading", "commands", "calls", "page", "scale"),
]

if __name__ == "__main__":
    for name in sys.argv[1:] or SCRIPTS:
        print(f"\n## {name}", flush=True)
        subprocess.run([sys.executable, HERE / f"{name}.py"], check=True)
