"""The worker processes of `verify`, `data` and `run --batch`. Pure Python holds the GIL.

Each worker has a pipe of its own and shares no lock, so one that is killed blocks nobody.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from lspdsl.errors import LspError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_THREADS = 8


def thread_count() -> int:
    """One for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


def can_fork() -> bool:
    """Whether forking workers is safe here, and there are cores for them."""
    # Windows cannot fork, and macOS's system libraries do not survive it.
    is_possible = sys.platform == "linux" and not multiprocessing.current_process().daemon
    # A lock that another thread holds at the fork would stay locked in the worker.
    return is_possible and threading.active_count() == 1 and thread_count() > 1


@contextmanager
def pool(
    function: Callable[[_Item], _Result],
) -> Iterator[Callable[[_Item], Callable[[], _Result]]]:
    """Gives `submit`, which queues an item and gives a function that waits for its result.

    Unless `can_fork()`, the workers are new processes and `function` must be picklable. They are
    killed when the block is left, and exit when this process dies.
    """
    context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
    idle = SimpleQueue[Connection]()

    def ask(item: _Item) -> bytes:
        pipe = idle.get()
        try:
            pipe.send(item)
            return pipe.recv_bytes()
        except (EOFError, OSError):
            raise LspError("a worker process was killed, perhaps for lack of memory") from None
        finally:
            idle.put(pipe)

    def result(item: _Item, wait: Callable[[], bytes]) -> _Result:
        # What raised in a worker is run again here, so that its error has its own traceback.
        return cast(_Result, pickle.loads(reply)) if (reply := wait()) else function(item)

    with ExitStack() as pipes, ExitStack() as workers:
        # These threads feed the workers while the caller is busy. None starts before the forks.
        feeders = ThreadPoolExecutor(thread_count())
        workers.callback(feeders.shutdown, cancel_futures=True)
        for _ in range(thread_count()):
            ours, theirs = context.Pipe()
            idle.put(pipes.enter_context(ours))
            worker = context.Process(target=_serve, args=(function, theirs), daemon=True)
            with theirs:
                worker.start()
            workers.callback(worker.join)
            workers.callback(worker.kill)
        yield lambda item: partial(result, item, feeders.submit(ask, item).result)


def _serve(function: Callable[[Any], Any], pipe: Connection) -> None:
    # Signals to the whole process group are for the parent, which kills its workers.
    for number in signal.Signals:
        if number.name in ("SIGINT", "SIGHUP"):
            signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            item, reply = pipe.recv(), b""
            with suppress(Exception):
                reply = pickle.dumps(function(item), pickle.HIGHEST_PROTOCOL)
            pipe.send_bytes(reply)


def _exit_with_parent() -> None:
    cast(multiprocessing.Process, multiprocessing.parent_process()).join()
    os._exit(1)
