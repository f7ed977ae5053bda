"""Shows that a run cannot end. A run that comes back to a state repeats for ever.

The state of a loop is its variables, and that of a call its task and arguments. Both include what
is in the cells that have been overwritten: any other cell still holds what it was made with.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from lspdsl.core.cells import Cell, Reference
from lspdsl.core.limits import Limits
from lspdsl.core.values import Value
from lspdsl.errors import RunError
from lspdsl.language import typed_ast as tast
from lspdsl.reference.executor import ClaimError, Executor
from lspdsl.reference.to_python import Routine

QUICK_STEPS = 5_000


class _Cycle(Exception):
    """The text says what repeats."""


def endless_part(
    routine: tast.Task | tast.Property, arguments: Sequence[Value], steps: int = QUICK_STEPS
) -> str:
    """The loop or the call that comes back to a state within these steps, in words, or nothing."""
    executor = Executor(Limits(steps=steps, depth=steps), watcher=_CycleFinder())
    try:
        # A run that crashes, as it does where the checker has got a type wrong, has ended too.
        with suppress(RunError, ClaimError, TypeError, ValueError):
            if isinstance(routine, tast.Task):
                executor.call(routine, arguments)
            else:
                executor.try_property(routine, arguments)
    except _Cycle as cycle:
        return str(cycle)
    return ""


class _CycleFinder:
    def __init__(self) -> None:
        # Hash consing: equal cells get equal numbers, at a constant cost for each new cell.
        self._numbers: dict[object, int] = {}
        self._known: dict[int, tuple[Cell, int]] = {}
        # The calls under way with their depths, tail calls included, outermost first.
        self._calls: dict[object, int] = {}
        # The number of each overwritten cell's content, and one number for all of them.
        self._contents: dict[Reference, int] = {}
        self._memory = -1

    def overwritten(self, cell: Reference) -> None:
        self._contents[cell] = self._number(cell.content)
        key = "memory", *self._contents.values()
        self._memory = self._numbers.setdefault(key, len(self._numbers))

    def call(self, routine: Routine, arguments: Sequence[Cell], depth: int) -> None:
        state = routine, self._memory, *map(self._number, arguments)
        if state in self._calls and isinstance(routine, tast.Task):
            name = routine.signature.name
            raise _Cycle(f"`{name}` leads to a call of itself with the same arguments")
        self._calls[state] = depth

    def returned(self, task: tast.Task, depth: int) -> None:
        while self._calls and next(reversed(self._calls.values())) > depth:
            self._calls.popitem()

    def round(self, loop: tast.While, seen: set[object], variables: Mapping[str, Cell]) -> None:
        # The other locals are temporaries, which no round hands to the next.
        values = (cell for name, cell in variables.items() if name[0] == "v")
        state = self._memory, *map(self._number, values)
        if state in seen:
            place = f"{loop.span.source.name}:{loop.span.line}"
            raise _Cycle(f"the loop at {place} starts a round with the same values as before")
        seen.add(state)

    def _number(self, cell: Cell) -> int:
        pending = [] if id(cell) in self._known else [cell]
        while pending:
            each = pending[-1]
            is_pair = type(each) is tuple and bool(each)
            if new := [part for part in each if id(part) not in self._known] if is_pair else []:
                pending += new
                continue
            key = tuple(self._known[id(part)][1] for part in each) if is_pair else (each,)
            # The cell is kept, so that its id is not given to another.
            self._known[id(each)] = each, self._numbers.setdefault(key, len(self._numbers))
            pending.pop()
        return self._known[id(cell)][1]
