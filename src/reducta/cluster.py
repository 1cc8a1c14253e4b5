"""A Dask cluster in place of this machine's threads. It runs the same slices of the same jobs."""

import re
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from reducta import work
from reducta.errors import ReductaError
from reducta.messages import Message

CONNECT_SECONDS = 3
WORKER_SECONDS = 20  # for the first worker to join


@contextmanager
def on_cluster(scheduler: Any) -> Iterator[None]:
    """Within the block, spread long work over a Dask cluster.

    `scheduler` is an address such as "tcp://127.0.0.1:8786", or a `distributed.Client`, which
    stays open. The workers see the students' records, so they must be trusted with them.
    """
    try:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError
    except ImportError as error:
        raise ReductaError(Message("scale.no_dask"), "scheduler") from error

    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler)) if type(scheduler) is str else scheduler
        # Not pure, or Dask would hash every slice to name it.
        stack.enter_context(
            work.using(work.Workers(client.get_executor(pure=False), _width(client)))
        )
        try:
            yield
        except (CancelledError, CommClosedError, KilledWorker) as error:
            message = Message("scale.cluster_lost", reason=str(error) or type(error).__name__)
            raise ReductaError(message, "scheduler") from error


def is_remote() -> bool:
    """Whether slices leave this process."""
    with work.workers() as pool:
        return not isinstance(pool.executor, ThreadPoolExecutor)


def _connect(address: str) -> Any:
    from distributed import Client

    if not re.fullmatch(r"(\w+://)?[^/\s]+:\d{1,5}", address):  # Dask would guess at the rest
        raise ReductaError(Message("scale.bad_address", address=address), "scheduler")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, ImportError) as error:
        raise ReductaError(Message("scale.unreachable", address=address), "scheduler") from error


def _width(client: Any) -> int:
    """The number of the workers' threads."""
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
    except TimeoutError as error:
        raise ReductaError(Message("scale.no_workers"), "scheduler") from error
    return max(1, sum(client.nthreads().values()))
