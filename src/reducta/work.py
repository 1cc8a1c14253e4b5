"""Long work in slices: where the slices run, and who hears of their progress.

A running kernel ignores Ctrl-C, so callers cut their work into slices of a fraction of a second.
The same slices go to this machine's threads or to a cluster's workers.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from reducta.messages import Message

Task = TypeVar("Task")
Result = TypeVar("Result")
Observer = Callable[[Message, float | None], None]


@dataclass(frozen=True)
class Workers:
    """An executor, and how many slices it runs at once."""

    executor: Executor
    width: int


_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)
_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def _setting(variable: ContextVar[Task], value: Task) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


@contextmanager
def observing(observer: Observer) -> Iterator[None]:
    """Send progress to `observer`, which stops the work by raising."""
    with _setting(_observer, observer):
        yield


def report(doing: Message, share: float | None = None) -> None:
    """Say what is being done and, if it is known, what share of it is finished."""
    if observer := _observer.get():
        observer(doing, share)


@contextmanager
def using(pool: Workers) -> Iterator[None]:
    """Run slices on `pool` in place of this machine's threads."""
    with _setting(_workers, pool):
        yield


@contextmanager
def workers() -> Iterator[Workers]:
    """The workers in use. Their jobs and tasks must pickle, as they may be a cluster's."""
    if pool := _workers.get():
        yield pool
        return
    from numba import config

    executor = ThreadPoolExecutor(config.NUMBA_NUM_THREADS)
    try:
        yield Workers(executor, config.NUMBA_NUM_THREADS)
    finally:
        executor.shutdown(cancel_futures=True)


def spread(job: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Map `job` over `tasks` on the workers, in order, with few results waiting at a time."""
    with workers() as pool:
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(pool.executor.submit(job, task))
            if len(running) > 2 * pool.width:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
