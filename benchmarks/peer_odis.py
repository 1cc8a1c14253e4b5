"""Time odis's canonical basis of a .cxt file, leaving out the reading. Runs in its environment."""

import json
import sys
import time

from odis import FormalContext

context = FormalContext.from_file(sys.argv[1])
start = time.perf_counter()
basis = context.canonical_basis_optimised()
print(json.dumps({"seconds": time.perf_counter() - start, "count": len(basis)}))
