"""The command line: parse, call, show."""

import atexit
import gc
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit: with 0, with 2 on bad input, or with 130 on Ctrl-C."""
    if arguments is None:  # so the process is ours to tune
        arguments = sys.argv[1:]
        # Numba's many objects all stay, but the collector would go through them again and again
        # while they load, and once more at exit.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        # Numba would import SciPy's linear algebra, which no kernel uses, to see if it is there.
        sys.modules.setdefault("scipy.linalg.cython_blas", None)  # type: ignore[arg-type]
        sys.set_int_max_str_digits(100_000)  # a count of reducts may be that long
    try:
        from reducta.cli.app import run

        run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
