"""Time pyfim, in its own environment, on a JSON file of rows with a minimum support."""

import json
import sys
from pathlib import Path

import fim
from harness import best_time

rows = json.loads(Path(sys.argv[1]).read_text())
options = {"target": "c", "supp": -max(1, int(sys.argv[2]))}
counting, _ = best_time(lambda: fim.fpgrowth(rows, report="#", **options), budget=1.0)
listing, found = best_time(lambda: fim.fpgrowth(rows, **options), budget=1.0)
supports = sum(support for _, support in found)
print(json.dumps({"count": counting, "list": listing, "sets": len(found), "supports": supports}))
