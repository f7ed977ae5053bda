"""Spreads a stream of items over the cores, and gives the results in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count, islice
from typing import Any, TypeVar

from lspdsl.artifact.storage import SavedBuild
from lspdsl.machine.pool import pool, thread_count
from lspdsl.machine.vm import ADVANCE, Machine

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# Chunks grow to this size, so that a few long calls are spread as well as many short ones.
_LARGEST_CHUNK = 128


def map_in_processes(
    function: Callable[[_Item], _Result], items: Iterable[_Item], chunk_sizes: Iterator[int]
) -> Generator[list[_Result], None, None]:
    """The results of each chunk, in order. Only a few chunks are held at a time.

    Closing the iterator stops the work under way. An error in reading `items` comes in its turn.
    """
    unreadable: list[Exception] = []

    def readable() -> Iterator[_Item]:
        try:
            yield from items
        except Exception as error:
            unreadable.append(error)

    most_pending, unread = 2 * thread_count(), readable()
    pending = deque[Callable[[], list[_Result]]]()
    with pool(partial(_apply, function)) as submit:
        while chunk := list(islice(unread, next(chunk_sizes))):
            pending.append(submit(chunk))
            if len(pending) > most_pending:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
    if unreadable:
        raise unreadable[0]


def _apply(function: Callable[[Any], Any], chunk: list[Any]) -> list[Any]:
    return list(map(function, chunk))


def map_on_machines(
    build: SavedBuild, work: Callable[[Machine, _Item], _Result], items: Iterable[_Item]
) -> Generator[list[_Result], None, None]:
    """Without the cache."""
    ADVANCE.load()  # Once, for all the workers that are forked.
    sizes = (min(1 + chunks // 8, _LARGEST_CHUNK) for chunks in count())
    return map_in_processes(_OnMachine(build, work), items, sizes)


@dataclass
class _OnMachine:
    """Each worker gets a copy, and makes a machine of its own."""

    build: SavedBuild
    work: Callable[[Machine, Any], Any]

    @cached_property
    def _machine(self) -> Machine:
        return Machine(self.build, cache=False)

    def __call__(self, item: object) -> Any:
        return self.work(self._machine, item)
