"""The command line: parse, call, show."""

import atexit
import gc
import signal
import sys
from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit: with 0, with 2 on bad input, or with 130 on Ctrl-C."""
    if arguments is None:  # so the process is ours to tune
        arguments = sys.argv[1:]
        # Numba's many objects all stay, but the collector would go through them again and again
        # while they load, and once more at exit.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        # Numba would import SciPy's linear algebra, which no kernel uses, to see if it is there.
        sys.modules.setdefault("scipy.linalg.cython_blas", None)  # type: ignore[arg-type]
        sys.set_int_max_str_digits(100_000)  # a count of reducts may be that long
        signal.signal(signal.SIGTERM, _terminate)
    try:
        from reducta.cli.app import run

        run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)


def _terminate(number: int, _frame: object) -> None:
    from reducta.files.saving import abandon_drafts

    abandon_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
