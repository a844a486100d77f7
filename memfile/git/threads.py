"""Several git commands at a time, each waited for by a thread. None may use a `Pipe`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def parallel_map(ask: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`map`, for a function that mostly waits for git."""
    if len(items) < 2:
        return list(map(ask, items))
    from concurrent.futures import ThreadPoolExecutor

    # One more than there are cores, since a thread also spends time reading its answer.
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        return list(pool.map(ask, items))


@contextmanager
def in_background() -> Iterator["Executor"]:
    """Threads for the cores that Python leaves idle. What has not begun by the end is dropped."""
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(max((os.cpu_count() or 1) - 1, 1))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
