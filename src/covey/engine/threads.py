"""Running kernels on threads, with results in the order of the work."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """Return how many threads work may use: the limit in force, or the cores open to us."""
    if sys.platform == "linux":  # A container or a batch queue may grant only some of the cores.
        return _limit.get() or len(os.sched_getaffinity(0))
    return _limit.get() or os.cpu_count() or 1


@contextmanager
def limit_threads(count: int | None) -> Iterator[None]:
    """Use at most `count` threads inside the block; None means one per core."""
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def thread_map(function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply `function` to each item on threads. Work inside it stays on its own thread."""
    work = list(items)
    count = min(thread_count(), len(work))
    if count <= 1:
        return [function(item) for item in work]
    with ThreadPoolExecutor(count, initializer=_limit.set, initargs=(1,)) as pool:
        return list(pool.map(function, work))
