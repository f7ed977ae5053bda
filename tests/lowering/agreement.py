"""Compares some way of running a project's tasks with the executor that walks the source tree."""

from collections.abc import Callable, Sequence
from random import Random

from lspdsl.compiler.project import Project
from lspdsl.core.limits import Limits
from lspdsl.core.values import Call, Emit, Value
from lspdsl.errors import LimitError
from lspdsl.reference.executor import Executor
from lspdsl.verification.differential import outcome_of
from lspdsl.verification.sampling import Sampler

_LIMITS = Limits(steps=3_000, depth=200, cells=10_000, lines=3_000)


def count_agreeing_runs(
    project: Project, run: Callable[[Call, Emit], Sequence[Value]], tries: int
) -> int:
    """Raises AssertionError at the first call with another result, emitted line or failure."""
    random, count = Random(0), 0
    sampler = Sampler(random, (0, 3), favourites=[0, 1, 2, 7, *"ab5 Z"])
    for task in (task for module in project.program.own for task in module.tasks):
        for _ in range(tries * (task.signature.is_public and not task.signature.id.instance)):
            arguments = sampler.values(task.signature.parameter_types, random.randrange(4))
            call = Call(task.signature, arguments)
            expected = outcome_of(
                lambda emit, t=task, c=call: Executor(_LIMITS, emit).call(t, c.arguments)
            )
            if not isinstance(expected.failure, LimitError):
                found = outcome_of(lambda emit, c=call: run(c, emit))
                assert found.told(call) == expected.told(call), (
                    call,
                    found.told(call),
                    expected.told(call),
                )
                count += 1
    return count
