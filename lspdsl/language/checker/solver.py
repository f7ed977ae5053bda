"""One worklist solver for the whole program, as in RPython's annotator.

A *unit* is a body to check. Checking it reads facts that other units write: the results of its
callees, whether those emit, and the contents of cells. Facts only widen, and a unit is checked
again when one that it has read changes. So its last check has seen the final types, and its tree
and its faults stand. In

    def depth(n):
        return 0 if n == 0 else depth(n // 2) + 1

the first check finds `0`, and the second a number, which the third confirms.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lspdsl.core.types import Type
from lspdsl.errors import Diagnostic, Span, SpecError
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.cells import Heap
from lspdsl.language.desugar.nodes import Function
from lspdsl.language.modules import Module

_MOST_ROUNDS = 60
# A callee is checked when it is first met, unless so many checks are under way. Then it waits.
_DEEPEST = 30


class Snapshot(NamedTuple):
    """A loop whose items are computed first, which is right unless its body changes those."""

    # What it goes through: as it is written, and the cells that this reads.
    span: Span
    items: Sequence[tast.Node] | Type
    body: Sequence[tast.Node]


@dataclass(eq=False, repr=False)
class Unit:
    module: Module
    function: Function | None
    span: Span
    is_stale: bool = field(default=True, init=False)
    # What its last check found. A callee has no span if its faults are not this unit's concern.
    callees: dict["TaskUnit", Span | None] = field(default_factory=dict, init=False)
    # Each call that has a span, with what `callees` had for it before, so that it can be undone.
    calls: list[tuple["TaskUnit", Span | None]] = field(default_factory=list, init=False)
    faults: list[Diagnostic] = field(default_factory=list, init=False)
    snapshots: dict[Span, Snapshot] = field(default_factory=dict, init=False)
    # Whether it has a `raise`, whether a `try` is above it, and the regions of its own.
    raises: bool = field(default=False, init=False)
    is_caught: bool = field(default=False, init=False)
    attempts: set[tast.Task] = field(default_factory=set, init=False)
    # The types that each loop carries, from which the next check starts.
    carried: dict[Span, dict[str, Type]] = field(default_factory=dict, init=False)


@dataclass(eq=False, repr=False)
class TaskUnit(Unit):
    # Calls refer to it, and read its results. Its body is filled in by linking.
    task: tast.Task
    variables: Mapping[str, Type]
    # Whether it is made for the types in use, and so is built into each module that calls it.
    is_instance: bool = False
    # What its results may widen from, if they may: the declared type of each, or None.
    declared: Sequence[Type | None] | None = None
    # If its faults are its caller's, the words in front of them.
    blame: str = ""
    body: tast.Block = field(default_factory=list, init=False)
    callers: dict[Unit, None] = field(default_factory=dict, init=False)


class Solver:
    def __init__(self, check: Callable[[Unit], None]) -> None:
        self.heap = Heap()
        self._check = check
        self._under_way: list[Unit] = []
        self._outdated: list[Unit] = []

    def solve(self, roots: Sequence[Unit]) -> list[Unit]:
        """Gives the units that the roots lead to. Raises `SpecError` if types grow without end."""
        for _ in range(_MOST_ROUNDS):
            reached: dict[Unit, None] = {}
            for unit in reached_from(roots):
                reached[unit] = None
                self._outdated = [unit]
                while self._outdated:
                    if (each := self._outdated.pop()) in reached:
                        self._refresh(each)
            self.heap.end_round()
            regions = (n for each in reached for n in each.callees if n.task in each.attempts)
            for unit in reached_from(regions):
                unit.is_stale |= unit.raises and not unit.is_caught
                unit.is_caught = True
            if not (stale := [unit for unit in reached_from(roots) if unit.is_stale]):
                return list(reached_from(roots))
        title = "the types of the containers that this shares grow without end"
        raise SpecError.at(stale[0].span, title, "data of any depth goes in an `enum` with fields")

    def call(self, callee: TaskUnit, span: Span | None, needs_results: bool) -> tast.Task:
        """For the unit that is being checked. A recursive call gets the results found so far."""
        if self._under_way and not callee.is_caught and self._under_way[-1].is_caught:
            callee.is_caught, callee.is_stale = True, callee.is_stale or callee.raises
        if needs_results and callee not in self._under_way and len(self._under_way) < _DEEPEST:
            self._refresh(callee)
        if self._under_way:
            caller = self._under_way[-1]
            caller.calls += [(callee, caller.callees.get(callee))] if span else []
            caller.callees[callee] = caller.callees.get(callee) or span
            callee.callers[caller] = None
        return callee.task

    def has_changed(self, callee: TaskUnit) -> None:
        """Its results have widened, or it has turned out to emit."""
        for caller in callee.callers:
            if callee in caller.callees:
                caller.is_stale = True
                self._outdated.append(caller)

    def _refresh(self, unit: Unit) -> None:
        while unit.is_stale:
            unit.is_stale, unit.callees, unit.faults, unit.snapshots = False, {}, [], {}
            unit.calls = []
            self._under_way.append(unit)
            try:
                with self.heap.read_by(unit):
                    self._check(unit)
            finally:
                self._under_way.pop()


def reached_from(roots: Iterable[Unit]) -> Iterator[Unit]:
    """Breadth first. A unit's callees are read after it is yielded, so it can be checked then."""
    units = list(dict.fromkeys(roots))
    seen = set(units)
    for unit in units:
        yield unit
        units += (new := [callee for callee in unit.callees if callee not in seen])
        seen.update(new)


def faults_from(roots: Iterable[Unit]) -> Iterator[Diagnostic]:
    """A fault in the library, or in a task that has passed its own check, is put at the call."""
    sites = {root: root.span for root in roots}
    for unit in (units := list(sites)):
        if blame := isinstance(unit, TaskUnit) and unit.blame:
            for fault in unit.faults[:1]:
                yield Diagnostic(f"{blame}: {fault.title}", sites[unit], fault.hint)
        else:
            yield from unit.faults
        for callee, span in unit.callees.items():
            if span and callee not in sites:
                sites[callee] = sites[unit] if blame else span
                units.append(callee)
