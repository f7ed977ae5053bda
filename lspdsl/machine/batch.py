"""Spreads work over the cores, in processes: reading and printing values hold the GIL."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from ctypes import c_bool
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count, islice
from threading import Thread
from typing import Any, TypeVar, cast

from lspdsl.artifact.storage import SavedBuild
from lspdsl.errors import LspError
from lspdsl.machine.vm import ADVANCE, Machine

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_THREADS = 8
# Chunks grow to this size, so that a few long calls are spread as well as many short ones.
_LARGEST_CHUNK = 128

# In a worker, the function that it applies.
_function: Callable[[Any], Any]


def thread_count() -> int:
    """One for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def fork_count() -> int:
    """How many processes to fork for work in pure Python. With none, the caller does it alone."""
    # Windows cannot fork, and macOS's system libraries do not survive it.
    can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return thread_count() if can_fork and thread_count() > 1 else 0


def map_in_processes(
    function: Callable[[_Item], _Result],
    items: Iterable[_Item],
    chunk_sizes: Iterator[int],
    cancel: Callable[[], object] = lambda: None,
) -> Generator[list[_Result], None, None]:
    """The results of each chunk, in order. Only a few chunks are held at a time.

    Where processes are not forked, `function` must be picklable. `cancel` is called before the
    chunks that are under way are waited for. An error in reading `items` comes in its turn.
    """
    unreadable: list[Exception] = []

    def readable() -> Iterator[_Item]:
        try:
            yield from items
        except Exception as error:
            unreadable.append(error)

    workers, unread = thread_count(), readable()
    pool = ProcessPoolExecutor(workers, _context(), _start, (function,))
    pending = deque[Future[list[_Result]]]()
    try:
        while chunk := list(islice(unread, next(chunk_sizes))):
            pending.append(pool.submit(_apply, chunk))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise LspError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        cancel()
        pool.shutdown(cancel_futures=True)
    if unreadable:
        raise unreadable[0]


def map_on_machines(
    build: SavedBuild, work: Callable[[Machine, _Item], _Result], items: Iterable[_Item]
) -> Generator[list[_Result], None, None]:
    """Without the cache. Closing the iterator stops the runs that are under way."""
    ADVANCE.load()  # Once, for all the workers that are forked.
    # An `Event` has a lock, which a worker that is killed may take with it.
    cancelled = _context().RawValue(c_bool)
    cancel = partial(setattr, cancelled, "value", True)
    sizes = (min(1 + chunks // 8, _LARGEST_CHUNK) for chunks in count())
    return map_in_processes(_OnMachine(build, work, cancelled), items, sizes, cancel)


@dataclass
class _OnMachine:
    """Each worker gets a copy, and makes a machine of its own."""

    build: SavedBuild
    work: Callable[[Machine, Any], Any]
    cancelled: c_bool

    @cached_property
    def _machine(self) -> Machine:
        machine = Machine(self.build, cache=False)
        machine.cancelled = self.cancelled
        return machine

    def __call__(self, item: object) -> Any:
        return self.work(self._machine, item)


def _context() -> Any:
    return multiprocessing.get_context("fork" if fork_count() else "spawn")


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    # Signals to the whole process group are for the parent, which shuts the pool down.
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP"):
            signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    cast(multiprocessing.Process, multiprocessing.parent_process()).join()
    os._exit(1)


def _apply(chunk: list[Any]) -> list[Any]:
    return list(map(_function, chunk))
