"""An ordered `map` that turns to all the cores once the work has proved long enough."""

from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from time import perf_counter
from typing import TypeVar

from lspdsl.machine.batch import map_in_processes
from lspdsl.machine.pool import can_fork

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work that takes less time than this is done in this process alone.
SECONDS_ALONE = 0.3
_SECONDS_PER_CHUNK = 0.05


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Workers are forked, so `function` need not be picklable."""
    items, seconds = iter(items), 0.0
    for done, item in enumerate(items, 1):
        start = perf_counter()
        result = function(item)
        seconds += perf_counter() - start
        yield result
        if seconds > SECONDS_ALONE and can_fork():
            chunk_size = max(1, int(done * _SECONDS_PER_CHUNK / seconds))
            for chunk in map_in_processes(function, items, repeat(chunk_size)):
                yield from chunk
            return
