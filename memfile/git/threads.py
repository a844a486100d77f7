"""Several git commands at a time."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def map_at_once(ask: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """`map`, for a function that mostly waits for git. It must not use a `Pipe`."""
    if len(items) < 2:
        return list(map(ask, items))
    from concurrent.futures import ThreadPoolExecutor

    # One more than there are cores, since a thread also spends time reading its answer.
    with ThreadPoolExecutor((os.cpu_count() or 1) + 1) as pool:
        return list(pool.map(ask, items))
