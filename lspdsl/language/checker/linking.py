"""Gives each checked task its place in a module, and its id.

An instance is built into each module whose tasks call it, its *home*. So a module's networks do not
depend on what other modules ask of it.
"""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from lspdsl.core.task_id import TaskId
from lspdsl.core.types import Variant
from lspdsl.errors import Span
from lspdsl.language import typed_ast as tast
from lspdsl.language.checker.catching import Attempt, Propagator, outcome_type
from lspdsl.language.checker.cells import Heap
from lspdsl.language.checker.solver import TaskUnit, Unit, reached_from
from lspdsl.language.modules import Module

_Node = TypeVar("_Node", bound=tast.Node)


class _Home(NamedTuple):
    module: Module
    # Nothing is trained for what only an example or a property runs.
    is_built: bool = True
    # Whether it is for the version that gives an exception back.
    catches: bool = False


class Linker:
    def __init__(self, units: Mapping[tast.Task, TaskUnit], heap: Heap) -> None:
        self._units, self._heap = units, heap
        self._raising: dict[tast.Task, bool] = {}
        self._placed: dict[tuple[TaskUnit, _Home], tast.Task] = {}
        self._counts = Counter[tuple[_Home, str, str]]()
        self._pending = deque[tuple[TaskUnit, _Home, tast.Task]]()

    def task(self, unit: TaskUnit, home: Module, is_built: bool = True) -> tast.Task:
        task = self._place(unit, _Home(home, is_built), unit.span)
        self._finish()
        return task

    def assertion(self, unit: Unit, node: _Node) -> _Node:
        linked = self._linked(node, unit, _Home(unit.module), None)
        self._finish()
        return linked

    def tasks_by_module(self) -> dict[Module, list[tast.Task]]:
        """In the order of the source, so that weights do not depend on who reached a task."""
        tasks: dict[Module, list[tast.Task]] = {}
        for (_, home), task in sorted(self._placed.items(), key=lambda each: _order(each[1])):
            if home.is_built:
                tasks.setdefault(home.module, []).append(task)
        return tasks

    def _finish(self) -> None:
        while self._pending:
            unit, home, task = self._pending.popleft()
            site = task.span if unit.blame else None
            body = unit.body
            if home.catches:
                body = Propagator(cast(Variant, task.signature.results[0]), self._can_raise).block(
                    body
                )
            task.body = [self._linked(each, unit, home, site) for each in body]

    def _can_raise(self, task: tast.Task) -> bool:
        if task not in self._raising:
            self._raising[task] = any(each.raises for each in reached_from([self._units[task]]))
        return self._raising[task]

    def _linked(self, statement: _Node, caller: Unit, home: _Home, site: Span | None) -> _Node:
        def linked(node: tast.Node) -> tast.Node:
            if not isinstance(node, tast.Call):
                return node
            callee = self._units[node.task]
            is_built = home.is_built and not _is_only_tested(caller, callee)
            place = _Home(home.module, is_built, isinstance(node, Attempt))
            if (task := self._place(callee, place, site or node.span)) is node.task:
                return node
            signature = replace(node.signature, id=task.signature.id)
            return tast.Call(node.span, node.type, task, node.arguments, signature, node.is_named)

        return tast.rewritten(
            tast.rewritten(statement, _uncaught) if caller.raises else statement, linked
        )

    def _place(self, unit: TaskUnit, home: _Home, site: Span) -> tast.Task:
        is_a_copy = unit.is_instance or home.catches
        home = home if is_a_copy else _Home(unit.module)
        if (unit, home) not in self._placed:
            task = self._copy(unit, home, site) if is_a_copy else unit.task
            self._placed[unit, home] = task
            self._pending.append((unit, home, task))
        return self._placed[unit, home]

    def _copy(self, unit: TaskUnit, home: _Home, site: Span) -> tast.Task:
        declared = unit.task.signature.id
        origin = declared.module or home.module.id
        self._counts[key := (home._replace(catches=False), origin, declared.name)] += 1
        task_id = TaskId.of(
            home.module.id,
            declared.name,
            origin=origin,
            instance=self._counts[key],
            internal=declared.internal or home.catches,
        )
        signature = replace(unit.task.signature, id=task_id)
        if home.catches:
            outcome = outcome_type(signature.results, self._heap.raised.type)
            signature = replace(signature, results=(outcome,), defaults=())
        span = site if unit.blame else unit.span
        table = None if home.catches else unit.task.table
        return tast.Task(
            signature, span, emits=unit.task.emits, is_built=home.is_built, table=table
        )


def _uncaught(node: tast.Node) -> tast.Node:
    return tast.Fail(node.span, node.message) if isinstance(node, tast.Fail) else node


def _is_only_tested(caller: Unit, callee: TaskUnit) -> bool:
    """Whether it is a function inside a property, or a task's version for a property's cells."""
    if not (caller.function and caller.function.is_in_assertion and callee.function):
        return False
    is_a_version = callee.declared is not None and not callee.function.is_template
    return callee.function.is_in_assertion or is_a_version


def _order(task: tast.Task) -> tuple[bool, int, str]:
    task_id = task.signature.id
    return bool(task_id.instance), 0 if task_id.instance else task.span.start, task_id
