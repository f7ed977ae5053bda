"""Runs jobs of pure Python on every core, in forked processes that inherit the checked specs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from lspdsl.machine.pool import can_fork, pool

T = TypeVar("T")
Job = Callable[[], T]


@contextmanager
def started(jobs: Sequence[Job[Any]]) -> Iterator[Callable[[Job[Any]], Any]]:
    """Starts the jobs in their order, and gives a function that waits for the result of one.

    Where no process can be forked, each job is run when it is waited for.
    """
    if not can_fork():
        yield lambda job: job()
        return

    def run(number: int) -> Any:
        return jobs[number]()

    with pool(run) as submit:
        waits = {job: submit(number) for number, job in enumerate(jobs)}
        yield lambda job: waits.get(job, job)()
