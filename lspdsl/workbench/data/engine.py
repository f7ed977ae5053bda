"""Runs a call on the spec: action by action, or a subcall at once on the reference executor."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from lspdsl.compiler.project import Project
from lspdsl.core.cells import Cell
from lspdsl.core.limits import REFERENCE_LIMITS, Limits
from lspdsl.core.values import Call
from lspdsl.ir.interpreter import tasks_by_id
from lspdsl.machine.events import CallStack, ProgramPoints, StepEvent
from lspdsl.reference.executor import Executor
from lspdsl.workbench.operator_tasks import counters


class _CellExecutor(Executor):
    """Takes and gives cells as they are, so that a call's cost does not grow with their size."""

    def _export(self, cell: Cell) -> Cell:
        return cell


class Engine:
    """What the runs of one project share."""

    def __init__(self, project: Project) -> None:
        self.tasks = tasks_by_id(project.modules)
        self.points = ProgramPoints(project, counters(), self.tasks)
        modules = project.program.modules.values()
        self.checked = {task.signature.id: task for module in modules for task in module.tasks}
        self.executor = _CellExecutor(REFERENCE_LIMITS)


class Run:
    """Raises `LimitError` past `most_steps`."""

    def __init__(self, engine: Engine, call: Call, most_steps: int) -> None:
        self.stack = CallStack(engine.points, call)
        self.steps = 0
        self._engine = engine
        self._most_steps = most_steps
        self._limits = _limits(most_steps)

    def step(self) -> StepEvent:
        self.steps += 1
        if self.steps > self._most_steps:
            raise self._limits.exceeded("steps", ())
        return self.stack.step()

    def finish_call(self) -> Sequence[Cell]:
        """The results of the call that has just begun, or `RunError`. Emitted lines are dropped."""
        executor, task = self._engine.executor, self._engine.checked[self.stack.point.task.id]
        executor.limits = self._limits
        try:
            results = executor.call(task, self.stack.slots)
        finally:
            self.steps += executor.steps
        self.stack.leave(results)
        return results


@lru_cache(maxsize=1)
def _limits(steps: int) -> Limits:
    return replace(REFERENCE_LIMITS, steps=steps)
